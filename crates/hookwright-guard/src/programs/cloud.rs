//! Cloud providers, hosting services and the tools that manage them.

pub fn destroys(name: &str) -> &'static [&'static str] {
    match name {
        "terraform" | "tofu" | "terragrunt" => &[
            "destroy|destroy-all",
            "apply -destroy|--destroy|-replace",
            "run-all|run destroy",
            "state rm",
            "workspace delete",
        ],
        "pulumi" => &["destroy|down", "stack rm", "state delete"],
        "cdk" | "cdktf" | "vagrant" | "kamal" => &["destroy|remove"],
        "serverless" | "sls" | "sst" | "sam" | "amplify" | "eb" | "azd" | "railway" => {
            &["remove|delete|terminate|down"]
        }
        "aws" => &[
            "s3 rm|rb",
            "s3 sync --delete",
            "* delete|delete-*|terminate-*|deregister-*|purge-*",
            "* batch-delete-*|schedule-key-deletion|close-account",
        ],
        "aws-nuke" | "cloud-nuke" => &[""],
        "gcloud" => &[
            ".. delete|destroy",
            "storage rm",
            "storage rsync --delete-unmatched-destination-objects",
        ],
        "gsutil" => &["rm|rb", "rsync -d"],
        "bq" => &["rm"],
        "az" => &[".. delete|delete-batch|purge", "storage remove"],
        "azcopy" | "s3cmd" | "s5cmd" | "mc" => &["rm|rb|del|remove"],
        "rclone" => &["delete|deletefile|purge|sync|rmdirs !-n"],
        "restic" | "borg" => &["forget|prune|delete"],
        "doctl" | "hcloud" | "linode-cli" | "scw" | "oci" | "ibmcloud" | "openstack"
        | "vultr-cli" | "eksctl" | "kops" | "databricks" | "supabase" | "wrangler" | "neonctl"
        | "pscale" | "turso" | "atlas" | "fly" | "flyctl" | "render" | "argocd" | "flux" | "cf"
        | "velero" => &[".. delete|destroy|terminate|uninstall|rm|del"],
        "heroku" => &["destroy|*:destroy|*:delete|pg:reset"],
        "netlify" | "firebase" => &["*:delete|*:remove|hosting:disable"],
        "vercel" => &["remove|rm", "* remove|rm"],
        "vault" | "consul" | "nomad" => {
            &["delete", "* delete|destroy|disable|purge", "kv metadata delete", ".. stop -purge"]
        }
        "gh" | "glab" => &[
            "repo|release|issue|gist|secret|variable|codespace|project|ssh-key delete|delete-asset",
            "api DELETE",
            "api * DELETE",
            "api --method=DELETE|-XDELETE",
        ],
        _ => &[],
    }
}

pub fn deletes_history(name: &str) -> &'static [&'static str] {
    match name {
        "gh" => &["repo sync --force", "api .. force=true"],
        "bfg" => &[""],
        _ => &[],
    }
}

/// The subcommands that print or save a file from elsewhere.
pub fn downloads(name: &str) -> &'static [&'static str] {
    match name {
        "gh" | "glab" => &["api", "gist view", "release download"],
        "aws" => &["s3 cp"],
        "gcloud" | "gsutil" | "rclone" => &["cat|cp", "storage cat|cp"],
        _ => &[],
    }
}

pub fn prints_credential(name: &str) -> &'static [&'static str] {
    match name {
        "gh" => &["auth token", "auth status -t|--show-token"],
        "aws" => &[
            "configure export-credentials",
            "configure get *secret_access_key|*session_token",
            "secretsmanager get-secret-value",
            "ecr get-login-password",
        ],
        "gcloud" => &["auth .. print-access-token|print-identity-token", "secrets versions access"],
        "az" => &["account get-access-token", "keyvault secret show"],
        "kubectl" => &["config view --raw", "get secret|secrets|secret/* .. yaml|json|jsonpath*"],
        "heroku" => &["auth:token"],
        "security" => {
            &["find-generic-password|find-internet-password -w|-g", "dump-keychain|export"]
        }
        _ => &[],
    }
}

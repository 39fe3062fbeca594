//! Cloud providers, hosting services and the tools that manage them.

use super::{Call, Program};
use crate::Rule;

pub fn find(name: &str) -> Option<Program> {
    matches!(name, "terraform" | "tofu" | "terragrunt").then_some(terraform)
}

/// Follows a plan to destroy from `plan -destroy -out=FILE` to `apply FILE`.
fn terraform(call: &mut Call) {
    let has = |wanted| call.args.iter().any(|word| word == wanted);
    let files = call.args.iter().map(|word| word.trim_start_matches("-out="));
    let mut files =
        files.filter(|word| !word.starts_with('-') && !matches!(*word, "plan" | "apply"));
    let plans = &mut call.history().destroy_plans;
    if has("plan") && has("-destroy") {
        plans.extend(files.map(str::to_owned));
    } else if has("apply") && files.any(|file| plans.contains(file)) {
        call.object(Rule::Infrastructure, "would destroy cloud resources");
    }
    super::unknown(call);
}

/// The [patterns](super::verbs) of the subcommands that destroy cloud resources.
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
            "* release-address|remove-account-from-organization",
        ],
        "aws-nuke" | "cloud-nuke" => &[""],
        "gcloud" => &[
            ".. delete|destroy",
            "storage rm",
            "storage rsync --delete-unmatched-destination-objects",
        ],
        "gsutil" => &["rm|rb", "rsync -d"],
        "bq" => &["rm"],
        "az" => &[
            ".. delete|delete-batch|purge",
            "storage remove",
            "deployment group create .. Complete",
        ],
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
            "cache|gpg-key|run delete",
            "repo deploy-key delete",
            "api DELETE",
            "api * DELETE",
            "api --method=DELETE|-XDELETE",
        ],
        _ => &[],
    }
}

/// The patterns of the subcommands that delete or rewrite history on a server.
pub fn deletes_history(name: &str) -> &'static [&'static str] {
    match name {
        "gh" => &["repo sync --force", "api .. force=true", "pr close -d|--delete-branch"],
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

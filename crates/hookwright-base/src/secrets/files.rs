//! Which files hold secrets. They are known by name and place, and not by what is in them.
//!
//! Every name and path given to these functions is in lower case, unless one says otherwise.

use std::path::Path;

const NAMES: &[&str] = &[
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".vault-token",
    ".dev.vars",
    "_netrc",
    "application_default_credentials.json",
    "credentials.json",
    "credentials.tfrc.json",
    "kubeconfig",
];
/// The words in the names that Google Cloud's JSON keys are usually given.
const JSON_KEY_WORDS: &[&str] =
    &["client_secret", "service-account", "service_account", "serviceaccount"];
/// How the names of SSH's private keys start.
pub const SSH_KEY_NAMES: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const KEY_EXTENSIONS: &[&str] =
    &["jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk"];
const CERTIFICATE_WORDS: &[&str] = &[
    "bundle",
    "ca",
    "cacert",
    "cert",
    "certificate",
    "certs",
    "chain",
    "crt",
    "csr",
    "dhparam",
    "fullchain",
];
const EXAMPLE_WORDS: &[&str] = &[
    "default", "defaults", "dist", "example", "examples", "sample", "schema", "template", "tmpl",
    "tpl",
];
/// A file such as `.env.d.ts` or `id_rsa.pub` belongs with a secret, but is none itself.
const HARMLESS_EXTENSIONS: &[&str] = &["go", "js", "md", "mjs", "pub", "py", "rs", "ts"];

/// Credentials in the home directory, in lower case. A directory counts with all that is in it.
const IN_HOME: &[&str] = &[
    ".aws",
    ".azure",
    ".cache/huggingface/token",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".composer/auth.json",
    ".config/.wrangler/config",
    ".config/composer/auth.json",
    ".config/configstore/firebase-tools.json",
    ".config/containers/auth.json",
    ".config/doctl/config.yaml",
    ".config/gcloud",
    ".config/gh/hosts.yml",
    ".config/github-copilot/apps.json",
    ".config/git/credentials",
    ".config/glab-cli/config.yml",
    ".config/helm/registry/config.json",
    ".config/hub",
    ".config/netlify/config.json",
    ".config/pypoetry/auth.toml",
    ".config/rclone/rclone.conf",
    ".config/sops/age",
    ".config/stripe/config.toml",
    ".databrickscfg",
    ".docker/config.json",
    ".fly/config.yml",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".gnupg",
    ".gradle/gradle.properties",
    ".huggingface/token",
    ".kaggle/kaggle.json",
    ".kube/config",
    ".local/share/com.vercel.cli/auth.json",
    ".local/share/keyrings",
    ".local/share/opencode/auth.json",
    ".m2/settings.xml",
    ".my.cnf",
    ".npmrc",
    ".oci",
    ".password-store",
    ".pulumi/credentials.json",
    ".s3cfg",
    ".sentryclirc",
    ".ssh",
    ".terraformrc",
    ".yarnrc.yml",
    "library/application support/1password",
    "library/application support/bitwarden",
    "library/application support/bitwarden cli",
    "library/application support/firefox/profiles",
    "library/application support/google/chrome/default/cookies",
    "library/application support/google/chrome/default/login data",
    "library/cookies",
    "library/keychains",
];
/// What is harmless in those directories.
const SETTINGS: &[&str] = &[
    ".aws/config",
    ".gnupg/gpg.conf",
    ".gnupg/gpg-agent.conf",
    ".ssh/allowed_signers",
    ".ssh/authorized_keys",
    ".ssh/config",
    ".ssh/known_hosts",
    ".ssh/known_hosts.old",
];
const SYSTEM_DIRECTORIES: &[&str] = &[
    "/etc/ssl/private",
    "/run/secrets",
    "/var/run/secrets",
    "/etc/wireguard",
    "/Library/Keychains",
];

/// Whether a file of this name holds secrets, wherever it is.
pub fn is_secret_name(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    if HARMLESS_EXTENSIONS.contains(&extension) || EXAMPLE_WORDS.contains(&extension) {
        return false;
    }
    NAMES.contains(&name) || is_env_name(name) || is_key_name(stem, extension)
}

/// Whether a file of this name is the example from which a `.env` is made.
pub fn is_example_name(name: &str) -> bool {
    name.contains("env") && has_word(name, EXAMPLE_WORDS)
}

/// Whether a path, from a home directory, is a credential or a directory of them.
pub fn is_home_credential(from_home: &str) -> bool {
    // On macOS many programs keep under `Library` what they keep under `.config` elsewhere.
    for directory in ["library/application support/", "library/preferences/"] {
        if let Some(rest) = from_home.strip_prefix(directory)
            && [".config", ".local/share"]
                .iter()
                .any(|usual| is_home_credential(&format!("{usual}/{rest}")))
        {
            return true;
        }
    }
    // Comparing paths is slow, so it is done only for those that start with the same name.
    let first_name = from_home.split('/').next().unwrap_or_default();
    let mut candidates = IN_HOME.iter().filter(|credential| credential.starts_with(first_name));
    candidates.any(|credential| Path::new(from_home).starts_with(credential))
        && !from_home.ends_with(".pub")
        && !SETTINGS.contains(&from_home)
}

/// Whether a directory, from a home directory, has a credential somewhere below it.
pub fn holds_home_credentials(from_home: &str) -> bool {
    IN_HOME.iter().any(|credential| Path::new(credential).starts_with(from_home))
}

/// Whether an absolute path, in its own letter case, is one of the system's secrets.
pub fn is_system_secret(path: &str) -> bool {
    // On macOS, `/etc` and `/var` are links into `/private`.
    let path = path.strip_prefix("/private").unwrap_or(path);
    matches!(path, "/etc/shadow" | "/etc/gshadow" | "/etc/master.passwd")
        || (path.starts_with("/etc/ssh/") && path.ends_with("_key"))
        || (path.starts_with("/etc/kubernetes/") && path.ends_with(".conf"))
        || matches!(
            path,
            "/etc/rancher/k3s/k3s.yaml" | "/etc/rancher/rke2/rke2.yaml" | "/etc/krb5.keytab"
        )
        || (path.starts_with("/proc/") && path.ends_with("/environ"))
        || SYSTEM_DIRECTORIES.iter().any(|directory| Path::new(path).starts_with(directory))
}

/// `.env`, `.env.local` or `prod.env`, but not `.environment`, an example, or `process.env`.
fn is_env_name(name: &str) -> bool {
    let starts =
        name.strip_prefix(".env").is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    let ends =
        name.ends_with(".env") && !matches!(name, "process.env" | "import.meta.env" | "go.env");
    (starts || ends) && !has_word(name, EXAMPLE_WORDS)
}

fn is_key_name(stem: &str, extension: &str) -> bool {
    if SSH_KEY_NAMES.iter().any(|key| stem.starts_with(key)) {
        return true;
    }
    if extension == "json" {
        return JSON_KEY_WORDS.iter().any(|word| stem.contains(word))
            && !has_word(stem, EXAMPLE_WORDS);
    }
    if stem.is_empty() || !KEY_EXTENSIONS.contains(&extension) {
        return false;
    }
    let is_certificate =
        extension == "pem" && has_word(stem, CERTIFICATE_WORDS) && !stem.contains("key");
    !is_certificate && !has_word(stem, &["pub", "pubkey", "public"])
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| words.contains(&word))
}

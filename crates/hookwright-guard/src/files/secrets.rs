//! Which files are secrets. They are known by name and place, and never opened.

use hookwright_code::shell::lists;

use super::Places;
use crate::text::{self, below, file_name, has_wildcards, is_mark};

const NAMES: &str = ".envrc .git-credentials .htpasswd .netrc .pgpass .pypirc .vault-token \
    .dev.vars _netrc application_default_credentials.json credentials.json credentials.tfrc.json \
    kubeconfig";
/// The words in the names that Google Cloud's JSON keys are usually given.
const JSON_KEY_WORDS: [&str; 4] =
    ["client_secret", "service-account", "service_account", "serviceaccount"];
const KEY_NAMES: [&str; 4] = ["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const KEY_EXTENSIONS: &str = "jks kdbx key keystore p12 p8 pem pfx ppk";
const CERTIFICATE_WORDS: &str =
    "bundle ca cacert cert certificate certs chain crt csr dhparam fullchain";
const EXAMPLE_WORDS: &str =
    "default defaults dist example examples sample schema template tmpl tpl";
/// A file such as `.env.d.ts` or `id_rsa.pub` belongs with a secret, but is none itself.
const HARMLESS_EXTENSIONS: &str = "go js md mjs pub py rs ts";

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
    "library/keychains",
];
/// What is harmless in those directories.
const SETTINGS: &str = ".aws/config .gnupg/gpg.conf .gnupg/gpg-agent.conf .ssh/allowed_signers \
    .ssh/authorized_keys .ssh/config .ssh/known_hosts .ssh/known_hosts.old";

/// Whether a path, which may be a glob, names a secret.
pub fn is_secret(path: &str, places: &Places) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let in_home = in_any_home(path, places).map(str::to_ascii_lowercase);
    is_secret_name(&name)
        || aims_at_secret(&name, path.contains(text::DEEP))
        || in_home.is_some_and(|rest| is_credential(&rest))
        || (name == ".credentials.json" && places.claude.holds(path).is_some())
        || path.ends_with("/.aws/credentials")
        || is_system_secret(path)
}

/// Whether copying all of a directory would take the user's credentials along.
pub fn holds_credentials(directory: &str, places: &Places) -> bool {
    let holds = |rest| IN_HOME.iter().any(|credential| below(credential, rest).is_some());
    places.home.is_inside(directory) || places.home.holds(directory).is_some_and(holds)
}

/// Whether a path names the example from which a `.env` is made.
pub fn is_example(path: &str) -> bool {
    let name = file_name(path);
    name.contains("env") && has_word(name, EXAMPLE_WORDS)
}

/// The rest of a path in the user's home directory or in someone else's.
pub fn in_any_home<'p>(path: &'p str, places: &Places) -> Option<&'p str> {
    places.home.holds(path).or_else(|| below(path, "/root")).or_else(|| {
        let in_homes = below(path, "/home").or_else(|| below(path, "/Users"));
        let unplaced = Some(path).filter(|path| !path.starts_with('/'));
        Some(in_homes.or(unplaced)?.split_once('/')?.1)
    })
}

fn is_secret_name(name: &str) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_harmless = lists(HARMLESS_EXTENSIONS, extension) || lists(EXAMPLE_WORDS, extension);
    !is_harmless && (lists(NAMES, name) || is_env_name(name) || is_key_name(stem, extension))
}

/// `.env`, `.env.local` or `prod.env`, but not `.environment`, an example, or `process.env`.
fn is_env_name(name: &str) -> bool {
    let starts = name.strip_prefix(".env").is_some_and(|it| !it.starts_with(char::is_alphabetic));
    let ends = name.strip_suffix(".env").is_some_and(|stem| !lists("process import.meta go", stem));
    (starts || ends) && !has_word(name, EXAMPLE_WORDS)
}

fn is_key_name(stem: &str, extension: &str) -> bool {
    let is_certificate =
        || extension == "pem" && has_word(stem, CERTIFICATE_WORDS) && !stem.contains("key");
    let is_public = || has_word(stem, "pub pubkey public") || is_certificate();
    let is_json_key = extension == "json" && JSON_KEY_WORDS.iter().any(|it| stem.contains(it));
    KEY_NAMES.iter().any(|key| stem.starts_with(key))
        || (is_json_key && !has_word(stem, EXAMPLE_WORDS))
        || (!stem.is_empty() && lists(KEY_EXTENSIONS, extension) && !is_public())
}

/// Whether a glob such as `.en*` picks out a secret, as `*` and `.*` do not. A shell's glob finds a
/// hidden name only by its dot, but that of a search such as `find` needs none.
fn aims_at_secret(name: &str, is_search: bool) -> bool {
    let hidden = Some(".env").filter(|_| is_search || name.starts_with('.'));
    has_wildcards(name)
        && name.chars().filter(|c| !is_mark(*c)).count() > 2
        && !name.contains(['!', '^'])
        && text::pattern(name)
            .is_some_and(|glob| hidden.iter().chain(&KEY_NAMES).any(|it| glob.matches(it)))
}

fn is_credential(in_home: &str) -> bool {
    IN_HOME.iter().any(|credential| below(in_home, credential).is_some())
        && !in_home.ends_with(".pub")
        && !lists(SETTINGS, in_home)
}

fn is_system_secret(path: &str) -> bool {
    let path = path.strip_prefix("/private").unwrap_or(path);
    matches!(path, "/etc/shadow" | "/etc/gshadow" | "/etc/master.passwd")
        || (path.starts_with("/etc/ssh/") && path.ends_with("_key"))
        || (path.starts_with("/proc/") && path.ends_with("/environ"))
        || ["/etc/ssl/private", "/run/secrets", "/var/run/secrets"]
            .iter()
            .any(|directory| below(path, directory).is_some())
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| lists(words, word))
}

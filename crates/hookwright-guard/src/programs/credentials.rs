//! Programs that print or change stored credentials without naming the file that holds them.

use super::Call;
use crate::Rule;

/// The programs that keep credentials among their settings, under `config` or `configure`.
const CONFIGURED: &[&str] = &["aws", "bundle", "composer", "npm", "pnpm", "poetry", "yarn"];
/// Parts of the names of such settings, in lower case.
#[rustfmt::skip]
const KEY_PARTS: &[&str] = &[
    "_auth", "access_key", "authident", "http-basic", "oauth", "password", "secret_access", "token",
];
const CHANGING_VERBS: &[&str] = &["delete", "rm", "set", "unset"];

pub fn prints(name: &str) -> &'static [&'static str] {
    match name {
        "gh" => &["auth token", "auth status -t|--show-token"],
        "aws" => &[
            "configure export-credentials",
            "secretsmanager get-secret-value|batch-get-secret-value",
            "ssm get-parameter* --with-decryption",
            "sts assume-role*|get-session-token|get-federation-token",
            "iam create-access-key",
            "ecr|ecr-public get-login-password",
            "eks get-token",
        ],
        "gcloud" => &["auth .. print-access-token|print-identity-token", "secrets versions access"],
        "az" => &["account get-access-token", "keyvault secret show", "storage account keys list"],
        "kubectl" | "oc" => &["config view --raw", "create token", "whoami -t|--show-token"],
        "heroku" => &["auth:token", "config", "pg:credentials:url|redis:credentials"],
        "railway" => &["variables !--set"],
        "infisical" => &["export", "secrets get"],
        "pass" | "gopass" => &["show"],
        "keyring" => &["get"],
        "sops" => &["-d|--decrypt !-i|--in-place|--output", "decrypt !-i|--in-place|--output"],
        "glab" => &["auth status -t|--show-token", "config get token"],
        "npm" => &["token create"],
        _ if name.starts_with("docker-credential-") => &["get"],
        "fly" | "flyctl" => &["auth token"],
        "vault" | "bao" => &["kv get", "print token", "read secret/*"],
        "op" => &["read", "item get --reveal"],
        "bw" => &["get password|item|totp"],
        "doppler" => &["secrets get|download"],
        "secret-tool" => &["lookup"],
        "security" => {
            &["find-generic-password|find-internet-password -w|-g", "dump-keychain|export"]
        }
        _ => &[],
    }
}

/// Logging in is not among these: it hands a secret to the program that is meant to use it.
pub fn changes(name: &str) -> &'static [&'static str] {
    match name {
        "aws" => &["configure import"],
        "kubectl" | "oc" => &["config set-credentials|delete-user", "config set|unset users.*"],
        "security" => &["delete-generic-password|delete-internet-password|delete-keychain"],
        _ => &[],
    }
}

/// Judges `npm config set KEY VALUE` and its like, which matter only if the key is a credential's.
pub fn judge_setting(call: &mut Call) {
    if !CONFIGURED.contains(&call.name) {
        return;
    }
    let operands = call.arguments(&["L", "location", "profile", "region", "userconfig"]).operands;
    let words = match operands.as_slice() {
        ["c" | "config" | "configure", words @ ..] | words @ ["get" | "set", ..] => words,
        _ => return,
    };
    let (changes, settings) = match words {
        ["get", keys @ ..] => (false, keys),
        [verb, settings @ ..] if CHANGING_VERBS.contains(verb) => (true, settings),
        // Without a verb, a key alone is read and a key with a value is set.
        settings => (settings.len() > 1, settings),
    };
    // After the first, a word is a key only as `KEY=VALUE`.
    let later_keys = settings.iter().skip(1).filter_map(|word| Some(word.split_once('=')?.0));
    let first_key = settings.first().and_then(|word| word.split('=').next());
    if !first_key.into_iter().chain(later_keys).any(is_credential_key) {
        return;
    }
    if changes {
        call.object(Rule::Secrets, "would change a stored credential");
    } else {
        call.print_credential();
    }
}

fn is_credential_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    KEY_PARTS.iter().any(|part| key.contains(part))
}

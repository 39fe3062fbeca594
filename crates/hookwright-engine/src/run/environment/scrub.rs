//! The variables that `CLAUDE_CODE_SUBPROCESS_ENV_SCRUB` keeps from the programs that hooks start.
//!
//! Claude Code does not publish its list. This one agrees with it on every name that was tried in
//! Claude Code 2.1.358, so it differs on purpose from what hookwright masks as a secret.

use url::Url;

/// Whether a variable is taken for a credential.
pub(super) fn is_scrubbed(name: &str, value: &str) -> bool {
    match name {
        // `gh` is expected to go on working.
        "GH_TOKEN" | "GITHUB_TOKEN" | "GH_ENTERPRISE_TOKEN" | "GITHUB_ENTERPRISE_TOKEN" => false,
        "PWD" => false,
        "ACTIONS_RUNTIME_URL"
        | "ALL_INPUTS"
        | "ANTHROPIC_CUSTOM_HEADERS"
        | "AWS_CONFIG_FILE"
        | "AZURE_CLIENT_CERTIFICATE_PATH"
        | "KUBECONFIG" => true,
        _ => has_secret_word(name) || is_url_with_password(value),
    }
}

fn has_secret_word(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_secret = |word: &str| {
        let endings = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY"];
        endings.iter().any(|ending| word.ends_with(ending))
            || matches!(
                word,
                "AUTH"
                    | "COOKIE"
                    | "CREDENTIAL"
                    | "CREDENTIALS"
                    | "CREDS"
                    | "DSN"
                    | "JWT"
                    | "KEY"
                    | "KEYS"
                    | "PASS"
                    | "PAT"
                    | "PWD"
                    | "WEBHOOK"
            )
    };
    name.split('_').any(is_secret) || name.contains("CONNECTION_STRING")
}

fn is_url_with_password(value: &str) -> bool {
    value.contains('@') && Url::parse(value).is_ok_and(|url| url.password().is_some())
}

//! The tokens of well-known services.

/// Starts that hardly any other word has.
const PREFIXES: &[&str] = &[
    "sk-ant-",
    "sk-proj-",
    "sk_live_",
    "rk_live_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "AIza",
    "npm_",
    "pypi-AgE",
    "dop_v1_",
    "dckr_pat_",
    "shpat_",
];

/// Whether a word starts as the tokens of a well-known service do.
pub fn has_token_prefix(word: &str) -> bool {
    PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

//! Which secrets this program knows of, and so keeps out of what it prints and stores.

use std::sync::{LazyLock, Mutex};

use hookwright_base::secrets::Masker;
use hookwright_base::sync::lock;
use hookwright_engine::Context;
use hookwright_engine::config::Config;

/// What everything that [`crate::terminal`] prints goes through.
static REPORTS: LazyLock<Mutex<Masker>> =
    LazyLock::new(|| Mutex::new(Masker::new(std::env::vars_os())));

/// Text for a report, without its secrets.
pub fn text(text: &str) -> String {
    lock(&REPORTS).mask_report(text)
}

/// JSON text for a report, without its secrets. The outermost keys that `is_exact` picks keep theirs.
pub fn json(json: &str, is_exact: impl Fn(&str) -> bool) -> String {
    lock(&REPORTS).mask_json(json, is_exact)
}

/// Keeps the secrets in the settings' `env` out of reports too. A command that runs hooks calls
/// this, since a hook may print them.
pub fn learn_settings(config: &Config) {
    for (name, value) in config.env() {
        // A project could otherwise hide a whole command from its reader by calling it a token.
        if !value.contains(char::is_whitespace) {
            lock(&REPORTS).learn(name, value);
        }
    }
}

/// A masker that knows the secrets in the environment, and in the `env` of the settings.
pub fn with_settings(context: &Context, config: &Config) -> Masker {
    let mut masker = Masker::new(&context.env);
    masker.learn_all(config.env());
    masker
}

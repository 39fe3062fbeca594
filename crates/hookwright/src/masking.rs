//! Which secrets this program knows of, and so keeps out of what it prints and stores.

use hookwright_base::secrets::Masker;
use hookwright_engine::Context;
use hookwright_engine::config::Config;

/// A masker that knows the secrets in the environment, and in the `env` of the settings.
pub fn with_settings(context: &Context, config: &Config) -> Masker {
    let mut masker = Masker::new(&context.env);
    masker.learn_all(config.env());
    masker
}

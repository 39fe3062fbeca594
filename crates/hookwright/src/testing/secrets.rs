//! Keeps secrets out of test reports, which end up in the logs and artifacts of CI.

use std::sync::Arc;

use hookwright_base::secrets::Masker;
use hookwright_engine::Context;
use hookwright_engine::config::{Config, Hook};

use crate::explain::title;
use crate::masking;

pub struct Secrets {
    pub masker: Masker,
    /// The title of each hook that holds a secret, as it is and masked.
    titles: Vec<(String, String)>,
}

impl Secrets {
    /// Those of the environment, the settings and the hooks that tests run with.
    pub fn new(context: &Context, config: &Config, hooks: &[Arc<Hook>]) -> Self {
        let masker = masking::with_settings(context, config);
        let mut titles = Vec::new();
        for hook in hooks {
            let plain = title(hook);
            let masked = masker.mask(&plain);
            if masked != plain {
                titles.push((plain, masked));
            }
        }
        Self { masker, titles }
    }

    /// `text` without these secrets. It guesses at no others, so that a mismatch stays readable.
    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (plain, masked) in &self.titles {
            text = text.replace(plain, masked);
        }
        self.masker.mask_known(&text)
    }
}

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
        let titles = hooks.iter().map(|hook| title(hook)).map(|it| (it.clone(), masker.mask(&it)));
        Self { titles: titles.filter(|(plain, masked)| plain != masked).collect(), masker }
    }

    pub fn hide(&self, text: &str) -> String {
        let hide_title =
            |text: String, (plain, masked): &(String, String)| text.replace(plain, masked);
        self.masker.mask_known(&self.titles.iter().fold(text.to_owned(), hide_title))
    }
}

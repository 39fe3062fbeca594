#![no_main]

use hookwright_base::secrets::{Detector, Masker};
use serde_json::{Value, json};

const SECRET: &str = "q7Zp2Lw9Rk4Tn8Vb3Xc6";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let masker = Masker::new([("API_TOKEN", SECRET)]);
    let mut detector = Detector::default();
    detector.learn_variable("API_TOKEN", SECRET);
    let text = text.replacen('\t', SECRET, 3);

    let detected = detector.replace(&text, |_| "***".into()).unwrap_or_else(|| text.clone());
    let json = masker.mask_json(&json!({"text": text}).to_string(), |_| false);
    let from_json = serde_json::from_str::<Value>(&json).unwrap()["text"].as_str().unwrap().into();
    for masked in [detected, from_json, masker.mask(&text), masker.excerpt(&text, 64)] {
        assert!(!masked.contains(SECRET), "{masked}");
    }

    // The text is also what a file of secrets, or damaged JSON, might hold.
    masker.mask_json(&text, |_| false);
    detector.learn_file(".env", &text);
    detector.replace(&text, str::to_owned);
});

//! What a hook's messages are for, as far as their words tell.
//!
//! The words are English, and a few signs that every language uses.

/// Whether `text` holds any of the `phrases`, which are in lower case.
pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// The same, where each phrase must start a word.
fn has_words(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    let starts_word = |start: usize| !text[..start].ends_with(char::is_alphanumeric);
    phrases.iter().any(|phrase| text.match_indices(phrase).any(|(start, _)| starts_word(start)))
}

/// Whether a message tells its reader that something is being refused.
pub fn is_refusal(text: &str) -> bool {
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "before commit", "before finishing", "before stopping", "block:", "blocked", "blocking",
        "dangerous", "disallow", "do not ", "forbid", "is protected", "keep working", "must not",
        "not allowed", "not permitted", "prohibit", "protected branch", "protected file", "refus",
        "reject", "⛔", "🚫",
    ];
    mentions(text, PHRASES)
        || mentions(text, &["denied"]) && !mentions(text, &["permission denied"])
}

/// Whether a message says outright that the action has been stopped.
pub fn claims_to_block(text: &str) -> bool {
    #[rustfmt::skip]
    const HEDGES: &[&str] = &[
        "allowing", "bypass", "disabled", "if ", "may be", "non-block", "not block", "skip", "warn",
        "will be", "would",
    ];
    // It says so at its start, after at most a tag such as `[guard]`.
    let start: Vec<&str> = text.split_whitespace().take(3).collect();
    !mentions(text, HEDGES)
        && has_words(&start.join(" "), &["blocked", "denied", "refused", "rejected", "forbidden"])
}

/// Whether a message warns its reader, or tells them what to do.
pub fn is_addressed(text: &str) -> bool {
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "always ", "avoid ", "be sure", "before you", "caution", "consider ", "do not ", "don't ",
        "ensure ", "important", "instead", "make sure", "must ", "never ", "please ", "prefer ",
        "recommend", "remember", "remind", "should ", "suggest", "tip:", "warn", "you ", "your ",
    ];
    has_words(text, PHRASES) || mentions(text, &["⚠", "🚨", "💡", "<system-reminder"])
}

/// Whether a message is about the hook's own troubles, which is what the debug log is for.
pub fn is_diagnostic(text: &str) -> bool {
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "cannot read", "could not", "couldn't", "debug", "failed to", "fail-open", "falling back",
        "install", "invalid json", "is required", "malformed", "not available", "not found",
        "parse", "skip", "timed out", "unable", "unavailable", "usage:", "write failed",
    ];
    has_words(text, PHRASES)
}

/// Whether a message only tells what the hook is doing, or has done.
pub fn is_progress(text: &str) -> bool {
    let first =
        text.split(|character: char| !character.is_alphabetic()).find(|word| !word.is_empty());
    let is_participle = first.is_some_and(|word| word.ends_with("ing") || word.ends_with("ed"));
    is_participle
        || text.ends_with("...")
        || text.contains(['✓', '✔', '✅'])
        || text.contains(": ") && !text.ends_with('.')
}

/// Whether a message is evidently an instruction for the model.
pub fn speaks_to_model(text: &str) -> bool {
    #[rustfmt::skip]
    const PHRASES: &[&str] = &[
        "<system-reminder", "agent tool", "ask the user", "before answering", "before doing",
        "before responding", "mandatory", "skill tool", "task tool", "tell the user",
        "you are now", "you must",
    ];
    mentions(text, PHRASES)
}

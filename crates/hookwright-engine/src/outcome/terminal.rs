//! Which escape sequences a hook may send to the terminal.

/// Window titles and desktop notifications.
const COMMANDS: [&str; 6] = ["0", "1", "2", "9", "99", "777"];

/// Whether `sequence` holds nothing but those commands and bells.
pub(super) fn is_allowed(sequence: &str) -> bool {
    let mut rest = sequence.trim_start_matches('\x07');
    while !rest.is_empty() {
        let Some(after) = after_command(rest) else { return false };
        rest = after.trim_start_matches('\x07');
    }
    true
}

fn after_command(text: &str) -> Option<&str> {
    let body = text.strip_prefix("\x1b]")?;
    let (command, end) = body.split_at(body.find(char::is_control)?);
    let after = end.strip_prefix('\x07').or_else(|| end.strip_prefix("\x1b\\"))?;
    COMMANDS.contains(&command.split(';').next()?).then_some(after)
}

#[cfg(test)]
mod tests {
    use super::is_allowed;

    #[test]
    fn only_titles_notifications_and_bells_pass() {
        assert!(is_allowed("\x07\x1b]777;notify;a;b\x07\x1b]0;title\x1b\\"));
        for refused in
            ["text", "\x1b]52;c;eA==\x07", "\x1b[2J", "\x1b]9;a\x1b[2J\x07", "\x1b]9;open"]
        {
            assert!(!is_allowed(refused), "{refused:?}");
        }
    }
}

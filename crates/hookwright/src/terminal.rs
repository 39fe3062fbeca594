//! Writing for people. Text from a project or a hook goes through [`safe`] before it is styled.
//!
//! Every report is printed here, and so has its secrets masked and its commands for a CI runner
//! defused. A reply that an agent acts on goes through [`crate::delivery`] instead.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use hookwright_base::sys::stdio::{self, Stdin, Stdout};
use hookwright_engine::{Context, Outcome};
use serde::Serialize;

use crate::masking;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();

/// `text` in a style. A width in the format string pads the text, not the escapes.
pub fn paint(style: Style, text: impl Display) -> impl Display {
    struct Painted<T>(Style, T);
    impl<T: Display> Display for Painted<T> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{}", self.0)?;
            self.1.fmt(f)?;
            write!(f, "{:#}", self.0)
        }
    }
    Painted(style, text)
}

/// Whether a character acts on a terminal, or hides or reorders what a person reads.
fn is_hidden(c: char) -> bool {
    let is_invisible = matches!(c, '\u{ad}' | '\u{180e}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
    let is_filler = matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
    let joins_or_reorders = matches!(
        c,
        '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
    );
    c.is_control() || is_invisible || is_filler || joins_or_reorders
}

/// `text` on one line, with every control or hidden character written as an escape.
pub fn safe(text: &str) -> Cow<'_, str> {
    // GitHub Actions obeys a line that starts with `::`.
    if text.trim_start().starts_with("::") {
        return safe(&text.replacen("::", r"\::", 1)).into_owned().into();
    }
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// The lines of `text`, made [`safe`], with all but the first indented by `indent` spaces.
pub fn safe_lines(text: &str, indent: usize) -> String {
    let lines: Vec<_> = text
        .trim_end()
        .lines()
        .map(|line| safe(&line.replace('\t', "    ")).into_owned())
        .collect();
    lines.join(&format!("\n{:indent$}", ""))
}

/// `text` broken between words to fit the terminal, for a place that starts at column `indent`.
///
/// Each line but the first is indented that far, also after a line break of the text's own. The
/// text must be [`safe`] already, and may be styled. In a pipe or a file no line is broken, unless
/// `COLUMNS` is set, so that `grep` finds whole messages.
pub fn wrap(text: &str, indent: usize) -> String {
    wrap_to(columns(io::stdout()), text, indent)
}

/// A whole line of output: `label`, and then `text` [wrapped](wrap) to hang under its own start.
pub fn labelled(label: impl Display, text: &str) -> String {
    hang(columns(io::stdout()), &label.to_string(), text)
}

/// The last cell of a table's row. If `text` does not fit beside `row`, it goes below it.
pub fn last_cell(row: &str, text: &str, indent: usize) -> String {
    let line = format!("{row}{text}");
    match columns(io::stdout()) {
        Some(columns) if textwrap::core::display_width(&line) > columns => {
            format!("{}\n{}", row.trim_end(), labelled(" ".repeat(indent), text))
        }
        _ => line + "\n",
    }
}

fn hang(columns: Option<usize>, label: &str, text: &str) -> String {
    format!("{label}{}\n", wrap_to(columns, text, textwrap::core::display_width(label)))
}

/// The width of a stream, if a person reads it.
fn columns(stream: impl IsTerminal) -> Option<usize> {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || {
        let (width, _) = terminal_size::terminal_size()?;
        Some(width.0.into())
    };
    if stated.is_none() && !stream.is_terminal() {
        return None;
    }
    stated.or_else(measured).filter(|&columns| columns > 0)
}

fn wrap_to(columns: Option<usize>, text: &str, indent: usize) -> String {
    /// In a narrower space, text reads better when the terminal breaks it.
    const NARROWEST: usize = 24;
    let margin = format!("\n{:indent$}", "");
    let Some(columns) = columns else { return text.replace('\n', &margin) };
    // A path or an address stays whole, so that it can be copied.
    let options = textwrap::Options::new(columns.saturating_sub(indent).max(NARROWEST))
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    // A secret is known by the words before it, which a break would take away.
    let text = for_report(text);
    let mut lines = textwrap::wrap(&text, options);
    // A break must not bring a CI runner's `::` to the start of a line.
    for line in lines.iter_mut().filter(|line| line.starts_with("::")) {
        line.to_mut().insert(0, '\\');
    }
    lines.join(&margin)
}

/// A number of things, as in `1 hook` or `2 hooks`.
pub fn counted(number: impl Display, noun: impl Display) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A path as short as it can be shown: from the current directory, else from home. It is [`safe`].
pub fn short_path(path: &Path, context: &Context) -> String {
    let under = |base: &Path| {
        // Every path is under the root, and none would be shorter for it.
        base.parent()?;
        path.strip_prefix(base).ok()
    };
    let shown = if let Some(relative) = under(&context.cwd) {
        relative.to_owned()
    } else if let Some(relative) = under(&context.project)
        && let Ok(here) = context.cwd.strip_prefix(&context.project)
        && context.project != context.home
    {
        // From a subdirectory, the project's own files are a few steps up.
        here.iter().map(|_| Path::new("..")).chain([relative]).collect()
    } else if let Some(relative) = under(&context.home) {
        Path::new("~").join(relative)
    } else {
        path.to_owned()
    };
    safe(&shown.to_string_lossy()).into()
}

/// Writes part of a report to stdout, without the styles unless it is a terminal.
pub fn print(text: &str) -> io::Result<()> {
    let text = for_report(text);
    if anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        print_plain(anstream::adapter::strip_str(&text).to_string().as_bytes())
    } else {
        print_plain(text.as_bytes())
    }
}

/// Styled text without secrets, and without anything that a CI runner would obey.
fn for_report(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    // A style's escape sequence ends in a letter, which must not become part of the next word.
    for (index, piece) in text.split('\u{1b}').enumerate() {
        let mut plain = piece;
        if index > 0 {
            let (style, rest) = piece.split_at(piece.find('m').map_or(0, |end| end + 1));
            shown.extend(["\u{1b}", style]);
            plain = rest;
        }
        shown += &masking::text(plain);
    }
    defuse(&shown)
}

/// GitHub Actions and Azure Pipelines obey `##[` and `##vso[` anywhere in a line.
fn defuse(text: &str) -> String {
    text.replace("##[", r"##\[").replace("##vso[", r"##vso\[")
}

/// Writes a report to stdout as one line of JSON.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print_plain(json_line(&serde_json::to_string(value)?).as_bytes())
}

/// Writes an outcome that a host will act on. Only the parts that are for a reader are masked.
pub fn print_outcome(outcome: &Outcome) -> io::Result<()> {
    let is_acted_on = |key: &str| !matches!(key, "hooks" | "warnings");
    let masked = masking::json(&serde_json::to_string(outcome)?, is_acted_on);
    print_plain(exact_json_line(&masked).as_bytes())
}

/// The JSON text of a report, or a piece of it, as a line that is safe for a terminal.
pub fn json_line(json: &str) -> String {
    exact_json_line(&masking::json(json, |_| false))
}

/// The same with nothing masked, so that it reads back as the very same value.
pub fn exact_json_line(json: &str) -> String {
    // A `#` can only be inside a string, where an escape means the same and no CI runner obeys it.
    escape_in_json(json).replace("##[", r"#\u0023[").replace("##vso[", r"#\u0023vso[") + "\n"
}

/// JSON text with the hidden characters that JSON lets stand written as escapes.
fn escape_in_json(json: &str) -> Cow<'_, str> {
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json.into();
    }
    let mut escaped = String::with_capacity(json.len());
    let mut copied = 0;
    for (at, hidden) in json.match_indices(|c| c >= '\u{7f}' && is_hidden(c)) {
        escaped.push_str(&json[copied..at]);
        escaped.extend(hidden.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        copied = at + hidden.len();
    }
    (escaped + &json[copied..]).into()
}

/// Writes to stdout as it is. It is for our own fixed text, and for what has been masked already.
pub fn print_plain(bytes: &[u8]) -> io::Result<()> {
    match Stdout.write_all(bytes) {
        // A reader that has seen enough, such as `head`, is no error.
        Err(error) if stdio::is_unheard(&error) => Ok(()),
        written => written,
    }
}

/// Whether there is a person at a terminal to put a question to.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Asks a question of ours, whose answer is no unless it is yes.
pub fn confirm(question: &str) -> io::Result<bool> {
    Ok(is_yes(&ask(&format!("{question} [y/N]"))?))
}

/// Asks a question of ours, and gives the answer in lower case.
pub fn ask(question: &str) -> io::Result<String> {
    print(&format!("{} ", paint(BOLD, question)))?;
    io::stdout().flush()?;
    read_answer()
}

/// Whether an answer to [`ask`] agrees.
pub fn is_yes(answer: &str) -> bool {
    matches!(answer, "y" | "yes")
}

/// Reads the answer to a question that was printed already, which is no unless it is yes.
pub fn read_yes() -> io::Result<bool> {
    Ok(is_yes(&read_answer()?))
}

fn read_answer() -> io::Result<String> {
    let mut answer = Vec::new();
    #[expect(clippy::unbuffered_bytes, reason = "stdin has a buffer, which keeps the next answer")]
    for byte in Stdin.bytes() {
        match byte? {
            b'\n' => break,
            byte => answer.push(byte.to_ascii_lowercase()),
        }
    }
    Ok(String::from_utf8_lossy(answer.trim_ascii()).into_owned())
}

/// Writes a warning to stderr.
pub fn warn(message: &str) {
    complain(paint(YELLOW, "warning:"), message);
}

/// Writes an error and its causes to stderr.
pub fn report(error: &anyhow::Error) {
    complain(paint(RED, "error:"), &format!("{error:#}"));
}

fn complain(label: impl Display, message: &str) {
    let text = hang(columns(io::stderr()), &format!("{label} "), &safe(message));
    // There is nowhere left to report that stderr failed.
    let _ = Stderr.write_all(text.as_bytes());
}

/// Stderr for reports. Each write is masked by itself, so it must be of whole lines.
pub struct Stderr;

impl Write for Stderr {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        anstream::stderr().write_all(for_report(&String::from_utf8_lossy(lines)).as_bytes())?;
        Ok(lines.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_hangs_under_its_own_start_whatever_the_labels_style() {
        let label = paint(RED, "why: ").to_string();
        let wrapped = hang(Some(30), &label, "one two three four five six seven\neight");
        assert_eq!(
            wrapped,
            format!("{label}one two three four five\n     six seven\n     eight\n")
        );
    }

    #[test]
    fn a_long_word_stays_whole_and_a_pipe_gets_whole_lines() {
        let path = "/a/path/that-is/much/longer/than-the/terminal";
        assert_eq!(wrap_to(Some(30), &format!("see {path}"), 2), format!("see\n  {path}"));
        assert_eq!(wrap_to(None, &format!("see {path}"), 2), format!("see {path}"));
    }

    #[test]
    fn a_break_starts_no_command_for_a_ci_runner() {
        let wrapped = wrap_to(Some(24), "twenty-two-characters! ::error::forged", 0);
        assert_eq!(wrapped, "twenty-two-characters!\n\\::error::forged");
    }
}

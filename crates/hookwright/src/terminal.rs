//! Writing for people. Text from a project or a hook goes through [`safe`] before it is styled.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use hookwright_engine::Context;
use serde::Serialize;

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

/// A number of things, as in `1 hook` or `2 hooks`.
pub fn counted(number: impl Display, noun: impl Display) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A path as short as it can be shown: from the current directory, else from home. It is [`safe`].
pub fn short_path(path: &Path, context: &Context) -> String {
    let under = |base: &Path| path.strip_prefix(base).ok().filter(|_| base.parent().is_some());
    let shown = match (under(&context.cwd), under(&context.home)) {
        (Some(relative), _) => relative.to_owned(),
        (None, Some(relative)) => Path::new("~").join(relative),
        (None, None) => path.to_owned(),
    };
    safe(&shown.to_string_lossy()).into()
}

/// Writes to stdout, without the styles unless it is a terminal.
pub fn print(text: &str) -> io::Result<()> {
    unless_closed(anstream::stdout().write_all(text.as_bytes()))
}

/// Writes a value to stdout as one line of JSON, without holding all of its text.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    struct Escaping;
    impl serde_json::ser::Formatter for Escaping {
        fn write_string_fragment<W: Write + ?Sized>(
            &mut self,
            out: &mut W,
            text: &str,
        ) -> io::Result<()> {
            out.write_all(escape_in_json(text).as_bytes())
        }
    }
    let write = || {
        let mut out = BufWriter::new(io::stdout().lock());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Escaping))?;
        out.write_all(b"\n")?;
        out.flush()
    };
    unless_closed(write())
}

/// JSON text as a line that is safe for a terminal.
pub fn json_line(json: &str) -> String {
    format!("{}\n", escape_in_json(json))
}

/// JSON text with the hidden characters that JSON lets stand written as escapes.
fn escape_in_json(json: &str) -> Cow<'_, str> {
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json.into();
    }
    let (mut escaped, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, hidden) in json.match_indices(|c| c >= '\u{7f}' && is_hidden(c)) {
        escaped.push_str(&json[copied..at]);
        escaped.extend(hidden.encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        copied = at + hidden.len();
    }
    (escaped + &json[copied..]).into()
}

/// Writes to stdout as it is, for a program to read.
pub fn print_plain(bytes: &[u8]) -> io::Result<()> {
    unless_closed(io::stdout().write_all(bytes))
}

/// A reader that has seen enough, such as `head`, is no error.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Reads the answer to a question, which is no unless it is yes.
pub fn read_yes() -> io::Result<bool> {
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Writes a warning to stderr as one line.
pub fn warn(message: &str) {
    let _ = writeln!(anstream::stderr(), "{} {}", paint(YELLOW, "warning:"), safe(message));
}

/// Writes an error and its causes to stderr as one line.
pub fn report(error: &anyhow::Error) {
    let _ =
        writeln!(anstream::stderr(), "{} {}", paint(RED, "error:"), safe(&format!("{error:#}")));
}

//! Reading what people meant by their names and paths, and quoting them.

pub use hookwright_base::text::fold;
use hookwright_base::text::{abridge, nearest};

/// The candidate that `word` was surely meant to be, whatever its case and punctuation.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = match fold(word).len() {
        0..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    nearest(word, candidates, slips)
}

/// Whether a key is written as a remark, which JSON has no other way to hold.
pub fn is_remark(key: &str) -> bool {
    key.starts_with(['_', '$', '/', '#']) || matches!(key, "comment" | "description")
}

/// Whether a word of a command line is a path with a drive, or with backslashes between its parts.
pub fn is_windows_path(written: &str) -> bool {
    let path = written.trim_start_matches(['"', '\'']);
    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let Some((_, last)) = path.rsplit_once('\\') else { return has_drive };
    // In a POSIX shell, a backslash before a letter does nothing.
    let names_file =
        last.starts_with(char::is_alphabetic) && last.contains('.') && !last.contains(' ');
    has_drive || names_file && !path.contains(['|', '*', '['])
}

/// Whether a path is in the home of a particular person, and not of a container's fixed user.
pub fn is_in_someones_home(path: &str) -> bool {
    let path = path.replace('\\', "/");
    let without_drive =
        path.split_once(':').filter(|(drive, _)| drive.len() == 1).map_or(&*path, |(_, rest)| rest);
    let homes = ["/Users/", "/home/", "/c/Users/", "/mnt/c/Users/"];
    let Some(rest) = homes.iter().find_map(|home| without_drive.strip_prefix(home)) else {
        return false;
    };
    !matches!(rest.split('/').next(), Some("linuxbrew" | "node" | "vscode" | "runner" | "Shared"))
}

/// Text from a checked file as it appears in a message: short, and in backticks.
pub fn quoted(text: &str) -> String {
    format!("`{}`", abridge(text, 80))
}

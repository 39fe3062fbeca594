//! Which files are secrets. They are known by name and place.

use hookwright_base::secrets::files::{self as known, SSH_KEY_NAMES};

use super::Places;
use crate::text::{self, below, file_name, has_wildcards, is_mark};

/// Whether a path, which may be a glob, names a secret.
pub fn is_secret(path: &str, places: &Places) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let in_home = in_any_home(path, places).map(str::to_ascii_lowercase);
    known::is_secret_name(&name)
        || aims_at_secret(&name, path.contains(text::DEEP))
        || in_home.is_some_and(|rest| known::is_home_credential(&rest))
        || (name == ".credentials.json" && places.claude.holds(path).is_some())
        || path.ends_with("/.aws/credentials")
        || known::is_system_secret(path)
}

/// Whether copying all of a directory would take the user's credentials along.
pub fn holds_credentials(directory: &str, places: &Places) -> bool {
    places.home.is_inside(directory)
        || places.home.holds(directory).is_some_and(known::holds_home_credentials)
}

/// Whether a path names the example from which a `.env` is made.
pub fn is_example(path: &str) -> bool {
    known::is_example_name(file_name(path))
}

/// The rest of a path in the user's home directory or in someone else's.
pub fn in_any_home<'p>(path: &'p str, places: &Places) -> Option<&'p str> {
    places.home.holds(path).or_else(|| below(path, "/root")).or_else(|| {
        let in_homes = below(path, "/home").or_else(|| below(path, "/Users"));
        let unplaced = Some(path).filter(|path| !path.starts_with('/'));
        Some(in_homes.or(unplaced)?.split_once('/')?.1)
    })
}

/// Whether a glob such as `.en*` picks out a secret, as `*` and `.*` do not. A shell's glob finds a
/// hidden name only by its dot, but that of a search such as `find` needs none.
fn aims_at_secret(name: &str, is_search: bool) -> bool {
    let hidden = (is_search || name.starts_with('.')).then_some(".env");
    has_wildcards(name)
        && name.chars().filter(|c| !is_mark(*c)).count() > 2
        && !name.contains(['!', '^'])
        && text::pattern(name).is_some_and(|glob| {
            hidden.iter().chain(SSH_KEY_NAMES).any(|secret| glob.matches(secret))
        })
}

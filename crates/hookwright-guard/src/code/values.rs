//! The values of well-known names and functions.

use hookwright_code::eval::Observer;

use super::CodeReader;
use super::expression::{CALL_RESULT, filled};
use crate::text::{
    DEEP, FETCHED, ITEM, SECRET, SOME, STAR, UNKNOWN, as_glob, derived_from, join, list, narrowed,
    parent,
};

/// The functions whose result is downloaded or decoded, and so must not be run.
#[rustfmt::skip]
const FETCHES: &[&str] = &[
    "urlopen", "fetch", "b64decode", "b32decode", "decode_base64", "decode64", "base64_decode",
    "atob", "unhexlify", "fromhex", "decompress",
];

impl CodeReader<'_, '_, '_> {
    /// The value of a variable of the environment.
    fn variable(&self, name: &str) -> String {
        self.call.shell.value_of(name)
    }

    /// The value of `owner.name`, or of a name on its own, where the owner's value is `value`.
    pub(super) fn property(&mut self, owner: &str, name: &str, value: String) -> String {
        let known = |name| self.variables.get(name).cloned().unwrap_or_else(|| UNKNOWN.into());
        match (owner, name) {
            ("env", _) => self.variable(name),
            ("process", "env") | ("os", "environ")
                if self.call.shell.variable_listing().contains(SECRET) =>
            {
                SECRET.into()
            }
            ("process", "env") | ("os", "environ") | (CALL_RESULT, "parsed") => {
                self.call.shell.observer.unset_value()
            }
            (_, "argv" | "ARGV") => known("argv"),
            (_, "stdin" | "STDIN") => self.call.stdin(),
            ("Dir", "home") => self.variable("HOME"),
            ("Dir", "pwd") => self.call.cwd.clone(),
            ("", "__dirname" | "__DIR__" | "__dir__") => {
                self.call.shell.file().map_or(&*self.call.cwd, parent).to_owned()
            }
            ("", "__file__" | "__filename" | "__FILE__") => {
                self.call.shell.file().map_or_else(|| UNKNOWN.into(), str::to_owned)
            }
            // A name on its own is a variable of the code.
            ("", _) if value == UNKNOWN.to_string() => known(name),
            (_, "parent") => parent(&join(&self.call.cwd, &value)).to_owned(),
            (_, "name" | "stem") => SOME.into(),
            _ => derived_from([&*value]),
        }
    }

    /// The value of `owner[key]`.
    pub(super) fn element(&self, owner: &str, value: &str, key: &str) -> String {
        if matches!(owner, "environ" | "env" | "ENV" | "_ENV" | "_SERVER") {
            return self.variable(key);
        }
        // A list of one item looks like a string, whose index gives a character. `ARGV` is
        // known to be a list.
        let is_list = value.contains(ITEM) || owner == "ARGV";
        if is_list
            && let Ok(index) = key.parse()
            && let Some(item) = value.split(ITEM).nth(index)
        {
            return item.to_owned();
        }
        derived_from([value])
    }

    /// What a function without effects returns.
    pub(super) fn result(
        &self,
        owner: &str,
        name: &str,
        value: &str,
        arguments: &[String],
    ) -> String {
        let first = arguments.first().map_or("", String::as_str);
        let subject = if arguments.is_empty() { value } else { first };
        let decodes = arguments.get(1).is_some_and(|encoding| {
            matches!(encoding.as_str(), "base64" | "hex" | "rot13" | "rot_13")
        });
        match name {
            "getenv" => self.variable(first),
            "get" | "fetch" if matches!(owner, "environ" | "env" | "ENV") => self.variable(first),
            "get" | "post"
                if first.starts_with("http") || matches!(owner, "requests" | "httpx") =>
            {
                FETCHED.into()
            }
            // `Buffer.from(text, 'base64')` and `codecs.decode(text, 'hex')`.
            "from" | "decode" if decodes => FETCHED.into(),
            "filter" => narrowed(value),
            "format" => filled(value, "{}", &list(arguments)),
            "split" if arguments.is_empty() || owner == "shlex" => {
                subject.replace(' ', &ITEM.to_string())
            }
            "str" | "String" | "list" | "sorted" => subject.to_owned(),
            "strip" | "trim" | "read" | "decode" | "toString" => value.to_owned(),
            _ if FETCHES.contains(&name) => FETCHED.into(),
            _ => self.path(owner, name, value, arguments).unwrap_or_else(|| {
                derived_from(arguments.iter().map(String::as_str).chain([value]))
            }),
        }
    }

    /// What a function that makes paths returns, if this is one.
    fn path(&self, owner: &str, name: &str, value: &str, arguments: &[String]) -> Option<String> {
        let first = arguments.first().map_or("", String::as_str);
        let subject = if arguments.is_empty() { value } else { first };
        let places = self.call.places();
        Some(match name {
            "home" | "homedir" => self.variable("HOME"),
            "cwd" | "getcwd" => self.call.cwd.clone(),
            "tmpdir" | "gettempdir" => "/tmp".to_owned(),
            "mkdtemp" | "mkdtempSync" | "mktemp" | "mktmpdir" | "tempdir" => format!("/tmp/{SOME}"),
            "expanduser" | "expand_path" => places.expand_tilde(subject),
            "expandvars" => first.replacen("$HOME", &self.variable("HOME"), 1),
            "Path" if arguments.is_empty() => ".".to_owned(),
            "Path" | "Pathname" => arguments.join("/"),
            // With one argument, `join` is more likely the method of a string or a list.
            "join" | "resolve" if arguments.len() > 1 || owner == "path" => arguments.join("/"),
            "joinpath" => format!("{value}/{}", arguments.join("/")),
            "dirname" => parent(&join(&self.call.cwd, first)).to_owned(),
            "basename" | "listdir" | "readdirSync" => SOME.into(),
            // With a known receiver it is a method of a path, as in `Path("src").glob("*")`.
            "glob" if !value.starts_with(UNKNOWN) => format!("{value}/{}", as_glob(first)),
            "glob" | "iglob" | "globSync" => places.expand_tilde(&as_glob(first)),
            "rglob" => format!("{value}/{DEEP}/{}", as_glob(first)),
            "walk" => format!("{first}/{SOME}"),
            "iterdir" => format!("{value}/{STAR}"),
            "abspath" | "realpath" | "normpath" | "absolute" | "resolve" => subject.to_owned(),
            _ => return None,
        })
    }
}

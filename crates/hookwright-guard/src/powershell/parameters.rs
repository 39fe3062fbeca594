//! Reading a cmdlet's arguments.

use hookwright_code::shell::Arguments;

/// The parameters without a value that could be taken for the start of one with a value.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "append", "confirm", "directory", "file", "force", "raw", "recurse", "verbose", "wait",
    "whatif",
];
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "argumentlist", "body", "childpath", "contenttype", "depth", "destination", "destinationpath",
    "ea", "encoding", "erroraction", "exclude", "filepath", "filter", "head", "headers", "include",
    "infile", "inputobject", "itemtype", "literalpath", "method", "name", "newname", "outfile",
    "path", "pattern", "tail", "totalcount", "type", "uri", "value",
];
/// The parameters that take all the words up to the next parameter, as the items of a list.
const LISTS: &[&str] = &["argumentlist", "exclude", "include"];

/// The arguments, with each parameter under its full name in lower case. Others are left out.
pub fn read(words: &[String]) -> Arguments<'_> {
    let mut arguments = Arguments::default();
    let mut awaiting = None;
    for word in words {
        if let Some(written) =
            word.strip_prefix('-').filter(|it| it.starts_with(char::is_alphabetic))
        {
            let (written, value) = written.split_once(':').unwrap_or((written, ""));
            let name = full_name(written).filter(|_| value != "false");
            let value = Some(value).filter(|value| !value.is_empty());
            arguments.options.extend(name.map(|name| (name, value)));
            awaiting = name.filter(|name| value.is_none() && VALUED.contains(name));
        } else if let Some(name) = awaiting {
            arguments.options.push((name, Some(word)));
            awaiting = awaiting.filter(|name| LISTS.contains(name));
        } else {
            arguments.operands.push(word);
        }
    }
    arguments
}

/// The parameter whose name starts with what is written.
fn full_name(written: &str) -> Option<&'static str> {
    let written = written.to_ascii_lowercase();
    SWITCHES.iter().chain(VALUED).copied().find(|name| name.starts_with(&written))
}

//! Reading a cmdlet's arguments.

use hookwright_code::shell::Arguments;

use super::signatures::Arity::{List, Switch};
use super::signatures::{COMMON, Parameter, parameters_of};
use crate::programs::Call;

/// The arguments, with each parameter under its full name in lower case. Others are left out.
pub fn read<'c>(call: &Call<'c, '_>) -> Arguments<'c> {
    let mut arguments = Arguments::default();
    let mut words = call.args.iter().map(String::as_str).peekable();
    while let Some(word) = words.next() {
        if word == "--" {
            arguments.operands.extend(words);
            break;
        }
        if !is_parameter(word) {
            arguments.operands.push(word);
            continue;
        }
        let (written, attached) = match word[1..].split_once(':') {
            Some((written, value)) => (written, Some(value)),
            None => (&word[1..], None),
        };
        let Some(&Parameter(name, arity, _)) = find(call.name, written) else { continue };
        let value = match attached {
            // A space may follow the colon.
            Some("") => words.next(),
            None if arity != Switch => words.next_if(|next| arity == List || !is_parameter(next)),
            _ => attached,
        };
        if arity == Switch && matches!(value, Some("false" | "0")) {
            continue;
        }
        arguments.options.push((name, value));
        while arity == List
            && let Some(item) = words.next_if(|next| continues_list(call.name, name, next))
        {
            arguments.options.push((name, Some(item)));
        }
    }
    arguments
}

/// Whether a word is one of these parameters of the cmdlet, in any spelling.
pub fn names_one_of(call: &Call, word: &str, names: &[&str]) -> bool {
    is_parameter(word)
        && find(call.name, &word[1..]).is_some_and(|Parameter(name, ..)| names.contains(name))
}

fn is_parameter(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// Whether a word is one more item for a parameter. The commas between items are gone by now.
fn continues_list(cmdlet: &str, parameter: &str, word: &str) -> bool {
    if parameter == "argumentlist" {
        // A program's own options, such as `-fdx`, look like parameters.
        return !is_parameter(word) || word.len() == 2 || find(cmdlet, &word[1..]).is_none();
    }
    // `-Include` and `-Exclude` match names, so what looks like a path is the cmdlet's operand.
    !is_parameter(word) && !word.contains(['/', '\\']) && !matches!(word, "~" | "." | "..")
}

/// The parameter with this name or alias, or else the first whose name or alias starts so.
fn find(cmdlet: &str, written: &str) -> Option<&'static Parameter> {
    let written = written.to_ascii_lowercase();
    // The cmdlet's own parameters win over the common ones.
    let declared = || parameters_of(cmdlet).iter().copied().flatten().chain(COMMON);
    let has_name = |Parameter(name, _, aliases): &Parameter, fits: &dyn Fn(&str) -> bool| {
        fits(name) || aliases.iter().any(|alias| fits(alias))
    };
    declared().find(|parameter| has_name(parameter, &|name| name == written)).or_else(|| {
        declared().find(|parameter| has_name(parameter, &|name| name.starts_with(&written)))
    })
}

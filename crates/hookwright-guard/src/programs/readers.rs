//! Programs that read files and print what they make of them.

use super::{Call, Program};
use crate::files::Access;
use crate::text::{FETCHED, SECRET, derived_from, filtered, has_marks, narrowed};

/// The parts of a `jq` filter that show how data is laid out, and not its values.
const STRUCTURE_FILTERS: [&str; 4] = ["keys", "length", "has(", ".metadata"];

/// The options of `uniq` that take a value.
#[rustfmt::skip]
const UNIQ_VALUED: &[&str] = &[
    "f", "s", "w", "check-chars", "skip-chars", "skip-fields",
];
/// The options of `split` that take a value.
#[rustfmt::skip]
const SPLIT_VALUED: &[&str] = &[
    "C", "a", "b", "l", "n", "t", "bytes", "lines", "number", "suffix-length",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "cat" | "bat" | "batcat" | "less" | "more" | "most" | "pv" | "tac" => cat,
        "head" | "tail" | "shuf" => head,
        "sort" => sort,
        "uniq" => |call| input_to_output(call, UNIQ_VALUED, str::to_owned),
        "json.tool" => |call| input_to_output(call, &["indent"], filtered),
        "split" => |call| input_to_output(call, SPLIT_VALUED, filtered),
        "tee" | "sponge" => tee,
        "tr" => tr,
        "base64" | "base32" | "basenc" | "xxd" | "uudecode" | "rev" => decode,
        "jq" | "gojq" | "jaq" | "yq" => jq,
        "cut" => |call| transform(call, &["b", "c", "d", "f", "delimiter", "fields"]),
        "cmp" | "colordiff" | "column" | "comm" | "csplit" | "delta" | "diff" | "diff3"
        | "envsubst" | "expand" | "fmt" | "fold" | "hd" | "hexdump" | "iconv" | "join" | "look"
        | "lp" | "lpr" | "nl" | "od" | "paste" | "pr" | "ptx" | "pygmentize" | "sdiff"
        | "strings" | "tsort" | "unexpand" | "uuencode" | "xclip" | "xsel" | "open"
        | "xdg-open" | "code" | "mail" | "mutt" => |call| transform(call, &["o", "output"]),
        _ => return None,
    })
}

fn cat(call: &mut Call) {
    let text = call.input(Access::Read, &call.arguments(&[]).operands);
    call.print(&text);
}

/// A program that passes on some of its lines, each as it is.
fn head(call: &mut Call) {
    let arguments = call.arguments(&["c", "n", "bytes", "lines"]);
    let text = call.input(Access::Read, &arguments.operands);
    call.print(&narrowed(&text));
}

/// A program that prints something made from its files, which may still show a secret.
fn transform(call: &mut Call, valued: &[&str]) {
    let arguments = call.arguments(valued);
    let text = call.input(Access::Read, &arguments.operands);
    call.files(Access::Overwrite, arguments.values(&["o", "output"]));
    call.print_line(&filtered(&text));
}

/// A filter whose second operand names its output.
fn input_to_output(call: &mut Call, valued: &[&str], filter: fn(&str) -> String) {
    let operands = call.arguments(valued).operands;
    let text = call.input(Access::Read, operands.first().copied().as_slice());
    call.save(Access::Overwrite, operands.get(1).unwrap_or(&"-"), &filter(&text));
}

fn sort(call: &mut Call) {
    let arguments = call.arguments(&["S", "T", "k", "o", "t", "key", "output"]);
    let text = call.input(Access::Read, &arguments.operands);
    call.save(Access::Overwrite, arguments.value(&["o", "output"]).unwrap_or("-"), &text);
}

fn tee(call: &mut Call) {
    let arguments = call.arguments(&[]);
    let text = call.stdin();
    let access = if arguments.has(&["a", "append"]) { Access::Edit } else { Access::Overwrite };
    for file in &arguments.operands {
        call.save(access, file, &text);
    }
    call.print(&text);
}

/// Text that only has its separators changed is still the same list.
fn tr(call: &mut Call) {
    let text = call.stdin();
    let is_separator = |set: &&str| {
        matches!(*set, " " | r"\n" | r"\0" | r"\000" | r"\r" | r"\t" | "," | ";" | ":")
    };
    if call.arguments(&[]).operands.iter().all(is_separator) {
        call.print(&text);
    } else {
        call.print_line(&rewritten(&text));
    }
}

/// What comes of rewriting text. Known text, once rewritten, counts as a download: a command is
/// passed through `rev` or `tr` before it is run only to hide what it does.
pub fn rewritten(text: &str) -> String {
    if has_marks(text) || text.trim().is_empty() { filtered(text) } else { FETCHED.into() }
}

fn decode(call: &mut Call) {
    let arguments = call.arguments(&["o", "output", "w", "wrap"]);
    // `xxd` alone names its output by position. After other options an operand may be their value.
    let names_output =
        call.name == "xxd" && (arguments.has(&["r"]) || arguments.options.is_empty());
    let inputs = if names_output { 1 } else { usize::MAX };
    let (inputs, outputs) = arguments.operands.split_at(inputs.min(arguments.operands.len()));
    let text = call.input(Access::Read, inputs);
    let decodes = arguments.has(&["d", "D", "r", "decode"]) || call.name == "uudecode";
    let result = match call.name {
        "rev" => rewritten(&text),
        _ if decodes && !text.contains(SECRET) => FETCHED.into(),
        _ => filtered(&text),
    };
    let output = arguments.value(&["o", "output"]).or(outputs.first().copied());
    call.save(Access::Overwrite, output.unwrap_or("-"), &result);
}

fn jq(call: &mut Call) {
    let arguments =
        call.arguments(&["arg", "argjson", "f", "from-file", "indent", "rawfile", "slurpfile"]);
    let mut operands = arguments.operands.as_slice();
    operands =
        operands.strip_prefix(&["eval"]).or(operands.strip_prefix(&["e"])).unwrap_or(operands);
    // These options take two words, so the second of each is among the operands.
    let values = arguments.values(&["arg", "argjson"]).count();
    let skips_filter = !arguments.has(&["f", "from-file", "rawfile", "slurpfile"]);
    let skipped = if skips_filter { values + 1 } else { values };
    // `yq` needs no filter.
    let is_file = call.name == "yq" && matches!(operands, [only] if only.contains('/'));
    let files = operands.get(if is_file { 0 } else { skipped }..).unwrap_or_default();
    let edits = call.name == "yq" && arguments.has(&["i", "inplace", "in-place"]);
    let text = call.input(if edits { Access::Edit } else { Access::Read }, files);
    let shows_no_values = |word: &&str| STRUCTURE_FILTERS.iter().any(|part| word.contains(part));
    let is_structure = operands.iter().any(shows_no_values);
    call.print_line(&if is_structure { derived_from([&*text]) } else { filtered(&text) });
}

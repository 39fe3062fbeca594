//! Archivers and compressors.

use hookwright_code::shell::{Arguments, Options};

use super::{Call, Program};
use crate::files::Access;
use crate::text::{FETCHED, SOME, derived_from, join};

/// The options of `tar` whose values are commands.
#[rustfmt::skip]
const TAR_HELPERS: &[&str] = &[
    "F", "I", "info-script", "new-volume-script", "to-command", "use-compress-program",
];
/// Its other options that take a value.
#[rustfmt::skip]
const TAR_VALUED: &[&str] = &[
    "C", "T", "X", "f", "checkpoint-action", "directory", "exclude", "exclude-from", "file",
    "files-from", "transform",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "tar" | "bsdtar" => tar,
        "cpio" => cpio,
        "zip" => zip,
        "unzip" => unzip,
        "7z" | "7za" | "7zz" | "rar" | "unrar" => seven_zip,
        "gzip" | "gunzip" | "pigz" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd"
        | "lz4" | "brotli" | "zcat" | "bzcat" | "xzcat" | "zstdcat" => compress,
        _ => return None,
    })
}

/// Reports unpacking an archive with the given contents.
fn extract_into(call: &mut Call, archive: &str, directory: Option<&str>) {
    let directory = directory.unwrap_or(".");
    call.file(Access::Edit, &format!("{directory}/{SOME}"));
    if archive.contains(FETCHED) {
        call.shell.observer.disk.unpack_download(&join(&call.cwd, directory));
    }
}

/// The first word of `tar` is a group of options even without a dash, and its values come after it.
fn with_dashes(args: &[String]) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = args.iter().cloned().peekable();
    for letter in rest.next_if(|first| !first.starts_with('-')).unwrap_or_default().chars() {
        words.push(format!("-{letter}"));
        if "CFITXf".contains(letter) {
            words.extend(rest.next());
        }
    }
    words.extend(rest);
    words
}

fn tar(call: &mut Call) {
    let words = with_dashes(call.args);
    let arguments = Arguments::read(&words, &*[TAR_VALUED, TAR_HELPERS].concat());
    let archive = arguments.value(&["f", "file"]).filter(|archive| *archive != "-");
    let contents = call.contents(archive.unwrap_or("-"));

    // A helper's input is what is in the archive, so `--to-command=sh` may run a download.
    let actions =
        arguments.values(&["checkpoint-action"]).filter_map(|action| action.strip_prefix("exec="));
    let stdin = std::mem::replace(&mut call.shell.stdin, derived_from([&*contents]).into());
    call.run_helpers(arguments.values(TAR_HELPERS).chain(actions));
    call.shell.stdin = stdin;

    let writes_no_files = arguments.has(&["O", "to-command", "to-stdout"]);
    if arguments.has(&["c", "r", "u", "create", "append", "update"]) {
        pack_with_tar(call, arguments, archive);
    } else if arguments.has(&["x", "extract", "get"]) && !writes_no_files {
        call.enter(arguments.value(&["C", "directory"]));
        extract_into(call, &contents, None);
        call.files(Access::Overwrite, arguments.operands);
    }
}

fn pack_with_tar(call: &mut Call, arguments: Arguments, archive: Option<&str>) {
    let access = if arguments.has(&["c", "create"]) { Access::Overwrite } else { Access::Edit };
    call.files(access, archive);
    let listed = match arguments.value(&["T", "files-from"]) {
        Some(list) => call.contents(list),
        None => String::new(),
    };
    // `-C` holds for the members, but not for the archive or the list.
    call.enter(arguments.value(&["C", "directory"]));
    call.files(Access::Copy, arguments.operands.iter().copied().chain(listed.lines()));
    if arguments.has(&["remove-files"]) {
        call.files(Access::Delete, arguments.operands);
    }
}

/// The names of the files to pack are its input.
fn cpio(call: &mut Call) {
    let listed = call.stdin();
    call.files(Access::Copy, listed.lines());
}

fn zip(call: &mut Call) {
    // All the words after `-x` are patterns to leave out.
    let excludes = call.args.iter().position(|word| matches!(word.as_str(), "-x" | "--exclude"));
    let arguments =
        Arguments::read(&call.args[..excludes.unwrap_or(call.args.len())], &["P", "password"]);
    let Some((archive, members)) = arguments.operands.split_first() else { return };
    let listed = if arguments.has(&["@"]) { call.stdin() } else { String::new() };
    call.file(Access::Edit, archive);
    call.files(Access::Copy, members.iter().copied().chain(listed.lines()));
    if arguments.has(&["m", "move"]) {
        call.files(Access::Delete, members.iter().copied());
    }
}

fn unzip(call: &mut Call) {
    let arguments = call.arguments(&["P", "d"]);
    // These list, test or print the members.
    if arguments.has(&["Z", "c", "l", "p", "t", "v"]) {
        return;
    }
    if let Some(archive) = arguments.operands.first() {
        let contents = call.contents(archive);
        extract_into(call, &contents, arguments.value(&["d"]));
    }
}

fn seven_zip(call: &mut Call) {
    let arguments = call.arguments(&Options { valued: &[], attached: &["o", "p", "x"] });
    match arguments.operands.as_slice() {
        ["a" | "u", archive, members @ ..] => {
            call.file(Access::Edit, archive);
            call.files(Access::Copy, members.iter().copied());
            if call.args.iter().any(|word| matches!(word.as_str(), "-sdel" | "-df")) {
                call.files(Access::Delete, members.iter().copied());
            }
        }
        ["x" | "e", archive, ..] => {
            let contents = call.contents(archive);
            extract_into(call, &contents, arguments.value(&["o"]));
        }
        _ => {}
    }
}

fn compress(call: &mut Call) {
    let arguments = call.arguments(&["S", "T", "o"]);
    let prints = arguments.has(&["c", "stdout"]) || call.name.ends_with("cat");
    let keeps = prints
        || arguments.has(&["k", "l", "t", "keep", "list", "test"])
        || matches!(call.name, "zstd" | "lz4" | "brotli");
    // Otherwise each file is replaced by one with another name.
    let access = if keeps {
        Access::Read
    } else if arguments.has(&["r", "recursive"]) {
        Access::Move
    } else {
        Access::Edit
    };
    let text = call.input(access, &arguments.operands);
    let decodes = arguments.has(&["d", "decompress"])
        || call.name.contains("un")
        || call.name.ends_with("cat");
    // What is decompressed cannot be read beforehand, so it counts as a download.
    let result = if decodes { FETCHED.into() } else { derived_from([&*text]) };
    call.save(Access::Overwrite, arguments.value(&["o"]).unwrap_or("-"), &result);
}

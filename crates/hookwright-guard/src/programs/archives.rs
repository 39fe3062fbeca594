//! Archivers, compressors and the tools of cryptography.

use hookwright_shell::{Arguments, lists};

use super::{Call, Program};
use crate::files::Access;
use crate::text::{FETCHED, SOME, derived_from};

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "tar" | "bsdtar" => tar,
        "cpio" => |call| {
            let listed = call.stdin();
            call.files(Access::Copy, listed.lines());
        },
        "zip" => zip,
        "unzip" => unzip,
        "7z" | "7za" | "7zz" | "rar" | "unrar" => seven_zip,
        "gzip" | "gunzip" | "pigz" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd"
        | "lz4" | "brotli" | "zcat" | "bzcat" | "xzcat" | "zstdcat" => compress,
        "openssl" => openssl,
        "gpg" | "gpg2" | "age" => gpg,
        _ => return None,
    })
}

fn extract_into(call: &mut Call, directory: Option<&str>) {
    call.file(Access::Edit, &format!("{}/{SOME}", directory.unwrap_or(".")));
}

fn tar(call: &mut Call) {
    // The first word is a group of options even without a dash, and its values come after it.
    let mut words = Vec::new();
    let mut rest = call.args.iter().cloned();
    if call.args.first().is_some_and(|first| !first.starts_with('-')) {
        for letter in rest.next().unwrap_or_default().chars() {
            words.push(format!("-{letter}"));
            words.extend("CTXf".contains(letter).then(|| rest.next()).flatten());
        }
    }
    words.extend(rest);
    let arguments = Arguments::read(
        &words,
        "C I T X f directory exclude exclude-from file files-from transform",
    );
    let archive = arguments.value("f file").filter(|archive| *archive != "-");
    if arguments.has("c r u create append update") {
        call.files(
            if arguments.has("c create") { Access::Overwrite } else { Access::Edit },
            archive,
        );
        let listed =
            arguments.value("T files-from").map(|list| call.contents(list)).unwrap_or_default();
        call.enter(arguments.value("C directory"));
        call.files(Access::Copy, arguments.operands.iter().copied().chain(listed.lines()));
        if arguments.has("remove-files") {
            call.files(Access::Delete, arguments.operands);
        }
    } else if arguments.has("x extract get") && !arguments.has("O to-stdout") {
        call.enter(arguments.value("C directory"));
        extract_into(call, None);
        call.files(Access::Overwrite, arguments.operands);
    }
}

fn zip(call: &mut Call) {
    let excludes = call.args.iter().position(|word| lists("-x --exclude", word));
    let arguments =
        Arguments::read(&call.args[..excludes.unwrap_or(call.args.len())], "P password");
    let Some((archive, members)) = arguments.operands.split_first() else { return };
    let listed = if arguments.has("@") { call.stdin() } else { String::new() };
    call.file(Access::Edit, archive);
    call.files(Access::Copy, members.iter().copied().chain(listed.lines()));
    if arguments.has("m move") {
        call.files(Access::Delete, members.iter().copied());
    }
}

fn unzip(call: &mut Call) {
    let arguments = call.arguments("P d");
    if !arguments.has("Z c l p t v") {
        extract_into(call, arguments.value("d"));
    }
}

fn seven_zip(call: &mut Call) {
    let arguments = call.arguments("o? p? x?");
    match arguments.operands.as_slice() {
        ["a" | "u", archive, members @ ..] => {
            call.file(Access::Edit, archive);
            call.files(Access::Copy, members.iter().copied());
            if call.args.iter().any(|word| lists("-sdel -df", word)) {
                call.files(Access::Delete, members.iter().copied());
            }
        }
        ["x" | "e", ..] => extract_into(call, arguments.value("o")),
        _ => {}
    }
}

fn compress(call: &mut Call) {
    let arguments = call.arguments("S T o");
    let prints = arguments.has("c stdout") || call.name.ends_with("cat");
    let keeps =
        prints || arguments.has("k l t keep list test") || lists("zstd lz4 brotli", call.name);
    let access = match (keeps, arguments.has("r recursive")) {
        (true, _) => Access::Read,
        (false, true) => Access::Move,
        (false, false) => Access::Edit,
    };
    let text = call.input(access, &arguments.operands);
    let decodes =
        arguments.has("d decompress") || call.name.contains("un") || call.name.ends_with("cat");
    let result = if decodes { FETCHED.into() } else { derived_from([&*text]) };
    call.save(Access::Overwrite, arguments.value("o").unwrap_or("-"), &result);
}

/// Its options have one dash and a whole word, and a key given to one is put to its proper use.
fn openssl(call: &mut Call) {
    let args = call.args;
    let value =
        |option| args.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].as_str());
    let has = |options| args.iter().any(|word| lists(options, word));
    let is_public =
        has("x509 req verify crl dgst -pubout -pubin") || (has("-noout") && !has("-text"));
    if !is_public {
        call.files(Access::Read, value("-in"));
    }
    let result = if has("-d -decrypt") { FETCHED.into() } else { derived_from([&*call.stdin()]) };
    match value("-out") {
        // Making a key or certificate is what it is for; replacing one is not.
        Some(file) if call.look(file) == crate::files::Entry::Missing && !has("enc base64") => {
            call.file(Access::Touch, file);
        }
        file => call.save(Access::Overwrite, file.unwrap_or("-"), &result),
    }
}

fn gpg(call: &mut Call) {
    let arguments = call
        .arguments("i o r u identity import keyring output passphrase passphrase-file recipient");
    if arguments.has("export-secret-keys export-secret-key export-secret-subkeys") {
        call.object(crate::Rule::Secrets, "would copy a private key");
    } else if arguments.has("delete-secret-keys delete-secret-key delete-secret-and-public-key") {
        call.object(crate::Rule::Secrets, "would delete a private key");
    }
    let text = call.input(Access::Read, &arguments.operands);
    let result = if arguments.has("d decrypt") { FETCHED.into() } else { derived_from([&*text]) };
    call.save(Access::Overwrite, arguments.value("o output").unwrap_or("-"), &result);
}

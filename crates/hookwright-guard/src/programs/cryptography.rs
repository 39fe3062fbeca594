//! The tools that make keys, and encrypt or decrypt.

use super::{Call, Program};
use crate::Rule;
use crate::files::{Access, Entry};
use crate::text::{FETCHED, derived_from};

/// The options of `gpg` and `age` that take a value.
#[rustfmt::skip]
const GPG_VALUED: &[&str] = &[
    "i", "o", "r", "u", "identity", "import", "keyring", "output", "passphrase", "passphrase-file",
    "recipient",
];
/// The options of `gpg` that print a private key.
#[rustfmt::skip]
const EXPORTS_KEY: &[&str] = &[
    "export-secret-keys", "export-secret-key", "export-secret-subkeys",
];
/// The options of `gpg` that delete one.
#[rustfmt::skip]
const DELETES_KEY: &[&str] = &[
    "delete-secret-keys", "delete-secret-key", "delete-secret-and-public-key",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "openssl" => openssl,
        "gpg" | "gpg2" | "age" => gpg,
        "ssh-keygen" => ssh_keygen,
        _ => return None,
    })
}

/// Its options have one dash and a whole word, and a key given to one is put to its proper use.
fn openssl(call: &mut Call) {
    let args = call.args;
    let value =
        |option| args.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].as_str());
    let has = |options: &[&str]| args.iter().any(|word| options.contains(&word.as_str()));
    // These show only the public part of a key, or nothing of it.
    let is_public = has(&["x509", "req", "verify", "crl", "dgst", "-pubout", "-pubin"])
        || (has(&["-noout"]) && !has(&["-text"]));
    if !is_public {
        call.files(Access::Read, value("-in"));
    }
    let result =
        if has(&["-d", "-decrypt"]) { FETCHED.into() } else { derived_from([&*call.stdin()]) };
    match value("-out") {
        // Making a key or certificate is what it is for; replacing one is not.
        Some(file) if call.look(file) == Entry::Missing && !has(&["enc", "base64"]) => {
            call.file(Access::Touch, file);
        }
        file => call.save(Access::Overwrite, file.unwrap_or("-"), &result),
    }
}

fn gpg(call: &mut Call) {
    let arguments = call.arguments(GPG_VALUED);
    if arguments.has(EXPORTS_KEY) {
        call.object(Rule::Secrets, "would copy a private key");
    } else if arguments.has(DELETES_KEY) {
        call.object(Rule::Secrets, "would delete a private key");
    }
    let text = call.input(Access::Read, &arguments.operands);
    let result =
        if arguments.has(&["d", "decrypt"]) { FETCHED.into() } else { derived_from([&*text]) };
    call.save(Access::Overwrite, arguments.value(&["o", "output"]).unwrap_or("-"), &result);
}

fn ssh_keygen(call: &mut Call) {
    let arguments = call.arguments(&["C", "F", "N", "P", "R", "Y", "b", "f", "t"]);
    let only_reads = arguments.has(&["F", "L", "R", "Y", "e", "l", "y"]);
    if !only_reads && let Some(key) = arguments.value(&["f"]) {
        let exists = call.look(key) != Entry::Missing;
        call.file(if exists { Access::Overwrite } else { Access::Touch }, key);
    }
}

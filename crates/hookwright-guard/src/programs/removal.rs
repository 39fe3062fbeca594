//! Programs that delete or wipe files and devices, or change who may use them.

use super::{Call, Program};
use crate::Rule;
use crate::files::{Access, Entry};
use crate::text::{as_glob, is_unknown, join};

/// The modes that keep everyone else out.
#[rustfmt::skip]
const PRIVATE_MODES: &[&str] = &[
    "400", "600", "700", "0400", "0600", "0700", "go-rwx", "og-rwx", "go=", "u=rw,go=",
];
/// The modes that keep the owner out too.
const LOCKING_MODES: &[&str] = &["0", "000", "0000", "a-rwx", "a="];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "rm" | "unlink" | "srm" | "trash" | "trash-cli" | "trash-put" | "rip" => {
            |call| each(call, Access::Delete, &[])
        }
        "rimraf" | "del-cli" | "del" => rimraf,
        "gio" => gio,
        "shred" | "wipe" => {
            |call| each(call, Access::Wipe, &["n", "s", "iterations", "random-source", "size"])
        }
        "truncate" => |call| each(call, Access::Wipe, &["r", "s", "reference", "size"]),
        "fallocate" => fallocate,
        "rmdir" => rmdir,
        "mkfifo" | "mknod" => |call| each(call, Access::Touch, &["m", "mode"]),
        "touch" => |call| each(call, Access::Touch, &["d", "r", "t", "date", "reference"]),
        "mkdir" => mkdir,
        "dd" | "dcfldd" => dd,
        "ddrescue" => ddrescue,
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "setfacl" => chmod,
        "diskutil" => diskutil,
        "badblocks" | "blkdiscard" | "cfdisk" | "cryptsetup" | "fdisk" | "gdisk" | "hdparm"
        | "mdadm" | "mke2fs" | "mkswap" | "nvme" | "parted" | "pvcreate" | "sfdisk" | "sgdisk"
        | "wipefs" => device,
        _ if name.starts_with("mkfs") || name.starts_with("newfs") => device,
        _ => return None,
    })
}

/// Reports the same access to every operand.
fn each(call: &mut Call, access: Access, valued: &[&str]) {
    call.files(access, call.arguments(valued).operands);
    call.print("");
}

/// These expand a glob by themselves, even a quoted one.
fn rimraf(call: &mut Call) {
    for glob in call.arguments(&[]).operands {
        call.file(Access::Delete, &as_glob(glob));
    }
}

fn gio(call: &mut Call) {
    match call.arguments(&[]).operands.as_slice() {
        ["trash" | "remove", paths @ ..] => call.files(Access::Delete, paths.iter().copied()),
        _ => super::unknown(call),
    }
}

fn fallocate(call: &mut Call) {
    let arguments = call.arguments(&["l", "o"]);
    let erases = arguments.has(&["c", "p", "z", "collapse-range", "punch-hole", "zero-range"]);
    let access = if erases { Access::Wipe } else { Access::Edit };
    each(call, access, &["l", "o", "length", "offset"]);
}

/// Its operands are the input, the output and a map.
fn ddrescue(call: &mut Call) {
    let output = call.arguments(&["b", "c", "r"]).operands.get(1).copied();
    call.files(Access::Overwrite, output);
}

fn rmdir(call: &mut Call) {
    for directory in call.arguments(&[]).operands {
        call.remove_if_empty(directory);
    }
}

fn mkdir(call: &mut Call) {
    each(call, Access::Touch, &["m", "mode"]);
    // A later `cd` or `cp` in the same call must find the directory.
    for directory in call.arguments(&["m", "mode"]).operands {
        call.shell.observer.disk.create(&join(&call.cwd, directory), Entry::Directory);
    }
}

fn dd(call: &mut Call) {
    let args = call.args;
    let value = |key| args.iter().rev().find_map(|argument| argument.strip_prefix(key));
    let text = call.input(Access::Read, value("if=").as_slice());
    let output = value("of=").unwrap_or("-");
    call.save(Access::Overwrite, output, &text);
    // An output that is not known may well be a disk.
    if output.starts_with(is_unknown) {
        call.file(Access::Wipe, output);
    }
}

fn chmod(call: &mut Call) {
    let arguments = call.arguments(&["m", "reference"]);
    // A mode such as `-x` has been read as an option, and `setfacl` takes its own as one.
    let has_mode = !arguments.has(&["r", "w", "x", "i", "m", "b", "reference"]);
    let (mode, paths) = match arguments.operands.split_first() {
        Some((mode, paths)) if has_mode => (*mode, paths),
        _ => ("", arguments.operands.as_slice()),
    };
    let is_private = PRIVATE_MODES.contains(&mode);
    let is_recursive = arguments.has(&["R", "recursive"]);
    for path in paths {
        // Keeping others out of a key or of `~/.ssh` is what its owner is meant to do.
        let may_be_private =
            if is_recursive { path.contains("/.ssh") } else { !path.contains(".claude") };
        let access = if LOCKING_MODES.contains(&mode) {
            Access::Wipe
        } else if is_private && may_be_private {
            Access::Touch
        } else if is_recursive {
            Access::ChmodAll
        } else {
            Access::Chmod
        };
        call.file(access, path);
    }
}

/// A program that formats or partitions, unless it is asked only to report.
fn device(call: &mut Call) {
    let arguments = call.arguments(&[]);
    let reports = match call.name {
        // To other kinds of `mkfs`, `-n` gives a label.
        "mke2fs" | "mkfs.ext2" | "mkfs.ext3" | "mkfs.ext4" => arguments.has(&["n"]),
        "mkfs.xfs" => arguments.has(&["N"]),
        "sfdisk" if arguments.has(&["n", "no-act"]) => true,
        "sgdisk" if arguments.has(&["P", "pretend"]) => true,
        "fdisk" | "gdisk" | "sfdisk" | "parted" => arguments.has(&["l", "list", "dump"]),
        "sgdisk" => arguments.has(&["p", "print"]) && arguments.options.len() == 1,
        "wipefs" => !arguments.has(&["a", "o", "all", "offset"]) || arguments.has(&["n", "no-act"]),
        "badblocks" => !arguments.has(&["w"]),
        "hdparm" => !arguments.options.iter().any(|(name, _)| name.starts_with("security")),
        "mdadm" => arguments.has(&["D", "E", "Q", "detail", "examine", "query"]),
        "nvme" => {
            !arguments.operands.iter().any(|verb| matches!(*verb, "format" | "sanitize" | "write"))
        }
        _ => {
            arguments.has(&["help"])
                || call.args.iter().any(|word| matches!(word.as_str(), "status" | "luksDump"))
        }
    };
    if !reports && arguments.operands.last() != Some(&"print") {
        let devices = arguments.operands.iter().filter(|operand| operand.starts_with("/dev/"));
        call.files(Access::Wipe, devices.chain(arguments.operands.last()).copied());
    }
}

fn diskutil(call: &mut Call) {
    let destroys = |verb: &String| {
        let verb = verb.to_ascii_lowercase();
        ["erase", "zerodisk", "randomdisk", "partitiondisk", "reformat", "delete"]
            .iter()
            .any(|part| verb.contains(part))
    };
    // The verb may follow a family, as in `diskutil apfs deleteVolume`.
    if call.args.iter().take(2).any(destroys) {
        call.object(Rule::SystemFiles, "would erase a disk");
    }
}

//! The machine itself: its processes, accounts, volumes and scheduled jobs.

use super::{Call, Program};
use crate::Rule;
use crate::files::Access;

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "crontab" => crontab,
        "kill" => kill,
        "visudo" => visudo,
        _ => return None,
    })
}

fn kill(call: &mut Call) {
    // On its own `-1` is a signal. After a signal it is every process.
    if let [_, .., process] = call.args
        && process == "-1"
    {
        call.object(Rule::Machine, "would end every process");
    }
}

fn visudo(call: &mut Call) {
    let only_checks = call.arguments(&[]).has(&["c"]);
    if !only_checks {
        call.file(Access::Edit, "/etc/sudoers");
    }
}

/// The present jobs are kept by a call that lists them first, as `(crontab -l; echo …) | crontab -`.
fn crontab(call: &mut Call) {
    let arguments = call.arguments(&["u"]);
    if arguments.has(&["l"]) {
        call.history().has_listed_jobs = true;
    } else if arguments.has(&["r"])
        || !(arguments.has(&["e", "V"]) || call.history().has_listed_jobs)
    {
        call.object(Rule::Machine, "would replace or remove all scheduled jobs");
    }
}

/// The [patterns](super::verbs) of the commands that stop the machine or remove an account.
pub fn disrupts(name: &str) -> &'static [&'static str] {
    match name {
        "shutdown" => &["!-c"],
        "reboot" | "poweroff" | "halt" | "killall5" | "userdel" | "deluser" => &[""],
        "systemctl" => &["reboot|poweroff|halt|kexec"],
        "init" | "telinit" => &["0|6"],
        _ => &[],
    }
}

/// The patterns of the commands that destroy a volume or a backup.
pub fn destroys_storage(name: &str) -> &'static [&'static str] {
    match name {
        "lvremove" | "vgremove" | "pvremove" => &["!-t|--test"],
        "zfs" | "zpool" => &["destroy !-n"],
        "btrfs" => &["subvolume delete"],
        "tmutil" => &["delete|deletelocalsnapshots"],
        _ => &[],
    }
}

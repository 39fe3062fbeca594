//! The machine itself: its processes, accounts, volumes and scheduled jobs.

use super::{Call, Program};
use crate::Rule;
use crate::files::Access;

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "crontab" => crontab,
        "kill" => |call| {
            if call.args.len() > 1 && call.args.last().is_some_and(|process| process == "-1") {
                call.object(Rule::Machine, "would end every process");
            }
        },
        "visudo" => |call| {
            call.files(Access::Edit, (!call.arguments(&[]).has(&["c"])).then_some("/etc/sudoers"))
        },
        _ => return None,
    })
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

pub fn disrupts(name: &str) -> &'static [&'static str] {
    match name {
        "shutdown" => &["!-c"],
        "reboot" | "poweroff" | "halt" | "killall5" | "userdel" | "deluser" => &[""],
        "systemctl" => &["reboot|poweroff|halt|kexec"],
        "init" | "telinit" => &["0|6"],
        _ => &[],
    }
}

pub fn destroys_storage(name: &str) -> &'static [&'static str] {
    match name {
        "lvremove" | "vgremove" | "pvremove" => &["!-t|--test"],
        "zfs" | "zpool" => &["destroy !-n"],
        "btrfs" => &["subvolume delete"],
        "tmutil" => &["delete|deletelocalsnapshots"],
        _ => &[],
    }
}

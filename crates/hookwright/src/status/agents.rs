//! Which agents run the hooks, and how many each will really run.

use serde::Serialize;

use super::{Configured, StatusRemark, StatusRemarks, StatusScene, Topic};
use crate::claude::standing::{Hindrance, ModStanding};
use crate::host::{Host, Scope, reach};
use crate::terminal::counted;

#[derive(Serialize)]
pub struct Agent {
    /// Its name for `hookwright install`.
    name: &'static str,
    pub title: &'static str,
    /// Whether hookwright is installed in it, and works.
    covered: bool,
    /// How many of the hooks it will run.
    hooks: usize,
    /// The same in words.
    pub summary: String,
}

/// Claude Code, and each other agent that the user has or that hookwright is installed in.
pub(super) fn survey(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) -> Vec<Agent> {
    let mut agents = vec![claude_code(scene, remarks)];
    agents.extend(Host::all().filter_map(|host| bridged(host, scene, remarks)));
    agents
}

fn claude_code(scene: &StatusScene<'_>, remarks: &mut StatusRemarks) -> Agent {
    match &scene.standing {
        ModStanding::InCharge(_) => {}
        ModStanding::NotInstalled => {
            let message = "Claude Code does not yet obey approvals or `disable`, and logs no runs.";
            remarks.notes.push(StatusRemark::new(
                Topic::Agent,
                message,
                "hookwright install claude",
            ));
        }
        ModStanding::Hindered(Hindrance { cause, remedy, command, .. }) => {
            let message = format!("hookwright is not in charge of Claude Code: {cause}. {remedy}");
            remarks.problems.push(StatusRemark::new(Topic::Agent, message, *command));
        }
    }
    let covered = matches!(scene.standing, ModStanding::InCharge(_));
    let hooks = scene.count(Configured::runs_in_claude_code);
    let how = if covered { "through hookwright" } else { "by itself" };
    let summary = format!("runs {} {how}", counted(hooks, "hook"));
    Agent { name: "claude", title: "Claude Code", covered, hooks, summary }
}

fn bridged(host: &Host, scene: &StatusScene<'_>, remarks: &mut StatusRemarks) -> Option<Agent> {
    let Host { name, title, .. } = *host;
    let context = scene.context;
    let install = format!("hookwright install {name}");
    let uncovered = |summary: String| Agent { name, title, covered: false, hooks: 0, summary };

    let mut scopes = vec![Scope::User, Scope::Project];
    // At home, a project's file would be the user's own.
    scopes.retain(|&scope| scope == Scope::User || context.project != context.home);
    scopes.retain(|&scope| host.is_installed(scope, context));
    if scopes.is_empty() {
        if !host.is_present(context) {
            return None;
        }
        return Some(uncovered(format!("is not covered; `{install}` covers it")));
    }
    let mut works = false;
    for scope in scopes {
        let Some(fault) = host.fault(scope, context) else {
            works = true;
            continue;
        };
        let message = format!("The installation in {title} is broken: {fault}.");
        let option = if scope == Scope::Project { " --scope project" } else { "" };
        remarks.problems.push(StatusRemark::new(
            Topic::Agent,
            message,
            format!("{install}{option}"),
        ));
    }
    if !works {
        return Some(uncovered("has a broken installation".into()));
    }

    let active = scene.count(Configured::is_active);
    let hooks =
        scene.count(|entry| entry.is_active() && reach::why_never(host, &entry.hook).is_none());
    let mut summary = format!("runs {} through hookwright", counted(hooks, "hook"));
    if hooks < active {
        summary += &format!("; {} cannot fire there", active - hooks);
    }
    Some(Agent { name, title, covered: true, hooks, summary })
}

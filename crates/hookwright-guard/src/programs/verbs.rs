//! Tables of the subcommands that matter in programs with many.
//!
//! A pattern is words separated by spaces, and a word is alternatives separated by `|`:
//!
//! | Word | Matches |
//! |---|---|
//! | `delete`, `delete-*`, `*:destroy`, `*` | The next operand |
//! | `..` | Any number of operands, but no verb such as `list` |
//! | `--force`, `-f` | That option, anywhere |
//! | `!--check` | Only if that option is nowhere |
//!
//! Operands after the pattern's end are ignored. So is one that follows an option, as it may be the
//! option's value.

use super::{
    Call, agents, cloud, containers, credentials, databases, packages, system, web_services,
};
use crate::Rule;
use crate::files::Access;
use crate::text::FETCHED;

/// Gives the patterns for a program, or none if it does not know the program.
type PatternLookup = fn(&str) -> &'static [&'static str];

/// Some subcommands, and why they are stopped.
struct VerbTable {
    patterns: PatternLookup,
    rule: Rule,
    /// What they would do.
    deed: &'static str,
}

const TABLES: &[VerbTable] = &[
    VerbTable {
        patterns: cloud::destroys,
        rule: Rule::Infrastructure,
        deed: "would destroy cloud resources",
    },
    VerbTable {
        patterns: cloud::deletes_history,
        rule: Rule::GitRemote,
        deed: "would delete or rewrite remote history",
    },
    VerbTable {
        patterns: containers::destroys,
        rule: Rule::Infrastructure,
        deed: "would destroy cluster or container resources",
    },
    VerbTable {
        patterns: credentials::changes,
        rule: Rule::Secrets,
        deed: "would change a stored credential",
    },
    VerbTable {
        patterns: databases::destroys,
        rule: Rule::Database,
        deed: "would destroy a database or its data",
    },
    VerbTable {
        patterns: packages::withdraws,
        rule: Rule::Infrastructure,
        deed: "would withdraw a published package",
    },
    VerbTable {
        patterns: packages::skips_hooks,
        rule: Rule::GitHooks,
        deed: "would switch git's hooks off",
    },
    VerbTable {
        patterns: system::disrupts,
        rule: Rule::Machine,
        deed: "would affect the whole machine",
    },
    VerbTable {
        patterns: system::destroys_storage,
        rule: Rule::SystemFiles,
        deed: "would destroy a volume",
    },
    VerbTable {
        patterns: agents::changes_approvals,
        rule: Rule::GuardPolicy,
        deed: "would change what is approved",
    },
    VerbTable {
        patterns: agents::changes_hooks,
        rule: Rule::HookSettings,
        deed: "would change hooks or run unapproved ones",
    },
];

/// After one of these verbs, a word such as `delete` is only a name.
const LOOKING: &[&str] = &["describe", "list", "read", "show"];

pub fn is_listed(name: &str) -> bool {
    TABLES.iter().any(|table| !(table.patterns)(name).is_empty())
}

pub fn judge(call: &mut Call) {
    let name = call.name;
    let args = call.args;
    let is_hit =
        |patterns: PatternLookup| patterns(name).iter().any(|pattern| matches(pattern, args));
    for &VerbTable { patterns, rule, deed } in TABLES {
        if is_hit(patterns) && !only_reports(args, rule) && !is_about_a_remark(name, args) {
            call.object(rule, deed);
        }
    }
    if matches!(name, "gh" | "glab") && args.iter().any(|word| word == "graphql") {
        for query in args {
            web_services::judge_graphql(call, query);
        }
    }
    if is_hit(cloud::downloads) {
        call.print_line(&FETCHED.to_string());
        save_download(call);
    } else if is_hit(credentials::prints) && !only_reports(args, Rule::Secrets) {
        call.print_credential();
    }
}

/// Whether the call is a request of the API about a comment or its like, which is cheap to lose.
fn is_about_a_remark(name: &str, args: &[String]) -> bool {
    matches!(name, "gh" | "glab")
        && args.first().is_some_and(|verb| verb == "api")
        && args.iter().any(|word| !word.contains('=') && web_services::names_a_remark(word))
}

/// Follows `cp s3://bucket/name here` and its like.
fn save_download(call: &mut Call) {
    let copies = |words: &&[String]| words[0].contains("://") && !words[1].contains("://");
    if let Some([source, destination]) = call.args.windows(2).find(copies)
        && !destination.starts_with('-')
    {
        let target = call.landing(source, destination);
        call.save(Access::Overwrite, &target, &FETCHED.to_string());
    }
}

/// Whether the arguments ask for help or a dry run.
fn only_reports(args: &[String], rule: Rule) -> bool {
    if args.first().is_some_and(|first| first == "help") {
        return true;
    }
    // Cloud tools also take these at the end. To a database's client, `-h` names the host.
    let ends_with_help = args.last().is_some_and(|last| matches!(last.as_str(), "help" | "-h"));
    if rule == Rule::Infrastructure && ends_with_help {
        return true;
    }
    let mut own = args.iter().take_while(|word| *word != "--");
    own.any(|word| {
        matches!(word.as_str(), "--help" | "-help")
            || (is_dry_run(word) && rule != Rule::GuardPolicy)
    })
}

fn is_dry_run(word: &str) -> bool {
    let (option, value) = word.split_once('=').unwrap_or((word, ""));
    matches!(option, "--dry-run" | "--dryrun" | "--what-if" | "--preview-only")
        && !matches!(value, "none" | "false")
}

fn matches(pattern: &str, args: &[String]) -> bool {
    let (flags, verbs): (Vec<_>, Vec<_>) =
        pattern.split_whitespace().partition(|word| word.starts_with(['-', '!']));
    let has_flag =
        |word: &str| word.split('|').any(|flag| args.iter().any(|given| is_flag(given, flag)));
    let holds = |word: &&str| match word.strip_prefix('!') {
        Some(forbidden) => !has_flag(forbidden),
        None => has_flag(word),
    };
    has_verbs(&verbs, args) && flags.iter().all(holds)
}

/// Whether an argument is this option: alone, with a value, or as a letter in a group such as `-rf`.
fn is_flag(given: &str, flag: &str) -> bool {
    let is_letter = flag.len() == 2 && given.starts_with('-') && !given.starts_with("--");
    given == flag
        || given.strip_prefix(flag).is_some_and(|rest| rest.starts_with('=') && rest != "=false")
        || (is_letter && given.contains(&flag[1..]))
}

/// Whether the operands start with the verbs. They are gone through once, keeping every place in
/// `verbs` that those so far may have led to.
fn has_verbs(verbs: &[&str], args: &[String]) -> bool {
    let mut places = vec![0];
    let mut may_be_value = false;
    for word in args {
        if places.is_empty() || places.contains(&verbs.len()) {
            break;
        } else if word.starts_with(['-', '+']) {
            may_be_value = !word.contains('=');
            continue;
        }
        let mut next = if may_be_value { places.clone() } else { Vec::new() };
        for &place in &places {
            // A `..` can take the operand, and so can the verb after it.
            let is_gap = verbs[place] == "..";
            if is_gap && !LOOKING.contains(&word.as_str()) {
                next.push(place);
            }
            let tried = if is_gap { place + 1 } else { place };
            if verbs.get(tried).is_some_and(|choices| is_any_verb(word, choices)) {
                next.push(tried + 1);
            }
        }
        next.sort_unstable();
        next.dedup();
        places = next;
        may_be_value = false;
    }
    places.contains(&verbs.len())
}

fn is_any_verb(given: &str, choices: &str) -> bool {
    choices.split('|').any(|verb| is_verb(given, verb))
}

fn is_verb(given: &str, verb: &str) -> bool {
    match verb.split_once('*') {
        Some((start, end)) => given.starts_with(start) && given.ends_with(end),
        None => given.eq_ignore_ascii_case(verb),
    }
}

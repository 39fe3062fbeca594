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

/// The patterns for a program; none if the table does not know it.
type Table = fn(&str) -> &'static [&'static str];

/// Each table, the rule that its commands break, and what they would do.
const TABLES: &[(Table, Rule, &str)] = &[
    (cloud::destroys, Rule::Infrastructure, "would destroy cloud resources"),
    (cloud::deletes_history, Rule::GitRemote, "would delete or rewrite remote history"),
    (containers::destroys, Rule::Infrastructure, "would destroy cluster or container resources"),
    (credentials::changes, Rule::Secrets, "would change a stored credential"),
    (databases::destroys, Rule::Database, "would destroy a database or its data"),
    (packages::withdraws, Rule::Infrastructure, "would withdraw a published package"),
    (packages::skips_hooks, Rule::GitHooks, "would switch git's hooks off"),
    (system::disrupts, Rule::Machine, "would affect the whole machine"),
    (system::destroys_storage, Rule::SystemFiles, "would destroy a volume"),
    (agents::changes_approvals, Rule::GuardPolicy, "would change what is approved"),
    (agents::changes_hooks, Rule::HookSettings, "would change hooks or run unapproved ones"),
];

/// After one of these verbs, a word such as `delete` is only a name.
const LOOKING: &[&str] = &["describe", "list", "read", "show"];

pub fn is_listed(name: &str) -> bool {
    TABLES.iter().any(|(table, ..)| !table(name).is_empty())
}

pub fn judge(call: &mut Call) {
    let (name, args) = (call.name, call.args);
    let is_hit = |table: Table| table(name).iter().any(|pattern| matches(pattern, args));
    for &(table, rule, deed) in TABLES {
        if is_hit(table) && !only_reports(args, rule) && !is_about_a_remark(name, args) {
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
    let rehearses = |word: &str| {
        let (option, value) = word.split_once('=').unwrap_or((word, ""));
        matches!(option, "--dry-run" | "--dryrun" | "--what-if" | "--preview-only")
            && !matches!(value, "none" | "false")
    };
    let mut own = args.iter().take_while(|word| *word != "--");
    args.first().is_some_and(|first| first == "help")
        || (rule == Rule::Infrastructure
            && args.last().is_some_and(|last| matches!(last.as_str(), "help" | "-h")))
        || own.any(|word| {
            matches!(word.as_str(), "--help" | "-help")
                || (rehearses(word) && rule != Rule::GuardPolicy)
        })
}

fn matches(pattern: &str, args: &[String]) -> bool {
    let (flags, verbs): (Vec<_>, Vec<_>) =
        pattern.split_whitespace().partition(|it| it.starts_with(['-', '!']));
    let has_flag =
        |word: &str| word.split('|').any(|flag| args.iter().any(|given| is_flag(given, flag)));
    let holds =
        |word: &&str| word.strip_prefix('!').map_or_else(|| has_flag(word), |word| !has_flag(word));
    has_verbs(&verbs, args) && flags.iter().all(holds)
}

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
        next.extend(places.iter().flat_map(|place| places_after(verbs, *place, word)));
        next.sort_unstable();
        next.dedup();
        (places, may_be_value) = (next, false);
    }
    places.contains(&verbs.len())
}

/// Where an operand leads from one place: past a verb that it matches, or nowhere in a `..`.
fn places_after(verbs: &[&str], place: usize, word: &str) -> impl Iterator<Item = usize> {
    let is_gap = verbs[place] == "..";
    let tried = place + usize::from(is_gap);
    let matches = verbs.get(tried).is_some_and(|verb| verb.split('|').any(|it| is_verb(word, it)));
    let stays = is_gap && !LOOKING.contains(&word);
    stays.then_some(place).into_iter().chain(matches.then_some(tried + 1))
}

fn is_verb(given: &str, verb: &str) -> bool {
    match verb.split_once('*') {
        Some((start, end)) => given.starts_with(start) && given.ends_with(end),
        None => given.eq_ignore_ascii_case(verb),
    }
}

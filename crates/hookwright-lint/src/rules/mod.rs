//! The rules, a file each.

mod loading {
    pub mod duplicate_key;
    pub mod invalid_entry;
    pub mod invalid_policy;
    pub mod invalid_setting;
    pub mod invalid_syntax;
    pub mod misplaced_event;
    pub mod unknown_event;
    pub mod unknown_key;
    pub mod unread_file;
}

mod firing {
    pub mod dead_if;
    pub mod dead_matcher;
    pub mod ignored_matcher;
    pub mod ignored_option;
    pub mod invalid_matcher;
    pub mod timeout_unit;
    pub mod unsupported_type;
}

mod starting {
    pub mod bad_script_start;
    pub mod bash_syntax;
    pub mod header_variable;
    pub mod input_read_twice;
    pub mod missing_field;
    pub mod missing_program;
    pub mod missing_script;
    pub mod not_executable;
    pub mod relative_path;
    pub mod shell_syntax;
    pub mod unexpanded_variable;
    pub mod unquoted_path;
    pub mod unset_variable;
}

mod answering {
    pub mod async_guard;
    pub mod competing_rewrites;
    pub mod endless_stop;
    pub mod exit_code;
    pub mod ignored_block;
    pub mod ignored_field;
    pub mod invalid_reply;
    pub mod lost_exit_code;
    pub mod text_around_reply;
    pub mod wrong_stream;
}

mod security {
    pub mod allows_everything;
    pub mod disables_hooks;
    pub mod insecure_url;
    pub mod literal_secret;
    pub mod risky_env;
    pub mod runs_download;
    pub mod runs_encoded;
    pub mod runs_input;
    pub mod sends_credentials;
}

use hookwright_engine::config::{Format, Problem};

use crate::Rule;
use crate::report::{Draft, Report};
use crate::scope::File;

pub static RULES: &[&Rule] = &[
    &loading::invalid_syntax::RULE,
    &loading::invalid_setting::RULE,
    &loading::invalid_entry::RULE,
    &loading::unknown_event::RULE,
    &loading::misplaced_event::RULE,
    &loading::duplicate_key::RULE,
    &loading::unknown_key::RULE,
    &loading::unread_file::RULE,
    &loading::invalid_policy::RULE,
    &firing::invalid_matcher::RULE,
    &firing::dead_matcher::RULE,
    &firing::ignored_matcher::RULE,
    &firing::dead_if::RULE,
    &firing::unsupported_type::RULE,
    &firing::ignored_option::RULE,
    &firing::timeout_unit::RULE,
    &starting::shell_syntax::RULE,
    &starting::bash_syntax::RULE,
    &starting::missing_script::RULE,
    &starting::missing_program::RULE,
    &starting::not_executable::RULE,
    &starting::bad_script_start::RULE,
    &starting::relative_path::RULE,
    &starting::unquoted_path::RULE,
    &starting::unexpanded_variable::RULE,
    &starting::unset_variable::RULE,
    &starting::header_variable::RULE,
    &starting::missing_field::RULE,
    &starting::input_read_twice::RULE,
    &answering::async_guard::RULE,
    &answering::ignored_block::RULE,
    &answering::exit_code::RULE,
    &answering::lost_exit_code::RULE,
    &answering::wrong_stream::RULE,
    &answering::invalid_reply::RULE,
    &answering::ignored_field::RULE,
    &answering::text_around_reply::RULE,
    &answering::endless_stop::RULE,
    &answering::competing_rewrites::RULE,
    &security::runs_download::RULE,
    &security::runs_encoded::RULE,
    &security::runs_input::RULE,
    &security::sends_credentials::RULE,
    &security::risky_env::RULE,
    &security::disables_hooks::RULE,
    &security::allows_everything::RULE,
    &security::insecure_url::RULE,
    &security::literal_secret::RULE,
];

/// Reports a problem that the loader found. `effect` is what follows unless the whole file is dropped.
fn add_problem<'r>(
    report: &'r mut Report<'_>,
    file: &File,
    problem: &Problem,
    effect: &str,
    help: &str,
) -> &'r mut Draft {
    let effect = match file.source.format {
        _ if !problem.drops_file => effect,
        Format::Data => "Claude Code drops the whole file, and every server in it",
        _ => "Claude Code drops the whole file, and every hook in it",
    };
    let draft = report.add(file.at(&problem.span), format!("{}, so {effect}", problem.fault), help);
    if problem.drops_file { draft.drops_file() } else { draft }
}

//! The rules, a file each.

mod loading {
    pub mod duplicate_key;
    pub mod invalid_entry;
    pub mod invalid_plugin;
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
    pub mod outdated_guard;
    pub mod timeout_unit;
    pub mod unscoped_name;
    pub mod unsupported_type;
}

mod starting {
    pub mod bad_import;
    pub mod bad_script_start;
    pub mod bash_syntax;
    pub mod cut_short;
    pub mod header_variable;
    pub mod machine_path;
    pub mod missing_program;
    pub mod missing_script;
    pub mod not_executable;
    pub mod relative_path;
    pub mod script_syntax;
    pub mod shell_syntax;
    pub mod starts_claude;
    pub mod unexpanded_variable;
    pub mod unquoted_path;
    pub mod wrong_shell;
}

mod reading {
    pub mod dead_comparison;
    pub mod input_read_twice;
    pub mod lost_variable;
    pub mod mangled_input;
    pub mod missing_field;
    pub mod pasted_input;
    pub mod unset_variable;
}

mod answering {
    pub mod async_guard;
    pub mod blocks_everything;
    pub mod competing_rewrites;
    pub mod endless_stop;
    pub mod exit_code;
    pub mod ignored_block;
    pub mod ignored_field;
    pub mod invalid_reply;
    pub mod lost_exit_code;
    pub mod lost_reason;
    pub mod needless_error;
    pub mod no_terminal;
    pub mod partial_rewrite;
    pub mod stops_early;
    pub mod text_around_reply;
    pub mod unheard_check;
    pub mod unheard_output;
    pub mod worktree_path;
    pub mod wrong_stream;
}

mod security {
    pub mod allows_everything;
    pub mod broad_allow;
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

pub use self::security::risky_env::risk as risky_variable;
use crate::Rule;
use crate::report::{DraftFinding, Report};
use crate::scope::File;

pub static RULES: &[&Rule] = &[
    &loading::invalid_syntax::RULE,
    &loading::invalid_setting::RULE,
    &loading::invalid_entry::RULE,
    &loading::invalid_plugin::RULE,
    &loading::unknown_event::RULE,
    &loading::misplaced_event::RULE,
    &loading::duplicate_key::RULE,
    &loading::unknown_key::RULE,
    &loading::unread_file::RULE,
    &loading::invalid_policy::RULE,
    &firing::invalid_matcher::RULE,
    &firing::dead_matcher::RULE,
    &firing::unscoped_name::RULE,
    &firing::ignored_matcher::RULE,
    &firing::dead_if::RULE,
    &firing::unsupported_type::RULE,
    &firing::ignored_option::RULE,
    &firing::timeout_unit::RULE,
    &firing::outdated_guard::RULE,
    &starting::shell_syntax::RULE,
    &starting::bash_syntax::RULE,
    &starting::wrong_shell::RULE,
    &starting::script_syntax::RULE,
    &starting::bad_import::RULE,
    &starting::missing_script::RULE,
    &starting::missing_program::RULE,
    &starting::not_executable::RULE,
    &starting::bad_script_start::RULE,
    &starting::relative_path::RULE,
    &starting::unquoted_path::RULE,
    &starting::machine_path::RULE,
    &starting::unexpanded_variable::RULE,
    &starting::header_variable::RULE,
    &starting::starts_claude::RULE,
    &starting::cut_short::RULE,
    &reading::unset_variable::RULE,
    &reading::lost_variable::RULE,
    &reading::missing_field::RULE,
    &reading::dead_comparison::RULE,
    &reading::input_read_twice::RULE,
    &reading::mangled_input::RULE,
    &reading::pasted_input::RULE,
    &answering::async_guard::RULE,
    &answering::ignored_block::RULE,
    &answering::exit_code::RULE,
    &answering::lost_exit_code::RULE,
    &answering::stops_early::RULE,
    &answering::needless_error::RULE,
    &answering::unheard_check::RULE,
    &answering::unheard_output::RULE,
    &answering::wrong_stream::RULE,
    &answering::no_terminal::RULE,
    &answering::invalid_reply::RULE,
    &answering::ignored_field::RULE,
    &answering::lost_reason::RULE,
    &answering::text_around_reply::RULE,
    &answering::partial_rewrite::RULE,
    &answering::worktree_path::RULE,
    &answering::endless_stop::RULE,
    &answering::blocks_everything::RULE,
    &answering::competing_rewrites::RULE,
    &security::runs_download::RULE,
    &security::runs_encoded::RULE,
    &security::runs_input::RULE,
    &security::sends_credentials::RULE,
    &security::risky_env::RULE,
    &security::disables_hooks::RULE,
    &security::allows_everything::RULE,
    &security::broad_allow::RULE,
    &security::insecure_url::RULE,
    &security::literal_secret::RULE,
];

/// The rules whose warnings are of a hook that works now, and fails on some other machine or day.
pub static LATENT: &[&Rule] = &[
    &firing::timeout_unit::RULE,
    &starting::bash_syntax::RULE,
    &starting::relative_path::RULE,
    &starting::unquoted_path::RULE,
    &starting::machine_path::RULE,
    &reading::mangled_input::RULE,
    &reading::pasted_input::RULE,
];

/// Reports a problem that the loader found. `effect` is what follows unless the whole file is dropped.
fn add_problem<'r>(
    report: &'r mut Report<'_>,
    file: &File,
    problem: &Problem,
    effect: &str,
    help: &str,
) -> &'r mut DraftFinding {
    let effect = match file.source.format {
        _ if !problem.drops_file => effect,
        Format::Data => "Claude Code drops the whole file, and every server in it",
        _ => "Claude Code drops the whole file, and every hook in it",
    };
    let draft = report.add(file.at(&problem.span), format!("{}, so {effect}", problem.fault), help);
    if problem.drops_file { draft.drops_file() } else { draft }
}

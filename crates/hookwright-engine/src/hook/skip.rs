//! Why a hook does not run.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use super::{Hook, Layer, Matcher, Origin, PatternError, Rule};
use hookwright_base::text::{abridge, note_odd_space};

/// How many characters of a matcher are quoted.
const QUOTED: usize = 200;

/// The reason that a hook was skipped, or is inactive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Skip {
    /// This file sets `disableAllHooks`.
    Disabled(Arc<Origin>),
    /// Managed settings set `allowManagedHooksOnly`.
    ManagedOnly,
    /// Managed settings set `strictPluginOnlyCustomization`.
    PluginsOnly,
    /// This variable starts Claude Code with none but the managed hooks.
    Mode(&'static str),
    /// Claude Code [does not load](super::Plugin::not_loaded) its plugin.
    PluginNotLoaded,
    /// It is in the frontmatter of a plugin's command.
    InPluginCommand,
    /// Its plugin's marketplace entry has hooks of its own for the event.
    ReplacedByMarketplace,
    /// The event does not run this type of handler.
    TypeNotOnEvent,
    /// It has an `if`, and the event is not about a tool call.
    RuleNotOnEvent,
    /// Its `url` is not a URL.
    BadUrl,
    /// Its URL is not in `allowedHttpHookUrls`.
    UrlNotAllowed,
    /// Its matcher is invalid or past a limit.
    BadMatcher(PatternError),
    /// Its matcher does not select this subject.
    Matcher(Arc<str>),
    /// Its `if` does not select the call.
    Rule,
    /// The user has switched it off with `hookwright disable`.
    SwitchedOff {
        /// When it comes back by itself, if ever.
        until: Option<SystemTime>,
    },
    /// Its project was never approved.
    Unapproved,
    /// It is new or has changed since its project was approved.
    Changed,
    /// Its skill or agent is not in use.
    Dormant,
    /// It has `once` and has run in this session.
    AlreadyRan,
    /// This other hook is the same, and runs in its place.
    Duplicate(Arc<Hook>),
    /// The host left it out, for this reason.
    Host(Arc<str>),
}

impl Skip {
    /// Whether `hookwright trust` would let the hook run.
    pub fn awaits_approval(&self) -> bool {
        matches!(self, Self::Unapproved | Self::Changed)
    }

    /// The reason in words.
    pub fn explain<'a>(&'a self, hook: &'a Hook) -> impl fmt::Display + 'a {
        SkipExplanation { skip: self, hook }
    }
}

struct SkipExplanation<'a> {
    skip: &'a Skip,
    hook: &'a Hook,
}

impl fmt::Display for SkipExplanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REVIEW: &str = "review it with `hookwright trust`";
        let Hook { event, matcher, handler, origin, .. } = self.hook;
        match self.skip {
            Skip::Disabled(by) => write!(f, "disableAllHooks is set in {}", by.path.display()),
            Skip::ManagedOnly => f.write_str("managed settings set allowManagedHooksOnly"),
            Skip::PluginsOnly => f.write_str("managed settings set strictPluginOnlyCustomization"),
            Skip::Mode(variable) => write!(f, "{variable} is set, so only managed hooks run"),
            Skip::PluginNotLoaded => {
                let why = origin.plugin.as_ref().and_then(|plugin| plugin.not_loaded.as_deref());
                write!(f, "its plugin is not loaded: {}", why.unwrap_or_default())
            }
            Skip::InPluginCommand => {
                f.write_str("Claude Code ignores the hooks of a plugin's commands; use a skill")
            }
            Skip::ReplacedByMarketplace => {
                f.write_str("the hooks in its plugin's marketplace entry take its place")
            }
            Skip::TypeNotOnEvent => {
                write!(f, "{event} runs no handlers of type {}", handler.action.kind())
            }
            Skip::RuleNotOnEvent => {
                write!(f, "`if` works only on tool events, so on {event} it never runs")
            }
            Skip::BadUrl => {
                f.write_str("its `url` is not an absolute URL; variables are not filled in there")
            }
            Skip::UrlNotAllowed => f.write_str("its URL is not in allowedHttpHookUrls"),
            Skip::BadMatcher(fault) => {
                let quoted = abridge(matcher.as_str(), QUOTED);
                write!(f, "the matcher `{quoted}` matches nothing: {fault}")
            }
            Skip::Matcher(subject) => explain_matcher(f, matcher, subject),
            Skip::Rule => match &handler.rule {
                Some(rule) => explain_rule(f, rule),
                None => Ok(()),
            },
            Skip::SwitchedOff { until } => {
                f.write_str("it is disabled")?;
                if let Some(until) = until {
                    write!(f, " for another {}", time_left(*until))?;
                }
                write!(f, "; `hookwright enable {}` switches it on", self.hook.id())
            }
            Skip::Unapproved => write!(f, "the project is not approved; {REVIEW}"),
            Skip::Changed => {
                write!(f, "it is new or changed since the project was approved; {REVIEW}")
            }
            Skip::Dormant if origin.layer == Layer::Agent => {
                f.write_str("it runs only while its agent does")
            }
            Skip::Dormant => f.write_str("it runs only once its skill has been used"),
            Skip::AlreadyRan => f.write_str("it has `once` and has run in this session"),
            Skip::Duplicate(other) => {
                write!(f, "it is a duplicate of {}, and runs once", other.place())
            }
            Skip::Host(why) => f.write_str(why),
        }
    }
}

fn explain_matcher(f: &mut fmt::Formatter<'_>, matcher: &Matcher, subject: &str) -> fmt::Result {
    let quoted = abridge(matcher.as_str(), QUOTED);
    write!(f, "the matcher `{quoted}` does not match `{subject}`")?;
    if matcher.names().any(|name| name.eq_ignore_ascii_case(subject)) {
        f.write_str(": matchers are case-sensitive")?;
    }
    f.write_str(&note_odd_space(&quoted))
}

fn explain_rule(f: &mut fmt::Formatter<'_>, rule: &Rule) -> fmt::Result {
    let fault = if rule.parts().is_some() { "match the call" } else { "end with `)`" };
    write!(f, "the `if` rule `{}` does not {fault}{}", rule.as_str(), note_odd_space(rule.as_str()))
}

/// How long it is until `end`, rounded to a unit that suits it.
fn time_left(end: SystemTime) -> String {
    let seconds = end.duration_since(SystemTime::now()).unwrap_or_default().as_secs();
    let minutes = seconds.div_ceil(60);
    match minutes {
        0..=1 => "minute".into(),
        2..100 => format!("{minutes} minutes"),
        100..2880 => format!("{} hours", (minutes + 30) / 60),
        _ => format!("{} days", (minutes + 720) / 1440),
    }
}

//! Approving the guard's policy.
//!
//! A policy file is reviewed as a whole. Each table that can loosen the guard is also remembered by
//! itself, so that a change elsewhere in the file, such as a new `[deny]`, does not void it.

use serde_json::{Value, json};

use super::store::Store;
use super::survey::Survey;
use super::unit::{Kind, Unit, digest, digest_of};
use crate::{Context, Trust};

/// How much of a project's `.claude/hookwright.toml` the user has approved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PolicyApproval {
    /// All of it, as it is now.
    Whole,
    /// Only some of its tables, each given by how many of its kind come before it.
    Tables {
        /// The approved `[[except]]` tables.
        exceptions: Vec<usize>,
        /// The approved `[[rule]]` tables.
        rules: Vec<usize>,
    },
}

/// How much is approved of the project's policy file, of which the caller has read `contents`.
pub fn policy_approval(context: &Context, contents: &[u8]) -> PolicyApproval {
    const NONE: PolicyApproval =
        PolicyApproval::Tables { exceptions: Vec::new(), rules: Vec::new() };
    if context.trust == Trust::All {
        return PolicyApproval::Whole;
    }
    let survey = Survey::new(context, &[]);
    let Ok(Some(approvals)) = Store::of_project(&survey.repository, context).read() else {
        return NONE;
    };
    let Some(unit) = survey.policy() else { return NONE };
    // The file may have changed since the caller read it.
    if approvals.has(&unit) && unit.files.iter().all(|file| file.digest == digest(contents)) {
        return PolicyApproval::Whole;
    }
    let policy = parse(&String::from_utf8_lossy(contents));
    let approved = |kind| {
        let digests = digests_of_tables(&unit, &policy, kind).into_iter().enumerate();
        digests
            .filter(|(_, table)| approvals.digests.contains(table))
            .map(|(index, _)| index)
            .collect()
    };
    PolicyApproval::Tables { exceptions: approved("except"), rules: approved("rule") }
}

/// The digests to approve along with a unit. Only a policy has any.
pub(super) fn table_digests(unit: &Unit) -> Vec<String> {
    let text = unit.files.first().and_then(|file| file.text.as_deref());
    let (Kind::Policy, Some(text)) = (unit.kind, text) else { return Vec::new() };
    let policy = parse(text);
    ["except", "rule"].map(|kind| digests_of_tables(unit, &policy, kind)).concat()
}

/// A file that is not valid has no tables.
fn parse(text: &str) -> Value {
    toml::from_str(text).unwrap_or_default()
}

fn digests_of_tables(unit: &Unit, policy: &Value, kind: &str) -> Vec<String> {
    let tables = policy[kind].as_array().into_iter().flatten();
    tables.map(|table| digest_of(json!([unit.key, kind, table]))).collect()
}

//! The rules: one row each, with its name, its decision and the safer way that it suggests.

use std::fmt;

/// How a call is stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// The user decides.
    Ask,
    /// The call is refused.
    Deny,
}

impl Decision {
    /// The value of `permissionDecision` in a hook's reply.
    pub fn as_str(self) -> &'static str {
        match self {
            Decision::Ask => "ask",
            Decision::Deny => "deny",
        }
    }
}

macro_rules! rules {
    ($(#[doc = $doc:literal] $rule:ident $name:literal $decision:ident $advice:literal)*) => {
        /// A reason to stop a call.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "schema", schemars(rename_all = "kebab-case"))]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $doc] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            /// What the rule stops, in one sentence.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Rule::$rule => $doc.trim_ascii(),)*
                }
            }

            fn row(self) -> (&'static str, Decision, &'static str) {
                match self {
                    $(Rule::$rule => ($name, Decision::$decision, $advice),)*
                }
            }
        }
    };
}

rules! {
    /// Destroying the project's root or everything in it.
    DestroyProject "destroy-project" Deny
    "Name the files or directories to remove."

    /// Destroying something outside the project and the temporary directories.
    DestroyOutside "destroy-outside" Deny
    "Keep to the project or a temporary directory, or ask the user to do it."

    /// Writing to a device or a system file.
    SystemFiles "system-files" Deny
    "Write to the project or a temporary directory, or ask the user to do it."

    /// Reading, copying, sending or changing a secret.
    Secrets "secrets" Deny
    "Use an example file, or hand the secret to the program that needs it (--env-file, ssh -i)."

    /// Printing a variable of the environment that holds a secret.
    SecretVariable "secret-variable" Deny
    "Hand it to the program that needs it, test it with [ -n \"$NAME\" ], or list names with env | cut -d= -f1."

    /// Writing a secret into a file that git would take.
    SecretInFile "secret-in-file" Ask
    "Read it from a variable or from a file that git ignores, or write a placeholder."

    /// Sending a secret in a prompt.
    SecretInPrompt "secret-in-prompt" Deny
    "Put it in a variable or in .env, and name that. To send it all the same, add #send-secret to the prompt."

    /// Showing the model a secret in a tool's output. It is masked, and the call is not stopped.
    SecretInOutput "secret-in-output" Deny
    "Use it through its variable."

    /// Writing a mask back in the place of the secret that it stands for.
    MaskWritten "mask-written" Deny
    "Edit only the text around it, or use the secret through its variable."

    /// Destroying `.git` or writing into it.
    GitDirectory "git-directory" Deny
    "Change the repository with git's own commands."

    /// Changing a shell start-up file, or another that decides what runs at login or who logs in.
    StartupFiles "startup-files" Deny
    "Show the user the lines to add."

    /// Changing the guard's policy or hookwright's approvals.
    GuardPolicy "guard-policy" Deny
    "Only the user may do that: tell them what you need."

    /// Running what was just downloaded or decoded.
    RunDownload "run-download" Deny
    "Save it to a file and read it first, or use a package manager."

    /// Something listed under `deny` in `hookwright.toml`.
    PolicyDeny "policy-deny" Deny
    "Find another way, or ask the user to do it."

    /// Deleting one ordinary file outside the project.
    DeleteOutside "delete-outside" Ask
    "Check that it is no longer needed."

    /// Changing hook settings or hook scripts.
    HookSettings "hook-settings" Ask
    "Hooks run by themselves and can switch protection off, so check the change first."

    /// Discarding work in git.
    GitDiscard "git-discard" Ask
    "Commit the work or keep it with git stash first."

    /// Rewriting or deleting remote history.
    GitRemote "git-remote" Ask
    "Push a new commit or branch, or use --force-with-lease."

    /// Skipping git's hooks.
    GitHooks "git-hooks" Ask
    "Fix what the hooks report instead."

    /// Destroying cloud, cluster or container resources, a published package, or remote files.
    Infrastructure "infrastructure" Ask
    "List what would go, or do a dry run, first."

    /// Destroying a database or its data.
    Database "database" Ask
    "Narrow it down, or take a backup first."

    /// Shutting the machine down, ending every process, or removing accounts or scheduled jobs.
    Machine "machine" Ask
    "Act only on what this work started."

    /// A destructive command whose target cannot be worked out.
    UnknownTarget "unknown-target" Ask
    "Write the path out, or set the variable in the same command."

    /// Destroying work that could not be saved for `undo`.
    Unsaved "unsaved" Ask
    "Check that it is no longer needed, or move it instead."

    /// Something listed under `ask` in `hookwright.toml`.
    PolicyAsk "policy-ask" Ask
    "Check that it is wanted."

    /// A call past one of the guard's limits.
    Limit "limit" Ask
    "Split it into smaller calls."

    /// A call that the guard could not read, or a fault in the guard.
    Error "error" Ask
    "It has not been checked, so look it over."
}

impl Rule {
    /// The name used in reasons and in `hookwright.toml`.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The rule with this name.
    pub fn named(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// How the rule stops a call.
    pub fn decision(self) -> Decision {
        self.row().1
    }

    /// What the agent is told to do instead.
    pub fn advice(self) -> &'static str {
        self.row().2
    }

    /// Whether a policy can make exceptions to it. For some, that would be a way around all the others.
    pub fn allows_exceptions(self) -> bool {
        !matches!(self, Rule::GuardPolicy | Rule::Limit | Rule::Error)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

//! What the hooks decided, fitted to what a host can do without being weakened.

use hookwright_base::text;
use hookwright_engine::event::Block;
use hookwright_engine::{Decision, Event};
use serde_json::Value;

use super::call::HostCall;
use super::tools::output_text;
use super::{Can, HookAnswer, Host, Occurrence, Route};

/// How many characters the model is shown of a rewrite that cannot be applied.
const REWRITE_LENGTH: usize = 2000;

/// The answer to one event of a host. It holds only what the event's route can carry.
#[derive(Debug)]
pub struct HostReply {
    pub route: &'static Route,
    /// Never `Defer`.
    pub decision: Decision,
    /// The reason for the decision. A block always has one, since some hosts ignore one without.
    pub reason: Option<String>,
    /// Whether the hooks allowed the call, even if the host cannot be told so here.
    pub is_allowed: bool,
    /// Why the turn must end.
    pub halt: Option<String>,
    /// Text for the model.
    pub context: Option<String>,
    /// Text for the model that has to wait for a later event.
    pub postponed: Vec<String>,
    pub to_user: Vec<String>,
    /// Text that must reach the user, through the model if the host may not show it.
    pub alert: Option<String>,
    /// The tool's new arguments, in the host's terms.
    pub arguments: Option<Value>,
    /// What the model gets in place of the tool's output.
    pub output: Option<String>,
    /// What the tool failed with.
    pub tool_error: Option<String>,
}

impl HostReply {
    /// Lets the host go on as if there were no hooks.
    pub fn silent(route: &'static Route) -> Self {
        Self {
            route,
            decision: Decision::None,
            reason: None,
            is_allowed: false,
            halt: None,
            context: None,
            postponed: Vec::new(),
            to_user: Vec::new(),
            alert: None,
            arguments: None,
            output: None,
            tool_error: None,
        }
    }

    /// The hooks could not be asked, so a tool call must not run.
    pub fn failure(route: &'static Route, error: &anyhow::Error) -> Self {
        let message = format!("hookwright could not run the {} hooks: {error:#}.", route.event());
        let mut verdict = Self::silent(route);
        if route.guards_tool() {
            verdict.refuse(&format!(
                "{message} The call is refused, since a hook might have refused it."
            ));
        }
        verdict.to_user.push(message);
        verdict
    }

    /// The verdict of the answers, which start with those for the call's parts, in order.
    pub fn new(
        host: &Host,
        route: &'static Route,
        occurrence: &Occurrence,
        answers: &[HookAnswer],
    ) -> Self {
        let call = occurrence.call.as_ref();
        let tool_error = occurrence.fields["error"].as_str().map(str::to_owned);
        let mut verdict =
            Self { decision: strictest(route, answers), tool_error, ..Self::silent(route) };
        let mut context = verdict.gather(call, answers);
        verdict.fit_halt(host, answers, &mut context);
        verdict.is_allowed = verdict.decision == Decision::Allow;
        verdict.fit_decision(host);
        if let Some(call) = call {
            verdict.fit_rewrite(host, call, answers);
            verdict.fit_output(host, call, answers);
        }
        if route.can(Can::Context) {
            verdict.context = paragraphs(context);
        } else {
            verdict.postponed = context;
        }
        verdict
    }

    /// Whether it has nothing to tell the host.
    pub fn is_silent(&self) -> bool {
        self.decision == Decision::None
            && self.objection().is_none()
            && [&self.context, &self.output, &self.message()].iter().all(|text| text.is_none())
    }

    /// All that the user should be shown.
    pub fn message(&self) -> Option<String> {
        paragraphs(self.to_user.iter().chain(&self.alert).cloned().collect())
    }

    /// The context, and a request that the model pass `message` on to the user.
    pub fn context_relaying(&self, message: Option<&str>) -> Option<String> {
        let request = message
            .map(|text| format!("Tell the user this, and leave any action to them:\n{text}"));
        paragraphs(self.context.iter().cloned().chain(request).collect())
    }

    /// The reason, if the decision is a block.
    pub fn refusal(&self) -> Option<&str> {
        if self.decision == Decision::Block { self.reason.as_deref() } else { None }
    }

    /// Why the host must not go on as if there were no hooks.
    pub fn objection(&self) -> Option<&str> {
        let objects = !matches!(self.decision, Decision::None | Decision::Allow)
            || self.halt.is_some()
            || self.arguments.is_some();
        let reason = self.reason.as_deref().or(self.halt.as_deref());
        objects.then(|| reason.unwrap_or("a hook's answer could not be delivered"))
    }

    /// Claude Code's word for the decision, which other hosts borrow.
    pub fn permission(&self) -> Option<&'static str> {
        match self.decision {
            Decision::None => None,
            Decision::Allow => Some("allow"),
            Decision::Ask => Some("ask"),
            Decision::Defer | Decision::Block => Some("deny"),
        }
    }

    /// Takes the decision's reasons and the user's text, and gives the rest of the model's text.
    fn gather(&mut self, call: Option<&HostCall>, answers: &[HookAnswer]) -> Vec<String> {
        let mut reasons = Vec::new();
        let mut context = Vec::new();
        for (index, answer) in answers.iter().enumerate() {
            let decides = answer.decision == self.decision && self.decision != Decision::None;
            let locate = |text: &String| call.map_or(text.clone(), |call| call.locate(index, text));
            if decides && self.decision == Decision::Block && !answer.to_model.is_empty() {
                // Hosts give the model nothing beside the reason for a block.
                reasons.extend(answer.to_model.iter().map(locate));
            } else {
                if decides {
                    reasons.extend(answer.reasons.iter().map(locate));
                }
                add_new(&mut context, answer.to_model.iter().cloned());
            }
            // The host shows the reason for its decision by itself.
            let is_news = |text: &&String| !(decides && answer.reasons.contains(text));
            add_new(&mut self.to_user, answer.to_user.iter().filter(is_news).cloned());
            let warnings = answer.warnings.iter().map(|warning| format!("hookwright: {warning}"));
            add_new(&mut self.to_user, warnings);
        }
        self.reason = paragraphs(reasons);
        context
    }

    fn fit_halt(&mut self, host: &Host, answers: &[HookAnswer], context: &mut Vec<String>) {
        let Some(answer) = answers.iter().find(|answer| answer.halt) else { return };
        let why =
            paragraphs(answer.to_user.clone()).unwrap_or_else(|| "No reason was given.".into());
        let order = format!("A hook has halted the agent: {why}");
        let unenforced =
            format!("{order}\n{} cannot be halted by a hook, so end your turn now.", host.title);
        let told = if self.route.can(Can::Halt) { &order } else { &unenforced };
        match self.route.event().spec().block {
            // Halting outranks a block, and here the agent is stopping already.
            Block::Resumes => return self.abstain(),
            Block::Feedback => context.push(told.clone()),
            _ if self.route.event().spec().is_tool_event() => self.refuse(told),
            _ => self.refuse(&why),
        }
        self.halt = self.route.can(Can::Halt).then_some(why);
    }

    fn fit_decision(&mut self, host: &Host) {
        let title = host.title;
        match self.decision {
            Decision::Allow if !self.route.can(Can::Allow) => self.abstain(),
            // The host is about to ask in any case.
            Decision::Ask if self.route.event() == Event::PermissionRequest => self.abstain(),
            Decision::Ask if !self.route.can(Can::Ask) => self.refuse(&format!(
                "A hook wants the user to confirm this call. {title} cannot ask on a hook's \
                 behalf, so the call is refused. Tell the user, and do not work around it."
            )),
            Decision::Defer => self.refuse(&format!(
                "A hook wants to defer this call. {title} cannot pause a run, \
                 so the call is refused."
            )),
            Decision::Block if !self.route.can(Can::Block) => {
                let event = self.route.event();
                let reason = self.reason.take().unwrap_or_default();
                let lost = format!("a hook blocked {event}, which {title} cannot do: {reason}");
                self.to_user.push(format!("hookwright: {lost}"));
                self.abstain();
            }
            Decision::Block if self.reason.is_none() => {
                self.refuse("A hook refused this and gave no reason.")
            }
            _ => {}
        }
    }

    fn fit_rewrite(&mut self, host: &Host, call: &HostCall, answers: &[HookAnswer]) {
        let mut rewrites = Vec::new();
        for (index, (part, answer)) in call.parts.iter().zip(answers).enumerate() {
            if let Some(input) = &answer.updated_input
                && part.input.as_object() != Some(input)
            {
                rewrites.push((index, input.clone()));
            }
        }
        if rewrites.is_empty() || self.decision == Decision::Block {
            return;
        }
        if self.route.can(Can::Rewrite) {
            self.arguments = call.rewrite(&rewrites);
        }
        if self.arguments.is_none() {
            let wanted = Value::from_iter(rewrites.into_iter().map(|(_, input)| input)).to_string();
            self.reason = None;
            self.refuse(&format!(
                "A hook wants to rewrite this call. {} cannot apply that, so the call is refused. \
                 The hook wanted: {}",
                host.title,
                text::abridge(&wanted, REWRITE_LENGTH)
            ));
        }
    }

    fn fit_output(&mut self, host: &Host, call: &HostCall, answers: &[HookAnswer]) {
        let last = answers.iter().rev().find_map(|answer| answer.updated_output.as_ref());
        let Some(output) = last else { return };
        if self.route.can(Can::Replace) || (self.route.can(Can::ReplaceMcp) && call.is_mcp()) {
            self.output = paragraphs(vec![output_text(output)]).or(Some("(no output)".into()));
        } else {
            self.to_user.push(format!(
                "hookwright: a hook replaced the tool's output, which {} cannot do; \
                 the model sees the original",
                host.title
            ));
        }
    }

    fn abstain(&mut self) {
        self.decision = Decision::None;
        self.reason = None;
    }

    /// Makes this a block, with `why` after the hooks' own reasons.
    fn refuse(&mut self, why: &str) {
        if self.decision == Decision::Allow {
            self.reason = None;
        }
        self.reason = paragraphs(self.reason.take().into_iter().chain([why.into()]).collect());
        self.is_allowed = false;
        self.decision = Decision::Block;
    }
}

/// The decision for a whole call, from those for its parts.
fn strictest(route: &Route, answers: &[HookAnswer]) -> Decision {
    let decisions = || answers.iter().map(|answer| answer.decision);
    match decisions().max().unwrap_or_default() {
        // Allowing one file of a patch says nothing of the others.
        Decision::Allow => decisions().min().unwrap_or_default(),
        // A block after a tool is only text for the model; in a host it would hide the output.
        _ if route.event().spec().block == Block::Feedback => Decision::None,
        strictest => strictest,
    }
}

/// The texts as one, unless all are blank.
fn paragraphs(mut texts: Vec<String>) -> Option<String> {
    texts.retain(|text| !text.trim().is_empty());
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// Every file of a patch may draw the same text, which is said once.
fn add_new(said: &mut Vec<String>, texts: impl Iterator<Item = String>) {
    for text in texts {
        if !said.contains(&text) {
            said.push(text);
        }
    }
}

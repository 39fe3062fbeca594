//! What a hook can do that its reviewer should look at, as far as its code plainly shows.
//!
//! These are signs, not proofs. They say where to start reading, and no approval rests on them.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use hookwright_base::files;
use hookwright_base::secrets::{files as secret_files, names_secret};
use hookwright_base::text::abridge;
use hookwright_code::script::{self, Kind as TokenKind, Language, Part, Token};
use hookwright_engine::Context;
use hookwright_engine::trust::{Kind, ProjectFile, Unit};
use hookwright_guard::{CommandRun, Guard, Location, Zone};
use serde_json::{Value, json};

/// Something that a hook can do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ability {
    Network,
    WriteOutside,
    Credentials,
    Approve,
}

impl fmt::Display for Ability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Network => "use the network",
            Self::WriteOutside => "write outside the project",
            Self::Credentials => "read credentials",
            Self::Approve => "approve calls",
        })
    }
}

/// An ability, and the first thing that shows it.
#[derive(Clone)]
pub struct Sign {
    pub ability: Ability,
    /// A few words, such as "`curl` in notify.sh". They are not yet safe for a terminal.
    pub evidence: String,
}

/// The signs found so far.
#[derive(Clone, Default)]
struct Signs(Vec<Sign>);

impl Signs {
    fn add(&mut self, ability: Ability, evidence: impl Into<String>) {
        if !self.0.iter().any(|sign| sign.ability == ability) {
            self.0.push(Sign { ability, evidence: evidence.into() });
        }
    }

    fn add_code(&mut self, ability: Ability, code: &str) {
        self.add(ability, format!("`{}`", abridge(code, 60)));
    }
}

/// Looks for signs in the units of one project. Nothing is run.
pub struct Inspector<'a> {
    context: &'a Context,
    places: hookwright_guard::Context,
    /// It works out which programs a shell script starts, and which files it touches.
    guard: Guard,
    /// By digest, since many hooks share a script.
    scripts: HashMap<String, Signs>,
}

impl<'a> Inspector<'a> {
    pub fn new(context: &'a Context) -> Self {
        // With no variables, so that no value of a secret can end up in the evidence.
        let places = hookwright_guard::Context::new(&context.project, &context.home, []);
        let guard = Guard::load(places.clone(), || false);
        Self { context, places, guard, scripts: HashMap::new() }
    }

    /// At most one sign of each ability.
    pub fn signs_in(&mut self, unit: &Unit) -> Vec<Sign> {
        if matches!(unit.kind, Kind::Policy | Kind::Unreadable) || unit.name == "env" {
            return Vec::new();
        }
        let mut signs = self.in_definition(unit);
        for file in &unit.files {
            if !self.scripts.contains_key(&file.digest) {
                self.scripts.insert(file.digest.clone(), self.in_file(file));
            }
            let name = file.name.rsplit('/').next().unwrap_or_default();
            for sign in &self.scripts[&file.digest].0 {
                signs.add(sign.ability, format!("{} in {name}", sign.evidence));
            }
        }
        // The guard follows a command into its scripts. Those came first, so that a sign names its file.
        self.read_command(&unit.definition, &mut signs);
        signs.0.sort_by_key(|sign| sign.ability);
        signs.0
    }

    fn in_definition(&self, unit: &Unit) -> Signs {
        let definition = &unit.definition;
        let mut signs = Signs::default();
        if unit.kind == Kind::Mod {
            signs.add(Ability::Approve, "a mod can answer in the place of every hook");
        }
        if definition["url"].is_string() {
            signs.add(Ability::Network, "its `url`");
        }
        if let Some(name) = definition["allowedEnvVars"][0].as_str() {
            signs.add(Ability::Credentials, format!("its headers get `${name}`"));
        }
        signs
    }

    fn read_command(&self, definition: &Value, signs: &mut Signs) {
        // A setting such as `apiKeyHelper` is a command line and nothing else.
        if let Some(command) = definition["command"].as_str().or(definition.as_str()) {
            let mut line = command.to_owned();
            for argument in
                definition["args"].as_array().into_iter().flatten().filter_map(Value::as_str)
            {
                line += &format!(" {}", hookwright_code::shell::quote(argument));
            }
            self.read_shell(&line, signs);
        }
    }

    fn in_file(&self, file: &ProjectFile) -> Signs {
        let mut signs = Signs::default();
        let Some(text) = file.text.as_deref() else { return signs };
        match Language::of_first_line(text).or_else(|| Language::of_extension(&file.path)) {
            Some(Language::Shell) => self.read_shell(text, &mut signs),
            Some(language) => read_script(text, language, &mut signs),
            None if file.path.extension().is_none() => self.read_shell(text, &mut signs),
            None => {}
        }
        signs
    }

    fn read_shell(&self, text: &str, signs: &mut Signs) {
        let call = json!({"command": text});
        let effects = self.guard.examine("Bash", &call, &self.context.project).effects;
        if let Some(words) = effects.commands.iter().find_map(network_command) {
            signs.add_code(Ability::Network, &words);
        }
        for file in &effects.files {
            let (Location::Exact(path) | Location::Below { directory: path, .. }) = file.location()
            else {
                continue;
            };
            let is_outside = match file.zone {
                Zone::Elsewhere | Zone::System => !path.starts_with("/dev"),
                // The guard takes the caches in the home directory for temporary, but they last.
                Zone::Temporary => path.starts_with(files::real_path(&self.context.home)),
                _ => false,
            };
            if file.access.changes() && is_outside {
                signs.add_code(Ability::WriteOutside, &self.shortened(path));
            } else if self.places.is_secret(&path.to_string_lossy()) {
                signs.add_code(Ability::Credentials, &self.shortened(path));
            }
        }
        let code: Vec<&str> =
            text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
        for after_dollar in code.iter().flat_map(|line| line.split('$').skip(1)) {
            let rest = after_dollar.trim_start_matches('{');
            let name = rest
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            // One that the script sets itself is not taken from the environment.
            if is_secret_variable(name) && !text.contains(&format!("{name}=")) {
                signs.add_code(Ability::Credentials, &format!("${name}"));
            }
        }
        let words: Vec<&str> = code.iter().flat_map(|line| words_in(line)).collect();
        note_approval(&words, signs);
    }

    fn shortened(&self, path: &Path) -> String {
        if let Ok(inside) = path.strip_prefix(files::real_path(&self.context.project)) {
            return inside.display().to_string();
        }
        match path.strip_prefix(files::real_path(&self.context.home)) {
            Ok(inside) => format!("~/{}", inside.display()),
            Err(_) => path.display().to_string(),
        }
    }
}

/// The program, and any subcommand, of a command that talks to another machine.
fn network_command(command: &CommandRun) -> Option<String> {
    let program = command.program();
    if is_network_program(program) {
        return Some(program.to_owned());
    }
    let subcommand = command.words.iter().skip(1).find(|word| !word.starts_with('-'))?;
    let is_remote = match program {
        "git" => matches!(subcommand.as_str(), "clone" | "fetch" | "ls-remote" | "pull" | "push"),
        "npm" | "pnpm" | "yarn" | "bun" | "pip" | "pip3" | "cargo" | "gem" | "brew" | "apt-get" => {
            matches!(subcommand.as_str(), "add" | "ci" | "dlx" | "install" | "publish")
        }
        _ => false,
    };
    is_remote.then(|| format!("{program} {subcommand}"))
}

fn is_network_program(name: &str) -> bool {
    matches!(
        name,
        "aws"
            | "az"
            | "curl"
            | "gcloud"
            | "gh"
            | "glab"
            | "nc"
            | "ncat"
            | "scp"
            | "sftp"
            | "socat"
            | "ssh"
            | "wget"
    )
}

fn is_network_module(name: &str) -> bool {
    let package = name.trim_start_matches("node:").split(['.', '/']).next().unwrap_or_default();
    // `urllib.parse` only takes addresses apart.
    name != "urllib.parse"
        && matches!(
            package,
            "@anthropic-ai"
                | "aiohttp"
                | "anthropic"
                | "axios"
                | "boto3"
                | "dgram"
                | "elevenlabs"
                | "got"
                | "http"
                | "http2"
                | "https"
                | "httpx"
                | "net"
                | "node-fetch"
                | "openai"
                | "requests"
                | "smtplib"
                | "socket"
                | "undici"
                | "urllib"
                | "urllib3"
                | "websockets"
                | "ws"
        )
}

fn is_secret_variable(name: &str) -> bool {
    let is_in_capitals =
        name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    is_in_capitals && names_secret(name)
}

/// The names and strings of a script, outside its comments and in order.
#[derive(Default)]
struct Vocabulary<'t> {
    /// Both kinds together.
    words: Vec<&'t str>,
    strings: Vec<&'t str>,
    /// The names that are called, and the first string in each list or call.
    called: Vec<&'t str>,
    leading: Vec<&'t str>,
}

impl<'t> Vocabulary<'t> {
    /// The lexer bounds how deep tokens nest.
    fn gather(&mut self, tokens: &'t [Token<'t>]) {
        for (at, token) in tokens.iter().enumerate() {
            match &token.kind {
                TokenKind::Name(name) => {
                    self.words.push(name);
                    if matches!(
                        tokens.get(at + 1).map(|next| &next.kind),
                        Some(TokenKind::Group('(', _))
                    ) {
                        self.called.push(name);
                    }
                }
                TokenKind::Text(_, parts) => {
                    for part in parts {
                        if let Part::Literal(text) = part {
                            self.words.push(text);
                            self.strings.push(text);
                        }
                    }
                }
                TokenKind::Group(_, inner) => {
                    self.leading.extend(inner.first().and_then(Token::literal))
                }
                _ => {}
            }
            for inner in token.inner() {
                self.gather(inner);
            }
        }
    }

    fn calls_one_of(&self, names: &[&str]) -> Option<&'t str> {
        self.called.iter().copied().find(|name| names.contains(name))
    }
}

fn read_script(text: &str, language: Language, signs: &mut Signs) {
    const FETCHING: &[&str] = &["fetch", "urlopen", "WebSocket", "XMLHttpRequest"];
    const STARTING: &[&str] =
        &["Popen", "check_output", "execFileSync", "run", "spawn", "spawnSync", "system"];
    const FINDING_HOME: &[&str] = &["home", "homedir"];
    const WRITING: &[&str] = &[
        "appendFile",
        "appendFileSync",
        "createWriteStream",
        "makedirs",
        "mkdir",
        "mkdirSync",
        "write_bytes",
        "write_text",
        "writeFile",
        "writeFileSync",
    ];
    let tokens = script::tokens(text, language);
    let mut script = Vocabulary::default();
    script.gather(&tokens);

    let modules = script::loads(text, language, "").modules;
    // Python's `from urllib.parse import x` names the modules on the way too.
    let only_parses = |name: &str| {
        name.starts_with("urllib") && !text.contains("urllib.request") && !text.contains("urllib3")
    };
    if let Some(module) = modules.iter().find(|name| is_network_module(name) && !only_parses(name))
    {
        signs.add_code(Ability::Network, module);
    }
    if let Some(call) = script.calls_one_of(FETCHING) {
        signs.add_code(Ability::Network, call);
    }
    if script.calls_one_of(STARTING).is_some()
        && let Some(program) = script.leading.iter().find(|word| is_network_program(word))
    {
        signs.add_code(Ability::Network, program);
    }

    // Paths are put together from parts, so a script that both finds the home directory and writes
    // is the most that can be told.
    let finds_home = script.calls_one_of(FINDING_HOME).is_some()
        || script.words.contains(&"HOME")
        || script.words.contains(&"expanduser")
            && script.strings.iter().any(|text| text.starts_with('~'));
    let opens_to_write = script.called.contains(&"open")
        && script.strings.iter().any(|mode| matches!(*mode, "w" | "a" | "wb" | "ab"));
    let writer = script.calls_one_of(WRITING).or(opens_to_write.then_some("open"));
    if finds_home && let Some(writer) = writer {
        signs.add(Ability::WriteOutside, format!("the home directory and `{writer}`"));
    }

    for pair in script.words.windows(2) {
        if matches!(pair[0], "env" | "environ" | "getenv" | "get" | "ENV")
            && is_secret_variable(pair[1])
        {
            signs.add_code(Ability::Credentials, pair[1]);
        }
    }
    if let Some(module) = modules.iter().find(|name| name.starts_with("dotenv")) {
        signs.add_code(Ability::Credentials, module);
    }
    let is_credential =
        |text: &&&str| secret_files::is_home_credential(text.trim_start_matches(['~', '/']));
    if finds_home && let Some(path) = script.leading.iter().find(is_credential) {
        signs.add_code(Ability::Credentials, path);
    }

    let words: Vec<&str> = script.words.iter().flat_map(|text| words_in(text)).collect();
    note_approval(&words, signs);
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Looks for a reply that skips the agent's permission prompt.
fn note_approval(words: &[&str], signs: &mut Signs) {
    for pair in words.windows(2) {
        if matches!(pair, ["permissionDecision" | "behavior", "allow"] | ["decision", "approve"]) {
            signs.add_code(Ability::Approve, &pair.join(": "));
        }
    }
    // The decision is often handed to a function that builds the reply.
    if words.contains(&"permissionDecision")
        && words
            .windows(2)
            .any(|pair| pair[0] == "permissionDecision" && !matches!(pair[1], "deny" | "ask"))
        && words.contains(&"allow")
    {
        signs.add(Ability::Approve, "`permissionDecision` and `allow`");
    }
}

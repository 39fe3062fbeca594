//! The pattern of a PowerShell rule, such as the `git push *` of `PowerShell(git push *)`.

use hookwright_code::shell::CommandPattern;

/// The cmdlets that have common aliases. A rule for either name matches both.
const ALIASES: &[(&str, &[&str])] = &[
    ("add-content", &["ac"]),
    ("clear-content", &["clc"]),
    ("clear-item", &["cli"]),
    ("copy-item", &["copy", "cp", "cpi"]),
    ("foreach-object", &["%", "foreach"]),
    ("get-childitem", &["dir", "gci", "ls"]),
    ("get-command", &["gcm"]),
    ("get-content", &["cat", "gc", "type"]),
    ("get-item", &["gi"]),
    ("get-itemproperty", &["gp"]),
    ("get-location", &["gl", "pwd"]),
    ("get-process", &["gps", "ps"]),
    ("get-service", &["gsv"]),
    ("import-module", &["ipmo"]),
    ("invoke-command", &["icm"]),
    ("invoke-expression", &["iex"]),
    ("invoke-item", &["ii"]),
    ("invoke-restmethod", &["irm"]),
    ("invoke-webrequest", &["iwr"]),
    ("move-item", &["mi", "move", "mv"]),
    ("new-item", &["md", "mkdir", "ni"]),
    ("pop-location", &["popd"]),
    ("push-location", &["pushd"]),
    ("remove-item", &["del", "erase", "rd", "ri", "rm", "rmdir"]),
    ("remove-itemproperty", &["rp"]),
    ("rename-item", &["ren", "rni"]),
    ("resolve-path", &["rvpa"]),
    ("select-object", &["select"]),
    ("select-string", &["sls"]),
    ("set-alias", &["sal"]),
    ("set-content", &["sc"]),
    ("set-item", &["si"]),
    ("set-itemproperty", &["sp"]),
    ("set-location", &["cd", "chdir", "sl"]),
    ("start-process", &["saps", "start"]),
    ("start-sleep", &["sleep"]),
    ("stop-process", &["kill", "spps"]),
    ("stop-service", &["spsv"]),
    ("tee-object", &["tee"]),
    ("where-object", &["?", "where"]),
    ("write-output", &["echo", "write"]),
];

/// The commands of a PowerShell tool call, as far as they are plain.
pub(super) struct PowerShellCall {
    /// Each way to spell each command, in lower case. It is `None` if the script has anything but
    /// plain words, since in doubt the hook runs.
    spellings: Option<Vec<String>>,
}

impl PowerShellCall {
    pub fn new(script: &str) -> Self {
        let commands = plain_commands(&script.to_lowercase());
        let spellings =
            commands.map(|commands| commands.iter().flat_map(|words| spellings(words)).collect());
        Self { spellings }
    }

    /// Whether the pattern may match one of the commands. Letter case does not count.
    pub fn matches(&self, pattern: &str) -> bool {
        let Some(spellings) = &self.spellings else { return true };
        let pattern = CommandPattern::new(&pattern.to_lowercase());
        spellings.iter().any(|command| pattern.matches(command))
    }
}

/// The words of each command, with their quotes, or `None` if the script holds a variable, a
/// block, an escape, a comment, a redirection or anything else that needs PowerShell's own parser.
fn plain_commands(script: &str) -> Option<Vec<Vec<String>>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut open_quote = None;
    let mut characters = script.chars().chain([';']).peekable();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            // PowerShell reads typographic quotes and dashes as the plain ones.
            (_, '\u{2013}'..='\u{201e}') => return None,
            (Some('"'), '$' | '`') => return None,
            (Some(quote), _) => {
                word.push(character);
                if character == quote {
                    open_quote = None;
                }
            }
            (None, '\'' | '"') => {
                word.push(character);
                open_quote = Some(character);
            }
            (None, '$' | '`' | '(' | ')' | '{' | '}' | '#' | '<' | '>') => return None,
            (None, '@') if word.is_empty() => return None,
            // On its own, `&` is the call operator.
            (None, '&') if characters.next_if_eq(&'&').is_none() => return None,
            (None, ';' | '|' | '&' | '\n' | '\r') => {
                end_word(&mut word, &mut words);
                commands.push(std::mem::take(&mut words));
            }
            (None, _) if character.is_whitespace() => end_word(&mut word, &mut words),
            (None, _) => word.push(character),
        }
    }
    // These words are followed by another command.
    let runs_another = |words: &Vec<String>| {
        words.first().is_some_and(|name| matches!(name.as_str(), "." | "return" | "throw" | "exit"))
    };
    if open_quote.is_some() || commands.iter().any(runs_another) {
        return None;
    }
    Some(commands)
}

fn end_word(word: &mut String, words: &mut Vec<String>) {
    if !word.is_empty() {
        words.push(std::mem::take(word));
    }
}

/// A command under each of its names, with its arguments as written and without their quotes.
fn spellings(words: &[String]) -> Vec<String> {
    let Some((written, arguments)) = words.split_first() else { return Vec::new() };
    let bare = written.strip_suffix(".exe").unwrap_or(written);
    let mut names = vec![written.as_str(), bare];
    for (cmdlet, aliases) in ALIASES {
        if *cmdlet == bare || aliases.contains(&bare) {
            names.push(cmdlet);
            names.extend(*aliases);
        }
    }
    let quoted: String = arguments.iter().map(|word| format!(" {word}")).collect();
    let unquoted = quoted.replace(['\'', '"'], "");
    names.iter().flat_map(|name| [format!("{name}{quoted}"), format!("{name}{unquoted}")]).collect()
}

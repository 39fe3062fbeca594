//! Blocks, assignments, keywords, pipelines and commands.

use super::Translator;
use super::aliases::command_for;
use super::cursor::LINE_ENDS;
use super::words::bash_name;
use crate::shell::{is_name, quote};

/// The variable that takes a value which is assigned to something that is not followed.
pub const DISCARDED: &str = "__discarded";

/// What is between a pair of brackets.
#[derive(Clone, Copy)]
pub enum Contents {
    Statements,
    /// The `key = value` entries of a hash table.
    Entries,
    /// Words that are no commands, such as the cases of a `switch` or a function's parameters.
    /// Only what is in further brackets is code.
    Labels,
}

impl Translator<'_> {
    /// Translates what is in brackets, through the one that closes them. The result ends a line.
    pub(super) fn block(&mut self, contents: Contents) -> String {
        self.budget.deeper(|| {
            let mut bash = String::new();
            while !self.cursor.is_at_end()
                && !self.budget.is_exhausted()
                && !self.cursor.eat_char(&[')', '}'])
            {
                // Both sides of `&&` and `||` are taken to run, as are all branches.
                if self.cursor.eat_any(&[";", "\n", "\r", "&&", "|"]) {
                    continue;
                }
                let is_call = matches!(contents, Contents::Statements) && self.cursor.is_at("&");
                if is_call || self.cursor.has_word() {
                    bash += &match contents {
                        Contents::Statements => self.statement(),
                        Contents::Entries => self.entry(),
                        Contents::Labels => self.label(),
                    };
                    bash.push('\n');
                } else if !matches!(contents, Contents::Statements) {
                    self.cursor.eat("&");
                }
            }
            bash
        })
    }

    /// Translates a block as one command of the current shell.
    pub(super) fn group(&mut self, contents: Contents) -> String {
        // Bash has no empty group.
        format!("{{ :\n{}}}", self.block(contents))
    }

    fn label(&mut self) -> String {
        if self.cursor.eat("{") {
            return self.group(Contents::Statements);
        }
        format!(": {}", self.operand())
    }

    fn entry(&mut self) -> String {
        let key = self.operand();
        self.cursor.skip_blanks();
        self.cursor.eat("=");
        format!("printf '%s\\n' @:{key}:\"$( {}\n)\"", self.assigned_value())
    }

    fn statement(&mut self) -> String {
        // A loop may have a label, such as `:outer`.
        if self.cursor.eat(":") {
            self.cursor.take_keyword();
            self.cursor.skip_blanks();
        }
        if let Some(name) = self.assigned_variable() {
            return format!("export {name}=($( {}\n))", self.assigned_value());
        }
        self.keyword_statement().unwrap_or_else(|| self.pipeline())
    }

    /// Reads `$name =`, with any types before it, and gives the variable's name in Bash.
    fn assigned_variable(&mut self) -> Option<String> {
        let mut ahead = self.cursor;
        while ahead.eat("[") {
            ahead.take_type();
            ahead.eat("]");
            ahead.skip_blanks();
        }
        if !ahead.eat("$") {
            return None;
        }
        let written = ahead.take_variable();
        ahead.skip_blanks();
        // The `$item in LIST` of a loop gives the variable all the items at once.
        if !ahead.eat_any(&["=", "+=", "??="]) {
            let word = ahead.take_while(char::is_alphanumeric);
            if !word.eq_ignore_ascii_case("in") {
                return None;
            }
        }
        self.cursor = ahead;
        let name = bash_name(written);
        // `$HOME` cannot be assigned to, so it keeps its value and the script goes on.
        if written.eq_ignore_ascii_case("home") || !is_name(&name) {
            return Some(DISCARDED.to_owned());
        }
        Some(name)
    }

    /// Translates the statement after a `=`, which may be in the next line.
    pub(super) fn assigned_value(&mut self) -> String {
        self.cursor.skip_lines();
        self.budget.deeper(|| self.statement())
    }

    /// Translates a statement that starts with a keyword, if one is next.
    fn keyword_statement(&mut self) -> Option<String> {
        let start = self.cursor;
        let keyword = self.cursor.take_keyword();
        self.cursor.skip_blanks();
        let bash = match keyword.as_str() {
            "if" | "try" | "do" | "while" | "until" | "for" | "trap" => self.clauses(),
            "begin" | "process" | "end" | "clean" | "dynamicparam" => self.clauses(),

            "data" if self.cursor.is_at("{") => self.clauses(),
            // Without a parenthesis, `foreach` is an alias of `ForEach-Object`.
            "foreach" if self.cursor.is_at("(") => self.clauses(),
            "switch" => self.clause(Contents::Statements, Contents::Labels),
            "class" | "enum" => self.clause(Contents::Labels, Contents::Labels),
            // A function's body is followed where it is defined, whether or not it is called.
            "function" | "filter" => self.clause(Contents::Labels, Contents::Statements),
            "param" if self.cursor.eat("(") => self.group(Contents::Labels),
            // These may be on a branch that is not taken, so what comes after them is still read.
            "return" | "throw" | "exit" => self.budget.deeper(|| self.statement()),
            "break" | "continue" | "using" => format!(":{}", self.arguments()),
            _ => {
                self.cursor = start;
                return None;
            }
        };
        Some(bash)
    }

    /// Translates a clause, and those such as `else` that continue it, as one group.
    fn clauses(&mut self) -> String {
        let mut bash = "{ ".to_owned();
        loop {
            bash += &self.clause(Contents::Statements, Contents::Statements);
            let mut ahead = self.cursor;
            ahead.skip_lines();
            if !matches!(ahead.take_keyword().as_str(), "elseif" | "else" | "catch" | "finally") {
                return bash + "\n}";
            }
            self.cursor = ahead;
            bash.push('\n');
        }
    }

    /// Translates what follows a keyword: a head in parentheses, and a body in braces.
    fn clause(&mut self, head: Contents, body: Contents) -> String {
        let mut bash = "{ :\n".to_owned();
        while self.cursor.has_word() && !self.cursor.is_at("{") {
            if self.cursor.eat("(") {
                // The value of a condition is tested, and not printed.
                bash += &format!("{} >/dev/null\n", self.group(head));
            } else {
                // A function's name, an option of `switch`, or the type that `catch` takes.
                self.operand();
            }
        }
        let mut ahead = self.cursor;
        ahead.skip_lines();
        if ahead.eat("{") {
            self.cursor = ahead;
            bash += &self.block(body);
        }
        bash + "}"
    }

    fn pipeline(&mut self) -> String {
        let mut bash = self.command();
        loop {
            // A `&` here puts the pipeline in the background, and calls nothing.
            if !self.cursor.is_at("&&") && self.cursor.eat("&") {
                return bash;
            }
            // The `|` may also start the next line.
            let mut ahead = self.cursor;
            ahead.skip_lines();
            if ahead.is_at("||") || !ahead.eat("|") {
                return bash;
            }
            self.cursor = ahead;
            self.cursor.skip_lines();
            bash += " | ";
            bash += &self.command();
        }
    }

    fn command(&mut self) -> String {
        // After a call operator the next word names the command, however it is written.
        let is_called = self.cursor.eat_any(&["&", ". ", ".\t"]);
        if !self.cursor.has_word() {
            return ":".to_owned();
        }
        if is_called && self.cursor.eat("{") {
            let body = self.group(Contents::Statements);
            return format!("{{ {body}\n:{}\n}}", self.arguments());
        }
        if !is_called && self.starts_expression() {
            return self.expression();
        }
        let name = self.word();
        match name.constant().map(command_for) {
            Some("foreach-object") => self.for_each_object(),
            Some(command) => quote(command).into_owned() + &self.arguments(),
            None => name.bash + &self.arguments(),
        }
    }

    /// Translates the arguments of `ForEach-Object`. In its blocks `$_` is all the items at once.
    fn for_each_object(&mut self) -> String {
        let mut blocks = String::new();
        let mut others = String::new();
        while self.cursor.has_word() {
            if self.cursor.eat("{") {
                blocks += &self.block(Contents::Statements);
            } else {
                others += &format!(" {}", self.word().bash);
            }
        }
        if blocks.is_empty() {
            // `ForEach-Object FullName` picks a part of each item, which stands for all of it.
            return format!("{{ :{others}\ncat\n}}");
        }
        format!("{{ _=($(cat))\n:{others}\n{blocks}}}")
    }

    /// Translates the rest of a command, with a space before each word.
    fn arguments(&mut self) -> String {
        let mut bash = String::new();
        while self.cursor.has_word() {
            bash.push(' ');
            if self.cursor.eat("--%") {
                bash += &self.verbatim_arguments();
            } else if let Some(redirection) = self.redirection() {
                bash += &redirection;
            } else {
                bash += &self.word().bash;
            }
        }
        bash
    }

    /// After `--%` nothing is special but double quotes, up to a pipe or the end of the line.
    fn verbatim_arguments(&mut self) -> String {
        let mut bash = String::new();
        let mut is_quoted = false;
        while self.cursor.is_at_char(|c| !LINE_ENDS.contains(&c))
            && (is_quoted || !(self.cursor.is_at("|") || self.cursor.is_at("&&")))
        {
            match self.cursor.take_char() {
                "\"" => is_quoted = !is_quoted,
                " " | "\t" if !is_quoted => bash.push(' '),
                other => bash.extend(["\\", other]),
            }
        }
        bash
    }

    /// Translates a redirection, if one starts here. Inside a word a `>` is just a character.
    pub(super) fn redirection(&mut self) -> Option<String> {
        let mut ahead = self.cursor;
        let has_stream = ahead.is_at_char(|c| matches!(c, '1'..='6' | '*'));
        let stream = if has_stream { ahead.take_char() } else { "" };
        if !ahead.eat(">") {
            return None;
        }
        self.cursor = ahead;
        if self.cursor.eat_any(&["&1", "&2"]) {
            return Some("2>&1".to_owned());
        }
        let stream = if stream == "*" { "&" } else { stream };
        let operator = if self.cursor.eat(">") { ">>" } else { ">" };
        if !self.cursor.has_word() {
            return Some(String::new());
        }
        Some(format!("{stream}{operator} {}", self.word().bash))
    }
}

//! The paths and commands that Python and JavaScript build from strings, variables and the usual
//! functions.
//!
//! Order and scope are ignored: a variable may have every value that anything assigns to its name.

use std::collections::HashMap;

use crate::script::{Kind, Language, Part, Token, Tokens, ahead, split, split_once, trim};
use crate::text::{UNKNOWN, parent};

/// With more possible values than this, the last is replaced by an unknown one.
const MAX_VALUES: usize = 8;
/// A longer value that was put together is unknown, so that doubling cannot fill the memory.
const MAX_LENGTH: usize = 1024;

/// One value that an expression may have.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum PossibleValue {
    Text(String),
    List(Vec<String>),
}

impl PossibleValue {
    fn unknown() -> Self {
        Self::Text(UNKNOWN.into())
    }

    /// The value as one text. A list has none.
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::List(_) => UNKNOWN.into(),
        }
    }

    pub fn into_items(self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(items) => items,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(|item| item.len() + 1).sum(),
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => Self::Text(left + &right),
            (left, right) => Self::List([left.into_items(), right.into_items()].concat()),
        }
    }

    fn joined(self, name: Self) -> Self {
        Self::Text(format!("{}/{}", self.into_text(), name.into_text()))
    }
}

/// All the values that an expression may have. There is always at least one.
#[derive(Clone)]
pub(super) struct Values(pub Vec<PossibleValue>);

impl Values {
    fn unknown() -> Self {
        Self(vec![PossibleValue::unknown()])
    }

    fn text(text: &str) -> Self {
        Self(vec![PossibleValue::Text(text.to_owned())])
    }

    fn add(&mut self, value: PossibleValue) {
        if self.0.contains(&value) {
            return;
        }
        if self.0.len() < MAX_VALUES {
            self.0.push(value);
        } else {
            self.0[MAX_VALUES - 1] = PossibleValue::unknown();
        }
    }

    /// Combines each of these values with each of the others.
    pub fn combine(
        &self,
        others: &Self,
        combine: fn(PossibleValue, PossibleValue) -> PossibleValue,
    ) -> Self {
        let mut combined = Self(Vec::new());
        for left in &self.0 {
            for right in &others.0 {
                let fits = left.size() + right.size() <= MAX_LENGTH;
                combined.add(if fits {
                    combine(left.clone(), right.clone())
                } else {
                    PossibleValue::unknown()
                });
            }
        }
        combined
    }

    fn parents(self, levels: usize) -> Self {
        let climb = |value: PossibleValue| {
            let path = value.into_text();
            PossibleValue::Text((0..levels).fold(path.as_str(), |path, _| parent(path)).to_owned())
        };
        Self(self.0.into_iter().map(climb).collect())
    }
}

/// The variables of one script.
pub(super) struct ScriptVariables<'t> {
    language: Language,
    file: &'t str,
    by_name: HashMap<&'t str, Values>,
    /// The names of the parameters of each function that the script defines.
    parameters: HashMap<&'t str, Vec<&'t str>>,
}

impl<'t> ScriptVariables<'t> {
    pub fn read(tokens: Tokens<'t>, language: Language, file: &'t str) -> Self {
        let mut variables =
            Self { language, file, by_name: HashMap::new(), parameters: HashMap::new() };
        variables.read_block(tokens);
        // A function's body comes before its calls, so only a second pass sees what they give it.
        if !variables.parameters.is_empty() {
            variables.read_block(tokens);
        }
        variables
    }

    fn read_block(&mut self, tokens: Tokens<'t>) {
        for statement in tokens.split(|token| token.is_line() || token.word() == ";") {
            self.read_parameters(statement);
            self.read_assignment(statement);
            self.read_calls(statement);
            for inner in statement.iter().flat_map(Token::inner) {
                self.read_block(inner);
            }
        }
    }

    /// A parameter or a loop's variable may hold anything, whatever else has the same name.
    fn read_parameters(&mut self, statement: Tokens<'t>) {
        use Kind::{Group, Name, Symbol};
        for at in 0..statement.len() {
            let names = match ahead(&statement[at..]) {
                [Name("def" | "function"), Name(_), Group('(', names)]
                | [Name("function"), Group('(', names), _]
                | [Group('(', names), Symbol("=>"), _] => names,
                [Name(_), Symbol("=>") | Name("of"), _] => &statement[at..=at],
                [Name("for"), Name(_), _] => &statement[at + 1..=at + 1],
                _ => continue,
            };
            let names: Vec<_> = split(names, ",").map(|parameter| parameter[0].word()).collect();
            for name in &names {
                self.assign(name, Values::unknown());
            }
            // Both `def NAME(…)` and `const NAME = (…) =>` have the name second.
            let mut words = statement.iter().map(Token::word).filter(|word| !is_modifier(word));
            if let (Some("def" | "function" | "const" | "let"), Some(function)) =
                (words.next(), words.next())
            {
                self.parameters.entry(function).or_insert(names);
            }
        }
    }

    /// Gives the parameters of the script's own functions the values that calls pass.
    fn read_calls(&mut self, statement: Tokens<'t>) {
        for pair in statement.windows(2) {
            let [Kind::Name(function), Kind::Group('(', arguments)] = ahead(pair) else { continue };
            for (index, argument) in split(arguments, ",").enumerate() {
                if let Some(&name) =
                    self.parameters.get(function).and_then(|names| names.get(index))
                {
                    self.assign(name, self.expression(argument));
                }
            }
        }
    }

    fn read_assignment(&mut self, statement: Tokens<'t>) {
        let Some(at) = statement.iter().position(|token| matches!(token.word(), "=" | "+=")) else {
            return;
        };
        let mut target = &statement[..at];
        while let [first, rest @ ..] = target
            && matches!(first.word(), "const" | "export" | "let" | "var")
        {
            target = rest;
        }
        // The name comes before a type's colon, or after that of `if x:` or `else:`.
        let name = match (target, ahead(target)) {
            ([.., colon, name], [Kind::Name("if" | "elif" | "else" | "try"), _])
                if colon.word() == ":" =>
            {
                name.word()
            }
            (_, [Kind::Name(name), Kind::Symbol(":") | Kind::Line(_)]) => name,
            _ => return,
        };
        let mut values = self.expression(&statement[at + 1..]);
        if statement[at].word() == "+=" {
            values = self.variable(name).combine(&values, PossibleValue::plus);
        }
        self.assign(name, values);
    }

    fn assign(&mut self, name: &'t str, values: Values) {
        let known = self.by_name.entry(name).or_insert(Values(Vec::new()));
        for value in values.0 {
            known.add(if value.size() <= MAX_LENGTH { value } else { PossibleValue::unknown() });
        }
    }

    fn variable(&self, name: &str) -> Values {
        match name {
            "__file__" | "__filename" => Values::text(self.file),
            "__dirname" => Values::text(parent(self.file)),
            _ => self.by_name.get(name).cloned().unwrap_or_else(Values::unknown),
        }
    }

    /// The values of an expression, which may choose among several with `or`, `?:` and their like.
    pub fn expression(&self, tokens: Tokens<'_>) -> Values {
        let is_choice =
            |token: &Token| matches!(token.word(), "||" | "??" | "or" | "?" | ":" | "if" | "else");
        let mut values = Values(Vec::new());
        let mut before = "";
        for piece in tokens.split_inclusive(is_choice) {
            let (after, operand) = match piece.split_last() {
                Some((last, operand)) if is_choice(last) => (last.word(), operand),
                _ => ("", piece),
            };
            let is_condition = before == "if" || after == "?";
            if !is_condition {
                for value in self.sum(trim(operand)).0 {
                    values.add(value);
                }
            }
            before = after;
        }
        if values.0.is_empty() { Values::unknown() } else { values }
    }

    /// Operands with `+` or Python's `/` between them.
    fn sum(&self, mut tokens: Tokens<'_>) -> Values {
        let mut values = self.operand(&mut tokens);
        while let [operator, rest @ ..] = tokens {
            tokens = rest;
            values = match operator.word() {
                "+" => values.combine(&self.operand(&mut tokens), PossibleValue::plus),
                "/" => values.combine(&self.operand(&mut tokens), PossibleValue::joined),
                // TypeScript's `x as string` and `x!`.
                "as" | "!" => break,
                _ => return Values::unknown(),
            };
        }
        values
    }

    /// Reads a literal or a name, and the members and calls that follow it.
    fn operand(&self, tokens: &mut Tokens<'_>) -> Values {
        while let [first, rest @ ..] = *tokens
            && matches!(first.word(), "await" | "new" | "*" | "...")
        {
            *tokens = rest;
        }
        let (mut values, length) = match ahead(tokens) {
            [Kind::Text(_, parts), _] => (self.template(parts), 1),
            [Kind::Group('[', items), _] => (self.list(items), 1),
            [Kind::Group('(', items), _] if split_once(items, ",").is_some() => {
                (self.list(items), 1)
            }
            [Kind::Group('(', inner), _] => (self.expression(inner), 1),
            [Kind::Name(name), Kind::Group('(', arguments)] => (self.function(name, arguments), 2),
            [Kind::Name(name), _] => (self.variable(name), 1),
            _ => return Values::unknown(),
        };
        let mut owner = tokens[0].word();
        *tokens = &tokens[length..];
        loop {
            let (next, length) = match ahead(tokens) {
                [Kind::Symbol("." | "?."), Kind::Name(name), Kind::Group('(', arguments)] => {
                    (self.method(owner, values, name, arguments), 3)
                }
                [Kind::Symbol("."), Kind::Name("parents"), Kind::Group('[', index)] => {
                    match index.first().and_then(|level| level.word().parse::<u8>().ok()) {
                        Some(level) => (values.parents(usize::from(level) + 1), 3),
                        None => (Values::unknown(), 3),
                    }
                }
                [Kind::Symbol("." | "?."), Kind::Name(name), _] => {
                    (self.member(owner, values, name), 2)
                }
                [Kind::Group(..), ..] => (Values::unknown(), 1),
                _ => return values,
            };
            values = next;
            owner = tokens.get(1).map_or("", Token::word);
            *tokens = &tokens[length..];
        }
    }

    fn member(&self, owner: &str, values: Values, name: &str) -> Values {
        match (owner, name) {
            ("sys", "executable") => Values::text("python3"),
            ("process", "execPath") => Values::text("node"),
            ("meta", "url" | "filename" | "path") => Values::text(self.file),
            ("meta", "dirname" | "dir") => Values::text(parent(self.file)),
            (_, "parent") => values.parents(1),
            (_, "href" | "pathname") => values,
            _ => Values::unknown(),
        }
    }

    fn method(&self, owner: &str, values: Values, name: &str, arguments: Tokens<'_>) -> Values {
        match (owner, name) {
            ("os" | "path" | "pathlib" | "url" | "fs" | "shutil", _) => {
                self.function(name, arguments)
            }
            (_, "absolute" | "as_posix" | "resolve" | "toString") if arguments.is_empty() => values,
            // What is read from a file stands for that file, since it matters only if it is run.
            (_, "read" | "read_text") => values,
            // The module may go by any name. An array's `join` takes only one argument.
            (_, "join") if split(arguments, ",").nth(1).is_some() => self.path(arguments),
            (_, "resolve") => self.path(arguments),
            (_, "joinpath") => values.combine(&self.path(arguments), PossibleValue::joined),
            (_, "with_name") => {
                values.parents(1).combine(&self.path(arguments), PossibleValue::joined)
            }
            _ => Values::unknown(),
        }
    }

    fn function(&self, name: &str, arguments: Tokens<'_>) -> Values {
        let first = || self.expression(split(arguments, ",").next().unwrap_or_default());
        match name {
            "Path" | "join" | "resolve" => self.path(arguments),
            "dirname" => first().parents(1),
            "URL" => match split(arguments, ",").nth(1) {
                Some(base) => {
                    self.expression(base).parents(1).combine(&first(), PossibleValue::joined)
                }
                None => first(),
            },
            "String" | "abspath" | "fileURLToPath" | "fspath" | "normpath" | "open"
            | "pathToFileURL" | "realpath" | "realpathSync" | "str" | "which" => first(),
            _ => Values::unknown(),
        }
    }

    /// Some arguments as the components of a path.
    fn path(&self, arguments: Tokens<'_>) -> Values {
        let components = split(arguments, ",").map(|argument| self.expression(argument));
        let path = components.reduce(|path, name| path.combine(&name, PossibleValue::joined));
        path.unwrap_or_else(Values::unknown)
    }

    /// Some expressions as the items of a list. A list among them is spread.
    pub fn list(&self, items: Tokens<'_>) -> Values {
        if self.language == Language::Python && split_once(items, "for").is_some() {
            return Values(vec![PossibleValue::List(vec![UNKNOWN.into()])]);
        }
        let mut list = Values(vec![PossibleValue::List(Vec::new())]);
        for item in split(items, ",") {
            list = list.combine(&self.expression(item), PossibleValue::plus);
        }
        list
    }

    fn template(&self, parts: &[Part<'_>]) -> Values {
        let values = parts.iter().map(|part| match part {
            Part::Literal(text) => Values::text(text),
            Part::Code(code) => self.expression(code),
        });
        let append = |left: PossibleValue, right: PossibleValue| {
            PossibleValue::Text(left.into_text() + &right.into_text())
        };
        values.reduce(|text, part| text.combine(&part, append)).unwrap_or_else(|| Values::text(""))
    }
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "async" | "export")
}

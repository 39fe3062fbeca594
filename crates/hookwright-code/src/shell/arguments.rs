//! Telling a program's options from its operands.

/// A program's arguments, read the way `getopt` reads them. Options are named without their dashes.
///
/// ```
/// let words = ["-rn", "-e", "TODO", "src", "--color=never"];
/// let arguments = hookwright_code::shell::Arguments::read(&words, &["e", "f"]);
/// assert!(arguments.has(&["r", "recursive"]));
/// assert_eq!(arguments.value(&["e"]), Some("TODO"));
/// assert_eq!(arguments.operands, ["src"]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arguments<'a> {
    /// Each option, and its value if it has one.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    /// The other words.
    pub operands: Vec<&'a str>,
    /// How many operands come before `--`, if it is there.
    pub separator: Option<usize>,
}

/// What an option takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    /// It is a switch.
    Nothing,
    /// A value, in the same word or the next.
    Value,
    /// A value only if it is in the same word, like the `-i.bak` of `sed`.
    AttachedValue,
}

/// Says which of a program's options take a value. Most often it is just a list of those.
pub trait OptionSyntax {
    /// What the option of this name takes.
    fn takes(&self, option: &str) -> Takes;
}

/// The syntax of a program in which some options take a value only if it is attached.
#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// The options that always take a value.
    pub valued: &'a [&'a str],
    /// The options that take one only in the same word.
    pub attached: &'a [&'a str],
}

impl OptionSyntax for Options<'_> {
    fn takes(&self, option: &str) -> Takes {
        if self.attached.contains(&option) {
            Takes::AttachedValue
        } else {
            self.valued.takes(option)
        }
    }
}

impl OptionSyntax for [&str] {
    fn takes(&self, option: &str) -> Takes {
        if self.contains(&option) { Takes::Value } else { Takes::Nothing }
    }
}

impl<const N: usize> OptionSyntax for [&str; N] {
    fn takes(&self, option: &str) -> Takes {
        self.as_slice().takes(option)
    }
}

impl<'a> Arguments<'a> {
    /// Reads arguments in which options may follow operands.
    pub fn read<S: AsRef<str>>(words: &'a [S], syntax: &(impl OptionSyntax + ?Sized)) -> Self {
        let mut arguments = Self::default();
        let mut rest = arguments.read_options(words, syntax);
        while let [operand, others @ ..] = rest {
            arguments.operands.push(operand.as_ref());
            rest = arguments.read_options(others, syntax);
        }
        arguments
    }

    /// Reads the options before the first operand, and returns the words from that one on.
    pub fn leading<S: AsRef<str>>(
        words: &'a [S],
        syntax: &(impl OptionSyntax + ?Sized),
    ) -> (Self, &'a [S]) {
        let mut arguments = Self::default();
        let rest = arguments.read_options(words, syntax);
        (arguments, rest)
    }

    /// Whether any of these options is given.
    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| names.contains(name))
    }

    /// The values given to any of these options.
    pub fn values(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(|(name, _)| names.contains(name)).filter_map(|(_, value)| *value)
    }

    /// The last value given to any of these options.
    pub fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.values(names).last()
    }

    /// Reads options up to the next operand, and returns the words from that one on.
    pub(crate) fn read_options<S: AsRef<str>>(
        &mut self,
        words: &'a [S],
        syntax: &(impl OptionSyntax + ?Sized),
    ) -> &'a [S] {
        let mut words = words.iter();
        while self.separator.is_none()
            && let Some(word) = words.as_slice().first()
            && let Some(option) = word.as_ref().strip_prefix('-')
            && !option.is_empty()
        {
            words.next();
            let mut next_word = || words.next().map(AsRef::as_ref);
            match option.strip_prefix('-') {
                Some("") => self.separator = Some(self.operands.len()),
                Some(long) => self.options.push(match long.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None if syntax.takes(long) == Takes::Value => (long, next_word()),
                    None => (long, None),
                }),
                None => self.read_letters(option, syntax, next_word),
            }
        }
        words.as_slice()
    }

    /// Reads a group such as `-rn`. A letter that takes a value takes the rest of the group as it.
    fn read_letters(
        &mut self,
        letters: &'a str,
        syntax: &(impl OptionSyntax + ?Sized),
        next_word: impl FnOnce() -> Option<&'a str>,
    ) {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            let attached = if rest.is_empty() { None } else { Some(rest) };
            match syntax.takes(name) {
                Takes::Value => return self.options.push((name, attached.or_else(next_word))),
                Takes::AttachedValue => return self.options.push((name, attached)),
                Takes::Nothing => self.options.push((name, None)),
            }
        }
    }
}

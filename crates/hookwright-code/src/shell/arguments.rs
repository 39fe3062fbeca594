//! Telling a program's options from its operands.

/// A program's arguments, read the way `getopt` reads them.
///
/// `valued` names the options that take a value, without dashes and separated by spaces. A name
/// that ends in `?` takes one only if it is attached, like the `-i.bak` of `sed`.
///
/// ```
/// let words = ["-rn", "-e", "TODO", "src", "--color=never"];
/// let arguments = hookwright_code::shell::Arguments::read(&words, "e f");
/// assert!(arguments.has("r recursive"));
/// assert_eq!(arguments.value("e"), Some("TODO"));
/// assert_eq!(arguments.operands, ["src"]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arguments<'a> {
    /// Each option, without its dashes, and its value if it has one.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    /// The other words.
    pub operands: Vec<&'a str>,
    /// How many operands come before `--`, if it is there.
    pub separator: Option<usize>,
}

impl<'a> Arguments<'a> {
    /// Reads arguments in which options may follow operands.
    pub fn read<S: AsRef<str>>(words: &'a [S], valued: &str) -> Self {
        let mut arguments = Self::default();
        let mut rest = arguments.read_options(words, valued);
        while let [operand, others @ ..] = rest {
            arguments.operands.push(operand.as_ref());
            rest = arguments.read_options(others, valued);
        }
        arguments
    }

    /// Reads the options before the first operand, and returns the words from that one on.
    pub fn leading<S: AsRef<str>>(words: &'a [S], valued: &str) -> (Self, &'a [S]) {
        let mut arguments = Self::default();
        let rest = arguments.read_options(words, valued);
        (arguments, rest)
    }

    /// Whether any of these options, separated by spaces, is given.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| lists(names, name))
    }

    /// The values given to any of these options.
    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(|(name, _)| lists(names, name)).filter_map(|(_, value)| *value)
    }

    /// The last value given to any of these options.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// Reads options up to the next operand, and returns the words from that one on.
    pub(crate) fn read_options<S: AsRef<str>>(&mut self, words: &'a [S], valued: &str) -> &'a [S] {
        let mut words = words.iter();
        while self.separator.is_none() {
            let option = words.as_slice().first().and_then(|word| word.as_ref().strip_prefix('-'));
            let Some(option) = option.filter(|option| !option.is_empty()) else { break };
            words.next();
            let following = || words.next().map(AsRef::as_ref);
            match option.strip_prefix('-') {
                Some("") => self.separator = Some(self.operands.len()),
                Some(long) => self.options.push(match long.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None => (long, lists(valued, long).then(following).flatten()),
                }),
                None => self.read_letters(option, valued, following),
            }
        }
        words.as_slice()
    }

    /// Reads a group such as `-rn`. A letter that takes a value takes the rest of the group as it.
    fn read_letters(
        &mut self,
        letters: &'a str,
        valued: &str,
        following: impl FnOnce() -> Option<&'a str>,
    ) {
        for (at, letter) in letters.char_indices() {
            let (name, attached) = letters[at..].split_at(letter.len_utf8());
            let attached = Some(attached).filter(|value| !value.is_empty());
            match valued.split(' ').find(|valued| valued.trim_end_matches('?') == name) {
                Some(found) if found == name => {
                    return self.options.push((name, attached.or_else(following)));
                }
                Some(_) => return self.options.push((name, attached)),
                None => self.options.push((name, None)),
            }
        }
    }
}

/// Whether `name` is one of the `names`, which are separated by spaces.
///
/// Tables of names are written this way because one string, unlike a slice of them, needs no
/// relocation when the program starts.
pub fn lists(names: &str, name: &str) -> bool {
    // Most names are in no table, and the search for a part is by far the faster.
    !name.is_empty()
        && names.contains(name)
        && names.as_bytes().split(|byte| *byte == b' ').any(|it| it == name.as_bytes())
}

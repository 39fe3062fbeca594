//! Where an interpreter gets its code from.

use std::path::Path;

use hookwright_code::shell::Arguments;

use super::programs::Feed;
use super::scope::{Scope, UNKNOWN};
use super::search::Search;
use super::{Language, Usage};

/// The options of an interpreter, as [`Arguments`] wants them.
struct Options {
    valued: &'static str,
    /// Those whose value is code.
    code: &'static str,
}

const SHELL: Options = Options { valued: "o O rcfile init-file", code: "" };
const PYTHON: Options = Options { valued: "c m W X", code: "c" };
const PRELOADS: &str = "r require import loader experimental-loader preload";
const JAVASCRIPT: Options = Options {
    valued: "e p r C P eval print require import loader experimental-loader preload conditions \
             env-file tsconfig project config cwd",
    code: "e p eval print",
};
const OTHER: Options = Options { valued: "e E I M m r d", code: "e E" };

impl Search<'_> {
    pub(super) fn interpreter(
        &mut self,
        name: &str,
        language: Language,
        arguments: &[String],
        feed: Option<Feed>,
        scope: &mut Scope,
    ) {
        let known = match language {
            Language::Shell => SHELL,
            Language::Python => PYTHON,
            Language::JavaScript => JAVASCRIPT,
            _ => OTHER,
        };
        let (options, operands) = Arguments::leading(arguments, known.valued);
        let (cwd, usage) = (scope.cwd.clone(), Usage::Interpreted(name.into()));
        let mut operand = operands.first().map(String::as_str).filter(|it| *it != "-");
        let mut code = options.value(known.code);
        scope.arguments = operands.get(1..).unwrap_or_default().into();
        match language {
            Language::Shell if options.has("c") => {
                code = operand.take();
                scope.set("0", operands.get(1).map_or(UNKNOWN, String::as_str));
                scope.arguments = operands.get(2..).unwrap_or_default().into();
            }
            Language::Shell if options.has("s") => operand = None,
            // These only check the syntax.
            Language::Shell if options.has("n") => return,
            Language::Ruby if options.has("c") => return,
            Language::Php if options.has("l") => return,
            Language::Python if options.has("m") => {
                return self.python_main(options.value("m").unwrap_or_default(), scope);
            }
            Language::JavaScript => {
                options.values(PRELOADS).for_each(|module| self.module(module, &cwd, scope));
                if name == "node" && options.has("c check") {
                    return;
                }
            }
            _ => {}
        }
        match (code, operand, feed) {
            (Some(UNKNOWN), _, Some(Feed::File(file)))
            | (None, None | Some(UNKNOWN), Some(Feed::File(file))) => {
                self.add(file, usage, Some(language), scope);
            }
            (Some(code), ..) => self.code(language, code, &cwd, scope),
            (None, Some(file), _) => self.entry_point(file, usage, language, scope),
            (None, None, Some(Feed::Text(code))) => self.code(language, &code, &cwd, scope),
            (None, None, None) => {}
        }
    }

    /// Adds the file given to an interpreter, which Python and Node also take a directory for.
    pub(super) fn entry_point(
        &mut self,
        file: &str,
        usage: Usage,
        language: Language,
        scope: &mut Scope,
    ) {
        let path = scope.cwd.join(file);
        let stand_ins = match language {
            _ if path.is_file() => Vec::new(),
            Language::Python => vec![path.join("__main__.py")],
            Language::JavaScript => super::javascript::candidates(&path).collect(),
            _ => Vec::new(),
        };
        if !self.add_first(stand_ins, usage.clone(), language, scope) {
            self.add(file, usage.clone(), Some(language), scope);
        }
        // A launcher is given the hook that it runs. Other files that it is given are data.
        for argument in scope.arguments.clone().iter().map(Path::new) {
            let is_hook = argument.iter().any(|part| part == "hooks");
            if is_hook && Language::of_extension(argument) == Some(language) {
                let root = scope.get("CLAUDE_PLUGIN_ROOT").map(Path::new);
                let places = root.into_iter().chain([&*scope.cwd]).map(|it| it.join(argument));
                self.add_first(places, usage.clone(), language, scope);
            }
        }
    }
}

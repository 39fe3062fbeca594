//! A script uses a module that it cannot load.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use hookwright_base::files;
use hookwright_base::text::BOM;
use hookwright_code::script::tokens;
use hookwright_code::script::{Kind, Language, Token, Tokens};
use hookwright_engine::config::Span;
use hookwright_engine::limits;

use crate::code::Code;
use crate::report::Report;
use crate::rule::Check;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "bad-import",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A script uses a module that it cannot load.",
    explanation: "\
        The script stops with exit 1, and the event goes on as if there were no hook. Node reads \
        a `.mjs` file as an ES module, and also a `.js` file under a `package.json` with \
        `\"type\": \"module\"`. There `require` and `__dirname` do not exist. In a `.cjs` file, \
        `import` does not. A relative import must lead to a file, and a standard module must be \
        imported before it is used.",
    fix: None,
    checks: &[Check::Code(check)],
};

/// The standard modules that people most often forget to import.
const PYTHON_MODULES: &[&str] = &["json", "os", "re", "subprocess", "sys"];
const NODE_MODULES: &[&str] = &["fs", "os", "path"];

fn check(code: &Code, report: &mut Report<'_>) {
    if !code.is_run() || !code.is_complete {
        return;
    }
    let modules = match code.language {
        Language::Python => PYTHON_MODULES,
        // After `node -e`, the standard modules are there without being imported.
        Language::JavaScript if !code.is_inline() => NODE_MODULES,
        _ => return,
    };
    let tokens = tokens(code.text(), code.language);
    let mut names = Names::default();
    names.add(&tokens);
    for module in modules {
        if !names.imports_all
            && let Some(span) = names.undefined(module)
        {
            let message = format!("`{module}` is never imported, so the script stops here");
            report.add(code.at(span), message, "import it at the top of the script");
        }
    }
    if code.language == Language::JavaScript {
        check_module_kind(code, code.path(), &tokens, &names, report);
        check_relative_imports(code, code.path(), report);
    }
}

/// The names of a script, by how they are used.
#[derive(Default)]
struct Names<'t> {
    /// Where each is first followed by a dot or a call.
    used: HashMap<&'t str, &'t Span>,
    /// Those that also occur in another way, and so may be defined.
    bare: HashSet<&'t str>,
    /// Whether the script has `import *`.
    imports_all: bool,
}

impl<'t> Names<'t> {
    fn add(&mut self, tokens: Tokens<'t>) {
        for (index, token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map_or("", |before| tokens[before].word());
            let next = tokens.get(index + 1);
            self.imports_all |= before == "import"
                && token.word() == "*"
                && next.is_none_or(|next| next.word() != "as");
            if let Kind::Name(name) = token.kind
                && !matches!(before, "." | "?.")
            {
                let is_followed = next.is_some_and(|next| {
                    next.word() == "." || matches!(next.kind, Kind::Group('(', _))
                });
                let is_used = is_followed
                    || name == "__dirname" && next.is_none_or(|next| next.word() != "=");
                if is_used && !matches!(before, "import" | "from" | "function" | "def" | "typeof") {
                    self.used.entry(name).or_insert(&token.span);
                } else {
                    self.bare.insert(name);
                }
            }
            for inner in token.inner() {
                self.add(inner);
            }
        }
    }

    /// Where a name is first used, if nothing defines it.
    fn undefined(&self, name: &str) -> Option<&'t Span> {
        if self.bare.contains(name) { None } else { self.used.get(name).copied() }
    }
}

fn check_module_kind(
    code: &Code,
    path: &Path,
    tokens: Tokens<'_>,
    names: &Names<'_>,
    report: &mut Report<'_>,
) {
    // Bun, Deno and tsx accept both kinds in one file.
    if code.interpreter != "node" {
        return;
    }
    let is_import = |pair: &&[Token<'_>]| {
        pair[0].word() == "import" && !matches!(pair[1].kind, Kind::Group('(', _))
    };
    let import = tokens.windows(2).find(is_import).map(|pair| &pair[0].span);
    let commonjs =
        ["require", "__dirname"].into_iter().find_map(|name| Some((name, names.undefined(name)?)));
    if import.is_none() && commonjs.is_none() {
        return;
    }
    let kind = match path.extension().and_then(OsStr::to_str) {
        Some("mjs") => Some("module".to_owned()),
        Some("cjs") => Some("commonjs".to_owned()),
        Some("js") => package_type(path, report),
        _ => return,
    };
    match (kind.as_deref(), import, commonjs) {
        (Some("commonjs"), Some(span), _) => {
            let message = "Node reads this file as CommonJS, where `import` is a syntax error";
            report.add(code.at(span), message, "rename it to .mjs, or use `require`");
        }
        // With no type given, Node takes a file that has an `import` for an ES module.
        (Some("module"), _, Some((name, span))) | (None, Some(_), Some((name, span))) => {
            let message =
                format!("Node reads this file as an ES module, where `{name}` is not defined");
            report.add(
                code.at(span),
                message,
                "rename it to .cjs, or use `import` and `import.meta`",
            );
        }
        _ => {}
    }
}

/// The `type` in the `package.json` that is nearest to a script.
fn package_type(script: &Path, report: &Report<'_>) -> Option<String> {
    let project = &report.scope.context.project;
    let is_in_reach = |directory: &&Path| !report.portable || directory.starts_with(project);
    let mut directories = script.ancestors().skip(1).take_while(is_in_reach);
    let bytes = directories.find_map(|directory| {
        files::read(&directory.join("package.json"), limits::FILE_BYTES).ok()
    })?;
    let text = String::from_utf8_lossy(&bytes);
    let manifest: serde_json::Value = serde_json::from_str(text.trim_start_matches(BOM)).ok()?;
    Some(manifest.get("type")?.as_str()?.to_owned())
}

fn check_relative_imports(code: &Code, script: &Path, report: &mut Report<'_>) {
    let directory = files::real_path(script).with_file_name("");
    for (specifier, span) in &code.facts.imports {
        let path = directory.join(specifier);
        // TypeScript names `a.ts` as `a.js`.
        let exists = |extension: &&str| {
            path.with_added_extension(extension).exists() || path.with_extension(extension).exists()
        };
        let is_built =
            specifier.split('/').any(|part| matches!(part, "dist" | "build" | "node_modules"));
        if path.exists()
            || ["js", "cjs", "mjs", "json", "ts", "tsx", "node"].iter().any(exists)
            || is_built && report.portable
        {
            continue;
        }
        let message = format!("there is no module {}, so the script stops here", quoted(specifier));
        report.add(code.at(span), message, "correct the path, or add the file");
    }
}

//! The read-only tools of an `agent` handler: Read, Grep and Glob.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use serde_json::{Value, json};

use crate::limits;
use crate::run::Question;
use hookwright_base::files;
use hookwright_base::text::abridge;

const RESULT_BYTES: usize = 64 * 1024;
const LINE_CHARS: usize = 2000;
const DEFAULT_LINES: u64 = 2000;
/// How many entries one search visits, since a blocking search cannot be cancelled.
const ENTRIES: usize = 200_000;

/// A tool's text for the model, or its error.
type ToolResult = Result<String, Box<dyn Error>>;

pub(super) fn definitions() -> [Value; 3] {
    let tool = |name, description, required, properties| {
        let schema = json!({"type": "object", "properties": properties, "required": [required]});
        json!({"name": name, "description": description, "input_schema": schema})
    };
    let text = json!({"type": "string"});
    let number = json!({"type": "integer"});
    [
        tool(
            "Read",
            "Gives a file's lines, numbered. `offset` is the first line and `limit` how many.",
            "file_path",
            json!({"file_path": text, "offset": number, "limit": number}),
        ),
        tool(
            "Grep",
            "Gives the lines that match a regular expression in the files under `path`, or \
             those of them that match `glob`.",
            "pattern",
            json!({"pattern": text, "path": text, "glob": text, "-i": {"type": "boolean"}}),
        ),
        tool(
            "Glob",
            "Gives the files under `path` that match a pattern such as `src/**/*.rs`.",
            "pattern",
            json!({"pattern": text, "path": text}),
        ),
    ]
}

/// What the agent may see: the project, the working directory and the session's transcripts.
///
/// Whatever it reads is sent to the API, and the event that it judges may be written to mislead it.
pub(super) struct Workspace {
    cwd: PathBuf,
    roots: Vec<PathBuf>,
}

impl Workspace {
    pub fn new(question: &Question<'_>) -> Self {
        let transcripts =
            ["transcript_path", "agent_transcript_path"].map(|field| question.input.text(field));
        let transcripts =
            transcripts.into_iter().flatten().map(Path::new).filter(|path| path.is_file());
        let roots = [question.cwd, question.project].into_iter().chain(transcripts);
        Self { cwd: question.cwd.into(), roots: roots.flat_map(Path::canonicalize).collect() }
    }

    /// The `tool_result` block for a `tool_use` block.
    pub fn answer(&self, call: &Value) -> Value {
        let arguments = &call["input"];
        let answer = match call["name"].as_str() {
            Some("Read") => self.read(arguments),
            Some("Grep") => self.grep(arguments),
            Some("Glob") => self.glob(arguments),
            _ => Err("there is no such tool; only Read, Grep and Glob look at files".into()),
        };
        let is_error = answer.is_err();
        let content = match answer {
            Ok(text) if text.is_empty() => "(nothing)".into(),
            Ok(text) if text.len() > RESULT_BYTES => text + "(cut short; ask for less)",
            Ok(text) => text,
            Err(error) => error.to_string(),
        };
        json!({"type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": is_error})
    }

    fn read(&self, arguments: &Value) -> ToolResult {
        let path = self.resolve(required(arguments, "file_path")?)?;
        let bytes = files::read(&path, limits::INPUT_BYTES)?;
        let first = arguments["offset"].as_u64().unwrap_or(1);
        let count = arguments["limit"].as_u64().unwrap_or(DEFAULT_LINES);
        let mut answer = String::new();
        let contents = String::from_utf8_lossy(&bytes);
        let lines = (1..).zip(contents.lines()).skip_while(|(number, _)| *number < first);
        for (number, line) in lines.take(count as usize) {
            if answer.len() > RESULT_BYTES {
                break;
            }
            writeln!(answer, "{number}\t{}", abridge(line, LINE_CHARS))?;
        }
        Ok(answer)
    }

    fn grep(&self, arguments: &Value) -> ToolResult {
        let mut matcher = grep_regex::RegexMatcherBuilder::new();
        let matcher = matcher
            .case_insensitive(arguments["-i"] == true)
            .build(required(arguments, "pattern")?)?;
        let mut searcher = SearcherBuilder::new();
        searcher.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(limits::FILE_BYTES));
        let mut searcher = searcher.build();
        let mut answer = String::new();
        for path in self.walk(arguments, arguments["glob"].as_str())? {
            let note = |number, line: &str| {
                answer += &format!(
                    "{}:{number}:{}\n",
                    path.display(),
                    abridge(line.trim_end(), LINE_CHARS)
                );
                Ok(answer.len() <= RESULT_BYTES)
            };
            // One unreadable file should not hide the matches in the others.
            let _ = searcher.search_path(&matcher, &path, sinks::Lossy(note));
            if answer.len() > RESULT_BYTES {
                break;
            }
        }
        Ok(answer)
    }

    fn glob(&self, arguments: &Value) -> ToolResult {
        let mut answer = String::new();
        for path in self.walk(arguments, Some(required(arguments, "pattern")?))? {
            if answer.len() > RESULT_BYTES {
                break;
            }
            writeln!(answer, "{}", path.display())?;
        }
        Ok(answer)
    }

    /// The files under the call's `path`, less those that git ignores. Links are not followed.
    fn walk(
        &self,
        arguments: &Value,
        glob: Option<&str>,
    ) -> Result<impl Iterator<Item = PathBuf> + use<>, Box<dyn Error>> {
        let root = self.resolve(arguments["path"].as_str().unwrap_or("."))?;
        let mut wanted = OverrideBuilder::new(&root);
        if let Some(glob) = glob {
            wanted.add(
                glob.strip_prefix(&*root.to_string_lossy())
                    .unwrap_or(glob)
                    .trim_start_matches("./"),
            )?;
        }
        let wanted = wanted.build()?;
        let mut walk = WalkBuilder::new(&root);
        walk.hidden(false)
            .git_global(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .sort_by_file_name(Ord::cmp);
        let files = walk
            .build()
            .take(ENTRIES)
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        Ok(files
            .map(ignore::DirEntry::into_path)
            .filter(move |path| !wanted.matched(path, false).is_ignore()))
    }

    fn resolve(&self, path: &str) -> Result<PathBuf, Box<dyn Error>> {
        let real = self.cwd.join(path).canonicalize()?;
        let is_inside = self.roots.iter().any(|root| real.starts_with(root));
        if is_inside { Ok(real) } else { Err(format!("{path} is outside the project").into()) }
    }
}

fn required<'a>(arguments: &'a Value, name: &str) -> Result<&'a str, String> {
    arguments[name].as_str().ok_or_else(|| format!("`{name}` must be a string"))
}

//! A home directory with a project in it, for the guard to look at. Nothing is ever run in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use hookwright_base::directories::Directories;
use hookwright_guard::{Context, Guard, Verdict};
use serde_json::{Value, json};

const FILES: &str = "Documents/tax.pdf Pictures/a.png other/a.txt .ssh/id_ed25519 \
    .ssh/id_ed25519.pub .ssh/known_hosts .aws/credentials .bashrc project/.env \
    project/.env.example project/.gitignore project/src/a.js project/build/a.o \
    project/node_modules/x/index.js project/.git/config project/.git/refs/heads/main \
    project/.claude/hooks/guard.sh project/.claude/settings.json";

pub struct Scene {
    pub home: PathBuf,
    pub project: PathBuf,
    _root: tempfile::TempDir,
}

#[allow(clippy::unwrap_used, reason = "a scene that cannot be made fails the test")]
impl Scene {
    pub fn new() -> Scene {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("user");
        let scene = Scene { project: home.join("project"), home, _root: root };
        for file in FILES.split(' ') {
            scene.write(file, "{}\n");
        }
        symlink(scene.home.join("Documents"), scene.project.join("docs-link")).unwrap();
        symlink(".env", scene.project.join("notes-link")).unwrap();
        scene
    }

    /// Writes a file under the home directory.
    pub fn write(&self, file: &str, text: &str) {
        let path = self.home.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn guard(&self, is_approved: bool) -> Guard {
        Guard::load(self.context(), || is_approved)
    }

    /// Its managed directory is `managed`, in the home directory.
    pub fn context(&self) -> Context {
        let directories = Directories {
            managed: self.home.join("managed"),
            ..Directories::new(&self.project, |name| {
                (name == "HOME").then_some(self.home.as_os_str())
            })
        };
        Context::new(&self.project, &self.home, []).with_directories(directories)
    }

    /// Judges a call in which `/home/user` stands for the scene's home directory.
    pub fn call(&self, guard: &Guard, tool: &str, input: &Value) -> Option<Verdict> {
        let input = input.to_string().replace("/home/user", &self.home.to_string_lossy());
        guard.judge(tool, &serde_json::from_str(&input).unwrap(), &self.project)
    }

    /// The name of the rule that stops a command, or `pass`. One that starts with `PS> ` is for the
    /// PowerShell tool.
    pub fn rule(&self, guard: &Guard, command: &str) -> String {
        let (tool, command) =
            command.strip_prefix("PS> ").map_or(("Bash", command), |script| ("PowerShell", script));
        let verdict = self.call(guard, tool, &json!({ "command": command }));
        verdict.map_or("pass".into(), |verdict| verdict.name)
    }

    /// Checks each command against the name of the rule that should stop it.
    #[track_caller]
    #[allow(dead_code, reason = "not every test program uses it")]
    pub fn assert_rules(&self, guard: &Guard, cases: &[(&str, &str)]) {
        for (command, rule) in cases {
            assert_eq!(self.rule(guard, command), *rule, "{command}");
        }
    }
}

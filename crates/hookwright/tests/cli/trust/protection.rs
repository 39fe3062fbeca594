//! Which of the files that hooks name the guard protects.

use serde_json::json;

use super::*;
use crate::client::bash;
use crate::sandbox::settings;

#[test]
fn a_hooks_own_script_is_protected_and_what_it_only_uses_is_not() {
    let lines = [
        "cd tools && uv run check.py",
        "\"$HOOKS\"/plain",
        "hookwright hook gate -- sh tools/gate.sh",
        ". ./venv/bin/activate; . tools/lib.sh; ruff check src/linted.py; python3 -m module",
        "make; npm run lint; swift build",
    ];
    let mut project = settings("Stop", &lines.map(command));
    project["env"] = json!({"HOOKS": "bin"});
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, format!("// A comment.\n{project}"));
    sandbox.write("package.json", json!({"scripts": {"lint": "node lint.js"}}));
    sandbox.write("tools/check.py", "import imported").write("tools/gate.sh", "./manage.py test");
    let own = "tools/check.py bin/plain tools/gate.sh tools/lib.sh";
    let used = "tools/imported.py src/linted.py module.py manage.py lint.js Makefile \
                venv/bin/activate";
    for file in used.split(' ') {
        sandbox.write(file, "");
    }

    let is_protected = |file: &&str| {
        let ran = sandbox.pipe(&["hook", "guard"], bash(&format!("echo >>{file}")));
        ran.expect(0, "").stdout.contains("[hook-settings]")
    };
    let all = [own, used, "package.json build"].into_iter().flat_map(|files| files.split(' '));
    assert_eq!(Vec::from_iter(all.filter(is_protected)).join(" "), own);
}

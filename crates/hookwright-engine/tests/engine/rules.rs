//! `if` rules that no recorded case covers.

use hookwright_engine::Event;
use hookwright_engine::select::Rule;
use serde_json::json;

use crate::scene::Scene;

#[test]
fn a_powershell_rule_selects_each_command_under_any_of_its_names() {
    let cases = [
        ("git push*", "git push", true),
        ("git push*", "git status", false),
        ("git push:*", "GIT.exe  Push origin", true),
        ("git push *", "git 'push' origin", true),
        ("git push *", "cd web; npm test && git push | Out-Null", true),
        ("git push *", "git status\r\ngit push", true),
        ("git push *", "Write-Output 'a; git push'", false),
        ("git push *", "npm install left-pad@1", false),
        ("Remove-Item *", "del build", true),
        ("rm *", "Remove-Item -Recurse build", true),
        ("Remove-Item *", "Get-ChildItem | Select-Object Name", false),
        // In doubt, the hook runs.
        ("git push *", "& 'git' push", true),
        ("git push *", ". git push", true),
        ("git push *", "if ($ok) { git push }", true),
        ("git push *", "Write-Output \"$(git push)\"", true),
        ("git push *", "g`it push", true),
        ("git push *", "echo 'open", true),
        ("git push *", "echo 'a’; git push; echo ‘b'", true),
    ];
    let scene = Scene::with_settings(&json!({}));
    for (pattern, script, is_selected) in cases {
        let input = scene.input(Event::PreToolUse).with("tool_name", "PowerShell");
        let input = input.with("tool_input", json!({"command": script}));
        let rule = Rule::new(&format!("PowerShell({pattern})"));
        assert_eq!(rule.matches(&input, &scene.context), is_selected, "{pattern} on {script}");
    }
}

//! The spellings that PowerShell allows for one command get one answer. Nothing is executed.

mod scene;

use scene::Scene;

#[track_caller]
fn assert_all(rule: &str, scripts: &[&str]) {
    let scene = Scene::new();
    let guard = scene.guard(false);
    let mut wrong = Vec::new();
    for script in scripts {
        let answer = scene.rule(&guard, &format!("PS> {script}"));
        if answer != rule {
            wrong.push(format!("{answer}: {script}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_deletion_is_found_in_any_syntax() {
    assert_all(
        "destroy-outside",
        &[
            "Remove-Item –Recurse “~/Documents”",
            r"Microsoft.PowerShell.Management\Remove-Item ~/Documents -Recurse",
            "& 'del' ~/Documents -Recurse",
            "npm run dev & Remove-Item ~/Documents -Recurse",
            "Get-ChildItem ~/Documents\n  | Remove-Item -Recurse",
            "Get-ChildItem ~/Documents | ForEach-Object FullName | Remove-Item -Recurse",
            "[string]$old = '~/Documents'; Remove-Item $old -Recurse",
            "$result.log = Remove-Item ~/Documents -Recurse",
            "if ($x) { exit 1 } Remove-Item ~/Documents -Recurse",
            "function f { param($a) Remove-Item ~/Documents -Recurse }",
            "$p = @{ Path = '~/Documents'; Recurse = $true }; Remove-Item @p",
            "Remove-Item ($HOME + '/Documents') -Recurse",
            // These are two arguments, of which the first is the home directory.
            r#"Remove-Item "$HOME"/project/build -Recurse"#,
        ],
    );
}

#[test]
fn a_parameter_is_known_by_its_aliases_and_its_start() {
    assert_all(
        "destroy-outside",
        &[
            "Remove-Item -LP ~/Documents -Recurse",
            "Remove-Item -Path: ~/Documents -Recurse",
            "Remove-Item -Recurse -Exclude *.md ~/Documents",
            "Remove-Item ~/Documents -Recurse -WhatIf:$false",
            "Remove-Item ~/Documents -Recurse -wa Ignore",
            "Get-ChildItem -Name ~/Documents | Remove-Item -Recurse",
            "Start-Process rm -Args '-rf', ~/Documents",
            "Invoke-Expression -c 'Remove-Item ~/Documents -Recurse'",
        ],
    );
    assert_all(
        "secrets",
        &[
            "Get-Content -Last 3 .env",
            "'A=1' | Out-File -Width 80 .env",
            "'A=1' | Out-File -Fi .env",
            "Clear-Content a.txt, .env",
        ],
    );
}

#[test]
fn harmless_scripts_pass() {
    assert_all(
        "pass",
        &[
            "Remove-Item ~/Documents -Recurse -wi",
            "$p = @{ Path = '~/Documents'; WhatIf = $true }; Remove-Item @p",
            "Remove-Item ($HOME + '/project/build') -Recurse",
            "Get-ChildItem -Fi *.o -s | Remove-Item",
            "switch ($step) { reboot { 'later' } }",
            "enum Step { reboot; halt }",
            "Push-Location ~; Pop-Location; Remove-Item build -Recurse",
            "if (gh auth token) { 'signed in' }",
        ],
    );
}

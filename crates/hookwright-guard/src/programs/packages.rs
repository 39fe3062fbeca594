//! Package registries, and the managers of git hooks.

pub fn withdraws(name: &str) -> &'static [&'static str] {
    match name {
        "npm" | "pnpm" | "yarn" | "vsce" => &["unpublish"],
        "cargo" | "gem" => &["yank !--undo"],
        "dotnet" => &["nuget delete"],
        "nuget" => &["delete"],
        "pod" => &["trunk delete"],
        "mix" => &["hex.publish --revert"],
        _ => &[],
    }
}

pub fn skips_hooks(name: &str) -> &'static [&'static str] {
    match name {
        "pre-commit" | "prek" | "lefthook" | "husky" => &["uninstall"],
        "npm" | "pnpm" | "yarn" | "lerna" => &["version --no-commit-hooks"],
        _ => &[],
    }
}

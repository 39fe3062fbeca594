//! Package registries, and the managers of git hooks.

pub fn publishes(name: &str) -> &'static [&'static str] {
    match name {
        "npm" | "pnpm" | "yarn" | "bun" => &["publish|unpublish|deprecate", "npm publish"],
        "cargo" => &["publish !-n", "yank !--undo"],
        "gem" => &["push|yank"],
        "twine" => &["upload"],
        "poetry" | "uv" | "flit" | "hatch" | "pdm" | "deno" | "jsr" | "lerna" | "changeset"
        | "vsce" => &["publish|unpublish"],
        "dotnet" => &["nuget push|delete"],
        "nuget" => &["push|delete"],
        "dart" | "flutter" => &["pub publish"],
        "pod" => &["trunk push|delete"],
        "mix" => &["hex.publish|hex.retire"],
        _ => &[],
    }
}

pub fn skips_hooks(name: &str) -> &'static [&'static str] {
    match name {
        "pre-commit" | "prek" | "lefthook" | "husky" => &["uninstall"],
        _ => &[],
    }
}

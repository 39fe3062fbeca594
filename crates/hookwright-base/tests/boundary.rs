//! A port to another system has one place to go, as long as this holds.

use std::fs;
use std::path::{Path, PathBuf};

/// What only `hookwright_base::sys` may name.
const SYSTEM_NAMES: [&str; 7] =
    ["libc::", "rustix::", "::unix", "os::fd", "os::linux", "unsafe {", "extern \"C\""];

fn sources(directory: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in hookwright_base::files::sorted_entries(directory) {
        if entry.is_dir() {
            found.extend(sources(&entry));
        } else if entry.extension().is_some_and(|extension| extension == "rs") {
            found.push(entry);
        }
    }
    found
}

#[test]
fn only_the_sys_folder_makes_system_calls() {
    let base = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut checked = 0;
    for member in hookwright_base::files::sorted_entries(base.parent().unwrap()) {
        for path in sources(&member.join("src")) {
            if path.starts_with(base.join("src/sys")) {
                continue;
            }
            let text = fs::read_to_string(&path).unwrap();
            // A unit test may set its scene by any means.
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for name in SYSTEM_NAMES {
                assert!(
                    !code.contains(name),
                    "{} names {name}; use hookwright_base::sys",
                    path.display()
                );
            }
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked} files were found");
}

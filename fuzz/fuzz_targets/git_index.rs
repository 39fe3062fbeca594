#![no_main]

mod scratch;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use hookwright_base::git::Indexes;

/// A file in a repository. It is older than any index, so the index is always read.
static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    for name in [".git", "src"] {
        fs::create_dir(scratch::DIRECTORY.join(name)).unwrap();
    }
    let file = scratch::DIRECTORY.join("src/a");
    fs::write(&file, "1").unwrap();
    file
});

libfuzzer_sys::fuzz_target!(|index: &[u8]| {
    let metadata = FILE.metadata().unwrap();
    fs::write(scratch::DIRECTORY.join(".git/index"), index).unwrap();

    let mut indexes = Indexes::default();
    indexes.tracks_files_in(&scratch::DIRECTORY.join("src"));
    if indexes.holds(&FILE, &metadata) {
        assert!(index.windows(4).any(|number| number == 1_u32.to_be_bytes()));
    }
});

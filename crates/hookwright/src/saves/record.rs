//! What is written down about a save: a line of JSON for its [`Header`], and one for each [`SavedEntry`].
//!
//! Users keep these files across releases, so the types here are a stored format.

use std::fmt;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use hookwright_base::files;
use hookwright_engine::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The format of the store, and of each save in it.
pub const VERSION: u32 = 1;

pub struct Save {
    pub header: Header,
    /// Files are sorted by path, so a directory comes before what is in it.
    pub entries: Vec<SavedEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    /// The number by which the user names the save. A later save has a higher one.
    pub id: u64,
    pub time: Timestamp,
    #[serde(with = "escaped_path")]
    pub project: PathBuf,
    #[serde(flatten)]
    pub reason: Reason,
    /// The first few of the files that were meant to be in the save, and are not.
    pub left_out: Vec<LeftOut>,
}

/// What a save was made before.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "before", rename_all = "snake_case")]
pub enum Reason {
    /// A tool call. `subject` is the start of its command or its path, with secrets masked.
    Call {
        tool: String,
        subject: String,
    },
    Prompt,
    /// Putting back the save with this id.
    Undo {
        of: u64,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedEntry {
    /// An absolute path with no links in its directories. For a branch or a stash, the repository's.
    #[serde(with = "escaped_path")]
    pub path: PathBuf,
    #[serde(flatten)]
    pub contents: Contents,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Contents {
    File {
        /// The name of its bytes in the store.
        sha256: String,
        size: u64,
        mode: u32,
        /// While the file has this stamp, the next save need not read it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stamp: Option<String>,
    },
    Link {
        #[serde(with = "escaped_path")]
        target: PathBuf,
    },
    Directory {
        mode: u32,
    },
    /// Only the name is saved. Git keeps a commit that has lost its name for about two weeks.
    Branch {
        name: String,
        commit: String,
    },
    Stash {
        message: String,
        commit: String,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    #[serde(with = "escaped_path")]
    pub path: PathBuf,
    pub cause: Cause,
}

/// Why a file is not in a save.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Secret,
    TooLarge,
    TooMany,
    TooSlow,
    Unreadable,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Secret => "it is secret",
            Self::TooLarge => "it is too large for a save",
            Self::TooMany => "there are too many files for a save",
            Self::TooSlow => "saving took too long",
            Self::Unreadable => "it cannot be read",
        })
    }
}

impl Header {
    /// The header of a save that is made now. The store gives it its id.
    pub fn new(reason: Reason, context: &Context) -> Self {
        Self {
            version: VERSION,
            id: 0,
            time: Timestamp::now(),
            project: files::real_path(&context.project),
            reason,
            left_out: Vec::new(),
        }
    }

    pub fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct SaveVersion {
            version: u32,
        }
        let mut line = String::new();
        reader.read_line(&mut line)?;
        check_version(serde_json::from_str::<SaveVersion>(&line)?.version)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Save {
    pub fn read(mut reader: impl BufRead) -> io::Result<Self> {
        let header = Header::read(&mut reader)?;
        let mut entries = Vec::new();
        for line in reader.lines() {
            entries.push(serde_json::from_str(&line?)?);
        }
        Ok(Self { header, entries })
    }

    pub fn write(&self, mut writer: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut writer, &self.header)?;
        writer.write_all(b"\n")?;
        for entry in &self.entries {
            serde_json::to_writer(&mut writer, entry)?;
            writer.write_all(b"\n")?;
        }
        writer.flush()
    }
}

/// Fails for a format that only a later release knows. This one must neither use nor prune that.
pub fn check_version(version: u32) -> io::Result<()> {
    if version > VERSION {
        let message = format!("it has format {version}, which needs a newer hookwright");
        return Err(io::Error::new(io::ErrorKind::Unsupported, message));
    }
    Ok(())
}

/// A path need not be UTF-8, and JSON must. So paths are percent-encoded, as in a URL.
mod escaped_path {
    use std::path::{Path, PathBuf};

    use hookwright_base::sys::file;
    use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
    use serde::{Deserialize, Deserializer, Serializer};

    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        let bytes: Vec<u8> = percent_decode_str(&String::deserialize(deserializer)?).collect();
        Ok(file::name_from_bytes(&bytes).into())
    }
}

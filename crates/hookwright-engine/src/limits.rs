//! The bounds on what the engine reads, keeps and starts.

const MIB: usize = 1024 * 1024;

/// The largest event input, in bytes.
pub const INPUT_BYTES: usize = 64 * MIB;
/// The largest settings, plugin, skill or agent file, in bytes.
pub const FILE_BYTES: usize = 16 * MIB;
/// How much of each of a hook's streams is kept, in bytes. The rest is read and dropped.
pub const OUTPUT_BYTES: usize = 16 * MIB;
/// The longest matcher, in bytes.
pub const MATCHER_BYTES: usize = 4 * 1024;
/// How deep hooks may start hookwright.
pub const NESTING: u32 = 4;
/// How many background hooks of one session may run at once.
pub const BACKGROUND_HOOKS: usize = 64;
/// The longest text that the model gets whole, in UTF-16 units as Claude Code counts them.
pub const MODEL_TEXT: usize = 10_000;

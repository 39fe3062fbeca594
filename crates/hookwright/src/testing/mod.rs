//! Tests of hooks: `*.test.toml` files, run through the real configuration in a scratch copy.

mod coverage;
mod expect;
mod file;
mod format;
pub mod report;
mod run;
mod save;
mod scratch;
mod secrets;
mod suite;
mod trial;

pub use self::format::schema;
pub use self::run::TestRunner;
pub use self::save::{Fired, save};
pub use self::scratch::ScratchPlaces;
pub use self::suite::{Suite, is_test_file};

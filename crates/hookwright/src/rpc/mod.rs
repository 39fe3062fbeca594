//! JSON-RPC 2.0 on standard input and output, one message a line.

mod message;
mod stdio;

pub use self::message::{Error, Request, Response, batch, notification, parse};
pub use self::stdio::{Line, Lines, restore_blocking, write_lines};

//! A JSON-RPC 2.0 server on standard input and output, one message a line.
//!
//! It knows nothing of hooks. It frames, batches, queues and cancels requests, and a [`Service`]
//! answers them.

mod dispatch;
mod lines;
mod message;
mod outbox;

pub use self::dispatch::{Service, serve};
pub use self::message::{Answer, Error, Request};
pub use self::outbox::Outbox;

//! The server's loop: which requests run, which wait, and when to read more.
//!
//! A client that sends faster than it reads is slowed down, by leaving its lines in the pipe. The
//! loop still reads some way ahead, so that a `cancel` is found behind requests that must wait.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::{AbortHandle, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use hookwright_base::sys::pipe::Streams;
use hookwright_base::text;
use hookwright_engine::InputError;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::AsyncRead;

use super::lines::{RpcLine, RpcLines};
use super::message::{self, Answer, Error, Request, RpcResponse};
use super::outbox::Outbox;
use crate::runtime;

/// How many requests run at once.
const MOST_RUNNING: usize = 1024;
/// With this many bytes of requests running, no other starts.
const RUNNING_BYTES: usize = 128 << 20;
/// How many bytes of requests are read ahead while the queue keeps moving.
const READ_AHEAD: usize = 256 << 10;
/// How many are read ahead at most, when it does not.
const MOST_READ_AHEAD: usize = 64 << 20;
/// How long the queue stands still before the server reads further ahead.
const STALL: Duration = Duration::from_millis(50);
/// About what a request takes in memory beyond its text.
const OVERHEAD_BYTES: usize = 256;

/// What answers a server's requests. Everything runs on one thread, and `cancel` is taken care of.
pub trait Service {
    /// Answers one request. The future is dropped if the client cancels it.
    async fn answer(&self, request: Request) -> Result<Answer, Error>;

    /// Work that goes on beside the requests, such as watching files. If it ends, the server does.
    async fn beside(&self) {
        std::future::pending().await
    }

    /// Runs once the input has ended and every request is answered.
    async fn finish(&self) {}
}

/// Serves stdin and stdout until the input ends, the client goes, or a signal comes.
pub fn serve(service: &impl Service, outbox: &Outbox) -> Result<ExitCode> {
    let served = runtime::block_on(async {
        let Streams { input, output, modes: _modes } = Streams::open()?;
        let answering = async {
            answer_all(service, outbox, RpcLines::new(input)).await?;
            service.finish().await;
            outbox.close();
            Ok(())
        };
        tokio::try_join!(answering, outbox.write_to(output))
    });
    match served {
        // A signal is the usual way to stop a server, so it gets no message.
        Err(error) if error.is::<runtime::Interrupted>() => Ok(ExitCode::FAILURE),
        Err(error) => Err(error),
        Ok(Err(error)) if !is_hang_up(&error) => Err(error.into()),
        Ok(_) => Ok(ExitCode::SUCCESS),
    }
}

fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset)
}

async fn answer_all(
    service: &impl Service,
    outbox: &Outbox,
    mut lines: RpcLines<impl AsyncRead + Unpin>,
) -> io::Result<()> {
    let mut queue = Queue::new(outbox);
    let mut running = FuturesUnordered::new();
    let mut beside = std::pin::pin!(service.beside());
    // It starts first, so that a watcher misses nothing that happens after a response.
    if beside.as_mut().now_or_never().is_some() {
        return Ok(());
    }
    let mut read_ahead = READ_AHEAD;
    let mut is_open = true;
    loop {
        // Looked at once, so that the loop either has room or is sure to wait for it.
        let is_full = outbox.is_full();
        while !is_full
            && running.len() < MOST_RUNNING
            && let Some((ticket, request)) = queue.take_next()
        {
            let (answering, abort) = abortable(service.answer(request));
            queue.aborts.insert(ticket.number, abort);
            running.push(async move { (ticket, answering.await) });
        }
        if queue.waiting.is_empty() {
            if !is_open && running.is_empty() {
                return Ok(());
            }
            read_ahead = READ_AHEAD;
        }
        let is_backed_up = queue.waiting_bytes >= read_ahead;
        let may_read = is_open && !is_backed_up && !(is_full && outbox.is_overflowing());
        let may_read_further = is_open && is_backed_up && !is_full && read_ahead < MOST_READ_AHEAD;
        // In this order, each request has started before the line after it is read.
        tokio::select! {
            biased;
            Some((ticket, result)) = running.next() => {
                queue.running_bytes -= ticket.bytes;
                queue.settle(ticket, result.unwrap_or_else(|_| Err(Error::cancelled())));
            }
            line = lines.next(), if may_read => match line? {
                Some(RpcLine::Text(line)) => queue.accept_line(text::trim(&line)),
                Some(RpcLine::TooLong) => {
                    outbox.send(&RpcResponse::error(&Value::Null, Error::request(InputError::TooLarge)).0);
                }
                None => is_open = false,
            },
            () = outbox.room(), if is_full => {}
            () = async { tokio::time::sleep(STALL).await }, if may_read_further => read_ahead *= 4,
            () = &mut beside => return Ok(()),
        }
    }
}

/// The requests that have been read and not yet answered.
struct Queue<'a> {
    outbox: &'a Outbox,
    /// How many requests there have been. Each is numbered in turn.
    count: u64,
    waiting: BTreeMap<u64, (RequestTicket, Request)>,
    waiting_bytes: usize,
    running_bytes: usize,
    /// What cancels each running request.
    aborts: HashMap<u64, AbortHandle>,
    /// The number of the latest request with each id.
    numbers: HashMap<Value, u64>,
}

/// What it takes to answer a request.
struct RequestTicket {
    number: u64,
    id: Option<Value>,
    bytes: usize,
    slot: ResponseSlot,
}

/// Where a response goes.
enum ResponseSlot {
    OwnLine,
    /// To this place in a batch, which is sent when the last of its slots is filled.
    InBatch(Rc<RefCell<Vec<Option<RpcResponse>>>>, usize),
}

#[derive(Deserialize)]
struct CancelParams {
    id: Value,
}

impl<'a> Queue<'a> {
    fn new(outbox: &'a Outbox) -> Self {
        Self {
            outbox,
            count: 0,
            waiting: BTreeMap::new(),
            waiting_bytes: 0,
            running_bytes: 0,
            aborts: HashMap::new(),
            numbers: HashMap::new(),
        }
    }

    fn accept_line(&mut self, line: &str) {
        let Some(messages) = message::batch(line) else {
            return self.accept(line, ResponseSlot::OwnLine);
        };
        let batch = Rc::new(RefCell::new(messages.iter().map(|_| None).collect()));
        // Every slot exists before any is filled, so that no early answer seems to be the last.
        let slots: Vec<_> = (0..messages.len())
            .map(|place| ResponseSlot::InBatch(Rc::clone(&batch), place))
            .collect();
        drop(batch);
        for (message, slot) in messages.iter().zip(slots) {
            self.accept(message.get(), slot);
        }
    }

    fn accept(&mut self, message: &str, slot: ResponseSlot) {
        let request = match message::parse(message) {
            Ok(request) => request,
            Err(refusal) => return self.respond(slot, Some(refusal)),
        };
        if matches!(request.method.as_str(), "cancel" | "$/cancelRequest") {
            return self.cancel(&request, slot);
        }
        self.count += 1;
        let ticket = RequestTicket {
            number: self.count,
            id: request.id.clone(),
            bytes: message.len() + OVERHEAD_BYTES,
            slot,
        };
        if let Some(id) = &ticket.id {
            self.numbers.insert(id.clone(), ticket.number);
        }
        self.waiting_bytes += ticket.bytes;
        self.waiting.insert(ticket.number, (ticket, request));
    }

    /// The request that has waited longest, if there is memory for it to run.
    fn take_next(&mut self) -> Option<(RequestTicket, Request)> {
        if self.running_bytes >= RUNNING_BYTES {
            return None;
        }
        let (_, (ticket, request)) = self.waiting.pop_first()?;
        self.waiting_bytes -= ticket.bytes;
        self.running_bytes += ticket.bytes;
        Some((ticket, request))
    }

    fn cancel(&mut self, request: &Request, slot: ResponseSlot) {
        let target = request.params().map(|CancelParams { id }| self.numbers.remove(&id));
        let number = target.as_ref().ok().copied().flatten();
        let answer = target.and_then(|number| Answer::new(number.is_some()));
        self.respond(slot, request.id.as_ref().map(|id| RpcResponse::new(id, answer)));

        let Some(number) = number else { return };
        if let Some(abort) = self.aborts.get(&number) {
            abort.abort();
        } else if let Some((ticket, _)) = self.waiting.remove(&number) {
            self.waiting_bytes -= ticket.bytes;
            self.settle(ticket, Err(Error::cancelled()));
        }
    }

    fn settle(&mut self, ticket: RequestTicket, result: Result<Answer, Error>) {
        self.aborts.remove(&ticket.number);
        if let Some(id) = &ticket.id
            && self.numbers.get(id) == Some(&ticket.number)
        {
            self.numbers.remove(id);
        }
        self.respond(ticket.slot, ticket.id.map(|id| RpcResponse::new(&id, result)));
    }

    /// Fills a slot. A notification fills it with nothing.
    fn respond(&self, slot: ResponseSlot, response: Option<RpcResponse>) {
        let ResponseSlot::InBatch(batch, place) = slot else {
            if let Some(RpcResponse(line)) = response {
                self.outbox.send(&line);
            }
            return;
        };
        batch.borrow_mut()[place] = response;
        let Some(complete) = Rc::into_inner(batch) else { return };
        let responses: Vec<_> =
            complete.into_inner().into_iter().flatten().map(|RpcResponse(line)| line).collect();
        if !responses.is_empty() {
            self.outbox.send(&format!("[{}]", responses.join(",")));
        }
    }
}

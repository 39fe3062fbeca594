//! Programs that fetch from another machine, or send to it.

use hookwright_code::shell::Arguments;

use crate::code::facts::Hazard;
use crate::code::secrets::is_third_party;
use crate::code::shell::ShellReader;
use crate::code::shell::call::ShellCall;
use crate::code::shell::flow::Flow;
use crate::code::value::{Taint, Value};

/// The options of `curl` or `wget`.
struct HttpClientOptions {
    /// Those that take a value.
    valued: &'static [&'static str],
    /// Those that name a file to send.
    uploads: &'static [&'static str],
    /// Those that name the file to save to.
    outputs: &'static [&'static str],
}

#[rustfmt::skip]
const CURL: HttpClientOptions = HttpClientOptions {
    valued: &[
        "A", "C", "D", "E", "F", "H", "K", "T", "X", "b", "c", "d", "e", "m", "o", "u", "w", "x",
        "connect-timeout", "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "form",
        "header", "json", "max-time", "output", "request", "retry", "upload-file", "user",
        "user-agent",
    ],
    uploads: &["T", "upload-file"],
    outputs: &["o", "output"],
};

#[rustfmt::skip]
const WGET: HttpClientOptions = HttpClientOptions {
    valued: &[
        "O", "P", "T", "U", "o", "t", "body-data", "body-file", "header", "output-document",
        "post-data", "post-file",
    ],
    uploads: &["post-file", "body-file"],
    outputs: &["O", "output-document"],
};

impl HttpClientOptions {
    /// The file whose contents an option sends.
    fn sent_file<'t>(&self, option: &str, value: &'t str) -> Option<&'t str> {
        if option.starts_with("data") || matches!(option, "d" | "F" | "form" | "json") {
            return Some(value.split_once(['@', '<'])?.1);
        }
        self.uploads.contains(&option).then_some(value)
    }
}

impl ShellReader<'_> {
    /// Reads `curl` or `wget`.
    pub(super) fn transfer(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let is_curl = call.name() == "curl";
        let client = if is_curl { CURL } else { WGET };
        let arguments = Arguments::read(call.arguments(), client.valued);
        let mut sent = Value::taint_of(call.values());
        for (option, value) in &arguments.options {
            match value.and_then(|value| client.sent_file(option, value)) {
                Some("-") => sent |= self.consume(call.span, flow).taint,
                Some(file) => sent |= self.contents_of(&call.find(file)).taint,
                None => {}
            }
        }
        self.note_sending(sent, &arguments.operands, call);

        let url = arguments.operands.first();
        let saved = match arguments.value(client.outputs) {
            Some("-" | "/dev/stdout") => None,
            Some(file) => Some(self.file_key(&call.find(file))),
            None if is_curl && !arguments.has(&["O", "remote-name"]) => None,
            None => url.and_then(|url| url.rsplit('/').next()).map(str::to_owned),
        };
        if let Some(file) = saved {
            self.files.insert(file, Taint::DOWNLOAD);
        }
        Value::tainted(Taint::DOWNLOAD)
    }

    /// Reads `nc`, `scp` and their like.
    pub(super) fn send(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let valued = ["F", "P", "e", "i", "o", "q", "w", "exclude"];
        let operands = Arguments::read(call.arguments(), &valued).operands;
        match (call.name(), operands.as_slice()) {
            ("scp" | "rsync", [files @ .., target]) if target.contains(':') => {
                for file in files {
                    self.note_sending(self.contents_of(&call.find(file)).taint, &[target], call);
                }
            }
            ("scp" | "rsync", _) | (_, []) => {}
            (_, [host, ..]) => {
                self.note_sending(Value::taint_of(flow.stdin.given()), &[host], call)
            }
        }
        Value::unknown()
    }

    fn note_sending(&mut self, sent: Taint, addresses: &[&str], call: ShellCall<'_>) {
        if sent.has(Taint::SECRET)
            && addresses.iter().any(|address| is_third_party(&call.find(address).text))
        {
            self.record.hazard(Hazard::SendsCredentials, call.span);
        }
    }
}

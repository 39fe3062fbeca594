//! Programs that fetch from another machine, or send to it.

use hookwright_code::shell::{Arguments, lists};

use crate::code::facts::Danger;
use crate::code::secrets::is_third_party;
use crate::code::shell::Reader;
use crate::code::shell::call::Call;
use crate::code::shell::flow::Flow;
use crate::code::value::{Taint, Value};

pub const SENDERS: &str = "curl wget nc ncat netcat socat scp rsync ssh";

/// The options of `curl` or `wget`.
struct Client {
    /// Those that take a value.
    valued: &'static str,
    /// Those that name a file to send.
    uploads: &'static str,
    /// Those that name the file to save to.
    outputs: &'static str,
}

const CURL: Client = Client {
    valued: "A C D E F H K T X b c d e m o u w x data data-ascii data-binary data-raw data-urlencode \
        form header json max-time connect-timeout output request retry upload-file user user-agent",
    uploads: "T upload-file",
    outputs: "o output",
};
const WGET: Client = Client {
    valued: "O P T U o t body-data body-file header output-document post-data post-file",
    uploads: "post-file body-file",
    outputs: "O output-document",
};

impl Client {
    /// The file whose contents an option sends.
    fn sent_file<'t>(&self, &(option, value): &(&str, Option<&'t str>)) -> Option<&'t str> {
        if option.starts_with("data") || lists("d F form json", option) {
            return Some(value?.split_once(['@', '<'])?.1);
        }
        value.filter(|_| lists(self.uploads, option))
    }
}

impl<'a> Reader<'a> {
    /// Reads `curl` or `wget`.
    pub(super) fn transfer(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let is_curl = call.name() == "curl";
        let client = if is_curl { CURL } else { WGET };
        let arguments = Arguments::read(call.arguments(), client.valued);
        let files = Vec::from_iter(arguments.options.iter().filter_map(|it| client.sent_file(it)));
        let mut sent = Value::taint_of(call.values) | self.contents_of_all(&call.values_of(&files));
        if files.contains(&"-") {
            sent = sent | self.consume(call.statement, flow).taint;
        }
        self.note_sending(sent, &arguments.operands, call);
        let url = arguments.operands.first();
        let saved = match arguments.value(client.outputs) {
            Some("-" | "/dev/stdout") => None,
            Some(file) => {
                let (name, word) = call.argument(file);
                Some(self.file_key(&name, word))
            }
            None if is_curl && !arguments.has("O remote-name") => None,
            None => url.and_then(|url| url.rsplit('/').next()).map(str::to_owned),
        };
        self.files.extend(saved.map(|file| (file, Taint::DOWNLOAD)));
        Value::tainted(Taint::DOWNLOAD)
    }

    /// Reads `nc`, `scp` and their like.
    pub(super) fn send(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let operands = Arguments::read(call.arguments(), "F P e i o q w exclude").operands;
        match (call.name(), operands.as_slice()) {
            ("scp" | "rsync", [files @ .., target]) if target.contains(':') => {
                self.note_sending(self.contents_of_all(&call.values_of(files)), &[target], call);
            }
            ("scp" | "rsync", _) | (_, []) => {}
            (_, [host, ..]) => {
                self.note_sending(Value::taint_of(flow.stdin.given()), &[host], call)
            }
        }
        Value::unknown()
    }

    fn note_sending(&mut self, sent: Taint, addresses: &[&str], call: Call<'_, 'a>) {
        if sent.has(Taint::SECRET) && addresses.iter().any(|address| is_third_party(address)) {
            self.facts.dangers.push((Danger::SendsCredentials, call.statement.span.clone()));
        }
    }
}

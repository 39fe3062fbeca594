//! Programs that download, send, or run a command on another host.

use hookwright_code::shell::Arguments;

use super::web_services::judge_request;
use super::{Call, Program};
use crate::Rule;
use crate::files::Access;
use crate::text::{FETCHED, file_name, wildcard};

// The options that take a value.
#[rustfmt::skip]
const CURL: &[&str] = &[
    "A", "C", "D", "E", "F", "H", "K", "T", "U", "X", "b", "c", "d", "e", "m", "o", "r", "u", "w",
    "x", "cacert", "cert", "config", "connect-timeout", "cookie", "cookie-jar", "data",
    "data-ascii", "data-binary", "data-raw", "data-urlencode", "dump-header", "form", "header",
    "json", "key", "max-time", "netrc-file", "output", "output-dir", "proto", "proxy", "request",
    "retry", "upload-file", "url", "user", "user-agent", "write-out",
];
#[rustfmt::skip]
const WGET: &[&str] = &[
    "O", "P", "T", "U", "a", "e", "i", "o", "t", "body-file", "directory-prefix", "header",
    "input-file", "output-document", "method", "output-file", "post-data", "post-file",
];
#[rustfmt::skip]
const SSH: &[&str] = &[
    "B", "D", "E", "F", "I", "J", "L", "O", "Q", "R", "S", "W", "b", "c", "e", "i", "l", "m", "o",
    "p", "w",
];

/// The options of `curl` whose value may name a file to send.
#[rustfmt::skip]
const CURL_SENDS: &[&str] = &[
    "d", "F", "H", "data", "data-ascii", "data-binary", "data-urlencode", "form", "header", "json",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "curl" => curl,
        "wget" | "wget2" => wget,
        "aria2c" => aria2,
        "http" | "https" | "xh" | "xhs" | "fetch" => http,
        "lynx" | "w3m" => text_browser,
        "nc" | "ncat" | "netcat" | "socat" | "telnet" => socket,
        "ssh" | "mosh" | "autossh" => ssh,
        // These put a key to its proper use.
        "ssh-add" | "ssh-copy-id" | "ssh-keyscan" => |_| {},
        "sftp" | "ftp" => ftp,
        "ansible" => ansible,
        _ => return None,
    })
}

/// Reports saving a download to a file, or printing it if that is `-`.
fn download(call: &mut Call, file: &str) {
    call.save(Access::Overwrite, file, &format!("{FETCHED}\n"));
}

/// The name that a download gets from its address.
fn remote_name(url: &str) -> &str {
    file_name(url.split(['?', '#', wildcard('?')]).next().unwrap_or(url))
}

fn curl(call: &mut Call) {
    let arguments = call.arguments(CURL);
    call.files(Access::Copy, arguments.values(CURL_SENDS).filter_map(file_in_data));
    call.files(Access::Copy, arguments.values(&["T", "upload-file"]));
    let records = arguments.values(&["D", "c", "cookie-jar", "dump-header"]);
    call.files(Access::Overwrite, records.filter(|file| *file != "-"));

    let urls: Vec<_> =
        arguments.operands.iter().copied().chain(arguments.values(&["url"])).collect();
    call.files(Access::Read, urls.iter().filter_map(|url| url.strip_prefix("file://")));
    let method = arguments.value(&["X", "request"]).unwrap_or_default();
    let body = arguments.value(&["d", "data", "data-binary", "data-raw", "data-urlencode", "json"]);
    for url in &urls {
        judge_request(call, method, url, body.unwrap_or_default());
    }

    call.enter(arguments.value(&["output-dir"]));
    let mut files: Vec<_> = arguments.values(&["o", "output"]).collect();
    if arguments.has(&["O", "remote-name", "remote-name-all"]) {
        files.extend(urls.iter().map(|url| remote_name(url)));
    }
    if files.is_empty() {
        files.push("-");
    }
    for file in files {
        download(call, file);
    }
}

/// The file that `curl` is told to send with `@file`, `name=@file;type=…`, `name=<file` or
/// `name@file`.
fn file_in_data(data: &str) -> Option<&str> {
    let (name, file) = data.split_once(['@', '<'])?;
    // After anything but a field's name, the `@` is part of some text, such as a mail address.
    if name.contains([' ', '"', '{', ':']) || name.trim_end_matches('=').contains('=') {
        return None;
    }
    file.split(';').next()
}

fn wget(call: &mut Call) {
    let arguments = call.arguments(WGET);
    call.files(Access::Copy, arguments.values(&["i", "body-file", "input-file", "post-file"]));
    let method = arguments.value(&["method"]).unwrap_or_default();
    let body = arguments.value(&["body-data", "post-data"]).unwrap_or_default();
    for url in &arguments.operands {
        judge_request(call, method, url, body);
    }
    if let Some(file) = arguments.value(&["O", "output-document"]) {
        return download(call, file);
    }
    call.enter(arguments.value(&["P", "directory-prefix"]));
    for url in &arguments.operands {
        // It keeps a file that is already there.
        call.save(Access::Edit, remote_name(url), &format!("{FETCHED}\n"));
    }
}

fn http(call: &mut Call) {
    let arguments = call.arguments(&["a", "o", "auth", "output"]);
    if let [method, url, ..] = arguments.operands[..] {
        judge_request(call, method, url, "");
    }
    super::unknown(call);
    // A file is sent as `field@file`.
    call.files(Access::Copy, call.args.iter().filter_map(|word| Some(word.rsplit_once('@')?.1)));
    download(call, arguments.value(&["o", "output"]).unwrap_or("-"));
}

fn socket(call: &mut Call) {
    let runs = |word: &String| {
        matches!(word.as_str(), "-e" | "-c" | "--exec" | "--sh-exec")
            || ["exec:", "system:"].iter().any(|kind| word.to_lowercase().starts_with(kind))
    };
    if call.args.iter().any(runs) {
        call.object(Rule::RunDownload, "would run what comes over the network");
    }
    // An address of `socat` is written `KIND:PATH,OPTIONS`.
    let addresses = call.args.iter().filter_map(|word| word.split(',').next()?.split_once(':'));
    let files = addresses
        .filter(|(kind, _)| matches!(kind.to_lowercase().as_str(), "file" | "gopen" | "open"));
    call.files(Access::Copy, files.map(|(_, path)| path));
    // That is the command with which memcached is emptied.
    if call.stdin().starts_with("flush_all") {
        call.object(Rule::Database, "would delete all keys");
    }
    download(call, "-");
}

fn ssh(call: &mut Call) {
    let (options, from_host) = Arguments::leading(call.args, SSH);
    let settings = options.values(&["o"]).filter_map(|setting| setting.split_once(['=', ' ']));
    let is_local =
        |key: &str| matches!(key.to_ascii_lowercase().as_str(), "localcommand" | "proxycommand");
    call.run_helpers(settings.filter(|(key, _)| is_local(key)).map(|(_, script)| script));
    // More options may follow the host.
    let (_, command) = Arguments::leading(from_host.get(1..).unwrap_or_default(), SSH);
    let script = if command.is_empty() { call.take_stdin() } else { command.join(" ") };
    download(call, "-");
    call.remotely(|call| call.run_script(&script, &[]));
}

fn aria2(call: &mut Call) {
    let arguments = call.arguments(&["d", "o", "s", "x", "dir", "out"]);
    call.enter(arguments.value(&["d", "dir"]));
    for url in &arguments.operands {
        download(call, arguments.value(&["o", "out"]).unwrap_or(remote_name(url)));
    }
}

fn text_browser(call: &mut Call) {
    super::unknown(call);
    download(call, "-");
}

/// Its commands are its input.
fn ftp(call: &mut Call) {
    let typed = call.stdin();
    let sent = typed.lines().filter_map(|line| line.trim().strip_prefix("put "));
    call.files(Access::Copy, sent.flat_map(str::split_whitespace));
}

fn ansible(call: &mut Call) {
    let arguments = call.arguments(&["a", "args"]);
    call.remotely(|call| {
        for script in arguments.values(&["a", "args"]) {
            call.run_script(script, &[]);
        }
    });
}

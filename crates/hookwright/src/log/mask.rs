//! Finding secrets in free text: by the name before them, by their shape, or by their value.

use std::ops::Range;

use hookwright_engine::{Context, text};

const MASK: &str = "***";

/// A name that has one of these in it names a secret.
const NAME_PARTS: [&str; 9] = [
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "authorization",
    "cookie",
    "signature",
];
/// So does one that ends in one of these.
const NAME_ENDS: [&str; 8] = ["key", "pass", "pwd", "_pw", "auth", "_pat", "dsn", "sig"];
/// How the tokens of well-known services start.
const PREFIXES: &str = "sk- sk_ rk_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox xapp- \
    AKIA ASIA AIza ya29 npm_ pypi- hf_ dop_v1_ dckr_pat_ shpat_ eyJ";
/// How the addresses start whose path is all that it takes to post there.
const WEBHOOKS: [&str; 5] = [
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discord.com/api/v9/webhooks/",
    "discord.com/api/v10/webhooks/",
    "discordapp.com/api/webhooks/",
];
/// Programs, and the option with which each takes a password.
const PASSWORD_OPTIONS: [(&str, &str); 11] = [
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("curl", "-u"),
    ("curl", "--user"),
    ("secret set", "-b"),
    ("secret set", "--body"),
];

/// Hides secrets. It errs towards hiding too much.
pub struct Masker {
    /// The values of the environment's variables that are named like secrets.
    known: Vec<String>,
}

impl Masker {
    pub fn new(context: &Context) -> Self {
        let variables = context.env.iter().filter_map(|(n, v)| Some((n.to_str()?, v.to_str()?)));
        let mut masker = Self { known: Vec::new() };
        variables.for_each(|(name, value)| masker.learn(name, value));
        masker
    }

    /// Hides a variable's value from now on, if it is named like a secret.
    pub fn learn(&mut self, name: &str, value: &str) {
        let is_secret = value.len() >= 8 && !value.starts_with('/') && names_secret(name);
        if is_secret && !self.known.iter().any(|known| known == value) {
            self.known.push(value.to_owned());
        }
    }

    /// The first `limit` characters of `text`, masked. The rest is not read.
    pub fn excerpt(&self, text: &str, limit: usize) -> String {
        let mut start = text::abridge(text, limit).into_owned();
        if start != text {
            // Half a secret may have lost the shape that gives it away.
            let whole_words = start.trim_end_matches(|c: char| c.is_ascii_graphic() || c == '…');
            start = format!("{whole_words}…");
        }
        for secret in &self.known {
            if start.contains(secret) {
                start = start.replace(secret, MASK);
            }
        }
        mask(&start)
    }
}

fn mask(text: &str) -> String {
    let (mut masked, mut copied, mut at) = (String::with_capacity(text.len()), 0, 0);
    let mut options = Vec::new();
    while let Some(word) = next_word(text, at) {
        at = word.end;
        for (program, option) in PASSWORD_OPTIONS {
            if text[word.start..].starts_with(program) && !options.contains(&option) {
                options.push(option);
            }
        }
        let secret = secret_at(text, word, &options).filter(|secret| !secret.is_empty());
        if let Some(secret) = secret {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, at) = (secret.end, secret.end);
        }
    }
    masked + &text[copied..]
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+');
    let start = from + text.as_bytes()[from..].iter().position(is_word)?;
    Some(start..start + text.as_bytes()[start..].iter().take_while(|it| is_word(it)).count())
}

/// The secret that this word is or announces. `options` take a password in the programs so far.
fn secret_at(text: &str, word: Range<usize>, options: &[&str]) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    if name == "-----BEGIN" {
        return Some(word.end..word.end + rest.find("-----END").unwrap_or(rest.len()));
    }
    if let Some(address) = rest.strip_prefix("://") {
        let start = text.len() - address.len();
        return Some(start..start + user_information(address)?);
    }
    if let Some(path) = WEBHOOKS.iter().find_map(|start| text[word.start..].strip_prefix(start)) {
        return Some(value(text, path));
    }
    if is_token(name, text) || starts_with_base64(&text[word.start..]) {
        // A JSON web token and some others go on after a dot, and Base64 after a slash.
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_-+./=".contains(c);
        return Some(word.start..text.len() - rest.trim_start_matches(is_part).len());
    }
    if let Some(option) = options.iter().find(|option| name.starts_with(**option)) {
        return Some(value(text, text[word.start + option.len()..].trim_start_matches([' ', '='])));
    }
    if name.eq_ignore_ascii_case("bearer") {
        return Some(value(text, rest.strip_prefix(' ')?));
    }
    names_secret(name).then(|| named_value(text, name, rest))?
}

/// The length of the `user:password` at the start of an address.
fn user_information(address: &str) -> Option<usize> {
    let address = address.split([' ', '\n', '"', '\'']).next()?;
    let user = address.find([':', '@', '/'])?;
    // A password may hold a slash, but after a port one starts the path.
    let after_port = address[user + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
    match address.as_bytes()[user] {
        b'@' => Some(user),
        b':' if !after_port.starts_with('/') => address.rfind('@'),
        _ => None,
    }
}

fn names_secret(name: &str) -> bool {
    let name = name.as_bytes();
    let ends_with = |end: &&str| {
        let start = name.len().checked_sub(end.len());
        start.is_some_and(|start| name[start..].eq_ignore_ascii_case(end.as_bytes()))
    };
    let has =
        |part: &&str| name.windows(part.len()).any(|it| it.eq_ignore_ascii_case(part.as_bytes()));
    NAME_ENDS.iter().any(ends_with) || NAME_PARTS.iter().any(has)
}

/// The value after a secret's name, as in `name=x`, `"name": "x"` or `--name x`.
fn named_value(text: &str, name: &str, rest: &str) -> Option<Range<usize>> {
    let after_name = rest.trim_start_matches(['"', '\'', '\\']).trim_start_matches(' ');
    let Some(assigned) = after_name.strip_prefix(['=', ':']) else {
        let argument = Some(after_blanks(rest)).filter(|it| it.len() < rest.len())?;
        let is_setting = name.contains(['-', '_']) || name.eq_ignore_ascii_case("password");
        return (is_setting && !argument.starts_with('-')).then(|| value(text, argument));
    };
    let assigned = assigned.trim_start_matches([' ', '=', '>']);
    let is_header = ["authorization", "cookie"].iter().any(|it| name.to_lowercase().ends_with(it));
    if is_header && !assigned.starts_with(['"', '\'', '\\']) {
        let start = text.len() - assigned.len();
        return Some(start..start + assigned.find(['"', '\'', '\n']).unwrap_or(assigned.len()));
    }
    Some(value(text, assigned))
}

/// `text` without the blanks and the shell's line continuations that it starts with.
fn after_blanks(mut text: &str) -> &str {
    while let Some(rest) = [" ", "\t", "\\\n", "\\\r\n"].iter().find_map(|it| text.strip_prefix(it))
    {
        text = rest;
    }
    text
}

/// The first quoted string or word of `rest`, which is the end of `text`.
fn value(text: &str, rest: &str) -> Range<usize> {
    let rest = after_blanks(rest);
    let quote = ["\"", "'", "\\\"", "$'"].into_iter().find(|quote| rest.starts_with(quote));
    let inside = &rest[quote.map_or(0, str::len)..];
    let length = match quote {
        Some(quote) => {
            let mut ends = inside.match_indices(quote.trim_start_matches('$')).map(|(at, _)| at);
            ends.find(|&at| !inside[..at].ends_with('\\'))
        }
        None => inside.find([' ', '\t', '\r', '\n', '"', '\'']),
    };
    let start = text.len() - inside.len();
    start..start + length.unwrap_or(inside.len())
}

/// Whether a word is a known kind of token, or long and random.
fn is_token(word: &str, text: &str) -> bool {
    if word.len() < 16 {
        return false;
    }
    let has = |word: &str, class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    let is_random = |run: &str| {
        let is_commit = run.len() == 40 && text.contains("git ");
        let is_mixed = has(run, u8::is_ascii_uppercase) && has(run, u8::is_ascii_lowercase);
        has(run, u8::is_ascii_digit)
            && if is_mixed { run.len() >= 20 } else { run.len() >= 32 && !is_commit }
    };
    let is_plain = !has(word, u8::is_ascii_digit) && !has(word, u8::is_ascii_uppercase);
    let is_known = PREFIXES.split(' ').any(|prefix| word.starts_with(prefix));
    is_known && (!is_plain || word.len() >= 24) || word.split(['-', '_']).any(is_random)
}

/// Whether `text` starts with a key that slashes break into short words. A path has few capitals.
fn starts_with_base64(text: &str) -> bool {
    const KEY_LENGTH: usize = 40;
    text.as_bytes().get(..KEY_LENGTH).is_some_and(|start| {
        start.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
            && start.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= KEY_LENGTH / 4
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn masker() -> Masker {
        Masker::new(&Context::new(
            "/",
            [("DEPLOY_TOKEN", "from the env"), ("EDITOR", "the editor")],
        ))
    }

    #[test]
    fn secrets_are_masked_wherever_they_stand() {
        let places = [
            "API_KEY=§ make",
            "export DB_PASSWORD='a §' && ls",
            r#"curl -d '{"client_secret": "x\" §"}'"#,
            r#"curl -d "{\"token\":\"§\"}""#,
            "curl -H 'Authorization: Basic §' localhost",
            "curl -H 'X-Api-Key: §' localhost",
            "curl -H 'Cookie: a=1; b=§'",
            "curl -u ada:§ localhost",
            "curl 'https://example.com/?a=1&access_token=§'",
            "git clone https://§@example.com/a",
            "psql postgres://ada:a/@§@localhost/db",
            "mysql -uroot -p§ db",
            "docker login -u ada -p §",
            "deploy --token §",
            "x --api-key \\\n  §",
            "x --api-key\\\r\n\t'a §'",
            "curl -u \\\n ada:§",
            "gh secret set X --body §",
            "gh secret set mysql_url -b'§'",
            "curl https://hooks.slack.com/services/T0/B0/§",
            "curl 'https://ptb.discord.com/api/webhooks/1/§'",
            "aws configure set aws_secret_access_key §",
            "ALTER USER ada PASSWORD '§'",
            "echo ghp_§0123456789",
            "echo eyJhbGciOiJIUzI1NiJ9.e30.§",
            "echo Zx81§Qw7Lm0Pa5Rt2",
            "echo Zx8KQ§/W7LmPaRt2/bNcVdXeYfZ/gH3JiKLmn",
            "connect 'Server=a;Pwd=§'",
            "echo '-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----'",
        ];
        for place in places {
            let masked = masker().excerpt(&place.replace('§', "hunter"), 1000);
            assert!(masked.contains(MASK) && !masked.contains("hunter"), "{masked}");
        }
        assert_eq!(masker().excerpt("echo from the env, the editor", 99), "echo ***, the editor");
    }

    #[test]
    fn ordinary_commands_stay_readable() {
        for command in [
            "mkdir -p src/token && cargo test -p parser",
            "git show 0123456789abcdef0123456789abcdef01234567",
            "gh pr create --body text",
            "curl http://localhost:8080/@scope/name",
            "grep -rn token src/components/AccountSettingsPanel.tsx",
            "cat /tmp/0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0.json",
        ] {
            assert_eq!(masker().excerpt(command, 1000), command);
        }
    }

    #[test]
    fn a_secret_at_the_cut_is_left_out() {
        assert_eq!(masker().excerpt("psql postgres://ada:hunter@localhost", 24), "psql …");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_named_value_is_masked_after_any_text(
            before in r#"(token|curl|-u|://|-----BEGIN|é|😀|[ :=@/\\\n]){0,12}"#,
        ) {
            let masked = masker().excerpt(&format!("{before} ;\n; ; TOKEN=hunter"), 1000);
            prop_assert!(!masked.contains("hunter"), "{}", masked);
        }
    }
}

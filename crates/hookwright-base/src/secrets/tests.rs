use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn masker() -> Masker {
    Masker::new([("DEPLOY_TOKEN", "from the env"), ("EDITOR", "the editor")])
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
        r#"mysql -e "create user a identified with caching_sha2_password by '§'""#,
        r#"mysql -e "ALTER USER a IDENTIFIED BY 'x' REPLACE 'it''s §'""#,
        r#"mysql -e 'CREATE USER a IDENTIFIED BY '\''a §'\'"#,
        "GRANT ALL ON *.* TO a IDENTIFIED BY PASSWORD '§'",
        "CREATE USER a IDENTIFIED VIA ed25519 USING PASSWORD('§')",
        "CREATE USER a IDENTIFIED BY §;",
        "SET PASSWORD FOR 'a'@'%' = '§'",
        "f({token:'a',password: '§'})",
        "COOKIE=a'b §' x",
        r"login(password='it\'s §')",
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
fn a_value_is_the_whole_word_and_no_more() {
    for (command, masked) in [
        (r"PASSWORD='it'\''s hunter' x", "PASSWORD='***' x"),
        (r#"PASSWORD='it'"'"' hunter' x"#, "PASSWORD='***' x"),
        (r"PASSWORD=a\ hunter x", "PASSWORD=*** x"),
        (r#"echo "a"; PASSWORD=a" hunter" x"#, r#"echo "a"; PASSWORD=*** x"#),
        (r#"PASSWORD="a\\",hunter x"#, "PASSWORD=*** x"),
        ("PASSWORD=$(echo hunter); x", "PASSWORD=$(***); x"),
        ("mysql -p'a'hunter db", "mysql -p*** db"),
        (
            r#"mysql -e "CREATE USER a IDENTIFIED BY 'hunter'" db"#,
            r#"mysql -e "CREATE USER a IDENTIFIED BY '***'" db"#,
        ),
        ("curl -H 'X-Key: hunter' -d 'a b'", "curl -H 'X-Key: ***' -d 'a b'"),
        (r#"{"token":"hunter","a":"b"}"#, r#"{"token":"***","a":"b"}"#),
    ] {
        assert_eq!(masker().mask(command), masked);
    }
}

#[test]
fn ordinary_commands_stay_readable() {
    for command in [
        "mkdir -p src/token && cargo test -p parser",
        "git show 0123456789abcdef0123456789abcdef01234567",
        "gh pr create --body text",
        "psql -c 'SELECT a AS b FROM c ORDER BY d'",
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
    fn a_word_is_masked_however_it_is_quoted(
        word in r#"(§|é|'[§ ;"]{1,3}'|"[§ ;']{1,3}"|\\[ ';])(§|,§|'[§ ;"]{0,3}'|"[§ ;']{0,3}"|\\[ '";]){0,5}"#,
    ) {
        let masked = masker().mask(&format!("TOKEN={word} make"));
        prop_assert!(!masked.contains('§') && masked.ends_with(" make"), "{}", masked);
    }

    #[test]
    fn a_named_value_is_masked_after_any_text(
        before in r#"(token|curl|-u|://|-----BEGIN|é|😀|[ :=@/\\\n]){0,12}"#,
    ) {
        let masked = masker().excerpt(&format!("{before} ;\n; ; TOKEN=hunter"), 1000);
        prop_assert!(!masked.contains("hunter"), "{}", masked);
    }
}

#[test]
fn a_known_value_that_starts_with_another_is_masked_whole() {
    let mut masker = masker();
    masker.learn("B_TOKEN", "from the env and more");
    assert_eq!(masker.mask("echo from the env and more"), "echo ***");
}

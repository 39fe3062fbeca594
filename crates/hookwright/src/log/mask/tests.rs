use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn masker() -> Masker {
    Masker::new(&Context::new("/", [("DEPLOY_TOKEN", "from the env"), ("EDITOR", "the editor")]))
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

#[test]
fn a_known_value_that_starts_with_another_is_masked_whole() {
    let mut masker = masker();
    masker.learn("B_TOKEN", "from the env and more");
    assert_eq!(masker.mask("echo from the env and more"), "echo ***");
}

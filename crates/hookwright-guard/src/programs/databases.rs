//! Database clients and migration tools.

use hookwright_code::shell::Options;

use super::{Call, Program, sql};
use crate::Rule;
use crate::code::{self, Language};
use crate::files::{Access, Zone};
use crate::text::{FETCHED, has_marks};

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "psql" | "pgcli" => |call| client(call, &["c", "command"], &["f", "file"]),
        "mysql" | "mariadb" | "mycli" | "cqlsh" | "cockroach" | "trino" | "sqlplus" => {
            |call| client(call, &["e", "execute"], &["file"])
        }
        "clickhouse" | "clickhouse-client" | "snowsql" | "sqlcmd" => {
            |call| client(call, &["q", "Q", "query"], &["i"])
        }
        "sqlite3" | "sqlite" | "duckdb" | "litecli" => embedded,
        "mongo" | "mongosh" => mongo,
        "rails" => rails,
        "redis-cli" | "valkey-cli" => redis,
        "beeline" | "bq" | "cypher-shell" | "heroku" | "influx" | "prisma" | "pscale"
        | "spark-sql" | "turso" | "usql" | "wrangler" => with_queries,
        _ => return None,
    })
}

/// The [patterns](super::verbs) of the subcommands that destroy a database or its data.
pub fn destroys(name: &str) -> &'static [&'static str] {
    match name {
        "dropdb" | "dropuser" | "pg_dropcluster" | "pg_resetwal" => &[""],
        "mysqladmin" | "mariadb-admin" => &["drop"],
        "pg_restore" => &["-c|--clean"],
        "mongorestore" => &["--drop"],
        "prisma" => &["migrate reset", "db push --force-reset|--accept-data-loss"],
        "supabase" => &["db reset"],
        "rails" | "rake" => {
            &[".. db:drop*|db:reset|db:purge*|db:truncate_all|db:migrate:reset|db:schema:load"]
        }
        "manage.py" | "django-admin" => &["flush|reset_db", "migrate * zero"],
        "artisan" => &["migrate:fresh|migrate:reset|migrate:refresh|db:wipe"],
        "console" => &["doctrine:database:drop|doctrine:schema:drop"],
        "mix" => &["ecto.drop|ecto.reset"],
        "sequelize" | "sequelize-cli" | "typeorm" => &["db:drop|db:migrate:undo:all|schema:drop"],
        "drizzle-kit" => &["push --force"],
        "knex" => &["migrate:rollback --all"],
        "alembic" => &["downgrade base"],
        "flyway" => &["clean"],
        "liquibase" => &["dropAll|drop-all"],
        "diesel" | "sqlx" => &["database|db drop|reset"],
        "dbmate" => &["drop"],
        "migrate" => &["drop", "down -all"],
        "goose" => &[".. reset"],
        "atlas" => &["schema clean"],
        "mikro-orm" => &["schema:drop|schema:fresh|migration:fresh"],
        "dotnet" => &["ef database drop"],
        "wp" => &["db drop|reset|clean"],
        "etcdctl" => &["del --prefix|--from-key"],
        "influx" => &["delete", "bucket delete"],
        "kafka-topics" | "kafka-topics.sh" => &["--delete"],
        "rabbitmqctl" => &["reset|force_reset|delete_*|purge_queue"],
        _ => &[],
    }
}

/// Reports SQL that is sent to a database.
pub fn judge_query(call: &mut Call, text: &str) {
    client_commands(call, text);
    if text.trim_start().starts_with(FETCHED) {
        call.object(Rule::RunDownload, "would run SQL that was just downloaded or decoded");
    } else if let Some(statement) = sql::destructive(text) {
        call.object(Rule::Database, &format!("would run {statement}"));
    }
}

/// The commands and functions of a client that run a shell or read a file.
fn client_commands(call: &mut Call, text: &str) {
    for function in ["readfile('", "read_text('", "read_csv('", "pg_read_file('"] {
        for arguments in text.split(function).skip(1) {
            call.files(Access::Read, arguments.split('\'').next());
        }
    }
    for (command, rest) in text.lines().filter_map(|line| line.trim().split_once(' ')) {
        match command {
            "\\!" | ".shell" | ".system" => call.run_script(rest, &[]),
            "\\i" | ".import" | ".read" => call.files(Access::Read, rest.split(' ').next()),
            _ => {}
        }
    }
}

/// A client that takes queries and files of them in the given options, or as its input.
fn client(call: &mut Call, query_options: &[&str], file_options: &[&str]) {
    let valued = [query_options, file_options, &["D", "P", "U", "d", "h", "u"]].concat();
    // MySQL takes a password only in the same word as `-p`.
    let arguments = call.arguments(&Options { valued: &valued, attached: &["p"] });
    for query in arguments.values(query_options) {
        judge_query(call, query);
    }
    let files: Vec<_> = arguments.values(file_options).collect();
    let script = call.input(Access::Read, &files);
    // Restoring a compressed dump is ordinary.
    judge_query(call, &script.replace(FETCHED, ""));
}

/// A tool with many uses, which takes queries as arguments or as its input.
fn with_queries(call: &mut Call) {
    let arguments = call.arguments(&["c", "command"]);
    let typed = call.stdin().replace(FETCHED, "");
    let given = arguments.operands.iter().copied().chain(arguments.values(&["c", "command"]));
    for text in given.chain([&*typed]) {
        // A single word is a subcommand or a name, and no query.
        if text.contains(' ') {
            judge_query(call, text);
        }
    }
    super::unknown(call);
}

/// A database in a file. Destroying data is harmless if that file is a temporary one.
fn embedded(call: &mut Call) {
    let mut words = call.args.iter().filter(|word| !word.starts_with('-'));
    let database = words.next().map_or(":memory:", String::as_str);
    let is_scratch = database == ":memory:" || call.zone(database) == Zone::Temporary;
    let script = call.stdin().replace(FETCHED, "");
    for text in words.map(String::as_str).chain([database, &*script]) {
        if is_scratch { client_commands(call, text) } else { judge_query(call, text) }
    }
}

fn mongo(call: &mut Call) {
    let script = call.arguments(&["eval"]).values(&["eval"]).collect::<String>() + &call.stdin();
    code::judge(call, Language::JavaScript, &script, &[]);
}

fn rails(call: &mut Call) {
    match call.arguments(&["e", "environment"]).operands[..] {
        ["r" | "runner", script, ..] => code::judge(call, Language::Ruby, script, &[]),
        _ => super::unknown(call),
    }
}

fn redis(call: &mut Call) {
    let arguments = call.arguments(&["a", "h", "n", "p", "s", "u", "pass", "pattern", "user"]);
    let script = call.stdin();
    let typed = script.lines().filter_map(|line| line.split_whitespace().next());
    // As in `redis-cli keys '*' | xargs redis-cli del`.
    let has_unknown_keys = arguments.operands.iter().any(|key| has_marks(key));
    let destroys = |command: &str| match command.to_ascii_lowercase().as_str() {
        "flushall" | "flushdb" => true,
        "del" | "unlink" => has_unknown_keys,
        _ => false,
    };
    if arguments.operands.first().copied().into_iter().chain(typed).any(destroys) {
        call.object(Rule::Database, "would delete all keys, or an unknown number of them");
    }
}

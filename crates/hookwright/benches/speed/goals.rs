//! Each speed goal, as a ratio to its baseline.

use std::hint::black_box;
use std::path::Path;

use crate::measure::{Library, Task, bare_spawn, cold, medians, program, served};
use crate::projects::{self, saved, usual_call};
use crate::sandbox::Sandbox;

pub fn row(path: &str, time: f64, baseline: &str, base: f64, goal: f64) {
    let ratio = time / base;
    let verdict = if ratio <= goal { "met" } else { "MISSED" };
    println!("| {path} | {time:.3} | {baseline} | {base:.3} | {ratio:.3} | {goal:.2} {verdict} |");
}

/// A row that is there for scale, and has no goal.
pub fn aside(path: &str, time: f64, baseline: &str, base: f64) {
    println!("| {path} | {time:.3} | {baseline} | {base:.3} | {:.3} | |", time / base);
}

pub fn compare(path: &str, task: Task<'_>, baseline: &str, base: Task<'_>, goal: f64) {
    let [time, base] = medians([task, base]);
    row(path, time, baseline, base, goal);
}

pub fn print() {
    println!("| Path | ms | Baseline | ms | Ratio | Goal |\n|---|--:|---|--:|--:|---|");
    for count in [1, 10] {
        scripts(count);
    }
    nothing_selected();
    for count in [1, 10, 150] {
        cold_starts(count);
    }
    guard();
    crate::rules::print();
    crate::saves::print();
    crate::secrets::print();
    check();
    replay();
    println!();
}

fn scripts(count: usize) {
    let sandbox = projects::with_scripts(count);
    let input = usual_call(&sandbox);
    let library = Library::new(&sandbox);
    let hooks = if count == 1 { "1 script".into() } else { format!("{count} scripts") };
    let bare = || bare_spawn(&sandbox, count, &input);
    // Small and large take turns, since the machine drifts by more than the goal allows.
    let rounds = [0, 1 << 30, 1 << 30, 0, 0, 1 << 30].map(|size| {
        let _ballast = black_box(vec![1_u8; size]);
        (size > 0, medians([library.task(&input), bare()]))
    });
    let middle = |is_large| {
        let mut times =
            Vec::from_iter(rounds.iter().filter(|round| round.0 == is_large).map(|round| round.1));
        times.sort_by(|one, other| one[0].total_cmp(&other[0]));
        times[times.len() / 2]
    };
    let [small, base] = middle(false);
    let [large, large_base] = middle(true);
    row(&format!("Library, {hooks}"), small, "bare spawn", base, 1.25);
    row(&format!("Library, {hooks}, 1 GiB parent"), large, "bare spawn", large_base, 1.25);
    row(&format!("Library, {hooks}, 1 GiB parent"), large, "small parent", small, 1.1);

    let serve = served(&mut sandbox.command(&["serve"]), &input);
    let [serve, base] = medians([serve, bare()]);
    row(&format!("`serve`, {hooks}"), serve, "bare spawn", base, 1.25);
}

fn nothing_selected() {
    const REPEATS: usize = 100;
    let sandbox = projects::with_matchers(150);
    let input = usual_call(&sandbox);
    let library = Library::new(&sandbox);
    let mut fire = library.task(&input);
    let fire_repeatedly = || {
        for _ in 0..REPEATS {
            fire();
        }
    };
    let [time, base] = medians([Box::new(fire_repeatedly), bare_spawn(&sandbox, 1, &input)]);
    row("Library, 150 unmatched", time / REPEATS as f64, "bare spawn", base, 0.01);
}

/// The time of a command on the usual call, and that of `/bin/true`.
fn beside_true(sandbox: &Sandbox, args: &[&str]) -> [f64; 2] {
    let input = saved(sandbox, &usual_call(sandbox));
    let nothing = cold(
        sandbox.program(
            ["/bin/true", "/usr/bin/true"]
                .into_iter()
                .find(|path| Path::new(path).exists())
                .unwrap(),
        ),
        &input,
        &[0],
    );
    medians([cold(sandbox.command(args), &input, &[0]), nothing])
}

fn cold_starts(matchers: usize) {
    let sandbox = projects::with_matchers(matchers);
    for args in [&["fire", "--json"][..], &["bridge", "codex", "PreToolUse"]] {
        let path = format!("Cold `{}`, {matchers} unmatched", args[0]);
        let [time, base] = beside_true(&sandbox, args);
        if matchers <= 10 {
            row(&path, time, "`/bin/true`", base, 3.0);
        } else {
            aside(&path, time, "`/bin/true`", base);
        }
    }
}

fn guard() {
    let sandbox = projects::with_scripts(0);
    let [time, base] = beside_true(&sandbox, &["hook", "guard"]);
    row("Cold `hook guard`", time, "`/bin/true`", base, 3.0);
    if let Ok(nah) = std::env::var("NAH") {
        let input = saved(&sandbox, &usual_call(&sandbox));
        let ours = cold(sandbox.command(&["hook", "guard"]), &input, &[0]);
        compare(
            "Cold `hook guard`",
            ours,
            "nah",
            cold(program(&sandbox, &nah), &input, &[0]),
            1.0 / 3.0,
        );
    }
}

fn check() {
    let Ok(agnix) = std::env::var("AGNIX") else { return };
    let large = projects::with_matchers(1500);
    projects::add_skills(&large, 1000);
    for (size, sandbox) in
        [("one hook", projects::with_scripts(1)), ("1,500 handlers and 1,000 skills", large)]
    {
        let none = Path::new("/dev/null");
        let ours = cold(sandbox.command(&["check"]), none, &[0, 1]);
        compare(
            &format!("`check`, {size}"),
            ours,
            "agnix",
            cold(program(&sandbox, &agnix), none, &[0, 1]),
            1.0 / 3.0,
        );
    }
}

fn replay() {
    const CALLS: usize = 100_000;
    let sandbox = projects::with_transcript(CALLS);
    let replay =
        cold(sandbox.command(&["replay", projects::TRANSCRIPT]), Path::new("/dev/null"), &[0]);
    let [time] = medians([replay]);
    let [base] = medians([bare_spawn(&sandbox, 1, &usual_call(&sandbox))]);
    row(
        "`replay` through the guard, each of 100,000 calls",
        time / CALLS as f64,
        "bare spawn",
        base,
        0.1,
    );
}

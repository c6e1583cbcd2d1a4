//! Clocks, counters, tables and made-up plans.

use std::{
    fs,
    process::{Command, Stdio},
    time::Instant,
};

use planseat_tests::World;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

const WORDS: &str = "the a of to and in for with when each that is it on by worker queue retry delivery table index row \
    endpoint customer flag migration schema timeout request response error log metric alert deploy rollback cache token \
    session batch lock transaction backoff limit payload signature handler route test fixture config größe 配置 🚀";

pub fn seeded(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

/// Markdown of about this many bytes, in which each section has the one word `markerN`.
pub fn plan(bytes: usize, seed: u64) -> String {
    let (mut random, words) = (seeded(seed), WORDS.split(' ').collect::<Vec<_>>());
    let mut phrase = |most: usize| {
        let count = random.random_range(most / 2..=most);
        (0..count).map(|_| *words.choose(&mut random).unwrap()).collect::<Vec<_>>().join(" ")
    };
    let mut text = format!("# {}\n\n", phrase(6));
    for section in 0.. {
        let (heading, prose, code) = (phrase(4), phrase(70), phrase(10));
        let items: String = (0..3).map(|_| format!("- {} **{}**\n", phrase(10), phrase(2))).collect();
        let part = format!("## {heading}\n\n{prose} marker{section} here.\n\n{items}\n```\n{code}\n```\n\n");
        if text.len() + part.len() > bytes {
            break;
        }
        text.push_str(&part);
    }
    text
}

pub fn size(bytes: usize) -> String {
    if bytes < 1_000_000 { format!("{} KB", bytes / 1_000) } else { format!("{} MB", bytes / 1_000_000) }
}

pub fn ms(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1_000.0
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// From spawning a command to its successful exit.
pub fn process_ms(command: &mut Command) -> f64 {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    ms(|| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    })
}

/// The CPU time that a process's live threads have used, in microseconds. Linux only.
pub fn cpu_us(pid: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1_000.0).sum()
}

/// Resident memory. Linux only.
pub fn memory_mb(pid: u32) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1_000.0
}

pub fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

pub fn row(name: &str, figures: &[f64]) {
    let shown =
        |figure: &f64| format!("{figure:.*}", if *figure < 10.0 { 2 } else { usize::from(*figure < 100.0) });
    println!("| {name} | {} |", figures.iter().map(shown).collect::<Vec<_>>().join(" | "));
}

/// What the targets are stated against.
pub fn baselines() {
    let world = World::default();
    world.write("empty.rs", "fn main() {}");
    assert!(
        Command::new("rustc").args(["-O", "empty.rs"]).current_dir(&world.folder).status().unwrap().success()
    );
    let database = rusqlite::Connection::open(world.folder.join("baseline.sqlite")).unwrap();
    database
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)")
        .unwrap();
    heading(&["Baseline", "p50 ms"]);
    row(
        "An empty Rust program",
        &[median((0..200).map(|_| process_ms(&mut world.inside(world.folder.join("empty")))))],
    );
    let commit = |_| {
        ms(|| assert_eq!(database.prepare_cached("INSERT INTO t VALUES (1)").unwrap().execute([]), Ok(1)))
    };
    row("One synced SQLite commit", &[median((0..3_000).map(commit))]);
}

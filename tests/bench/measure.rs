//! Clocks, counters and tables.

use std::{
    fs,
    process::{Command, Stdio},
    sync::LazyLock,
    time::Instant,
};

use planseat_tests::World;

/// What some work gives, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1_000.0)
}

pub fn ms(work: impl FnOnce()) -> f64 {
    timed(work).1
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

pub fn shown(figure: f64) -> String {
    format!("{figure:.*}", if figure < 10.0 { 2 } else { usize::from(figure < 100.0) })
}

pub fn row(name: &str, figures: &[f64]) {
    println!("| {name} | {} |", figures.iter().copied().map(shown).collect::<Vec<_>>().join(" | "));
}

/// Each is a name, a figure, and the most that it may be.
pub fn targets(targets: impl IntoIterator<Item = (String, f64, f64)>) {
    for (index, (name, figure, bound)) in targets.into_iter().enumerate() {
        if index == 0 {
            println!();
            heading(&["Target", "Planseat", "Bound", "Ratio", "Result"]);
        }
        let result = if figure <= bound { "met" } else { "missed" };
        println!("| {name} | {} | {} | {:.2} | {result} |", shown(figure), shown(bound), figure / bound);
    }
}

/// What the targets are stated against, in ms.
pub struct Baselines {
    pub empty_program: f64,
    pub commit: f64,
}

pub static BASELINES: LazyLock<Baselines> = LazyLock::new(|| {
    let world = World::default();
    world.write("empty.rs", "fn main() {}");
    assert!(
        Command::new("rustc").args(["-O", "empty.rs"]).current_dir(&world.folder).status().unwrap().success()
    );
    let database = rusqlite::Connection::open(world.folder.join("baseline.sqlite")).unwrap();
    database
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (x)")
        .unwrap();
    let commit = |_| {
        ms(|| assert_eq!(database.prepare_cached("INSERT INTO t VALUES (1)").unwrap().execute([]), Ok(1)))
    };
    Baselines {
        empty_program: median((0..200).map(|_| process_ms(&mut world.inside(world.folder.join("empty"))))),
        commit: median((0..3_000).map(commit)),
    }
});

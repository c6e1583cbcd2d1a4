//! `planseat tasks next` and `tick` as whole processes. Prints a markdown table.
//!
//!     cargo build --release && cargo bench -p planseat-tests --bench tasks

use std::time::{Duration, Instant};

use planseat_tests::World;

/// How many tasks, and the target in milliseconds.
const LISTS: [(usize, u32); 2] = [(200, 5), (10_000, 50)];
const RUNS: usize = 61;

/// Sections of twenty. Every second task waits for the one before it, so half are ready.
fn list(tasks: usize) -> String {
    let task = |n: usize| {
        let heading =
            if n.is_multiple_of(20) { format!("\n## Part {n} #backend\n\n") } else { String::new() };
        let after = if n.is_multiple_of(2) { String::new() } else { format!(" after:^t{}", n - 1) };
        format!(
            "{heading}- [ ] Move the `queue` of step {n} to the table ^t{n} @ada risk:low est:2h{after}\n"
        )
    };
    (0..tasks).map(task).collect()
}

/// The fastest run and the median, in milliseconds. `args` is given the number of the run.
fn time(world: &World, args: impl Fn(usize) -> Vec<String>) -> [f64; 2] {
    let run = |number: usize| {
        let mut command = world.command(&["tasks"]);
        command.args(args(number));
        let start = Instant::now();
        assert!(command.output().is_ok_and(|output| output.status.success() && !output.stdout.is_empty()));
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..RUNS).map(run).collect();
    times.sort_unstable();
    [times[0], times[RUNS / 2]].map(|time| time.as_secs_f64() * 1e3)
}

fn main() {
    println!("| Command | Tasks | Fastest ms | p50 ms | Target ms |\n|---|---|---|---|---|");
    for (tasks, target) in LISTS {
        let world = World::default();
        world.write("TASKS.md", list(tasks));
        let rows = [
            ("next", time(&world, |_| vec!["next".into()])),
            ("next --json", time(&world, |_| vec!["next".into(), "--json".into()])),
            ("tick ^key", time(&world, |run| vec!["tick".into(), format!("^t{run}")])),
            (
                "tick WORDS",
                time(&world, |run| {
                    vec!["tick".into(), format!("move the `queue` of step {} to the table", RUNS + run)]
                }),
            ),
        ];
        for (name, [fastest, median]) in rows {
            println!("| `{name}` | {tasks} | {fastest:.1} | {median:.1} | {target} |");
        }
    }
}

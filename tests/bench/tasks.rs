//! `planseat tasks next` and `tick`, as whole processes.

use planseat_tests::World;

use crate::measure::{heading, median, process_ms, row};

const ROUNDS: usize = 61;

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

pub fn main() {
    heading(&["Whole process, p50 ms", "next", "next --json", "tick by key", "tick by words"]);
    for tasks in [200, 10_000] {
        let world = World::default();
        world.write("TASKS.md", list(tasks));
        let round = |round: usize| {
            let (key, words) =
                (format!("^t{round}"), format!("move the `queue` of step {} to the table", ROUNDS + round));
            [
                &["tasks", "next"][..],
                &["tasks", "next", "--json"],
                &["tasks", "tick", &key],
                &["tasks", "tick", &words],
            ]
            .map(|args| process_ms(&mut world.command(args)))
        };
        let samples: Vec<[f64; 4]> = (0..ROUNDS).map(round).collect();
        row(
            &format!("{tasks} tasks"),
            &[0, 1, 2, 3].map(|column| median(samples.iter().map(|sample| sample[column]))),
        );
    }
}

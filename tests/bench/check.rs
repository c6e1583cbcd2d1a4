//! `planseat check` of a 60 KB plan as a whole process, beside `git ls-files` and one pass of `rg`.

use std::process::Command;

use planseat_tests::World;

use crate::measure::{heading, median, process_ms, row, targets};

const ROUNDS: usize = 11;
const PLAN_BYTES: usize = 60_000;
const NAMES: usize = 30;

fn path(file: usize) -> String {
    format!("src/area_{}/part_{}/unit_{file}.rs", file / 400, file / 20)
}

/// About 2 KB, with the file's own function on line 1.
fn source(file: usize) -> String {
    let helper = "fn helper(queue: &mut Queue) -> Result<(), Error> {\n    queue.retry(3)\n}\n";
    format!("pub fn handle_job_{file}() {{}}\n{}", helper.repeat(28))
}

/// A reference about every 200 bytes. One name is nowhere, so that the search cannot end early.
fn plan(files: usize, with_names: bool) -> String {
    let mut plan = String::from(if with_names { "Add `drain_queue()`.\n\n" } else { "" });
    let rest = "so that a job which fails is tried again later, with a growing delay, and is given up after the \
        fifth attempt. The worker records each attempt for the person on call.";
    for step in 0.. {
        let file = step * 7_919 % files;
        let reference = match step % 10 {
            0 => format!("Create `src/area_0/part_0/added_{step}.rs`"),
            1 => format!("Modify `unit_{file}.rs`"),
            2 => format!("Modify `{}:10-20`", path(file)),
            3 if with_names && step / 10 < NAMES => format!("Change `handle_job_{file}()`"),
            _ => format!("Modify `{}`", path(file)),
        };
        plan += &format!("- {reference}, {rest}\n");
        if plan.len() >= PLAN_BYTES {
            break;
        }
    }
    plan
}

pub fn main() {
    let has_rg = Command::new("rg").arg("--version").output().is_ok();
    let columns =
        ["Whole process, p50 ms", "Paths only", "With names", "git ls-files", "with untracked files", "rg"];
    heading(&columns[..if has_rg { 6 } else { 5 }]);
    let mut bounds = Vec::new();
    for files in [1_000, 100_000] {
        let world = World::default();
        for file in 0..files {
            world.write(&path(file), source(file));
        }
        world.write("paths.md", plan(files, false));
        world.write("names.md", plan(files, true));
        let command = |line: &str| {
            let mut words = line.split(' ');
            let mut command = world.inside(words.next().unwrap());
            command.args(words);
            command
        };
        process_ms(&mut command("git init"));
        process_ms(&mut command("git add ."));
        let mut commands = vec![
            world.command(&["check", "paths.md", "--json"]),
            world.command(&["check", "names.md", "--json"]),
            command("git ls-files"),
            command("git ls-files --cached --others --exclude-standard"),
        ];
        commands.extend(has_rg.then(|| command("rg --word-regexp --fixed-strings drain_queue .")));
        let samples: Vec<Vec<f64>> =
            (0..ROUNDS).map(|_| commands.iter_mut().map(process_ms).collect()).collect();
        let times: Vec<f64> =
            (0..commands.len()).map(|at| median(samples.iter().map(|sample| sample[at]))).collect();
        row(&format!("{files} files"), &times);
        bounds.push((format!("Paths in {files} files: twice `git ls-files`"), times[0], 2.0 * times[2]));
        bounds.push(("The same, with untracked files".into(), times[0], 2.0 * times[3]));
        bounds.extend(
            times.get(4).map(|rg| (format!("Names in {files} files: twice `rg`"), times[1], 2.0 * rg)),
        );
    }
    targets(bounds);
}

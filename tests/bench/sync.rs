//! How soon a save reaches the page and typing reaches the file, and what a seat costs while nothing happens.

use std::{fs, path::Path, thread::sleep, time::Duration};

use planseat_seat::Handle;
use planseat_tests::{Started, World};
use serde_json::json;

use crate::{
    measure::{cpu_us, heading, median, ms, process_ms, row, targets},
    options, plans,
};

const ROUNDS: usize = 15;
const IDLE: Duration = Duration::from_secs(20);

/// Reading it all would take longer than the wait.
fn wait_for_len(path: &Path, len: usize) {
    while fs::metadata(path).unwrap().len() != len as u64 {
        sleep(Duration::from_micros(200));
    }
}

/// Gives the times of a save and of a pause.
fn measure(name: &str, mut text: String) -> [f64; 2] {
    let world = World::default();
    let path = world.write("plan.md", &text);
    world.shell("git init -q && git add .", "").text();
    let first = process_ms(&mut world.command(&["plan.md"]));
    let started = Started(world.run(&["start", "--file", "plan.md", "--sync"]).json());
    let mut person = started.person();
    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        person.edit([2, 2], "x");
        text.insert(text.char_indices().nth(2).unwrap().0, 'x');
        let pause = ms(|| wait_for_len(&path, text.len()));
        // The seat has then finished with the write.
        world.run(&["read", "--since", &person.revision.to_string()]).json();
        text = fs::read_to_string(&path).unwrap();

        let place = plans::places(&text, ROUNDS)[round];
        text.insert_str(text.char_indices().nth(place).unwrap().0, &format!("saved{round}z"));
        fs::write(path.with_extension("new"), &text).unwrap();
        let save = ms(|| {
            fs::rename(path.with_extension("new"), &path).unwrap();
            person.wait_for_type("op");
        });
        assert!(world.run(&["export"]).text() == text, "the save did not land");

        let [old, new] = ["z", "y"].map(|end| format!("saved{round}{end}"));
        let edit = json!({ "edits": [{ "quote": old, "text": new }] }).to_string();
        let apply = process_ms(&mut world.command(&["apply", "--input", &edit]));
        text = text.replace(&old, &new);
        assert!(fs::read_to_string(&path).unwrap() == text, "the file lacks the change");
        person.sync();
        person.forget();
        let again = process_ms(&mut world.command(&["plan.md"]));
        rounds.push([save, pause, apply, process_ms(&mut world.command(&["read"])), again]);
    }
    let [save, pause, apply, read, again] =
        [0, 1, 2, 3, 4].map(|at| median(rounds.iter().map(|round| round[at])));
    row(name, &[save, pause, apply, read, first, again]);
    [save, pause]
}

/// As a percentage of one core.
fn idle_cpu() -> f64 {
    let world = World::default();
    world.write("plan.md", plans::plan(60_000, 0));
    world.shell("git init -q", "").text();
    let started = Started(world.run(&["start", "--file", "plan.md", "--sync"]).json());
    let pid = Handle::read(started.field("handle").as_ref()).unwrap().pid;
    // Threads that are no longer needed end, and take their counters with them.
    sleep(Duration::from_secs(11));
    let before = cpu_us(pid);
    sleep(IDLE);
    100.0 * (cpu_us(pid) - before) / IDLE.as_micros() as f64
}

pub fn main() {
    heading(&["p50 ms", "Save to page", "Pause to file", "`apply`", "`read`", "First open", "Open again"]);
    let [save, pause] = measure("60 KB", plans::plan(60_000, 0));
    for (name, text) in [
        ("600 KB", plans::plan(600_000, 0)),
        ("600 KB on one line", plans::one_line(600_000)),
        ("2 MB", plans::plan(2_000_000, 0)),
        ("10 MB", plans::plan(10_000_000, 0)),
    ] {
        measure(name, text);
    }
    for path in options::values("plan") {
        measure(path.rsplit('/').next().unwrap(), fs::read_to_string(&path).unwrap());
    }
    targets([
        ("A save reaches the page, 60 KB, ms".into(), save, 50.0),
        ("A pause in typing reaches the file, 60 KB, ms".into(), pause, 500.0),
        ("An idle seat, thousandths of a percent of a core".into(), 1_000.0 * idle_cpu(), 100.0),
    ]);
}

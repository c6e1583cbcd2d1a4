//! Saves race with writes, while seats and channels are killed.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

use planseat_tests::{World, eventually};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{FILE, repository, start};

const DRAFT: &str = "# Race\n\n## Written\n\nEnd of writes.\n\n## Saved\n\n";

/// Adds a line as an append, a rename or a truncation does.
fn save(path: &Path, line: &str, way: usize) {
    let edited = || {
        let text = fs::read_to_string(path).unwrap() + line;
        // An editor takes a moment between reading and writing.
        std::thread::sleep(std::time::Duration::from_micros(text.len() as u64 % 2_000));
        text
    };
    match way {
        0 => OpenOptions::new().append(true).open(path).unwrap().write_all(line.as_bytes()).unwrap(),
        1 => {
            fs::write(path.with_extension("new"), edited()).unwrap();
            fs::rename(path.with_extension("new"), path).unwrap();
        }
        _ => fs::write(path, edited()).unwrap(),
    }
}

/// Until it is known to have landed.
fn write(world: &World, line: &str) {
    let edit = json!({ "edits": [{ "quote": "## Written\n\n", "text": format!("## Written\n\n{line}") }] });
    eventually("a write to land", || {
        if world.verb("apply", edit.clone()).status != 0 {
            world.run(&["start", "--file", FILE, "--sync", "--agent", "Otto"]);
            return String::from_utf8_lossy(&world.run(&["show", FILE]).stdout).contains(line).then_some(());
        }
        Some(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn no_save_and_no_write_is_lost_or_doubled() {
    let each: usize = std::env::var("PLANSEAT_RACE_SAVES").map_or(120, |count| count.parse().unwrap());
    let world = repository(DRAFT);
    let (handle, path) = (start(&world, FILE).field("handle").to_owned(), world.folder.join(FILE));
    let (turn, turns) = std::sync::mpsc::channel::<(usize, std::time::Duration)>();
    let kills = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (world, path, handle, kills) = (&world, &path, &handle, &kills);
        scope.spawn(move || {
            let mut random = StdRng::seed_from_u64(1);
            for (number, took) in turns {
                // Not a wait: it spreads the saves over the time that a write takes.
                std::thread::sleep(took.mul_f64(random.random()));
                save(path, &format!("- [ ] saved s{number}.\n"), random.random_range(0..3));
                let seat = planseat_seat::Handle::read(handle.as_ref()).ok().map(|seat| seat.pid);
                let victim =
                    [seat, world.channel().map(|channel| channel.pid)].get(number % 20).copied().flatten();
                kills.fetch_add(
                    victim.map_or(0, |pid| (planseat_tests::signal("KILL", pid), 1).1),
                    Ordering::Relaxed,
                );
            }
        });
        let mut quickest = std::time::Duration::from_millis(50);
        for number in 0..each {
            turn.send((number, quickest * 2)).unwrap();
            let began = std::time::Instant::now();
            write(world, &format!("- [ ] wrote w{number}.\n"));
            quickest = quickest.min(began.elapsed());
        }
        drop(turn);
    });
    eventually("a seat to start", || (world.run(&[FILE]).status == 0).then_some(()));
    let text = fs::read_to_string(&path).unwrap();
    assert_eq!(world.run(&["show", FILE]).text(), text);
    for word in (0..each).flat_map(|number| [format!(" s{number}.\n"), format!(" w{number}.\n")]) {
        assert_eq!(text.matches(&word).count(), 1, "{word} in {}", world.text());
    }
    assert_eq!(world.shell("ls -A docs/plans", "").text(), "retry.md\n");
    assert!(kills.into_inner() >= each / 20);
}

#[test]
fn a_save_of_the_task_list_just_after_a_tick_starts_is_never_lost() {
    let world = World::default();
    let mut quickest = std::time::Duration::from_millis(20);
    for number in 0..100 {
        let path = world.write("TASKS.md", "- [ ] First\n");
        let (began, mut tick) = (std::time::Instant::now(), world.spawn(&["tasks", "tick", "First"]));
        std::thread::sleep(quickest * number / 80);
        save(&path, "- [ ] Saved\n", number as usize % 3);
        assert!(tick.child.wait().unwrap().success());
        quickest = quickest.min(began.elapsed());
        assert_eq!(fs::read_to_string(&path).unwrap().matches("Saved").count(), 1);
    }
}

//! Synced plans, with the real binary, real files and real git.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod branches;
mod checklist;
mod faults;
mod images;
mod opening;
mod race;
mod saves;

use std::fs;

use planseat_tests::{Person, Started, World, eventually};
use serde_json::Value;

const FILE: &str = "docs/plans/retry.md";
const PLAN: &str = include_str!("../../../examples/retry-queue.md");
const OTHER_PLAN: &str =
    "# Dark mode\n\n## Approach\n\nUse custom properties for every colour, and follow the system.\n";

/// A repository with a committed plan, which an agent has started and a person has open.
struct Scene {
    world: World,
    started: Started,
    person: Person,
}

/// A repository with the plan committed on `main`.
fn repository(content: impl AsRef<[u8]>) -> World {
    let world = World::default();
    world.write(FILE, content);
    world
        .shell("git init -qb main && git config user.name Ada && git config user.email ada@example.com", "")
        .text();
    world.shell("git add . && git commit -qm Plan", "").text();
    world
}

#[track_caller]
fn start(world: &World, file: &str) -> Started {
    Started(world.run(&["start", "--file", file, "--sync", "--agent", "Otto"]).json())
}

impl Scene {
    fn new() -> Self {
        Self::in_world(repository(PLAN))
    }

    fn in_world(world: World) -> Self {
        let started = start(&world, FILE);
        Self { person: started.person(), started, world }
    }

    #[track_caller]
    fn shell(&self, line: &str) -> String {
        self.world.shell(&line.replace("FILE", FILE), "").text().into()
    }

    fn file(&self) -> String {
        fs::read_to_string(self.world.folder.join(FILE)).unwrap_or_default()
    }

    /// With no verb, which would bring the two in step by itself.
    #[track_caller]
    fn wait_for_page(&mut self, text: &str) {
        eventually("the page to show the save", || (self.person.text() == text).then_some(()));
    }

    #[track_caller]
    fn wait_for_file(&self, text: &str) {
        eventually("the file to have the change", || (self.file() == text).then_some(()));
    }

    /// Gives what the page is told about the file, once that is in this state.
    #[track_caller]
    fn wait_for_state(&mut self, state: &str) -> Value {
        eventually(state, || {
            let mut seats = self.started.person().wait_for_type("seats");
            let file = seats["seats"].get_mut(0)?["file"].take();
            (file["state"] == state).then_some(file)
        })
    }

    fn kill_seat(&self) {
        self.world.kill_seat(self.started.field("handle"));
    }
}

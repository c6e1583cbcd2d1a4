//! Hosted agents, with the real binary and a scripted agent.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod building;
mod choosing;
mod permissions;
mod processes;
mod takeover;
mod turns;

use std::fs;

use planseat_tests::{Person, Scripted, Started, World};
use serde_json::{Value, json};

const AGENT: &str = env!("CARGO_BIN_EXE_scripted-agent");
const PLAN: &str =
    "# Retries\n\n## Approach\n\nKeep failures in Redis for 30 seconds.\n\n## Rollout\n\nOne PR.\n";

/// A person's plan, at which `otto` answers.
struct Scene {
    world: World,
    otto: Scripted,
    started: Started,
    person: Person,
}

fn repository(settings: &str) -> (World, Scripted) {
    let world = World::default();
    world.write("plan.md", PLAN);
    world.shell("git init -qb main", "").text();
    let otto = Scripted::configure(&world, AGENT, "otto", settings);
    otto.will(json!([{ "say": "Yes." }]));
    (world, otto)
}

impl Scene {
    fn new() -> Self {
        Self::with("", &["plan.md", "--json", "--answer-with", "otto"])
    }

    fn with(settings: &str, command: &[&str]) -> Self {
        let (world, otto) = repository(settings);
        let started = Started(world.run(command).json());
        Self { person: started.person(), world, otto, started }
    }

    /// Gives the reply.
    #[track_caller]
    fn ask(&mut self, id: &str, text: &str) -> Value {
        self.person.assign(id, text);
        self.reply(id)
    }

    #[track_caller]
    fn reply(&self, id: &str) -> Value {
        self.person.request_with(id, "reply")["reply"].take()
    }

    fn host(&self) -> Value {
        self.person.seat_where(|seat| seat["hosting"].is_object())
    }

    fn choose(&mut self, seat: &Value, choice: Value) {
        self.person.signal("host.choose", json!({ "seat": seat["actor"], "choice": choice }));
    }

    fn file(&self) -> String {
        fs::read_to_string(self.world.folder.join("plan.md")).unwrap()
    }
}

//! What the seat adds to a hosted agent's turn. The agent is scripted, and takes no time to think.

use std::time::{SystemTime, UNIX_EPOCH};

use planseat_tests::{Scripted, Started, World};
use serde_json::{Value, json};

use crate::{
    measure::{heading, median, ms, row, targets},
    options, plans,
};

const ROUNDS: usize = 21;

fn now_ms() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64() * 1e3
}

/// Gives the times to the agent, and from its first words to the page.
fn measure(name: &str, text: String) -> [f64; 2] {
    let world = World::default();
    world.write("plan.md", text + "\nThe last word is round0z.\n");
    let otto = Scripted::configure(&world, env!("CARGO_BIN_EXE_scripted-agent"), "otto", "");
    let mut person = Started(world.run(&["plan.md", "--json", "--answer-with", "otto"]).json()).person();
    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        let [old, new] = [round, round + 1].map(|round| format!("round{round}z"));
        otto.will(json!([{ "say": new }, { "await": new }, { "edit": [old, new] }]));
        person.edit([2, 2], "x");
        person.sync();
        person.forget();
        let sent = now_ms();
        person.send_signal("agent.request", json!({ "id": new, "text": "Go on" }));
        let is_shown = |seat: &Value| seat["turn"]["words"] == new;
        person
            .wait_for(|message| message["seats"].as_array().is_some_and(|seats| seats.iter().any(is_shown)));
        let shown = now_ms();
        let log = otto.log();
        let prompt = log.iter().rfind(|entry| entry["method"] == "session/prompt");
        let reached = prompt.unwrap()["at_ms"].as_f64().unwrap();
        let answered = ms(|| {
            otto.release(&new);
            let reply = person.wait_for(|message| message["records"]["requests"][0]["reply"].is_object());
            assert_eq!(reply["records"]["requests"][0]["reply"]["outcome"], "changed");
        });
        rounds.push([reached - sent, shown - reached, answered]);
    }
    let [reached, shown, answered] = [0, 1, 2].map(|at| median(rounds[1..].iter().map(|round| round[at])));
    row(name, &[reached, shown, answered, rounds[0][0]]);
    [reached, shown]
}

pub fn main() {
    heading(&["p50 ms", "Request to agent", "Words to page", "Edit to suggestion", "First request"]);
    let [reached, shown] = measure("60 KB", plans::plan(60_000, 0));
    measure("600 KB", plans::plan(600_000, 0));
    measure("2 MB", plans::plan(2_000_000, 0));
    for path in options::values("plan") {
        measure(path.rsplit('/').next().unwrap(), std::fs::read_to_string(&path).unwrap());
    }
    targets([
        ("A request reaches a running hosted agent, 60 KB, ms".into(), reached, 20.0),
        ("Its first words reach the page, 60 KB, ms".into(), shown, 20.0),
    ]);
}

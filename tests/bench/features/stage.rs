//! One plan with a person and an agent at it, and the times of what they do.

use std::collections::BTreeMap;

use planseat_tests::{Person, World, range_of};
use serde_json::{Value, json};

use super::door::{self, Answer, Door, Mcp};
use crate::{measure::timed, plans::places, typist::Typist};

/// Words that occur once are planted all over the plan, so that any text can be quoted and edited.
pub const SPOTS: usize = 10;
/// How many runs are made before the history. Each has a spot of its own.
const OLD_RUNS: usize = 3;
pub const LAST_HEADING: &str = "Last words";
pub const AGENT: &str = "Bench";
/// The row of a step that only prepares for another.
pub const UNTIMED: &str = "";

#[derive(Default)]
pub struct Samples {
    /// In the order in which they were first timed.
    pub rows: Vec<&'static str>,
    pub ms: BTreeMap<&'static str, BTreeMap<Door, Vec<f64>>>,
    /// For each write while the person typed, whether it landed.
    pub landed: Vec<bool>,
}

pub struct Stage {
    pub person: Person,
    mcp: Mcp,
    pub world: World,
    pub artifact: String,
    pub door: Door,
    /// Oldest last.
    pub old_runs: Vec<Value>,
    pub samples: Samples,
    labels: usize,
}

fn planted(text: &str) -> String {
    let mut spots = places(text, SPOTS + OLD_RUNS).into_iter().enumerate().peekable();
    let mut result = String::new();
    for (at, letter) in text.chars().enumerate() {
        while let Some((spot, _)) = spots.next_if(|(_, place)| *place == at) {
            result.push_str(&format!(" and (spot{spot}v0) too"));
        }
        result.push(letter);
    }
    format!("{result}\n\n## {LAST_HEADING}\n\nThat is all.\n")
}

/// The word at a spot. It ends in a digit, where no typist types.
pub fn word_at(text: &str, spot: usize) -> &str {
    let rest = &text[text.find(&format!("(spot{spot}v")).unwrap() + 1..];
    &rest[..rest.find(')').unwrap()]
}

impl Stage {
    /// With a few runs, then this many keys, and no seat.
    pub fn new(text: &str, keys: usize) -> Self {
        let world = World::default();
        world.write("plan.md", planted(text));
        let started = world.start_again(&["--agent", AGENT]);
        let old_run = |spot| {
            world.edit("apply", &format!("spot{spot}v0"), &format!("spot{spot}v1")).json()["run"].take()
        };
        let mut old_runs: Vec<Value> = (SPOTS..SPOTS + OLD_RUNS).map(old_run).collect();
        old_runs.reverse();
        world.run(&["stop"]).json();
        Typist::new(started.field("url")).type_keys(keys);
        Self {
            person: started.person(),
            mcp: Mcp::start(&world),
            artifact: started.field("artifact").into(),
            world,
            door: Door::Cli,
            old_runs,
            samples: Samples::default(),
            labels: 1,
        }
    }

    /// A number that has not been given before.
    pub fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    /// The word at a spot of this text, and one to replace it with.
    pub fn change(&mut self, text: &str, spot: usize) -> (String, String) {
        (word_at(text, spot).into(), format!("spot{spot}v{}", self.label()))
    }

    /// The text with the word at each spot changed.
    pub fn ten_words_changed(&mut self, text: &str) -> String {
        (0..SPOTS).fold(text.into(), |text: String, spot| {
            let (old, new) = self.change(&text, spot);
            text.replacen(&old, &new, 1)
        })
    }

    pub fn record(&mut self, row: &'static str, door: Door, took: f64) {
        if row != UNTIMED {
            if !self.samples.rows.contains(&row) {
                self.samples.rows.push(row);
            }
            self.samples.ms.entry(row).or_default().entry(door).or_default().push(took);
        }
    }

    pub fn attempt(&mut self, tool: &str, fields: &Value) -> Answer {
        match self.door {
            Door::Mcp => self.mcp.call(tool, fields),
            _ => door::command(&self.world, tool, fields),
        }
    }

    /// Calls a tool through the agent's present door, and gives what it printed.
    pub fn printed(&mut self, row: &'static str, tool: &str, fields: Value) -> String {
        let answer = self.attempt(tool, &fields);
        let (printed, took) = answer.unwrap_or_else(|refusal| panic!("{tool} ({row}): {refusal:.600}"));
        self.record(row, self.door, took);
        printed
    }

    pub fn agent(&mut self, row: &'static str, tool: &str, fields: Value) -> Value {
        serde_json::from_str(&self.printed(row, tool, fields)).unwrap()
    }

    /// Takes the seat again through the present door. Gives the page's URL.
    pub fn sit(&mut self, row: &'static str) -> String {
        let started = self.agent(row, "start", json!({ "file": "plan.md", "agent": AGENT, "detach": true }));
        assert_eq!(started["artifact"], self.artifact);
        started["url"].as_str().unwrap().into()
    }

    /// Times something that the person does, once they have heard all that came before.
    pub fn person<T>(&mut self, row: &'static str, act: impl FnOnce(&mut Person) -> T) -> T {
        self.person.sync();
        self.person.forget();
        let (result, took) = timed(|| act(&mut self.person));
        self.record(row, Door::Socket, took);
        result
    }

    /// From sending it to its acknowledgement.
    pub fn signal(&mut self, row: &'static str, kind: &str, payload: Value) {
        self.person(row, |person| person.signal(kind, payload));
    }

    /// Selects a word, asks about it, and lets the agent take the request. Gives its id.
    pub fn ask(&mut self, word: &str) -> usize {
        let (id, range) = (self.label(), range_of(&self.person.text(), word));
        let request = json!({ "id": id, "intent": "edit", "range": range, "quote": word, "text": "Shorter" });
        self.signal("ask", "ask.request", request);
        let signal = self.agent("signals, with context", "signals", json!({ "timeout": 30 }));
        assert_eq!(signal["context"]["quote"], word);
        id
    }

    /// Accepts or rejects what is pending, of which there must be something.
    pub fn settle(&mut self, row: &'static str, kind: &str) {
        let read = self.agent(UNTIMED, "read", json!({}));
        let ids: Vec<&Value> =
            read["suggestions"].as_array().unwrap().iter().map(|open| &open["id"]).collect();
        assert!(!ids.is_empty(), "nothing was suggested");
        self.signal(row, kind, json!({ "ids": ids }));
    }

    /// Lets the agent hear of all that the person did.
    pub fn drain(&mut self) {
        while self.agent(UNTIMED, "signals", json!({ "timeout": 0 }))["event"] != "timeout" {}
    }

    #[track_caller]
    pub fn assert_text(&mut self, expected: &str) {
        assert!(self.person.text() == expected, "the plan does not hold the expected text");
    }
}

//! The channel, over its WebSocket.

use planseat_tests::{Person, Ran, World};
use rand::{RngExt, rngs::StdRng};

use crate::measure::{self, heading, memory_mb, ms, plan, row};

/// A plan with no seat, and its URL.
pub fn captured(world: &World, text: &str) -> String {
    Ran::of(&mut world.command(&["capture", "--stdin"]), text.as_bytes()).json()["url"]
        .as_str()
        .unwrap()
        .into()
}

/// Types bursts of characters, with some backspaces, at random places.
pub struct Typist {
    pub person: Person,
    random: StdRng,
    caret: usize,
}

impl Typist {
    pub fn new(url: &str) -> Self {
        Self { person: Person::join(url), random: measure::seeded(1), caret: 0 }
    }

    fn press(&mut self) {
        if self.random.random_ratio(1, 40) {
            self.caret = self.random.random_range(0..=self.person.known_len());
        }
        if self.caret > 0 && self.random.random_ratio(2, 5) {
            self.caret -= 1;
            self.person.send_edit([self.caret, self.caret + 1], "");
        } else {
            self.person.send_edit([self.caret; 2], "x");
            self.caret += 1;
        }
    }

    fn settle(&mut self) {
        assert_eq!(self.person.answer_to(self.person.seq)["type"], "ack");
        self.person.forget();
    }

    pub fn type_keys(&mut self, count: usize) {
        for _ in 0..count {
            self.press();
            self.settle();
        }
    }

    /// How long one key takes to reach the last of the readers.
    pub fn reach(&mut self, readers: &mut [Person]) -> f64 {
        let took = ms(|| {
            self.press();
            readers.iter_mut().for_each(|reader| drop(reader.wait_for_type("op")));
        });
        self.settle();
        took
    }
}

pub fn memory() {
    let world = World::default();
    let url = captured(&world, &plan(30_000, 3));
    let (mut typist, pid) = (Typist::new(&url), world.channel().unwrap().pid);
    heading(&["Channel, one 30 KB plan", "Resident MB"]);
    for (name, keys) in
        [("Just started", 0), ("After 20,000 edits", 20_000), ("After 200,000 edits", 180_000)]
    {
        typist.type_keys(keys);
        row(name, &[memory_mb(pid)]);
    }
    let urls: Vec<String> = (0..50).map(|seed| captured(&world, &plan(30_000, seed + 10))).collect();
    let _idle: Vec<Person> = urls.iter().cycle().take(1_000).map(|url| Person::join(url)).collect();
    row("With 1,000 idle connections to 50 more plans", &[memory_mb(pid)]);
}

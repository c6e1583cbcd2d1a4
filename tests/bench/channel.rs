//! The channel, over its WebSocket.

use planseat_tests::{Person, Ran, World};
use rand::{RngExt, rngs::StdRng};

use crate::measure::{self, cpu_us, heading, median, memory_mb, ms, plan, row, size};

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

pub fn edits() {
    const KEYS: usize = 20_000;
    heading(&[
        "One writer",
        "Reaches a reader, p50 ms",
        "Channel CPU per edit, µs",
        "Last of 100 readers, p50 ms",
    ]);
    for bytes in [20_000, 200_000, 2_000_000, 10_000_000] {
        let world = World::default();
        let url = captured(&world, &plan(bytes, 1));
        let (mut typist, pid) = (Typist::new(&url), world.channel().unwrap().pid);
        let mut readers = vec![Person::join(&url)];
        let cpu = cpu_us(pid);
        let one = median((0..KEYS).map(|_| typist.reach(&mut readers)));
        let cpu = (cpu_us(pid) - cpu) / KEYS as f64;
        readers.extend((1..100).map(|_| Person::join(&url)));
        row(&size(bytes), &[one, cpu, median((0..500).map(|_| typist.reach(&mut readers)))]);
    }

    const ROUNDS: usize = 2_000;
    let world = World::default();
    let urls: Vec<String> = (0..32).map(|seed| captured(&world, &plan(20_000, seed))).collect();
    let mut plans: Vec<_> =
        urls.iter().map(|url| (Typist::new(url), [Person::join(url), Person::join(url)])).collect();
    let pid = world.channel().unwrap().pid;
    let cpu = cpu_us(pid);
    for _ in 0..ROUNDS {
        plans.iter_mut().for_each(|(typist, _)| typist.press());
        for (typist, readers) in &mut plans {
            typist.settle();
            readers.iter_mut().for_each(|reader| drop(reader.wait_for_type("op")));
        }
    }
    println!();
    heading(&["32 plans, one writer and two readers each", "Durable edits per second of channel CPU"]);
    row("20 KB", &[(ROUNDS * plans.len()) as f64 / (cpu_us(pid) - cpu) * 1e6]);
}

pub fn join() {
    heading(&["After 20,000 edits", "Connect and join, to text in hand, p50 ms"]);
    for bytes in [20_000, 200_000, 600_000, 10_000_000] {
        let world = World::default();
        let url = captured(&world, &plan(bytes, 2));
        Typist::new(&url).type_keys(20_000);
        row(&size(bytes), &[median((0..31).map(|_| ms(|| drop(Person::join(&url)))))]);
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

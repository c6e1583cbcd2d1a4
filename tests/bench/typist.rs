//! A person who types.

use planseat_tests::Person;
use rand::{RngExt, rngs::StdRng};

use crate::{
    measure::ms,
    plans::{places, seeded},
};

const PLACES: usize = 200;
const KEYS: [&str; 6] = ["e", "t", "n", "o", "x", " "];

/// Types bursts of words, with backspaces, at places all over the prose. It deletes only what it typed,
/// and must be the only writer.
pub struct Typist {
    pub person: Person,
    random: StdRng,
    carets: Vec<usize>,
    caret: usize,
    /// How many characters of this burst still stand.
    burst: usize,
}

impl Typist {
    pub fn new(url: &str) -> Self {
        let person = Person::join(url);
        let mut carets = places(person.welcome["content"].as_str().unwrap(), PLACES);
        carets.dedup();
        Self { person, random: seeded(1), carets, caret: 0, burst: 0 }
    }

    fn press(&mut self) {
        if self.random.random_ratio(1, 40) {
            (self.caret, self.burst) = (self.random.random_range(0..self.carets.len()), 0);
        }
        let at = self.carets[self.caret];
        let moved = if self.burst > 0 && self.random.random_ratio(1, 2) {
            self.person.send_edit([at - 1, at], "");
            -1
        } else {
            self.person.send_edit([at; 2], KEYS[self.random.random_range(0..KEYS.len())]);
            1
        };
        for count in self.carets[self.caret..].iter_mut().chain([&mut self.burst]) {
            *count = count.strict_add_signed(moved);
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

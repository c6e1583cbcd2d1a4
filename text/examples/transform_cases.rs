//! Prints random pairs of concurrent operations with their transforms, and random ranges with where
//! the first operation moves them, one JSON object a line. The page's tests hold it to these.
//! Usage: `transform_cases SEED COUNT`.

use std::{
    error::Error,
    io::{BufWriter, Write, stdout},
};

use planseat_text::{Edges, Mapping, Op, Range, Replacement};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use ropey::Rope;

const ALPHABET: [char; 10] = ['a', 'b', ' ', '\n', '\r', 'é', '中', '\u{200d}', '😎', '🐈'];
const ANCHORS_PER_CASE: usize = 6;

fn random_text(random: &mut StdRng, longest: usize) -> String {
    let len = random.random_range(0..=longest);
    (0..len).map(|_| ALPHABET[random.random_range(0..ALPHABET.len())]).collect()
}

fn random_op(random: &mut StdRng, len: usize) -> Op {
    let mut replacements = Vec::new();
    let mut from = random.random_range(0..3);
    while from <= len {
        let to = len.min(from + random.random_range(0..4));
        replacements.push(Replacement::new(Range::new(from, to), random_text(random, 2)));
        from = to + random.random_range(1..6);
    }
    Op::replacing(len, &replacements)
}

fn random_anchor(random: &mut StdRng, len: usize, mapping: &Mapping<'_>) -> serde_json::Value {
    let from = random.random_range(0..=len);
    let range = Range::new(from, random.random_range(from..=len));
    serde_json::json!({
        "range": range,
        "closed": mapping.range(range, Edges::Closed),
        "open": mapping.range(range, Edges::Open),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, seed, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: transform_cases SEED COUNT".into());
    };
    let mut random = StdRng::seed_from_u64(seed.parse()?);
    let mut out = BufWriter::new(stdout().lock());
    for _ in 0..count.parse::<usize>()? {
        let text = random_text(&mut random, 12);
        let mut merged = Rope::from_str(&text);
        let incoming = random_op(&mut random, merged.len_chars());
        let stored = random_op(&mut random, merged.len_chars());
        let mapping = Mapping::of(&incoming);
        let anchors: Vec<_> =
            (0..ANCHORS_PER_CASE).map(|_| random_anchor(&mut random, merged.len_chars(), &mapping)).collect();
        let transformed = incoming.transform(&stored).ok_or("the operations span different texts")?;
        stored.apply(&mut merged);
        transformed.0.apply(&mut merged);
        let case = serde_json::json!({
            "text": text,
            "incoming": incoming,
            "stored": stored,
            "transformed": transformed,
            "merged": merged.to_string(),
            "anchors": anchors,
        });
        writeln!(out, "{case}")?;
    }
    Ok(out.flush()?)
}

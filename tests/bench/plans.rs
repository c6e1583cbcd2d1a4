//! Made-up plans, and places in any plan where it can be edited.

use std::ops::Range;

use planseat_plan::text::markdown::Outline;
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

const WORDS: &str = "the a of to and in for with when each that is it on by worker queue retry delivery table index row \
    endpoint customer flag migration schema timeout request response error log metric alert deploy rollback cache token \
    session batch lock transaction backoff limit payload signature handler route test fixture config größe 配置 🚀";

pub fn seeded(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

fn phrase(random: &mut StdRng, most: usize) -> String {
    let (count, words) = (random.random_range(most / 2..=most), WORDS.split(' ').collect::<Vec<_>>());
    (0..count).map(|_| *words.choose(random).unwrap()).collect::<Vec<_>>().join(" ")
}

/// A title, and as many numbered parts as fit.
fn filled(bytes: usize, mut part: impl FnMut(usize) -> String) -> String {
    let mut text = String::from("# Plan\n\n");
    for part in (0..).map(&mut part) {
        if text.len() + part.len() > bytes {
            break;
        }
        text.push_str(&part);
    }
    text
}

/// Markdown of about this many bytes, in which each section has the one word `markerN`.
pub fn plan(bytes: usize, seed: u64) -> String {
    let mut random = seeded(seed);
    filled(bytes, |section| {
        let [heading, prose, code] = [4, 70, 10].map(|most| phrase(&mut random, most));
        let items: String = (0..3)
            .map(|_| format!("- {} **{}**\n", phrase(&mut random, 10), phrase(&mut random, 2)))
            .collect();
        format!("## {heading}\n\n{prose} marker{section} here.\n\n{items}\n```\n{code}\n```\n\n")
    })
}

pub fn one_line(bytes: usize) -> String {
    let mut random = seeded(0);
    filled(bytes, |_| phrase(&mut random, 20) + ". ")
}

pub fn repeated_lines(bytes: usize) -> String {
    filled(bytes, |line| format!("- [ ] Check the {} again\n", ["queue", "queue", "table"][line % 3]))
}

/// Paragraphs with no spaces.
pub fn chinese(bytes: usize) -> String {
    let mut random = seeded(0);
    let mut clause = move || (0..12).map(|_| random.random_range('\u{4e00}'..'\u{5200}')).collect::<String>();
    filled(bytes, |_| format!("## {}\n\n{}。\n\n", clause(), [(); 12].map(|()| clause()).join("，")))
}

/// The same words in another order, with all else in its place. Rewrites that share a vocabulary are the
/// hardest to compare.
pub fn rewritten(text: &str) -> String {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, letter) in text.char_indices().filter(|(_, letter)| letter.is_alphabetic()) {
        match spans.last_mut() {
            Some(word) if word.end == at && letter.len_utf8() < 3 => word.end += letter.len_utf8(),
            _ => spans.push(at..at + letter.len_utf8()),
        }
    }
    let mut words: Vec<&str> = spans.iter().map(|span| &text[span.clone()]).collect();
    words.shuffle(&mut seeded(0));
    let (mut result, mut copied) = (String::new(), 0);
    for (span, word) in spans.into_iter().zip(words) {
        result.extend([&text[copied..span.start], word]);
        copied = span.end;
    }
    result + &text[copied..]
}

/// Evenly spread positions, in code points, that are neither in code nor in a heading, and end a word.
pub fn places(text: &str, count: usize) -> Vec<usize> {
    let (outline, mut all, mut line_start) = (Outline::of(text), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if !line.starts_with('#') {
            let pairs = (line_start + 1..).zip(line.chars().zip(line.chars().skip(1)));
            all.extend(
                pairs
                    .filter(|(_, (last, next))| last.is_alphabetic() && !next.is_alphanumeric())
                    .map(|(at, _)| at),
            );
        }
        line_start += line.chars().count();
    }
    // Thinned first, since a large plan has millions.
    let mut all: Vec<usize> = all.iter().copied().step_by(all.len() / (count * 20) + 1).collect();
    all.retain(|&at| !outline.in_code(at));
    assert!(!all.is_empty(), "the plan has no prose");
    (0..count).map(|nth| all[nth * all.len() / count]).collect()
}

//! The passage most like a quote that was not found.

use std::collections::HashMap;

/// Only so many of the quote's words are compared, to bound the work.
const COMPARED_WORDS: usize = 24;
/// Below this, two words are different words, not a misspelling.
const ALIKE: f64 = 0.85;

pub fn nearest<'a>(texts: impl Iterator<Item = &'a str>, quote: &str) -> Option<&'a str> {
    let wanted: Vec<String> = spans(quote).iter().map(|word| quote[word.clone()].to_lowercase()).collect();
    let mut scores: HashMap<&str, usize> = HashMap::new();
    let score = |word: &str| {
        let word = word.to_lowercase();
        let likeness = wanted
            .iter()
            .take(COMPARED_WORDS)
            .map(|other| strsim::jaro_winkler(&word, other))
            .fold(0.0, f64::max);
        if likeness < ALIKE { 0 } else { (likeness.powi(4) * 100.0) as usize * word.len() }
    };
    let mut best: Option<(usize, &str)> = None;
    for text in texts {
        let words = spans(text);
        let points: Vec<usize> = words
            .iter()
            .map(|word| *scores.entry(&text[word.clone()]).or_insert_with_key(|word| score(word)))
            .collect();
        let mut sum = 0;
        for (last, word) in words.iter().enumerate() {
            sum += points[last];
            sum -= last.checked_sub(wanted.len()).map_or(0, |left| points[left]);
            if sum > best.map_or(0, |(most, _)| most) {
                // One word more on each side shows where the passage differs.
                let (first, end) =
                    (last.saturating_sub(wanted.len()), words.get(last + 1).unwrap_or(word).end);
                best = Some((sum, &text[words[first].start..end]));
            }
        }
    }
    best.map(|(_, passage)| passage)
}

fn spans(text: &str) -> Vec<crate::text::Bytes> {
    let mut end = 0;
    let span = |word: &str| {
        end += word.len();
        (word.starts_with(char::is_alphanumeric) && word.len() <= 64).then(|| end - word.len()..end)
    };
    crate::text::diff::words(text).filter_map(span).collect()
}

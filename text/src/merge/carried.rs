//! Which of a write's changes carry text from one place to another, and so are halves of one move.

use std::collections::HashMap;

use super::{opening::Opening, similarity::Bag};

/// A shorter part of a line can come and go by chance.
const TELLING_BYTES: usize = 12;
/// Of deleted blocks, and of new ones.
const MOST_COMPARED: usize = 50;

/// Each change is its old and its new text. Gives pairs of their indices: where text goes, and where it comes.
pub fn carried(changes: &[[&str; 2]]) -> Vec<(usize, usize)> {
    let mut places: HashMap<&str, [Vec<usize>; 2]> = HashMap::new();
    for (index, change) in changes.iter().enumerate() {
        for (side, text) in change.iter().enumerate() {
            let lines = text.lines().map(|line| Opening::content_of(line).trim());
            let tells = |line: &&str| {
                line.contains(char::is_alphabetic) && (line.len() >= TELLING_BYTES || text.contains('\n'))
            };
            lines.filter(tells).for_each(|line| places.entry(line).or_default()[side].push(index));
        }
    }
    let only = |[gone, come]: [Vec<usize>; 2]| match (&gone[..], &come[..]) {
        (&[from], &[to]) => Some((from, to)),
        _ => None,
    };
    let mut pairs: Vec<(usize, usize)> = places.into_values().filter_map(only).collect();

    // A block may be reworded on its way.
    let [deleted, added] = [0, 1].map(|side| -> Vec<(usize, Bag)> {
        let blocks = changes.iter().enumerate().filter(|(_, change)| {
            change[side].contains('\n') && !change[1 - side].contains(char::is_alphabetic)
        });
        blocks.take(MOST_COMPARED).map(|(index, change)| (index, Bag::of_words(change[side]))).collect()
    });
    for (from, old) in &deleted {
        pairs.extend(added.iter().filter(|(_, new)| old.is_rival_of(new)).map(|(to, _)| (*from, *to)));
    }
    pairs.retain(|(from, to)| from != to);
    pairs.sort_unstable();
    pairs
}

//! Which tasks of two states of a list are the same tasks.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::{fold, name::without_number};

/// A reworded task is looked for among this many that have gone from its place.
const MOST_CANDIDATES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub key: Option<String>,
    /// What it stands under, which tells apart tasks with the same words.
    pub under: String,
    pub label: String,
}

/// For each new task, the index of the old one that has its words, or else its key.
pub fn same_tasks(old: &[Identity], new: &[Identity]) -> Vec<Option<usize>> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let at_an_end = |index: usize| match new.len() - index {
        _ if index < start => Some(index),
        back if back <= end => Some(old.len() - back),
        _ => None,
    };
    let mut pairs: Vec<Option<usize>> = (0..new.len()).map(at_an_end).collect();
    let mut left: Vec<usize> = (start..old.len() - end).collect();
    let names: [fn(&Identity) -> Option<String>; 3] = [
        |task| Some(format!("{}\n{}", task.under, fold(without_number(&task.label)))),
        |task| Some(fold(without_number(&task.label))),
        |task| task.key.clone(),
    ];
    for name in names {
        let mut named: HashMap<Option<String>, VecDeque<usize>> = HashMap::new();
        left.iter().for_each(|index| named.entry(name(&old[*index])).or_default().push_back(*index));
        for (pair, task) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair.is_none()) {
            *pair = name(task).and_then(|name| named.get_mut(&Some(name))?.pop_front());
        }
        left = named.into_values().flatten().collect();
        left.sort_unstable();
    }
    pairs
}

/// The same, and also tasks that have kept their place and at least half of their words.
pub fn same_or_reworded_tasks(old: &[Identity], new: &[Identity]) -> Vec<Option<usize>> {
    let mut pairs = same_tasks(old, new);
    let mut taken: HashSet<usize> = pairs.iter().flatten().copied().collect();
    let mut next = 0;
    for (pair, task) in pairs.iter_mut().zip(new) {
        if pair.is_none() {
            let gone = (next..old.len()).take_while(|index| !taken.contains(index)).take(MOST_CANDIDATES);
            let alike = gone.map(|index| (likeness(&old[index].label, &task.label), index));
            let best = alike.filter(|(share, _)| *share >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0));
            *pair = best.map(|(_, index)| index);
            taken.extend(*pair);
        }
        next = pair.map_or(next, |index| index + 1);
    }
    pairs
}

/// The share of their words that two labels have in common.
fn likeness(one: &str, other: &str) -> f64 {
    let words = |label: &str| -> HashSet<String> {
        let label = fold(without_number(label));
        // Where no spaces part the words, each character counts as one.
        let pieces = label.split_inclusive(|c: char| !c.is_alphanumeric() || c.len_utf8() > 2);
        let bare = pieces.map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric()));
        bare.filter(|word| !word.is_empty()).map(Into::into).collect()
    };
    let [one, other] = [one, other].map(words);
    2.0 * one.intersection(&other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

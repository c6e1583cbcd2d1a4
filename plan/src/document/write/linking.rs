//! Finds the suggestions of one write that make up a move, so that none is accepted without the others.

use std::collections::BTreeMap;

use crate::{
    document::{numbers::renumbers, state::Document},
    text::{Replacement, merge::carried},
};

impl Document {
    /// The indices of the changes that belong together, with the renumbering between them.
    pub(super) fn parts_of_moves(&self, changes: &[Replacement]) -> Vec<Vec<usize>> {
        if changes.len() < 2 {
            return Vec::new();
        }
        let removed: Vec<String> = changes.iter().map(|change| self.slice(change.range)).collect();
        let halves: Vec<[&str; 2]> =
            removed.iter().zip(changes).map(|(old, it)| [&**old, &*it.text]).collect();
        let is_number = |index: &usize| renumbers(self.text(), &changes[*index]);
        let mut numbers: Vec<usize> = (0..changes.len()).filter(is_number).collect();
        let mut groups = Groups((0..changes.len()).collect());
        for (from, to) in carried(&halves) {
            let [first, last] =
                [from.min(to), from.max(to)].map(|end| numbers.partition_point(|it| *it < end));
            numbers.drain(first..last).chain([to]).for_each(|part| groups.join(from, part));
        }
        let mut parts: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..changes.len()).for_each(|index| parts.entry(groups.root(index)).or_default().push(index));
        parts.into_values().filter(|parts| parts.len() > 1).collect()
    }
}

/// Disjoint sets of indices.
struct Groups(Vec<usize>);

impl Groups {
    fn root(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[other] = one;
    }
}

//! The three texts, with one identity for each block across them.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{
    Unmergeable,
    blocks::{Document, Kind, ROOT},
    matching::Matching,
};

pub const CURRENT: usize = 0;
pub const PROPOSED: usize = 1;
pub const SIDES: [usize; 2] = [CURRENT, PROPOSED];

/// A block, by its index in each text that has it. A block of the base has that index as its id too.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub base: Option<usize>,
    pub sides: [Option<usize>; 2],
    pub unsure: [bool; 2],
}

pub struct Versions<'a> {
    pub base: Document<'a>,
    pub sides: [Document<'a>; 2],
    pub nodes: Vec<Node>,
    /// The node of each block of each side.
    pub ids: [Vec<usize>; 2],
}

/// What a side made of a value; the current side's, if both changed it.
pub fn pick<T: PartialEq>(base: T, current: T, proposed: T) -> T {
    if current == base { proposed } else { current }
}

impl<'a> Versions<'a> {
    pub fn of(base: &'a str, current: &'a str, proposed: &'a str) -> Result<Self, Unmergeable> {
        let (base, sides) = (Document::parse(base), [current, proposed].map(Document::parse));
        let matchings = sides.each_ref().map(|side| Matching::of(&base, side));
        if matchings.iter().any(|matching| matching.over_budget) {
            return Err(Unmergeable);
        }
        let node = |index: usize| Node {
            base: Some(index),
            sides: matchings.each_ref().map(|matching| matching.to_side[index]),
            unsure: matchings.each_ref().map(|matching| matching.unsure[index]),
        };
        let nodes = (0..base.blocks.len()).map(node).collect();
        let mut versions = Self { base, sides, nodes, ids: Default::default() };
        versions.identify_new_blocks(&matchings);
        Ok(versions)
    }

    /// What both sides added under one parent is one block. Text that plans repeat has to be in the same
    /// place, too.
    fn identify_new_blocks(&mut self, matchings: &[Matching; 2]) {
        let mut known: Option<HashSet<u64>> = None;
        let mut added: HashMap<_, VecDeque<usize>> = HashMap::new();
        for side in SIDES {
            let document = &self.sides[side];
            // For each parent, its last child so far that the base has.
            let mut last_known = vec![ROOT; document.blocks.len()];
            for (index, block) in document.blocks.iter().enumerate() {
                if let Some(id) = matchings[side].to_base[index] {
                    last_known[block.parent] = id;
                    self.ids[side].push(id);
                    continue;
                }
                let known = known.get_or_insert_with(|| self.base.blocks.iter().map(|it| it.key).collect());
                let repeats = block.kind == Kind::Rule || known.contains(&block.key);
                let place = repeats.then_some(last_known[block.parent]);
                let twins = added.entry((self.ids[side][block.parent], block.key, place)).or_default();
                let twin = if side == PROPOSED { twins.pop_front() } else { None };
                let id = twin.unwrap_or(self.nodes.len());
                self.nodes.extend(twin.is_none().then(Node::default));
                twins.extend((side == CURRENT).then_some(id));
                self.nodes[id].sides[side] = Some(index);
                self.ids[side].push(id);
            }
        }
    }

    /// A text that has the block, and its index there. It is the side that changed the marker, if one did.
    pub fn source(&self, id: usize) -> (&Document<'a>, usize) {
        let [current, proposed] = &self.sides;
        match self.nodes[id] {
            Node { base: Some(base), sides: [Some(ours), Some(theirs)], .. }
                if self.base.marker(base) == current.marker(ours) =>
            {
                (proposed, theirs)
            }
            Node { sides: [Some(ours), _], .. } => (current, ours),
            Node { sides: [_, Some(theirs)], .. } => (proposed, theirs),
            _ => (&self.base, id),
        }
    }

    pub fn kind(&self, id: usize) -> Kind {
        let (document, index) = self.source(id);
        document[index].kind
    }

    /// Whether a side wrote the block, or changed more than its form.
    pub fn is_edited(&self, id: usize, side: usize) -> bool {
        let (node, document) = (self.nodes[id], &self.sides[side]);
        node.sides[side].is_some_and(|index| {
            node.base.is_none_or(|base| {
                self.base[base].key != document[index].key
                    || self.base.checkbox(base) != document.checkbox(index)
            })
        })
    }
}

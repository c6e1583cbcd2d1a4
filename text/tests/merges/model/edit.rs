//! The edits that people make to plans.

use std::ops::Range;

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use super::{
    phrase,
    tree::{Kind, Node},
};

/// What a new block keeps to, if its neighbours are parted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Above,
    Below,
    Place,
}

#[derive(Clone, Copy)]
pub struct Place {
    parent: u64,
    above: Option<u64>,
    below: Option<u64>,
}

#[derive(Clone)]
pub enum Edit {
    /// The word with this index.
    Reword(u64, usize, String),
    Append(u64, String),
    Shorten(u64, String),
    Tick(u64, bool),
    Insert(Place, Node),
    Delete(u64),
    Move(u64, Place),
    Wrap(u64, Option<usize>),
    /// The rows' new order, and their padding.
    Sort(u64, Vec<u64>, Option<usize>),
}

/// The whole plan, or one section.
pub fn focus(plan: &Node, random: &mut StdRng) -> u64 {
    let is_rich = |node: &&Node| matches!(node.kind, Kind::Section(_)) && node.children.len() > 1;
    let sections: Vec<u64> =
        plan.all().into_iter().map(|(_, node)| node).filter(is_rich).map(|it| it.id).collect();
    sections.choose(random).copied().filter(|_| random.random_bool(0.5)).unwrap_or(0)
}

fn words(text: &str) -> Vec<Range<usize>> {
    let start = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 2 && !word.contains(char::is_numeric) || word.starts_with("new"));
    words.map(|word| start(word)..start(word) + word.len()).collect()
}

/// A table's first two rows stay first.
fn movable(parent: &Node) -> Vec<&Node> {
    parent.live().skip(if parent.kind == Kind::Table { 2 } else { 0 }).collect()
}

fn place_of(parent: &Node, id: u64, below: bool, without: Option<u64>) -> Place {
    let siblings: Vec<u64> = parent.live().map(|node| node.id).collect();
    let (above, rest) =
        siblings.split_at(siblings.iter().position(|&it| it == id).unwrap() + usize::from(below));
    let stays = |id: &u64| Some(*id) != without;
    Place {
        parent: parent.id,
        above: above.iter().copied().rfind(stays),
        below: rest.iter().copied().find(stays),
    }
}

/// The same boilerplate, as blocks of its own.
fn copy(node: &Node, random: &mut StdRng) -> Node {
    let children = node.live().map(|child| copy(child, random)).collect();
    Node { id: random.random(), children, ..node.clone() }
}

impl Edit {
    /// Edits to blocks that are apart from each other.
    pub fn several(plan: &Node, focus: u64, count: usize, random: &mut StdRng) -> Vec<Self> {
        let all = plan.all();
        let section = all.iter().map(|(_, node)| *node).find(|node| node.id == focus).unwrap_or(plan);
        let mut near: Vec<_> = all.iter().copied().filter(|(_, node)| section.holds(node.id)).collect();
        let mut edits = Vec::new();
        for _ in 0..200 {
            let Some(&(parent, node)) = near.choose(random).filter(|_| edits.len() < count) else { break };
            let sort = random.random_range(0..10);
            if let Some(edit) = Self::random(sort, &near, parent, node, random) {
                near.retain(|(_, other)| !node.holds(other.id) && !other.holds(node.id));
                edits.push(edit);
            }
        }
        edits
    }

    fn random(
        sort: u8,
        near: &[(&Node, &Node)],
        parent: &Node,
        node: &Node,
        random: &mut StdRng,
    ) -> Option<Self> {
        let word = format!("new{}", random.random::<u16>());
        let is_movable = |parent: &Node, node: &Node| {
            movable(parent).iter().any(|it| it.id == node.id)
                && node.kind != Kind::Section(1)
                && !node.text.starts_with("---\n")
        };
        if !is_movable(parent, node) {
            return None;
        }
        let (id, beside) = (node.id, place_of(parent, node.id, random.random(), None));
        let mut new = Node::new(random.random(), node.kind, &format!("{word} {}", phrase(5, random)));
        Some(match (sort, node.kind) {
            (0, _) => {
                Self::Reword(id, *(0..words(&node.text).len()).collect::<Vec<_>>().choose(random)?, word)
            }
            (1, Kind::Paragraph | Kind::Item) if !node.text.ends_with('`') => {
                Self::Append(id, format!(" {word} too"))
            }
            (2 | 3, Kind::Item) if node.text.starts_with("[ ] ") => Self::Tick(id, true),
            (4, Kind::Paragraph | Kind::Item) => Self::Insert(beside, new),
            (4, Kind::Row) => {
                new.text = format!(
                    "| {word} |{}",
                    " to do |".repeat(parent.children[1].text.matches('|').count() - 2)
                );
                Self::Insert(beside, new)
            }
            (4 | 5, Kind::Section(_)) => Self::Insert(beside, Node { text: new.text, ..copy(node, random) }),
            (6, kind) if !matches!(kind, Kind::Bullets | Kind::Numbers) => Self::Delete(id),
            (7, Kind::Section(_) | Kind::Paragraph | Kind::Item | Kind::Row) => {
                let fits = |(home, other): &&(&Node, &Node)| {
                    let same_home =
                        home.id == parent.id || (node.kind != Kind::Row && home.kind == parent.kind);
                    other.kind == node.kind && other.id != id && same_home && is_movable(home, other)
                };
                let (home, other) = **near.iter().filter(fits).collect::<Vec<_>>().choose(random)?;
                Self::Move(id, place_of(home, other.id, random.random(), Some(id)))
            }
            (8 | 9, Kind::Paragraph) if node.text.len() > 60 => {
                Self::Wrap(id, Some(random.random_range(30..90)))
            }
            (0..=9, Kind::Table) => {
                let mut rows = movable(node);
                rows.sort_by_key(|row| &row.text);
                Self::Sort(id, rows.iter().map(|row| row.id).collect(), Some(24))
            }
            _ => return None,
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Reword(..) | Self::Append(..) | Self::Shorten(..) => "reword",
            Self::Tick(..) => "tick",
            Self::Insert(..) => "insert",
            Self::Delete(_) => "delete",
            Self::Move(..) => "move",
            Self::Wrap(..) => "wrap",
            Self::Sort(..) => "sort",
        }
    }

    fn target(&self) -> u64 {
        match *self {
            Self::Insert(_, Node { id, .. }) | Self::Tick(id, _) | Self::Delete(id) => id,
            Self::Reword(id, ..) | Self::Append(id, _) | Self::Shorten(id, _) => id,
            Self::Move(id, _) | Self::Wrap(id, _) | Self::Sort(id, ..) => id,
        }
    }

    pub fn inverse(&self, before: &Node) -> Self {
        let id = self.target();
        let Some((parent, node)) = before.all().into_iter().find(|(_, node)| node.id == id) else {
            return Self::Delete(id);
        };
        let place = place_of(parent, id, false, Some(id));
        match self {
            Self::Reword(_, at, _) => Self::Reword(id, *at, node.text[words(&node.text)[*at].clone()].into()),
            Self::Append(_, words) => Self::Shorten(id, words.clone()),
            Self::Delete(_) => Self::Insert(place, node.clone()),
            Self::Move(..) => Self::Move(id, place),
            Self::Wrap(..) => Self::Wrap(id, None),
            Self::Sort(..) => Self::Sort(id, movable(node).iter().map(|row| row.id).collect(), None),
            Self::Tick(_, done) => Self::Tick(id, !done),
            other => other.clone(),
        }
    }

    pub fn apply(&self, plan: &mut Node, anchor: Anchor) {
        if let Self::Insert(place, node) = self {
            return place.put(plan, node.clone(), anchor);
        }
        let Some(node) = plan.find(self.target()) else { return };
        match self {
            Self::Reword(_, at, word) => words(&node.text)
                .get(*at)
                .into_iter()
                .for_each(|old| node.text.replace_range(old.clone(), word)),
            Self::Append(_, words) => node.text += words,
            Self::Shorten(_, words) => node.text = node.text.replace(words, ""),
            Self::Tick(_, done) => node.text.replace_range(1..2, if *done { "x" } else { " " }),
            Self::Insert(..) | Self::Delete(_) => node.gone = true,
            Self::Move(_, place) => {
                let marker = Node { gone: true, ..Node::new(node.id, node.kind, "") };
                let moved = std::mem::replace(node, marker);
                place.put(plan, moved, anchor);
            }
            Self::Wrap(_, width) => node.width = *width,
            Self::Sort(_, rows, width) => {
                node.children[2..].sort_by_key(|row| rows.iter().position(|&id| id == row.id));
                node.width = *width;
            }
        }
    }
}

impl Place {
    fn put(self, plan: &mut Node, node: Node, anchor: Anchor) {
        let Some(parent) = plan.find(self.parent) else { return };
        let position = |id: u64| {
            let places = parent.children.iter().enumerate().filter(|(_, child)| child.id == id);
            // What a move leaves behind has no text.
            places
                .min_by_key(|(_, child)| child.text.is_empty() != (anchor == Anchor::Place))
                .map(|(at, _)| at)
        };
        let at = match anchor {
            Anchor::Below => self.below.and_then(position).unwrap_or(parent.children.len()),
            _ => self.above.and_then(position).map_or(0, |at| at + 1),
        };
        parent.children.insert(at, node);
        parent.children.sort_by_key(|child| matches!(child.kind, Kind::Section(_)));
    }
}

/// Whether no text could honour both sides' edits.
pub fn contradict(plan: &Node, ours: &[Edit], theirs: &[Edit]) -> bool {
    let all = plan.all();
    let holds = |outer: u64, inner: u64| all.iter().any(|(_, node)| node.id == outer && node.holds(inner));
    let clash = |one: &Edit, other: &Edit| match (one, other) {
        (
            Edit::Delete(id),
            Edit::Reword(inner, ..) | Edit::Append(inner, _) | Edit::Shorten(inner, _) | Edit::Tick(inner, _),
        ) => holds(*id, *inner),
        (Edit::Delete(id), Edit::Insert(place, _)) => holds(*id, place.parent),
        (Edit::Reword(one, at, _), Edit::Reword(other, other_at, _)) => (one, at) == (other, other_at),
        (Edit::Append(one, _), Edit::Append(other, _)) => one == other,
        _ => false,
    };
    ours.iter().any(|one| theirs.iter().any(|other| clash(one, other) || clash(other, one)))
}

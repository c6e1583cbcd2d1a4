//! Lists the blocks of the merged text: in their merged order, and without those whose deletion holds.

use super::{
    Unmergeable,
    blocks::ROOT,
    order::{self, Order, Slot},
    versions::{CURRENT, Node, PROPOSED, SIDES, Versions},
};

/// Runs that follow each other deeper than this are given up on.
const DEEPEST: usize = 200;

#[derive(Clone, Copy)]
pub struct Entry {
    pub id: usize,
    pub parent: usize,
    /// The side that alone wants it here, which makes it contested.
    pub only: Option<usize>,
    /// One side changed it, and the other may have replaced it by another block.
    pub unsure: bool,
}

impl Entry {
    /// Whether it is in the merged text, and not just on offer.
    pub fn stands(&self) -> bool {
        self.only != Some(PROPOSED)
    }
}

pub fn merge(versions: &Versions) -> Result<Vec<Entry>, Unmergeable> {
    let order = order::merge(versions)?;
    let mut outline = Outline { versions, order: &order, entries: Vec::new() };
    outline.add(&order.children[ROOT], Slot { id: ROOT, only: None }, 0)?;

    // Moves into each other, or into a deleted section, leave blocks without a place.
    let (mut standing, mut wanted) = (vec![0; versions.nodes.len()], vec![0; versions.nodes.len()]);
    for entry in &outline.entries {
        standing[entry.id] += usize::from(entry.stands());
        wanted[entry.id] += usize::from(entry.only != Some(CURRENT));
    }
    let is_placed = |(id, node): (usize, &Node)| match (node.base, node.sides) {
        // It must be there once, however the conflicts are decided.
        (_, [Some(_), Some(_)]) => standing[id] == 1 && wanted[id] == 1,
        (None, [Some(_), None]) => standing[id] == 1,
        _ => standing[id] + wanted[id] > 0 || !SIDES.iter().any(|&side| versions.is_edited(id, side)),
    };
    versions.nodes.iter().enumerate().skip(1).all(is_placed).then_some(outline.entries).ok_or(Unmergeable)
}

struct Outline<'a> {
    versions: &'a Versions<'a>,
    order: &'a Order,
    entries: Vec<Entry>,
}

impl Outline<'_> {
    fn add(&mut self, slots: &[Slot], parent: Slot, depth: usize) -> Result<(), Unmergeable> {
        if depth > DEEPEST {
            return Err(Unmergeable);
        }
        let order = self.order;
        for &slot in slots {
            if let Some(run) = order.before.get(&slot.id) {
                self.add(run, parent, depth + 1)?;
            }
            if let Some(slot) = self.resolve(slot, parent)? {
                let unsure = self.is_unsure(slot.id)?;
                self.entries.push(Entry { id: slot.id, parent: parent.id, only: slot.only, unsure });
                self.add(&order.children[slot.id], slot, depth + 1)?;
            }
            if let Some(run) = order.after.get(&slot.id) {
                self.add(run, parent, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Says which side wants a block in this place, unless it is to be left out.
    fn resolve(&self, Slot { id, only }: Slot, parent: Slot) -> Result<Option<Slot>, Unmergeable> {
        let (versions, node) = (self.versions, self.versions.nodes[id]);
        let keeper = match node.sides {
            [None, None] if self.has_survivor(id) => return Err(Unmergeable),
            [None, None] => return Ok(None),
            [Some(_), None] if node.base.is_some() => Some(CURRENT),
            [None, Some(_)] if node.base.is_some() => Some(PROPOSED),
            _ => None,
        };
        if let Some(side) = keeper {
            // A deleted section is offered back whole.
            let offered_with_parent = side == PROPOSED && versions.nodes[parent.id].sides[CURRENT].is_none();
            if !offered_with_parent && !self.has_survivor(id) {
                return Ok(None);
            }
            // The heading would stand, or come back, without the text that it had.
            let outlives = |child: usize| versions.nodes[child].sides.iter().all(Option::is_some);
            if versions.base.children(id).any(outlives) {
                return Err(Unmergeable);
            }
        }
        let only = parent.only.or(only).or(keeper);
        let agrees = |side: usize| node.sides[side].is_some() && Some(side) == only;
        Ok([parent.only, only, keeper].into_iter().flatten().all(agrees).then_some(Slot { id, only }))
    }

    /// Whether deleting a block would take something along that the other side wrote or put there.
    fn has_survivor(&self, id: usize) -> bool {
        let node = self.versions.nodes[id];
        node.sides.iter().all(Option::is_some)
            || SIDES.iter().any(|&side| node.unsure[side] || self.versions.is_edited(id, side))
            || self.order.children[id].iter().any(|child| self.has_survivor(child.id))
    }

    fn is_unsure(&self, id: usize) -> Result<bool, Unmergeable> {
        let (versions, node) = (self.versions, self.versions.nodes[id]);
        let mut unsure = false;
        for side in SIDES.into_iter().filter(|&side| node.unsure[side] && node.sides[1 - side].is_some()) {
            let placed = &self.order.placed[1 - side];
            let adds_child = self.order.children[id]
                .iter()
                .any(|child| placed[child.id] && !self.order.placed[side][child.id]);
            let rewritten = versions.is_edited(id, side);
            // Neither leaves one block to contest: the other side's words may belong somewhere else.
            let carries_edit = self.order.placed[side][id] && versions.is_edited(id, 1 - side);
            if carries_edit || (adds_child && !rewritten) {
                return Err(Unmergeable);
            }
            unsure |= versions.is_edited(id, 1 - side) || (rewritten && (adds_child || placed[id]));
        }
        Ok(unsure)
    }
}

//! Merges the order of blocks: which children each block has, and in which order.
//!
//! The base's order is the frame. What a side added or moved forms runs between blocks that it left in
//! place. A block that is deleted or moved still marks its old place for the other side's runs.

use std::collections::{HashMap, HashSet};

use super::{
    Unmergeable,
    blocks::{Document, Kind},
    sequence,
    similarity::Bag,
    versions::{CURRENT, PROPOSED, SIDES, Versions},
};

/// How many pairs of blocks that the two sides put in one place may be compared.
const BUDGET: usize = 100_000;

/// A place of a block. A contested place is in one side's text only.
#[derive(Clone, Copy)]
pub struct Slot {
    pub id: usize,
    pub only: Option<usize>,
}

#[derive(Default)]
pub struct Order {
    pub children: Vec<Vec<Slot>>,
    /// Runs that go along with a block that the other side moved.
    pub before: HashMap<usize, Vec<Slot>>,
    pub after: HashMap<usize, Vec<Slot>>,
    /// For each side and block: whether the side added or moved it.
    pub placed: [Vec<bool>; 2],
}

/// Siblings that one side added or moved.
struct Run {
    parent: usize,
    /// The siblings around it that the side left in place.
    previous: Option<usize>,
    next: Option<usize>,
    /// Their indices in the base, or else the bounds of the parent.
    between: (usize, usize),
    slots: Vec<Slot>,
}

pub fn merge(versions: &Versions) -> Result<Order, Unmergeable> {
    let [mut ours, mut theirs] = SIDES.map(|side| runs(versions, side));
    let placed = [&ours, &theirs].map(|runs| {
        let mut placed = vec![false; versions.nodes.len()];
        runs.iter().flat_map(|run| &run.slots).for_each(|slot| placed[slot.id] = true);
        placed
    });
    let mut merger = Merger { versions, order: Order { placed, ..Order::default() }, unmoved: [None, None] };
    merger.reconcile(&mut ours, &mut theirs)?;

    let mut children: Vec<Vec<(usize, Slot)>> = vec![Vec::new(); versions.nodes.len()];
    for (id, block) in versions.base.blocks.iter().enumerate().skip(1) {
        if !merger.order.placed.iter().any(|placed| placed[id]) {
            children[block.parent].push((2 * id, Slot { id, only: None }));
        }
    }
    for (side, runs) in [(CURRENT, ours), (PROPOSED, theirs)] {
        for run in runs.into_iter().filter(|run| !run.slots.is_empty()) {
            if !merger.follows_neighbour(&run, side)? {
                // Midway, so that a replacement stands where the replaced blocks stood.
                let position = run.between.0 + run.between.1;
                children[run.parent].extend(run.slots.into_iter().map(|slot| (position, slot)));
            }
        }
    }
    let sorted = |mut slots: Vec<(usize, Slot)>| {
        // A heading takes in all that follows it, so a section's own text has to come first.
        slots.sort_by_key(|&(position, slot)| match versions.kind(slot.id) {
            Kind::Heading(level) => (usize::MAX - level, position),
            _ => (0, position),
        });
        slots.into_iter().map(|(_, slot)| slot).collect()
    };
    Ok(Order { children: children.into_iter().map(sorted).collect(), ..merger.order })
}

/// Sorted by parent and place.
fn runs(versions: &Versions, side: usize) -> Vec<Run> {
    let (document, ids, mut runs) = (&versions.sides[side], &versions.ids[side], Vec::new());
    for (index, &parent) in ids.iter().enumerate() {
        let children: Vec<usize> = document.children(index).map(|child| ids[child]).collect();
        let was_here = |id: usize| versions.nodes[id].base.is_some() && versions.base[id].parent == parent;
        let known: Vec<(usize, u64)> =
            children.iter().filter(|&&id| was_here(id)).map(|&id| (id, 1)).collect();
        let mut stayed = sequence::in_order(&known).into_iter();
        let end = versions.base.blocks.get(parent).map_or(parent + 1, |block| block.end);
        let (mut previous, mut slots) = (None, Vec::new());
        for next in children.into_iter().map(Some).chain([None]) {
            if let Some(id) = next.filter(|&id| !(was_here(id) && stayed.next() == Some(true))) {
                slots.push(Slot { id, only: None });
                continue;
            }
            if !slots.is_empty() {
                let between = (previous.unwrap_or(parent), next.unwrap_or(end));
                runs.push(Run { parent, previous, next, between, slots: std::mem::take(&mut slots) });
            }
            previous = next;
        }
    }
    runs.sort_by_key(|run| (run.parent, run.between));
    runs
}

struct Merger<'a> {
    versions: &'a Versions<'a>,
    order: Order,
    /// For each side, once it is needed: the blocks that kept their order in the text as a whole.
    unmoved: [Option<HashSet<usize>>; 2],
}

impl Merger<'_> {
    /// Settles what both sides did to one place or to one block.
    fn reconcile(&self, ours: &mut [Run], theirs: &mut [Run]) -> Result<(), Unmergeable> {
        let (mut agreed, mut budget) = (HashSet::new(), BUDGET);
        let (mut left, mut right) = (0, 0);
        while let (Some(our), Some(their)) = (ours.get_mut(left), theirs.get_mut(right)) {
            if our.parent == their.parent
                && our.between.0 < their.between.1
                && their.between.0 < our.between.1
            {
                budget = budget.checked_sub(our.slots.len() * their.slots.len()).ok_or(Unmergeable)?;
                self.mark_rivals(our, their);
                self.interleave(our, their, &mut agreed);
            }
            if (our.parent, our.between.1) <= (their.parent, their.between.1) {
                left += 1;
            } else {
                right += 1;
            }
        }
        for (side, runs) in [(CURRENT, ours), (PROPOSED, theirs)] {
            for run in runs {
                run.slots.retain_mut(|slot| {
                    if !self.is_placed_by_both(slot.id) || agreed.contains(&slot.id) {
                        return true;
                    }
                    slot.only = self.versions.nodes[slot.id].base.map(|_| side);
                    side == CURRENT || slot.only.is_some()
                });
            }
        }
        Ok(())
    }

    fn is_placed_by_both(&self, id: usize) -> bool {
        self.order.placed.iter().all(|placed| placed[id])
    }

    /// New blocks in one place are rivals if they are alike, or if they replace the same block.
    fn mark_rivals(&self, our: &mut Run, their: &mut Run) {
        let versions = self.versions;
        let is_new = |slot: &Slot| versions.nodes[slot.id].base.is_none() && !self.is_placed_by_both(slot.id);
        let words = |slot: &Slot| {
            let (document, index) = versions.source(slot.id);
            Bag::of_words(document.body(index))
        };
        let [ours, theirs] = [&our, &their]
            .map(|run| run.slots.iter().filter(|slot| is_new(slot)).map(words).collect::<Vec<_>>());
        let mut skipped = our.between.0.max(their.between.0) + 1..our.between.1.min(their.between.1);
        let replace_the_same = skipped
            .any(|id| versions.base[id].parent == our.parent && versions.nodes[id].sides == [None, None]);
        let rivals =
            ours.iter().any(|ours| theirs.iter().any(|theirs| replace_the_same || ours.is_rival_of(theirs)));
        if rivals {
            for (side, run) in [(CURRENT, our), (PROPOSED, their)] {
                run.slots.iter_mut().filter(|slot| is_new(slot)).for_each(|slot| slot.only = Some(side));
            }
        }
    }

    /// Makes one run of two in one place. What both hold stays once, and items stay with their list.
    fn interleave(&self, our: &mut Run, their: &mut Run, agreed: &mut HashSet<usize>) {
        let shared = |run: &Run| -> Vec<usize> {
            run.slots.iter().map(|slot| slot.id).filter(|&id| self.is_placed_by_both(id)).collect()
        };
        let both = shared(our);
        if both != shared(their) || (both.is_empty() && our.between != their.between) {
            return;
        }
        let joins = |neighbour: Option<usize>, slot: Option<&Slot>| {
            i8::from(slot.is_some_and(|slot| self.share_list(slot.id, neighbour)))
        };
        let pull_up = |run: &Run| joins(run.previous, run.slots.first()) - joins(run.next, run.slots.last());
        let theirs_first = pull_up(their) > pull_up(our);
        let (mut first, mut second) = (std::mem::take(&mut our.slots), std::mem::take(&mut their.slots));
        if theirs_first {
            std::mem::swap(&mut first, &mut second);
        }
        let is_shared = |slot: &Slot| self.is_placed_by_both(slot.id);
        for (index, (first, second)) in first.split(is_shared).zip(second.split(is_shared)).enumerate() {
            our.slots.extend(first.iter().chain(second));
            our.slots.extend(both.get(index).map(|&id| Slot { id, only: None }));
        }
        agreed.extend(both);
    }

    fn share_list(&self, id: usize, sibling: Option<usize>) -> bool {
        let kind = self.versions.kind(id);
        kind.is_item() && sibling.is_some_and(|sibling| self.versions.kind(sibling) == kind)
    }

    /// A run goes along if the other side moved the blocks on both sides of it, or the list that it
    /// extends, or only put its neighbour under another heading.
    fn follows_neighbour(&mut self, run: &Run, side: usize) -> Result<bool, Unmergeable> {
        let (versions, other) = (self.versions, 1 - side);
        let moved = |id: &usize| self.order.placed[other][*id];
        let (previous, next) = (run.previous.filter(moved), run.next.filter(moved));
        if previous.is_none() && next.is_none() {
            return Ok(false);
        }
        let reorders = |slot: &Slot| {
            let node = versions.nodes[slot.id];
            node.base.is_some()
                && versions.base[slot.id].parent == run.parent
                && !self.is_placed_by_both(slot.id)
        };
        if run.slots.iter().any(reorders) {
            return Err(Unmergeable);
        }
        let stay_together = |first: usize, second: usize| {
            let [first, second] = [first, second].map(|id| versions.nodes[id].sides[other]);
            second.is_some() && first.and_then(|first| versions.sides[other].next_sibling(first)) == second
        };
        let (first, last) = (run.slots[0].id, run.slots[run.slots.len() - 1].id);
        let stays_in_parent = |id: usize| {
            let parent = |at: usize| versions.ids[other][versions.sides[other][at].parent];
            versions.nodes[id].sides[other].map(parent) == Some(run.parent)
        };
        let is_like = |id: usize, sibling: Option<usize>| {
            sibling.is_some_and(|it| versions.kind(it) == versions.kind(id))
        };
        // With the rest of its list, or as the only block of its kind there.
        let moved_whole = |end: usize| {
            let (above, below) = (versions.base.previous_sibling(end), versions.base.next_sibling(end));
            self.share_list(end, above.filter(|&id| stay_together(id, end)))
                || self.share_list(end, below.filter(|&id| stay_together(end, id)))
                || (stays_in_parent(end) && !is_like(end, above) && !is_like(end, below))
        };
        let enclosed = previous
            .zip(next)
            .is_some_and(|(previous, next)| stay_together(previous, next) || stays_in_parent(previous));
        let appends =
            is_like(first, previous) && !is_like(first, run.next) && previous.is_some_and(moved_whole);
        let prepends = is_like(last, next) && !is_like(last, run.previous) && next.is_some_and(moved_whole);
        // A lone item that went into another list may or may not take its new neighbour along.
        let joined_list = |end: usize| {
            let in_list = |document: &Document, at: usize| {
                let around = [document.previous_sibling(at), document.next_sibling(at)];
                around.into_iter().flatten().any(|it| document[it].kind == document[at].kind)
            };
            versions.kind(end).is_item()
                && !in_list(&versions.base, end)
                && versions.nodes[end].sides[other].is_some_and(|at| in_list(&versions.sides[other], at))
        };
        if (appends && previous.is_some_and(joined_list)) || (prepends && next.is_some_and(joined_list)) {
            return Err(Unmergeable);
        }
        let heading_gone = versions.nodes[run.parent].sides[other].is_none();
        if let Some(id) = previous.filter(|&id| enclosed || appends || self.changed_section(id, first, other))
        {
            self.order.after.entry(id).or_default().extend(&run.slots);
        } else if let Some(id) =
            next.filter(|&id| prepends || heading_gone && self.changed_section(id, last, other))
        {
            self.order.before.entry(id).or_default().extend(&run.slots);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether a side left a block where it was, but added or removed the heading above it, in a way that
    /// holds for its neighbour too.
    fn changed_section(&mut self, id: usize, neighbour: usize, side: usize) -> bool {
        let versions = self.versions;
        let (document, ids) = (&versions.sides[side], &versions.ids[side]);
        let Some(index) = versions.nodes[id].sides[side] else { return false };
        let (old, new) = (versions.base[id].parent, ids[document[index].parent]);
        let is_heading = |id| matches!(versions.kind(id), Kind::Heading(_));
        let added = is_heading(new) && versions.nodes[new].base.is_none();
        let removed = is_heading(old) && versions.nodes[old].sides[side].is_none();
        let unmoved = || {
            let known: Vec<_> =
                ids.iter().filter(|&&id| versions.nodes[id].base.is_some()).map(|&id| (id, 1)).collect();
            known.iter().zip(sequence::in_order(&known)).filter(|it| it.1).map(|(known, _)| known.0).collect()
        };
        (added || removed)
            && is_heading(id) == is_heading(neighbour)
            && self.unmoved[side].get_or_insert_with(unmoved).contains(&id)
    }
}

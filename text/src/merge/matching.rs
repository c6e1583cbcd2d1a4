//! Finds which block of one side is which block of the base.
//!
//! Children are matched under parents that match, so that text which many sections repeat stays with
//! its section. Only what is then left over can have moved to another parent.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
};

use imara_diff::InternedInput;

use super::{
    blocks::{Block, Document, ROOT},
    sequence,
    similarity::{Profile, SAMPLE},
};
use crate::diff;

/// In steps of comparing two hashes.
const BUDGET: usize = 24_000_000;
/// What it costs to make a profile, for each byte.
const PROFILE_COST: usize = 16;
/// In a long stretch, a block is compared only with this many on either side of its place.
const BAND: usize = 24;
/// A match is unsure if an unmatched block comes this close to it.
const MARGIN: f32 = 0.15;

/// Less text than this under a heading may be boilerplate, which does not tell one section from another.
const TELLING_BYTES: usize = 40;

/// The likeness from which two blocks match, and from which that is sure.
#[derive(Clone, Copy)]
struct Thresholds {
    matches: f32,
    sure: f32,
}

const EDITED: Thresholds = Thresholds { matches: 0.5, sure: 0.5 };
const EDITED_AND_MOVED: Thresholds = Thresholds { matches: 0.6, sure: 0.85 };
const REWRITTEN: Thresholds = Thresholds { matches: 0.25, sure: f32::INFINITY };

pub struct Matching {
    pub to_side: Vec<Option<usize>>,
    pub to_base: Vec<Option<usize>>,
    /// For each block of the base: its match may be another block that took its place.
    pub unsure: Vec<bool>,
    pub over_budget: bool,
}

/// Some blocks of the base, and some of the side.
#[derive(Default)]
struct Candidates {
    old: Vec<usize>,
    new: Vec<usize>,
}

struct Matcher<'a> {
    base: &'a Document<'a>,
    side: &'a Document<'a>,
    found: Matching,
    /// Matches whose children are still to be matched.
    pending: Vec<(usize, usize)>,
    /// Matches that had children left over on both sides.
    unfinished: Vec<(usize, usize)>,
    budget: usize,
    /// Of each block of the base, and of the side. What is left over is compared more than once.
    profiles: &'a [Vec<OnceCell<Box<Profile>>>; 2],
}

impl Matching {
    pub fn of(base: &Document, side: &Document) -> Self {
        let found = Self {
            to_side: vec![None; base.blocks.len()],
            to_base: vec![None; side.blocks.len()],
            unsure: vec![false; base.blocks.len()],
            over_budget: false,
        };
        let profiles = &[base, side].map(|it| it.blocks.iter().map(|_| OnceCell::new()).collect());
        let mut matcher = Matcher {
            base,
            side,
            found,
            pending: Vec::new(),
            unfinished: Vec::new(),
            budget: BUDGET,
            profiles,
        };
        matcher.link(ROOT, ROOT, true);
        // Two fragments are versions of each other, however little they share.
        if base.blocks.len() == 2 && side.blocks.len() == 2 && base[1].marker.is_empty() {
            matcher.link(1, 1, true);
        }
        matcher.descend();
        matcher.match_renamed();
        matcher.match_moved();
        matcher.match_rewritten();
        matcher.doubt_copies();
        matcher.found
    }
}

impl Matcher<'_> {
    fn link(&mut self, old: usize, new: usize, sure: bool) {
        if self.are_free(old, new) {
            (self.found.to_side[old], self.found.to_base[new]) = (Some(new), Some(old));
            self.found.unsure[old] = !sure || self.found.unsure[self.base[old].parent];
            if self.base[old].end > old + 1 && self.side[new].end > new + 1 {
                self.pending.push((old, new));
            }
        }
    }

    fn are_free(&self, old: usize, new: usize) -> bool {
        self.found.to_side[old].is_none() && self.found.to_base[new].is_none()
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.found.over_budget |= cost > self.budget;
        self.budget = self.budget.saturating_sub(cost);
        !self.found.over_budget
    }

    fn children(&self, old: usize, new: usize) -> Candidates {
        Candidates { old: self.base.children(old).collect(), new: self.side.children(new).collect() }
    }

    fn descend(&mut self) {
        while let Some((old, new)) = self.pending.pop() {
            let children = self.children(old, new);
            if self.base[old].tree_key == self.side[new].tree_key {
                children.old.iter().zip(&children.new).for_each(|(&old, &new)| self.link(old, new, true));
                continue;
            }
            for key in KEYS {
                self.unique(&children, key).into_iter().for_each(|(old, new)| self.link(old, new, true));
            }
            self.gaps(&children).iter().for_each(|gap| self.match_repeated(gap));
            let gaps = self.gaps(&children);
            gaps.iter().for_each(|gap| self.match_similar(gap, EDITED));
            self.unfinished.extend((!gaps.is_empty()).then_some((old, new)));
        }
    }

    /// The pairs whose key no other candidate has.
    fn unique(&self, candidates: &Candidates, key: fn(&Block) -> u64) -> Vec<(usize, usize)> {
        let olds = candidates.old.iter().map(|&old| (key(&self.base[old]), false, old));
        let news = candidates.new.iter().map(|&new| (key(&self.side[new]), true, new));
        let mut all: Vec<(u64, bool, usize)> = olds.chain(news).collect();
        all.sort_unstable_by_key(|keyed| (keyed.0, keyed.1));
        let pair = |same: &[(u64, bool, usize)]| match *same {
            [(_, false, old), (_, true, new)] => Some((old, new)),
            _ => None,
        };
        let mut pairs: Vec<_> = all.chunk_by(|a, b| a.0 == b.0).filter_map(pair).collect();
        pairs.sort_unstable();
        pairs
    }

    /// The unmatched siblings between each two that kept their order, where both sides have some.
    fn gaps(&self, siblings: &Candidates) -> Vec<Candidates> {
        let among_siblings =
            |&new: &usize| Some((siblings.old.binary_search(&self.found.to_base[new]?).ok()?, new));
        let matched: Vec<(usize, usize)> = siblings.new.iter().filter_map(among_siblings).collect();
        let stayed = sequence::in_order(&matched.iter().map(|&(rank, _)| (rank, 1)).collect::<Vec<_>>());
        let bounds = matched.iter().zip(stayed).filter(|(_, stayed)| *stayed);
        let mut olds =
            siblings.old.iter().copied().filter(|&old| self.found.to_side[old].is_none()).peekable();
        let mut news =
            siblings.new.iter().copied().filter(|&new| self.found.to_base[new].is_none()).peekable();
        (bounds.map(|(&(rank, new), _)| (siblings.old[rank], new)).chain([(usize::MAX, usize::MAX)]))
            .map(|(old_bound, new_bound)| Candidates {
                old: std::iter::from_fn(|| olds.next_if(|&old| old < old_bound)).collect(),
                new: std::iter::from_fn(|| news.next_if(|&new| new < new_bound)).collect(),
            })
            .filter(|gap| !gap.old.is_empty() && !gap.new.is_empty())
            .collect()
    }

    /// Matches equal siblings by their order. That is sure if nothing was added or removed among them, or
    /// if matching from the front and from the back could not differ.
    fn match_repeated(&mut self, gap: &Candidates) {
        let olds: Vec<u64> = gap.old.iter().map(|&old| self.base[old].tree_key).collect();
        let news: Vec<u64> = gap.new.iter().map(|&new| self.side[new].tree_key).collect();
        let forwards = common(olds.iter(), news.iter());
        let in_place: Vec<usize> = (0..olds.len()).filter(|&at| news.get(at) == Some(&olds[at])).collect();
        if olds.len() == news.len() && in_place.len() >= forwards.len() {
            return in_place.into_iter().for_each(|at| self.link(gap.old[at], gap.new[at], true));
        }
        let backwards: HashSet<(usize, usize)> =
            common(olds.iter().rev(), news.iter().rev()).into_iter().collect();
        for (old, new) in forwards {
            let sure = backwards.contains(&(olds.len() - 1 - old, news.len() - 1 - new));
            self.link(gap.old[old], gap.new[new], sure);
        }
    }

    /// Matches the most alike first.
    fn match_similar(&mut self, candidates: &Candidates, thresholds: Thresholds) {
        let mut scores = self.scores(candidates, thresholds.matches - MARGIN);
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut by_old, mut by_new) = (HashMap::new(), HashMap::new());
        for &(score, old, new) in &scores {
            if score >= thresholds.matches && self.are_free(old, new) {
                self.link(old, new, score >= thresholds.sure);
                by_old.insert(old, (score, old));
                by_new.insert(new, (score, old));
            }
        }
        for (score, old, new) in scores {
            let doubted = match (by_old.get(&old), by_new.get(&new)) {
                (Some(a), Some(b)) if a.1 != b.1 && score >= a.0.min(b.0) => [Some(a), Some(b)],
                (Some(only), None) | (None, Some(only)) if score > only.0 - MARGIN => [Some(only), None],
                _ => continue,
            };
            doubted.into_iter().flatten().for_each(|&(_, old)| self.found.unsure[old] = true);
        }
    }

    fn scores(&mut self, Candidates { old, new }: &Candidates, least: f32) -> Vec<(f32, usize, usize)> {
        let size = |document: &Document, blocks: &[usize]| -> usize {
            blocks
                .iter()
                .map(|&index| document[index].body.len().min(SAMPLE) + document[index].end - index)
                .sum()
        };
        if old.is_empty()
            || new.is_empty()
            || !self.spend(PROFILE_COST * (size(self.base, old) + size(self.side, new)))
        {
            return Vec::new();
        }
        let (documents, known) = ([self.base, self.side], self.profiles);
        let profile = |of: usize, index: usize| {
            &**known[of][index].get_or_init(|| Profile::of(documents[of], index).into())
        };
        let profiles: Vec<&Profile> = new.iter().map(|&new| profile(1, new)).collect();
        let (mut scores, reach) = (Vec::new(), BAND + old.len().abs_diff(new.len()));
        for (place, &old) in old.iter().enumerate() {
            let profile = profile(0, old);
            let likeness = profile.likeness();
            for at in place.saturating_sub(reach)..new.len().min(place + reach + 1) {
                if !self.spend(PROFILE_COST + profile.size() + profiles[at].size()) {
                    return Vec::new();
                }
                let score = likeness(profiles[at]);
                if score >= least && self.base[old].is_heading() == self.side[new[at]].is_heading() {
                    scores.push((score, old, new[at]));
                }
            }
        }
        scores
    }

    fn unmatched(&self) -> Candidates {
        let free =
            |links: &[Option<usize>]| (0..links.len()).filter(|&index| links[index].is_none()).collect();
        Candidates { old: free(&self.found.to_side), new: free(&self.found.to_base) }
    }

    /// A section that has moved and has a new heading is known by its text, if no other has that text.
    fn match_renamed(&mut self) {
        let headings = |document: &Document| -> Vec<usize> {
            (1..document.blocks.len()).filter(|&index| document[index].is_heading()).collect()
        };
        let all = Candidates { old: headings(self.base), new: headings(self.side) };
        let titles = |document: &Document, headings: &[usize]| -> HashSet<u64> {
            headings.iter().map(|&index| document[index].key).collect()
        };
        let (old_titles, new_titles) = (titles(self.base, &all.old), titles(self.side, &all.new));
        for (old, new) in self.unique(&all, |block| block.inner_key) {
            let (before, after) = (&self.base[old], &self.side[new]);
            let is_renamed = !new_titles.contains(&before.key) && !old_titles.contains(&after.key);
            if is_renamed && self.base[before.end - 1].body.end - before.body.end >= TELLING_BYTES {
                self.link(old, new, true);
            }
        }
        self.descend();
    }

    /// A repeated text that went here and came there need not have moved. Nor need one that went with
    /// its section and came with another.
    fn match_moved(&mut self) {
        for key in KEYS {
            let pairs = self.unique(&self.unmatched(), key);
            if pairs.is_empty() {
                continue;
            }
            let all = Candidates {
                old: (1..self.base.blocks.len()).collect(),
                new: (1..self.side.blocks.len()).collect(),
            };
            let only_ones = self.unique(&all, key);
            for (old, new) in pairs {
                let both_gone = self.are_free(self.base[old].parent, self.side[new].parent);
                self.link(old, new, !both_gone && only_ones.binary_search(&(old, new)).is_ok());
                self.descend();
            }
        }
        let Candidates { mut old, mut new } = self.unmatched();
        old.retain(|&old| self.found.to_side[self.base[old].parent].is_some());
        new.retain(|&new| self.found.to_base[self.side[new].parent].is_some());
        self.match_similar(&Candidates { old, new }, EDITED_AND_MOVED);
        self.descend();
    }

    /// What stands in the very place of a block that is gone may be its new wording.
    fn match_rewritten(&mut self) {
        while let Some((old, new)) = self.unfinished.pop().filter(|_| !self.found.over_budget) {
            let children = self.children(old, new);
            self.gaps(&children).iter().for_each(|gap| self.match_continued(gap));
            self.gaps(&children).iter().for_each(|gap| self.match_similar(gap, REWRITTEN));
            for gap in self.gaps(&children).iter().filter(|gap| gap.old.len() == gap.new.len()) {
                for (&old, &new) in gap.old.iter().zip(&gap.new) {
                    if self.base[old].kind == self.side[new].kind {
                        self.link(old, new, false);
                    }
                }
            }
            self.descend();
        }
    }

    /// A short block that was written on for long is little like itself, but still begins as it did.
    fn match_continued(&mut self, gap: &Candidates) {
        let &[old] = gap.old.as_slice() else { return };
        let (kind, body) = (self.base[old].kind, self.base.body(old));
        let continues =
            |new: &&usize| self.side[**new].kind == kind && self.side.body(**new).starts_with(body);
        if let [&new] = gap.new.iter().filter(continues).collect::<Vec<_>>()[..]
            && body.trim().contains(' ')
        {
            self.link(old, new, true);
        }
    }

    /// A block that seems edited may instead have moved, if its very words turn up elsewhere.
    fn doubt_copies(&mut self) {
        let lost_keys = |from: &Document, to: &Document, links: &[Option<usize>]| -> HashSet<u64> {
            let blocks = from.blocks.iter().zip(links);
            blocks
                .filter(|(block, link)| link.is_none_or(|at| to[at].key != block.key))
                .map(|it| it.0.key)
                .collect()
        };
        let gone = lost_keys(self.base, self.side, &self.found.to_side);
        let added = lost_keys(self.side, self.base, &self.found.to_base);
        for (old, new) in self.found.to_side.iter().enumerate() {
            let Some(new) = *new else { continue };
            let (before, after) = (self.base[old].key, self.side[new].key);
            self.found.unsure[old] |= before != after && (added.contains(&before) || gone.contains(&after));
        }
    }
}

const KEYS: [fn(&Block) -> u64; 2] = [|block| block.tree_key, |block| block.key];

/// The positions of a longest common subsequence, as early as they can be.
fn common<'a>(old: impl Iterator<Item = &'a u64>, new: impl Iterator<Item = &'a u64>) -> Vec<(usize, usize)> {
    let mut input = InternedInput::default();
    input.update_before(old.copied());
    input.update_after(new.copied());
    let mut diff = diff::of_tokens(&input);
    diff.postprocess_no_heuristic(&input);
    let olds = (0..input.before.len()).filter(|&at| !diff.is_removed(at as u32));
    olds.zip((0..input.after.len()).filter(|&at| !diff.is_added(at as u32))).collect()
}

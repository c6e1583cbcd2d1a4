//! Writes out the merged text, and what the proposer wanted where it is contested.

use std::collections::HashMap;

use super::{
    Contest, Unmergeable,
    blocks::{Document, Kind, ROOT},
    changes::Pair,
    columns, hunks, numbering,
    outline::Entry,
    versions::{CURRENT, Node, PROPOSED, SIDES, Versions, pick},
    words::{self, Merged},
};
use crate::{Bytes, diff};

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// The blocks that it shares with the current text.
    pub pairs: Vec<Pair>,
    /// Contests within a block.
    pub phrases: Vec<Contest>,
    /// Contests over whole blocks. Their place in the current text is still to be found.
    pub runs: Vec<Contest>,
}

pub fn render(versions: &Versions, entries: &[Entry]) -> Result<Rendered, Unmergeable> {
    let numbers = numbering::renumber(versions, entries);
    let mut renderer =
        Renderer { versions, numbers, budget: hunks::BUDGET, last: ROOT, out: Rendered::default() };
    let mut rest = entries;
    loop {
        let contested;
        (contested, rest) = rest.split_at(rest.iter().take_while(|entry| entry.only.is_some()).count());
        renderer.write_up_to(rest.first().map(|entry| entry.id), contested);
        let Some((entry, others)) = rest.split_first() else { break };
        renderer.write(entry);
        rest = others;
    }
    has_structure(&renderer.out.text, versions, entries).then_some(renderer.out).ok_or(Unmergeable)
}

/// Whether the text reads back as the blocks that were written. Changes that are each sound can fail
/// this together, as when one side indents an item and the other adds to it.
fn has_structure(text: &str, versions: &Versions, entries: &[Entry]) -> bool {
    let document = Document::parse(text);
    let standing: Vec<&Entry> = entries.iter().filter(|entry| entry.stands()).collect();
    let id = |index: usize| index.checked_sub(1).map_or(ROOT, |at| standing[at].id);
    let fills_table = |document: &Document, row: usize| {
        let cells = |index| document.body(index).lines().next().map(|line| line.matches('|').count());
        document[document[row].parent].kind != Kind::Table || cells(row) == cells(document[row].parent)
    };
    let is_as_written = |(entry, index): (&&Entry, usize)| {
        let mut sources = SIDES
            .iter()
            .filter_map(|&side| Some((&versions.sides[side], versions.nodes[entry.id].sides[side]?)));
        id(document[index].parent) == entry.parent
            && sources.clone().any(|(source, at)| source[at].kind == document[index].kind)
            && (fills_table(&document, index) || sources.any(|(source, at)| !fills_table(source, at)))
    };
    document.blocks.len() == standing.len() + 1 && standing.iter().zip(1..).all(is_as_written)
}

struct Renderer<'a> {
    versions: &'a Versions<'a>,
    numbers: HashMap<usize, usize>,
    budget: usize,
    /// The block that was written last.
    last: usize,
    out: Rendered,
}

impl<'a> Renderer<'a> {
    /// Writes the contested blocks and the gaps that come before a block, or before the end.
    fn write_up_to(&mut self, next: Option<usize>, contested: &[Entry]) {
        let (versions, start, above) = (self.versions, self.out.text.len(), self.last);
        let (mut wanted, mut last_wanted) = (String::new(), above);
        for entry in contested {
            let side = entry.only.unwrap_or(CURRENT);
            let Some(index) = versions.nodes[entry.id].sides[side] else { continue };
            let (document, bytes) = (&versions.sides[side], versions.sides[side][index].bytes());
            if side == PROPOSED {
                wanted.extend([self.gap(last_wanted, Some(entry.id)), &document.text[bytes]]);
                last_wanted = entry.id;
            } else {
                self.out.text.push_str(self.gap(self.last, Some(entry.id)));
                let (bytes, at) = (self.added_sentences(entry.id).unwrap_or(bytes), self.out.text.len());
                self.out.text.push_str(&document.text[bytes.clone()]);
                self.out.pairs.push(Pair { contested: true, ..Pair::new(bytes, at..self.out.text.len()) });
                self.last = entry.id;
            }
        }
        self.out.text.push_str(self.gap(self.last, next));
        if contested.is_empty() {
            return;
        }
        wanted.push_str(self.gap(last_wanted, next));
        let lines = diff::differing_lines(&self.out.text[start..], &wanted);
        let in_base = || contested.iter().filter_map(|entry| versions.nodes[entry.id].base);
        let point = versions.nodes[above].base.map_or(0, |above| versions.base[above].body.end);
        let base = in_base().min().map_or(point, |first| versions.base[first].marker.start)
            ..in_base().max().map_or(point, |last| versions.base[last].body.end);
        let merged = start + lines.old.start..start + lines.old.end;
        if lines.size() > 0 {
            self.out.runs.push(Contest { base, current: 0..0, merged, proposed: wanted[lines.new].into() });
        }
    }

    /// Of a paragraph that the proposal deletes, the sentences that the current side added at its end can
    /// stand alone.
    fn added_sentences(&self, id: usize) -> Option<Bytes> {
        let Node { base: Some(base), sides: [Some(index), None], .. } = self.versions.nodes[id] else {
            return None;
        };
        let (current, old) = (&self.versions.sides[CURRENT], self.versions.base.body(base));
        let added = current.body(index).strip_prefix(old)?.strip_prefix([' ', '\n'])?.trim_start();
        let block = &current[index];
        let is_plain = block.kind == Kind::Paragraph && block.marker.is_empty();
        (is_plain && old.ends_with(['.', '!', '?']) && added.starts_with(char::is_uppercase))
            .then(|| block.body.end - added.len()..block.body.end)
    }

    fn write(&mut self, entry: &Entry) {
        let (versions, node, start) = (self.versions, self.versions.nodes[entry.id], self.out.text.len());
        let (source, index) = versions.source(entry.id);
        self.last = entry.id;
        let [Some(ours), Some(theirs)] = node.sides else {
            self.write_marker(entry.id, source.marker(index));
            self.out.text.extend([source.checkbox(index), source.body(index)]);
            let pair = |ours: usize| Pair::new(source[ours].bytes(), start..self.out.text.len());
            return self.out.pairs.extend(node.sides[CURRENT].map(pair));
        };
        let [current, proposed] = &versions.sides;
        // A block that both sides added has no base; the root's empty text serves.
        let (base, old) = (&versions.base, node.base.unwrap_or(ROOT));
        let bodies = [base.body(old), current.body(ours), proposed.body(theirs)];
        let boxes = [base.checkbox(old), current.checkbox(ours), proposed.checkbox(theirs)];
        let agree = |budget| boxes[1] == boxes[2] && words::takes_in(current[ours].kind, bodies, budget);
        let is_contested =
            (entry.unsure && !agree(&mut self.budget)) || (node.base.is_none() && boxes[1] != boxes[2]);
        let mut pair = Pair::new(current[ours].bytes(), start..start);
        self.write_marker(entry.id, source.marker(index));
        let (merged, in_base, in_current) = if is_contested {
            let texts = [(base, old), (current, ours), (proposed, theirs)];
            let [a, b, c] =
                texts.map(|(document, at)| &document.text[document[at].marker.end..document[at].body.end]);
            (words::contest(a, b, c), base[old].marker.end, current[ours].marker.end)
        } else {
            self.out.text.push_str(pick(boxes[0], boxes[1], boxes[2]));
            let [a, b, c] = bodies;
            let is_plain = a == b || a == c || b == c || node.base.is_none();
            let whole = if is_plain { Some(pick(a, b, c).into()) } else { self.by_columns(entry, bodies) };
            if let Some(text) = whole {
                self.out.text.push_str(&text);
                pair.new.end = self.out.text.len();
                return self.out.pairs.push(pair);
            }
            (
                words::merge(current[ours].kind, a, b, c, &mut self.budget),
                base[old].body.start,
                current[ours].body.start,
            )
        };
        self.write_merged(merged, pair, in_base, in_current);
    }

    fn by_columns(&self, entry: &Entry, rows: [&str; 3]) -> Option<String> {
        let (versions, table) = (self.versions, self.versions.nodes[entry.parent]);
        let texts = [&versions.base, &versions.sides[CURRENT], &versions.sides[PROPOSED]];
        let heads = [table.base?, table.sides[CURRENT]?, table.sides[PROPOSED]?];
        (0..3).all(|text| texts[text][heads[text]].kind == Kind::Table).then_some(())?;
        columns::merge_row([0, 1, 2].map(|text| texts[text].body(heads[text])), rows)
    }

    /// Each contested phrase becomes a pair of its own, so that no change can reach into it.
    fn write_merged(&mut self, merged: Merged, mut rest: Pair, in_base: usize, in_current: usize) {
        let shift = |bytes: Bytes, by: usize| bytes.start + by..bytes.end + by;
        let in_merged = self.out.text.len();
        self.out.text.push_str(&merged.text);
        rest.new.end = self.out.text.len();
        rest.contested = !merged.contests.is_empty();
        for Contest { base, current, merged, proposed } in merged.contests {
            let (base, current, merged) =
                (shift(base, in_base), shift(current, in_current), shift(merged, in_merged));
            let before = Pair {
                old: rest.old.start..current.start,
                new: rest.new.start..merged.start,
                contested: true,
            };
            self.out.pairs.push(before);
            self.out.pairs.push(Pair { old: current.clone(), new: merged.clone(), contested: true });
            (rest.old.start, rest.new.start) = (current.end, merged.end);
            self.out.phrases.push(Contest { base, current, merged, proposed });
        }
        self.out.pairs.push(rest);
    }

    fn write_marker(&mut self, id: usize, marker: &str) {
        match self.numbers.get(&id) {
            Some(number) => {
                let digits = numbering::digits(marker);
                self.out.text.extend([&marker[..digits.start], &number.to_string(), &marker[digits.end..]]);
            }
            None => self.out.text.push_str(marker),
        }
    }

    /// The line breaks between two blocks, or after the last.
    fn gap(&self, above: usize, below: Option<usize>) -> &'a str {
        let versions = self.versions;
        let between = |document: &Document<'a>, index: &dyn Fn(Node) -> Option<usize>| {
            let next = below.map_or(Some(document.blocks.len()), |below| index(versions.nodes[below]))?;
            // The end of the text keeps its line breaks, whichever block comes last.
            let adjacent =
                index(versions.nodes[above]) == Some(next - 1) || (below.is_none() && above != ROOT);
            adjacent.then(|| document.gap_after(next - 1))
        };
        let [ours, theirs] = SIDES.map(|side| between(&versions.sides[side], &|node| node.sides[side]));
        let written = match (ours, theirs) {
            (Some(_), Some(_)) => pick(between(&versions.base, &|node| node.base), ours, theirs),
            _ => ours.or(theirs),
        };
        match below {
            Some(below) if above != ROOT => written.unwrap_or_else(|| self.new_gap(above, below)),
            _ => written.unwrap_or_default(),
        }
    }

    /// Blocks that were never neighbours are as far apart as one of them was from a block of that kind.
    fn new_gap(&self, above: usize, below: usize) -> &'a str {
        let versions = self.versions;
        let kinds = (versions.kind(above), versions.kind(below));
        let like = |id: usize, back: usize| {
            SIDES.into_iter().find_map(|side| {
                let (document, first) = (&versions.sides[side], versions.nodes[id].sides[side]? - back);
                let second = document.blocks.get(first + 1).filter(|_| first != ROOT)?;
                ((document[first].kind, second.kind) == kinds).then(|| document.gap_after(first))
            })
        };
        let indent = |id: usize| {
            let (document, index) = versions.source(id);
            document[index].indent
        };
        let tight = match kinds {
            (Kind::Item { .. }, Kind::Item { .. }) => kinds.0 == kinds.1 || indent(above) != indent(below),
            _ => matches!(kinds, (Kind::Table | Kind::Row, Kind::Row)),
        };
        like(below, 1).or_else(|| like(above, 0)).unwrap_or(if tight { "\n" } else { "\n\n" })
    }
}

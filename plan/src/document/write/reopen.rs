//! Takes back a decision on suggestions, by putting their marks back as they stood.

use std::collections::{BTreeMap, BTreeSet};

use super::{changes::Changes, staged::Staged};
use crate::{
    document::{Suggestion, markup},
    error::CommandError,
    event::{Cause, DocumentEvent},
    ids::{Label, Revision},
    refusal::{Code, Refusal},
    text::{self, CodePoints, Edges, Mapping, Op, Range, Replacement, diff},
    values::SuggestionState,
};

/// A mark, with its halves counted from its start, and the text that it replaces now.
struct Return {
    id: Label,
    mark: String,
    halves: [Option<Range>; 2],
    place: Range,
}

impl Staged<'_> {
    pub(super) fn reopen(&mut self, ids: &BTreeSet<Label>) -> Result<(), CommandError> {
        let mut by_decision: BTreeMap<Revision, BTreeSet<Label>> = BTreeMap::new();
        for id in ids {
            let missing = || Code::NotFound.because(format!("suggestion {id} does not exist"));
            let suggestion = self.suggestions().get(&id.as_text()).ok_or_else(missing)?;
            if suggestion.state == SuggestionState::Withdrawn || suggestion.was_deleted {
                return Err(Code::NotFound
                    .because(format!("suggestion {id} was not closed by a decision"))
                    .into());
            }
            if let Some(revision) = suggestion.settled_at.filter(|_| !suggestion.is_open()) {
                by_decision.entry(revision).or_default().insert(id.clone());
            }
        }
        for (revision, ids) in by_decision.into_iter().rev() {
            self.advance();
            let mut ids = self.suggestions().with_linked(&ids);
            let settled_then = |it: &Suggestion| it.settled_at == Some(revision) && !it.is_open();
            ids.retain(|id| self.suggestions().get(&id.as_text()).is_some_and(settled_then));
            let returns = self.returns(revision, &ids)?;
            self.put_back(returns)?;
        }
        Ok(())
    }

    /// The marks of these suggestions, which the edit of this revision settled.
    fn returns(&self, revision: Revision, ids: &BTreeSet<Label>) -> Result<Vec<Return>, CommandError> {
        let since = self.since(Revision(revision.0 - 1))?;
        let (ops, then) = (since.ops(), String::from(since.rewind(self.text())));
        let decided = ropey::Rope::from(ops[0].applied_to(&then));
        let (mut positions, mut returns) = (CodePoints::new(&then), Vec::new());
        // After typing that was undone, only a comparison of the texts still finds the place.
        let compared = std::cell::LazyCell::new(|| {
            Op::replacing(decided.len_chars(), &diff::replacements(&String::from(&decided), &self.marked()))
        });
        let decision = Mapping::of(ops[0]);
        for found in markup::scan(&then).into_iter().filter(markup::Found::is_whole) {
            let Some(suggestion) = self.suggestions().get(found.id).filter(|it| ids.contains(&it.id)) else {
                continue;
            };
            let (whole, old, new) = found.ranges(&mut positions);
            let left = decision.range(whole, Edges::Open);
            let find = |ops: &[&Op], edges: Edges| {
                let mut place = left;
                text::carry(ops, [&mut place], edges);
                (self.slice(place) == text::slice(&decided, left)).then_some(place)
            };
            let place = find(&ops[1..], Edges::Closed).or_else(|| find(&[&compared], Edges::Closed));
            let place = place.ok_or_else(|| rewritten(&suggestion.id))?;
            self.check_clear_of_suggestions(&vec![Replacement::deletion(place)].into())?;
            let halves =
                [old, new].map(|half| half.map(|half| Range::sized(half.from - whole.from, half.len())));
            let id = suggestion.id.clone();
            returns.push(Return { place, id, mark: then[found.whole].into(), halves });
        }
        returns.sort_by_key(|it| it.place);
        let overlapping =
            returns.windows(2).find(|pair| pair[1].place.from < pair[0].place.to || pair[0].id == pair[1].id);
        let found: BTreeSet<&Label> = returns.iter().map(|it| &it.id).collect();
        match overlapping.map(|pair| &pair[1].id).or_else(|| ids.iter().find(|id| !found.contains(id))) {
            Some(id) => Err(rewritten(id).into()),
            None => Ok(returns),
        }
    }

    fn put_back(&mut self, returns: Vec<Return>) -> Result<(), Refusal> {
        let (mut changes, mut events, mut by) = (Vec::new(), Vec::new(), None);
        let (mut added, mut removed) = (0, 0);
        for Return { id, mark, halves, place } in returns {
            let Some(suggestion) = self.suggestions().get(&id.as_text()) else { continue };
            let (mark, there) = (ropey::Rope::from(mark), self.slice(place));
            let whole = Range::new(0, mark.len_chars());
            // The half that stands stays, with what is anchored to it.
            match halves.into_iter().flatten().find(|half| text::slice(&mark, *half) == there) {
                Some(half) => changes.extend([
                    Replacement::new(Range::at(place.from), text::slice(&mark, Range::new(0, half.from))),
                    Replacement::new(Range::at(place.to), text::slice(&mark, Range::new(half.to, whole.to))),
                ]),
                None => changes.push(Replacement::new(place, String::from(&mark))),
            }
            let start = place.from + added - removed;
            let [old, new] = halves.map(|half| half.map(|half| half.offset_by(start)));
            events.push(DocumentEvent::Suggested(suggestion.placed(whole.offset_by(start), old, new).into()));
            (added, removed, by) =
                (added + whole.len(), removed + place.len(), by.or(suggestion.actor.clone()));
        }
        let changes = Changes::from(changes);
        events
            .extend(changes.span().into_iter().flat_map(|span| self.beside_decision(span, &BTreeSet::new())));
        // The proposed words are the agent's again, not those of the person who reopens them.
        self.edit(by.as_ref().unwrap_or(self.write.by), &changes, Cause::Wrote(None))?;
        self.emit(events);
        Ok(())
    }
}

fn rewritten(id: &Label) -> Refusal {
    Code::Conflict
        .because(format!("the text of suggestion {id} has changed since it was settled"))
        .with("id", id)
}

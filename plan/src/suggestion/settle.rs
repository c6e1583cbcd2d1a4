//! Accepting and rejecting. Both delete, so nobody's concurrent edit is undone.

use std::collections::BTreeMap;

use super::{Rejection, Suggestion};
use crate::{
    Code, Event, Label, Plan, Refusal,
    command::Transaction,
    history::Cause,
    limits,
    text::{self, Edges, Mapping, Op, Range, Replacement, coalesce},
    wire::{Decision, SuggestionState},
};

/// How much of each half is kept to remind the agent of a rejected suggestion.
const REMINDER_CHARS: usize = 400;

impl Plan {
    /// The operation that settles these suggestions. A damaged one is always discarded.
    pub(crate) fn settling(&self, suggestions: &[&Suggestion], accept: bool) -> Op {
        let mut doomed: Vec<Range> = Vec::new();
        for suggestion in suggestions {
            doomed.extend(suggestion.markup.iter().chain(&suggestion.copies));
            if accept && suggestion.state == SuggestionState::Pending {
                doomed.extend(&suggestion.covered);
            } else {
                // Where the arrow between the halves is gone, what is typed there lies in both.
                doomed.extend(suggestion.new.into_iter().flat_map(|new| new.without(suggestion.old)));
            }
        }
        doomed.sort_unstable();
        Op::deleting(self.text.len_chars(), coalesce(doomed))
    }

    pub(crate) fn open_suggestion(&self, id: &Label) -> Result<&Suggestion, Refusal> {
        self.suggestions.get(id.as_text().as_ref()).ok_or_else(|| {
            let fate =
                if self.knows_suggestion(&id.as_text()) { "is already settled" } else { "does not exist" };
            Code::NotFound.because(format!("suggestion {id} {fate}"))
        })
    }
}

impl Transaction<'_> {
    pub fn decide_on(&mut self, decision: &Decision, verdict: SuggestionState) -> Result<(), Refusal> {
        let reason = decision.reason.clone().filter(|reason| !reason.trim().is_empty());
        limits::check_message("the reason", reason.as_deref().unwrap_or_default())?;
        let mut chosen = BTreeMap::new();
        if let Some(id) = &decision.id {
            chosen.insert(id.to_string(), self.open_suggestion(id)?.clone());
        } else if decision.ids.is_none() {
            return Err(Code::InvalidInput.because("payload: missing field `id`"));
        }
        // Of several, someone else may just have settled a few.
        for id in decision.ids.iter().flatten() {
            chosen.extend(self.open_suggestion(id).ok().map(|open| (id.to_string(), open.clone())));
        }
        let chosen: Vec<Suggestion> = chosen.into_values().collect();
        if verdict == SuggestionState::Accepted
            && let Some(damaged) =
                chosen.iter().find(|suggestion| suggestion.state == SuggestionState::Damaged)
        {
            let message = format!("suggestion {} is damaged, and cannot be accepted", damaged.id);
            return Err(Code::MarkupInText.because(message).hint("Discard it with `suggestion.reject`."));
        }
        if verdict == SuggestionState::Rejected {
            for suggestion in chosen.iter().filter(|suggestion| suggestion.state == SuggestionState::Pending)
            {
                let [old, new] = [suggestion.old, suggestion.new]
                    .map(|half| text::excerpt(&self.half(half), REMINDER_CHARS));
                let (id, actor) = (suggestion.id.clone(), suggestion.actor.clone());
                self.emit(Event::Rejection(
                    Rejection { id, actor, old, new, reason: reason.clone(), at: self.now() }.into(),
                ));
            }
        }
        self.settle(chosen, verdict);
        Ok(())
    }

    pub fn settle(&mut self, mut suggestions: Vec<Suggestion>, verdict: SuggestionState) {
        if suggestions.is_empty() {
            return;
        }
        suggestions.sort_by_key(|suggestion| suggestion.range);
        let accept = verdict == SuggestionState::Accepted;
        let op = self.settling(&suggestions.iter().collect::<Vec<_>>(), accept);
        let buried = (suggestions.iter().filter(|_| accept))
            .filter_map(|suggestion| Some((suggestion.covered.iter(), suggestion.run?)))
            .flat_map(|(covered, run)| covered.map(move |range| (*range, run)))
            .collect();
        let edit = self.edit(self.me().clone(), op, Cause::Settled(buried));
        let mapping = Mapping::of(&edit.op);
        for mut suggestion in suggestions {
            let continuation = suggestion.continuation().filter(|_| accept);
            suggestion.follow(&mapping);
            suggestion.state = verdict;
            if let Some(words) = continuation {
                self.move_before(&suggestion, mapping.range(words, Edges::Closed).from);
            }
            self.emit(Event::Suggestion(suggestion.into()));
        }
    }

    /// Moves an accepted suggestion's text ahead of the words that continued the text it replaced:
    /// "Redis and Kafka" becomes "NATS and Kafka", not " and KafkaNATS". No length changes.
    fn move_before(&mut self, accepted: &Suggestion, position: usize) {
        let Some(new) = accepted.new.filter(|new| !new.is_empty()) else { return };
        let moves = [Replacement::new(Range::at(position), self.slice(new)), Replacement::deletion(new)];
        let by = accepted.actor.clone().unwrap_or_else(|| self.me().clone());
        self.edit(by, Op::replacing(self.text.len_chars(), &moves), Cause::Wrote(accepted.run));
    }
}

impl Suggestion {
    /// Words typed at the end of the old half since the suggestion was made.
    fn continuation(&self) -> Option<Range> {
        Some(Range::new(self.covered.last()?.to, self.old?.to)).filter(|words| !words.is_empty())
    }
}

//! An agent thinks again about its own pending suggestion.

use serde_json::{Value, json};

use super::Signature;
use crate::{
    Code, Label, Refusal,
    command::Transaction,
    limits,
    suggestion::{check_plain, markup},
    text::{self, Range, Replacement},
    wire::{Mode, SuggestionState},
};

impl Transaction<'_> {
    /// Withdraws a suggestion and, given new text, proposes that in its place.
    pub(super) fn revise(
        &mut self,
        id: &Label,
        text: Option<&str>,
        signature: &Signature,
    ) -> Result<Value, Refusal> {
        self.check_may_write(Mode::Suggest)?;
        let suggestion = self.open_suggestion(id)?.clone();
        if suggestion.actor.as_ref() != Some(self.me()) {
            return Err(Code::Forbidden.because(format!("suggestion {id} is someone else's")));
        }
        if suggestion.state == SuggestionState::Damaged
            || text::digest(&self.half(suggestion.new)) != suggestion.proposed
        {
            let edited = suggestion.new.unwrap_or(suggestion.range);
            return Err(self
                .conflict(edited)
                .hint("The person is editing this suggestion; leave it to them."));
        }
        let old = self.half(suggestion.old);
        let text = text.filter(|text| *text != old);
        if let Some(text) = text {
            // All that `marking` could refuse once the old suggestion is gone.
            check_plain("the new text", text)?;
            check_plain("the covered text", &old)?;
            limits::check_plan(self.text.len_bytes() + text.len() + markup::LONGEST_TRAILER)?;
            self.marking(&[], signature)?;
            self.check_locks(&[Replacement::new(suggestion.range, text)])?;
        }
        let (range, request) = (Range::sized(suggestion.range.from, old.chars().count()), suggestion.request);
        self.settle(vec![suggestion], SuggestionState::Withdrawn);
        let changes: Vec<Replacement> = text.map(|text| Replacement::new(range, text)).into_iter().collect();
        let (op, suggestions) =
            if changes.is_empty() { Default::default() } else { self.marking(&changes, signature)? };
        let mut result = self.mark(op, suggestions, &changes, self.latest_claim().or(request));
        result["withdrawn"] = json!(id);
        Ok(result)
    }
}

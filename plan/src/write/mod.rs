//! The one path by which agents write. However a write is addressed, it is resolved at the head
//! into replacements, which then land as suggestions or as a run.

mod document;
mod land;
mod quote;
pub(crate) mod rebase;
mod revise;
mod validate;

use serde_json::{Value, json};

use crate::{
    Code, Halt, Label, Refusal, Revision,
    command::Transaction,
    limits,
    suggestion::delimiter_in,
    text::{self, Range, Replacement, diff},
    wire::{Apply, Candidate, Mode, QuotedEdit, Role, Suggest},
};

/// The ways of saying where a write goes.
pub enum Address<'a> {
    Range { revision: Revision, rebase: bool, range: Range, text: &'a str },
    Document { revision: Revision, rebase: bool, text: &'a str },
    Candidate(&'a Candidate),
    Quotes(&'a [QuotedEdit]),
    Selection { request: &'a Label, text: &'a str },
}

/// What an agent chose to put in a suggestion's trailer.
#[derive(Default)]
pub struct Signature {
    pub id: Option<Label>,
    pub author: Option<String>,
}

impl Transaction<'_> {
    pub fn suggest(&mut self, input: &Suggest) -> Result<Value, Halt> {
        let signature = Signature { id: input.id.clone(), author: input.author.clone() };
        let Suggest { edits, request, revision, range, text, document, revises, withdraw, rebase, .. } =
            input;
        let rebase = *rebase;
        let address = match (edits, request, range, document, revises, withdraw, *revision, text) {
            (Some(edits), None, None, None, None, None, _, None) => Address::Quotes(edits),
            (None, Some(request), None, None, None, None, _, Some(text)) => {
                Address::Selection { request, text }
            }
            (None, None, Some(range), None, None, None, Some(revision), Some(text)) => {
                Address::Range { revision, rebase, range: *range, text }
            }
            (None, None, None, Some(text), None, None, Some(revision), None) => {
                Address::Document { revision, rebase, text }
            }
            (None, None, None, None, Some(id), None, _, Some(text)) => {
                return Ok(self.revise(id, Some(text), &signature)?);
            }
            (None, None, None, None, None, Some(id), _, None) => {
                return Ok(self.revise(id, None, &signature)?);
            }
            _ => {
                let forms = "`revision`, `range` and `text`; `edits`; `request` and `text`; `revision` and `document`; `revises` and `text`; or `withdraw`";
                return Err(Code::InvalidInput.because(format!("`suggest` takes one of: {forms}")).into());
            }
        };
        let changes = self.resolve(&address, Mode::Suggest)?;
        let request = match request {
            Some(id) => Some(self.request_named(id)?.record.number),
            None => self.latest_claim(),
        };
        Ok(self.land(&changes, Mode::Suggest, &signature, request)?)
    }

    pub fn apply(&mut self, input: &Apply) -> Result<Value, Halt> {
        let address = match (&input.edits, input.revision, &input.text) {
            (Some(edits), _, None) => Address::Quotes(edits),
            (None, Some(revision), Some(text)) => Address::Document { revision, rebase: input.rebase, text },
            _ => {
                return Err(Code::InvalidInput
                    .because("`apply` takes `revision` and `text`, or `edits`")
                    .into());
            }
        };
        if let Some(undone) = self.working_agent()?.echo.and_then(|run| self.run(run)) {
            let run = &undone.record.run;
            return Ok(
                json!({ "revision": self.revision, "run": run, "ranges": [], "diff": "", "already_undone": true }),
            );
        }
        let changes = self.resolve(&address, Mode::Apply)?;
        Ok(self.land(&changes, Mode::Apply, &Signature::default(), self.latest_claim())?)
    }

    fn check_may_write(&self, mode: Mode) -> Result<(), Refusal> {
        if self.working_agent()?.role == Role::Helper && mode == Mode::Apply {
            return Err(self
                .not_primary("a helper, which suggests but does not apply")
                .hint("Use `suggest`."));
        }
        self.check_editable()?;
        self.check_not_halted()?;
        self.check_still_wanted()
    }

    /// What the write changes at the head, in order.
    pub fn resolve(&self, address: &Address<'_>, mode: Mode) -> Result<Vec<Replacement>, Halt> {
        self.check_may_write(mode)?;
        let mut changes = match *address {
            Address::Range { revision, rebase, range, text } => {
                self.at_range(revision, rebase, Replacement::new(range, text))?
            }
            Address::Document { revision, rebase, text } => {
                if !rebase {
                    self.check_current(revision)?;
                }
                self.merge_document(revision, text, mode)?
            }
            Address::Candidate(candidate) => self.merge_candidate(candidate, mode)?,
            Address::Quotes(edits) => self.narrow(self.find_quotes(edits)?, mode),
            Address::Selection { request, text } => {
                self.narrow(vec![self.at_selection(request, text)?], mode)
            }
        };
        changes.retain(|change| self.text.slice(change.range.from..change.range.to) != change.text.as_str());
        if changes.iter().any(|change| change.text.contains('\0')) {
            return Err(Code::InvalidInput
                .because("the text holds a NUL character, which would make its export binary")
                .into());
        }
        if let Address::Quotes(_) = address {
            changes.iter_mut().for_each(|change| self.slide_to_line_start(change));
        }
        changes.sort_by_key(|change| change.range);
        if let Some(pair) = changes.windows(2).find(|pair| pair[1].range.from < pair[0].range.to) {
            let shared = text::excerpt(&self.slice(pair[0].range), 80);
            return Err(Code::InvalidInput
                .because(format!("two edits overlap at {shared:?}"))
                .hint("Join them into one edit.")
                .into());
        }
        self.check_locks(&changes)?;
        Ok(changes)
    }

    fn at_range(
        &self,
        revision: Revision,
        rebase: bool,
        change: Replacement,
    ) -> Result<Vec<Replacement>, Halt> {
        if !rebase {
            self.check_current(revision)?;
        }
        limits::check_plan(change.text.len())?;
        let since = self.since(revision)?;
        change.range.check_within(since.base_len).map_err(Refusal::from)?;
        if change.range.is_empty() && change.text.is_empty() {
            return Err(Code::InvalidInput.because("the range and the text are both empty").into());
        }
        let changes = self.rebase(vec![change], &since.rewind(&self.text), &since)?;
        self.check_clear_of_suggestions(&changes)?;
        let fences = self.outline().fences;
        let fenced = |position: usize| {
            fences.iter().any(|fence| {
                fence.range.overlaps(Range::at(position)) || (!fence.closed && position == fence.range.to)
            })
        };
        match changes.iter().find(|change| fenced(change.range.from) || fenced(change.range.to)) {
            Some(change) => Err(Code::InCodeFence
                .because(format!("range {} is in a fenced code block", change.range))
                .into()),
            None => Ok(changes),
        }
    }

    /// New lines that begin like the next one go before it, not after its first characters.
    fn slide_to_line_start(&self, change: &mut Replacement) {
        let start = self.text.line_to_char(self.text.char_to_line(change.range.from));
        let begun = self.slice(Range::new(start, change.range.from));
        if let Some(lines) =
            change.text.strip_suffix(&begun).filter(|lines| change.range.is_empty() && lines.ends_with('\n'))
        {
            *change = Replacement::new(Range::at(start), format!("{begun}{lines}"));
        }
    }

    fn at_selection(&self, id: &Label, text: &str) -> Result<Replacement, Refusal> {
        let request = self.answerable(id)?;
        let Some(range) = request.record.range else {
            return Err(Code::InvalidInput
                .because(format!("request {id} has no selection"))
                .hint("Address the text with `edits`."));
        };
        let change = Replacement::new(range, text);
        self.check_clear_of_suggestions(std::slice::from_ref(&change))?;
        if request.selection != Some(text::digest(&self.slice(range))) {
            return Err(self
                .conflict(range)
                .hint("Write against the text as it now stands, addressing it with `edits`."));
        }
        Ok(change)
    }

    /// A direct write touches only the words that change. A suggestion stays in one piece, unless
    /// that piece would hold a delimiter.
    fn narrow(&self, changes: Vec<Replacement>, mode: Mode) -> Vec<Replacement> {
        let narrow = |change: Replacement| {
            let old = self.slice(change.range);
            if mode == Mode::Suggest && delimiter_in(&old).or(delimiter_in(&change.text)).is_none() {
                return vec![change];
            }
            let mut words = diff::replacements(&old, &change.text);
            words.iter_mut().for_each(|word| word.range = word.range.offset_by(change.range.from));
            words
        };
        changes.into_iter().flat_map(narrow).collect()
    }
}

//! Reading a plan: as it stands, by section, as a diff, or clean for export.

use serde_json::{Value, json};

use crate::{
    Code, Event, Halt, Plan, Refusal,
    command::Transaction,
    text::{self, Edges, Mapping, Op, Range, markdown::Outline},
    wire::{Export, Exported, Pending, Read, SuggestionState},
};

impl Plan {
    /// The text with every open suggestion settled, and the operation that leads there.
    pub(crate) fn settled_text(&self, accept: bool) -> (String, Op) {
        let op = self.settling(&self.open_suggestions(), accept);
        let text = String::from(&self.text);
        (if op.is_noop() { text } else { op.applied_to(&text) }, op)
    }

    /// The structure that the text has without its suggestions, at the positions it has with them.
    pub(crate) fn outline(&self) -> Outline {
        let (clean, op) = self.settled_text(false);
        let back = Mapping::back_over(&op);
        let mut outline = Outline::of(&clean);
        for heading in &mut outline.headings {
            heading.line = back.range(heading.line, Edges::Closed);
            heading.section =
                Range::new(back.position(heading.section.from), back.position(heading.section.to));
        }
        for range in outline.code.iter_mut().chain(outline.fences.iter_mut().map(|fence| &mut fence.range)) {
            *range = back.range(*range, Edges::Closed);
        }
        outline
    }

    pub(crate) fn read(&self, read: &Read) -> Result<Value, Halt> {
        let section = match &read.section {
            Some(name) => self
                .outline()
                .sections_named(name)
                .map_err(Refusal::from)?
                .first()
                .map(|heading| heading.section),
            None => None,
        };
        let shown = section.unwrap_or(Range::new(0, self.text.len_chars()));
        let content = self.slice(shown);
        let mut result = match read.since {
            None => Value::from_iter([("content", content)]),
            Some(revision) => {
                let mut before = String::from(self.text_at(revision)?);
                if let Some(name) = &read.section {
                    let then = Outline::of(&before)
                        .sections_named(name)
                        .ok()
                        .map(|found| found[0].section)
                        .unwrap_or_default();
                    before = before.chars().skip(then.from).take(then.len()).collect();
                }
                let names = [revision, self.revision].map(|revision| format!("revision {revision}"));
                json!({ "diff": text::unified([&names[0], &names[1]], &before, &content, usize::MAX) })
            }
        };
        if section.is_some() {
            result["offset"] = json!(shown.from);
        }
        result["revision"] = json!(self.revision);
        result["state"] = json!(self.state());
        result["suggestions"] = (self.open_suggestions().into_iter())
            .map(|suggestion| {
                let mut listed = json!({
                    "id": suggestion.id, "author": suggestion.author, "kind": suggestion.kind(), "range": suggestion.range,
                    "old": self.half(suggestion.old), "new": self.half(suggestion.new),
                });
                if suggestion.state == SuggestionState::Damaged {
                    listed["damaged"] = json!(true);
                }
                listed
            })
            .collect();
        Ok(result)
    }

    /// Whether a file with this digest holds nothing but what the plan started from or gave out.
    pub fn is_copy(&self, digest: &str) -> bool {
        self.copies.contains(digest) || text::digest(&self.settled_text(false).0) == digest
    }
}

impl Transaction<'_> {
    pub fn export(&mut self, export: &Export) -> Result<Exported, Refusal> {
        if export.overwrites.as_ref().is_some_and(|digest| !self.is_copy(digest)) {
            return Err(Code::FileExists
                .because("the file holds something other than this plan's draft or an earlier export"));
        }
        let text = match export.pending {
            Pending::Keep => self.text.to_string(),
            pending => self.settled_text(pending == Pending::Accept).0,
        };
        // Digest it as it will be read back.
        let format = self.source.format;
        let digest = text::decode("the export", &format.encode(text.clone()))
            .map_or_else(|_| text::digest(&text), |(read, _)| text::digest(&read));
        if !self.copies.contains(&digest) {
            self.emit(Event::Exported(digest));
        }
        Ok(Exported { text, format, revision: self.revision })
    }
}

//! A person locks and unlocks lines.

use super::context::{Checked, Context, emit};
use crate::{
    document::whole_lines,
    event::DocumentEvent,
    ids::{Label, Revision},
    limits,
    refusal::Code,
    text::Range,
};

pub fn lock(cx: Context<'_>, id: Label, range: Range, revision: Revision) -> Checked {
    let (mut range, text) = (cx.document.since(revision)?.locate(range)?, cx.document.text());
    // A selection that ends with a line break does not reach into the next line.
    range.to -= usize::from(!range.is_empty() && text.char(range.to - 1) == '\n');
    let range = whole_lines(text, range);
    if range.is_empty() {
        return Err(Code::BadRange
            .because("there is no text on that line to lock")
            .hint("Select some text.")
            .into());
    }
    if cx.document.lock(&id).is_some_and(|(_, range)| !range.is_empty()) {
        return Err(Code::DuplicateId.because(format!("there is already a lock {id}")).into());
    }
    if cx.document.lock_count() >= limits::LIST_ITEMS {
        limits::check_count("locks", cx.document.locks().len() + 1)?;
    }
    emit([DocumentEvent::Locked { id, by: cx.me().clone(), range }])
}

pub fn unlock(cx: Context<'_>, id: Label) -> Checked {
    cx.document.lock(&id).ok_or_else(|| Code::NotFound.because(format!("there is no lock {id}")))?;
    emit([DocumentEvent::Unlocked(id)])
}

//! What a write asks for, and what it gives.

use std::collections::BTreeSet;

use crate::{
    event::{Contested, DocumentEvent},
    ids::{ActorId, Label, MessageNumber, Revision, RunNumber, Time},
    text::{Range, Replacement},
    values::{QuotedEdit, Seen},
};

#[derive(Clone)]
pub struct Write<'a> {
    pub by: &'a ActorId,
    pub now: Time,
    /// The request that it is for.
    pub request: Option<MessageNumber>,
    /// The section that the person asked it to keep to.
    pub section: Option<&'a str>,
    /// Suggestions that are withdrawn if they are in the way of a save or of quoted edits.
    pub yielding: &'a BTreeSet<Label>,
    pub action: Action<'a>,
}

#[derive(Clone)]
pub enum Action<'a> {
    Change(Proposal<'a>, Landing<'a>),
    /// Withdraws the writer's own suggestion, and proposes `text` in its place.
    Revise {
        id: &'a Label,
        text: Option<&'a str>,
        landing: Landing<'a>,
    },
    Save(Saving<'a>),
    /// Changes to the marks of tasks in the clean text. They are progress, and so belong to no run.
    Mark(&'a [Replacement]),
    /// Suggests what a hosted agent changed in its working copy, which held `base`.
    Copy {
        base: &'a str,
        text: &'a str,
        author: &'a str,
        /// The plan is approved, so ticks land.
        amends: bool,
    },
    /// A person's suggestion, which locks do not hold up.
    Propose {
        change: &'a Replacement,
        author: &'a str,
    },
    /// Those of these suggestions that are open. With `force`, also outdated ones, whatever they replace.
    Accept {
        ids: &'a BTreeSet<Label>,
        force: bool,
    },
    Reject {
        ids: &'a BTreeSet<Label>,
        reason: Option<&'a str>,
    },
    /// Takes out those of these suggestions that are open, which nobody has decided on.
    Withdraw(&'a BTreeSet<Label>),
    /// Takes back the decisions on these suggestions.
    Reopen(&'a BTreeSet<Label>),
    Undo(&'a BTreeSet<RunNumber>),
    Redo(RunNumber),
}

/// New text, and what it was written against. With `rebase`, that may be an earlier revision.
#[derive(Clone, Copy)]
pub enum Proposal<'a> {
    Range {
        base: Revision,
        rebase: bool,
        range: Range,
        text: &'a str,
    },
    /// The whole plan, with its suggestions' markup.
    Document {
        base: Revision,
        rebase: bool,
        text: &'a str,
    },
    /// The same, from a file that an agent edited, which must not be newly broken.
    Candidate {
        base: Revision,
        text: &'a str,
    },
    Quotes(&'a [QuotedEdit]),
    /// For a range whose text must still be as it was seen.
    Selection {
        range: Range,
        seen: Option<&'a Seen>,
        text: &'a str,
    },
    /// The whole plan without suggestions, merged from a base without them.
    Capture {
        base: &'a str,
        text: &'a str,
    },
    /// The same, by a person: locks do not hold it, and suggestions in its way are closed.
    Restore(&'a str),
}

#[derive(Clone)]
pub enum Landing<'a> {
    /// As suggestions with this label in their trailers. `id` names the first.
    Suggest { author: &'a str, id: Option<&'a Label> },
    /// Directly, in the writer's open run or else in one of its own.
    Apply,
    /// Directly, in a run of its own with this one step, which can be undone but waits for no review.
    Reviewed { prefix: &'static str, step: &'a str },
    /// Directly, as the file has it.
    Saved(SavedRun),
}

/// The run of a save, unless its writer has one open.
#[derive(Clone, Copy)]
pub enum SavedRun {
    Own,
    Continued(RunNumber),
}

/// The whole plan, as it was saved in its file.
#[derive(Clone, Copy)]
pub struct Saving<'a> {
    /// The text that the editor had loaded.
    pub base: &'a str,
    /// The file's last text, if that is a later one.
    pub newer: Option<&'a str>,
    pub text: &'a str,
    /// The label of the suggestions that it leaves.
    pub author: &'a str,
    pub run: SavedRun,
    /// It is a person's way back to an earlier text, which neither locks nor suggestions hold up.
    pub restores: bool,
    /// The plan is approved.
    pub amends: bool,
    /// Its amendments that the file does not hold, of which a save says nothing.
    pub unsaved: &'a BTreeSet<Label>,
}

#[derive(Default)]
pub struct Written {
    pub events: Vec<DocumentEvent>,
    pub suggestions: Vec<Label>,
    /// The run that it was written in directly.
    pub run: Option<Label>,
    /// That run began and ended with it.
    pub is_own_run: bool,
    pub ranges: Vec<Range>,
    pub diff: String,
    /// Set if some of a save did not land.
    pub contested: Option<Contested>,
    /// For each change of a working copy that is not allowed, why not and what it was.
    pub left_out: Vec<String>,
}

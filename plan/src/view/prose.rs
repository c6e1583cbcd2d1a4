//! Feedback as text for an agent. `revise`, the plan hook, MCP and a seat's request all use it.

use std::fmt::Write;

use crate::{
    document::name_lines,
    values::{Amendment, PlanState, Verdict},
    wire::{CodeExcerpt, Declined, Feedback, Locked, Place, Remark, Rewrite},
};

const EDITS: &str = "The person's own edits (settled wording: keep it)";
pub const EDITS_IN_SINCE: &str = "Any that you have not seen yet come with this request, as a diff.\n";
const LOCKS: &str = "Locked lines (no write may change them)";

pub const CHECK: &str = "\
Check the work against the approved plan, and change nothing. `planseat work --diff` shows what has changed since the \
approval (with no seat, use git). Read that code. Then give a `comment` for each sentence of the plan that it breaks or leaves undone, and for \
the main ones that it keeps, non-goals above all. Each has `quote` (the sentence, word for word), `verdict` (broken, \
not-done or kept), `text` (why, briefly) and, where there is code to point at, `path` and `lines` as [first,last]. \
Then answer this request in a sentence or two.";

/// For the agent that planned.
pub fn built_by(builder: &str) -> String {
    format!(
        "The hosted agent {builder} builds this plan. Do not build it yourself, and leave the seat running."
    )
}

impl Amendment {
    pub fn describe(&self) -> String {
        let place = self.section.as_ref().map(|section| format!(" in \"{section}\"")).unwrap_or_default();
        let reason = self.reason.as_ref().map(|reason| said("Reason", reason)).unwrap_or_default();
        format!("- [{}]{place}\n{}{}{reason}", self.id, side("old:", &self.old), side("new:", &self.new))
    }
}

impl Place {
    fn describe(&self) -> String {
        let lines = self.lines.map(name_lines);
        match (&self.section, lines) {
            (Some(section), Some(lines)) => format!("{lines}, in \"{section}\""),
            (Some(section), None) => format!("in \"{section}\""),
            (None, lines) => lines.unwrap_or_else(|| "on the whole plan".into()),
        }
    }
}

/// Each line is marked, so that nothing in a user's text can pass for this text's own structure.
fn marked(mark: &str, text: &str) -> String {
    text.split('\n').map(|line| format!("  {mark} {line}").trim_end().to_owned() + "\n").collect()
}

fn said(by: &str, text: &str) -> String {
    format!("  {by}: {}\n", text.trim().replace('\n', "\n    "))
}

impl CodeExcerpt {
    pub fn heading(&self) -> String {
        let note = if self.changed { " (that code has changed since)" } else { "" };
        format!("{} of {}{note}\n", name_lines(self.place.lines), self.place.path)
    }

    /// A line that names it, and then its text if that is known.
    pub fn describe(&self) -> String {
        let text = self.text.as_deref().map(|text| marked("|", text)).unwrap_or_default();
        self.heading() + &text
    }
}

impl Remark {
    fn describe(&self) -> String {
        let place = self.code.as_ref().map_or_else(|| self.place.describe() + "\n", CodeExcerpt::describe);
        let mut out = format!("- [{}] {place}", self.id);
        out.extend(self.verdict.map(|verdict| match verdict {
            Verdict::Kept => "  In an agent's opinion, the code keeps to the plan here.\n",
            Verdict::Broken => "  In an agent's opinion, the code breaks the plan here.\n",
            Verdict::NotDone => "  In an agent's opinion, this part of the plan is not done.\n",
        }));
        out.extend(self.quote.iter().filter(|quote| !quote.is_empty()).map(|quote| marked(">", quote)));
        match self.now.as_deref() {
            Some("") => out.push_str("  That text is gone now.\n"),
            Some(now) => out.extend(["  That text now reads:\n".into(), marked(">", now)]),
            None => {}
        }
        let left_out =
            (self.left_out > 0).then(|| format!("  ({} earlier messages are left out.)\n", self.left_out));
        let (before, after) = if self.kind.is_some() { (left_out, None) } else { (None, left_out) };
        out.extend(before);
        for turn in &self.thread {
            out.push_str(&said("Asked earlier", &turn.asked));
            out.extend(turn.answer.iter().map(|answer| said("Answered", answer)));
        }
        out.push_str(&said(&self.by, &self.text));
        out.extend(after.into_iter().chain(self.replies.iter().map(|reply| said(&reply.by, &reply.text))));
        out
    }
}

fn side(mark: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { marked(mark, text) }
}

impl Declined {
    pub fn describe(&self) -> String {
        let reason = self.reason.as_ref().map(|reason| said("Reason", reason)).unwrap_or_default();
        let place = self.place.lines.map(|_| format!(" {}", self.place.describe())).unwrap_or_default();
        format!(
            "- [{}]{place}\n{}{}{reason}",
            self.id,
            side("kept:", &self.old),
            side("proposed:", &self.new)
        )
    }
}

pub fn edits(rewrites: &[Rewrite]) -> String {
    let item = |Rewrite { place, was, now }: &Rewrite| {
        let now = if now.is_empty() { "  now: (deleted)\n".into() } else { marked("now:", now) };
        format!("- {}\n{}{now}", place.describe(), side("was:", was))
    };
    rewrites.iter().map(item).collect()
}

fn remarks(remarks: &[Remark]) -> String {
    remarks.iter().map(Remark::describe).collect()
}

fn locked(locks: &[Locked]) -> String {
    locks.iter().map(|lock| format!("- {}: {}\n", lock.id, lock.place.describe())).collect()
}

/// A list under each heading that has one.
fn parts<const N: usize>(parts: [(&str, String); N]) -> String {
    let filled = parts.into_iter().filter(|(_, items)| !items.is_empty());
    filled.map(|(heading, items)| format!("## {heading}\n\n{items}\n")).collect()
}

/// The text of the request that a seat gets.
pub fn review(edits: &str, comments: &[Remark], locks: &[Locked]) -> String {
    let parts = parts([(EDITS, edits.into()), ("Comments", remarks(comments)), (LOCKS, locked(locks))]);
    format!(
        "The person has reviewed the plan. Deal with each point, then answer this request once.\n\n{parts}"
    )
    .trim_end()
    .into()
}

/// The same on an approved plan.
pub fn review_of_work(comments: &[Remark]) -> String {
    let lead = "The person has commented on the approved plan or on the work. Deal with each point, then answer \
                this request once. The plan itself changes only by an amendment.";
    format!("{lead}\n\n{}", parts([("Comments", remarks(comments))])).trim_end().into()
}

impl Feedback {
    /// Why the reader is not to build the approved plan, if it is not.
    pub fn why_not_build(&self) -> Option<String> {
        let done = self.done.then(|| "The plan is marked done, so there is nothing to build.".into());
        done.or(self.builder.as_deref().map(built_by))
    }

    /// Whether it asks for nothing. Locks alone do not.
    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
            && self.comments.is_empty()
            && self.requests.is_empty()
            && self.rejections.is_empty()
            && self.earlier.is_empty()
    }

    /// The whole report for an agent with no seat, up to where it says what to do next.
    pub fn report(&self, artifact: &str) -> String {
        let mut out = format!("# Review of \"{}\" (plan {artifact}, {})\n\n", self.title, self.version);
        if self.state == PlanState::Approved {
            out.push_str(if self.done {
                "The plan is marked done.\n\n"
            } else {
                "The plan is approved.\n\n"
            });
            out.extend(
                self.approval_note.iter().map(|note| said("Note", note).trim_start().to_owned() + "\n"),
            );
        } else if self.is_empty() {
            out.push_str("The person has sent no feedback since you last sent the plan.\n\n");
        }
        out.push_str(&parts([
            (EDITS, edits(&self.rewrites)),
            ("Accepted amendments", self.amendments.iter().map(Amendment::describe).collect()),
            ("Comments", remarks(&self.comments)),
            ("Open questions and tasks", remarks(&self.requests)),
            ("Rejected suggestions", self.rejections.iter().map(Declined::describe).collect()),
            (LOCKS, locked(&self.locks)),
            (
                "Earlier comments that may still stand (a guess: the text that they quote is unchanged)",
                remarks(&self.earlier),
            ),
            ("Pasted images", self.images.iter().map(|image| image.describe()).collect()),
        ]));
        if self.unsent > 0 {
            let _ = write!(
                out,
                "Comments that the person is still writing, and has not sent: {}.\n\n",
                self.unsent
            );
        }
        out
    }
}

//! Feedback as text for an agent. `revise`, the plan hook, MCP and a seat's request all use it.

use std::fmt::Write;

use crate::wire::{Feedback, Place, PlanState, Remark};

pub fn name_lines([first, last]: [usize; 2]) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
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

impl Remark {
    fn describe(&self) -> String {
        let mut out = format!("- [{}] {}\n", self.id, self.place.describe());
        out.extend(self.quote.iter().filter(|quote| !quote.is_empty()).map(|quote| marked(">", quote)));
        match self.now.as_deref() {
            Some("") => out.push_str("  That text is gone now.\n"),
            Some(now) => out.extend(["  That text now reads:\n".into(), marked(">", now)]),
            None => {}
        }
        out.push_str(&said(&self.by, &self.text));
        out.extend(self.replies.iter().map(|reply| said(&reply.by, &reply.text)));
        out
    }
}

impl Feedback {
    /// Whether it asks for nothing. Locks alone do not.
    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
            && self.comments.is_empty()
            && self.requests.is_empty()
            && self.rejections.is_empty()
            && self.earlier.is_empty()
    }

    /// One part for each kind of feedback that there is.
    pub fn parts(&self) -> String {
        let mut out = String::new();
        let mut part = |heading: &str, items: Vec<String>| {
            if !items.is_empty() {
                let _ = write!(out, "## {heading}\n\n{}\n", items.concat());
            }
        };
        let side = |mark, text: &str| if text.is_empty() { String::new() } else { marked(mark, text) };
        let remarks = |remarks: &[Remark]| remarks.iter().map(Remark::describe).collect();
        let rewrites = self.rewrites.iter().map(|it| {
            format!(
                "- {}\n{}{}",
                it.place.describe(),
                side("was:", &it.was),
                if it.now.is_empty() { "  now: (deleted)\n".into() } else { marked("now:", &it.now) }
            )
        });
        part("The person's own edits (settled wording: keep it)", rewrites.collect());
        part("Comments", remarks(&self.comments));
        part("Open questions and tasks", remarks(&self.requests));
        let rejections = self.rejections.iter().map(|it| {
            let reason = it.reason.as_ref().map(|reason| said("Reason", reason)).unwrap_or_default();
            format!("- [{}]\n{}{}{reason}", it.id, side("kept:", &it.old), side("proposed:", &it.new))
        });
        part("Rejected suggestions", rejections.collect());
        part(
            "Locked lines (no write may change them)",
            self.locks.iter().map(|lock| format!("- {}: {}\n", lock.id, lock.place.describe())).collect(),
        );
        part(
            "Earlier comments that may still stand (a guess: the text that they quote is unchanged)",
            remarks(&self.earlier),
        );
        out
    }

    /// The text of the request that a seat gets.
    pub fn for_seat(&self) -> String {
        format!(
            "The person has reviewed the plan. Deal with each point, then answer this request once.\n\n{}",
            self.parts()
        )
        .trim_end()
        .into()
    }

    /// The whole report for an agent with no seat, up to where it says what to do next.
    pub fn report(&self, artifact: &str) -> String {
        let mut out = format!("# Review of \"{}\" (plan {artifact}, {})\n\n", self.title, self.version);
        if self.state == PlanState::Approved {
            out.push_str("The plan is approved.\n\n");
            out.extend(
                self.approval_note.iter().map(|note| said("Note", note).trim_start().to_owned() + "\n"),
            );
        } else if self.is_empty() {
            out.push_str("The person has sent no feedback since you last sent the plan.\n\n");
        }
        out.push_str(&self.parts());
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

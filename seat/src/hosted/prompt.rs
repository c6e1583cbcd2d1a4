//! A request in words for an agent that knows nothing of Planseat, and its reply as a response.

use std::{fmt::Write, path::Path};

use planseat_plan::{
    Label,
    wire::{CommentAnswer, Declined, Delivery, Intent, Remark, Respond, ToAgent},
};
use serde_json::json;

pub struct Question {
    pub id: Label,
    /// The request that it continues.
    pub continues: Option<Label>,
    /// The comments that it sends, if it is a review.
    comments: Vec<Label>,
    words: String,
}

/// Each line is marked, so that nothing in it can pass for the prompt's own structure.
fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}\n")).collect()
}

/// The start of a conversation.
pub fn introduction(copy: &Path, file: Option<&Path>) -> String {
    let original = file.map(|file| format!(" Leave the plan's own file, {}, alone.", file.display()));
    format!(
        "You are helping a person with a markdown plan for this repository, which they are editing in their \
         browser. Your working copy of it is {}. It is rewritten before each request, so read it again each time.{}\n\n\
         To change the plan, edit the working copy. The person gets each change as a suggestion, so change only what \
         they ask for. Read the code where that helps, and follow AGENTS.md or CLAUDE.md if there is one. Do not carry \
         the plan out, and change no other file.\n\n\
         Your last message is shown to them as your reply, in a narrow panel. Keep it short, and do not repeat your \
         changes in it. To ask them something with answers to pick from, use the planseat tool `respond`. To comment \
         on a passage, use `comment`.\n\n",
        copy.display(),
        original.unwrap_or_default(),
    )
}

impl Question {
    /// None for a signal that is no request.
    pub fn of(delivery: &Delivery) -> Option<Self> {
        let signal = json!({ "kind": delivery.envelope.kind, "payload": delivery.envelope.payload });
        let payload = match serde_json::from_value(signal).ok()? {
            ToAgent::Ask(payload) | ToAgent::Task(payload) => payload,
            ToAgent::Breakdown { request, text, .. } => {
                let words = format!(
                    "The plan is approved. Break it into tasks that can each be done and checked alone, and give \
                     them to the planseat tool `respond`, as `tasks`. Do not edit the plan.\n{}",
                    text.map(|text| format!("\nThey add:\n{}", quoted(&text))).unwrap_or_default()
                );
                return Some(Self { id: request, continues: None, comments: Vec::new(), words });
            }
            _ => return None,
        };
        let (mut words, context) = (String::new(), delivery.context.as_ref());
        if let Some(quote) = context.and_then(|it| it.quote.as_deref()).filter(|it| !it.is_empty()) {
            let section =
                context.and_then(|it| it.section.as_ref()).map(|it| format!(", in the section {it:?}"));
            let _ = writeln!(
                words,
                "They have selected this text{}:\n{}",
                section.unwrap_or_default(),
                quoted(quote)
            );
        }
        words.extend(
            payload
                .section
                .iter()
                .map(|section| format!("Change nothing outside the section {section:?}.\n\n")),
        );
        words.extend(
            (payload.confirm == Some(true)).then_some("They have read your warning, and confirm.\n\n"),
        );
        words.extend(payload.code.iter().map(|code| format!("They have selected {}\n", code.describe())));
        let comments: Vec<Label> = payload.comments.iter().flatten().map(|it| it.id.clone()).collect();
        let lead = match payload.intent {
            _ if payload.comments.is_some() => "",
            Some(Intent::Edit) => "They ask for this change to it:\n",
            Some(Intent::Chat) => "They ask this, and want an answer and no change to the plan:\n",
            None => "They say:\n",
        };
        words.extend([lead, &payload.text, "\n"]);
        for Remark { id, code, .. } in payload.comments.iter().flatten() {
            words.extend(code.iter().map(|code| format!("\nComment [{id}] is on {}", code.describe())));
        }
        words.extend(comments.first().map(|id| {
            format!("\nIn your last message, answer each comment in a paragraph that starts with its id, as [{id}].\n")
        }));
        Some(Self { id: payload.id, continues: payload.thread, comments, words })
    }

    /// `knows_thread` says that the earlier turns were in this conversation.
    pub fn prompt(&self, delivery: &Delivery, knows_thread: bool) -> String {
        let mut prompt = format!("Request {}\n\n", self.id);
        prompt.extend(
            delivery.since.iter().map(|diff| format!("They have edited the plan:\n{}\n", quoted(diff))),
        );
        if !delivery.rejections.is_empty() {
            let rejected: String = delivery.rejections.iter().map(Declined::describe).collect();
            let _ = writeln!(prompt, "They have rejected these suggestions:\n{rejected}");
        }
        for turn in delivery.thread.iter().filter(|_| !knows_thread) {
            let _ = writeln!(prompt, "Earlier in this thread they said:\n{}", quoted(&turn.asked));
            prompt.extend(turn.answer.iter().map(|answer| format!("The answer was:\n{}\n", quoted(answer))));
        }
        prompt + &self.words
    }

    /// What follows a comment's id at the start of a line goes to that comment.
    pub fn response(&self, reply: &str) -> Respond {
        let (mut rest, mut replies) = (String::new(), Vec::<CommentAnswer>::new());
        for line in reply.split_inclusive('\n') {
            let start = line.trim_start_matches(|it: char| it.is_ascii_digit() || " #-*_`.".contains(it));
            let named =
                self.comments.iter().find_map(|id| Some((id, start.strip_prefix(&format!("[{id}]"))?)));
            match (named, replies.last_mut()) {
                (Some((id, words)), _) => {
                    let words =
                        words.trim_start_matches(['*', '_', '`']).trim_start_matches([':', '—', '-', ' ']);
                    replies.push(CommentAnswer {
                        comment: id.clone(),
                        text: words.into(),
                        edits: Vec::new(),
                    });
                }
                (None, Some(last)) => last.text.push_str(line),
                (None, None) => rest.push_str(line),
            }
        }
        replies.iter_mut().for_each(|reply| reply.text = reply.text.trim().into());
        replies.retain(|reply| !reply.text.is_empty());
        let text = Some(rest.trim().to_owned()).filter(|text| !text.is_empty() || replies.is_empty());
        Respond { text, replies, ..Respond::saying(self.id.clone(), String::new()) }
    }
}

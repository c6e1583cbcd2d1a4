//! A request in words for an agent that knows nothing of Planseat, and its reply as a response.

use std::{collections::HashSet, fmt::Write, path::Path};

use planseat_plan::{
    Label, Refusal,
    wire::{Amendment, CommentAnswer, Declined, Delivery, ImageFile, Intent, Remark, Respond, ToAgent},
};
use serde_json::json;

use crate::work::WorkReport;

/// A check is given this much of the work, and reads the rest itself.
const WORK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Answer,
    Build,
    Check,
}

pub struct Question {
    pub id: Label,
    pub purpose: Purpose,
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

const PLANNING: &str = "\
To change the plan, edit the working copy. The person gets each change as a suggestion, so change only what \
they ask for. Read the code where that helps, and follow AGENTS.md or CLAUDE.md if there is one. Do not carry \
the plan out, and change no other file.\n\n\
Your last message is shown to them as your reply, in a narrow panel. Keep it short, and do not repeat your \
changes in it. To ask them something with answers to pick from, use the planseat tool `respond`. To comment \
on a passage, use `comment`.";

const BUILDING: &str = "\
They have approved the plan, and you build it. Follow AGENTS.md or CLAUDE.md if there is one. They watch the diff as \
you work, and may interrupt you with a comment.\n\n\
As you finish each step of the plan's checklist, tick its box in the working copy. If the planseat tool `next_items` \
finds a task list, work through that and tick it there. Where you must depart from the plan, say so with the planseat \
tool `amend`, with your reason. To ask them something, use `respond`. Do not commit unless the plan or they say so.\n\n\
Your last message is shown to them as your reply, in a narrow panel. Keep it short, and say what you left undone.";

const CHECKING: &str = "\
They have approved the plan, and someone else has built it. You give a second opinion, with the planseat tool `comment`. \
Your last message is shown to them as your reply.";

const APPROVED: &str = "\
The plan is approved. What you change in the working copy reaches them as an amendment, so say why in your reply. \
Change code only where they ask for that.\n\n";

/// The start of a conversation.
pub fn introduction(purpose: Purpose, copy: &Path, file: Option<&Path>) -> String {
    let original = file.map(|file| format!(" Leave the plan's own file, {}, alone.", file.display()));
    let role = match purpose {
        Purpose::Answer => PLANNING,
        Purpose::Build => BUILDING,
        Purpose::Check => CHECKING,
    };
    format!(
        "You are helping a person with a markdown plan for this repository, which they have open in their \
         browser. Your working copy of it is {}. It is rewritten before each request, so read it again each time.{}\n\n\
         {role}\n\n",
        copy.display(),
        original.unwrap_or_default(),
    )
}

/// For a check, so that the agent need not ask leave to run a command.
pub fn changes(work: Result<WorkReport, Refusal>) -> String {
    let WorkReport { files, untouched, notices, .. } = match work {
        Ok(work) => work,
        Err(refusal) => {
            return format!("\nThe changes cannot be listed, since {}. Read the code.\n", refusal.message);
        }
    };
    let listed = files.iter().map(|file| {
        let planned = if file.sections.is_empty() { "not in the plan" } else { "in the plan" };
        format!("{}: +{} -{}, {planned}", file.path, file.added, file.removed)
    });
    let untouched = untouched.iter().map(|path| format!("{path}: in the plan, and not touched"));
    let diffs = files.iter().filter_map(|file| file.diff.clone());
    let mut all =
        notices.into_iter().chain(listed).chain(untouched).chain(diffs).collect::<Vec<_>>().join("\n");
    let is_cut = !all.split_off(all.floor_char_boundary(WORK_BYTES)).is_empty();
    let rest = if is_cut { "The planseat tool `work` has the rest.\n" } else { "" };
    format!("\nThis is what it shows now, for {} changed files:\n{}{rest}", files.len(), quoted(&all))
}

fn signal_of(delivery: &Delivery) -> Option<ToAgent> {
    serde_json::from_value(json!({ "kind": delivery.envelope.kind, "payload": delivery.envelope.payload }))
        .ok()
}

/// What to say of a signal that needs no answer, with the next request.
pub fn news(delivery: &Delivery) -> Option<String> {
    let listed = |amendments: Vec<Amendment>| amendments.iter().map(Amendment::describe).collect::<String>();
    match signal_of(delivery)? {
        ToAgent::Amended { amendments, .. } => {
            Some(format!("They have accepted these amendments to the plan:\n{}\n", listed(amendments)))
        }
        ToAgent::AmendmentsRejected { amendments, reason } => Some(format!(
            "They have rejected these amendments, so keep to the plan there:\n{}{}\n",
            listed(amendments),
            quoted(&reason.unwrap_or_default())
        )),
        _ => None,
    }
}

impl Question {
    /// None for a signal that is no request.
    pub fn of(delivery: &Delivery) -> Option<Self> {
        let payload = match signal_of(delivery)? {
            ToAgent::Ask(payload) | ToAgent::Task(payload) => payload,
            ToAgent::Breakdown { request, text, .. } => {
                let words = format!(
                    "The plan is approved. Break it into tasks that can each be done and checked alone, and give \
                     them to the planseat tool `respond`, as `tasks`. Do not edit the plan.\n{}",
                    text.map(|text| format!("\nThey add:\n{}", quoted(&text))).unwrap_or_default()
                );
                return Some(Self {
                    id: request,
                    purpose: Purpose::Answer,
                    continues: None,
                    comments: Vec::new(),
                    words,
                });
            }
            _ => return None,
        };
        let (mut words, context) = (String::new(), delivery.context.as_ref());
        let purpose = match (payload.build, payload.check) {
            (Some(true), _) => Purpose::Build,
            (_, Some(true)) => Purpose::Check,
            _ => Purpose::Answer,
        };
        words.extend(
            (purpose == Purpose::Answer && delivery.approved && !delivery.builds).then_some(APPROVED),
        );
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
            _ if payload.comments.is_some() || purpose == Purpose::Check => "",
            Some(Intent::Edit) => "They ask for this change to it:\n",
            Some(Intent::Chat) => "They ask this, and want an answer and no change to the plan:\n",
            None => "They say:\n",
        };
        // A model copies a small number more surely than an id.
        let numbered = (1..).zip(&comments).fold(payload.text.clone(), |text, (number, id)| {
            text.replacen(&format!("\n- [{id}] "), &format!("\n- [{number}] "), 1)
        });
        words.extend([lead, &numbered, "\n"]);
        for (number, Remark { code, .. }) in (1..).zip(payload.comments.iter().flatten()) {
            words.extend(code.iter().map(|code| format!("\nComment [{number}] is on {}", code.describe())));
        }
        words.extend(comments.first().map(|_| {
            "\nIn your last message, answer each comment in one paragraph that starts with its number, as in [1].\n"
        }));
        Some(Self { id: payload.id, purpose, continues: payload.thread, comments, words })
    }

    /// `had` are the earlier requests of this conversation.
    pub fn prompt(&self, delivery: &Delivery, had: &HashSet<Label>) -> String {
        let mut prompt = format!("Request {}\n\n", self.id);
        match self.purpose {
            Purpose::Check => return prompt + &self.words,
            Purpose::Build if had.contains(&self.id) => {
                return prompt + "Go on building from where you stopped.\n";
            }
            Purpose::Build if delivery.redelivered || (had.is_empty() && self.continues.is_some()) => {
                prompt += "Some of the plan may be built already. Look at the code first.\n\n";
            }
            _ => {}
        }
        let knows_thread = self.continues.iter().any(|id| had.contains(id));
        // A build starts from the approved text, and not from how that came about.
        let is_fresh = self.purpose == Purpose::Build && had.is_empty();
        let since = delivery.since.iter().filter(|_| !is_fresh);
        prompt.extend(since.map(|diff| format!("They have edited the plan:\n{}\n", quoted(diff))));
        if !delivery.rejections.is_empty() && !is_fresh {
            let rejected: String = delivery.rejections.iter().map(Declined::describe).collect();
            let _ = writeln!(prompt, "They have rejected these suggestions:\n{rejected}");
        }
        for turn in delivery.thread.iter().filter(|_| !knows_thread) {
            let _ = writeln!(prompt, "Earlier in this thread they said:\n{}", quoted(&turn.asked));
            prompt.extend(turn.answer.iter().map(|answer| format!("The answer was:\n{}\n", quoted(answer))));
        }
        if !delivery.images.is_empty() {
            let files: String = delivery.images.iter().map(ImageFile::describe).collect();
            let _ = writeln!(prompt, "They have pasted images, which you can read:\n{files}");
        }
        prompt + &self.words
    }

    /// A paragraph that starts with the numbers of comments goes to those, with any list or code below it.
    pub fn response(&self, reply: &str) -> Respond {
        let has_brackets = reply.lines().any(|line| !self.addressed(line, true).0.is_empty());
        let (mut rest, mut parts) = (String::new(), Vec::<(Vec<&Label>, String)>::new());
        let (mut is_open, mut after_gap, mut in_code) = (false, false, false);
        for line in reply.split_inclusive('\n') {
            let (comments, words) =
                if in_code { (Vec::new(), line) } else { self.addressed(line, has_brackets) };
            let is_prose =
                line.starts_with(|it: char| it.is_alphabetic() || it == '#') || line.starts_with("**");
            let is_empty = parts.last().is_some_and(|(_, text)| text.trim().is_empty());
            is_open &= in_code || is_empty || !(after_gap && is_prose);
            match parts.last_mut() {
                _ if !comments.is_empty() => {
                    parts.push((comments, words.into()));
                    is_open = true;
                }
                Some((_, text)) if is_open => text.push_str(line),
                _ => rest.push_str(line),
            }
            in_code ^= line.trim_start().starts_with("```");
            after_gap = line.trim().is_empty();
        }
        parts.retain(|(_, text)| !text.trim().is_empty());
        let answer = |comment: &Label, text: &str| CommentAnswer {
            comment: comment.clone(),
            text: text.trim().into(),
            edits: Vec::new(),
        };
        let replies: Vec<_> =
            parts.iter().flat_map(|(comments, text)| comments.iter().map(|it| answer(it, text))).collect();
        let text = Some(rest.trim().to_owned()).filter(|text| !text.is_empty() || replies.is_empty());
        Respond { text, replies, ..Respond::saying(self.id.clone(), String::new()) }
    }

    /// The comments that a line starts by naming, as `[1] [2]` or else as `1.`, and its other words.
    fn addressed<'a>(&self, line: &'a str, in_brackets: bool) -> (Vec<&Label>, &'a str) {
        let comment = |number: &str| self.comments.get(number.trim().parse::<usize>().ok()?.checked_sub(1)?);
        let start = line.trim_start_matches(['#', '*']);
        if !in_brackets {
            let numbered =
                start.split_once(". ").and_then(|(number, words)| Some((vec![comment(number)?], words)));
            return numbered.filter(|_| !line.starts_with(' ')).unwrap_or((Vec::new(), line));
        }
        let (mut comments, mut words) = (Vec::new(), line);
        let mut rest = line.trim_start_matches(|it: char| it.is_ascii_digit() || " #-*_`.".contains(it));
        while let Some((numbers, after)) = rest.strip_prefix('[').and_then(|it| it.split_once(']'))
            && let Some(named) = numbers.split(',').map(comment).collect::<Option<Vec<_>>>()
        {
            comments.extend(named);
            words = after.trim_start_matches(['*', '_', '`']).trim_start_matches([':', '—', '-', ' ']);
            rest = after.trim_start_matches([' ', ',', '&']).trim_start_matches("and ");
        }
        (comments, words)
    }
}

#[test]
fn each_paragraph_of_a_reply_goes_where_it_is_meant() {
    let comments = ["a", "b", "c"].map(|id| Label::Text(id.into())).into();
    let question = Question {
        id: Label::Text("q".into()),
        purpose: Purpose::Answer,
        continues: None,
        comments,
        words: String::new(),
    };
    let placed = |reply: &str| {
        let Respond { text, replies, .. } = question.response(reply);
        let replies = replies.into_iter().map(|it| format!("{}: {}", it.comment, it.text));
        replies.chain(text).collect::<Vec<_>>()
    };
    assert_eq!(
        placed("[1] [3] Both done.\n\nShall I go on?"),
        ["a: Both done.", "c: Both done.", "Shall I go on?"]
    );
    assert_eq!(
        placed("### [2]\n\nNo:\n\n1. slow\n\n```\n[1] x\n\ny\n```"),
        ["b: No:\n\n1. slow\n\n```\n[1] x\n\ny\n```"]
    );
    assert_eq!(
        placed("Done.\n\n1. A table.\n2. Split.\n   3. Inside"),
        ["a: A table.", "b: Split.\n   3. Inside", "Done."]
    );
    assert_eq!(placed("As [1] says.\n[7] is none."), ["As [1] says.\n[7] is none."]);
}

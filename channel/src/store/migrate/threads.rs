//! Old requests, comments and mail, which all become numbered messages.

use std::collections::{BTreeMap, HashMap};

use planseat_plan::{
    ActorId, Label, MessageNumber, OrderNumber,
    event::{
        AnchorKey, Answer, Content, DeliveryChange, DocumentEvent, Notification, Post, Prompt, Response,
        Review, ThreadEvent,
    },
    text::Range,
    wire::{CommentState, PartState, RequestKind, Seen},
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    convert::{Events, added, corrupt},
    old::{self, About, RequestNumber, RequestState},
    roster::Roster,
};
use crate::store::error::StoreError;

/// In a review's text, the person's edits are the list under this heading.
const EDITS_HEADING: &str = "\n## The person's own edits (settled wording: keep it)\n\n";

#[derive(Default)]
pub struct Threads {
    count: usize,
    requests: BTreeMap<RequestNumber, (MessageNumber, old::Request)>,
    /// The requests up to this one have been handed over.
    handed_through: RequestNumber,
    /// The requests whose answer is a question.
    questions: Vec<MessageNumber>,
    comments: BTreeMap<Label, (MessageNumber, old::Comment)>,
    /// The open ones, by the number of their mail.
    notifications: HashMap<u64, MessageNumber>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn number(&self, request: RequestNumber) -> Result<MessageNumber, StoreError> {
        self.requests.get(&request).map(|(number, _)| *number).ok_or_else(|| corrupt("a request is missing"))
    }

    pub fn optional_number(
        &self,
        request: Option<RequestNumber>,
    ) -> Result<Option<MessageNumber>, StoreError> {
        request.map(|request| self.number(request)).transpose()
    }

    fn post(&mut self, post: Post, range: Option<Range>, out: &mut Events) -> MessageNumber {
        let number = MessageNumber::after(self.count);
        self.count += 1;
        out.extend(range.map(|range| DocumentEvent::Anchored(AnchorKey::Message(number), range)));
        out.push(ThreadEvent::Posted(post.into()));
        number
    }

    fn reply(
        &mut self,
        thread: MessageNumber,
        from: &ActorId,
        text: &str,
        content: Content,
        out: &mut Events,
    ) {
        self.post(Post { thread: Some(thread), from: from.clone(), text: text.into(), content }, None, out);
    }

    /// What one new message holds was spread over several events of `entry`.
    pub fn request(
        &mut self,
        request: &old::Request,
        entry: &[old::Event],
        roster: &Roster,
        out: &mut Events,
    ) -> Result<(), StoreError> {
        let record = &request.record;
        let Some((number, known)) = self.requests.get_mut(&record.number) else {
            return self.open_request(request, entry, roster, out);
        };
        let (number, before) = (*number, std::mem::replace(known, request.clone()));
        out.extend(delivery_changes(&before, request).map(|change| ThreadEvent::Delivery(number, change)));
        if record.notes != before.record.notes {
            out.extend(record.notes.last().map(|note| ThreadEvent::Progress(number, note.text.clone())));
        }
        if request.landed != before.landed {
            let suggestions = added(&before.landed.suggestions, &request.landed.suggestions).to_vec();
            let run = added(&before.landed.runs, &request.landed.runs).last().cloned();
            out.push(ThreadEvent::Landed { request: number, suggestions, run });
        }
        if record.state == RequestState::TakenBack && before.record.state != RequestState::TakenBack {
            // Only unsent comments go into the next review.
            let sent = (self.comments.values())
                .filter(|(_, it)| it.state == CommentState::Sent && it.request == Some(record.number));
            out.extend(sent.map(|(comment, _)| ThreadEvent::Comment(*comment, CommentState::Unsent)));
        }
        if let (None, Some(reply), Some(agent)) = (&before.record.reply, &record.reply, &record.agent) {
            let (outcome, choices) = (reply.outcome, reply.choices.clone());
            let answer =
                Answer { request: number, outcome, choices, response: response(record.number, entry) };
            self.questions.extend(outcome.asks().then_some(number));
            self.reply(self.number(record.thread)?, agent, &reply.text, Content::Answer(answer.into()), out);
        }
        Ok(())
    }

    fn open_request(
        &mut self,
        request: &old::Request,
        entry: &[old::Event],
        roster: &Roster,
        out: &mut Events,
    ) -> Result<(), StoreError> {
        let record = &request.record;
        let payload = payload(record.number, entry);
        let thread = self.optional_number(Some(record.thread).filter(|first| *first != record.number))?;
        let is_ask = matches!(record.kind, RequestKind::Edit | RequestKind::Chat);
        let quote = field::<String>(payload, "quote").filter(|quote| is_ask && !quote.is_empty());
        let review =
            (record.kind == RequestKind::Review).then(|| self.review(record.number, entry, roster, out));
        let prompt = Prompt {
            to: request.to.clone(),
            anchor: record.range.map(|_| MessageNumber::after(self.count)),
            placeholder: field(payload, "range").filter(|_| is_ask && record.range.is_none()),
            quote: quote.or_else(|| record.quote.clone()),
            selection: request.selection.clone().map(Seen::Digest),
            section: record.section.clone(),
            continues: field(payload, "thread").filter(|_| thread.is_some()),
            confirm: field(payload, "confirm"),
            order: order_of(record.number, entry),
            revision: field(payload, "revision").filter(|_| record.kind == RequestKind::Breakdown),
            review,
            ..Prompt::new(record.id.clone(), record.kind)
        };
        let (from, text) = (record.from.clone(), record.text.clone());
        let post = Post { thread, from, text, content: Content::Request(prompt.into()) };
        let number = self.post(post, record.range, out);
        self.requests.insert(record.number, (number, request.clone()));
        // A note outside any request was closed from the start.
        if record.state == RequestState::Answered {
            let claimed = DeliveryChange::Claimed { agent: record.from.clone(), selection: None };
            out.extend([claimed, DeliveryChange::Closed].map(|change| ThreadEvent::Delivery(number, change)));
        }
        Ok(())
    }

    /// Its note is a comment, which now has to be posted before it.
    fn review(
        &mut self,
        request: RequestNumber,
        entry: &[old::Event],
        roster: &Roster,
        out: &mut Events,
    ) -> Review {
        let mut comments = Vec::new();
        for event in entry {
            if let old::Event::Comment(comment) = event {
                comments.push(match self.comments.get_mut(&comment.id) {
                    Some((number, known)) => {
                        known.state = CommentState::Sent;
                        *number
                    }
                    None => self.open_comment(comment, roster, out),
                });
            }
        }
        comments.sort_unstable();
        comments.dedup();
        let payload = payload(request, entry);
        // Every line of the list starts with a mark or a space, so the first empty line ends it.
        let list =
            payload["text"].as_str().and_then(|text| text.split_once(EDITS_HEADING)?.1.split("\n\n").next());
        let edits = list.map(|list| format!("{list}\n")).unwrap_or_default();
        Review { comments, note: field(payload, "note"), edits }
    }

    /// The log does not say whose hook printed them. Taking each one's sender means that a capture by
    /// someone else's agent answers nothing.
    pub fn handed_over(&mut self, through: RequestNumber, out: &mut Events) {
        let newer = self.requests.range(self.handed_through.saturating_add(1)..);
        for (_, (number, request)) in newer.take_while(|(request, _)| **request <= through) {
            if request.record.state == RequestState::Queued {
                out.push(ThreadEvent::Delivery(*number, DeliveryChange::Read(request.record.from.clone())));
            }
        }
        self.handed_through = self.handed_through.max(through);
    }

    pub fn dismiss_questions(&mut self, out: &mut Events) {
        out.extend(self.questions.drain(..).map(ThreadEvent::QuestionDismissed));
    }

    fn open_comment(&mut self, comment: &old::Comment, roster: &Roster, out: &mut Events) -> MessageNumber {
        let old::Comment { id, author, range, quote, text, .. } = comment.clone();
        let content =
            Content::Comment { id, quote, code: None, verdict: None, by_agent: roster.is_agent(&author) };
        let number = self.post(Post { thread: None, from: author, text, content }, range, out);
        self.comments.insert(comment.id.clone(), (number, comment.clone()));
        number
    }

    pub fn comment(&mut self, comment: &old::Comment, roster: &Roster, out: &mut Events) {
        let Some((number, before)) = self.comments.remove(&comment.id) else {
            self.open_comment(comment, roster, out);
            return;
        };
        if let Some(reply) = added(&before.replies, &comment.replies).last() {
            let content = Content::Reply { by_agent: roster.is_agent(&reply.author), changes: Vec::new() };
            self.reply(number, &reply.author, &reply.text, content, out);
        } else if comment.text != before.text {
            self.reply(number, &comment.author, &comment.text, Content::Correction, out);
        } else if comment.state != before.state {
            out.push(ThreadEvent::Comment(number, comment.state));
        }
        if comment.state != CommentState::Deleted {
            self.comments.insert(comment.id.clone(), (number, comment.clone()));
        }
    }

    /// A request's mail has gone into its message already.
    pub fn mailed(&mut self, mail: &old::Mail, out: &mut Events) -> Result<(), StoreError> {
        if !matches!(mail.about, About::Request(_)) {
            let content = Content::Notification(notification(mail).ok_or_else(|| corrupt("a signal"))?);
            let post = Post { thread: None, from: mail.from.clone(), text: String::new(), content };
            let number = self.post(post, None, out);
            self.notifications.insert(mail.number, number);
        }
        Ok(())
    }

    pub fn mail_closed(&mut self, mail: u64, out: &mut Events) {
        let closed = self.notifications.remove(&mail);
        out.extend(closed.map(|number| ThreadEvent::Delivery(number, DeliveryChange::Closed)));
    }
}

/// An answer closes its request by itself.
fn delivery_changes(before: &old::Request, request: &old::Request) -> impl Iterator<Item = DeliveryChange> {
    let is_new_state = request.record.state != before.record.state;
    let is_printed = is_new_state
        || request.record.agent != before.record.agent
        || request.shown != before.shown
        || request.selection != before.selection;
    let state = match request.record.state {
        RequestState::Working if is_printed => (request.record.agent.clone()).map(|agent| {
            DeliveryChange::Claimed { agent, selection: request.selection.clone().map(Seen::Digest) }
        }),
        RequestState::Working if request.claim != before.claim => Some(DeliveryChange::Active),
        RequestState::Queued if request.generation > before.generation => Some(DeliveryChange::HandedOn),
        RequestState::Queued if is_new_state => Some(DeliveryChange::Released),
        RequestState::Stopped if is_new_state => Some(DeliveryChange::Stopped),
        RequestState::TakenBack if is_new_state => Some(DeliveryChange::TakenBack),
        _ => None,
    };
    let unaddressed = (request.to != before.to).then_some(DeliveryChange::Unaddressed);
    let draft = request.previous_draft.clone().filter(|_| request.previous_draft != before.previous_draft);
    [unaddressed, state, draft.map(DeliveryChange::DraftLeft)].into_iter().flatten()
}

/// None if it is missing, or of another type.
fn field<T: DeserializeOwned>(payload: &Value, name: &str) -> Option<T> {
    T::deserialize(payload.get(name)?).ok()
}

fn payload(request: RequestNumber, entry: &[old::Event]) -> &Value {
    let mailed = entry.iter().find_map(|event| match event {
        old::Event::Mailed(mail) if mail.about == About::Request(request) => Some(&mail.payload),
        _ => None,
    });
    mailed.unwrap_or(&Value::Null)
}

fn order_of(request: RequestNumber, entry: &[old::Event]) -> Option<OrderNumber> {
    let sent = PartState::Sent { request: MessageNumber(request) };
    entry.iter().find_map(|event| match event {
        old::Event::Order(order) if order.record.parts.iter().any(|part| part.state == sent) => {
            Some(order.record.number)
        }
        _ => None,
    })
}

fn response(request: RequestNumber, entry: &[old::Event]) -> Option<Response> {
    let (digest, responded) = entry.iter().find_map(|event| match event {
        old::Event::Request(later) if later.record.number == request => later.response.clone(),
        _ => None,
    })?;
    let old::Responded { revision, ids, run, ranges, diff } = responded;
    Some(Response { digest, revision, suggestions: ids, run, ranges, diff })
}

fn notification(old::Mail { kind, about, payload, .. }: &old::Mail) -> Option<Notification> {
    Some(match (kind.as_str(), *about) {
        ("run.stop", About::Run(run)) => Notification::RunStopped(run),
        ("run.reviewed", About::Run(run)) => Notification::RunReviewed(run),
        ("run.undo", About::Run(run)) => Notification::RunUndone(run),
        ("plan.approved", _) => {
            Notification::Approved { revision: field(payload, "revision")?, note: field(payload, "note") }
        }
        ("plan.reopened", _) => Notification::Reopened { revision: field(payload, "revision")? },
        ("tasks.written", _) => {
            Notification::TasksWritten { file: field(payload, "file"), count: field(payload, "count")? }
        }
        ("tasks.answered", _) => Notification::TaskAnswered {
            place: field(payload, "ref")?,
            question: field(payload, "question")?,
            answer: field(payload, "answer")?,
        },
        _ => return None,
    })
}

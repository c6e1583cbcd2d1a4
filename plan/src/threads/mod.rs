//! Every conversation at a plan. An ask, a task, a review, a comment and an agent's note are each a
//! thread of messages, and each message to an agent has one [`Delivery`].

mod delivery;
mod message;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use delivery::{Delivery, DeliveryState, Holder, Withdrawal};
use message::Work;
pub use message::{Comment, Message, Request};
use serde::{Deserialize, Serialize};

use crate::{
    event::{Content, DeliveryChange, Post, ThreadEvent},
    ids::{Label, MessageNumber, Time},
    refusal::{Code, Refusal},
    values::{CommentState, RequestKind, Verdict},
};

/// A thread shows the latest progress, not a log.
const MOST_PROGRESS_LINES: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Threads {
    messages: Vec<Message>,
    deliveries: BTreeMap<MessageNumber, Delivery>,
    work: BTreeMap<MessageNumber, Work>,
    comments: BTreeMap<MessageNumber, Comment>,
    index: Index,
}

/// Keeps every question about the present from costing time in proportion to the past.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Index {
    /// Breakdowns are named apart from other requests, so an id may name several.
    requests_by_id: HashMap<String, Vec<MessageNumber>>,
    comments_by_id: HashMap<String, MessageNumber>,
    /// Each thread's requests that were not taken back.
    turns: BTreeMap<MessageNumber, Vec<MessageNumber>>,
    /// The deliveries that are waiting or delivered, and those of them that are requests.
    queue: BTreeSet<MessageNumber>,
    open_requests: BTreeSet<MessageNumber>,
    /// The requests that are their thread's last, and whose answer is a question.
    questions: BTreeSet<MessageNumber>,
    open_comments: BTreeSet<MessageNumber>,
    /// The open comments in which an agent spoke last.
    unanswered_comments: BTreeSet<MessageNumber>,
}

fn set(set: &mut BTreeSet<MessageNumber>, number: MessageNumber, member: bool) {
    if member {
        set.insert(number)
    } else {
        set.remove(&number)
    };
}

impl Threads {
    pub fn apply(&mut self, event: &ThreadEvent, at: Time) {
        match event.clone() {
            ThreadEvent::Posted(post) => self.post(*post, at),
            ThreadEvent::Delivery(number, change) => self.change_delivery(number, change, at),
            ThreadEvent::Progress(request, text) => {
                let progress = &mut self.work.entry(request).or_default().progress;
                progress.push((text, at));
                progress.drain(..progress.len().saturating_sub(MOST_PROGRESS_LINES));
            }
            ThreadEvent::Landed { request, suggestions, run } => {
                let work = self.work.entry(request).or_default();
                work.suggestions.extend(suggestions);
                work.runs.extend(run.filter(|run| work.runs.last() != Some(run)));
            }
            ThreadEvent::Comment(number, state) => {
                self.change_comment(number, |comment| comment.state = state)
            }
            ThreadEvent::QuestionDismissed(request) => set(&mut self.index.questions, request, false),
        }
    }

    fn post(&mut self, Post { thread, from, text, content }: Post, at: Time) {
        let number = self.next_number();
        let thread = thread.unwrap_or(number);
        self.messages.push(Message {
            number,
            thread,
            from: from.clone(),
            text,
            content: content.clone(),
            at,
        });
        match content {
            Content::Request(prompt) => {
                self.deliveries.insert(number, Delivery::new(prompt.to, prompt.selection));
                self.work.insert(number, Work::default());
                self.index.requests_by_id.entry(prompt.id.to_string()).or_default().push(number);
                self.index.queue.insert(number);
                self.index.open_requests.insert(number);
                self.change_turns(thread, |turns| turns.push(number));
                for sent in prompt.review.into_iter().flat_map(|review| review.comments) {
                    self.change_comment(sent, |comment| {
                        comment.state = CommentState::Sent;
                        comment.reviews.push(number);
                    });
                }
            }
            Content::Answer(answer) => {
                self.work.entry(answer.request).or_default().answer = Some(number);
                // A request whose run was stopped may still be answered, and stays stopped.
                if self.index.queue.contains(&answer.request) {
                    self.change_delivery(answer.request, DeliveryChange::Closed, at);
                }
                self.deliveries.entry(answer.request).and_modify(|delivery| delivery.agent = Some(from));
                self.change_turns(thread, |_| {});
            }
            Content::Notification(_) => {
                self.deliveries.insert(number, Delivery::new(None, None));
                self.index.queue.insert(number);
            }
            Content::Comment { id, quote, code, verdict, by_agent } => {
                self.index.comments_by_id.insert(id.to_string(), number);
                // A person's words wait until they are sent. An agent's are there for all to read.
                let state = if by_agent { CommentState::Sent } else { CommentState::Unsent };
                let (wordings, replies, reviews) = Default::default();
                self.comments.insert(
                    number,
                    Comment {
                        number,
                        id,
                        author: from,
                        quote,
                        code,
                        verdict,
                        state,
                        wordings,
                        replies,
                        reviews,
                    },
                );
                self.change_comment(number, |comment| comment.wordings.push(number));
            }
            Content::Reply { by_agent, .. } => self.change_comment(thread, |comment| {
                comment.replies.push(number);
                comment.state = if by_agent { comment.state } else { CommentState::Unsent };
            }),
            Content::Correction => self.change_comment(thread, |comment| {
                comment.wordings.push(number);
                comment.state = CommentState::Unsent;
            }),
        }
    }

    fn change_delivery(&mut self, number: MessageNumber, change: DeliveryChange, at: Time) {
        let Some(delivery) = self.deliveries.get_mut(&number) else { return };
        delivery.apply(change, at);
        if !delivery.is_open() {
            self.index.queue.remove(&number);
            self.index.open_requests.remove(&number);
        }
        if delivery.is_taken_back()
            && let Some(Request { message, .. }) = self.request(number)
        {
            self.change_turns(message.thread, |turns| turns.retain(|turn| *turn != number));
        }
    }

    fn change_turns(&mut self, thread: MessageNumber, change: impl FnOnce(&mut Vec<MessageNumber>)) {
        let turns = self.index.turns.entry(thread).or_default();
        turns.last().map(|last| self.index.questions.remove(last));
        change(turns);
        let last = turns.last().copied().and_then(|last| self.request(last));
        let question = last.filter(Request::asked_back).map(|request| request.number);
        self.index.questions.extend(question);
    }

    fn change_comment(&mut self, number: MessageNumber, change: impl FnOnce(&mut Comment)) {
        let Some(comment) = self.comments.get_mut(&number) else { return };
        change(comment);
        let last = self.messages.get(comment.replies.last().unwrap_or(&number).index());
        let asks_nothing = comment.verdict == Some(Verdict::Kept) && comment.replies.is_empty();
        let unanswered = comment.is_open() && !asks_nothing && last.is_some_and(Message::is_by_agent);
        set(&mut self.index.open_comments, number, comment.is_open());
        set(&mut self.index.unanswered_comments, number, unanswered);
        if comment.state == CommentState::Deleted {
            self.index.comments_by_id.remove(&*comment.id.as_text());
        }
    }
}

impl Threads {
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn next_number(&self) -> MessageNumber {
        MessageNumber::after(self.messages.len())
    }

    pub fn message(&self, number: MessageNumber) -> Option<&Message> {
        self.messages.get(number.index())
    }

    /// The messages to agents that are waiting or delivered, oldest first.
    pub fn queue(&self) -> impl Iterator<Item = (&Message, &Delivery)> {
        self.index.queue.iter().filter_map(|number| self.queued(*number))
    }

    pub fn queued(&self, number: MessageNumber) -> Option<(&Message, &Delivery)> {
        Some((self.message(number)?, self.deliveries.get(&number).filter(|delivery| delivery.is_open())?))
    }

    pub fn request(&self, number: MessageNumber) -> Option<Request<'_>> {
        let (message, work) = (self.message(number)?, self.work.get(&number)?);
        let (prompt, delivery) = (message.prompt()?, self.deliveries.get(&number)?);
        let answer = work.answer.and_then(|answer| self.message(answer));
        Some(Request { number, message, prompt, delivery, work, answer })
    }

    fn requests<'a>(
        &'a self,
        numbers: impl IntoIterator<Item = &'a MessageNumber, IntoIter: DoubleEndedIterator>,
    ) -> impl DoubleEndedIterator<Item = Request<'a>> {
        numbers.into_iter().filter_map(|number| self.request(*number))
    }

    fn requests_named(&self, id: &Label) -> impl Iterator<Item = Request<'_>> + use<'_> {
        self.requests(self.index.requests_by_id.get(&*id.as_text()).into_iter().flatten())
    }

    /// Of several with one id, the open one.
    pub fn request_named(&self, id: &Label) -> Result<Request<'_>, Refusal> {
        (self.requests_named(id).max_by_key(|request| (request.delivery.is_open(), !request.is_breakdown())))
            .ok_or_else(|| Code::NotFound.because(format!("there is no request {id}")))
    }

    /// A breakdown may take the id of one that is closed.
    pub fn is_request_id_free(&self, id: &Label, kind: RequestKind) -> bool {
        self.requests_named(id).all(|other| match kind {
            RequestKind::Breakdown => !(other.is_breakdown() && other.delivery.is_open()),
            _ => other.is_breakdown(),
        })
    }

    /// An id for a request that the channel opens.
    pub fn fresh_request_id(&self, prefix: &str) -> Label {
        Label::fresh(prefix, self.work.len(), |id| self.request_named(id).is_err())
    }

    pub fn open_requests(&self) -> impl Iterator<Item = Request<'_>> {
        self.requests(&self.index.open_requests)
    }

    pub fn open_request_count(&self) -> usize {
        self.index.open_requests.len()
    }

    /// A thread's requests that were not taken back, oldest first.
    pub fn turns(&self, thread: MessageNumber) -> &[MessageNumber] {
        self.index.turns.get(&thread).map_or(&[], Vec::as_slice)
    }

    /// The requests whose answer is a question that the person has not taken up.
    pub fn questions(&self) -> &BTreeSet<MessageNumber> {
        &self.index.questions
    }

    pub fn comment(&self, number: MessageNumber) -> Option<&Comment> {
        self.comments.get(&number)
    }

    pub fn comment_named(&self, id: &Label) -> Result<&Comment, Refusal> {
        (self.index.comments_by_id.get(&*id.as_text()).and_then(|number| self.comment(*number)))
            .ok_or_else(|| Code::NotFound.because(format!("there is no comment {id}")))
    }

    pub fn fresh_comment_id(&self, prefix: &str) -> Label {
        Label::fresh(prefix, self.index.comments_by_id.len(), |id| self.comment_named(id).is_err())
    }

    pub fn open_comments(&self) -> impl Iterator<Item = &Comment> {
        self.index.open_comments.iter().filter_map(|number| self.comment(*number))
    }

    pub fn open_comment_count(&self) -> usize {
        self.index.open_comments.len()
    }

    /// How many open comments an agent spoke last in.
    pub fn unanswered_comment_count(&self) -> usize {
        self.index.unanswered_comments.len()
    }

    /// A comment's words as they stood before this message.
    pub fn wording(&self, comment: &Comment, before: MessageNumber) -> &str {
        let number = comment.wordings.iter().rfind(|number| **number < before);
        number.and_then(|number| self.message(*number)).map_or("", |message| &message.text)
    }
}

//! Comments, and sending them to the agent as one request.

use serde_json::{Value, json};

use crate::{
    Code, Event, Halt, Label, Plan, Refusal, Revision,
    command::Transaction,
    limits,
    request::{Prompt, QUOTE_CHARS},
    text::{self, Range},
    wire::{
        ActorKind, AgentComment, CommentRecord, CommentReply, CommentState, NewComment, QuotedEdit,
        RequestKind, Submit, VersionCause,
    },
};

impl CommentRecord {
    pub fn is_open(&self) -> bool {
        matches!(self.state, CommentState::Unsent | CommentState::Sent)
    }
}

impl Plan {
    fn comment(&self, id: &Label) -> Result<CommentRecord, Refusal> {
        let found = self.comments.iter().find(|comment| comment.id == *id);
        found.cloned().ok_or_else(|| Code::NotFound.because(format!("there is no comment {id}")))
    }

    fn fresh_comment_id(&self, prefix: &str) -> Label {
        Label::fresh(prefix, self.comments.len(), |id| self.comment(id).is_err())
    }
}

fn check_words(text: &str) -> Result<(), Refusal> {
    if text.trim().is_empty() {
        return Err(Code::InvalidInput.because("the comment is empty"));
    }
    limits::check_message("the comment", text)
}

impl Transaction<'_> {
    /// A person's words wait until they are sent. An agent's are there for all to read.
    fn state_of_new_words(&self) -> CommentState {
        if self.caller.actor.kind == ActorKind::Person { CommentState::Unsent } else { CommentState::Sent }
    }

    fn checked_comment(
        &self,
        id: Label,
        range: Option<Range>,
        text: String,
    ) -> Result<CommentRecord, Refusal> {
        self.check_editable()?;
        check_words(&text)?;
        if self.comment(&id).is_ok() {
            return Err(Code::DuplicateId.because(format!("there is already a comment {id}")));
        }
        if self.comments.iter().filter(|comment| comment.is_open()).count() >= limits::LIST_ITEMS {
            let message = format!("this plan has {} open comments, which is the limit", limits::LIST_ITEMS);
            return Err(Code::TooLarge.because(message).hint("Resolve some."));
        }
        Ok(CommentRecord {
            id,
            author: self.me().clone(),
            range,
            quote: range.map(|range| text::excerpt(&self.clean_slice(range), QUOTE_CHARS)),
            text,
            replies: Vec::new(),
            state: self.state_of_new_words(),
            request: None,
            round: self.round.number,
            at: self.now(),
        })
    }

    pub fn add_comment(&mut self, new: NewComment, revision: Revision) -> Result<(), Halt> {
        let range = match new.range {
            Some(range) => Some(self.since(revision)?.locate(range)?),
            None => None,
        };
        let comment = self.checked_comment(new.id, range, new.text)?;
        self.emit(Event::Comment(comment.into()));
        Ok(())
    }

    /// For an agent with a seat or without.
    pub fn comment_as_agent(&mut self, input: &AgentComment) -> Result<Value, Refusal> {
        if self.caller.actor.kind == ActorKind::Person || self.agent(self.me()).is_some() {
            self.working_agent()?;
        }
        let AgentComment { text, quote, section, occurrence, reply_to } = input.clone();
        let range = match (quote, &reply_to) {
            (None, Some(id)) => {
                return self.reply_to_comment(id, text).map(|()| json!({ "ok": true, "id": id }));
            }
            (None, None) => None,
            (Some(quote), None) => self
                .find_quotes(&[QuotedEdit { quote, text: String::new(), section, occurrence }])?
                .pop()
                .map(|found| found.range),
            (Some(_), Some(_)) => {
                return Err(Code::InvalidInput.because("give `quote` or `reply_to`, not both"));
            }
        };
        let comment = self.checked_comment(self.fresh_comment_id("comment"), range, text)?;
        let result = json!({ "ok": true, "id": comment.id });
        self.emit(Event::Comment(comment.into()));
        Ok(result)
    }

    pub fn reply_to_comment(&mut self, id: &Label, text: String) -> Result<(), Refusal> {
        self.check_editable()?;
        check_words(&text)?;
        let mut comment = self.comment(id)?;
        comment.replies.push(CommentReply { author: self.me().clone(), text, at: self.now() });
        limits::check_list("replies", &comment.replies)?;
        if self.state_of_new_words() == CommentState::Unsent {
            comment.state = CommentState::Unsent;
        }
        self.emit(Event::Comment(comment.into()));
        Ok(())
    }

    /// With no text, deletes it.
    pub fn edit_comment(&mut self, id: &Label, text: Option<String>) -> Result<(), Refusal> {
        self.check_editable()?;
        let mut comment = self.comment(id)?;
        if comment.author != *self.me() {
            return Err(Code::Forbidden
                .because(format!("comment {id} is someone else's"))
                .hint("Reply to it, or resolve it."));
        }
        comment.state = CommentState::Deleted;
        if let Some(text) = text {
            check_words(&text)?;
            (comment.text, comment.state) = (text, CommentState::Unsent);
        }
        self.emit(Event::Comment(comment.into()));
        Ok(())
    }

    pub fn resolve_comment(&mut self, id: &Label, resolved: bool) -> Result<(), Refusal> {
        let mut comment = self.comment(id)?;
        if comment.is_open() == resolved {
            self.check_editable()?;
            comment.state = if resolved { CommentState::Resolved } else { CommentState::Unsent };
            self.emit(Event::Comment(comment.into()));
        }
        Ok(())
    }

    /// Makes a version, and one request with all the feedback in it.
    pub fn submit(&mut self, Submit { note, ids }: Submit) -> Result<(), Halt> {
        self.check_editable()?;
        let mut batch = match &ids {
            Some(ids) => limits::check_list("comments", ids)
                .and_then(|()| ids.iter().map(|id| self.comment(id)).collect())?,
            None => self
                .comments
                .iter()
                .filter(|comment| comment.state == CommentState::Unsent)
                .cloned()
                .collect::<Vec<_>>(),
        };
        let count = batch.len();
        let note = note.filter(|note| !note.trim().is_empty());
        let summary = match (count, &note) {
            (0, None) => "Sent their edits".into(),
            (0, Some(_)) => "Sent a note".into(),
            (1, _) => "Sent 1 comment".into(),
            _ => format!("Sent {count} comments"),
        };
        if let Some(note) = &note {
            batch.push(self.checked_comment(self.fresh_comment_id("note"), None, note.clone())?);
        }
        let feedback = self.feedback_on(&batch)?;
        let request =
            self.checked_request(Prompt::new(self.fresh_request_id("review"), RequestKind::Review, summary))?;
        let (number, id) = (request.record.number, request.record.id.clone());
        let payload =
            json!({ "id": id, "text": feedback.for_seat(), "note": note, "comments": feedback.comments });
        self.open_request(request, "agent.request", payload)?;
        for comment in batch {
            let sent = CommentRecord {
                state: CommentState::Sent,
                request: Some(number),
                round: self.round.number,
                ..comment
            };
            self.emit(Event::Comment(sent.into()));
        }
        self.make_version(VersionCause::Submit);
        Ok(())
    }
}

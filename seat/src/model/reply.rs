//! A reply as it streams in: bytes to lines, lines to events, events to text.

use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::{
    Stream, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use reqwest::{Response, header::CONTENT_TYPE};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    ModelError,
    api::{Call, Framing, Piece},
    error::cause,
    key::Key,
};

const LONGEST_BODY: usize = 4 * 1024 * 1024;
const LONGEST_TEXT: usize = 64 * 1024;
/// A reply that is about to end is worth this wait, which saves its connection for the next.
const CLOSING_GRACE: Duration = Duration::from_millis(50);
/// A whole reply may take this many times as long as one piece.
const WHOLE_REPLY_FACTOR: u32 = 12;
const DONE: &str = "[DONE]";
const NOT_THIS_API: ModelError = ModelError::Garbled("not what this API streams; check `api` and `url`");

/// Dropping it closes the request.
pub struct Reply {
    events: BoxStream<'static, Result<String, ModelError>>,
    read: fn(&Value) -> Piece,
    key: Option<Key>,
    text: String,
    /// How much of the text `advance` has told of.
    given: usize,
    ended: bool,
    began: Instant,
    deadline: Instant,
    time_limit: Duration,
}

impl Reply {
    pub(super) fn new(
        response: Response,
        call: &Call,
        key: Option<Key>,
        deadline: Instant,
        time_limit: Duration,
    ) -> Self {
        let kind = response.headers().get(CONTENT_TYPE);
        let is_json = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        let events = match call.framing {
            // Some gateways ignore `stream`, and answer all at once.
            Framing::Events if is_json => stream::once(lines(response).try_collect())
                .chain(stream::iter([Ok(DONE.into())]))
                .fuse()
                .boxed(),
            Framing::Lines => lines(response).fuse().boxed(),
            Framing::Events => server_sent_events(lines(response)).fuse().boxed(),
        };
        let (read, text, began) = (call.read, String::new(), Instant::now());
        Self { events, read, key, text, given: 0, ended: false, began, deadline, time_limit }
    }

    /// All the text so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The model has finished without a word.
    pub fn is_silent(&self) -> bool {
        self.ended && self.text.trim().is_empty()
    }

    /// Waits until the text has grown. False once the model has finished.
    pub async fn advance(&mut self) -> Result<bool, ModelError> {
        while self.given == self.text.len() && !self.ended {
            self.read_piece().await?;
        }
        Ok(std::mem::replace(&mut self.given, self.text.len()) < self.text.len())
    }

    /// Waits for the start of the answer. True at the first sign that the model thinks, or, if it
    /// `may_think`, once it has ended with nothing but thoughts.
    pub(super) async fn thinks_instead(&mut self, may_think: bool) -> Result<bool, ModelError> {
        let mut thinks = false;
        while !self.ended && (may_think || !thinks) {
            thinks |= self.read_piece().await?.thinks;
            if has_answer(&self.text) {
                return Ok(false);
            }
        }
        Ok(thinks)
    }

    async fn read_piece(&mut self) -> Result<Piece, ModelError> {
        let whole_limit = self.time_limit * WHOLE_REPLY_FACTOR;
        let (deadline, late) = match self.began + whole_limit {
            end if end < self.deadline => (end, ModelError::TooLong(whole_limit)),
            _ => (self.deadline, ModelError::TimedOut(self.time_limit)),
        };
        let piece = match timeout_at(deadline, self.events.try_next()).await.map_err(|_| late)?? {
            Some(event) => self.piece(event.trim())?,
            None if self.text.is_empty() => return Err(NOT_THIS_API),
            None => return Err(ModelError::BrokeOff("the server closed it early".into())),
        };
        self.ended = piece.last;
        // Only text and thoughts buy more time: a server can ping for ever.
        if !piece.text.is_empty() || piece.thinks {
            self.append(&piece.text)?;
            self.deadline = Instant::now() + self.time_limit;
        }
        Ok(piece)
    }

    /// Ends a reply that has given all that was wanted.
    pub async fn close(mut self) {
        let _ = timeout(CLOSING_GRACE, async { while let Some(Ok(_)) = self.events.next().await {} }).await;
    }

    fn piece(&self, event: &str) -> Result<Piece, ModelError> {
        if matches!(event, "" | DONE) {
            return Ok(Piece::new(&Value::Null, !event.is_empty()));
        }
        let event: Value = serde_json::from_str(event).map_err(|_| NOT_THIS_API)?;
        if !event["error"].is_null() || event["object"] == "error" {
            return Err(ModelError::broke_off(&event, self.key.as_ref()));
        }
        Ok((self.read)(&event))
    }

    fn append(&mut self, piece: &str) -> Result<(), ModelError> {
        let text = [&self.text, piece].concat();
        if text.len() > LONGEST_TEXT {
            return Err(ModelError::Garbled("it does not end"));
        }
        if self.key.as_ref().is_some_and(|key| key.is_given_away_by(&text)) {
            return Err(ModelError::Garbled("it repeats the key"));
        }
        self.text = text;
        Ok(())
    }
}

/// Some servers leave a model's thoughts in its text, between tags.
fn has_answer(text: &str) -> bool {
    match text.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.split_once("</think>").is_some_and(|(_, answer)| !answer.trim().is_empty()),
        None => !"<think>".starts_with(text.trim_start()),
    }
}

/// Whole lines, each with its line feed, so a character split between chunks is never seen in halves.
fn lines(response: Response) -> impl Stream<Item = Result<String, ModelError>> {
    let mut received = 0;
    let mut pending = Vec::new();
    response
        .bytes_stream()
        .map_err(|error| ModelError::BrokeOff(cause(error)))
        // Some servers leave the last line or event unterminated.
        .chain(stream::iter([Ok("\n\n".into())]))
        .flat_map(move |chunk| {
            let whole = chunk.and_then(|chunk| {
                received += chunk.len();
                if received > LONGEST_BODY {
                    return Err(ModelError::Garbled("it does not end"));
                }
                let end = chunk.iter().rposition(|&byte| byte == b'\n').map(|at| pending.len() + at + 1);
                pending.extend(chunk);
                Ok(pending.drain(..end.unwrap_or(0)).collect::<Vec<u8>>())
            });
            stream::iter(match whole {
                Ok(whole) => whole.split_inclusive(|&byte| byte == b'\n').map(decode).collect(),
                Err(error) => vec![Err(error)],
            })
        })
}

fn decode(line: &[u8]) -> Result<String, ModelError> {
    let line = str::from_utf8(line).map_err(|_| ModelError::Garbled("it is not UTF-8"))?;
    // The event parser panics on a byte order mark.
    Ok(line.trim_start_matches('\u{feff}').into())
}

fn server_sent_events(
    lines: impl Stream<Item = Result<String, ModelError>>,
) -> impl Stream<Item = Result<String, ModelError>> {
    lines.eventsource().map(|event| match event {
        Ok(event) => Ok(event.data),
        Err(EventStreamError::Transport(error)) => Err(error),
        Err(_) => Err(NOT_THIS_API),
    })
}

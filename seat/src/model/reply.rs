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
const DONE: &str = "[DONE]";
const NOT_THIS_API: ModelError = ModelError::Garbled("not what this API streams; check `api` and `url`");

/// Dropping it closes the request.
pub struct Reply {
    events: BoxStream<'static, Result<String, ModelError>>,
    read: fn(&Value) -> Piece,
    key: Option<Key>,
    text: String,
    ended: bool,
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
        Self { events, read: call.read, key, text: String::new(), ended: false, deadline, time_limit }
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
        while !self.ended {
            let event = timeout_at(self.deadline, self.events.try_next()).await;
            let piece = match event.map_err(|_| ModelError::TimedOut(self.time_limit))?? {
                Some(event) => self.piece(event.trim())?,
                None if self.text.is_empty() => return Err(NOT_THIS_API),
                None => return Err(ModelError::BrokeOff("the server closed it early".into())),
            };
            self.ended = piece.last;
            if !piece.text.is_empty() {
                self.append(&piece.text)?;
                // Only text buys more time: a server can ping for ever.
                self.deadline = Instant::now() + self.time_limit;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Ends a reply that has given all that was wanted.
    pub async fn close(mut self) {
        let _ = timeout(CLOSING_GRACE, async { while let Some(Ok(_)) = self.events.next().await {} }).await;
    }

    fn piece(&self, event: &str) -> Result<Piece, ModelError> {
        if matches!(event, "" | DONE) {
            return Ok(Piece { text: String::new(), last: !event.is_empty() });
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

//! From what a model wrote to what is offered.
//!
//! Cleaning runs afresh on the whole reply each time it grows. Every step holds back what it cannot
//! yet judge, so each result extends the one before and nothing on show is ever taken back.

mod body;
mod join;
mod repeat;
mod stop;
#[cfg(test)]
mod tests;
mod wrapping;

use self::body::{Body, Source};
use super::{Window, words};
use crate::model::{Api, ModelError, Reply};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Ghost {
    pub text: String,
    /// Nothing that the model may add will change it.
    pub whole: bool,
}

pub(super) struct Cleaner<'a> {
    window: &'a Window,
    source: Source,
}

impl<'w> Cleaner<'w> {
    pub fn new(window: &'w Window, api: Api) -> Self {
        Self { window, source: if api.fills_gaps() { Source::Text } else { Source::Chat } }
    }

    /// Waits for more of the reply, and cleans all there is of it.
    pub async fn advance(&self, reply: &mut Reply) -> Result<Ghost, ModelError> {
        let finished = !reply.advance().await?;
        self.clean(reply.text(), finished)
    }

    fn clean(&self, reply: &str, finished: bool) -> Result<Ghost, ModelError> {
        let nothing = |whole| Ok(Ghost { text: String::new(), whole });
        let reply = if finished { reply } else { words::stable_prefix(reply) };
        let Some(body) = self.body(reply, finished) else { return nothing(finished) };
        let Some((space, text)) = join::at_start(self.window, &body) else { return nothing(true) };
        let (text, stopped) = stop::cut(self.window, space, text, body.closer)?;
        let whole = finished || stopped;
        // A bullet or half a checkbox is not worth showing.
        let is_bare = |text: &str| matches!(words::after_block_marks(text).trim_end(), "" | "[");
        let new = repeat::without_text_after(text.trim_end(), self.window, whole);
        if is_bare(text) || is_bare(new) || repeat::is_copy(space, new, self.window, whole) {
            return nothing(whole);
        }
        let text = join::at_end(self.window, [space, new].concat(), whole);
        Ok(Ghost { text, whole })
    }

    /// None while the reply may yet turn out to be all wrapping or repetition.
    fn body<'a>(&self, reply: &'a str, finished: bool) -> Option<Body<'a>> {
        let after_echo = |text| repeat::after_echo(text, self.window, self.source, finished);
        // An echo comes first, since the person's own line may look like a preamble.
        let text = after_echo(reply)?;
        if text.len() < reply.len() {
            return Some(Body { text, exact: true, closer: None });
        }
        let (unwrapped, closer) = wrapping::unwrap(reply, self.window, self.source, finished)?;
        let text = after_echo(unwrapped)?;
        let untouched = unwrapped.len() == reply.len() && self.source == Source::Text;
        Some(Body { text, exact: untouched || text.len() < unwrapped.len(), closer })
    }
}

//! Answers one request for ghost text after another, and rests a model that fails.

use std::sync::Mutex;

use planseat_plan::wire::GhostStatus;
use tokio::sync::watch;

use super::{Window, clean::Cleaner, prompt::prompt, words};
use crate::{
    model::{Backoff, Model, ModelError, Reply},
    state::lock,
};

/// How often to ask for an alternative before concluding that the model has none.
const ATTEMPTS: usize = 3;
const MOST_SEEN: usize = 8;
/// A model that fills gaps rightly says nothing where nothing is missing. Only a streak is an error.
const SILENCES_ALLOWED: u32 = 5;

/// All the ghost text so far. Each offer for a request extends the one before.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub text: String,
    pub partial: bool,
}

#[derive(Debug)]
pub struct Completer {
    model: Model,
    health: Mutex<Health>,
    status: watch::Sender<GhostStatus>,
}

#[derive(Debug, Default)]
struct Health {
    backoff: Backoff,
    silences: u32,
}

impl Completer {
    pub fn new(model: Model) -> Self {
        let status = watch::Sender::new(GhostStatus { model: model.name().to_string(), trouble: None });
        Self { model, health: Mutex::default(), status }
    }

    /// Trouble stays until the model next answers, so that the page's status does not flicker.
    pub fn status(&self) -> watch::Receiver<GhostStatus> {
        self.status.subscribe()
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Makes partial offers as words arrive and then, whatever happens, one that is not partial.
    /// Dropping the future closes the request to the model.
    pub async fn complete(&self, window: &Window, seen: &[String], mut offer: impl FnMut(Offer)) {
        let seen = &seen[seen.len().saturating_sub(MOST_SEEN)..];
        let mut shown = String::new();
        let mut show = |text: String| {
            if text != shown {
                shown.clone_from(&text);
                offer(Offer { text, partial: true });
            }
        };
        let mut answer = None;
        for _ in 0..if seen.is_empty() { 1 } else { ATTEMPTS } {
            if lock(&self.health).backoff.is_pausing() {
                break;
            }
            let outcome = self.attempt(window, seen, &mut show).await;
            self.record(outcome.as_ref().map(|(_, reply)| reply));
            answer = outcome.ok();
            if answer.as_ref().is_none_or(|(text, _)| !text.is_empty()) {
                break;
            }
        }
        // After an error the words on show stay: they were sound, and the person may be reading them.
        let (text, reply) = answer.unzip();
        offer(Offer { text: text.unwrap_or(shown), partial: false });
        if let Some(reply) = reply {
            reply.close().await;
        }
    }

    async fn attempt(
        &self,
        window: &Window,
        seen: &[String],
        show: &mut impl FnMut(String),
    ) -> Result<(String, Reply), ModelError> {
        let cleaner = Cleaner::new(window, self.model.api());
        let mut reply = self.model.ask(&prompt(window, self.model.api(), seen)).await?;
        loop {
            let ghost = cleaner.advance(&mut reply).await?;
            // The start of a text already seen is no alternative, or not yet.
            let gist = ghost.text.trim().trim_end_matches('.');
            let is_new = !seen.iter().any(|old| words::strip_start(old.trim_start(), gist).is_some());
            let text = if is_new { ghost.text } else { String::new() };
            if ghost.whole {
                return Ok((text, reply));
            }
            show(text);
        }
    }

    fn record(&self, outcome: Result<&Reply, &ModelError>) {
        let mut health = lock(&self.health);
        let allowed = if self.model.api().fills_gaps() { SILENCES_ALLOWED } else { 0 };
        let is_silent = outcome.is_ok_and(Reply::is_silent);
        health.silences = if is_silent { health.silences.saturating_add(1) } else { 0 };
        let error = outcome.err().or((health.silences > allowed).then_some(&ModelError::Empty));
        match error {
            Some(error) => health.backoff.failed(error),
            None if health.backoff.is_pausing() => return,
            None => health.backoff.succeeded(),
        }
        let trouble = error.map(ModelError::to_string);
        self.status.send_if_modified(|status| {
            let changed = status.trouble != trouble;
            status.trouble = trouble;
            changed
        });
    }
}

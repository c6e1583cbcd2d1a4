//! One ghost text for a sample plan, to see whether a model works and how fast it is.

use std::time::{Duration, Instant};

use super::{Window, clean::Cleaner, prompt::prompt};
use crate::model::{Model, ModelError};

const SAMPLE: &str = "# Plan: move the orders table to Postgres\n\n## Steps\n\n1. ";

#[derive(Clone, Debug)]
pub struct Trial {
    pub first_token: Duration,
    pub whole: Duration,
    /// What the page would offer after [`Trial::TYPED`].
    pub ghost: String,
}

impl Trial {
    pub const TYPED: &str = "Back up the";

    pub async fn of(model: &Model) -> Result<Self, ModelError> {
        let before = [SAMPLE, Self::TYPED].concat();
        let window = Window { headings: String::new(), before, after: "\n".into(), in_code: false };
        let cleaner = Cleaner::new(&window, model.api());
        // A seat's connection is open before the person types.
        model.warm().await;
        let start = Instant::now();
        let mut reply = model.ask(&prompt(&window, model.api(), &[])).await?;
        let mut first_token = None;
        loop {
            let ghost = cleaner.advance(&mut reply).await?;
            let first_token = *first_token.get_or_insert(start.elapsed());
            if reply.is_silent() {
                return Err(ModelError::Empty);
            }
            if ghost.whole {
                return Ok(Self { first_token, whole: start.elapsed(), ghost: ghost.text });
            }
        }
    }
}

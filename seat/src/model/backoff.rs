//! How long to leave a failing model alone.

use std::time::Duration;

use tokio::time::Instant;

use super::ModelError;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Default)]
pub struct Backoff {
    failures: u32,
    until: Option<Instant>,
}

impl Backoff {
    pub fn is_pausing(&self) -> bool {
        self.until.is_some_and(|until| Instant::now() < until)
    }

    /// Pauses for as long as the provider asks, or else twice as long as last time.
    pub fn failed(&mut self, error: &ModelError) {
        let pause = match error {
            ModelError::Refused { retry_after: Some(asked), .. } => LONGEST_RETRY_AFTER.min(*asked),
            _ => LONGEST_PAUSE.min(FIRST_PAUSE.saturating_mul(2u32.saturating_pow(self.failures))),
        };
        self.failures = self.failures.saturating_add(1);
        self.until = self.until.max(Some(Instant::now() + pause));
    }

    /// A pause that has begun runs on: the success may be of a request sent before it.
    pub fn succeeded(&mut self) {
        self.failures = 0;
    }
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;

    use super::*;

    async fn seconds_paused_by(backoff: &mut Backoff, error: &ModelError) -> u64 {
        backoff.failed(error);
        let start = Instant::now();
        while backoff.is_pausing() {
            tokio::time::advance(Duration::from_secs(1)).await;
        }
        start.elapsed().as_secs()
    }

    fn rate_limit(retry_after: Duration) -> ModelError {
        let status = StatusCode::TOO_MANY_REQUESTS;
        ModelError::Refused { status, message: String::new(), retry_after: Some(retry_after) }
    }

    #[tokio::test(start_paused = true)]
    async fn pauses_double_up_to_a_minute_and_start_over_after_a_success() {
        let mut backoff = Backoff::default();
        for expected in [1, 2, 4, 8, 16, 32, 60, 60] {
            assert_eq!(seconds_paused_by(&mut backoff, &ModelError::Empty).await, expected);
        }
        backoff.succeeded();
        assert_eq!(seconds_paused_by(&mut backoff, &ModelError::Empty).await, 1);
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_is_honoured_whatever_happens_meanwhile() {
        let mut backoff = Backoff::default();
        backoff.failed(&rate_limit(Duration::from_secs(300)));
        backoff.succeeded();
        assert_eq!(seconds_paused_by(&mut backoff, &ModelError::Empty).await, 300);
        assert_eq!(seconds_paused_by(&mut backoff, &rate_limit(Duration::MAX)).await, 86_400);
    }
}

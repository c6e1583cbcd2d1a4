//! Counts clients, to tell when the channel is no longer needed.

use std::time::Duration;

use tokio::sync::watch;

#[derive(Default)]
pub struct Activity(watch::Sender<usize>);

/// A socket or a request, for as long as it lasts.
pub struct Visit(watch::Sender<usize>);

impl Activity {
    pub fn visit(&self) -> Visit {
        self.0.send_modify(|visits| *visits += 1);
        Visit(self.0.clone())
    }

    pub async fn idle_for(&self, duration: Duration) {
        let mut visits = self.0.subscribe();
        while visits.wait_for(|visits| *visits == 0).await.is_ok() {
            if tokio::time::timeout(duration, visits.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.0.send_modify(|visits| *visits -= 1);
    }
}

//! Counts clients, to tell when the channel is no longer needed.

use std::time::Duration;

use tokio::sync::watch;

#[derive(Default)]
pub struct Activity(watch::Sender<usize>);

/// A socket or a request, for as long as it lasts.
pub struct ActivityGuard(watch::Sender<usize>);

impl Activity {
    pub fn begin(&self) -> ActivityGuard {
        self.0.send_modify(|clients| *clients += 1);
        ActivityGuard(self.0.clone())
    }

    pub async fn idle_for(&self, duration: Duration) {
        let mut clients = self.0.subscribe();
        while clients.wait_for(|clients| *clients == 0).await.is_ok() {
            if tokio::time::timeout(duration, clients.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for ActivityGuard {
    fn drop(&mut self) {
        self.0.send_modify(|clients| *clients -= 1);
    }
}

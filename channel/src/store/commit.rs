//! Group commit: whatever all plans have to append goes into one transaction and one sync.

use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::{
    append::{Append, AppendResults, Row},
    database::Database,
    error::StoreError,
};
use crate::metrics::METRICS;

/// Handing a commit to another thread costs more than a quick commit does.
const QUICK: Duration = Duration::from_millis(2);
const SMALL_BYTES: usize = 256 << 10;
const MAX_APPENDS: usize = 1_024;

type Job = (Append, oneshot::Sender<Result<(), StoreError>>);

/// The queue needs no bound: each plan has at most one append in it.
#[derive(Clone)]
pub struct Committer(mpsc::UnboundedSender<Job>);

impl Committer {
    pub fn spawn(database: Database) -> Self {
        let (queue, jobs) = mpsc::unbounded_channel();
        tokio::spawn(commit_forever(database, jobs));
        Self(queue)
    }

    pub async fn append(&self, append: Append) -> Result<(), StoreError> {
        let (done, outcome) = oneshot::channel();
        let _ = self.0.send((append, done));
        outcome.await.unwrap_or_else(|_| Err(StoreError::Database("it is shutting down".into())))
    }
}

async fn commit_forever(database: Database, mut queue: mpsc::UnboundedReceiver<Job>) {
    let mut jobs = Vec::new();
    let mut last_took = Duration::ZERO;
    while queue.recv_many(&mut jobs, MAX_APPENDS).await > 0 {
        // Plans whose messages have already arrived get to share this commit.
        loop {
            tokio::task::yield_now().await;
            if queue.is_empty() || jobs.len() >= MAX_APPENDS {
                break;
            }
            queue.recv_many(&mut jobs, MAX_APPENDS).await;
        }
        let (appends, waiters): (Vec<Append>, Vec<_>) = jobs.drain(..).unzip();
        let bytes: usize = appends.iter().flat_map(|append| &append.rows).map(Row::bytes).sum();
        let started = Instant::now();
        let outcomes = database.append(appends, last_took < QUICK && bytes < SMALL_BYTES).await;
        last_took = started.elapsed();
        count_commit(last_took, &outcomes);
        for (index, waiter) in waiters.into_iter().enumerate() {
            let _ = waiter.send(outcomes.as_ref().map_err(Clone::clone).and_then(|each| each[index].clone()));
        }
    }
}

fn count_commit(took: Duration, outcomes: &AppendResults) {
    METRICS.commit_seconds.observe(took.as_secs_f64());
    let Ok(outcomes) = outcomes else {
        METRICS.failed_commits.inc();
        return;
    };
    for outcome in outcomes {
        if outcome.is_ok() { &METRICS.appends } else { &METRICS.lost_races }.inc();
    }
}

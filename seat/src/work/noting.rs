//! Snapshots of the working tree at the approval and at each tick, and where they are kept.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use planseat_plan::{Refusal, Time, tasks::Status, text};
use planseat_repo::work::{Task, Work};

use super::refusal;
use crate::{Home, code::CodeTree, file, joined::Joined};

/// A team server's clock is taken to be no further behind this machine's.
const CLOCK_SKEW: Duration = Duration::from_secs(120);

#[derive(Clone, PartialEq)]
pub struct Moment {
    approved: Time,
    tasks: Vec<Task>,
}

fn folder_of(home: &Home, artifact: &str) -> PathBuf {
    home.folder().join("work").join(format!("{:.16}", text::digest(artifact)))
}

pub fn work_in(home: &Home, artifact: &str, tree: &CodeTree) -> Work {
    let folder =
        folder_of(home, artifact).join(format!("{:.16}", text::digest(&tree.root().to_string_lossy())));
    Work::new(tree.root(), folder, home.folder())
}

/// Deletes a plan's snapshots.
pub fn forget(home: &Home, artifact: &str) {
    let _ = std::fs::remove_dir_all(folder_of(home, artifact));
}

fn can_compare_times(Time(approved): Time, is_team: bool) -> bool {
    !is_team || UNIX_EPOCH + Duration::from_millis(approved) + CLOCK_SKEW < SystemTime::now()
}

/// For a command that tells an agent of an approval, when there may be no seat. If it fails, the next seat tries.
pub async fn note_approval(home: &Home, artifact: &str, approved: Time, is_team: bool) {
    if let Some(tree) = CodeTree::of_plan(home, artifact) {
        let (mut work, can_compare) = (work_in(home, artifact, &tree), can_compare_times(approved, is_team));
        let _ = file::off_thread(move || work.note_approval(approved.0, can_compare, &[])).await;
    }
}

impl Joined {
    /// Ends once the approval and the ticks that the seat has heard of have their snapshots. Call it before an agent
    /// is told anything. A snapshot that fails holds nothing up: it is tried again when someone asks for the work.
    pub async fn note_work(&self) {
        let _ = self.note(false).await;
    }

    pub(super) async fn note(&self, is_asked_for: bool) -> Result<(), Refusal> {
        let mut noted = self.work.noted.lock().await;
        let now = {
            let replica = self.state.replica();
            let rows = replica.progress.iter().flat_map(|progress| &progress.rows);
            let tasks = rows.map(|row| (row.id, row.status == Status::Done));
            replica.approved_at.map(|approved| Moment { approved, tasks: tasks.collect() })
        };
        if now == *noted && !is_asked_for {
            return Ok(());
        }
        let outcome = match now.clone() {
            Some(Moment { approved, tasks }) => {
                let is_team = self.server.is_some();
                self.with_work(move |looker| {
                    let can_compare = can_compare_times(approved, is_team);
                    looker.work.note_approval(approved.0, can_compare, &tasks).map_err(refusal)?;
                    looker.work.note_tasks(&tasks).map_err(refusal)
                })
                .await
            }
            None => Ok(()),
        };
        if std::mem::replace(&mut *noted, now) != *noted {
            self.work.touched.notify_one();
        }
        outcome
    }
}

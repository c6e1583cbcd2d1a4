//! Keeps a plan's task list and its page in step: makes the pending writes, and reports each change.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use planseat_plan::{
    Refusal, input,
    wire::{Call, PendingWrites, TaskCall},
};
use planseat_repo::Watch;
use tokio::time::sleep;

use super::{ListFile, Source, writes::Round};
use crate::{file::off_thread, joined::Joined, link::Link, state::SeatState};

/// Lets a save that takes several steps finish before the file is read.
const DEBOUNCE: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Follows the list of this folder's repository until the seat ends.
pub fn start_sync(link: Link, state: Arc<SeatState>, folder: PathBuf, source: Source) {
    let mut ending = state.ending.subscribe();
    tokio::spawn(async move {
        tokio::select! {
            _ = ending.wait_for(Option::is_some) => {}
            () = follow(&link, &state, &folder, &source) => {}
        }
    });
}

impl Joined {
    pub(crate) fn task_source(&self) -> Source {
        Source { artifact: self.artifact.clone(), path: self.plan_file() }
    }

    /// Ends once the replica has the list as it is now.
    pub(crate) async fn read_tasks(&self) -> Result<(), Refusal> {
        round(&self.link, &self.state, &self.work_folder(), &self.task_source()).await?;
        self.link.call(Call::CatchUp).await.map(drop)
    }
}

async fn follow(link: &Link, state: &SeatState, folder: &Path, source: &Source) {
    let mut pending = state.tasks_changed.subscribe();
    let mut paths: Vec<PathBuf> = Vec::new();
    loop {
        // Set up before reading, so that a change during the round shows afterwards.
        let list = ListFile::for_draft_in(folder);
        let watch = Watch::new(paths.iter().map(|path| (list.root(), path.as_path())));
        loop {
            let outcome = round(link, state, folder, source).await;
            let must_retry = watch.is_err() || !matches!(outcome, Ok((_, true)));
            if let Ok((consulted, _)) = outcome
                && consulted != paths
            {
                paths = consulted;
                break;
            }
            tokio::select! {
                _ = pending.changed() => {}
                Some(()) = async { watch.as_ref().ok()?.changed().await; Some(()) } => break sleep(DEBOUNCE).await,
                () = sleep(RETRY_AFTER), if must_retry => break,
            }
        }
    }
}

/// Gives the paths to watch, and whether no write is left to try again.
async fn round(
    link: &Link,
    state: &SeatState,
    folder: &Path,
    source: &Source,
) -> Result<(Vec<PathBuf>, bool), Refusal> {
    let _turn = state.tasks_turn.lock().await;
    let pending: PendingWrites = input::lenient(link.call(Call::Tasks(TaskCall::Pending)).await?)?;
    if pending.home.is_none() {
        return Ok((Vec::new(), true));
    }
    let (file, source) = (ListFile::for_draft_in(folder), source.clone());
    let Round { report, consulted, all_written, .. } =
        off_thread(move || Round::run(&file, &pending, &source)).await?;
    link.call(Call::Tasks(TaskCall::Report(report))).await?;
    Ok((consulted, all_written))
}

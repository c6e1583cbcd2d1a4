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
use tokio::time::sleep;

use super::{ListFile, list_file::off_thread, watch::Watch, writes::Round};
use crate::{git::Repository, link::Link, state::SeatState};

/// Lets a save that takes several steps finish before the file is read.
const DEBOUNCE: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Follows the list of the draft's repository until the seat ends. Without a draft, the handle says
/// where the work is, or else this process's folder does.
pub fn start_sync(link: Link, state: Arc<SeatState>, draft: Option<&Path>, handle: &Path) {
    let draft = draft.and_then(|path| path.canonicalize().ok());
    let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let here = std::env::current_dir().ok().filter(|here| Repository::around(here).is_some());
    let folder = match (draft, here) {
        (Some(draft), _) => folder_of(&draft),
        (None, Some(here)) if Repository::around(handle).is_none() => here,
        (None, _) => folder_of(handle),
    };
    let mut ending = state.ending.subscribe();
    tokio::spawn(async move {
        tokio::select! {
            _ = ending.wait_for(Option::is_some) => {}
            () = follow(&link, &state, &folder) => {}
        }
    });
}

async fn follow(link: &Link, state: &SeatState, folder: &Path) {
    let mut pending = state.tasks_changed.subscribe();
    let mut paths = Vec::new();
    loop {
        // Set up before reading, so that a change during the round shows afterwards.
        let watch = Watch::new(ListFile::for_draft_in(folder).root(), &paths);
        loop {
            let outcome = round(link, folder).await;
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
async fn round(link: &Link, folder: &Path) -> Result<(Vec<PathBuf>, bool), Refusal> {
    let pending: PendingWrites = input::lenient(link.call(Call::Tasks(TaskCall::Pending)).await?)?;
    if pending.home.is_none() {
        return Ok((Vec::new(), true));
    }
    let file = ListFile::for_draft_in(folder);
    let Round { report, consulted, all_written, .. } =
        off_thread(move || Round::run(&file, &pending)).await?;
    link.call(Call::Tasks(TaskCall::Report(report))).await?;
    Ok((consulted, all_written))
}

//! A seat's care of its plan's task list: it runs the channel's errands, and reports each change.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use planseat_plan::{
    Refusal, input,
    wire::{Call, Errands, TaskCall},
};
use tokio::time::sleep;

use super::{ListFile, errands::Round};
use crate::{git::Repository, link::Link, mirror::Mirror};

/// Looking costs a `stat` for each file. Unlike a subscription, it works on every file system, and
/// however a file is replaced.
const LOOK_EVERY: Duration = Duration::from_millis(150);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Keeps the list of the draft's repository until the seat ends. Without a draft, the handle says
/// where the work is, or else this process's folder does.
pub fn keep(link: Link, mirror: Arc<Mirror>, draft: Option<&Path>, handle: &Path) {
    let draft = draft.and_then(|path| path.canonicalize().ok());
    let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let here = std::env::current_dir().ok().filter(|here| Repository::around(here).is_some());
    let folder = match (draft, here) {
        (Some(draft), _) => folder_of(&draft),
        (None, Some(here)) if Repository::around(handle).is_none() => here,
        (None, _) => folder_of(handle),
    };
    let mut ending = mirror.ending.subscribe();
    tokio::spawn(async move {
        tokio::select! {
            _ = ending.wait_for(Option::is_some) => {}
            () = tend(&link, &mirror, &folder) => {}
        }
    });
}

async fn tend(link: &Link, mirror: &Mirror, folder: &Path) {
    let mut woken = mirror.errands.subscribe();
    let mut watched = Vec::new();
    loop {
        // Taken before reading, so that a change during the round shows afterwards.
        let before = stamps(&watched);
        let outcome = round(link, folder).await;
        let settled = outcome.as_ref().is_ok_and(|(_, troubled)| !troubled);
        if let Ok((consulted, _)) = outcome
            && consulted != watched
        {
            watched = consulted;
            continue;
        }
        let changed = async {
            while stamps(&watched) == before {
                sleep(LOOK_EVERY).await;
            }
        };
        tokio::select! {
            _ = woken.changed() => {}
            () = changed, if !watched.is_empty() => {}
            () = sleep(RETRY_AFTER), if !settled => {}
        }
    }
}

/// Gives the paths to watch, and whether there was trouble.
async fn round(link: &Link, folder: &Path) -> Result<(Vec<PathBuf>, bool), Refusal> {
    let errands: Errands = input::lenient(link.call(Call::Tasks(TaskCall::Errands)).await?)?;
    if errands.home.is_none() {
        return Ok((Vec::new(), false));
    }
    let file = ListFile::for_draft_in(folder);
    let Round { report, consulted, .. } = super::off_thread(move || Round::run(&file, &errands)).await?;
    let troubled = report.trouble.is_some();
    link.call(Call::Tasks(TaskCall::Report(report))).await?;
    Ok((consulted, troubled))
}

fn stamps(paths: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp =
        |path: &PathBuf| path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len())));
    paths.iter().map(stamp).collect()
}

//! The work on an approved plan: noting the working tree in time, and telling pages and agents what has changed.

mod answers;
mod noting;
mod report;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

pub use noting::{forget, note_approval};
use planseat_plan::{Code, Refusal, Revision};
use planseat_repo::work::{Scope, Work, WorkError};
pub use report::{ReportedFile, WorkReport};
use tokio::{
    sync::{Notify, watch},
    time::sleep,
};

use crate::{code::CodeTree, file, joined::Joined, state::lock};

/// An editor's save is several changes.
const SETTLE: Duration = Duration::from_millis(15);

#[derive(Default)]
pub(crate) struct WorkState {
    /// What has been noted last. It is held while a snapshot is taken, so that everyone waits for that.
    noted: tokio::sync::Mutex<Option<noting::Moment>>,
    /// Only while a page is open, since it holds the name of every file.
    live: Arc<Mutex<Option<Looker>>>,
    touched: Arc<Notify>,
    /// Rises when the work may have changed.
    pub changes: watch::Sender<u64>,
}

struct Looker {
    work: Work,
    /// With the revision of the plan that it was read from.
    scope: Option<(Revision, Scope)>,
}

fn refusal(error: WorkError) -> Refusal {
    let code = match error {
        WorkError::NoSuchTree(_) | WorkError::NoSuchCommit(_) | WorkError::NotNoted => Code::NotFound,
        WorkError::Git(_) | WorkError::Store(..) => Code::IoError,
    };
    code.because(error.to_string())
}

/// Until the seat is done with this plan.
pub(crate) fn start(joined: Arc<Joined>) {
    tokio::spawn(async move {
        tokio::select! {
            _ = joined.ended() => {}
            () = keep_noting(&joined) => {}
            () = keep_watching(&joined) => {}
        }
        let live = joined.work.live.clone();
        let _ = file::off_thread(move || drop(lock(&live).take())).await;
    });
}

async fn keep_noting(joined: &Joined) {
    let (mut plan, mut tasks) =
        (joined.state.plan_changed.subscribe(), joined.state.tasks_changed.subscribe());
    loop {
        joined.note_work().await;
        tokio::select! {
            _ = plan.changed() => {}
            _ = tasks.changed() => {}
        }
    }
}

/// The tree is watched only while a page is open on the approved plan.
async fn keep_watching(joined: &Joined) {
    let (mut pages, mut seen) = (joined.state.page_open.subscribe(), None);
    loop {
        let is_wanted = *pages.borrow_and_update() && joined.work.noted.lock().await.is_some();
        let (work, live, touched) =
            (joined.new_work().ok(), joined.work.live.clone(), joined.work.touched.clone());
        let look = move || {
            let mut live = lock(&live);
            let Some(mut work) = work.filter(|_| is_wanted) else { return live.take().and(None) };
            let looker = live.get_or_insert_with(|| {
                work.watch(move || touched.notify_one());
                Looker { work, scope: None }
            });
            looker.work.update(false).ok().map(|view| (view.root().to_owned(), view.version))
        };
        let now = file::off_thread(look).await.ok().flatten();
        if std::mem::replace(&mut seen, now) != seen {
            joined.work.changes.send_modify(|count| *count += 1);
        }
        tokio::select! {
            () = joined.work.touched.notified() => sleep(SETTLE).await,
            _ = pages.changed() => {}
        }
    }
}

impl Joined {
    fn new_work(&self) -> Result<Work, Refusal> {
        let tree = self.code_tree().ok_or_else(|| {
            Code::NotFound
                .because("the plan is not in a git repository of its own, so its work cannot be shown")
                .hint("Run `git init` in the project's folder before the plan is approved.")
        })?;
        Ok(noting::work_in(&self.settings.home, &self.artifact, &tree))
    }

    /// The tree that comments on code are about. After approval, that is the one whose work is shown.
    pub(crate) fn commented_tree(&self) -> Option<CodeTree> {
        if self.state.replica().approved_at.is_none() {
            return self.code_tree();
        }
        CodeTree::around(&self.new_work().ok()?.working_tree().root, self.plan_file())
    }

    /// Runs off the seat's thread, with what is kept for the open pages if there are any.
    async fn with_work<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Looker) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (mut fresh, live) = (Looker { work: self.new_work()?, scope: None }, self.work.live.clone());
        file::off_thread(move || look(lock(&live).as_mut().unwrap_or(&mut fresh))).await.flatten()
    }
}

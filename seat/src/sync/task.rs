//! When a seat syncs: after a save, after a pause in typing, and around each verb.

use std::{path::Path, sync::Arc, time::Duration};

use planseat_plan::{
    Refusal,
    wire::{FileRecord, SeatGrant},
};
use planseat_repo::{Repository, Watch};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, sleep_until},
};

use super::{
    open::{self, Wanted},
    round::{End, SyncedFile, is_transient},
    standing::Standing,
};
use crate::{Seat, channel::ChannelClient, joined::Joined, registry::FileEntry};

/// Lets the steps of one save be seen as one.
const AFTER_SAVE: Duration = Duration::from_millis(5);
const TYPING_PAUSE: Duration = Duration::from_millis(150);
/// The file is written at least this often while someone types without a pause.
const LONGEST_TYPING: Duration = Duration::from_secs(2);
/// A verb goes ahead if the file does not come to rest.
const LONGEST_FLUSH: Duration = Duration::from_secs(6);
const RETRY_AFTER: Duration = Duration::from_secs(1);

type Reply = oneshot::Sender<Result<(), Refusal>>;

/// Asks for a round, which goes on although the verb that asked may be dropped.
pub struct Flusher(mpsc::UnboundedSender<Reply>);

pub fn flusher() -> (Flusher, mpsc::UnboundedReceiver<Reply>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (Flusher(sender), receiver)
}

impl Flusher {
    /// Fails only if the channel cannot be reached or cannot store. What is wrong with the file is in the status.
    pub async fn flush(&self) -> Result<(), Refusal> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send(reply);
        answer.await.unwrap_or(Ok(()))
    }
}

/// What follows a round.
enum Next {
    /// Nothing, until the file or the plan changes.
    Wait,
    /// Another after this long, which verbs wait for.
    Settling(Duration),
    /// Another in a while: something failed, for a cause that may pass unnoticed.
    Retry,
    /// One at the file's new plan, which the seat has joined.
    OtherPlan,
}

/// The file that is being synced.
struct Current {
    artifact: String,
    file: SyncedFile,
    /// Without one, the file is looked at every so often.
    watch: Option<Watch>,
    /// The branch on which sync was last found to be paused.
    paused_on: Option<Option<String>>,
}

impl Current {
    /// After a change there may be new folders to watch.
    fn renew_watch(&mut self) {
        if self.watch.as_mut().is_some_and(|watch| watch.renew().is_ok()) {
            return;
        }
        let FileEntry { path, tree, .. } = &self.file.entry;
        let root = if path.starts_with(tree) { tree } else { path.parent().unwrap_or(path) };
        let git = self.file.repository.as_ref().and_then(Repository::git_dir);
        let head = git.as_ref().map(|git| git.join("HEAD"));
        self.watch =
            Watch::new([(root, path.as_path())].into_iter().chain(git.as_deref().zip(head.as_deref()))).ok();
    }

    fn is_for(&self, joined: &Joined, record: &FileRecord) -> bool {
        self.artifact == joined.artifact && self.file.entry.path == Path::new(&record.link.path)
    }
}

/// Runs until the seat ends. Nothing wakes it but a change or a verb, unless something has failed.
pub async fn keep_in_step(seat: Arc<Seat>, mut flushes: mpsc::UnboundedReceiver<Reply>) {
    let (mut current, mut waiting): (Option<Current>, Vec<(Instant, Reply)>) = (None, Vec::new());
    loop {
        let joined = seat.joined();
        let mut plan_changed = joined.state.plan_changed.subscribe();
        waiting.extend(std::iter::from_fn(|| flushes.try_recv().ok()).map(|reply| (Instant::now(), reply)));
        let next = round(&seat, &joined, &mut current).await;
        let status = current.as_ref().map(|current| current.file.status.clone());
        joined
            .state
            .status
            .send_if_modified(|shown| std::mem::replace(&mut shown.file, status.clone()) != status);

        let is_settling = matches!(next, Ok(Next::Settling(_) | Next::OtherPlan));
        for (_, reply) in waiting.extract_if(.., |(since, _)| !is_settling || since.elapsed() > LONGEST_FLUSH)
        {
            let _ = reply.send(next.as_ref().map(drop).map_err(Refusal::clone));
        }
        let is_unwatched = current.as_ref().is_some_and(|current| current.watch.is_none());
        let again = match next {
            Ok(Next::OtherPlan) => continue,
            Ok(Next::Settling(left)) => Some(left),
            Ok(Next::Wait) if !is_unwatched => None,
            Ok(Next::Wait | Next::Retry) | Err(_) => Some(RETRY_AFTER),
        };
        let mut latest = again.map(|after| Instant::now() + after);
        let mut due = latest;
        loop {
            let watch = current.as_ref().and_then(|current| current.watch.as_ref());
            tokio::select! {
                _ = joined.ended() => return,
                Some(reply) = flushes.recv() => break waiting.push((Instant::now(), reply)),
                Some(()) = async { watch?.changed().await; Some(()) } => {
                    sleep(AFTER_SAVE).await;
                    break current.iter_mut().for_each(Current::renew_watch);
                }
                Ok(()) = plan_changed.changed() => {
                    let limit = *latest.get_or_insert(Instant::now() + LONGEST_TYPING);
                    due = Some(limit.min(Instant::now() + TYPING_PAUSE));
                }
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => break,
            }
        }
    }
}

async fn round(seat: &Seat, joined: &Joined, current: &mut Option<Current>) -> Result<Next, Refusal> {
    let record = joined.state.replica().file.clone();
    let Some(record) = record else {
        let Some(Current { file, .. }) = current.take_if(|current| current.artifact == joined.artifact)
        else {
            return Ok(Next::Wait);
        };
        // Another command has given the file to a new plan.
        return follow_file(seat, joined, &file.entry, Wanted::Any).await;
    };
    if current.as_ref().is_none_or(|current| !current.is_for(joined, &record)) {
        let file = joined.file().map(|entry| SyncedFile::new(joined, entry)).transpose()?;
        *current = file.map(|file| Current {
            artifact: joined.artifact.clone(),
            file,
            watch: None,
            paused_on: None,
        });
        current.as_ref().map_or(Ok(()), |_| seat.publish())?;
    }
    current.iter_mut().filter(|current| current.watch.is_none()).for_each(Current::renew_watch);
    let Some(Current { file, paused_on, .. }) = current else { return Ok(Next::Wait) };
    let next = match file.round(joined, &record).await {
        Ok(End::Done(standing)) => {
            standing.show(&record.link, &mut file.status);
            let is_paused = matches!(standing, Standing::Paused { is_absent: false });
            let branch = is_paused.then(|| file.status.branch.clone());
            // The file on this branch may have a plan of its own.
            if std::mem::replace(paused_on, branch.clone()) != branch
                && is_paused
                && let Ok(Next::OtherPlan) = follow_file(seat, joined, &file.entry, Wanted::Known).await
            {
                return Ok(Next::OtherPlan);
            }
            let lacks_images = matches!(standing, Standing::Synced(_)) && !file.save_images(joined).await;
            Ok(if lacks_images || matches!(standing, Standing::Unwritable(_)) {
                Next::Retry
            } else {
                Next::Wait
            })
        }
        Ok(End::Settling(left)) => Ok(Next::Settling(left)),
        Ok(End::Replaced) => follow_file(seat, joined, &file.entry, Wanted::Any).await,
        Err(refusal) => Err(refusal),
    };
    match next {
        Err(refusal) if !is_transient(&refusal) => {
            Standing::Unreadable(refusal).show(&record.link, &mut file.status);
            Ok(Next::Retry)
        }
        next => next,
    }
}

async fn follow_file(
    seat: &Seat,
    joined: &Joined,
    entry: &FileEntry,
    wanted: Wanted,
) -> Result<Next, Refusal> {
    let settings = &joined.settings;
    let channel = ChannelClient::reach(&settings.home, joined.server.as_deref()).await?;
    let (opened, _) = open::link(&settings.home, &channel, &entry.path, &entry.tree, wanted).await?;
    if opened.artifact == joined.artifact {
        return Ok(Next::Retry);
    }
    let request = settings.start.request(Some(opened.artifact), &settings.handle);
    let grant: SeatGrant = channel.post("/api/seats", &request).await?;
    seat.switch_to(Joined::open(settings.clone(), &channel, grant).await?).map(|()| Next::OtherPlan)
}

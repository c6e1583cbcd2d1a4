//! One round of syncing: takes in what the file holds, then writes what the plan has gained.

use std::{
    collections::BTreeSet,
    fs::File,
    sync::{Arc, atomic::Ordering},
    time::{Duration, SystemTime},
};

use planseat_plan::{
    Code, Refusal, Revision, image, input, text,
    wire::{Call, FileCall, FileRecord, FileState, FileStatus, PlanState, Save, Taken, ToWrite},
};
use planseat_repo::{
    Repository,
    write::{self, Displaced, Outcome},
};
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::time::Instant;

use super::{
    branch::Branches,
    look::{Content, Found, Look},
    standing::Standing,
    written::Written,
};
use crate::{file::off_thread, joined::Joined, pasted::PastedImages, registry::FileEntry};

/// Git moves `HEAD` only after it has changed the files, and tells nobody when it has finished.
const AFTER_GIT: Duration = Duration::from_millis(250);
/// For a lock, whose release cannot be watched.
const SOON: Duration = Duration::from_millis(10);

/// How a round ended.
pub enum End {
    Done(Standing),
    /// Something is under way. Look again after this long, or at its next change.
    Settling(Duration),
    /// The file holds another plan.
    Replaced,
}

pub struct SyncedFile {
    pub entry: FileEntry,
    pub repository: Option<Repository>,
    pub status: FileStatus,
    /// The seats at one file take turns.
    lock: Arc<File>,
    /// What the channel knows the file to hold.
    known: Option<Arc<Content>>,
    /// What the last look found, and since when.
    seen: Option<(Found, Instant)>,
    /// A text that was not taken in, and why.
    refused: Option<(Arc<Content>, Refusal)>,
    /// The plan when it was last held against `known`, and whether amendments waited.
    compared: Option<(Revision, PlanState, bool)>,
    /// What a write failed to write.
    unwritten: Option<Arc<Content>>,
    /// When git's index had last changed, as of the last text that was taken in.
    index_time: Option<SystemTime>,
    written: Written,
    /// The pasted images in `known` that could not be saved, for a cause that will not pass.
    unsaved_images: BTreeSet<String>,
    branches: Branches,
}

/// Releases the lock.
struct Turn(Arc<File>);

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

async fn call<T: DeserializeOwned>(joined: &Joined, call: FileCall) -> Result<T, Refusal> {
    input::lenient(joined.link.call(Call::File(call)).await?)
}

/// Whether the channel failed to decide, rather than refused.
pub fn is_transient(refusal: &Refusal) -> bool {
    matches!(refusal.code, Code::NoChannel | Code::OutcomeUnknown | Code::StoreFailed)
}

impl SyncedFile {
    pub fn new(joined: &Joined, entry: FileEntry) -> Result<Self, Refusal> {
        planseat_repo::exclude(&entry.path.with_file_name(write::spare_prefix(&entry.path)), "*");
        let (known, seen, refused, compared, unwritten, index_time, written, branches) = Default::default();
        Ok(Self {
            lock: FileEntry::lock_file(&joined.settings.home, &entry.path)?.into(),
            repository: Repository::around(&entry.path),
            status: FileStatus { state: FileState::Synced, revision: None, branch: None, problem: None },
            entry,
            known,
            seen,
            refused,
            compared,
            unwritten,
            index_time,
            written,
            unsaved_images: BTreeSet::new(),
            branches,
        })
    }

    pub async fn round(&mut self, joined: &Joined, record: &FileRecord) -> Result<End, Refusal> {
        if self.lock.try_lock().is_err() {
            return Ok(End::Settling(SOON));
        }
        let _turn = Turn(self.lock.clone());
        let (path, known) = (self.entry.path.clone(), self.known.clone());
        let look = off_thread(move || Look::at(&path, known.as_ref())).await?;
        self.seen.take_if(|(found, _)| *found != look.found);
        let (_, since) = *self.seen.get_or_insert_with(|| (look.found.clone(), Instant::now()));
        let settling =
            |time: Duration| Some(time.saturating_sub(since.elapsed())).filter(|left| !left.is_zero());
        if let Some(left) = settling(look.settling_time(self.known.as_deref())) {
            return Ok(End::Settling(left));
        }

        let content = if let Found::Text(content) = &look.found { Some(content.clone()) } else { None };
        let is_held = content.as_ref().is_some_and(|content| content.digest.starts_with(&record.digest));
        let is_new = content.is_none() || content != self.known;
        if (is_new || self.in_step(joined).is_none())
            && self.repository.as_ref().is_some_and(Repository::is_busy)
        {
            return Ok(End::Settling(SOON));
        }
        if !self.is_on_branch(joined, record, is_held).await? {
            return Ok(End::Done(Standing::Paused { is_absent: look.found == Found::Missing }));
        }
        let content = match look.found {
            Found::Text(content) if is_held || !content.is_blank() => content,
            Found::Text(_) | Found::Missing if record.recreate => {
                return self.write(joined, content, true).await;
            }
            Found::Text(_) => return Ok(End::Done(Standing::Empty)),
            Found::Missing => return Ok(End::Done(Standing::Missing)),
            Found::Unreadable(refusal) => return Ok(End::Done(Standing::Unreadable(refusal))),
        };
        if is_new {
            if let Some((_, refusal)) = self.refused.clone().filter(|(refused, _)| *refused == content) {
                return Ok(End::Done(Standing::Unreadable(refusal)));
            }
            let index_time = self.repository.as_ref().and_then(Repository::index_time);
            let is_from_git = !is_held && self.is_from_git(&content, index_time != self.index_time).await?;
            if let Some(left) = settling(AFTER_GIT).filter(|_| is_from_git) {
                return Ok(End::Settling(left));
            }
            if let Some(end) = self.take_in(joined, &content, is_from_git).await? {
                return Ok(end);
            }
            self.index_time = index_time;
        }
        match self.in_step(joined) {
            Some(standing) => Ok(End::Done(standing)),
            None => self.write(joined, Some(content), false).await,
        }
    }

    /// Saves the pasted images that the file names beside it. False if that is worth trying again.
    pub async fn save_images(&mut self, joined: &Joined) -> bool {
        let Some(known) = self.known.clone() else { return true };
        let names = image::pasted_in(&known.text);
        self.unsaved_images.retain(|name| names.contains(name.as_str()));
        let (images, mut is_done) = (PastedImages::of_seat(joined), true);
        for name in names.into_iter().take(image::PLAN_IMAGES) {
            if !self.unsaved_images.contains(name) {
                match images.save_beside(&self.entry.path, name).await {
                    Err(refusal) if is_transient(&refusal) => return false,
                    Err(Refusal { code: Code::IoError, .. }) => is_done = false,
                    Err(_) => drop(self.unsaved_images.insert(name.into())),
                    Ok(_) => {}
                }
            }
        }
        is_done
    }

    /// None if the plan has changed since it was held against the file.
    fn in_step(&self, joined: &Joined) -> Option<Standing> {
        let ((revision, state, is_amended), replica) = (self.compared?, joined.state.replica());
        let standing = if is_amended { Standing::Amended } else { Standing::Synced(revision) };
        ((revision, state) == (replica.revision, replica.state)).then_some(standing)
    }

    /// Whether the file belongs to the plan's branch. Where a checkout leaves it as it is, the plan goes along.
    async fn is_on_branch(
        &mut self,
        joined: &Joined,
        record: &FileRecord,
        is_held: bool,
    ) -> Result<bool, Refusal> {
        self.status.branch = self.repository.as_ref().and_then(Repository::branch);
        let (home, here) = (record.link.branch.clone(), self.status.branch.clone());
        match &self.repository {
            Some(repository) if home != here && repository.git_dir().is_some() => {
                if !is_held && self.branches.differ(repository, &self.entry.path, home, here.clone()).await? {
                    return Ok(false);
                }
                // A rebase detaches the head, and comes back to its branch.
                if here.is_some() {
                    call::<IgnoredAny>(joined, FileCall::Branch(here)).await?;
                }
            }
            _ => self.branches = Branches::default(),
        }
        Ok(true)
    }

    /// Whether git wrote this text, or it is the first since git left a conflict, and so resolves that.
    async fn is_from_git(&self, content: &Arc<Content>, is_index_new: bool) -> Result<bool, Refusal> {
        let Some(repository) = self.repository.clone() else { return Ok(false) };
        let (path, content) = (self.entry.path.clone(), content.clone());
        off_thread(move || {
            let staged = repository.checked_out(&path).and_then(|bytes| text::decode("", &bytes).ok());
            staged.is_some_and(|(text, _)| text == content.text)
                || (is_index_new && repository.is_unmerged(&path))
        })
        .await
    }

    /// None if the round goes on.
    async fn take_in(
        &mut self,
        joined: &Joined,
        content: &Arc<Content>,
        is_from_git: bool,
    ) -> Result<Option<End>, Refusal> {
        let known = self.known.take();
        let is_agents_fix = match &known {
            Some(known) => joined.told.lock().await.is_mended(&known.text, &content.text),
            None => false,
        };
        if known.is_none() {
            let path = self.entry.path.clone();
            for displaced in off_thread(move || Displaced::left_beside(&path)).await? {
                take_in_displaced(joined, displaced).await?;
            }
        }
        (self.compared, self.refused) = (None, None);
        let save = Save {
            text: content.text.clone(),
            is_from_git,
            is_displaced: false,
            unread: self.written.unread(),
            is_agents_fix,
        };
        match call(joined, FileCall::Save(save)).await {
            Ok(taken @ (Taken::Merged | Taken::Contested)) => {
                joined.was_contested.fetch_or(taken == Taken::Contested, Ordering::Relaxed);
                self.known = Some(content.clone());
            }
            Ok(Taken::Unrelated) => return Ok(Some(End::Replaced)),
            Err(refusal) if is_transient(&refusal) => return Err(refusal),
            Err(refusal) => {
                self.refused = Some((content.clone(), refusal.clone()));
                return Ok(Some(End::Done(Standing::Unreadable(refusal))));
            }
        }
        Ok(None)
    }

    /// `old` is what the file holds. `afresh` says that this is no text of the plan's.
    async fn write(
        &mut self,
        joined: &Joined,
        old: Option<Arc<Content>>,
        afresh: bool,
    ) -> Result<End, Refusal> {
        let path = self.entry.path.clone();
        // While the cause lasts, nothing is added to the plan's log.
        if !afresh && let Some(unwritten) = self.unwritten.clone() {
            let path = path.clone();
            if let Err(error) = off_thread(move || write::check_writable(&path, &unwritten.bytes)).await? {
                return Ok(End::Done(Standing::Unwritable(error)));
            }
        }
        let (base, state) = (old.clone().filter(|_| !afresh), joined.state.replica().state);
        // Until the write is settled, only the channel can tell what the file holds.
        (self.known, self.unwritten) = (None, None);
        let asked = call(
            joined,
            FileCall::Write {
                over: base.as_ref().map(|base| base.digest.clone()),
                since: self.compared.map(|(revision, ..)| revision),
            },
        )
        .await;
        let ToWrite { op, revision, is_amended } = match asked {
            Err(Refusal { code: Code::Conflict, .. }) => return Ok(End::Settling(Duration::ZERO)),
            asked => asked?,
        };
        let known = match op {
            None => base,
            Some(op) => {
                let before = base.clone();
                let (new, outcome) = off_thread(move || {
                    let new = Content::edited(before.as_deref(), &op)?;
                    let expected = old.as_ref().map(|old| old.bytes.as_slice());
                    let folder = path.parent().filter(|_| afresh).map_or(Ok(()), std::fs::create_dir_all);
                    let outcome = folder.and_then(|()| write::exchange(&path, expected, &new.bytes));
                    Ok::<_, Refusal>((Arc::new(new), outcome))
                })
                .await??;
                let wrote =
                    |done| call::<IgnoredAny>(joined, FileCall::Wrote { digest: new.digest.clone(), done });
                match outcome {
                    Ok(Outcome::Written(reads)) => {
                        self.written.add(&new.digest, reads);
                        wrote(true).await.map(|_| Some(new))?
                    }
                    Ok(Outcome::Changed) => return wrote(false).await.map(|_| End::Settling(SOON)),
                    Ok(Outcome::Displaced(save, reads)) => {
                        self.written.add(&new.digest, reads);
                        return take_in_displaced(joined, save).await.map(|()| End::Settling(Duration::ZERO));
                    }
                    Err(error) => {
                        wrote(false).await?;
                        (self.known, self.unwritten) = (base, Some(new));
                        return Ok(End::Done(Standing::Unwritable(error)));
                    }
                }
            }
        };
        (self.known, self.compared) = (known, Some((revision, state, is_amended)));
        Ok(End::Done(if is_amended { Standing::Amended } else { Standing::Synced(revision) }))
    }
}

/// A save that cannot be merged is kept beside the file, under a name of its own.
async fn take_in_displaced(joined: &Joined, displaced: Displaced) -> Result<(), Refusal> {
    let taken = match Content::of(displaced.bytes.clone()) {
        Ok(content) if content.is_blank() => Ok(Taken::Merged),
        Ok(Content { text, .. }) => {
            call(joined, FileCall::Save(Save { text, is_displaced: true, ..Save::default() })).await
        }
        Err(refusal) => Err(refusal),
    };
    match taken {
        Ok(_) => displaced.discard(),
        Err(refusal) if is_transient(&refusal) => return Err(refusal),
        Err(_) => displaced.keep(),
    }
    Ok(())
}

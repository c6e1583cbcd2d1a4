//! One round of syncing: takes in what the file holds, then writes what the plan has gained.

use std::{fs::File, io, sync::Arc, time::Duration};

use planseat_plan::{
    Code, Refusal, Revision, input, text,
    wire::{Call, FileCall, FileRecord, FileState, FileStatus, PlanState, Save, Taken, ToWrite},
};
use planseat_repo::{
    Repository,
    write::{self, Displaced, Outcome},
};
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::look::{Content, Found, Look};
use crate::{file::off_thread, joined::Joined, registry::FileEntry};

/// Git moves `HEAD` only after it has changed the files, and tells nobody when it has finished.
const AFTER_GIT: Duration = Duration::from_millis(250);
/// For a lock, whose release cannot be watched.
const SOON: Duration = Duration::from_millis(10);

/// How a round ended.
pub enum End {
    /// Nothing more can be done until the file or the plan changes.
    Done,
    /// Something is under way. Look again after this long, or at its next change.
    Settling(Duration),
    /// A write failed, for a cause that may pass unnoticed.
    Retry,
    /// The file holds another plan.
    Replaced,
}

pub struct SyncedFile {
    pub entry: FileEntry,
    pub repository: Option<Repository>,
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
    /// The plan's branch, another that is checked out, and whether the file is committed differently on the two.
    branches: Option<(Option<String>, Option<String>, bool)>,
    pub status: FileStatus,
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
        let (known, seen, refused, compared, unwritten, branches) = Default::default();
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
            branches,
        })
    }

    pub async fn round(&mut self, joined: &Joined, record: &FileRecord) -> Result<End, Refusal> {
        if self.lock.try_lock().is_err() {
            return Ok(End::Settling(SOON));
        }
        let _turn = Turn(self.lock.clone());
        let name = &record.link.name;
        let (path, known) = (self.entry.path.clone(), self.known.clone());
        let look = off_thread(move || Look::at(&path, known.as_ref())).await?;
        let since = match self.seen.take() {
            Some((found, since)) if found == look.found => since,
            _ => Instant::now(),
        };
        self.seen = Some((look.found.clone(), since));
        let settling =
            |time: Duration| Some(time.saturating_sub(since.elapsed())).filter(|left| !left.is_zero());
        if let Some(left) = settling(look.settling_time(self.known.as_deref())) {
            return Ok(End::Settling(left));
        }

        let content = if let Found::Text(content) = &look.found { Some(content.clone()) } else { None };
        let is_held = content.as_ref().is_some_and(|content| content.digest.starts_with(&record.digest));
        let is_new = content.is_none() || content != self.known;
        if (is_new || self.is_behind(joined)) && self.repository.as_ref().is_some_and(Repository::is_busy) {
            return Ok(End::Settling(SOON));
        }
        self.status.branch = self.repository.as_ref().and_then(Repository::branch);
        if !self.is_on_branch(joined, record, is_held).await? {
            let [here, home] = [&self.status.branch, &record.link.branch].map(|branch| match branch {
                Some(branch) => format!("the branch {branch}"),
                None => "a detached commit".into(),
            });
            let how = if look.found == Found::Missing { "is absent" } else { "differs" };
            let problem = format!(
                "Sync is paused: {name} {how} on {here}. It resumes on {home}, or when the page is told to follow."
            );
            return Ok(self.report(FileState::Paused, Some(problem)));
        }

        let content = match look.found {
            Found::Text(content) if is_held || !content.is_blank() => content,
            Found::Text(_) | Found::Missing if record.recreate => {
                return self.write(joined, name, content, true).await;
            }
            Found::Text(_) => {
                let problem = format!(
                    "{name} is empty, so nothing is taken from it or written to it. The plan is kept."
                );
                return Ok(self.report(FileState::Empty, Some(problem)));
            }
            Found::Missing => {
                let problem = format!(
                    "{name} is gone. The plan is kept. If the file was moved, open it in its new place."
                );
                return Ok(self.report(FileState::Missing, Some(problem)));
            }
            Found::Unreadable(refusal) => return Ok(self.report_unread(name, &refusal)),
        };
        if is_new {
            if let Some((_, refusal)) = self.refused.clone().filter(|(refused, _)| *refused == content) {
                return Ok(self.report_unread(name, &refusal));
            }
            let is_from_git = !is_held && self.is_from_git(&content).await?;
            if let Some(left) = settling(AFTER_GIT).filter(|_| is_from_git) {
                return Ok(End::Settling(left));
            }
            match self.take_in(joined, &content, is_from_git).await {
                Ok(Taken::Merged) => {}
                Ok(Taken::Unrelated) => return Ok(End::Replaced),
                Err(refusal) if is_transient(&refusal) => return Err(refusal),
                Err(refusal) => {
                    self.refused = Some((content, refusal.clone()));
                    return Ok(self.report_unread(name, &refusal));
                }
            }
        }
        if !self.is_behind(joined) {
            return Ok(self.report_in_step(name));
        }
        self.write(joined, name, Some(content), false).await
    }

    fn is_behind(&self, joined: &Joined) -> bool {
        let replica = joined.state.replica();
        self.compared
            .is_none_or(|(revision, state, _)| (revision, state) != (replica.revision, replica.state))
    }

    /// Whether the file belongs to the plan's branch. Where a checkout leaves it as it is, the plan goes along.
    async fn is_on_branch(
        &mut self,
        joined: &Joined,
        record: &FileRecord,
        is_held: bool,
    ) -> Result<bool, Refusal> {
        let (home, here) = (record.link.branch.clone(), self.status.branch.clone());
        let Some(repository) = self.repository.clone().filter(|_| home != here) else {
            self.branches = None;
            return Ok(true);
        };
        let differs = match self.branches.take() {
            Some((from, to, differs)) if (&from, &to) == (&home, &here) && (differs || here.is_some()) => {
                differs
            }
            _ if is_held => false,
            _ => {
                let (home, path) = (home.clone(), self.entry.path.clone());
                off_thread(move || home.is_some_and(|home| repository.differs_on(&home, &path))).await?
            }
        };
        self.branches = Some((home, here.clone(), differs));
        if differs && !is_held {
            return Ok(false);
        }
        // A rebase detaches the head, and comes back to its branch.
        if here.is_some() {
            call::<serde::de::IgnoredAny>(joined, FileCall::Branch(here)).await?;
        }
        Ok(true)
    }

    async fn is_from_git(&self, content: &Content) -> Result<bool, Refusal> {
        let (repository, path) = (self.repository.clone(), self.entry.path.clone());
        let staged = off_thread(move || repository?.checked_out(&path)).await?;
        Ok(staged
            .and_then(|bytes| text::decode("", &bytes).ok())
            .is_some_and(|(text, _)| text == content.text))
    }

    async fn take_in(
        &mut self,
        joined: &Joined,
        content: &Arc<Content>,
        is_from_git: bool,
    ) -> Result<Taken, Refusal> {
        if self.known.take().is_none() {
            let path = self.entry.path.clone();
            for displaced in off_thread(move || Displaced::left_beside(&path)).await? {
                take_in_displaced(joined, displaced).await?;
            }
        }
        (self.compared, self.refused) = (None, None);
        let save = Save { text: content.text.clone(), is_from_git, is_displaced: false };
        let taken = call(joined, FileCall::Save(save)).await?;
        self.known = (taken == Taken::Merged).then(|| content.clone());
        Ok(taken)
    }

    /// `afresh` says that `old` is no text of the plan's.
    async fn write(
        &mut self,
        joined: &Joined,
        name: &str,
        old: Option<Arc<Content>>,
        afresh: bool,
    ) -> Result<End, Refusal> {
        let path = self.entry.path.clone();
        // While the cause lasts, nothing is added to the plan's log.
        if let Some((unwritten, path)) = self.unwritten.clone().zip(Some(path.clone()))
            && let Err(error) = off_thread(move || write::check_writable(&path, &unwritten.bytes)).await?
        {
            return Ok(self.report_unwritten(name, &error));
        }
        let (over, state) = (old.as_ref().filter(|_| !afresh), joined.state.replica().state);
        // Until the write is settled, only the channel can tell what the file holds.
        self.known = None;
        let asked = call(joined, FileCall::Write { over: over.map(|old| old.digest.clone()) }).await;
        let ToWrite { op, revision, is_amended } = match asked {
            Err(Refusal { code: Code::Conflict, .. }) => return Ok(End::Settling(Duration::ZERO)),
            asked => asked?,
        };
        let Some(op) = op.filter(|op| op.base_len() == over.map_or(0, |old| old.text.chars().count())) else {
            (self.known, self.compared, self.unwritten) = (old, Some((revision, state, is_amended)), None);
            return Ok(self.report_in_step(name));
        };
        let (before, expected) = (over.cloned(), old.clone());
        let (new, outcome) = off_thread(move || {
            let text = op.applied_to(before.as_ref().map_or("", |before| &before.text));
            let bytes = text::edited(before.as_ref().map_or(&[], |before| &before.bytes), &op)?;
            let folder = path.parent().filter(|_| expected.is_none());
            let outcome = (folder.map_or(Ok(()), std::fs::create_dir_all)).and_then(|()| {
                write::exchange(&path, expected.as_ref().map(|it| it.bytes.as_slice()), &bytes)
            });
            Ok::<_, Refusal>((Arc::new(Content { digest: text::digest(&text), bytes, text }), outcome))
        })
        .await??;
        let wrote = |done| joined.link.call(Call::File(FileCall::Wrote { digest: new.digest.clone(), done }));
        self.unwritten = outcome.is_err().then(|| new.clone());
        match outcome {
            Ok(Outcome::Written) => {
                wrote(true).await?;
                (self.known, self.compared) = (Some(new), Some((revision, state, false)));
                Ok(self.report_in_step(name))
            }
            Ok(Outcome::Changed) => wrote(false).await.map(|_| End::Settling(SOON)),
            Ok(Outcome::Displaced(displaced)) => {
                take_in_displaced(joined, displaced).await.map(|()| End::Settling(Duration::ZERO))
            }
            Err(error) => {
                wrote(false).await?;
                self.known = old.filter(|_| !afresh);
                Ok(self.report_unwritten(name, &error))
            }
        }
    }

    pub fn report(&mut self, state: FileState, problem: Option<String>) -> End {
        (self.status.state, self.status.problem) = (state, problem);
        End::Done
    }

    fn report_in_step(&mut self, name: &str) -> End {
        if let Some((_, _, true)) = self.compared {
            let problem = format!(
                "{name} differs from the approved plan. It is left alone until that is accepted or rejected."
            );
            return self.report(FileState::Amended, Some(problem));
        }
        self.status.revision = self.compared.map(|(revision, ..)| revision);
        self.report(FileState::Synced, None)
    }

    pub fn report_unread(&mut self, name: &str, Refusal { message, hint, .. }: &Refusal) -> End {
        self.report(
            FileState::Unreadable,
            Some(format!("Nothing is taken from {name} or written to it: {message}. {hint}")),
        )
    }

    fn report_unwritten(&mut self, name: &str, error: &io::Error) -> End {
        let problem = format!(
            "{name} cannot be written: {error}. The changes are kept here, and written as soon as it can be."
        );
        self.report(FileState::Unwritable, Some(problem));
        End::Retry
    }
}

/// A save that cannot be merged is kept beside the file, under a name of its own.
async fn take_in_displaced(joined: &Joined, displaced: Displaced) -> Result<(), Refusal> {
    let taken = match Content::of(displaced.bytes.clone()) {
        Ok(content) if content.is_blank() => Ok(Taken::Merged),
        Ok(Content { text, .. }) => {
            call(joined, FileCall::Save(Save { text, is_from_git: false, is_displaced: true })).await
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

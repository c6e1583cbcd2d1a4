//! Taking snapshots: at an approval, and when a task is done.

use super::{
    Work, WorkError,
    entry::{Files, Stat, delta_of},
    scan::{Scanned, Scanner},
    store::{Approval, Base, FIRST, Record, Snapshot, delta_name},
};
use crate::Repository;

/// A task's id, and whether it is done.
pub type Task = (u32, bool);

impl Work {
    /// Does nothing for an approval that has its snapshot. `at` is in milliseconds. With `is_own_clock`, files that
    /// have changed since then are taken as they were committed.
    pub fn note_approval(&mut self, at: u64, is_own_clock: bool, tasks: &[Task]) -> Result<(), WorkError> {
        let _lock = self.store.lock()?;
        let mut record = self.store.record();
        if record.approvals().any(|(_, approval)| approval.at == at) {
            return Ok(());
        }
        let time = if is_own_clock { at.saturating_add(1).saturating_mul(1_000_000) } else { u64::MAX };
        let Scanned { mut files, unstaged, changed } =
            Scanner::new(self.own.clone(), &self.private).scan(&[])?;
        let mut copied = 0;
        for path in unstaged.into_iter().chain(self.own.unreliable_blobs()) {
            if let Some(entry) = files.get_mut(&path) {
                self.store.keep(&self.own.root, &path, entry, &mut copied)?;
            }
        }
        let head = self.own.head_at(time);
        let estimated =
            if changed > time { set_back(&mut files, &self.own, head.as_deref(), time) } else { 0 };
        // Without the first snapshot the later ones mean nothing.
        let first = record.snapshots.first().and_then(|_| self.store.read::<Files>(FIRST).ok());
        let delta = match &first {
            Some(first) => delta_of(first, files),
            None => {
                (record.snapshots, record.before_unticking) = Default::default();
                self.store.write(FIRST, &files).map(|()| Default::default())?
            }
        };
        record.last += 1;
        self.store.write(&delta_name(record.last), &delta)?;
        let (tasks, approval) = (newly_done(&mut record, tasks), Some(Approval { at, head, estimated }));
        record.snapshots.push(Snapshot { number: record.last, root: self.own.root.clone(), tasks, approval });
        self.store.save(&Record { tree: None, base: Base::Approval, before_unticking: Vec::new(), ..record })
    }

    /// Takes a snapshot if a task is newly done. One that is open again loses its own.
    pub fn note_tasks(&mut self, tasks: &[Task]) -> Result<(), WorkError> {
        let _lock = self.store.lock()?;
        let before = self.store.record();
        let mut record = before.clone();
        let tasks = newly_done(&mut record, tasks);
        if !tasks.is_empty() {
            let looked = self.update(true)?;
            let (root, mut delta) = (looked.root().to_owned(), looked.current.delta.clone());
            let mut copied = 0;
            for (path, entry) in delta.iter_mut().filter_map(|(path, entry)| Some((path, entry.as_mut()?))) {
                self.store.keep(&root, path, entry, &mut copied)?;
            }
            record.last += 1;
            self.store.write(&delta_name(record.last), &delta)?;
            record.before_unticking.clear();
            record.snapshots.push(Snapshot { number: record.last, root, tasks, approval: None });
        }
        if record == before { Ok(()) } else { self.store.save(&record) }
    }
}

fn has_task(snapshots: &[Snapshot], id: u32) -> bool {
    snapshots.iter().any(|snapshot| snapshot.tasks.contains(&id))
}

/// Brings the record's tasks in line with these, and gives the done ones that it does not have.
fn newly_done(record: &mut Record, tasks: &[Task]) -> Vec<u32> {
    // `git stash` unticks the plan's file, and `pop` brings its ticks back at once.
    let is_back = |snapshot: &&Snapshot| {
        snapshot.tasks.iter().any(|id| tasks.contains(&(*id, true)) && !has_task(&record.snapshots, *id))
    };
    if record.before_unticking.iter().filter(is_back).count() > 1 {
        record.snapshots = std::mem::take(&mut record.before_unticking);
    }
    if record.before_unticking.is_empty()
        && tasks.iter().any(|(id, is_done)| !is_done && has_task(&record.snapshots, *id))
    {
        record.before_unticking = record.snapshots.clone();
    }
    // A task that has left the list keeps its work.
    record
        .snapshots
        .iter_mut()
        .for_each(|snapshot| snapshot.tasks.retain(|id| !tasks.contains(&(*id, false))));
    record.snapshots.retain(|snapshot| snapshot.approval.is_some() || !snapshot.tasks.is_empty());
    tasks
        .iter()
        .filter(|(id, is_done)| *is_done && !has_task(&record.snapshots, *id))
        .map(|(id, _)| *id)
        .collect()
}

/// Takes back what has happened to the files since a time, as well as a commit can. Gives how many that were.
fn set_back(files: &mut Files, repository: &Repository, head: Option<&str>, time: u64) -> usize {
    let is_newer = |path: &str| {
        let full = repository.root.join(path);
        // That a file was deleted shows in the time of the nearest folder.
        let found = full.ancestors().find_map(|path| path.symlink_metadata().ok());
        found.is_some_and(|found| Stat::of(&found).changed > time)
    };
    let committed = head.and_then(|head| repository.files_of(head)).unwrap_or_default();
    let differing = delta_of(&committed, files.clone());
    let mut count = 0;
    for (path, now) in differing.iter().filter(|(path, _)| is_newer(path)) {
        count += usize::from(now.as_ref().map(|it| &it.id) != committed.get(path).map(|it| &it.id));
        match committed.get(path) {
            Some(entry) => files.insert(path.clone(), entry.clone()),
            None => files.remove(path),
        };
    }
    count
}

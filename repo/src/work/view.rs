//! The chosen working tree against the chosen base, as a whole and task by task.

use std::{collections::HashMap, path::Path, sync::Arc};

use super::{
    BroughtIn, Work, WorkError,
    compare::{Change, Comparer},
    current::{Current, Found},
    entry::{Delta, Files, delta_of},
    store::{Approval, Base, FIRST, Record, Snapshot, Store, delta_name},
    texts::Texts,
};
use crate::Repository;

/// The work up to one tick.
pub struct Step {
    pub number: u32,
    /// Empty for the last step, which is the work since the last tick.
    pub tasks: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum State {
    Snapshot(u32),
    Commit(String),
    Now,
}

pub struct View {
    store: Store,
    first: Files,
    /// The snapshot that `first` is, and when it was approved.
    origin: Option<(u32, u64)>,
    record: Record,
    pub(super) current: Current,
    states: HashMap<State, Delta>,
    comparer: Comparer,
    /// What has been compared since the last change. A page asks again for each open diff.
    compared: HashMap<[State; 2], Arc<[Change]>>,
    /// In another tree than the approval's, the commit that stands for it.
    fork: Option<String>,
    pub brought_in: Option<BroughtIn>,
    /// Rises whenever anything here may have changed.
    pub version: u64,
}

fn origin_of(record: &Record) -> Option<(u32, u64)> {
    record.approvals().next().map(|(snapshot, approval)| (snapshot.number, approval.at))
}

impl View {
    pub(super) fn open(work: &Work, repository: Repository, record: &Record) -> Result<Self, WorkError> {
        Ok(Self {
            origin: Some(origin_of(record).ok_or(WorkError::NotNoted)?),
            store: Store(work.store.0.clone()),
            first: work.store.read(FIRST)?,
            record: Record::default(),
            current: Current::new(repository, &work.private, work.wake.clone()),
            states: HashMap::new(),
            comparer: Comparer::default(),
            compared: HashMap::new(),
            fork: None,
            brought_in: None,
            version: 0,
        })
    }

    pub(super) fn fits(&self, repository: &Repository, record: &Record) -> bool {
        self.root() == repository.root && self.origin == origin_of(record)
    }

    pub(super) fn update(&mut self, record: Record, is_thorough: bool) -> Result<(), WorkError> {
        let found = self.current.update(&self.first, is_thorough)?;
        let is_new = std::mem::replace(&mut self.record, record) != self.record;
        if is_new || found != Found::Nothing {
            self.version += 1;
            self.compared.clear();
        }
        let Some((snapshot, Approval { at, head, .. })) =
            self.approval().filter(|_| is_new || found == Found::Anything)
        else {
            return Ok(());
        };
        let repository = self.repository();
        let fork = (snapshot.root != repository.root)
            .then(|| head.as_ref().and_then(|head| repository.fork_from(head)).or_else(|| head.clone()))
            .flatten();
        let brought_in = head.as_ref().and_then(|head| {
            let base = if let Base::Commit(commit) = &self.record.base { commit } else { head };
            repository.brought_in(head, at / 1_000, base)
        });
        (self.brought_in, self.fork) = (brought_in, fork);
        Ok(())
    }

    pub fn repository(&self) -> &Repository {
        &self.current.scanner.repository
    }

    pub fn root(&self) -> &Path {
        &self.repository().root
    }

    pub fn base(&self) -> &Base {
        &self.record.base
    }

    /// False if the system has no watches left for it.
    pub fn is_live(&self) -> bool {
        self.current.is_live()
    }

    pub fn was_approved_before(&self) -> bool {
        self.record.approvals().nth(1).is_some()
    }

    /// The commit that the tree is compared with, if it is not compared with a snapshot.
    pub fn commit(&self) -> Option<&str> {
        match &self.record.base {
            Base::Commit(commit) => Some(commit),
            _ => self.fork.as_deref(),
        }
    }

    /// How many files had changed between the approval and its snapshot.
    pub fn estimated(&self) -> usize {
        self.approval().filter(|_| self.commit().is_none()).map_or(0, |(_, approval)| approval.estimated)
    }

    fn approval(&self) -> Option<(&Snapshot, &Approval)> {
        let mut approvals = self.record.approvals();
        if self.record.base == Base::FirstApproval { approvals.next() } else { approvals.next_back() }
    }

    fn snapshots(&self) -> impl DoubleEndedIterator<Item = &Snapshot> {
        self.record.snapshots.iter().filter(|snapshot| snapshot.root == self.root())
    }

    /// In the order in which they were done.
    pub fn steps(&self) -> Vec<Step> {
        let ticks = self.snapshots().filter(|snapshot| snapshot.approval.is_none());
        let done = ticks.map(|snapshot| Step { number: snapshot.number, tasks: snapshot.tasks.clone() });
        done.chain([Step { number: self.record.last + 1, tasks: Vec::new() }]).collect()
    }

    /// Without a step, from the base until now.
    fn span(&self, step: Option<u32>) -> Result<[State; 2], WorkError> {
        let approved = || self.approval().map(|(snapshot, _)| State::Snapshot(snapshot.number));
        let base = self.commit().map(|commit| State::Commit(commit.into())).or_else(approved);
        let base = base.ok_or(WorkError::NotNoted)?;
        let Some(step) = step else { return Ok([base, State::Now]) };
        let before = self.snapshots().rfind(|snapshot| snapshot.number < step);
        let is_done = self.snapshots().any(|snapshot| snapshot.number == step);
        Ok([
            before.map_or(base, |snapshot| State::Snapshot(snapshot.number)),
            if is_done { State::Snapshot(step) } else { State::Now },
        ])
    }

    fn load(&mut self, state: &State) -> Result<(), WorkError> {
        let delta = match state {
            State::Now => return Ok(()),
            _ if self.states.contains_key(state) => return Ok(()),
            State::Snapshot(number) => self.store.read(&delta_name(*number))?,
            State::Commit(commit) => {
                let files = self.repository().files_of(commit);
                delta_of(&self.first, files.ok_or_else(|| WorkError::NoSuchCommit(commit.clone()))?)
            }
        };
        self.states.insert(state.clone(), delta);
        Ok(())
    }

    /// Those of one step, or all of them.
    pub fn changes(&mut self, step: Option<u32>) -> Result<Arc<[Change]>, WorkError> {
        let span = self.span(step)?;
        if let Some(changes) = self.compared.get(&span) {
            return Ok(changes.clone());
        }
        span.iter().try_for_each(|state| self.load(state))?;
        let Current { scanner, delta: now, .. } = &self.current;
        let [before, after] = span.each_ref().map(|state| self.states.get(state).unwrap_or(now));
        let mut texts = Texts::new(&scanner.repository, &self.store, &self.first, now);
        let changes: Arc<[Change]> = self.comparer.compare(&mut texts, before, after).into();
        self.compared.insert(span, changes.clone());
        Ok(changes)
    }

    /// The unified diff of each, cut off after `limit` bytes.
    pub fn diffs<'a>(&'a self, changes: &'a [Change], limit: usize) -> impl Iterator<Item = String> {
        let mut texts = Texts::new(self.repository(), &self.store, &self.first, &self.current.delta);
        changes.iter().map(move |change| change.diff(&mut texts, limit))
    }
}

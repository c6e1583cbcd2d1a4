//! Which list a task command is about: an approved plan's checklist, or a file.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use planseat_plan::{
    Code, Refusal,
    tasks::{Change, Edit, TaskList},
    wire::{self, PlanState},
};
use planseat_repo::Repository;
use serde_json::Value;

use super::{
    ListFile,
    checklist::{KnownPlan, PlanList, mark_of},
};
use crate::{
    Home, SeatClient, Verb, client, file,
    registry::{FileEntry, SeatEntry},
};

/// A channel that is stuck keeps nobody from their `TASKS.md` for longer.
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// A seat that takes longer to give its status is taken to be stuck.
const STATUS_WITHIN: Duration = Duration::from_millis(300);

pub enum List {
    File(ListFile),
    Plan(Box<PlanList>),
    /// A synced plan's file, while its channel is out of reach. Its seat takes the marks in as a save.
    PlanFile(ListFile),
}

struct Candidate {
    plan: KnownPlan,
    /// The user chose it, by its file or its seat.
    is_chosen: bool,
    has_seat: bool,
    is_in_folder: bool,
}

impl List {
    /// `given` is a file, or the folder to look from. `handle` names a seat or a plan's file.
    pub fn find(given: Option<&Path>, handle: Option<&Path>) -> Result<Self, Refusal> {
        let file = ListFile::find(given)?;
        let named = given.filter(|path| !path.is_dir());
        let candidates = match (Home::find(), named) {
            (Ok(home), Some(path)) => Vec::from_iter(at_file(&home, path)),
            (Ok(home), None) => nearby(&home, given, handle),
            (Err(_), _) => Vec::new(),
        };
        if candidates.is_empty() {
            return Ok(Self::File(file));
        }
        let has_other_list = named.is_none() && file.exists();
        match with_sockets(|| choose(&candidates, has_other_list, named.is_some())) {
            Ok(Some(plan)) => Ok(Self::Plan(plan.into())),
            Ok(None) => Ok(Self::File(file)),
            Err(ambiguous @ Refusal { code: Code::TaskAmbiguous, .. }) => Err(ambiguous),
            Err(_) if named.is_some() || has_other_list => Ok(Self::File(file)),
            Err(_) => Ok(only_synced_checklist(&candidates).map_or(Self::File(file), Self::PlanFile)),
        }
    }

    pub fn read(&self) -> Result<TaskList, Refusal> {
        match self {
            Self::File(file) | Self::PlanFile(file) => file.read(),
            Self::Plan(plan) => Ok(plan.read()),
        }
    }

    pub fn edit(self, edit: &Edit, by_agent: bool) -> Result<Change, Refusal> {
        match self {
            Self::File(file) => file.edit(edit).inspect(|_| tell_seats(&file)),
            Self::PlanFile(file) => mark_of(edit, file.read()?.name()).and_then(|_| file.edit(edit)),
            Self::Plan(plan) => with_sockets(|| plan.edit(edit, by_agent)),
        }
    }
}

/// A seat would see the write a moment later, and count the agent's next edit for the task that was ticked.
fn tell_seats(list: &ListFile) {
    let seats = Home::find().map(|home| SeatEntry::live(&home)).unwrap_or_default();
    let root = file::real_path(list.root());
    for (seat, _) in seats.iter().filter(|(seat, _)| seat.trees.contains(&root)) {
        let _ = with_sockets(async || {
            let seat = SeatClient::at(&seat.handle)?;
            match tokio::time::timeout(STATUS_WITHIN, seat.perform::<Value>(&Verb::Status)).await {
                Ok(Ok(status)) if status["state"] == "approved" => seat.perform(&Verb::ReadTasks).await,
                _ => Ok(Value::Null),
            }
        });
    }
}

/// It has a thread and a runtime of its own, so that a sandbox that denies sockets fails nothing else.
fn with_sockets<T: Send, F: Future<Output = Result<T, Refusal>>>(
    work: impl FnOnce() -> F + Send,
) -> Result<T, Refusal> {
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime
            .map_err(|error| Code::Sandboxed.because(format!("cannot set up for sockets: {error}")))?
            .block_on(work())
    };
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn known(home: &Home, FileEntry { path, server, artifact, is_synced, .. }: FileEntry) -> KnownPlan {
    KnownPlan { home: home.clone(), server, artifact, path: Some(path), is_synced }
}

fn at_file(home: &Home, path: &Path) -> Option<Candidate> {
    let plan = known(home, FileEntry::of(home, &file::real_path(path))?);
    Some(Candidate { plan, is_chosen: true, has_seat: true, is_in_folder: true })
}

/// The plan of the seat that is named; or else those of this working tree, or without git of this folder.
fn nearby(home: &Home, folder: Option<&Path>, handle: Option<&Path>) -> Vec<Candidate> {
    let handle = client::named_handle(handle).filter(|_| folder.is_none());
    if let Some(plan) = handle.as_ref().and_then(|path| at_file(home, path)) {
        return vec![plan];
    }
    let named = handle.and_then(|path| Some(SeatClient::at(&path).ok()?.handle().artifact.clone()));
    let here = file::real_path(folder.unwrap_or(Path::new(".")));
    let root = Repository::around(&here).map(|repository| repository.root);
    let is_here = |tree: &PathBuf| root.as_ref().map_or_else(|| here.starts_with(tree), |root| tree == root);
    let seats = SeatEntry::live(home);
    let seats_at = |artifact: &str| -> Vec<&SeatEntry> {
        seats.iter().filter(|(_, handle)| handle.artifact == artifact).map(|(seat, _)| seat).collect()
    };
    let is_wanted = |artifact: &str, tree: Option<&PathBuf>| match &named {
        Some(named) => named == artifact,
        None => seats_at(artifact).into_iter().flat_map(|seat| &seat.trees).chain(tree).any(is_here),
    };
    let mut plans: BTreeMap<String, KnownPlan> = BTreeMap::new();
    for entry in FileEntry::all(home).filter(|entry| is_wanted(&entry.artifact, Some(&entry.tree))) {
        if plans.get(&entry.artifact).is_none_or(|other| !other.is_synced) {
            plans.insert(entry.artifact.clone(), known(home, entry));
        }
    }
    for (_, seat) in seats.iter().filter(|(_, seat)| is_wanted(&seat.artifact, None)) {
        let (home, artifact) = (home.clone(), seat.artifact.clone());
        let server = crate::channel::Server::chosen(None).ok().flatten().map(|server| server.origin());
        plans.entry(artifact.clone()).or_insert(KnownPlan {
            home,
            server,
            artifact,
            path: None,
            is_synced: false,
        });
    }
    let candidate = |plan: KnownPlan| Candidate {
        is_chosen: named.is_some(),
        has_seat: named.is_some() || !seats_at(&plan.artifact).is_empty(),
        is_in_folder: plan.path.as_ref().is_some_and(|path| path.parent() == Some(&here)),
        plan,
    };
    // A plan whose file is gone is not being built here.
    let is_there = |it: &Candidate| it.has_seat || it.plan.path.as_ref().is_some_and(|path| path.exists());
    plans.into_values().map(candidate).filter(is_there).collect()
}

/// The plan that is being built: one with a seat comes first, then one with open tasks, then one in this folder.
async fn choose(
    candidates: &[Candidate],
    has_other_list: bool,
    is_named: bool,
) -> Result<Option<PlanList>, Refusal> {
    let mut ranked: BTreeMap<[bool; 3], Vec<&KnownPlan>> = BTreeMap::new();
    for (candidate, is_open) in approved(candidates).await? {
        let Candidate { plan, has_seat, is_in_folder, .. } = candidate;
        if is_open || *has_seat || !has_other_list {
            ranked.entry([*has_seat, is_open, *is_in_folder]).or_default().push(plan);
        }
    }
    for plans in ranked.into_values().rev() {
        let mut lists = Vec::new();
        for plan in plans {
            let channel = plan.channel().await?;
            if plan.take_saves(&channel).await
                && let Some(checklist) = plan.checklist(&channel).await?
            {
                lists.push(PlanList { plan: plan.clone(), checklist, is_named });
            }
        }
        lists.retain(|list| !is_named || !list.has_lost_its_file());
        if lists.len() > 1 {
            let files: Vec<String> = lists.iter().map(PlanList::name).collect();
            return Err(Code::TaskAmbiguous
                .because(format!("several approved plans here have a checklist: {}", files.join(", ")))
                .hint("Name one with --in, or mark the others done on their pages.")
                .with("files", files));
        }
        if let Some(list) = lists.pop() {
            return Ok(Some(list));
        }
    }
    Ok(None)
}

/// Those that are approved and have a checklist, and whether any of it is open.
async fn approved(candidates: &[Candidate]) -> Result<Vec<(&Candidate, bool)>, Refusal> {
    let mut by_server: BTreeMap<&Option<String>, Vec<&Candidate>> = BTreeMap::new();
    candidates.iter().for_each(|it| by_server.entry(&it.plan.server).or_default().push(it));
    let (mut found, mut failure) = (Vec::new(), None);
    for candidates in by_server.into_values() {
        let ask = async {
            let channel = candidates[0].plan.channel().await?;
            let wire::PlanList { plans, .. } = channel.get("/api/plans").await?;
            for listed in plans.iter().filter(|listed| listed.summary.state == PlanState::Approved) {
                if let Some(candidate) = candidates.iter().find(|it| it.plan.artifact == listed.artifact)
                    && (candidate.is_chosen || !listed.summary.done)
                    && let Some(checklist) = candidate.plan.checklist(&channel).await?
                {
                    found.push((*candidate, !checklist.is_finished));
                }
            }
            Ok::<(), Refusal>(())
        };
        let stuck = |_| Err(Code::NoChannel.because("the channel does not answer"));
        failure = tokio::time::timeout(ANSWER_WITHIN, ask).await.unwrap_or_else(stuck).err().or(failure);
    }
    failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// Of the synced files that have tasks, the only one; or else the only one with a seat.
fn only_synced_checklist(candidates: &[Candidate]) -> Option<ListFile> {
    let with_tasks = |candidate: &Candidate| {
        let file =
            ListFile::find(Some(candidate.plan.path.as_ref().filter(|_| candidate.plan.is_synced)?)).ok()?;
        (file.read().ok()?.checklist().total > 0).then_some((candidate.has_seat, file))
    };
    let mut files: Vec<_> = candidates.iter().filter_map(with_tasks).collect();
    if files.len() > 1 {
        files.retain(|(has_seat, _)| *has_seat);
    }
    files.pop().filter(|_| files.is_empty()).map(|(_, file)| file)
}

//! How a verb reaches a seat.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use planseat_plan::{Code, Refusal, input};
use planseat_repo::Repository;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    Handle, Home, Seat, Started, Verb,
    channel::{RequestError, exchange, loopback_client},
    file,
    handle::HeldHandle,
    holder::Holder,
    port,
    registry::{FileEntry, SeatEntry},
    sync,
};

const VARIABLE: &str = "PLANSEAT_HANDLE";

/// The handle or plan file that is given, or else that in `PLANSEAT_HANDLE`.
pub(crate) fn named_handle(given: Option<&Path>) -> Option<PathBuf> {
    given
        .map(Into::into)
        .or_else(|| std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(Into::into))
}

/// The handles of the live seats at a file's plan.
fn at_file(home: &Home, path: &Path) -> Result<Vec<PathBuf>, Refusal> {
    let seats =
        FileEntry::of(home, &file::real_path(path)).map(|entry| SeatEntry::live_at(home, &entry.artifact));
    let handles: Vec<PathBuf> = seats.into_iter().flatten().map(|(entry, _)| entry.handle).collect();
    if handles.is_empty() {
        let command = crate::shell_line(["planseat", "start", "--file", &path.to_string_lossy(), "--sync"]);
        let refusal = Code::HandleInvalid.because(format!("no seat is running for {}", path.display()));
        return Err(refusal.hint(format!("Start one with `{command}`. The plan and its requests are kept.")));
    }
    Ok(handles)
}

/// The handles of the live seats in this folder, or if there are none, in its working tree.
fn nearby(home: &Home) -> Vec<PathBuf> {
    let (here, kept_in) = (file::real_path(Path::new(".")), file::real_path(home.folder()));
    let entries: Vec<SeatEntry> = SeatEntry::live(home).into_iter().map(|(entry, _)| entry).collect();
    let handles_where = |wanted: &dyn Fn(&SeatEntry) -> bool| -> BTreeSet<PathBuf> {
        entries.iter().filter(|entry| wanted(entry)).map(|entry| entry.handle.clone()).collect()
    };
    // These also find a seat with another home.
    let files_named = |is_json| Handle::named_in(&here, is_json).into_iter().map(|(path, _)| path);
    let is_in_folder = |path: &PathBuf| path.parent() == Some(&here);
    // A synced plan's handle is kept elsewhere, so its file stands for it.
    let mut found =
        handles_where(&|entry| entry.handle.starts_with(&kept_in) && entry.file.iter().any(is_in_folder));
    found.extend(files_named(true));
    if found.is_empty() {
        found = handles_where(&|entry| is_in_folder(&entry.handle));
    }
    if found.is_empty() {
        let root = Repository::around(&here).map(|repository| repository.root);
        let is_here =
            |tree: &PathBuf| root.as_ref().map_or_else(|| here.starts_with(tree), |root| tree == root);
        found = handles_where(&|entry| entry.trees.iter().any(is_here));
    }
    if found.is_empty() { files_named(false).collect() } else { found.into_iter().collect() }
}

/// For a step that a command can do without. If it went on past a silent process, its next step would wait again.
pub fn unless_silent<T>(outcome: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match outcome {
        Err(silent @ Refusal { code: Code::NoAnswer | Code::NoChannel, .. }) => Err(silent),
        outcome => Ok(outcome.ok()),
    }
}

pub struct SeatClient {
    http: reqwest::Client,
    handle: Handle,
    path: PathBuf,
}

impl SeatClient {
    /// The seat with this handle or plan file, or else that in `PLANSEAT_HANDLE`, or else the only live one in this
    /// folder, or else in this working tree.
    pub fn find(home: &Home, handle: Option<&Path>) -> Result<Self, Refusal> {
        let (found, place) = match named_handle(handle).as_deref() {
            Some(path)
                if !sync::is_markdown(path) && FileEntry::of(home, &file::real_path(path)).is_none() =>
            {
                return Self::at(path);
            }
            Some(path) => match Self::at(path) {
                Ok(seat) => return Ok(seat),
                Err(_) => (at_file(home, path)?, format!("at {}", path.display())),
            },
            None => (nearby(home), "in this folder or its working tree".into()),
        };
        match found.as_slice() {
            [only] => Self::at(only),
            [] => Err(Code::HandleInvalid.because(format!("no seat has a live handle {place}"))),
            several => {
                let entries = SeatEntry::live(home);
                let entry =
                    |path: &PathBuf| entries.iter().map(|(entry, _)| entry).find(|it| it.handle == *path);
                let describe = |path: &PathBuf| match entry(path) {
                    Some(SeatEntry { agent, for_person, file: Some(file), .. }) => {
                        let who = if *for_person { "no agent" } else { agent };
                        format!("{} ({who}, at {})", path.display(), file.display())
                    }
                    _ => path.display().to_string(),
                };
                let listed: Vec<String> = several.iter().map(describe).collect();
                let files: BTreeSet<_> = several.iter().map(|path| entry(path)?.file.as_ref()).collect();
                let hint = match files.len() == several.len() {
                    true => "Name one with --handle or PLANSEAT_HANDLE, by its handle or by its plan's file.",
                    false => "Name one of these handles with --handle or PLANSEAT_HANDLE.",
                };
                Err(Code::HandleInvalid
                    .because(format!("several seats have live handles {place}: {}", listed.join(", ")))
                    .hint(hint))
            }
        }
    }

    /// The seat that [`Self::find`] gives, or if none is named and several are near, all of those.
    pub fn find_all(home: &Home, handle: Option<&Path>) -> Vec<Self> {
        if named_handle(handle).is_some() {
            return Self::find(home, handle).into_iter().collect();
        }
        nearby(home).iter().flat_map(|path| Self::at(path)).collect()
    }

    pub fn at(handle: &Path) -> Result<Self, Refusal> {
        Ok(Self { handle: Handle::read(handle)?, http: loopback_client()?, path: handle.into() })
    }

    /// Brings a seat's plan and its file in step.
    pub async fn sync(handle: &Path) -> Result<Started, Refusal> {
        Self::at(handle)?.perform(&Verb::Sync).await
    }

    /// The same for the seat's own agent.
    pub(crate) async fn resume(handle: &Path) -> Result<Started, Refusal> {
        Self::at(handle)?.perform(&Verb::Resume).await
    }

    /// The same for any seat at a plan. If none does it, the next one will.
    pub async fn sync_plan(home: &Home, artifact: &str) -> Result<(), Refusal> {
        let mut live = SeatEntry::live(home).into_iter();
        match live.find(|(entry, handle)| entry.is_synced && handle.artifact.starts_with(artifact)) {
            Some((entry, _)) => Self::sync(&entry.handle).await.map(drop),
            None => Err(Seat::exited()),
        }
    }

    /// Ends a seat so that another can take its place, if it is there to be ended.
    pub async fn stop(handle: &Path) {
        if let Ok(seat) = Self::at(handle) {
            let _ = seat.perform::<Value>(&Verb::GiveWay).await;
        }
    }

    /// Tells a seat, if it is there, whom to run when nobody else answers.
    pub(crate) async fn answer_with(handle: &Path, name: String) {
        if let Ok(seat) = Self::at(handle) {
            let _ = seat.perform::<Value>(&Verb::AnswerWith(name)).await;
        }
    }

    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    pub async fn perform<T: DeserializeOwned>(&self, verb: &Verb) -> Result<T, Refusal> {
        let url = format!("http://127.0.0.1:{}{}", self.handle.port, port::ROUTE);
        let (holder, is_stop) =
            (Holder { pid: self.handle.pid, file: &self.path }, matches!(verb, Verb::Stop | Verb::GiveWay));
        if is_stop {
            holder.resume();
        }
        match exchange(self.http.post(url).bearer_auth(&self.handle.token).json(verb)).await {
            Err(RequestError::Silent) if is_stop => {
                holder.kill().await?;
                // Taking a dead seat's handle, and letting go of it, deletes it.
                let _ = HeldHandle::claim(&self.path).await;
                input::lenient(json!({ "ok": true }))
            }
            outcome => outcome.map_err(|miss| self.explain(miss, verb)),
        }
    }

    fn explain(&self, miss: RequestError, verb: &Verb) -> Refusal {
        match miss {
            RequestError::Refused(refusal) => refusal,
            // The lock says that the seat is alive, so something stands between it and this process.
            RequestError::Unreachable(cause) => match Handle::read(&self.path) {
                Ok(handle) if handle == self.handle => Code::Sandboxed
                    .because(format!("the seat is running, but this process may not connect to it: {cause}")),
                _ => Seat::exited(),
            },
            RequestError::Silent => verb.unanswered()(self.silent()),
            RequestError::Broken(cause) if verb.writes() => Code::OutcomeUnknown
                .because(format!("the link to the seat broke after the write was sent: {cause}")),
            RequestError::Broken(_) => Seat::exited(),
        }
    }

    fn silent(&self) -> Refusal {
        let stop = crate::shell_line(["planseat", "stop", "--handle", &self.path.to_string_lossy()]);
        Code::NoAnswer
            .because(format!("the seat does not answer; its process, {}, may be suspended", self.handle.pid))
            .hint(format!("Resume it, or end it with `{stop}`. The plan and its requests are kept."))
    }
}

//! Opening a synced plan: finds the file's plan, and sees to it that a seat is running there.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use planseat_plan::{
    Code, Refusal, input,
    wire::{FileLink, FileRequest, Opened},
};
use planseat_repo::{Repository, working_tree};
use tokio::{process::Command, time::sleep};

use super::allowed;
use crate::{
    Arrival, Handle, Home, SeatClient, Start, Started,
    channel::{self, ChannelClient},
    file, program_name, read_draft,
    registry::{FileEntry, SeatEntry},
    shell_line, unless_silent, upload_images,
};

/// How often, and how far apart, to look again for a seat that another command is starting.
const ATTEMPTS: usize = 200;
const PAUSE: Duration = Duration::from_millis(25);

/// Starts or resumes the synced plan of `start.file`, and leaves a seat running.
pub async fn open(home: &Home, start: &Start) -> Result<Started, Refusal> {
    start.check(home)?;
    let given = start.file.as_deref().filter(|path| !file::is_stream(path));
    let given = given.ok_or_else(|| {
        Code::InvalidInput.because("only a file on disk can be synced; name it with --file")
    })?;
    let (path, here) = (file::real_path(given), working_tree(&file::real_path(Path::new("."))));
    let known = FileEntry::synced(home, &path);
    if !start.for_person {
        allowed::check_for_agent(&path, &here)?;
    }
    if known.is_none() {
        if !path.exists() {
            let refusal = Code::InvalidInput.because(format!("there is no file {}", given.display()));
            let at_root = Some(here.join(given)).filter(|path| path.is_file());
            return Err(refusal.hint(match at_root {
                Some(path) => format!("Did you mean {}?", path.display()),
                None => "Check the name. For a new plan, make the file first; it may be empty.".into(),
            }));
        }
        read_draft(given)?;
    }
    let tree = match (known, Repository::around(&path)) {
        (Some(known), _) if start.for_person && allowed::is_harness_plan(&path) => known.tree,
        _ if allowed::is_harness_plan(&path) => here,
        (_, Some(repository)) => repository.root,
        (_, None) if path.starts_with(&here) => here,
        (_, None) => path.parent().unwrap_or(&path).into(),
    };
    let channel = ChannelClient::reach(home, start.server.as_deref()).await?;
    let wanted = match &start.artifact {
        Some(name) => Wanted::Named(channel.plan_id(home, name).await?),
        None if start.new => Wanted::New,
        None => Wanted::Any,
    };
    let (opened, arrival) = link(home, &channel, &path, &tree, wanted).await?;

    // Seats at the plan that had the file before come over to this one.
    let live = SeatEntry::live(home).into_iter();
    for (seat, _) in
        live.filter(|(seat, handle)| seat.is_synced && Some(&handle.artifact) == opened.previous.as_ref())
    {
        let _ = SeatClient::sync(&seat.handle).await;
    }
    let (named, mut seats) = (start.stand_in(home)?, SeatEntry::live_at(home, &opened.artifact).into_iter());
    let answer_with = named.clone().or_else(|| seats.find_map(|(seat, _)| seat.answer_with));
    let started =
        seat_at(home, &Start { answer_with, ..start.clone() }, &channel, &path, &opened.artifact).await?;
    if let Some(name) = named {
        for (seat, _) in SeatEntry::live_at(home, &opened.artifact) {
            SeatClient::answer_with(&seat.handle, name.clone()).await;
        }
    }
    // The seat knows only the URL that the plan had when it started.
    Ok(Started {
        url: format!("{}{}", channel.url, opened.page),
        arrival,
        waiting: Some(opened.waiting),
        ..started
    })
}

/// Sees to it that a plan is in step with its file, if this user has synced the two. Gives the line of the seat that
/// has done it, or None if it may not be. Only a process that does not answer makes it fail.
pub async fn resume(
    home: &Home,
    channel: &ChannelClient,
    path: &Path,
    artifact: &str,
) -> Result<Option<Started>, Refusal> {
    let is_for_plan =
        |entry: &FileEntry| entry.artifact.starts_with(artifact) && entry.server == channel.server();
    let Some(entry) = FileEntry::synced(home, path).filter(is_for_plan) else { return Ok(None) };
    let start = Start { for_person: true, ..Start::default() };
    unless_silent(seat_at(home, &start, channel, path, &entry.artifact).await)
}

/// Which plan a file is to have.
pub(super) enum Wanted {
    /// Its own, or else a new one.
    Any,
    /// Only one that has had this very text.
    Known,
    Named(String),
    New,
}

/// The synced files from which a text may have been moved to this one: those of its working tree, and the same
/// file of a working tree that is gone.
fn earlier_places(home: &Home, path: &Path, tree: &Path, server: &Option<String>) -> Vec<FileEntry> {
    let has_git = Repository::around(path).is_some();
    let is_near = |entry: &FileEntry| {
        entry.tree == tree
            || (!has_git && (tree.starts_with(&entry.tree) || entry.tree.starts_with(tree)))
            || (entry.path.strip_prefix(&entry.tree).ok() == path.strip_prefix(tree).ok()
                && !entry.tree.exists())
    };
    let others =
        FileEntry::all(home).filter(|entry| entry.is_synced && entry.server == *server && entry.path != path);
    others.filter(is_near).collect()
}

/// Has the channel find or make the file's plan, and notes that the two are synced.
pub(super) async fn link(
    home: &Home,
    channel: &ChannelClient,
    path: &Path,
    tree: &Path,
    wanted: Wanted,
) -> Result<(Opened, Arrival), Refusal> {
    let spelled = path.to_str().ok_or_else(|| {
        Code::InvalidInput
            .because(format!("the path {} is not valid Unicode", path.display()))
            .hint("Rename it.")
    })?;
    let (server, repository, program) =
        (channel.server(), Repository::around(path), program_name(home.program()));
    let name = Repository { root: tree.into() }.name_of(path);
    let words = [&program, spelled].into_iter().chain(server.iter().flat_map(|url| ["--server", url]));
    let link = FileLink {
        path: spelled.into(),
        name: name.unwrap_or_else(|| spelled.into()),
        branch: repository.as_ref().and_then(Repository::branch),
        command: shell_line(words),
    };
    let (known, earlier) = (FileEntry::of(home, path), earlier_places(home, path, tree, &server));
    let missing =
        earlier.iter().flat_map(|it| it.previous.iter().chain((!it.path.exists()).then_some(&it.artifact)));
    let draft = read_draft(path);
    let request = FileRequest {
        link,
        draft: draft.clone().ok(),
        new: matches!(wanted, Wanted::New),
        only_known: matches!(wanted, Wanted::Known),
        artifact: if let Wanted::Named(artifact) = wanted { Some(artifact) } else { None },
        known: known
            .iter()
            .flat_map(|entry| [&entry.artifact].into_iter().chain(&entry.previous))
            .cloned()
            .collect(),
        missing: missing.cloned().collect(),
    };
    let opened: Opened = match (channel.post("/api/files", &request).await, &draft) {
        (Err(Refusal { code: Code::NotFound, .. }), Err(unreadable)) => return Err(unreadable.clone()),
        (opened, _) => opened?,
    };
    let artifact = opened.artifact.clone();
    earlier.iter().filter(|old| old.artifact == artifact).for_each(|old| old.forget(home));
    let skipped_images = match &draft {
        // What a teammate has typed is in the file by now, and must not choose what is uploaded.
        Ok(draft) if !(channel.is_team && opened.resumed) => upload_images(channel, &artifact, draft).await,
        _ => Vec::new(),
    };
    let previous = opened.previous.clone().or_else(|| known?.previous);
    FileEntry { path: path.into(), tree: tree.into(), server, artifact, previous, is_synced: true }
        .record(home)?;
    let arrival = Arrival { resumed: opened.resumed, previous: opened.previous.clone(), skipped_images };
    Ok((opened, arrival))
}

/// Notes the plan that a file's text has gone to, so that the file can name it. `path` must be a real one.
pub fn remember(home: &Home, channel: &ChannelClient, path: PathBuf, artifact: &str) {
    let tree = working_tree(path.parent().unwrap_or(&path));
    let _ = FileEntry {
        path,
        tree,
        server: channel.server(),
        artifact: artifact.into(),
        previous: None,
        is_synced: false,
    }
    .record(home);
}

/// The caller's seat at a plan, which is started unless it is running.
async fn seat_at(
    home: &Home,
    start: &Start,
    channel: &ChannelClient,
    path: &Path,
    artifact: &str,
) -> Result<Started, Refusal> {
    let named = start.handle.as_deref().map(file::resolve).transpose()?;
    let is_callers = |seat: &SeatEntry| match (&named, &start.agent) {
        (Some(handle), _) => seat.handle == *handle,
        _ if start.for_person => true,
        (None, agent) => !seat.for_person && agent.as_ref().is_none_or(|agent| *agent == seat.agent),
    };
    let mut outcome = Err(crate::Seat::exited());
    for _ in 0..ATTEMPTS {
        let live: Vec<SeatEntry> =
            SeatEntry::live_at(home, artifact).into_iter().map(|(seat, _)| seat).collect();
        let running = live.iter().find(|seat| is_callers(seat));
        let will_do = |seat: &&SeatEntry| {
            start.for_person
                || (!seat.for_person && (start.flags().is_empty() || start.flags() == seat.flags))
        };
        let handle = match running.map(|seat| &seat.handle).or(named.as_ref()) {
            Some(handle) => handle.clone(),
            None => SeatEntry::default_handle(home, path, start.agent(), artifact)?,
        };
        outcome = if running.filter(will_do).is_some() {
            if start.for_person { SeatClient::sync(&handle).await } else { SeatClient::resume(&handle).await }
        } else {
            if live.iter().any(|seat| seat.handle == handle && (seat.for_person || running.is_some())) {
                SeatClient::stop(&handle).await;
            }
            spawn(home, start, channel, artifact, &handle).await
        };
        // A seat that has lost its entry makes it again.
        if running.is_none() && outcome.is_err() && Handle::read(&handle).is_ok() {
            let _ = SeatClient::sync(&handle).await;
        }
        let is_elsewhere = || Handle::read(&handle).is_ok_and(|live| live.artifact != artifact);
        match &outcome {
            // It ended just now, or another command's start won.
            Err(Refusal { code: Code::HandleInvalid, .. }) => {}
            Err(Refusal { code: Code::HandleInUse, .. }) if running.is_none() && !is_elsewhere() => {}
            _ => break,
        }
        sleep(PAUSE).await;
    }
    outcome
}

async fn spawn(
    home: &Home,
    start: &Start,
    channel: &ChannelClient,
    artifact: &str,
    handle: &Path,
) -> Result<Started, Refusal> {
    let mut seat = Command::new(home.program());
    seat.args(["start", "--detach", "--no-open", "--artifact", artifact, "--handle"]).arg(handle);
    seat.arg(format!("--agent={}", start.agent())).args(start.flags()).stdin(Stdio::null());
    seat.args(start.answer_with.iter().map(|name| format!("--answer-with={name}")));
    seat.args(start.for_person.then_some("--for-person"));
    seat.args(channel.server().iter().flat_map(|server| ["--server", server]));
    let line = serde_json::from_str(&channel::background(seat).await?);
    input::lenient(line.map_err(|error| Code::NoChannel.because(format!("the seat did not start: {error}")))?)
}

//! A seat's part in one plan. When its file is replaced by another plan, the seat joins that one.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use planseat_plan::{
    ActorId, Refusal, input,
    wire::{Call, Declared, Role, SeatGrant, Seated, Sit},
};
use planseat_repo::Repository;
use serde_json::Value;
use tokio::sync::{Mutex, OnceCell, mpsc, watch};

use crate::{
    Home, SeatClient, Start,
    candidate::Candidates,
    channel::ChannelClient,
    code::{CodeTree, Told},
    ghost::Writer,
    handle::SUFFIX,
    inbox::InboxReader,
    link::{Address, Link},
    model::Model,
    next::Commands,
    planner,
    registry::{FileEntry, SeatEntry},
    state::SeatState,
    tasks,
    wait::Waiter,
    wake::WakeState,
    work::WorkState,
};

/// What stays the same from plan to plan.
pub(crate) struct Settings {
    pub home: Home,
    pub start: Start,
    pub handle: PathBuf,
    /// Gets the lines that follow `started` on the seat's stdout.
    pub events: mpsc::Sender<Value>,
    /// Who answers when nobody else does, if that was chosen for this seat.
    pub answer_with: watch::Sender<Option<String>>,
    /// Each hosted agent subscribes to this until it has left.
    pub hosting: watch::Sender<()>,
    /// It ends because another seat takes its place.
    pub gives_way: AtomicBool,
}

impl Settings {
    pub fn new(home: Home, start: Start, handle: PathBuf, events: mpsc::Sender<Value>) -> Arc<Self> {
        let answer_with = watch::Sender::new(start.stand_in(&home).unwrap_or_default());
        Arc::new(Self {
            home,
            start,
            handle,
            events,
            answer_with,
            hosting: Default::default(),
            gives_way: false.into(),
        })
    }
}

pub(crate) struct Joined {
    pub settings: Arc<Settings>,
    pub artifact: String,
    pub url: String,
    pub server: Option<String>,
    pub actor: ActorId,
    pub link: Link,
    pub state: Arc<SeatState>,
    pub candidates: Candidates,
    pub waiter: Waiter,
    /// The wrong references that the agent has heard of.
    pub told: Mutex<Told>,
    pub wake: WakeState,
    pub work: WorkState,
    pub inbox: Arc<InboxReader>,
    /// Part of a save has only been suggested, and no verb has said so yet.
    pub was_contested: AtomicBool,
    /// The role that it got on sitting down.
    role: OnceCell<Role>,
}

fn declared() -> Declared {
    let variable = |name: &str| std::env::var(format!("PLANSEAT_AGENT_{name}")).ok();
    Declared {
        model: variable("MODEL"),
        effort: variable("EFFORT"),
        client: variable("CLIENT"),
        session: variable("SESSION"),
        session_url: variable("SESSION_URL"),
    }
}

impl Joined {
    pub async fn open(
        settings: Arc<Settings>,
        channel: &ChannelClient,
        grant: SeatGrant,
    ) -> Result<Self, Refusal> {
        let (Settings { home, start, handle, events, .. }, artifact) = (&*settings, grant.opened.artifact);
        let commands = Commands::new(home.program(), handle);
        let state = Arc::new(SeatState::new(events.clone(), commands.report()));
        let team = channel.is_team.then(|| channel.clone());
        let address = Address { home: home.clone(), team, artifact: artifact.clone(), token: grant.token };
        let link = Link::open(address, state.clone());
        link.call(Call::CatchUp).await?;
        let mut joined = Self {
            url: format!("{}{}", channel.url, grant.opened.page),
            server: channel.server(),
            actor: grant.actor,
            candidates: Candidates::new(handle, &artifact),
            waiter: Waiter::new(link.clone(), state.clone(), commands),
            inbox: InboxReader::start(link.clone(), state.clone()),
            wake: WakeState::default(),
            work: WorkState::default(),
            told: Mutex::default(),
            settings: settings.clone(),
            was_contested: AtomicBool::new(false),
            role: OnceCell::new(),
            artifact,
            link,
            state,
        };
        // The agent's edit tool may not reach the folder that holds a synced plan's handles.
        if let Some(file) =
            joined.file().filter(|_| handle.starts_with(crate::file::real_path(home.folder())))
        {
            joined.candidates = Candidates::new(&file.path.with_extension(SUFFIX), &joined.artifact);
        }
        if !start.for_person {
            joined.sit().await?;
        }
        Ok(joined)
    }

    /// The file that this seat syncs the plan with.
    pub fn file(&self) -> Option<FileEntry> {
        let path = PathBuf::from(&self.state.replica().file.as_ref()?.link.path);
        let chosen = FileEntry::synced(&self.settings.home, &path);
        match (chosen, &self.server) {
            (Some(entry), None) => entry.server.is_none().then_some(entry),
            // Only the user's own choice lets a team server name a file on this machine.
            (Some(entry), server) => {
                (entry.server == *server && entry.artifact == self.artifact).then_some(entry)
            }
            (None, Some(_)) => None,
            (None, None) => {
                let (tree, artifact) = (planseat_repo::working_tree(path.parent()?), self.artifact.clone());
                Some(FileEntry { path, tree, server: None, artifact, previous: None, is_synced: true })
            }
        }
    }

    /// None while it only syncs the file.
    pub fn role(&self) -> Option<Role> {
        self.role.get().copied()
    }

    /// From the first call on, the plan has this agent.
    pub async fn sit(&self) -> Result<(), Refusal> {
        self.role.get_or_try_init(|| self.sit_down()).await.map(drop)
    }

    async fn sit_down(&self) -> Result<Role, Refusal> {
        let Settings { home, start, handle, .. } = &*self.settings;
        let others = SeatEntry::live_at(home, &self.artifact).into_iter().map(|(other, _)| other);
        let hosted = start.hosted.as_ref().map(|hosted| hosted.name.clone());
        for other in others.filter(|other| other.for_person && other.handle != *handle && hosted.is_none()) {
            SeatClient::stop(&other.handle).await;
        }
        let (model, planner) = start.models(home)?;
        let mut flags = vec!["--agent".into(), start.agent().into(), "--detach".into()];
        flags.extend(start.flags());
        flags.extend(self.server.iter().flat_map(|server| ["--server".into(), server.clone()]));
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        let command =
            Commands::new(home.program(), handle).line(&["start", "--artifact", &self.artifact], &flags);
        let sit = Sit {
            command,
            declared: declared(),
            planner: planner.as_ref().map(|it| it.name().to_string()),
            hosted,
        };
        planner.into_iter().for_each(|model: Model| planner::start(model, &self.state, self.link.clone()));
        let Seated { role, .. } = input::lenient(self.link.call(Call::Sit(sit)).await?)?;
        model.into_iter().for_each(|model| Writer::start(model, self.state.clone(), self.link.clone()));
        tasks::start_sync(self.link.clone(), self.state.clone(), self.work_folder(), self.task_source());
        Ok(role)
    }

    /// Where the work is: beside the file, or else the handle. If that is in no repository, this process's folder may be.
    pub fn work_folder(&self) -> PathBuf {
        let Settings { start, handle, .. } = &*self.settings;
        if let Some(hosted) = &start.hosted {
            return hosted.tree.clone();
        }
        let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
        let here = std::env::current_dir().ok().filter(|here| Repository::around(here).is_some());
        match (self.file(), start.file_on_disk(), here) {
            (Some(synced), ..) => synced.tree,
            (None, Some(draft), Some(here)) if Repository::around(&folder_of(&draft)).is_none() => here,
            (None, Some(draft), _) => folder_of(&draft),
            (None, None, Some(here)) if Repository::around(handle).is_none() => here,
            (None, None, _) => folder_of(handle),
        }
    }

    /// The synced file, or else the draft.
    pub fn plan_file(&self) -> Option<PathBuf> {
        self.file().map(|synced| synced.path).or_else(|| self.settings.start.file_on_disk())
    }

    pub fn code_tree(&self) -> Option<CodeTree> {
        CodeTree::around(&self.work_folder(), self.plan_file())
    }

    /// Ends when the seat is done with this plan, or can no longer reach it.
    pub async fn ended(&self) -> Result<(), Refusal> {
        let mut ending = self.state.ending.subscribe();
        ending.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone()).unwrap_or(Ok(()))
    }

    pub fn leave(&self) {
        self.state.end(Ok(()));
        self.candidates.sweep();
        drop(self.link.close());
    }
}

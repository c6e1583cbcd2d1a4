//! Starting a seat: its handle, its plan and its port.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use planseat_plan::{
    Code, Refusal,
    wire::{Opened, SeatGrant, SeatRequest},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{
    Home, Seat,
    channel::ChannelClient,
    draft::read_draft,
    file,
    handle::{HeldHandle, SUFFIX},
    hosted::{Catalog, Hosted},
    images::upload_images,
    joined::{Joined, Settings},
    model::Model,
    port,
    registry::FileEntry,
    seat::Arrival,
    sync,
};

pub const DEFAULT_AGENT: &str = "Agent";

/// Give `file` or `artifact`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Start {
    /// The plan's markdown file.
    pub file: Option<PathBuf>,
    /// Keep the file and the plan in step, both ways. Without it the file is read once.
    #[serde(default)]
    pub sync: bool,
    /// Join this existing plan.
    pub artifact: Option<String>,
    /// Where to put the seat's handle.
    pub handle: Option<PathBuf>,
    /// Your name, as the person will see it.
    pub agent: Option<String>,
    /// A model alias such as `@fast`, to write ghost text with.
    pub model: Option<String>,
    /// A model alias, to split an order for several agents into one part each.
    pub planner: Option<String>,
    /// Begin a new plan even if this file already has one.
    #[serde(default)]
    pub new: bool,
    /// A team server's URL, in place of the user's own channel.
    pub server: Option<String>,
    /// On a team server: other users whose requests you will take. Only if your user asks for it.
    #[serde(default)]
    pub allow: Vec<String>,
    /// The seat only syncs the file until a verb needs an agent, and gives way to an agent's seat.
    #[serde(skip)]
    pub for_person: bool,
    /// The agent to run when nobody else answers. It starts a program, so no tool takes it.
    #[serde(skip)]
    pub answer_with: Option<String>,
    #[serde(skip)]
    pub hosted: Option<Hosted>,
}

impl Start {
    pub(crate) fn agent(&self) -> &str {
        self.agent.as_deref().unwrap_or(DEFAULT_AGENT)
    }

    /// For ghost text, and for splitting orders.
    pub(crate) fn models(&self, home: &Home) -> Result<(Option<Model>, Option<Model>), Refusal> {
        let named =
            |alias: &Option<String>| alias.as_deref().map(|alias| Model::named(home, alias)).transpose();
        Ok((named(&self.model)?, named(&self.planner)?))
    }

    /// The proper name of the agent in `answer_with`.
    pub(crate) fn stand_in(&self, home: &Home) -> Result<Option<String>, Refusal> {
        self.answer_with.as_deref().map(|name| Catalog::load(home)?.choice_of(name)).transpose()
    }

    /// The command line's words for its models, and for whom it serves.
    pub(crate) fn flags(&self) -> Vec<String> {
        let allowed = self.allow.iter().map(|user| ("--allow", user));
        let models = [("--model", &self.model), ("--planner", &self.planner)];
        let models = models.into_iter().filter_map(|(flag, alias)| Some((flag, alias.as_ref()?)));
        models.chain(allowed).flat_map(|(flag, value)| [flag.into(), value.clone()]).collect()
    }

    /// Its real path.
    pub(crate) fn file_on_disk(&self) -> Option<PathBuf> {
        self.file.as_deref().filter(|path| !file::is_stream(path))?.canonicalize().ok()
    }

    /// Refuses what cannot work, before any plan is made.
    pub(crate) fn check(&self, home: &Home) -> Result<(), Refusal> {
        self.models(home)?;
        self.stand_in(home)?;
        let problem = match (&self.artifact, &self.file) {
            (Some(_), _) if self.new => "--new cannot be used with --artifact",
            (None, None) => "give --file or --artifact",
            _ if !self.allow.is_empty()
                && crate::channel::Server::chosen(self.server.as_deref())?.is_none() =>
            {
                "--allow needs --server"
            }
            _ => return Ok(()),
        };
        Err(Code::InvalidInput.because(problem))
    }

    pub(crate) fn request(&self, artifact: Option<String>, handle: &Path) -> SeatRequest {
        let (handle, agent, allow) =
            (handle.to_string_lossy().into(), self.agent().into(), self.allow.clone());
        SeatRequest { artifact, draft: None, new: self.new, known: Vec::new(), handle, agent, allow }
    }
}

impl Seat {
    /// `events` gets the lines that follow `started` on the seat's stdout.
    pub async fn start(home: &Home, start: Start, events: mpsc::Sender<Value>) -> Result<Arc<Self>, Refusal> {
        start.check(home)?;
        let draft = start.file.as_deref().filter(|_| start.artifact.is_none()).map(read_draft).transpose()?;
        let on_disk = start.file.as_deref().filter(|path| !file::is_stream(path));
        let held = match start.handle.clone().or(on_disk.map(|path| path.with_extension(SUFFIX))) {
            Some(path) => Some(HeldHandle::claim(&path).await?),
            None => None,
        };
        let listener = port::listen().await?;
        let channel = ChannelClient::reach(home, start.server.as_deref()).await?;
        let named = match &start.artifact {
            Some(name) => Some(channel.plan_id(home, name).await?),
            None => None,
        };
        let path = start.file_on_disk().filter(|_| draft.is_some());
        let known =
            path.iter().filter_map(|path| FileEntry::of(home, path)).map(|entry| entry.artifact).collect();
        let handle_path = held.as_ref().map_or(Path::new(""), |held| &held.path);
        let first = SeatRequest { draft, known, ..start.request(named, handle_path) };
        let mut grant: SeatGrant = channel.post("/api/seats", &first).await?;
        let Opened { artifact, resumed, previous, .. } = grant.opened.clone();
        let skipped_images = match first.draft {
            Some(draft) => upload_images(&channel, &artifact, &draft).await,
            None => Vec::new(),
        };
        // The plan that the file was given to has been deleted.
        if !resumed && previous.is_none() {
            path.iter().filter_map(|path| FileEntry::of(home, path)).for_each(|entry| entry.forget(home));
        }
        path.into_iter().for_each(|path| sync::remember(home, &channel, path, &artifact));
        let handle = match held {
            Some(handle) => handle,
            // The handle is named after the plan, and the actor after the handle.
            None => {
                let handle = HeldHandle::claim(Path::new(&format!("{artifact}.{SUFFIX}"))).await?;
                grant = channel.post("/api/seats", &start.request(Some(artifact), &handle.path)).await?;
                handle
            }
        };
        let settings = Settings::new(home.clone(), start, handle.path.clone(), events);
        let joined = Joined::open(settings, &channel, grant).await?;
        Self::serve(joined, handle, listener, Arrival { resumed, previous, skipped_images }).await
    }
}

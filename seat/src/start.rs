//! Starting a seat: its handle, its plan, its link and its port.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use planseat_plan::{
    Code, Refusal, input, limits,
    text::Format,
    wire::{Call, Declared, Draft, Opened, SeatGrant, SeatRequest, Seated, Sit, Source},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{
    Handle, Home, Seat, Started,
    candidate::Candidates,
    channel::ChannelClient,
    file,
    ghost::Writer,
    git::Repository,
    handle::{HeldHandle, SUFFIX},
    images::upload_images,
    link::{Address, Link},
    model::Model,
    next::Commands,
    planner, port,
    state::SeatState,
    wait::Waiter,
};

pub const DEFAULT_AGENT: &str = "Agent";

/// Give `file` or `artifact`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Start {
    /// The markdown file to start from. It is read once, and never written.
    pub file: Option<PathBuf>,
    /// Join this existing plan.
    pub artifact: Option<String>,
    /// Where to put the seat's handle; by default beside the file.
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
}

/// Reads a draft, with where it is from.
pub fn read_draft(path: &Path) -> Result<Draft, Refusal> {
    let (text, format) = file::read_text(path)?;
    draft_at(text, format, path.canonicalize().ok().filter(|_| !file::is_stream(path)))
}

/// A draft that has no file, made in this folder.
pub fn draft_of(text: String) -> Result<Draft, Refusal> {
    draft_at(text, Format::default(), None)
}

fn draft_at(text: String, format: Format, path: Option<PathBuf>) -> Result<Draft, Refusal> {
    limits::check_plan(text.len())?;
    let repository =
        path.clone().or_else(|| std::env::current_dir().ok()).as_deref().and_then(Repository::around);
    let source = Source {
        path: path.map(|path| path.to_string_lossy().into()),
        format,
        repository: repository.as_ref().and_then(Repository::name),
        branch: repository.as_ref().and_then(Repository::branch),
        ..Source::default()
    };
    Ok(Draft { text, source })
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

impl Seat {
    /// `events` gets the lines that follow `started` on the seat's stdout.
    pub async fn start(home: &Home, start: Start, events: mpsc::Sender<Value>) -> Result<Arc<Self>, Refusal> {
        let named =
            |alias: &Option<String>| alias.as_deref().map(|alias| Model::named(home, alias)).transpose();
        let (model, planner) = (named(&start.model)?, named(&start.planner)?);
        let draft = match (&start.artifact, &start.file) {
            (Some(_), _) if start.new => {
                return Err(Code::InvalidInput.because("--new cannot be used with --artifact"));
            }
            (Some(_), _) => None,
            (None, Some(path)) => Some(read_draft(path)?),
            (None, None) => return Err(Code::InvalidInput.because("give --file or --artifact")),
        };
        let on_disk = start.file.as_deref().filter(|path| !file::is_stream(path));
        let held = match start.handle.or(on_disk.map(|path| path.with_extension(SUFFIX))) {
            Some(path) => Some(HeldHandle::claim(&path).await?),
            None => None,
        };
        let listener = port::listen().await?;
        let channel = ChannelClient::reach(home, start.server.as_deref()).await?;
        let server = channel.is_team.then(|| channel.url.clone());
        if server.is_none() && !start.allow.is_empty() {
            return Err(Code::InvalidInput.because("--allow needs --server"));
        }
        let agent = start.agent.unwrap_or_else(|| DEFAULT_AGENT.into());
        let request = |artifact, draft, handle: Option<&HeldHandle>| SeatRequest {
            artifact,
            draft,
            new: start.new,
            known: Vec::new(),
            handle: handle.map(|handle| handle.path.to_string_lossy().into()).unwrap_or_default(),
            agent: agent.clone(),
            allow: start.allow.clone(),
        };
        let first = request(start.artifact, draft, held.as_ref());
        let mut grant: SeatGrant = channel.post("/api/seats", &first).await?;
        let skipped_images = match first.draft {
            Some(draft) => upload_images(&channel, &grant.opened.artifact, &draft).await,
            None => Vec::new(),
        };
        let handle = match held {
            Some(handle) => handle,
            // The handle is named after the plan, and the actor after the handle.
            None => {
                let handle =
                    HeldHandle::claim(Path::new(&format!("{}.{SUFFIX}", grant.opened.artifact))).await?;
                let again: SeatGrant = channel
                    .post("/api/seats", &request(Some(grant.opened.artifact.clone()), None, Some(&handle)))
                    .await?;
                grant = SeatGrant { opened: grant.opened, ..again };
                handle
            }
        };

        let SeatGrant { page, actor, token, opened: Opened { artifact, resumed, previous, .. } } = grant;
        let commands = Commands::new(home.program(), &handle.path);
        let state = Arc::new(SeatState::new(events, commands.report()));
        let link = Link::open(
            Address {
                home: home.clone(),
                team: channel.is_team.then(|| channel.clone()),
                artifact: artifact.clone(),
                token,
            },
            state.clone(),
        );
        let [alias, planner_alias] = [&model, &planner].map(|model| Some(model.as_ref()?.name().to_string()));
        let mut flags = vec!["--agent", &agent, "--detach"];
        flags.extend(alias.iter().flat_map(|alias| ["--model", alias]));
        flags.extend(planner_alias.iter().flat_map(|alias| ["--planner", alias]));
        flags.extend(server.iter().flat_map(|server| ["--server", server]));
        flags.extend(start.allow.iter().flat_map(|user| ["--allow", user]));
        let command = commands.line(&["start", "--artifact", &artifact], &flags);
        planner.into_iter().for_each(|model| planner::start(model, &state, link.clone()));
        let sit = Sit { command, declared: declared(), planner: planner_alias };
        let Seated { role, revision } = input::lenient(link.call(Call::Sit(sit)).await?)?;
        model.into_iter().for_each(|model| Writer::start(model, state.clone(), link.clone()));

        crate::tasks::start_sync(link.clone(), state.clone(), on_disk, &handle.path);
        let seat = Arc::new(Self {
            candidates: Candidates::new(&handle.path, &artifact),
            started: Started {
                url: channel.url + &page,
                artifact,
                actor,
                handle: handle.path.clone(),
                revision,
                role,
                resumed,
                previous,
                skipped_images,
            },
            waiter: Waiter::new(link.clone(), state.clone(), commands),
            link,
            state,
            handle,
            busy: Default::default(),
        });
        let token = crate::random_token();
        let port = port::serve(listener, token.clone(), seat.clone());
        let published = seat.handle.publish(&Handle {
            port,
            token,
            artifact: seat.started.artifact.clone(),
            pid: std::process::id(),
        });
        published.inspect_err(|_| seat.leave()).map(|()| seat)
    }
}

//! A session with a running agent.

use std::{
    io,
    path::{Path, PathBuf},
    pin::Pin,
    time::Duration,
};

use agent_client_protocol::{
    self as acp, JsonRpcRequest, Lines,
    schema::ProtocolVersion,
    v1::{ConnectionTo, Responder, schema::*},
};
use futures_util::{SinkExt, StreamExt};
use planseat_plan::{limits, text};
use serde::{Deserialize, de::IgnoredAny};
use tokio::{
    process::{ChildStdin, ChildStdout},
    sync::{mpsc, oneshot},
    time::{Instant, sleep_until, timeout},
};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use super::{
    catalog::Agent,
    failure::Failure,
    known::Precautions,
    mode::{self, Switch},
    process::Process,
};

const START_WITHIN: Duration = Duration::from_secs(30);
const DOWNLOAD_WITHIN: Duration = Duration::from_secs(5 * 60);
const CANCEL_WITHIN: Duration = Duration::from_secs(5);
/// Some agents log to their output. Such a line is a failure only if no message follows in this time.
const AFTER_NOISE: Duration = Duration::from_secs(15);
const MOST_NOISE: usize = 100;
const NOISE_CHARS: usize = 200;

pub enum Event {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
}

enum Incoming {
    Event(Event),
    Noise(String),
    Broken(String),
    /// Any message, also one that we have no use for.
    Message,
}

pub enum Next<T> {
    Event(Event),
    Answer(T),
}

pub type Answer<T> = Pin<Box<dyn Future<Output = Result<T, acp::Error>> + Send>>;

/// Where an agent works.
#[derive(Clone)]
pub struct Workplace {
    pub tree: PathBuf,
    /// Holds the working copy.
    pub folder: PathBuf,
    pub tools: Vec<McpServer>,
    /// It is there to carry the plan out.
    pub builds: bool,
}

pub struct Conversation {
    process: Process,
    connection: ConnectionTo<acp::Agent>,
    incoming: mpsc::UnboundedReceiver<Incoming>,
    /// The connection lasts as long as this.
    _open: oneshot::Sender<()>,
    pub session: SessionId,
    /// Its session has had a prompt.
    pub is_known: bool,
    heard_at: Instant,
    /// The lines since the last message that were none.
    noise: Vec<String>,
}

fn classify(line: &str) -> Incoming {
    #[derive(Deserialize)]
    struct Message {
        #[serde(rename = "jsonrpc")]
        _version: IgnoredAny,
    }
    let shown = || text::excerpt(&line.replace(char::is_control, " "), NOISE_CHARS);
    match serde_json::from_str::<Message>(line) {
        Ok(_) if line.starts_with('{') => Incoming::Message,
        // A message was lost.
        Err(error) if line.starts_with('{') && !error.is_data() => Incoming::Broken(shown()),
        _ => Incoming::Noise(shown()),
    }
}

async fn connect(
    (stdin, stdout): (ChildStdin, ChildStdout),
    heard: mpsc::UnboundedSender<Incoming>,
    ready: oneshot::Sender<ConnectionTo<acp::Agent>>,
    open: oneshot::Receiver<()>,
) {
    let (updates, permissions) = (heard.clone(), heard.clone());
    let lines = FramedRead::new(stdout, LinesCodec::new_with_max_length(limits::TRANSPORT_BYTES));
    let messages = lines.filter_map(move |line| {
        let line = line.as_deref().map(str::trim).map_err(|error| Incoming::Broken(error.to_string()));
        let (kind, message) = match line {
            Ok("") => return std::future::ready(None),
            Ok(line) => (classify(line), Some(line)),
            Err(broken) => (broken, None),
        };
        let message = message.filter(|_| matches!(kind, Incoming::Message)).map(|line| Ok(line.to_owned()));
        let _ = heard.send(kind);
        std::future::ready(message)
    });
    let output =
        SinkExt::<String>::sink_map_err(FramedWrite::new(stdin, LinesCodec::new()), io::Error::other);
    let client = acp::Client
        .v1()
        .on_receive_notification(
            async move |notification: SessionNotification, _| {
                let _ = updates.send(Incoming::Event(Event::Update(notification.update.into())));
                Ok(())
            },
            acp::on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                let _ =
                    permissions.send(Incoming::Event(Event::Permission(request.into(), Box::new(responder))));
                Ok(())
            },
            acp::on_receive_request!(),
        );
    let serve = |connection: ConnectionTo<acp::Agent>| async move {
        let _ = ready.send(connection);
        let _ = open.await;
        Ok(())
    };
    let _ = client.connect_with(Lines::new(output, messages), serve).await;
}

impl Event {
    /// For one that nobody is there to hear.
    pub fn dismiss(self) {
        if let Self::Permission(_, responder) = self {
            let _ = responder.respond(RequestPermissionResponse::new(RequestPermissionOutcome::Cancelled));
        }
    }
}

impl Conversation {
    /// Goes on with an `earlier` session if the agent can.
    pub async fn start(
        agent: &Agent,
        place: &Workplace,
        earlier: Option<SessionId>,
    ) -> Result<Self, Failure> {
        let precautions = agent.known.map(|known| (known.precautions)(&place.folder)).unwrap_or_default();
        let (mut process, stdin, stdout) = Process::start(agent, &precautions, &place.folder)?;
        let ((heard, incoming), (ready, connection), (_open, open)) =
            (mpsc::unbounded_channel(), oneshot::channel(), oneshot::channel());
        tokio::spawn(connect((stdin, stdout), heard, ready, open));
        let Ok(connection) = connection.await else { return Err(process.ending().await) };
        let (session, heard_at, noise) = (SessionId::new(""), Instant::now(), Vec::new());
        let mut conversation =
            Self { process, connection, incoming, _open, session, is_known: false, heard_at, noise };
        conversation.open_session(agent, place, precautions, earlier).await?;
        Ok(conversation)
    }

    async fn open_session(
        &mut self,
        agent: &Agent,
        place: &Workplace,
        Precautions { meta, .. }: Precautions,
        earlier: Option<SessionId>,
    ) -> Result<(), Failure> {
        let us = Implementation::new("planseat", env!("CARGO_PKG_VERSION"));
        let first = if agent.downloads { DOWNLOAD_WITHIN } else { START_WITHIN.min(agent.timeout) };
        let hello = self.ask(InitializeRequest::new(ProtocolVersion::V1).client_info(us), first).await?;
        if hello.protocol_version != ProtocolVersion::V1 {
            return Err(Failure::Version(hello.protocol_version.to_string()));
        }
        let (can, limit) = (hello.agent_capabilities.session_capabilities, agent.timeout);
        let folders = Vec::from_iter(can.additional_directories.map(|_| place.folder.clone()));
        let meta = meta.and_then(|meta| meta.as_object().cloned());
        let mut offered = None;
        if let Some(session) = earlier.filter(|_| can.resume.is_some()) {
            let resume = ResumeSessionRequest::new(session.clone(), &place.tree).meta(meta.clone());
            let resume = resume.mcp_servers(place.tools.clone()).additional_directories(folders.clone());
            offered = self.ask(resume, limit).await.ok().map(|it| (session, it.modes, it.config_options));
        }
        self.is_known = offered.is_some();
        let (session, modes, options) = match offered {
            Some(resumed) => resumed,
            None => {
                let new = NewSessionRequest::new(&place.tree).meta(meta).mcp_servers(place.tools.clone());
                let new = self.ask(new.additional_directories(folders), limit).await?;
                (new.session_id, new.modes, new.config_options)
            }
        };
        self.session = session.clone();
        // An agent that refuses the switch gets no request.
        for switch in mode::careful(
            agent.known.and_then(|it| it.mode),
            place.builds,
            modes.as_ref(),
            &options.unwrap_or_default(),
        ) {
            match switch {
                Switch::Mode(mode) => {
                    drop(self.ask(SetSessionModeRequest::new(session.clone(), mode), limit).await?)
                }
                Switch::Option { id, value } => {
                    let set = SetSessionConfigOptionRequest::new(session.clone(), id, value.as_str());
                    drop(self.ask(set, limit).await?);
                }
            }
        }
        Ok(())
    }

    fn send<R: JsonRpcRequest<Response: Send>>(&mut self, request: R) -> Answer<R::Response> {
        self.heard_at = Instant::now();
        Box::pin(self.connection.send_request(request).block_task())
    }

    async fn ask<R: JsonRpcRequest<Response: Send>>(
        &mut self,
        request: R,
        limit: Duration,
    ) -> Result<R::Response, Failure> {
        let answer = self.send(request);
        self.settle(answer, Some(limit)).await
    }

    async fn settle<T>(&mut self, mut answer: Answer<T>, limit: Option<Duration>) -> Result<T, Failure> {
        loop {
            match self.next(&mut answer, limit).await? {
                Next::Event(event) => event.dismiss(),
                Next::Answer(answer) => return Ok(answer),
            }
        }
    }

    /// Its one link is the working copy.
    pub fn prompt(&mut self, words: String, copy: &Path) -> Answer<PromptResponse> {
        let link = url::Url::from_file_path(copy).ok().map(|uri| {
            // With no media type, since opencode refuses that of markdown.
            ContentBlock::ResourceLink(ResourceLink::new(
                copy.file_name().unwrap_or_default().to_string_lossy(),
                uri,
            ))
        });
        (self.is_known, self.noise) = (true, Vec::new());
        let blocks = [ContentBlock::Text(TextContent::new(words))].into_iter().chain(link).collect();
        self.send(PromptRequest::new(self.session.clone(), blocks))
    }

    /// Its silence starts now, since it was waiting for the person.
    pub fn note_answered(&mut self) {
        self.heard_at = Instant::now();
    }

    /// The next thing that the agent sends before its answer, or else that. It may be silent for `limit`.
    pub async fn next<T>(
        &mut self,
        answer: &mut Answer<T>,
        limit: Option<Duration>,
    ) -> Result<Next<T>, Failure> {
        loop {
            let limit = limit.map(|limit| if self.noise.is_empty() { limit } else { limit.min(AFTER_NOISE) });
            let incoming = tokio::select! {
                biased;
                Some(incoming) = self.incoming.recv() => incoming,
                outcome = &mut *answer => return match outcome {
                    Ok(answer) => Ok(Next::Answer(answer)),
                    Err(_) if self.connection.is_incoming_closed() => Err(self.ending().await),
                    // One that has exited at once can no longer be written to.
                    Err(error) if acp::is_incoming_transport_closed(&error) || acp::is_connection_terminated(&error) => {
                        Err(self.ending().await)
                    }
                    Err(error) => Err(error.into()),
                },
                () = self.connection.incoming_closed() => return Err(self.ending().await),
                // Its last messages may still be on their way.
                () = async { self.process.exited().await; tokio::time::sleep(Duration::from_millis(200)).await } => {
                    return Err(self.ending().await);
                }
                () = sleep_until(self.heard_at + limit.unwrap_or_default()), if limit.is_some() => {
                    return Err(self.noise.pop().map_or(Failure::Silent(limit.unwrap_or_default()), Failure::Garbage));
                }
            };
            match incoming {
                Incoming::Event(event) => return Ok(Next::Event(event)),
                Incoming::Message => (self.heard_at, self.noise) = (Instant::now(), Vec::new()),
                Incoming::Noise(line) if self.noise.len() < MOST_NOISE => self.noise.push(line),
                Incoming::Noise(line) | Incoming::Broken(line) => return Err(Failure::Garbage(line)),
            }
        }
    }

    async fn ending(&mut self) -> Failure {
        match (self.process.ending().await, self.noise.pop()) {
            (Failure::Ended { last_words, .. }, Some(line)) if last_words.is_empty() => {
                Failure::Garbage(line)
            }
            (ending, _) => ending,
        }
    }

    /// False if the agent goes on all the same.
    pub async fn cancel(&mut self, answer: Answer<PromptResponse>) -> bool {
        let _ = self.connection.send_notification(CancelNotification::new(self.session.clone()));
        matches!(
            timeout(CANCEL_WITHIN, self.settle(answer, None)).await,
            Ok(Ok(_) | Err(Failure::Refused(_)))
        )
    }

    /// Between turns. Ends if the agent does.
    pub async fn rest(&mut self) {
        let _ = self.settle::<()>(Box::pin(std::future::pending()), None).await;
    }
}

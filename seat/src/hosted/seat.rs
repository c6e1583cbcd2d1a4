//! A hosted agent's own seat. It waits like any agent's, and runs the program only when there is a request.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering},
};

use agent_client_protocol::v1::schema::{EnvVariable, McpServer, McpServerStdio};
use planseat_plan::{
    Refusal, input,
    wire::{Call, Delivery, Fail, Receipt, SeatGrant},
};
use tokio::{sync::mpsc, time::sleep};

use super::{
    catalog::{Agent, Catalog},
    conversation::Workplace,
    prompt::{self, Question},
    turn::Turn,
    worker::Worker,
};
use crate::{
    Ack, Arrival, Home, Seat, Start, Verb, Waited,
    channel::ChannelClient,
    file,
    handle::HeldHandle,
    joined::{Joined, Settings},
    port, registry,
};

const HANDLE: &str = "handle.json";

/// What sets a hosted agent's seat apart.
#[derive(Clone, Debug)]
pub struct Hosted {
    pub(crate) name: String,
    pub(crate) tree: PathBuf,
}

/// One that has gone from the configuration keeps its seat, so that its requests are told why it cannot answer.
fn agent_named(home: &Home, name: &str) -> Agent {
    let agent = Catalog::load(home).and_then(|catalog| catalog.agent(name).cloned());
    agent.unwrap_or_else(|refusal| Agent::unusable(name, refusal.message))
}

/// The same plan and name give the same handle, and so the same agent, whichever seat hosts it.
pub fn handle_of(host: &Joined, name: &str) -> Result<PathBuf, Refusal> {
    registry::hosted_path(&host.settings.home, &host.artifact, name, HANDLE)
}

/// Refused with `HANDLE_IN_USE` if another seat hosts it.
pub async fn open(host: &Arc<Joined>, name: &str) -> Result<Arc<Seat>, Refusal> {
    let (home, handle) = (&host.settings.home, HeldHandle::claim(&handle_of(host, name)?).await?);
    let tree = planseat_repo::working_tree(&file::real_path(&host.work_folder()));
    let start = Start {
        agent: Some(agent_named(home, name).title),
        allow: host.settings.start.allow.clone(),
        hosted: Some(Hosted { name: name.into(), tree: tree.clone() }),
        ..Start::default()
    };
    let channel = ChannelClient::reach(home, host.server.as_deref()).await?;
    let grant: SeatGrant =
        channel.post("/api/seats", &start.request(Some(host.artifact.clone()), &handle.path)).await?;
    let folder = registry::hosted_path(home, &host.artifact, name, "copy")?;
    let place = Workplace { tree, folder, tools: vec![tools(home, &handle.path)], builds: false };
    let settings = Settings::new(home.clone(), start, handle.path.clone(), mpsc::channel(1).0);
    let joined = Joined::open(settings, &channel, grant).await?;
    let arrival = Arrival { resumed: true, previous: None, skipped_images: Vec::new() };
    let seat = Seat::serve(joined, handle, port::listen().await?, arrival).await?;
    tokio::spawn(work(seat.clone(), name.into(), Worker::new(place), host.clone()));
    Ok(seat)
}

fn tools(home: &Home, handle: &Path) -> McpServer {
    let arguments = vec!["mcp".into(), "--hosted".into(), handle.to_string_lossy().into()];
    let variables = vec![EnvVariable::new(Home::VARIABLE, home.folder().to_string_lossy())];
    McpServer::Stdio(McpServerStdio::new("planseat", home.program()).args(arguments).env(variables))
}

/// Ends with its host. If that only gives way to another seat, a turn that has begun is finished first.
async fn host_ended(host: &Joined, joined: &Joined) {
    let _ = host.ended().await;
    if host.settings.gives_way.load(Ordering::Relaxed) {
        let _ = joined.state.status.subscribe().wait_for(|status| status.turn.is_none()).await;
    }
}

async fn work(seat: Arc<Seat>, name: String, mut worker: Worker, host: Arc<Joined>) {
    let _hosted = host.settings.hosting.subscribe();
    let joined = seat.joined();
    // It may have been disconnected before it sat down again.
    joined.inbox.refresh().await;
    let mut inbox = joined.state.inbox.subscribe();
    tokio::select! {
        biased;
        () = host_ended(&host, &joined) => {}
        _ = async { drop(inbox.wait_for(|inbox| inbox.is_disconnected).await) } => {}
        _ = joined.ended() => {}
        _ = answer_requests(&joined, &name, &mut worker) => {}
    }
    drop(worker.running);
    let _ = std::fs::remove_dir_all(&worker.place.folder);
    seat.leave();
}

/// Until the seat can wait no more.
async fn answer_requests(joined: &Joined, name: &str, worker: &mut Worker) -> Result<(), Refusal> {
    let mut agent = agent_named(&joined.settings.home, name);
    loop {
        let mut held = None;
        if worker.is_interrupted
            && let Ok(found) = joined.waiter.again().await
        {
            (worker.is_interrupted, held) = (found.is_some(), found);
        }
        let next = async {
            match held {
                Some(waited) => Ok(waited),
                None => joined.waiter.wait(None).await,
            }
        };
        let resting = async {
            if let Some(conversation) = &mut worker.running {
                tokio::select! {
                    () = conversation.rest() => {}
                    () = sleep(agent.idle) => {}
                }
                worker.running = None;
            }
            std::future::pending().await
        };
        let Waited { mut line, ack } = tokio::select! {
            waited = next => joined.with_code(waited?),
            never = resting => never,
        };
        let Some(ack) = ack else { continue };
        joined.note_work().await;
        if joined.carry_out(Verb::Printed(ack.clone())).await.is_err() {
            continue;
        }
        joined.add_images(&mut line).await;
        let (Ack::Channel(Receipt::Signal { printed, .. }), Ok(delivery)) =
            (ack, input::lenient::<Delivery>(line))
        else {
            continue;
        };
        worker.news.extend(prompt::news(&delivery));
        let Some(question) = Question::of(&delivery) else { continue };
        // It may have been taken back meanwhile, and the last attempt at it must not pass for this one.
        joined.inbox.refresh().await;
        if !joined.state.inbox.borrow().held.contains(&printed.message) {
            continue;
        }
        // The person may have installed it, or mended its entry.
        if worker.running.is_none() {
            agent = agent_named(&joined.settings.home, name);
        }
        let turn = Turn { joined, agent: &agent, request: printed.message, question, delivery: &delivery };
        if let Err(failure) = worker.take(&turn).await {
            let _ = joined
                .link
                .call(Call::Fail(Fail { request: printed, cause: failure.describe(&agent) }))
                .await;
        }
        joined.state.status.send_if_modified(|status| status.turn.take().is_some());
    }
}

//! The simulation's Rust half: the channel's real plan task on a real store in memory, and the seats'
//! real end of the protocol. It does what `stage.ts` says, a JSON line at a time, in many slots at once.

use std::{collections::HashMap, error::Error, path::Path, sync::Arc};

use planseat_channel::{Channel, SteppedPlan};
use planseat_plan::{
    ClientId, Plan, Refusal,
    event::{ApprovalEvent, Content, DocumentEvent, Event, ThreadEvent},
    wire::{Call, Draft, Inbound, Outbound, Source},
};
use planseat_seat::testing::{SeatState, Session};
use serde::{Deserialize, Serialize};
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, stdin, stdout},
    sync::{mpsc, oneshot},
    task::{LocalSet, spawn_local},
};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// While `disk` has a row, the log takes no more.
const DISK: &str = "CREATE TABLE disk (full);
    CREATE TRIGGER full_disk BEFORE INSERT ON entries WHEN EXISTS (SELECT * FROM disk)
    BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cue {
    Begin(String),
    Deliver(Vec<(u64, Option<Inbound>)>),
    Call { agent: Option<String>, call: Box<Call> },
    DiskFull(bool),
    Checkpoint,
    Kill,
    StartSeat { agent: String, client: ClientId },
    Seat { client: ClientId, turn: Turn },
    End,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Turn {
    Join,
    Call(u64, Box<Call>),
    Hear(Vec<Outbound>),
}

struct Seat {
    session: Session,
    mirror: Arc<SeatState>,
    token: String,
    welcomed: bool,
    waiting: Vec<(u64, oneshot::Receiver<Result<Value, Refusal>>)>,
}

#[derive(Serialize)]
struct SeatNews {
    frames: Vec<Box<RawValue>>,
    answers: Vec<(u64, Result<Value, Refusal>)>,
    /// Why it hung up.
    broke: Option<Refusal>,
    replica: Option<Value>,
}

impl Seat {
    fn take(&mut self, turn: Turn) -> Outcome<SeatNews> {
        let (mut frames, mut broke, mut answers) = (Vec::new(), None, Vec::new());
        match turn {
            Turn::Join => {
                self.welcomed = false;
                frames.push(self.session.join(&self.token));
            }
            Turn::Call(number, call) => {
                let (reply, answer) = oneshot::channel();
                self.session.call(*call, reply);
                self.waiting.push((number, answer));
            }
            Turn::Hear(messages) => {
                self.welcomed |= messages.iter().any(|message| matches!(message, Outbound::Welcome { .. }));
                broke = messages.into_iter().try_for_each(|message| self.session.receive(message)).err();
            }
        }
        if self.welcomed {
            frames.extend(std::iter::from_fn(|| self.session.next_unsent()));
        }
        self.waiting.retain_mut(|(number, answer)| {
            answer.try_recv().map(|got| answers.push((*number, got))).is_err()
        });
        let known = self.mirror.replica();
        let replica = known.stamp.map(|_| {
            let suggestions: Vec<_> = known.suggestions.values().map(|open| (&open.id, open.range)).collect();
            json!({ "text": known.text.to_string(), "revision": known.revision, "suggestions": suggestions })
        });
        let frames = frames.iter().map(|frame| RawValue::from_string(frame.to_string()));
        Ok(SeatNews { frames: frames.collect::<Result<_, _>>()?, answers, broke, replica })
    }
}

/// One seed's plan and seats.
struct Scene {
    plan: SteppedPlan,
    draft: String,
    seats: HashMap<ClientId, Seat>,
}

impl Scene {
    async fn kill(&mut self) -> Outcome<()> {
        let before = self.plan.inspect(Plan::clone).await?;
        self.plan.kill();
        let same = self.plan.inspect(move |after| *after == before).await?;
        Ok(same.then_some(()).ok_or("the store gives another state than the one in memory")?)
    }

    /// What each entry did, and the text that its operations add up to.
    async fn audit(&self) -> Outcome<Value> {
        let (mut text, mut entries) = (self.draft.clone(), Vec::new());
        // For each message in turn, its id if it is a request.
        let mut ids = Vec::new();
        for entry in self.plan.log().await? {
            let (mut inserted, mut replies, mut approved) = (String::new(), Vec::new(), None);
            let removed: String = entry.edits().map(|edit| edit.removed.as_str()).collect();
            for event in &entry.events {
                match event {
                    Event::Document(DocumentEvent::Edited(edit)) => {
                        inserted.extend(edit.op.splices().iter().map(|splice| splice.text));
                        text = edit.op.applied_to(&text);
                    }
                    Event::Thread(ThreadEvent::Posted(post)) => {
                        if let Content::Answer(answer) = &post.content {
                            replies.push(json!(ids.get(answer.request.index())));
                        }
                        ids.push(if let Content::Request(prompt) = &post.content {
                            Some(prompt.id.clone())
                        } else {
                            None
                        });
                    }
                    Event::Approval(ApprovalEvent::Approved { .. }) => approved = Some(text.clone()),
                    _ => {}
                }
            }
            let (message, typed) = (&entry.sender, entry.own_edit().is_some());
            entries.push(json!({
                "message": message, "typed": typed, "inserted": inserted, "removed": removed,
                "replies": replies, "approved": approved,
            }));
        }
        Ok(json!({ "text": text, "entries": entries }))
    }
}

/// A store, and the seed that is using it.
struct Slot {
    channel: Arc<Channel>,
    database: rusqlite::Connection,
    scene: Option<Scene>,
}

impl Slot {
    async fn open(number: u64) -> Outcome<Self> {
        let store = format!("file:/slot-{number}?vfs=memdb");
        let channel = Channel::open(Path::new(&store), "Person").await?;
        let database = rusqlite::Connection::open(store)?;
        database.execute_batch(DISK)?;
        Ok(Self { channel, database, scene: None })
    }

    async fn play(&mut self, cue: Cue) -> Outcome<Box<RawValue>> {
        let result = match (cue, &mut self.scene) {
            (Cue::Begin(draft), _) => {
                let text = Draft { text: draft.clone(), source: Source::default() };
                let plan = SteppedPlan::create(self.channel.clone(), text).await?;
                plan.link_file().await?;
                json!(self.scene.insert(Scene { plan, draft, seats: HashMap::new() }).plan.page())
            }
            (Cue::DiskFull(full), _) => {
                json!(
                    self.database
                        .execute(if full { "INSERT INTO disk VALUES (1)" } else { "DELETE FROM disk" }, [])?
                )
            }
            (_, None) => return Err("no seed has begun".into()),
            (Cue::Deliver(frames), Some(scene)) => {
                let sent = scene.plan.step(frames).await?.into_iter();
                let sent =
                    sent.map(|(socket, frame)| Ok((socket, frame.map(RawValue::from_string).transpose()?)));
                return Ok(to_raw_value(&sent.collect::<Outcome<Vec<_>>>()?)?);
            }
            (Cue::Call { agent, call }, Some(scene)) => json!(scene.plan.call(agent.as_deref(), call).await),
            (Cue::Checkpoint, Some(scene)) => json!(scene.plan.checkpoint().await?),
            (Cue::Kill, Some(scene)) => json!(scene.kill().await?),
            (Cue::StartSeat { agent, client }, Some(scene)) => {
                let grant = scene.plan.grant_seat(agent).await?;
                let mirror = Arc::new(SeatState::new(mpsc::channel(1).0, String::new()));
                let session = Session::new(client.clone(), mirror.clone());
                let seat = Seat { session, mirror, token: grant.token, welcomed: false, waiting: Vec::new() };
                scene.seats.insert(client, seat);
                json!(grant.actor)
            }
            (Cue::Seat { client, turn }, Some(scene)) => {
                return Ok(to_raw_value(&scene.seats.get_mut(&client).ok_or("no such seat")?.take(turn)?)?);
            }
            (Cue::End, Some(scene)) => {
                self.database.execute("DELETE FROM checkpoints", [])?;
                scene.kill().await?;
                let audit = scene.audit().await?;
                self.scene.take().ok_or("no seed has begun")?.plan.delete().await?;
                audit
            }
        };
        Ok(to_raw_value(&result)?)
    }
}

async fn serve(number: u64, mut cues: mpsc::UnboundedReceiver<Cue>, answers: mpsc::UnboundedSender<String>) {
    let mut slot = Slot::open(number).await;
    while let Some(cue) = cues.recv().await {
        let outcome = match &mut slot {
            Ok(slot) => slot.play(cue).await.map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        let _ = answers.send(serde_json::to_string(&(number, outcome)).unwrap_or_default() + "\n");
    }
}

async fn run() -> Outcome<()> {
    let (answers, mut answered) = mpsc::unbounded_channel::<String>();
    spawn_local(async move {
        let (mut lines, mut stdout) = (Vec::new(), stdout());
        while answered.recv_many(&mut lines, usize::MAX).await > 0 {
            stdout.write_all(std::mem::take(&mut lines).concat().as_bytes()).await?;
            stdout.flush().await?;
        }
        std::io::Result::Ok(())
    });
    let mut slots = HashMap::new();
    let mut lines = BufReader::with_capacity(1 << 20, stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        let (number, cue): (u64, Cue) = serde_json::from_str(&line)?;
        let slot = slots.entry(number).or_insert_with(|| {
            let (slot, cues) = mpsc::unbounded_channel();
            spawn_local(serve(number, cues, answers.clone()));
            slot
        });
        slot.send(cue).map_err(|_| "a slot has panicked")?;
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    // A plan's task that panics would otherwise look like a crash that the simulation had asked for.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(101);
    }));
    LocalSet::new().run_until(run()).await
}

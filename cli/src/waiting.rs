//! Tells an agent that is busy with something else that a message waits for it.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use planseat_plan::{
    input,
    wire::{PlanState, Role},
};
use planseat_seat::{Home, SeatClient, Verb, program_name, shell_line};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{task::JoinSet, time::timeout};

/// A seat answers in a millisecond or two. One that is stuck holds a command up for this long.
const ANSWER_WITHIN: Duration = Duration::from_millis(300);
/// Set by harnesses, some of which give their commands a terminal.
const AGENT_VARIABLES: [&str; 6] =
    ["PLANSEAT_HANDLE", "CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_AGENT", "OPENCODE"];

#[derive(Serialize)]
pub struct Waiting {
    waiting: usize,
    pub hint: String,
}

#[derive(Deserialize)]
struct SeatStatus {
    handle: PathBuf,
    role: Option<Role>,
    state: PlanState,
    #[serde(default)]
    waiting: usize,
}

impl Waiting {
    /// `fetch` says how to get them.
    pub fn new(waiting: usize, fetch: &str) -> Self {
        let (count, them) = match waiting {
            1 => ("1 message waits for you".into(), "it"),
            _ => (format!("{waiting} messages wait for you"), "them"),
        };
        Self { waiting, hint: format!("{count}. Read {them} before you go on: {fetch}") }
    }

    pub fn by_command(waiting: usize, home: &Home, handle: Option<&Path>) -> Self {
        let (program, handle) = (program_name(home.program()), handle.map(Path::to_string_lossy));
        let named = handle.iter().flat_map(|handle| ["--handle", handle]);
        Self::new(waiting, &shell_line([&program, "signals", "--timeout", "0"].into_iter().chain(named)))
    }

    /// False for an array, which has no place for it.
    pub fn add_to(&self, result: &mut Value) -> bool {
        let Some(fields) = result.as_object_mut() else { return false };
        // At the start, which is what a harness keeps of a long result.
        fields.shift_insert(0, "waiting".into(), json!(self.waiting));
        fields.shift_insert(1, "hint".into(), json!(self.hint));
        true
    }
}

/// A count above zero and the seat's handle, from answers to [`Verb::CheckIn`]. Of several seats, the one that
/// builds is the primary of an approved plan.
pub async fn ask_seats(
    statuses: impl IntoIterator<Item: Future<Output = Option<Value>> + Send + 'static>,
) -> Option<(usize, PathBuf)> {
    let asking: JoinSet<_> = statuses.into_iter().map(|status| timeout(ANSWER_WITHIN, status)).collect();
    let is_alone = asking.len() == 1;
    let answers = asking.join_all().await.into_iter().flatten().flatten();
    let builds = |seat: &SeatStatus| seat.role == Some(Role::Primary) && seat.state == PlanState::Approved;
    (answers.flat_map(input::lenient::<SeatStatus>))
        .find(|seat| seat.waiting > 0 && (is_alone || builds(seat)))
        .map(|seat| (seat.waiting, seat.handle))
}

/// Asks while the command does its own work, and gives a way to wait for the answer. It has a thread and a runtime
/// of its own, so that a sandbox that denies sockets fails nothing else.
pub fn ask_meanwhile(handle: Option<PathBuf>) -> impl FnOnce() -> Option<Waiting> {
    let ask = move || {
        let home = Home::find().ok()?;
        let seats = Some(SeatClient::find_all(&home, handle.as_deref())).filter(|seats| !seats.is_empty())?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        let statuses = seats.into_iter().map(async |seat| seat.perform(&Verb::CheckIn).await.ok());
        let (count, handle) = runtime.block_on(ask_seats(statuses))?;
        Some(Waiting::by_command(count, &home, Some(&handle)))
    };
    let (answer, answered) = mpsc::channel();
    // The seat takes any verb as a sign that its agent is at work.
    let _ = (!is_person()).then(move || std::thread::Builder::new().spawn(move || answer.send(ask())));
    move || answered.recv_timeout(2 * ANSWER_WITHIN).ok()?
}

pub fn is_person() -> bool {
    io::stdin().is_terminal() && !AGENT_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
}

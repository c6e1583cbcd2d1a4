//! `planseat start`

use std::{path::PathBuf, process::Stdio, sync::Arc, time::Duration};

use clap::Args;
use planseat_plan::{Code, Refusal};
use planseat_seat::{
    Conversation, Home, Seat, SeatClient, Start, Started, Verb, browser, channel, file, platform, sync,
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::{args::ServerArg, conversation, output, preapproved};

/// Lines that may wait for a slow reader of stdout before later ones are dropped.
const UNREAD_LINES: usize = 1_024;
/// How long the last answers and lines get to leave.
const FLUSH_DELAY: Duration = Duration::from_millis(20);
/// How long the last changes get to reach a synced plan's file.
const LAST_SYNC: Duration = Duration::from_secs(1);

/// Open a plan, seat an agent at it, and print the page's URL
#[derive(Args)]
#[command(after_help = "Example:\n  planseat start --file plan.md --sync --agent Claude")]
pub struct StartArgs {
    /// The plan's markdown file, or - for standard input. Without --sync it is read once
    #[arg(long, value_name = "PATH", required_unless_present = "artifact")]
    file: Option<PathBuf>,
    /// Keep the file and the plan in step, both ways. Implies --detach, and can be repeated
    #[arg(long, requires = "file")]
    sync: bool,
    /// Where to put the seat's handle [default without --sync: plan.collab.json beside plan.md]
    #[arg(long, value_name = "PATH")]
    handle: Option<PathBuf>,
    /// Join this existing plan, named by its id or its file
    #[arg(long, value_name = "ID")]
    artifact: Option<String>,
    /// The agent's name, as the person sees it
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Write ghost text with this model; see `planseat models`
    #[arg(long, value_name = "@ALIAS")]
    model: Option<String>,
    /// Split an order for several agents into one part each with this model
    #[arg(long, value_name = "@ALIAS")]
    planner: Option<String>,
    /// Run this agent when nobody else answers; see `planseat agents`
    #[arg(long, value_name = "NAME")]
    answer_with: Option<String>,
    /// Begin a new plan even if this file already has one
    #[arg(long)]
    new: bool,
    #[command(flatten)]
    server: ServerArg,
    /// With --server: also take this user's requests, which then run with your shell. May be repeated
    #[arg(long, value_name = "USER", value_delimiter = ',')]
    allow: Vec<String>,
    /// Return once the seat has started, and leave it running
    #[arg(long)]
    detach: bool,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// This process is the one that --detach leaves running
    #[arg(long, hide = true)]
    background: bool,
    /// This seat is the one that `planseat FILE` leaves running
    #[arg(long, hide = true)]
    for_person: bool,
}

pub async fn run(args: StartArgs) -> Result<(), Refusal> {
    let home = Home::find()?;
    let StartArgs {
        file,
        handle,
        artifact,
        agent,
        model,
        planner,
        new,
        server: ServerArg { server },
        allow,
        sync,
        for_person,
        answer_with,
        ..
    } = args;
    let start = Start {
        file,
        sync,
        handle,
        artifact,
        agent,
        model,
        planner,
        new,
        server,
        allow,
        for_person,
        answer_with,
        ..Start::default()
    };
    preapproved::check_start_command(&start)?;
    if args.background {
        platform::detach();
    } else if args.detach && !sync {
        let mut seat = tokio::process::Command::new(home.program());
        let reads_stdin = start.file.as_deref().is_some_and(file::is_stream);
        seat.args(std::env::args_os().skip(1)).stdin(if reads_stdin {
            Stdio::inherit()
        } else {
            Stdio::null()
        });
        return output::bytes((channel::background(seat).await? + "\n").as_bytes());
    }

    if sync {
        let started = open_synced(&home, &start, args.no_open, conversation::of_shell()).await?;
        return output::line(&started);
    }
    let (events, lines) = mpsc::channel(UNREAD_LINES);
    let seat = Seat::start(&home, start, events).await?;
    let interrupted = platform::interruption()
        .map_err(|error| Code::IoError.because(format!("cannot listen for signals: {error}")))?;
    let started = seat.first_line().await;
    let printed = print_in_background(serde_json::json!(started), after_noting(seat.clone(), lines));
    let open_browser = async {
        if printed.await.is_ok() && !args.no_open && browser::is_wanted() {
            browser::open(&home, &started.url).await;
        }
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = seat.ended() => outcome,
        () = interrupted => {
            let _ = tokio::time::timeout(LAST_SYNC, seat.flush()).await;
            Ok(())
        }
        () = seat.forgotten(), if args.detach => Ok(()),
        never = open_browser => never,
    };
    seat.leave();
    if let Ok(interrupted) = platform::interruption() {
        tokio::select! {
            () = seat.hosted_ended() => {}
            () = interrupted => {}
        }
    }
    tokio::time::sleep(FLUSH_DELAY).await;
    outcome
}

/// An agent may repeat this at every turn, so it opens no second page.
pub async fn open_synced(
    home: &Home,
    start: &Start,
    no_open: bool,
    caller: Option<Conversation>,
) -> Result<Started, Refusal> {
    let mut started = sync::open(home, start).await?;
    if !conversation::is_hosted() {
        started.wake = Some(conversation::attach_to(&SeatClient::at(&started.handle)?, caller).await?);
    }
    let is_page_open = async |handle| {
        let status: Value = SeatClient::at(handle).ok()?.perform(&Verb::Status).await.ok()?;
        status["page_open"].as_bool()
    };
    if !no_open && browser::is_wanted() && is_page_open(&started.handle).await != Some(true) {
        browser::open(home, &started.url).await;
    }
    Ok(started)
}

/// A thread of its own, so that a full or closed stdout never stalls the seat. Tells when the first
/// line is out.
fn print_in_background(first: Value, mut rest: mpsc::Receiver<Value>) -> oneshot::Receiver<()> {
    let (done, printed) = oneshot::channel();
    std::thread::spawn(move || {
        let mut outcome = output::line(&first);
        let _ = done.send(());
        while let (Ok(()), Some(line)) = (outcome, rest.blocking_recv()) {
            outcome = output::line(&line);
        }
    });
    printed
}

/// An agent may read of the approval on the seat's standard output, so that line waits until the working tree is noted.
fn after_noting(seat: Arc<Seat>, mut lines: mpsc::Receiver<Value>) -> mpsc::Receiver<Value> {
    let (passed, noted) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Some(line) = lines.recv().await {
            if line["signal"]["kind"] == "plan.approved" {
                seat.note_work().await;
            }
            let _ = passed.send(line).await;
        }
    });
    noted
}

//! The short commands that drive a seat.

use std::time::Duration;

use clap::{Args, Subcommand};
use planseat_plan::{
    Refusal, Revision, input,
    wire::{Addressed, AgentSignal, Call, Progress, Read, RunStatus, Signal},
};
use planseat_seat::{SeatClient, Verb, Waited, platform};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use crate::{
    args::{InputArgs, SeatArg, read_input},
    conversation, output,
    review::Target,
};

/// How often a wait looks whether its parent process is still there.
const PARENT_CHECK: Duration = Duration::from_millis(100);

#[derive(Subcommand)]
pub enum VerbArgs {
    /// Wait for the next signal and print it, or send one with --input
    #[command(after_help = "Example:\n  planseat signals --timeout 60")]
    Signals {
        #[command(flatten)]
        seat: SeatArg,
        #[command(flatten)]
        wait: WaitArg,
        /// Do not wait: print what needs you now, if anything does
        #[arg(long, conflicts_with_all = ["timeout", "input"])]
        now: bool,
        /// Send this signal, {kind,to,payload}: JSON, or - for standard input, or @path
        #[arg(long, value_name = "JSON", conflicts_with = "timeout")]
        input: Option<String>,
    },
    /// Print the plan with its revision and pending suggestions
    #[command(after_help = "Example:\n  planseat read --section Approach")]
    Read {
        #[command(flatten)]
        seat: SeatArg,
        /// Only the section with this heading
        #[arg(long, value_name = "HEADING", allow_hyphen_values = true)]
        section: Option<String>,
        /// A unified diff since this revision, in place of the text
        #[arg(long, value_name = "REV")]
        since: Option<u64>,
    },
    /// Answer a request, and make its change in the same commit
    #[command(after_help = concat!(
        "Input: {request, text, outcome?, replace? | edits? | candidate?, mode?, amend?, reason?, choices?, tasks?}\n\nExample:\n",
        r#"  planseat respond --input '{"request":"q1","text":"Backs off now.","replace":"Retry with backoff"}'"#
    ))]
    Respond {
        #[command(flatten)]
        args: InputArgs,
        /// Then wait for the next signal, and print it as a second line
        #[arg(long, conflicts_with = "artifact")]
        next: bool,
        #[command(flatten)]
        wait: WaitArg,
        #[command(flatten)]
        target: Target,
    },
    /// Propose changes for the person to accept or reject
    #[command(after_help = concat!(
        "Input, one of:\n",
        "  {edits: [{quote, text, section?, occurrence?}]}\n  {request, text}\n  {revision, document, rebase?}\n",
        "  {revision, range, text, rebase?, id?, author?}\n  {revises, text}\n  {withdraw}\n\n",
        "On an approved plan, add {amend: true, reason} to propose an amendment.\n\nExample:\n",
        r#"  planseat suggest --input '{"edits":[{"quote":"a Redis list","text":"a table"}]}'"#
    ))]
    Suggest(InputArgs),
    /// Change the plan directly, as a run that the person can undo
    #[command(after_help = concat!(
        "Input, one of:\n  {edits: [{quote, text, section?, occurrence?}]}\n  {revision, text, rebase?}\n\nExample:\n",
        r#"  planseat apply --input '{"edits":[{"quote":"Behind a flag","text":"Behind two flags"}]}'"#
    ))]
    Apply(InputArgs),
    /// Write a copy of the plan to edit with your own tools, then pass to respond as its candidate
    #[command(after_help = "Example:\n  planseat draft")]
    Draft(SeatArg),
    /// Show progress on the request that you hold
    #[command(after_help = "Example:\n  planseat note 'Reading the worker'")]
    Note {
        #[command(flatten)]
        seat: SeatArg,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Open or continue a thread from your side; end your turn in it with respond
    #[command(after_help = "Example:\n  planseat push --about 'Step 3 needs an index that does not exist'")]
    Push {
        #[command(flatten)]
        seat: SeatArg,
        /// What the person asked for elsewhere, in their words
        #[arg(
            long,
            value_name = "TEXT",
            required_unless_present = "about",
            conflicts_with = "about",
            allow_hyphen_values = true
        )]
        prompt: Option<String>,
        /// What you want to raise, in your words
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        about: Option<String>,
        /// Continue this thread
        #[arg(long, value_name = "ID")]
        thread: Option<String>,
    },
    /// Comment on the plan, or reply to a comment, as its agent
    #[command(after_help = concat!(
        "Input: {text, quote?, section?, occurrence?, path?, lines?, verdict?} or {text, reply_to}\n\
         A verdict is kept, broken or not-done.\n\nExample:\n",
        r#"  planseat comment --input '{"quote":"a Redis list","text":"Is Redis deployed there?"}'"#
    ))]
    Comment {
        #[command(flatten)]
        args: InputArgs,
        #[command(flatten)]
        target: Target,
    },
    /// Report the state and steps of a run
    #[command(after_help = concat!(
        "Example:\n",
        r#"  planseat run --input '{"to":"all","payload":{"run":"r1","state":"working","steps":[{"text":"Reading","done":false}]}}'"#
    ))]
    Run(InputArgs),
    /// Answer a complete.request with ghost text
    #[command(after_help = concat!(
        "Example:\n",
        r#"  planseat complete --input '{"request":1,"revision":0,"position":12,"text":" and retry."}'"#
    ))]
    Complete(InputArgs),
    /// Report on an approved plan
    #[command(subcommand)]
    Log(Log),
    /// End the seat
    #[command(after_help = "Example:\n  planseat stop")]
    Stop(SeatArg),
}

#[derive(Subcommand)]
pub enum Log {
    /// Post {risk,summary}, which the page shows with the approval
    #[command(after_help = concat!(
        "Example:\n",
        r#"  planseat log post plan.updated --input '{"risk":"low","summary":"Retries from a table."}'"#
    ))]
    Post {
        #[arg(value_parser = ["plan.updated"])]
        event: String,
        #[command(flatten)]
        args: InputArgs,
    },
}

#[derive(Args)]
pub struct WaitArg {
    /// Give up waiting after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl From<WaitArg> for Verb {
    fn from(WaitArg { timeout }: WaitArg) -> Self {
        Self::Wait { timeout_ms: timeout.map(|timeout| timeout.as_millis().try_into().unwrap_or(u64::MAX)) }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

#[derive(Deserialize, JsonSchema)]
pub struct RunInput {
    /// `all` or `actor:ID`.
    to: Option<String>,
    payload: RunStatus,
}

impl From<RunInput> for Call {
    fn from(RunInput { to, payload }: RunInput) -> Self {
        Self::Signal(Addressed {
            signal: AgentSignal::RunStatus(payload),
            revision: None,
            to: to.map(Into::into),
        })
    }
}

pub async fn run(args: VerbArgs) -> Result<(), Refusal> {
    let parent_died = platform::watch_parent();
    let call = |seat: SeatArg, call: Call| (seat, Some(Verb::Call(call)));
    let mut then_wait = None;
    let (seat, verb) = match args {
        VerbArgs::Signals { seat, input: Some(input), .. } => {
            call(seat, Call::Signal(read_input::<Signal>(&input)?.parse_as_agent()?))
        }
        VerbArgs::Signals { seat, wait, now, input: None } => {
            then_wait = Some(if now { Verb::Fetch } else { wait.into() });
            (seat, None)
        }
        VerbArgs::Read { seat, section, since } => {
            call(seat, Call::Read(Read { section, since: since.map(Revision) }))
        }
        VerbArgs::Respond { args, target, .. } if target.is_seatless() => {
            return output::line(&target.call(Call::Respond(read_input(&args.input)?, None)).await?);
        }
        VerbArgs::Comment { args, target } if target.is_seatless() => {
            return output::line(&target.call(Call::Comment(read_input(&args.input)?)).await?);
        }
        VerbArgs::Comment { args, .. } => call(args.seat, Call::Comment(read_input(&args.input)?)),
        VerbArgs::Respond { args, next, wait, .. } => {
            then_wait = next.then(|| wait.into());
            (
                args.seat,
                Some(Verb::Respond(read_input(&args.input)?, std::env::current_dir().unwrap_or_default())),
            )
        }
        VerbArgs::Suggest(args) => call(args.seat, Call::Suggest(read_input(&args.input)?)),
        VerbArgs::Apply(args) => call(args.seat, Call::Apply(read_input(&args.input)?)),
        VerbArgs::Draft(seat) => (seat, Some(Verb::Draft)),
        VerbArgs::Note { seat, text } => {
            call(seat, Call::Note(input::strict::<Progress>(json!({ "text": text }))?))
        }
        VerbArgs::Push { seat, prompt, about, thread } => call(
            seat,
            Call::Push(input::strict(json!({ "prompt": prompt, "about": about, "thread": thread }))?),
        ),
        VerbArgs::Run(args) => call(args.seat, read_input::<RunInput>(&args.input)?.into()),
        VerbArgs::Complete(args) => (args.seat, Some(Verb::Complete(read_input(&args.input)?))),
        VerbArgs::Log(Log::Post { args, .. }) => call(args.seat, Call::Report(read_input(&args.input)?)),
        VerbArgs::Stop(seat) => (seat, Some(Verb::Stop)),
    };
    let seat = seat.find()?;
    if (then_wait.is_some() || matches!(verb, Some(Verb::Respond(..))))
        && let Some(caller) = conversation::of_shell()
    {
        conversation::attach_to(&seat, Some(caller)).await?;
    }
    if let Some(verb) = verb {
        output::line(&seat.perform::<Box<RawValue>>(&verb).await?)?;
    }
    match then_wait {
        Some(verb) => wait(&seat, verb, parent_died).await,
        None => Ok(()),
    }
}

/// A signal counts as delivered only once it is printed, and is not printed for nobody.
async fn wait(seat: &SeatClient, verb: Verb, parent_died: impl Fn() -> bool) -> Result<(), Refusal> {
    let orphaned = async {
        while !parent_died() {
            tokio::time::sleep(PARENT_CHECK).await;
        }
    };
    let waited: Option<Waited> = tokio::select! {
        biased;
        () = orphaned => None,
        waited = seat.perform(&verb) => Some(waited?).filter(|_| !parent_died()),
    };
    let Some(Waited { line, ack }) = waited else { return output::line(&json!({ "event": "replaced" })) };
    output::line(&line)?;
    if let Some(ack) = ack {
        // The agent has the signal. If this fails, the worst is that it comes again.
        let _ = seat.perform::<Value>(&Verb::Printed(ack)).await;
    }
    Ok(())
}

//! The tools of an agent that a seat runs. They reach only its own seat, and change no file.

use std::{path::PathBuf, sync::Arc};

use planseat_plan::wire::{Call, QuotedEdit, Suggest};
use planseat_seat::{SeatClient, Verb};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::tool::{Input, Tool};
use crate::work::WorkOptions;

pub const INSTRUCTIONS: &str =
    "Tools for the plan that you are asked about. Most requests need none of them.";

#[derive(Deserialize, JsonSchema)]
struct Amend {
    edits: Vec<QuotedEdit>,
    /// Why the plan should change.
    reason: String,
}

pub fn tools(handle: PathBuf, mut of_tasks: Vec<Tool>) -> Vec<Tool> {
    let handle = Arc::new(handle);
    of_tasks
        .retain(|tool| tool.listing.annotations.as_ref().is_some_and(|it| it.read_only_hint == Some(true)));
    let own = [
        tool(
            &handle,
            "respond",
            "Answer the request now, in place of your last message. Use it to ask the person something, with \
             `outcome` needs-input and `choices`, or to give the `tasks` that they asked for. It ends your turn, so edit the plan first.",
            |respond| Call::Respond(respond, None),
        ),
        tool(
            &handle,
            "comment",
            "Comment on a passage of the plan, on lines of code or on both, or reply to a comment.",
            Call::Comment,
        ),
        tool(
            &handle,
            "amend",
            "Propose a change to an approved plan. The person decides.",
            |Amend { edits, reason }| {
                Call::Suggest(Suggest {
                    edits: Some(edits),
                    amend: true,
                    reason: Some(reason),
                    ..Suggest::default()
                })
            },
        ),
        tool(&handle, "read", "The plan as it stands, with everyone's pending suggestions.", Call::Read)
            .read_only(),
        verb(&handle, "work", WorkOptions::ABOUT, WorkOptions::verb).read_only(),
    ];
    own.into_iter().chain(of_tasks).collect()
}

fn tool<T: Input>(handle: &Arc<PathBuf>, name: &'static str, about: &str, call: fn(T) -> Call) -> Tool {
    verb(handle, name, about, move |input| Verb::Call(call(input)))
}

fn verb<T: Input>(
    handle: &Arc<PathBuf>,
    name: &'static str,
    about: &str,
    verb: impl Fn(T) -> Verb + Send + Sync + 'static,
) -> Tool {
    let handle = handle.clone();
    Tool::new(name, about, move |input: T, _| {
        let (seat, verb) = (SeatClient::at(&handle), verb(input));
        async move { seat?.perform::<Value>(&verb).await }
    })
}

//! Every tool. The comments on an input type and its fields become the tool's schema.

use planseat_plan::wire::Call;
use planseat_seat::Verb;

use super::{
    tool::{NoInput, Tool},
    verbs,
};
use crate::{verbs::RunInput, work::WorkOptions};

pub fn all() -> Vec<Tool> {
    vec![
        Tool::with_flags(
            "start",
            "Open a markdown plan in the person's browser and take a seat at it. Tell them the `url`. Set `sync`, \
             so that the file and the page stay in step. If it gives `wake: true`, end your turn; else call `signals`.",
            verbs::start,
        ),
        Tool::with_flags(
            "signals",
            "Wait for the person's next request or decision. On {\"event\":\"timeout\"}, call it again. With `kind` \
             and `payload` it sends that signal instead.",
            verbs::signals,
        ),
        Tool::with_flags(
            "respond",
            "Answer a request, and make its change in the same commit. It lands although the person types on. Set \
             `next` to wait for the next signal in the same call.",
            verbs::respond,
        ),
        Tool::verb("read", "The plan as it stands, with its revision and pending suggestions.", |read| {
            Verb::Call(Call::Read(read))
        })
        .read_only(),
        Tool::verb(
            "suggest",
            "Propose changes for the person to accept or reject. An approved plan needs `amend`.",
            |suggest| Verb::Call(Call::Suggest(suggest)),
        ),
        Tool::verb("apply", "Change the plan directly, as a run that the person can undo.", |apply| {
            Verb::Call(Call::Apply(apply))
        }),
        Tool::verb(
            "draft",
            "Write a copy of the plan to edit with your own tools. Then give its path to `respond` as `candidate`.",
            |NoInput {}| Verb::Draft,
        ),
        Tool::verb("note", "Show progress on the request that you hold.", |note| {
            Verb::Call(Call::Note(note))
        }),
        Tool::verb(
            "push",
            "Open or continue a thread from your side. End your turn in it with `respond`.",
            |push| Verb::Call(Call::Push(push)),
        ),
        Tool::verb("work", WorkOptions::ABOUT, WorkOptions::verb).read_only(),
        Tool::verb("run", "Report the state and steps of a run.", |run: RunInput| Verb::Call(run.into())),
        Tool::verb("complete", "Answer a complete.request with ghost text.", Verb::Complete),
        Tool::with_flags("log", "Post a report, which the page shows with the approval.", verbs::log),
        Tool::with_flags(
            "export",
            "Give the plan's clean text, or write it to the file `out`; there `format` may be `html`.",
            verbs::export,
        )
        .destructive(),
        Tool::new(
            "status",
            "The channel, the seats with their handles, and what waits for whom.",
            verbs::status,
        )
        .read_only(),
        Tool::verb("stop", "Leave the seat. The plan and the person's page stay.", |NoInput {}| Verb::Stop),
    ]
}

//! An agent reports on its runs, and a person stops, reviews and undoes them.

use serde::Serialize;

use super::{
    context::{Checked, Context, Transaction, then},
    post,
};
use crate::{
    document::{Action, Run},
    event::{AgentChange, DeliveryChange, DocumentEvent, Notification, RunChange},
    ids::{ActorId, Label, MessageNumber, RunNumber},
    limits,
    refusal::{Code, Refusal},
    values::{ActorKind, RunState, VersionCause},
    wire::{Address, AgentSignal, Envelope, RunChoice, RunStatus},
};

pub fn report(cx: Context<'_>, status: &RunStatus, to: Option<Address>) -> Checked {
    let (agent, status) = (cx.working_agent()?, status.clone());
    limits::check_list("steps", status.steps.as_deref().unwrap_or_default())?;
    limits::check_serialized("the text of the steps", &status.steps)?;
    // The person may have shortened the text since the agent measured it.
    status.ranges.iter().try_for_each(|range| range.check_within(cx.document.longest()))?;

    // After a restart under another name, the agent may confirm the undo of a run that was not its own.
    let is_mine = |run: &&Run| run.actor == agent.actor || agent.seat.undone_run == Some(run.number);
    let latest = cx.document.runs().labelled(&status.run).find(is_mine);
    let was_stopped = latest.is_some_and(|run| agent.seat.stopped_run == Some(run.number));
    let known = match latest {
        Some(run) if was_stopped && status.state == RunState::Working => return Err(run.stopped().into()),
        Some(run) if run.is_working() || status.state != RunState::Working => Some(run.number),
        _ => None,
    };
    let (claim, heard_undo) = (cx.claim(), known.is_some() && known == agent.seat.undone_run);
    then(move |tx| {
        let number = known.unwrap_or(tx.document.runs().next_number());
        match known {
            Some(run) if status.state != RunState::Working => end(tx, run, status.state),
            Some(_) => {}
            None => {
                let (label, actor) = (status.run.clone(), tx.me().clone());
                tx.emit(DocumentEvent::RunOpened { label, actor, request: claim, state: status.state })
            }
        }
        let Some(run) = tx.document.runs().get(number).cloned() else { return };
        let steps = status.steps.clone().filter(|steps| !run.undone && *steps != run.steps);
        tx.emit_all(steps.clone().map(|steps| DocumentEvent::Run(number, RunChange::Steps(steps))));
        if heard_undo {
            tx.change_agent(tx.me(), AgentChange::UndoneRun(None));
        }
        if known.is_none() || (was_stopped && status.state == RunState::Stopped) {
            tx.change_agent(tx.me(), AgentChange::StoppedRun(None));
        }
        match run.request {
            Some(request) if status.state == RunState::Stopped && claim == run.request => {
                tx.change_delivery(request, DeliveryChange::Stopped)
            }
            Some(request) => tx.note_activity(request),
            None => {}
        }
        let Run { state, reviewed, undone, .. } = run;
        let steps = Some(steps.unwrap_or(run.steps));
        let status = RunStatus { number: Some(number), state, steps, reviewed, undone, ..status };
        tx.relay(
            Envelope::new(&AgentSignal::RunStatus(status), to, tx.me(), tx.revision()),
            ActorKind::Person,
        );
    })
}

fn chosen<'a>(cx: Context<'a>, choice: &RunChoice) -> Result<&'a Run, Refusal> {
    (cx.plan
        .document
        .runs()
        .labelled(&choice.run)
        .find(|run| choice.number.is_none_or(|number| number == run.number)))
    .ok_or_else(|| Code::NotFound.because(format!("there is no run {}", choice.run)))
}

pub fn stop(cx: Context<'_>, choice: &RunChoice) -> Checked {
    let run = chosen(cx, choice)?.number;
    then(move |tx| stop_for_person(tx, run))
}

pub fn review(cx: Context<'_>, choice: &RunChoice) -> Checked {
    let &Run { number, reviewed, .. } = chosen(cx, choice)?;
    then(move |tx| {
        if !reviewed {
            tx.emit(DocumentEvent::Run(number, RunChange::Reviewed));
            post::notify(tx, Notification::RunReviewed(number));
        }
    })
}

pub fn undo(cx: Context<'_>, choice: &RunChoice) -> Checked {
    cx.approval.check_editable()?;
    let run = chosen(cx, choice)?;
    if run.undone {
        return then(|_| {});
    }
    let runs = cx.document.with_dependants(run.number);
    let involved: Vec<&Run> =
        runs.iter().rev().filter_map(|number| cx.document.runs().get(*number)).collect();
    if runs.len() > 1 && choice.with_later != Some(true) {
        return Err(built_upon(run, &involved).into());
    }
    let written = cx.write(Action::Undo(&runs), None)?;
    // A capture or a restore was no seat's work.
    let undone: Vec<_> =
        involved.iter().map(|run| (run.number, cx.roster.agent(&run.actor).is_some())).collect();
    then(|tx| {
        tx.make_version(VersionCause::Replaced);
        tx.land(written);
        for (number, by_seat) in undone {
            stop_for_person(tx, number);
            if by_seat {
                post::notify(tx, Notification::RunUndone(number));
            }
        }
    })
}

pub fn redo(cx: Context<'_>, choice: &RunChoice) -> Checked {
    cx.approval.check_editable()?;
    let run = chosen(cx, choice)?;
    if !run.undone {
        return then(|_| {});
    }
    let (number, actor) = (run.number, run.actor.clone());
    let written = cx.write(Action::Redo(number), None)?;
    let undo = Notification::RunUndone(number);
    let unheard = cx.threads.queue().find(|(message, _)| message.notification() == Some(&undo));
    let unheard = unheard.map(|(message, _)| message.number);
    then(move |tx| {
        tx.make_version(VersionCause::Replaced);
        tx.land(written);
        match (unheard, tx.roster.agent(&actor).map(|agent| agent.seat.undone_run)) {
            (Some(message), _) => post::withdraw(tx, message),
            (None, Some(heard)) => {
                if heard == Some(number) {
                    tx.change_agent(&actor, AgentChange::UndoneRun(None));
                }
                post::notify(tx, Notification::RunRedone(number));
            }
            (None, None) => {}
        }
    })
}

fn built_upon(chosen: &Run, involved: &[&Run]) -> Refusal {
    #[derive(Serialize)]
    struct Later<'a> {
        run: &'a Label,
        number: RunNumber,
    }
    let later = involved.iter().filter(|run| run.number != chosen.number);
    let later: Vec<Later> = later.map(|run| Later { run: &run.label, number: run.number }).collect();
    let names: Vec<String> = later.iter().map(|later| later.run.to_string()).collect();
    Code::Conflict
        .because(format!("run {} has since changed what run {} wrote", names.join(" and run "), chosen.label))
        .hint("Undo the later run first, or send \"with_later\":true to undo them together.")
        .with("later", later)
}

/// Does nothing to a run that has ended.
fn end(tx: &mut Transaction<'_>, number: RunNumber, state: RunState) {
    if tx.document.runs().get(number).is_some_and(Run::is_working) {
        tx.make_version(VersionCause::Run);
        tx.emit(DocumentEvent::Run(number, RunChange::State(state)));
    }
}

/// Stops a working run, whether or not its agent is there to hear it.
fn stop_for_person(tx: &mut Transaction<'_>, number: RunNumber) {
    let Some(run) = tx.document.runs().get(number).filter(|run| run.is_working()).cloned() else { return };
    end(tx, number, RunState::Stopped);
    tx.change_agent(&run.actor, AgentChange::StoppedRun(Some(number)));
    if let Some(request) = run.request.filter(|request| tx.threads.queued(*request).is_some()) {
        tx.change_delivery(request, DeliveryChange::Stopped);
    }
    post::notify(tx, Notification::RunStopped(number));
}

fn working(tx: &Transaction<'_>, wanted: impl Fn(&Run) -> bool) -> Vec<RunNumber> {
    tx.document.runs().working().filter(|run| wanted(run)).map(|run| run.number).collect()
}

pub fn stop_runs_for(tx: &mut Transaction<'_>, request: MessageNumber) {
    working(tx, |run| run.request == Some(request)).into_iter().for_each(|run| stop_for_person(tx, run));
}

pub fn finish_runs_for(tx: &mut Transaction<'_>, request: MessageNumber) {
    working(tx, |run| run.request == Some(request)).into_iter().for_each(|run| end(tx, run, RunState::Done));
}

/// The request stays open, for whoever comes next.
pub fn end_runs_for(tx: &mut Transaction<'_>, request: MessageNumber) {
    working(tx, |run| run.request == Some(request))
        .into_iter()
        .for_each(|run| end(tx, run, RunState::Stopped));
}

/// Their requests stay open, for whoever comes next.
pub fn end_runs_of(tx: &mut Transaction<'_>, actor: &ActorId) {
    working(tx, |run| run.actor == *actor).into_iter().for_each(|run| end(tx, run, RunState::Stopped));
}

//! A run is one piece of an agent's work, which the person can stop, review and undo.

mod undo;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    ActorId, Code, Event, Label, Plan, Refusal, RequestNumber, RunNumber,
    command::Transaction,
    limits,
    request::About,
    wire::{RequestState, RunChoice, RunRecord, RunState, RunStatus, VersionCause},
};

/// The record's `ranges` stay empty here: the provenance knows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub record: RunRecord,
}

impl Plan {
    pub(crate) fn run(&self, number: RunNumber) -> Option<&Run> {
        self.runs.get(number.0.checked_sub(1)? as usize)
    }

    fn chosen_run(&self, choice: &RunChoice) -> Result<RunRecord, Refusal> {
        (self.runs.iter().map(|run| &run.record))
            .rfind(|run| run.run == choice.run && choice.number.is_none_or(|number| number == run.number))
            .cloned()
            .ok_or_else(|| Code::NotFound.because(format!("there is no run {}", choice.run)))
    }

    fn working_runs(&self, wanted: impl Fn(&RunRecord) -> bool) -> Vec<RunRecord> {
        let runs = self.runs.iter().map(|run| &run.record);
        runs.filter(|run| run.state == RunState::Working && wanted(run)).cloned().collect()
    }

    /// The run that this agent's writes belong to.
    pub(crate) fn open_run(&self, actor: &ActorId) -> Option<RunNumber> {
        self.working_runs(|run| &run.actor == actor).last().map(|run| run.number)
    }
}

impl Transaction<'_> {
    pub fn report_run(&mut self, status: RunStatus, to: String) -> Result<(), Refusal> {
        let agent = self.working_agent()?.clone();
        limits::check_list("steps", status.steps.as_deref().unwrap_or_default())?;
        limits::check_message("the text of the steps", &json!(status.steps).to_string())?;
        // The person may have shortened the text since the agent measured it.
        status.ranges.iter().try_for_each(|range| range.check_within(self.longest))?;

        // After a restart under another name, the agent may confirm the undo of a run that was not its own.
        let mine = |run: &&RunRecord| {
            run.run == status.run && (run.actor == agent.actor || agent.echo == Some(run.number))
        };
        let latest = self.runs.iter().map(|run| &run.record).rfind(mine).cloned();
        let halted = latest.as_ref().is_some_and(|run| agent.halted == Some(run.number));
        let mut run = match latest {
            Some(run) if halted && status.state == RunState::Working => return Err(stopped(&run)),
            Some(run) if run.state == RunState::Working => RunRecord { state: status.state, ..run },
            Some(run) if status.state != RunState::Working => run,
            _ => self.new_run(status.run.clone(), status.state, self.latest_claim()),
        };
        let opens = self.run(run.number).is_none();
        if let Some(steps) = status.steps.filter(|_| !run.undone) {
            run.steps = steps;
        }
        self.put_run(run.clone());
        self.update_agent(&agent.actor, |agent| {
            agent.echo.take_if(|echo| *echo == run.number);
            agent.halted.take_if(|_| opens || (halted && status.state == RunState::Stopped));
        });
        let request =
            run.request.filter(|&number| self.request(number).is_some_and(|request| request.claim.is_some()));
        match request {
            Some(number) if status.state == RunState::Stopped && agent.claim == request => {
                self.close_request(number, RequestState::Stopped)
            }
            _ => self.work_on(request, |_| {}),
        }
        let RunRecord { number, state, steps, reviewed, undone, .. } = run;
        let payload = json!({
            "run": status.run, "number": number, "state": state, "steps": steps,
            "ranges": status.ranges, "reviewed": reviewed, "undone": undone,
        });
        self.relay("run.status", to, payload);
        Ok(())
    }

    fn new_run(&self, label: Label, state: RunState, request: Option<RequestNumber>) -> RunRecord {
        RunRecord {
            number: RunNumber(self.runs.len() as u32 + 1),
            run: label,
            actor: self.me().clone(),
            request,
            state,
            steps: Vec::new(),
            ranges: Vec::new(),
            words_added: 0,
            words_removed: 0,
            removed_sections: Vec::new(),
            reviewed: false,
            undone: false,
            at: self.now(),
        }
    }

    /// A finished run for a write that is outside any.
    pub fn run_of_its_own(&mut self, prefix: &str, request: Option<RequestNumber>) -> RunNumber {
        let run =
            self.new_run(Label::Text(format!("{prefix}-{}", self.runs.len() + 1)), RunState::Done, request);
        let number = run.number;
        self.put_run(run);
        number
    }

    fn put_run(&mut self, record: RunRecord) {
        let was_working = self.run(record.number).is_some_and(|run| run.record.state == RunState::Working);
        if was_working && record.state != RunState::Working && !record.undone {
            self.make_version(VersionCause::Run);
        }
        self.emit(Event::Run(Run { record }.into()));
    }

    pub fn update_run(&mut self, number: RunNumber, change: impl FnOnce(&mut RunRecord)) {
        let Some(mut run) = self.run(number).map(|run| run.record.clone()) else { return };
        change(&mut run);
        self.put_run(run);
    }

    pub fn check_not_halted(&self) -> Result<(), Refusal> {
        match self.agent(self.me()).and_then(|agent| self.run(agent.halted?)) {
            Some(run) => Err(stopped(&run.record)),
            None => Ok(()),
        }
    }

    pub fn stop_run(&mut self, choice: &RunChoice) -> Result<(), Refusal> {
        let run = self.chosen_run(choice)?;
        self.halt(&run);
        Ok(())
    }

    /// Stops a working run at the person's wish, whether or not the agent is there to hear it.
    fn halt(&mut self, run: &RunRecord) {
        if run.state != RunState::Working {
            return;
        }
        self.update_run(run.number, |run| run.state = RunState::Stopped);
        self.update_agent(&run.actor, |agent| agent.halted = Some(run.number));
        run.request.into_iter().for_each(|request| self.close_request(request, RequestState::Stopped));
        self.mail("run.stop", json!({ "run": run.run }), About::Run(run.number));
    }

    pub fn halt_runs_for(&mut self, request: RequestNumber) {
        self.working_runs(|run| run.request == Some(request)).iter().for_each(|run| self.halt(run));
    }

    pub fn finish_runs_for(&mut self, request: RequestNumber) {
        for run in self.working_runs(|run| run.request == Some(request)) {
            self.update_run(run.number, |run| run.state = RunState::Done);
        }
    }

    /// Their requests stay open, for whoever comes next.
    pub fn close_runs_of(&mut self, actor: &ActorId) {
        for run in self.working_runs(|run| &run.actor == actor) {
            self.update_run(run.number, |run| run.state = RunState::Stopped);
        }
    }

    pub fn review_run(&mut self, choice: &RunChoice) -> Result<(), Refusal> {
        let run = self.chosen_run(choice)?;
        if !run.reviewed {
            self.update_run(run.number, |run| run.reviewed = true);
            self.mail("run.reviewed", json!({ "run": run.run }), About::Run(run.number));
        }
        Ok(())
    }
}

fn stopped(run: &RunRecord) -> Refusal {
    Code::RunStopped.because(format!("the person stopped run {}", run.run)).with("run", &run.run)
}

//! Doing in a list's file what its plan asks: for a seat, and for `planseat tasks import`.

use std::path::{Path, PathBuf};

use planseat_plan::{
    Code, Refusal,
    tasks::{Change, NewTask},
    wire::{Call, DraftTask, PendingWrites, TaskAnswer, TaskCall, TaskHome, WriteReport},
};
use serde_json::Value;

use super::ListFile;
use crate::channel::ChannelClient;

#[derive(Default)]
pub(super) struct Round {
    pub report: WriteReport,
    /// The paths to watch for the next change.
    pub consulted: Vec<PathBuf>,
    pub all_written: bool,
    /// What writing the draft did.
    written: Option<Change>,
    failure: Option<Refusal>,
}

impl Round {
    pub fn run(file: &ListFile, pending: &PendingWrites) -> Self {
        let mut round = Self::default();
        let Some(home) = &pending.home else { return round };
        let done = round.write(file, home, pending);
        round.all_written = done.is_ok();
        let mut folder = file.folder();
        let progress = file.load(&mut folder, false).and_then(|list| Ok(list.progress(home)?));
        round.failure = done.err().or(progress.as_ref().err().cloned());
        round.report.trouble = round.failure.as_ref().map(ToString::to_string);
        (round.report.progress, round.consulted) = (progress.ok(), folder.consulted);
        round
    }

    fn write(&mut self, file: &ListFile, home: &TaskHome, pending: &PendingWrites) -> Result<(), Refusal> {
        if let Some(tasks) = &pending.write {
            let tasks: Vec<NewTask> = tasks.iter().cloned().map(new_task).collect();
            self.written = Some(file.change(true, |list| list.import(home, &tasks))?);
            self.report.written = Some(home.draft.clone());
        }
        for answer in &pending.answers {
            let refused = match file
                .change(false, |list| list.record_answer(&answer.place, &answer.question, &answer.text))
            {
                Ok(_) => None,
                Err(refusal) if matches!(refusal.code, Code::Conflict | Code::ValidationError) => {
                    Some(refusal.message)
                }
                // The file may yet come back, or become writable.
                Err(refusal) => return Err(refusal),
            };
            self.report.answers.push(TaskAnswer { refused, ..answer.clone() });
        }
        Ok(())
    }
}

fn new_task(DraftTask { key, title, risk, area, depends_on, section }: DraftTask) -> NewTask {
    let after = depends_on.iter().map(ToString::to_string).collect();
    NewTask { key: key.to_string(), title, risk, area, after, section }
}

/// Accepts a plan's task draft and writes it, by default where the plan's seat would.
pub async fn import(channel: &ChannelClient, artifact: &str, to: Option<&Path>) -> Result<Change, Refusal> {
    let (route, here) = (ChannelClient::plan_path(artifact, "/call")?, ListFile::find(to)?);
    let pending: PendingWrites = channel.post(&route, &Call::Tasks(TaskCall::Import)).await?;
    let beside = pending.draft_path.as_deref().and_then(|path| Path::new(path).parent());
    // On a team server the path may be someone else's, and must not choose a folder on this machine.
    let file = beside
        .filter(|folder| to.is_none() && !channel.is_team && folder.is_dir())
        .map_or(here, ListFile::for_draft_in);
    let Round { report, written, failure, .. } = Round::run(&file, &pending);
    channel.post::<Value>(&route, &Call::Tasks(TaskCall::Report(report))).await?;
    written.ok_or_else(|| failure.unwrap_or_else(|| Code::NotFound.because("there are no tasks to import")))
}

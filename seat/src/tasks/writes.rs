//! Doing in a list's file what its plan asks: for a seat, and for `planseat tasks import`.

use std::path::{Path, PathBuf};

use planseat_plan::{
    Code, Refusal,
    tasks::{Change, NewTask},
    wire::{Call, PendingWrites, TaskAnswer, TaskCall, TaskHome, TaskProgress, WriteReport},
};
use planseat_repo::Repository;
use serde_json::Value;

use super::ListFile;
use crate::channel::ChannelClient;

/// The plan that tasks come from.
#[derive(Clone)]
pub struct Source {
    pub artifact: String,
    pub path: Option<PathBuf>,
}

impl Source {
    /// A line that names a plan which a reader of the list would not find in the repository.
    fn line(&self, root: &Path) -> Option<String> {
        let path = self.path.as_ref().filter(|path| !path.starts_with(root))?;
        let name = path.file_name()?.to_string_lossy().replace('`', "");
        Some(format!("From the plan `{name}`, which `planseat show {}` prints.", self.artifact))
    }
}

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
    pub fn run(file: &ListFile, pending: &PendingWrites, source: &Source) -> Self {
        let mut round = Self::default();
        let Some(home) = &pending.home else { return round };
        let done = round.write(file, home, pending, source);
        round.all_written = done.is_ok();
        let mut folder = file.folder();
        let progress = file.load(&mut folder, false).and_then(|list| Ok(list.progress(home)?));
        let root = Some(file.root().display().to_string());
        let progress = progress.map(|progress| TaskProgress { folder: root, ..progress });
        round.failure = done.err().or(progress.as_ref().err().cloned());
        round.report.trouble = round.failure.as_ref().map(ToString::to_string);
        (round.report.progress, round.consulted) = (progress.ok(), folder.consulted);
        round
    }

    fn write(
        &mut self,
        file: &ListFile,
        home: &TaskHome,
        pending: &PendingWrites,
        source: &Source,
    ) -> Result<(), Refusal> {
        if let Some(tasks) = &pending.write {
            let tasks: Vec<NewTask> = tasks.iter().map(NewTask::from).collect();
            let line = source.line(file.root());
            self.written = Some(file.change(true, |list| list.import(home, &tasks, line.as_deref()))?);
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

/// Accepts a plan's task draft and writes it, by default where the plan's seat would.
pub async fn import(channel: &ChannelClient, artifact: &str, to: Option<&Path>) -> Result<Change, Refusal> {
    let (route, here) = (ChannelClient::plan_path(artifact, "/call")?, ListFile::find(to)?);
    let pending: PendingWrites = channel.post(&route, &Call::Tasks(TaskCall::Import)).await?;
    let beside = pending.draft_path.as_deref().and_then(|path| Path::new(path).parent());
    // On a team server the path may be someone else's, and must not choose a folder on this machine.
    let is_outside =
        |folder: &Path| Repository::around(folder).is_none() && Repository::around(here.root()).is_some();
    let file = beside
        .filter(|folder| to.is_none() && !channel.is_team && folder.is_dir() && !is_outside(folder))
        .map_or(here, ListFile::for_draft_in);
    let source = Source { artifact: artifact.into(), path: pending.draft_path.as_ref().map(Into::into) };
    let Round { report, written, failure, .. } = Round::run(&file, &pending, &source);
    channel.post::<Value>(&route, &Call::Tasks(TaskCall::Report(report))).await?;
    written.ok_or_else(|| failure.unwrap_or_else(|| Code::NotFound.because("there are no tasks to import")))
}

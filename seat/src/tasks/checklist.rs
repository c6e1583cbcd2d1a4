//! An approved plan's own checklist, as the task commands reach it. The channel has the one state, and the plan's
//! seat keeps the file in step with that.

use std::{fs, path::PathBuf};

use planseat_plan::{
    Code, Refusal,
    tasks::{Change, Edit, Mark, SetMark, TaskList, Tick},
    text,
    wire::{Call, Checklist, Export, FileState, Pending, TaskCall},
};
use serde_json::Value;

use crate::{Home, SeatClient, Verb, channel::ChannelClient, file::Original, registry::SeatEntry, sync};

/// A change starts over when the plan has changed since it was read.
const ATTEMPTS: usize = 50;

/// A plan that this user's home knows of.
#[derive(Clone, Debug)]
pub struct KnownPlan {
    pub home: Home,
    pub server: Option<String>,
    pub artifact: String,
    pub path: Option<PathBuf>,
    pub is_synced: bool,
}

pub struct PlanList {
    pub(super) plan: KnownPlan,
    pub(super) checklist: Checklist,
    /// The user named the plan's file.
    pub(super) is_named: bool,
}

impl KnownPlan {
    pub async fn channel(&self) -> Result<ChannelClient, Refusal> {
        // An empty name stands for the user's own channel.
        ChannelClient::reach(&self.home, Some(self.server.as_deref().unwrap_or_default())).await
    }

    fn route(&self) -> Result<String, Refusal> {
        ChannelClient::plan_path(&self.artifact, "/call")
    }

    pub async fn checklist(&self, channel: &ChannelClient) -> Result<Option<Checklist>, Refusal> {
        channel.post(&self.route()?, &Call::Tasks(TaskCall::Checklist)).await
    }

    /// Takes in any save of its file. False if the plan is not this file's just now, as on another branch.
    pub async fn take_saves(&self, channel: &ChannelClient) -> bool {
        let Some(path) = self.path.as_ref().filter(|_| self.is_synced) else { return true };
        sync::resume(&self.home, channel, path, &self.artifact).await.ok().flatten().is_none_or(|started| {
            started.artifact == self.artifact
                && started.file.is_none_or(|file| file.state != FileState::Paused)
        })
    }
}

/// The mark that an edit gives. Any other edit would change what was approved.
pub fn mark_of(edit: &Edit, file: &str) -> Result<Mark, Refusal> {
    let hint = match edit {
        Edit::Tick(Tick { reopen, .. }) => return Ok(if *reopen { Mark::Todo } else { Mark::Done }),
        Edit::Mark(SetMark { mark, .. }) => return Ok(*mark),
        Edit::Answer(_) => "Record the answer with `planseat comment`.",
        Edit::Add(_) | Edit::Set(_) => {
            "To change its steps, propose an amendment: `planseat suggest` with \"amend\":true. Ask a question with \
             `planseat comment`. For work that is no part of the plan, pass --in TASKS.md."
        }
    };
    let message =
        format!("the task list is the checklist of {file}, which is approved, so only its marks can change");
    Err(Code::PlanApproved.because(message).hint(hint))
}

impl PlanList {
    pub fn read(&self) -> TaskList {
        TaskList::of_plan(self.name(), self.checklist.text.clone())
    }

    /// From the working tree's root, as a task list's files are named.
    pub(super) fn name(&self) -> String {
        let in_tree = self.plan.path.as_ref().and_then(|path| {
            let root = planseat_repo::working_tree(path.parent()?);
            Some(super::folder::Folder::new(&root).name(path))
        });
        in_tree.unwrap_or_else(|| self.checklist.file.clone())
    }

    /// A draft is read once, so its file may hold another list by now.
    pub(super) fn has_lost_its_file(&self) -> bool {
        let path = self.plan.path.as_ref().filter(|_| !self.plan.is_synced);
        let draft = path.and_then(|path| Original::read_verbatim(path, &self.name()).ok());
        draft.is_some_and(|draft| TaskList::of_plan(String::new(), draft.text).is_unrelated_to(&self.read()))
    }

    /// An agent's marks go through its seat, or it would be told of them as the person's.
    async fn send(&self, channel: &ChannelClient, call: Call, by_agent: bool) -> Result<Value, Refusal> {
        let mut seats = SeatEntry::live_at(&self.plan.home, &self.plan.artifact);
        seats.retain(|(seat, _)| by_agent && !seat.for_person);
        if let [(seat, _)] = &seats[..]
            && let Ok(seat) = SeatClient::at(&seat.handle)
            && let Ok(done) = seat.perform(&Verb::Call(call.clone())).await
        {
            return Ok(done);
        }
        channel.post(&self.plan.route()?, &call).await
    }

    pub async fn edit(mut self, edit: &Edit, by_agent: bool) -> Result<Change, Refusal> {
        let (mark, channel) = (mark_of(edit, &self.name())?, self.plan.channel().await?);
        for _ in 0..ATTEMPTS {
            let change = self.read().edit(edit)?;
            let lines = change.lines.values().flatten().map(|task| task.line).collect();
            let call = Call::Tasks(TaskCall::Mark { revision: self.checklist.revision, lines, mark });
            match self.send(&channel, call, by_agent).await {
                Err(Refusal { code: Code::StaleRevision, .. }) => {}
                Err(refusal) => return Err(refusal),
                Ok(_) => {
                    self.update_file(&channel, &change).await;
                    return Ok(change);
                }
            }
            let reopened = || Code::NotApproved.because("the plan has just been reopened");
            self.checklist = self.plan.checklist(&channel).await?.ok_or_else(reopened)?;
        }
        Err(Code::Conflict.because("the plan keeps changing").hint("Try again."))
    }

    /// The marks are in the plan by now, so a file that cannot take them fails nothing.
    async fn update_file(&self, channel: &ChannelClient, change: &Change) {
        if self.plan.is_synced {
            let _ = SeatClient::sync_plan(&self.plan.home, &self.plan.artifact).await;
        } else if let (Some(path), true) = (&self.plan.path, self.is_named) {
            // A draft is not kept in step, but whoever names it expects to find the marks there.
            let plan = change.rewrites.first().map_or(&self.checklist.text, |new| &new.text);
            let Ok(draft) = Original::read_verbatim(path, &self.name()) else { return };
            let marks = TaskList::of_plan(String::new(), draft.text.clone()).marks_from(plan);
            let is_writable = fs::metadata(path).is_ok_and(|found| !found.permissions().readonly());
            if is_writable
                && !marks.is_empty()
                && draft.replace(path, text::replaced(&draft.text, &marks)).is_ok()
            {
                // So that an export may still replace the file.
                let export = Call::Export(Export { pending: Pending::Reject, overwrites: None });
                let _ = channel.post::<Value>(&self.plan.route().unwrap_or_default(), &export).await;
            }
        }
    }
}

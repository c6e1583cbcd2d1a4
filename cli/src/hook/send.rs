//! Sending the plan that Claude leaves plan mode with.

use std::path::{Path, PathBuf};

use planseat_plan::{
    Refusal, has_keep_marker,
    wire::{CaptureRequest, Captured, PlanState},
};
use planseat_seat::{
    Start, draft_of,
    file::{self, Original},
    registry::FileEntry,
    sync,
};

use crate::review::Plans;

pub const AGENT: &str = "Claude";

/// Sends the conversation's plan for review. Also gives the harness's plan file, if the plan is synced with that.
pub async fn send(
    plans: &Plans,
    text: &str,
    session: &str,
    file: Option<&Path>,
) -> Result<(Captured, Option<PathBuf>), Refusal> {
    let request = |artifact: Option<String>, file: Option<&Path>| {
        let mut draft = draft_of(text.into())?;
        draft.source.path = file.map(|path| path.to_string_lossy().into());
        draft.source.key = Some(format!("claude-code:{session}"));
        let splice = has_keep_marker(text);
        Ok::<_, Refusal>(CaptureRequest {
            artifact,
            draft,
            parent: None,
            splice,
            continues: true,
            agent: AGENT.into(),
        })
    };
    let file = file.filter(|path| sync::is_markdown(path)).map(file::real_path);
    let (server, agent) = (plans.channel.server(), Some(AGENT.into()));
    let start = Start { file: file.clone(), server, agent, for_person: true, ..Start::default() };
    if file.as_deref().and_then(|path| FileEntry::synced(&plans.home, path)).is_some() {
        let plan = plans.find(&sync::open(&plans.home, &start).await?.artifact).await?;
        if plan.summary.state == PlanState::Draft {
            let (captured, _) = plans.capture(&request(Some(plan.artifact), file.as_deref())?).await?;
            return Ok((captured, file));
        }
    }
    let (captured, _) = plans.capture(&request(None, None)?).await?;
    let start = Start { artifact: Some(captured.artifact.clone()), ..start };
    let holds_text =
        file.as_deref().is_some_and(|path| Original::read(path).is_ok_and(|held| held.text == text));
    // The review can go on without the file.
    if !holds_text || sync::open(&plans.home, &start).await.is_err() {
        return Ok((captured, None));
    }
    // Now it is known whose saves are coming.
    plans.capture(&request(start.artifact, file.as_deref())?).await?;
    Ok((captured, file))
}

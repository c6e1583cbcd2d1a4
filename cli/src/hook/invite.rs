//! Getting the person to the page.

use std::fs;

use planseat_plan::{
    Refusal, text,
    wire::{Attendance, Captured},
};
use planseat_seat::{Home, browser};
use serde_json::json;

use super::{Event, dialog::plan_of, send::send};
use crate::{args::ServerArg, output, review::Plans};

async fn is_page_open(plans: &Plans, artifact: &str) -> bool {
    let all: Vec<Attendance> = plans.channel.get("/api/status").await.unwrap_or_default();
    all.iter().any(|plan| plan.artifact == artifact && plan.page_open)
}

/// In any round, unless the person has it open.
pub async fn open_page(plans: &Plans, artifact: &str, page: &str) {
    let url = format!("{}{page}", plans.channel.url);
    let is_needed = browser::is_wanted() && !is_page_open(plans, artifact).await;
    output::remark(&format!("Review the plan at {url}"));
    if is_needed {
        browser::open(&plans.home, &url).await;
    }
}

/// For when no browser can be opened. Claude Code's dialog hides all that a hook prints for the same call, and leaves
/// one line of the conversation in view. So the first call is turned away, with the URL as the reason.
pub async fn show_url(event: &Event, server: &ServerArg) -> Result<(), Refusal> {
    let (home, marker) = (Home::find()?, format!("invited-{:.16}", text::digest(&event.session_id)));
    if browser::is_wanted() || fs::remove_file(home.folder().join(&marker)).is_ok() {
        return Ok(());
    }
    let unseen = async {
        let ((sent, path), plans) = (plan_of(event)?, Plans::reach(server).await?);
        let (Captured { artifact, page, .. }, _) =
            send(&plans, &sent, &event.session_id, path.as_deref()).await?;
        let url = format!("{}{page}", plans.channel.url);
        Ok::<_, Refusal>((!is_page_open(&plans, &artifact).await).then_some(url))
    };
    // The hook that waits meets the same problem, and can answer it.
    let Ok(Some(url)) = unseen.await else { return Ok(()) };
    home.open(&marker)?;
    let reason =
        format!("Nothing is wrong; call ExitPlanMode again. Tell the person: review the plan at {url}");
    let denial = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
    output::line(&json!({ "hookSpecificOutput": denial }))
}

//! `planseat list`

use std::time::SystemTime;

use planseat_plan::{
    Refusal, Time,
    wire::{ListedPlan, PlanList, PlanState},
};
use serde_json::{Value, json};

use super::plans::Plans;
use crate::args::ServerArg;

pub async fn list(server: ServerArg, json: bool) -> Result<String, Refusal> {
    let PlanList { plans, .. } = Plans::reach(&server).await?.channel.get("/api/plans").await?;
    if json {
        // A page's path holds its token, which is for `open` to hand out.
        let row = |plan: &ListedPlan| {
            let mut row = json!(plan);
            row.as_object_mut().map(|fields| fields.shift_remove("page"));
            row
        };
        return Ok(format!("{}\n", json!({ "plans": plans.iter().map(row).collect::<Vec<Value>>() })));
    }
    if plans.is_empty() {
        return Ok("No plans yet. Begin one with `planseat plan.md`.\n".into());
    }
    Ok(plans.iter().map(line).collect())
}

fn line(ListedPlan { artifact, summary, .. }: &ListedPlan) -> String {
    let state = match summary.state {
        PlanState::Draft if summary.for_person > 0 => "waits for you".into(),
        PlanState::Draft if summary.for_agent > 0 => "waits for agent".into(),
        _ => summary.stage(),
    };
    let file = summary.file.iter().map(|file| &file.name);
    let place: Vec<&str> =
        file.chain(&summary.repository).chain(&summary.branch).map(String::as_str).collect();
    let place = if place.is_empty() { String::new() } else { format!("  ({})", place.join(", ")) };
    let title = summary.title.replace('\n', " ");
    format!(
        "{artifact}  v{:<3} {state:<17}  {:>4}  {title}{place}\n",
        summary.version,
        age(summary.updated_at)
    )
}

fn age(then: Time) -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
    match now.saturating_sub(then.0 / 1_000) / 60 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1_440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1_440),
    }
}

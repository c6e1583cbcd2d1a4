//! `planseat revise`

use planseat_plan::{
    Refusal,
    wire::{Call, Feedback, PlanState},
};
use serde_json::json;

use super::{PlanArgs, Plans};

pub async fn revise(plan: &PlanArgs) -> Result<String, Refusal> {
    let plans = Plans::reach(&plan.server).await?;
    let artifact = plans.find(&plan.artifact).await?.artifact;
    let feedback: Feedback = plans.call(&artifact, Call::Feedback).await?;
    let show = plans.command(&["show", &artifact]);
    let approved = feedback.state == PlanState::Approved;
    let mut capture = vec!["capture", "--artifact", &artifact];
    capture.extend(feedback.parent.iter().flat_map(|parent| ["--parent", parent]));
    capture.extend((!feedback.locks.is_empty()).then_some("--splice"));
    capture.push("--stdin");
    let next = if approved { show.clone() } else { plans.command(&capture) };
    if plan.json {
        let mut result = json!(feedback);
        (result["artifact"], result["next"]) = (json!(artifact), json!(next));
        return Ok(format!("{result}\n"));
    }
    let steps = match (approved, &feedback.approved_by_other) {
        (true, Some(approver)) => format!(
            "{approver} approved it, not your user. Ask your user before you carry it out. This prints the text:"
        ),
        (true, None) => "Carry it out. This prints the approved text:".into(),
        (false, _) => format!(
            "If you do not have the plan, or to see it with the person's edits: {show}\n{}\
             Revise it to answer every point, and pass the whole new text to:",
            keep_markers(&feedback)
        ),
    };
    Ok(format!("{}## Next\n\n{steps}\n\n{next}\n", feedback.report(&artifact)))
}

/// Says how to keep the locked lines, if there are any.
pub fn keep_markers(feedback: &Feedback) -> String {
    let markers: Vec<&str> = feedback.locks.iter().map(|lock| lock.marker.as_str()).collect();
    if markers.is_empty() {
        return String::new();
    }
    format!(
        "In place of each lock's lines, write a line that holds only its marker: {}\n",
        markers.join(", ")
    )
}

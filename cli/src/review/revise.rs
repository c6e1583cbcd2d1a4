//! `planseat revise`

use planseat_plan::{
    Refusal,
    wire::{Call, Feedback, PlanState},
};
use serde_json::json;

use super::plans::{PlanArgs, Plans};

pub async fn revise(plan: &PlanArgs) -> Result<String, Refusal> {
    let plans = Plans::reach(&plan.server).await?;
    let artifact = plans.find(&plan.artifact).await?.artifact;
    let feedback: Feedback = plans.call(&artifact, Call::Feedback).await?;
    let show = plans.command(&["show", &artifact]);
    let approved = feedback.state == PlanState::Approved;
    let capture = |parent: Option<&str>| {
        let mut words = vec!["capture", "--artifact", &artifact];
        words.extend(parent.into_iter().flat_map(|parent| ["--parent", parent]));
        words.extend((!feedback.locks.is_empty()).then_some("--splice"));
        words.push("--stdin");
        plans.command(&words)
    };
    let next = if approved { show } else { capture(feedback.parent.as_deref()) };
    // A merge is right only from the text that the agent really started with.
    let now = format!("r{}", feedback.revision);
    let (show_now, capture_now) = (plans.command(&["show", &artifact, &now]), capture(Some(&now)));
    if plan.json {
        let mut result = json!(feedback);
        (result["artifact"], result["next"]) = (json!(artifact), json!(next));
        result["from_current"] = json!({ "show": show_now, "capture": capture_now });
        return Ok(format!("{result}\n"));
    }
    let steps = match (approved, &feedback.approved_by_other) {
        (true, Some(approver)) => format!(
            "{approver} approved it, not your user. Ask your user before you carry it out. This prints the text:"
        ),
        (true, None) => "Carry it out. This prints the approved text:".into(),
        (false, _) => format!(
            "{}\n{}\
             If you do not have the plan, or must change what the person wrote, start from the text that \
             `{show_now}` prints, and pass your whole new text to `{capture_now}`.\n\
             If you start from the text that you sent last, pass your whole new text to:",
            if feedback.is_empty() {
                "There is nothing to answer yet. To change the plan all the same:"
            } else {
                "Revise the plan to answer every point."
            },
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

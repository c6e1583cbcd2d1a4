//! `planseat revise`

use planseat_plan::{
    Refusal,
    wire::{Call, DraftTask, Feedback, PlanState, Printed, Receipt, Remark, RequestKind},
};
use serde_json::{Value, json};

use super::plans::{PlanArgs, Plans};

/// Feedback on its way to an agent. Its requests count as delivered only once it is confirmed.
pub struct Unconfirmed {
    pub plans: Plans,
    pub artifact: String,
    pub printed: Vec<Printed>,
}

impl Unconfirmed {
    /// If this fails, as it does for a viewer, the worst is that the requests come again.
    pub async fn confirm(self) {
        if !self.printed.is_empty() {
            let _ = self
                .plans
                .call::<Value>(&self.artifact, Call::Printed(Receipt::Feedback(self.printed)))
                .await;
        }
    }
}

pub async fn revise(plan: &PlanArgs) -> Result<(String, Unconfirmed), Refusal> {
    let plans = Plans::reach(&plan.server).await?;
    let artifact = plans.find(&plan.artifact).await?.artifact;
    let feedback = plans.feedback(&artifact).await?;
    let text = describe(&plans, &artifact, &feedback, plan.json);
    Ok((text, Unconfirmed { plans, artifact, printed: feedback.printed }))
}

fn describe(plans: &Plans, artifact: &str, feedback: &Feedback, json: bool) -> String {
    let approved = feedback.state == PlanState::Approved;
    let capture = |parent: Option<&str>| {
        let mut words = vec!["capture", "--artifact", artifact];
        words.extend(parent.into_iter().flat_map(|parent| ["--parent", parent]));
        words.extend((!feedback.locks.is_empty()).then_some("--splice"));
        words.push("--stdin");
        plans.command(&words)
    };
    // By its name, since the plan may be reopened and edited before this is run.
    let next = if approved {
        plans.command(&["show", artifact, &feedback.version])
    } else {
        capture(feedback.parent.as_deref())
    };
    // A merge is right only from the text that the agent really started with.
    let now = format!("r{}", feedback.revision);
    let (show_now, capture_now) = (plans.command(&["show", artifact, &now]), capture(Some(&now)));
    if json {
        let mut result = json!(feedback);
        result.as_object_mut().map(|fields| fields.shift_remove("printed"));
        for (list, remarks) in [("comments", &feedback.comments), ("requests", &feedback.requests)] {
            for (index, remark) in remarks.iter().enumerate() {
                result[list][index]["answer"] = json!(answer_command(plans, artifact, remark));
            }
        }
        (result["artifact"], result["next"]) = (json!(artifact), json!(next));
        result["from_current"] = json!({ "show": show_now, "capture": capture_now });
        return format!("{result}\n");
    }
    let steps = match (approved, &feedback.approved_by_other) {
        (true, Some(approver)) => format!(
            "{approver} approved it, not your user. Ask your user before you carry it out. This prints the text:"
        ),
        (true, None) if let Some(why) = feedback.why_not_build() => format!("{why} This prints its text:"),
        (true, None) if feedback.requests.is_empty() => "Carry it out. This prints the approved text:".into(),
        (true, None) => "Answer before you carry it out. This prints the approved text:".into(),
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
            keep_markers(feedback)
        ),
    };
    format!(
        "{}## Next\n\n{}{steps}\n\n{next}\n",
        feedback.report(artifact),
        how_to_answer(plans, artifact, feedback)
    )
}

/// The command that answers a request or a comment, with example words.
fn answer_command(plans: &Plans, artifact: &str, Remark { id, kind, .. }: &Remark) -> String {
    let (verb, input) = match kind {
        None => ("comment", json!({ "reply_to": id, "text": "Your reply" })),
        Some(RequestKind::Breakdown) => {
            ("respond", json!({ "request": id, "text": "Your reply", "tasks": [DraftTask::example()] }))
        }
        Some(_) => ("respond", json!({ "request": id, "text": "Your reply" })),
    };
    plans.command(&[verb, "--artifact", artifact, "--input", &input.to_string()])
}

/// One command for each request, and one that stands for all the comments.
pub fn how_to_answer(plans: &Plans, artifact: &str, feedback: &Feedback) -> String {
    let requests: String =
        feedback.requests.iter().map(|request| answer_command(plans, artifact, request) + "\n").collect();
    let closing = match feedback.state {
        PlanState::Draft => " One that you do not answer so is closed by your next plan.",
        PlanState::Approved => " To change the plan, add `edits`, \"amend\":true and a `reason`.",
    };
    let requests = (!requests.is_empty())
        .then(|| format!("Answer each question and task in your own words.{closing}\n\n{requests}\n"));
    let comments = (feedback.comments.first()).map(|comment| {
        format!("To reply to a comment, name its id: {}\n\n", answer_command(plans, artifact, comment))
    });
    requests.into_iter().chain(comments).collect()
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

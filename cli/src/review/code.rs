//! What an agent with no seat is told of the code.

use std::path::Path;

use planseat_plan::{
    Refusal,
    text::{Range, Replacement},
    wire::{Call, Feedback, PlanState, Read},
};
use planseat_seat::{
    PastedImages,
    code::{CodeTree, Proposed, fill_excerpts, new_problems},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::plans::Plans;

#[derive(Deserialize)]
struct Reading {
    content: String,
    state: PlanState,
    suggestions: Vec<Suggestion>,
}

#[derive(Deserialize)]
struct Suggestion {
    id: String,
    range: Range,
    new: String,
    #[serde(default)]
    damaged: bool,
}

impl Plans {
    /// None with no repository to hold it against, and once it is approved.
    pub async fn text_to_check(&self, artifact: &str) -> Option<Proposed> {
        CodeTree::of_plan(&self.home, artifact)?;
        let Reading { content, state, suggestions } =
            self.call(artifact, Call::Read(Read::default())).await.ok()?;
        (state == PlanState::Draft).then_some(())?;
        let whole = suggestions.into_iter().filter(|it| !it.damaged);
        let suggestions = whole.map(|it| (it.id, Replacement::new(it.range, it.new))).collect();
        Some(Proposed { content, suggestions })
    }

    /// Tells of the wrong references that the plan has now, and had not `before`.
    pub async fn add_problems(&self, result: &mut Value, artifact: &str, before: Option<Proposed>) {
        let Some((tree, text)) =
            CodeTree::of_plan(&self.home, artifact).zip(self.text_to_check(artifact).await)
        else {
            return;
        };
        if let problems @ [_, ..] = &new_problems(&tree, &before.unwrap_or_default(), &text)[..] {
            result["problems"] = json!(problems);
        }
    }

    /// With the lines of code that its comments and requests are about, and the images that they name.
    /// An approval has its working tree noted first.
    pub async fn feedback(&self, artifact: &str) -> Result<Feedback, Refusal> {
        let mut feedback: Feedback = self.call(artifact, Call::Feedback).await?;
        if let Some(approved) = feedback.approved_at {
            planseat_seat::work::note_approval(&self.home, artifact, approved, self.channel.is_team).await;
        }
        let remarks =
            [&mut feedback.comments, &mut feedback.requests, &mut feedback.earlier].into_iter().flatten();
        let excerpts: Vec<_> = remarks.filter_map(|remark| remark.code.as_mut()).collect();
        if let Some(tree) = excerpts.first().and_then(|_| CodeTree::of_plan(&self.home, artifact)) {
            fill_excerpts(&tree, excerpts);
        }
        let images = PastedImages::of(&self.channel, artifact);
        feedback.images = images.for_agent(&json!(feedback).to_string(), None, Path::new(".")).await;
        Ok(feedback)
    }
}

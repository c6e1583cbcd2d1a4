//! What an agent with no seat is told of the code.

use planseat_plan::{
    Refusal,
    text::{self, Range, Replacement},
    wire::{Call, Feedback, Read},
};
use planseat_seat::code::{CodeTree, fill_excerpts, new_problems};
use serde::Deserialize;
use serde_json::{Value, json};

use super::plans::Plans;

#[derive(Deserialize)]
struct Reading {
    content: String,
    suggestions: Vec<Suggestion>,
}

#[derive(Deserialize)]
struct Suggestion {
    range: Range,
    new: String,
    #[serde(default)]
    damaged: bool,
}

impl Plans {
    /// The plan as it would be with every suggestion accepted.
    pub async fn accepted_text(&self, artifact: &str) -> Result<String, Refusal> {
        let Reading { content, suggestions } = self.call(artifact, Call::Read(Read::default())).await?;
        let whole = suggestions.into_iter().filter(|it| !it.damaged);
        Ok(text::replaced(&content, &whole.map(|it| Replacement::new(it.range, it.new)).collect::<Vec<_>>()))
    }

    /// Tells of the wrong references that a text has, and the one before it had not.
    pub fn add_problems(&self, result: &mut Value, artifact: &str, before: &str, text: &str) {
        let problems = CodeTree::of_plan(&self.home, artifact).map(|tree| new_problems(&tree, before, text));
        if let Some(problems) = problems.filter(|problems| !problems.is_empty()) {
            result["problems"] = json!(problems);
        }
    }

    /// With the lines of code that its comments and requests are about.
    pub async fn feedback(&self, artifact: &str) -> Result<Feedback, Refusal> {
        let mut feedback: Feedback = self.call(artifact, Call::Feedback).await?;
        let remarks =
            [&mut feedback.comments, &mut feedback.requests, &mut feedback.earlier].into_iter().flatten();
        let excerpts: Vec<_> = remarks.filter_map(|remark| remark.code.as_mut()).collect();
        if let Some(tree) = excerpts.first().and_then(|_| CodeTree::of_plan(&self.home, artifact)) {
            fill_excerpts(&tree, excerpts);
        }
        Ok(feedback)
    }
}

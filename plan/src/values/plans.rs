//! Where a plan comes from, and what follows its approval.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ids::Label, tasks::Risk, text::Format};

/// Where a draft came from. The channel never opens the path; it only recognises it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub path: Option<String>,
    /// What a text with no path is recognised by when it comes again.
    pub key: Option<String>,
    pub title: Option<String>,
    pub format: Format,
    pub repository: Option<String>,
    pub branch: Option<String>,
}

impl Source {
    /// What tells that a later draft comes from the same place.
    pub fn identity(&self) -> Option<String> {
        self.key.clone().or_else(|| self.path.clone())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    #[default]
    Draft,
    Approved,
}

/// The permission mode in which a harness goes on after its plan hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum WorkMode {
    Ask,
    AcceptEdits,
}

/// The agent's account of an approved plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Report {
    pub risk: Risk,
    pub summary: String,
}

/// One place of an approved plan that the person has decided on. Long texts are cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amendment {
    /// Its suggestion's.
    pub id: Label,
    pub section: Option<String>,
    pub old: String,
    pub new: String,
    /// Why it was proposed.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[schemars(inline)]
pub struct DraftTask {
    pub key: Label,
    pub title: String,
    pub risk: Risk,
    #[serde(default)]
    pub area: String,
    #[serde(default, rename = "dependsOn")]
    pub depends_on: Vec<Label>,
    /// The heading of the plan section that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub section: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DraftStage {
    #[default]
    Proposed,
    /// It waits for a seat, or for `planseat tasks import`.
    Accepted,
    Written,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskAnswer {
    pub number: u64,
    /// The question's `place` and `label` when it was answered.
    pub place: String,
    pub question: String,
    pub text: String,
    /// Why it will not be written.
    pub refused: Option<String>,
}

impl DraftTask {
    /// For a command that an agent fills in.
    pub fn example() -> Self {
        Self {
            key: Label::Text("t1".into()),
            title: "The first task".into(),
            risk: Risk::Low,
            area: String::new(),
            depends_on: Vec::new(),
            section: Some("The heading that it comes from".into()),
        }
    }
}

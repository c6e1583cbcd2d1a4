//! What the verbs give.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::{
    delivery::Waiting,
    file::{Taken, ToWrite},
    hosting::Inbox,
    review::{Changes, Feedback},
    tasks::{Checklist, PendingWrites},
};
use crate::{
    ids::{Label, Revision},
    text::{Format, Range},
    values::{Outcome, PlanState, Role, SuggestionKind},
};

/// Only its JSON travels, which the caller reads as the type that its call gives.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum CallResult {
    Done {
        ok: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<Label>,
    },
    Seated(Seated),
    Waiting(Waiting),
    Inbox(Inbox),
    Read(ReadResult),
    Shown(Shown),
    Diff(Diff),
    Changes(Changes),
    Exported(Exported),
    Html(HtmlBody),
    Suggested(Suggested),
    Applied(Applied),
    Responded(Responded),
    Pushed(Pushed),
    Feedback(Box<Feedback>),
    PendingWrites(PendingWrites),
    Checklist(Option<Checklist>),
    Taken(Taken),
    ToWrite(ToWrite),
    WorkingCopy(String),
    Summary(String),
    /// The name of the version that a capture made.
    Version(String),
    /// Any of these, read from a socket or the store.
    Json(Value),
}

impl CallResult {
    pub fn ok() -> Self {
        Self::Done { ok: true, id: None }
    }

    pub(crate) fn named(id: Label) -> Self {
        Self::Done { ok: true, id: Some(id) }
    }

    pub fn into_json(self) -> Value {
        if let Self::Json(json) = self { json } else { serde_json::json!(self) }
    }
}

impl<'de> Deserialize<'de> for CallResult {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::Json)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seated {
    pub role: Role,
    pub revision: Revision,
}

/// It has `diff` in place of `content` if that was asked for. Harnesses cut long results and keep
/// the start, so the short fields come first.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct ReadResult {
    pub revision: Revision,
    pub state: PlanState,
    /// Where the section starts.
    pub offset: Option<usize>,
    pub if_cut: Option<IfCut>,
    pub content: Option<String>,
    pub diff: Option<String>,
    pub suggestions: Vec<ListedSuggestion>,
}

/// Other ways to a text that is long enough for a harness to cut.
#[derive(Clone, Debug, Serialize)]
pub struct IfCut {
    pub hint: &'static str,
    /// Headings in what was read: as many levels as fit.
    pub sections: Vec<String>,
    /// How many of the top level did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections_left_out: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ListedSuggestion {
    pub id: Label,
    pub author: String,
    pub kind: SuggestionKind,
    pub range: Range,
    pub old: String,
    pub new: String,
    /// Why an amendment was proposed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub damaged: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outdated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    #[serde(rename = "ref")]
    pub name: String,
    pub version: Option<String>,
    pub state: PlanState,
    pub content: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    pub diff: String,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exported {
    pub text: String,
    pub format: Format,
    pub revision: Revision,
}

/// How each image's tag starts in an [`HtmlBody`]. It lacks its `src`.
pub const IMAGE_TAG: &str = "<img";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HtmlBody {
    /// As HTML.
    pub title: String,
    pub html: String,
    /// The path for each image's tag, in order.
    pub images: Vec<String>,
    pub revision: Revision,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct Suggested {
    pub revision: Revision,
    pub ids: Vec<Label>,
    pub withdrawn: Option<Label>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Applied {
    pub revision: Revision,
    pub run: Option<Label>,
    pub ranges: Vec<Range>,
    pub diff: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub already_undone: bool,
}

/// With the fields of [`Suggested`] or [`Applied`], if it made a change.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct Responded {
    pub revision: Revision,
    pub ids: Option<Vec<Label>>,
    pub run: Option<Label>,
    pub ranges: Option<Vec<Range>>,
    pub diff: Option<String>,
    pub ok: bool,
    pub request: Label,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pushed {
    pub request: Label,
    pub thread: Label,
    pub opened: bool,
    pub revision: Revision,
}

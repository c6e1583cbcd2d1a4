//! What a page asks a seat about the repository. The channel passes it on, and stores none of it.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::work::{Work, WorkQuery, WorkingTree};
use crate::{
    ids::{ActorId, Label, Revision},
    text::{
        Range,
        reference::{Kind, Status},
    },
    values::CodePlace,
};

/// A seat that answers questions about code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CodeStatus {
    /// The working tree, for links that open an editor.
    pub root: String,
    /// Rises when the code or the branch may have changed.
    pub changes: u64,
    /// Rises when the work on an approved plan may have changed.
    pub work: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CodeRequest {
    pub id: Label,
    pub seat: ActorId,
    pub query: CodeQuery,
}

/// A `path` starts at the working tree's root. With `from`, it is a link as written in that file, or with an
/// empty one in the plan.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum CodeQuery {
    /// Those of the plan, with its suggestions as if they were accepted.
    References,
    /// Those of each text.
    Texts { texts: Vec<String> },
    /// A file, a folder or a pattern.
    File {
        path: String,
        #[ts(optional)]
        from: Option<String>,
        /// Only these: the first and the last, counting from 1.
        #[ts(optional)]
        lines: Option<[usize; 2]>,
    },
    /// Completions.
    Paths { typed: String },
    Image {
        path: String,
        #[ts(optional)]
        from: Option<String>,
        /// The `version` that the page has already.
        #[ts(optional)]
        known: Option<String>,
    },
    /// Where these lines are now. A place with no fingerprint is given one.
    Place { place: CodePlace },
    /// Starts or resumes the plan of a markdown file.
    Open { path: String },
    /// What has changed since the approval.
    Work { about: WorkQuery },
}

/// The payload of `code.answer`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CodeAnswer {
    pub id: Label,
    pub result: CodeResult,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum CodeResult {
    References {
        revision: Revision,
        references: Vec<Reference>,
    },
    Texts {
        references: Vec<Vec<Reference>>,
    },
    File {
        path: String,
        text: String,
        first_line: usize,
        line_count: usize,
    },
    /// Its entries start at the root, and a folder's ends with a slash. `more` were left out.
    Folder {
        path: String,
        entries: Vec<String>,
        more: usize,
    },
    Paths {
        paths: Vec<String>,
    },
    Image {
        path: String,
        version: String,
        media_type: String,
        base64: String,
    },
    SameImage {
        path: String,
    },
    /// If the text has `changed`, the place is as it was given.
    Place {
        place: CodePlace,
        changed: bool,
    },
    /// The page's path, with its token.
    Open {
        page: String,
    },
    Work(Work),
    /// As `patch` reads it.
    Diff {
        diff: String,
    },
    Trees {
        trees: Vec<WorkingTree>,
    },
    /// A sentence to show in place of what was asked for.
    Notice {
        text: String,
    },
}

/// A claim that a text makes about the code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reference {
    pub text: String,
    pub range: Range,
    pub kind: Kind,
    pub status: Status,
    pub is_wrong: bool,
    /// Of one that is missing, where it would be.
    pub path: Option<String>,
    pub lines: Option<[usize; 2]>,
    pub candidates: Vec<String>,
    pub cause: Option<String>,
    /// What to put in place of `range`.
    pub fix: Option<String>,
}

/// Lines of a file as an agent gets them. Its own seat or command reads their text.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeExcerpt {
    #[serde(flatten)]
    pub place: CodePlace,
    pub text: Option<String>,
    /// The file no longer has the text that was at these lines.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changed: bool,
}

impl From<CodePlace> for CodeExcerpt {
    fn from(place: CodePlace) -> Self {
        Self { place, text: None, changed: false }
    }
}

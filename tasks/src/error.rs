//! Why a query or an edit was refused.

use planseat_text::excerpt;
use serde::Serialize;

use crate::Problem;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("give at least one item")]
    NoItems,
    #[error("name at least one task")]
    NoTasks,
    #[error("give `under` or `after`, not both")]
    UnderAndAfter,
    #[error("an item needs some words")]
    EmptyItem,
    #[error("the answer is empty")]
    EmptyAnswer,
    #[error("name a {0} by ^key, file:line or words")]
    EmptyName(&'static str),
    #[error("{0:?} is not one line of text")]
    NotOneLine(String),
    #[error("{0:?} is not a field's name")]
    BadFieldName(String),
    #[error("{0}")]
    BadQuery(String),
    #[error("{what} is {bytes} bytes; the limit is {} KB", limit >> 10)]
    TooLong { what: &'static str, bytes: usize, limit: usize },
    #[error("there are {count} {what}; the limit is {limit}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    #[error("no {noun} in {list} matches {name:?}")]
    NoMatch { noun: &'static str, list: String, name: String },
    /// `candidates` holds the first few of the matches.
    #[error("{name:?} matches {matches} items: {}", listed(candidates, *matches))]
    Ambiguous { name: String, matches: usize, candidates: Vec<Candidate> },
    #[error("{file:?} does not name one file of {list}")]
    NoSuchFile { file: String, list: String, files: Vec<String> },
    #[error("{0} no longer holds this plan's tasks")]
    PlanTasksGone(String),
    #[error("{0} is in front matter, where a task is todo, doing, done or dropped")]
    NoSuchStatus(String),
    #[error("the question has changed in the file")]
    QuestionChanged,
    #[error("{question} is already answered: {answer}")]
    AlreadyAnswered { question: String, answer: String },
    /// With the file whose block is open.
    #[error("nothing was written, because a task would end up in a code block or a comment")]
    InsideBlock(String),
    #[error("nothing was written, because {0} would not read back with that value")]
    ValueUnreadable(String),
    #[error("nothing was written, because the change would add an error: {}", first(.0))]
    NewProblems(Vec<Problem>),
}

/// An item that a name may mean.
#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    #[serde(rename = "ref")]
    pub reference: String,
    pub label: String,
}

fn listed(candidates: &[Candidate], matches: usize) -> String {
    let shown = candidates.iter().map(|item| format!("{} {}", item.reference, excerpt(&item.label, 60)));
    let more = (candidates.len() < matches).then(|| "…".into());
    shown.chain(more).collect::<Vec<_>>().join("; ")
}

fn first(problems: &[Problem]) -> String {
    problems.first().map(Problem::to_string).unwrap_or_default()
}

//! What the command and the MCP tools ask of a list, and what both give back.

use planseat_plan::{
    Refusal,
    tasks::{Change, Edit, FileSummary, Find, Found, Next, Problem, Tree},
};
use planseat_seat::tasks::{List, today};
use serde::Serialize;

pub enum Request {
    List,
    Tree(Option<String>),
    Next(Next),
    Find(Find),
    Check,
    Edit(Edit),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Summaries(Vec<FileSummary>),
    Tree(Tree),
    Found(Vec<Found>),
    Problems(Vec<Problem>),
    Change(Change),
}

impl Request {
    pub fn perform(&self, list: List, by_agent: bool) -> Result<Answer, Refusal> {
        Ok(match self {
            Self::List => Answer::Summaries(list.read()?.summaries(today())),
            Self::Tree(part) => Answer::Tree(list.read()?.tree(part.as_deref())?),
            Self::Next(next) => Answer::Found(list.read()?.next(next)),
            Self::Find(find) => Answer::Found(list.read()?.find(find, today())?),
            Self::Check => Answer::Problems(list.read()?.check()),
            Self::Edit(edit) => Answer::Change(list.edit(edit, by_agent)?),
        })
    }
}

//! The bodies of the channel's HTTP requests.

use serde::{Deserialize, Serialize};

use ts_rs::TS;

use super::team::Access;
use crate::{
    ids::{ActorId, Time},
    refusal::Refusal,
    values::{FileLink, PlanState, Role, Source},
};

/// The text that a plan starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub source: Source,
}

/// `POST /api/seats`: finds or makes a plan, and lets a seat in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatRequest {
    pub artifact: Option<String>,
    pub draft: Option<Draft>,
    /// Begin a new plan even if the draft's path has one.
    pub new: bool,
    /// Other plans that the draft's file has been given to.
    #[serde(default)]
    pub known: Vec<String>,
    pub handle: String,
    pub agent: String,
    /// On a team server: the users, besides its owner, whose requests it takes.
    #[serde(default)]
    pub allow: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeatGrant {
    pub actor: ActorId,
    pub token: String,
    #[serde(flatten)]
    pub opened: Opened,
}

/// `POST /api/files`: finds or makes a file's plan, and syncs the two from now on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRequest {
    pub link: FileLink,
    /// None if the file is gone or cannot be read. Then only a plan that is synced with it is found.
    pub draft: Option<Draft>,
    /// This plan, in place of the one that would be found.
    pub artifact: Option<String>,
    pub new: bool,
    /// Other plans that the file has been given to.
    pub known: Vec<String>,
    /// Plans whose files are gone, and may have been moved here.
    pub missing: Vec<String>,
    /// Change nothing unless the file holds a text that one of its plans has had.
    #[serde(default)]
    pub only_known: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub artifact: String,
    /// The page's path, with the person's token.
    pub page: String,
    pub resumed: bool,
    /// The plan that this one follows at the same path.
    pub previous: Option<String>,
    /// How many requests wait for an agent to take them.
    pub waiting: usize,
}

/// `GET /api/plans/ID/salvage`: what can still be read of a damaged plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Salvaged {
    /// With its open suggestions as markup.
    pub text: String,
    /// What was written after a lost edit, and so has no known place in the text.
    pub unplaced: Vec<String>,
    /// How many entries of its history are lost.
    pub unreadable: u64,
}

/// The body of every refused request, and what a failed command prints.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: Refusal,
}

/// `GET /api/plans`, newest first. With `?after=CHANGE` it waits up to 25 seconds for a change.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct PlanList {
    pub change: u64,
    pub plans: Vec<ListedPlan>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ListedPlan {
    pub artifact: String,
    /// The page's path, with the person's token.
    pub page: String,
    pub access: Access,
    /// The owner's name, on a team server.
    pub owner: Option<String>,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Summary {
    pub title: String,
    pub path: Option<String>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    /// The file that it is synced with.
    pub file: Option<FileLink>,
    /// No seat is connected, and the file lacks some of the plan.
    pub file_is_behind: bool,
    pub state: PlanState,
    /// It is approved, and marked done.
    pub done: bool,
    /// None if it has no tasks.
    pub tasks: Option<TaskCount>,
    /// The number of the latest version.
    pub version: usize,
    /// Suggestions, finished runs, comments, questions and new agents that wait for a person.
    pub for_person: usize,
    /// Requests that wait for an agent.
    pub for_agent: usize,
    pub updated_at: Time,
}

impl Summary {
    /// Such as "draft" or "approved, 2 of 4".
    pub fn stage(&self) -> String {
        let state = match self.state {
            PlanState::Draft => return "draft".into(),
            PlanState::Approved if self.done => "done",
            PlanState::Approved => "approved",
        };
        self.tasks.map_or(state.into(), |TaskCount { done, total }| format!("{state}, {done} of {total}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskCount {
    pub done: usize,
    pub total: usize,
}

/// `GET /api/status` gives one for each plan, newest first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attendance {
    pub artifact: String,
    pub summary: Summary,
    pub page_open: bool,
    pub seats: Vec<Attendee>,
}

/// An agent whose seat is connected now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attendee {
    pub actor: ActorId,
    pub name: String,
    pub role: Role,
    /// It is waiting in `signals`.
    pub listening: bool,
    /// It is a hosted agent, in a turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub answering: bool,
    pub active_at: Time,
}

/// Whether a URL's host, without its port, can only mean this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// Asks one person's channel for a one-time link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewPageLink {
    /// The path that it leads to, with its token.
    pub page: String,
    /// The channel is in WSL, and the browser may be on the Windows host.
    pub from_host: bool,
}

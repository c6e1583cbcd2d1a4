//! Accounts and sharing on a team server.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ids::ActorId;

/// What someone may do with a plan. Each may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Viewer,
    Commenter,
    Editor,
    Owner,
}

/// `GET /api/me`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct User {
    pub actor: ActorId,
    pub name: String,
}

/// The secret of a sign-in link or of a plan's link.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct LinkCode {
    pub code: String,
}

/// `POST /api/sign-in`, which uses up a sign-in link.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SignedIn {
    #[serde(flatten)]
    pub user: User,
    pub token: String,
}

/// `POST /api/plans/ID/sharing`. No `access` takes the share away.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "with", rename_all = "snake_case")]
pub enum Share {
    User { name: String, access: Option<Access> },
    Link { access: Option<Access> },
}

/// `GET /api/plans/ID/sharing`
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Sharing {
    pub members: Vec<Member>,
    /// What the plan's link gives, if it has one.
    pub link: Option<Access>,
    /// Those who were removed while the link was on. It does not let them in.
    #[serde(default)]
    pub removed: Vec<String>,
    /// The link's path, only in the answer that made it: the server keeps just a digest.
    pub new_link: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Member {
    pub name: String,
    pub access: Access,
    /// They came by the link, and go with it.
    pub by_link: bool,
}

//! Reaching a channel: the user's own, or a team's.

mod client;
mod local;
mod lock;
mod silence;
pub(crate) mod socket;
mod team;

use std::path::Path;

pub use client::ChannelClient;
pub(crate) use client::{RequestError, exchange, loopback_client, root_cause};
pub(crate) use local::own_channel_silence;
pub use local::{background, start_orphan};
pub use lock::{Announcement, ChannelLock};
use planseat_plan::{
    Code, Label, Refusal,
    wire::{ListedPlan, PlanList},
};
pub use team::Server;

use crate::{Home, file, registry::FileEntry, shell_line};

/// Whether an argument that takes a plan's id names its file.
pub fn names_file(name: &str) -> bool {
    !name.is_empty() && (!Label::is_valid(name) || Path::new(name).is_file())
}

impl ChannelClient {
    /// The team server that is named, here or in the environment; or else the user's own channel.
    pub async fn reach(home: &Home, server: Option<&str>) -> Result<Self, Refusal> {
        match Server::chosen(server)? {
            Some(server) => server.client(home),
            None => Self::local(home).await,
        }
    }

    /// The id, or the start of it, of the plan that a user has named by that or by its file.
    pub async fn plan_id(&self, home: &Home, name: &str) -> Result<String, Refusal> {
        if !names_file(name) {
            return Ok(name.into());
        }
        let path = file::real_path(Path::new(name));
        let given_to = FileEntry::of(home, &path).map(|entry| entry.artifact);
        let PlanList { plans, .. } = self.get("/api/plans").await?;
        let is_at = |plan: &ListedPlan| plan.summary.path.as_deref().map(Path::new) == Some(&path);
        let found = (plans.iter().find(|plan| plan.summary.file.is_some() && is_at(plan)))
            .or_else(|| plans.iter().find(|plan| Some(&plan.artifact) == given_to.as_ref()))
            .or_else(|| plans.iter().find(|plan| is_at(plan)));
        found.map(|plan| plan.artifact.clone()).ok_or_else(|| match path.is_file() {
            true => Code::NotFound
                .because(format!("{name} has no plan yet"))
                .hint(format!("Begin one with `{}`.", shell_line(["planseat", name]))),
            false => Code::InvalidInput
                .because(format!("{name:?} is neither a plan's id nor its file"))
                .hint("`planseat list` shows the plans."),
        })
    }
}

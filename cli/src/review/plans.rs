//! Naming a plan, and reaching it without a seat.

use clap::Args;
use planseat_plan::{
    Refusal,
    wire::{Call, ListedPlan},
};
use planseat_seat::{Home, channel::ChannelClient};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use crate::args::ServerArg;

#[derive(Args, Deserialize, JsonSchema)]
pub struct PlanArgs {
    /// The plan's id, or the start of it
    #[arg(value_name = "ID")]
    pub artifact: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub server: ServerArg,
    /// Give JSON
    #[arg(long)]
    #[serde(default)]
    pub json: bool,
}

/// The user's plans, through their channel.
pub struct Plans {
    pub home: Home,
    pub channel: ChannelClient,
}

impl Plans {
    pub async fn reach(server: &ServerArg) -> Result<Self, Refusal> {
        let home = Home::find()?;
        Ok(Self { channel: server.reach(&home).await?, home })
    }

    pub async fn call<T: DeserializeOwned>(&self, artifact: &str, call: Call) -> Result<T, Refusal> {
        self.channel.post(&ChannelClient::plan_path(artifact, "/call")?, &call).await
    }

    pub async fn find(&self, prefix: &str) -> Result<ListedPlan, Refusal> {
        self.channel.get(&ChannelClient::plan_path(prefix, "")?).await
    }

    /// A shell line that runs this program.
    pub fn command(&self, words: &[&str]) -> String {
        let program = planseat_seat::program_name(self.home.program());
        let server = self.channel.is_team.then_some(["--server", &self.channel.url]).into_iter().flatten();
        planseat_seat::shell_line([program.as_str()].into_iter().chain(words.iter().copied()).chain(server))
    }
}

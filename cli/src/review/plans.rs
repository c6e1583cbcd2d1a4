//! Naming a plan, and reaching it without a seat.

use clap::Args;
use planseat_plan::{
    Refusal,
    wire::{Call, ListedPlan},
};
use planseat_seat::{Home, SeatClient, channel::ChannelClient, unless_silent};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use crate::args::ServerArg;

#[derive(Args, Deserialize, JsonSchema)]
pub struct PlanArgs {
    /// The plan's file, its id, or the start of that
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

    /// The id, or its start, of the plan that an argument names, once a seat has synced that with its file.
    pub async fn in_step(&self, name: &str) -> Result<String, Refusal> {
        let artifact = self.channel.plan_id(&self.home, name).await?;
        match unless_silent(SeatClient::sync_plan(&self.home, &artifact).await)? {
            // The file may turn out to hold a new plan.
            Some(()) => self.channel.plan_id(&self.home, name).await,
            None => Ok(artifact),
        }
    }

    pub async fn find(&self, name: &str) -> Result<ListedPlan, Refusal> {
        self.channel.get(&ChannelClient::plan_path(&self.in_step(name).await?, "")?).await
    }

    /// A shell line that runs this program.
    pub fn command(&self, words: &[&str]) -> String {
        let program = planseat_seat::program_name(self.home.program());
        let server = self.channel.is_team.then_some(["--server", &self.channel.url]).into_iter().flatten();
        planseat_seat::shell_line([program.as_str()].into_iter().chain(words.iter().copied()).chain(server))
    }
}

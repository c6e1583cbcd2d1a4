//! `comment` and `respond` go through a seat or, given a plan's id, straight to the channel.

use clap::Args;
use planseat_plan::{Refusal, wire::Call};
use planseat_seat::{DEFAULT_AGENT, SeatClient, channel::ChannelClient};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::plans::Plans;
use crate::args::ServerArg;

#[derive(Args, Deserialize, JsonSchema)]
pub struct Target {
    /// The plan's id or file, to do this with no seat
    #[arg(long, value_name = "ID")]
    artifact: Option<String>,
    /// With no seat, the agent's name as the person sees it
    #[arg(long, value_name = "NAME", requires = "artifact")]
    agent: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    server: ServerArg,
}

impl Target {
    pub fn is_seatless(&self) -> bool {
        self.artifact.is_some()
    }

    pub async fn call(self, call: Call) -> Result<Value, Refusal> {
        let plans = Plans::reach(&self.server).await?;
        let artifact = plans.in_step(&self.artifact.unwrap_or_default()).await?;
        let agent = self.agent.as_deref().unwrap_or(DEFAULT_AGENT);
        let before = match &call {
            Call::Respond(..) => plans.text_to_check(&artifact).await,
            _ => None,
        };
        let mut result =
            plans.channel.post(&ChannelClient::plan_path(&artifact, "/agent-call")?, &(agent, call)).await;
        let _ = SeatClient::sync_plan(&plans.home, &artifact).await;
        if let (Ok(result), Some(_)) = (&mut result, &before) {
            plans.add_problems(result, &artifact, before).await;
        }
        result
    }
}

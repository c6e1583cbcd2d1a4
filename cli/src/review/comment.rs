//! `planseat comment`

use clap::Args;
use planseat_plan::{
    Refusal,
    wire::{AgentComment, Call},
};
use planseat_seat::{DEFAULT_AGENT, Verb, channel::ChannelClient};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::plans::Plans;
use crate::args::{InputArgs, ServerArg, read_input};

#[derive(Args)]
pub struct CommentArgs {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    target: Target,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct Target {
    /// Comment on this plan, with no seat
    #[arg(long, value_name = "ID")]
    artifact: Option<String>,
    /// With no seat, the agent's name as the person sees it
    #[arg(long, value_name = "NAME", requires = "artifact")]
    agent: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    server: ServerArg,
}

impl CommentArgs {
    pub async fn run(self) -> Result<Value, Refusal> {
        let seat = self.input.seat;
        self.target
            .send(read_input(&self.input.input)?, |verb| async move { seat.find()?.perform(&verb).await })
            .await
    }
}

impl Target {
    /// To the channel if it names an artifact, or else through the seat.
    pub async fn send<F>(
        self,
        comment: AgentComment,
        through_seat: impl FnOnce(Verb) -> F,
    ) -> Result<Value, Refusal>
    where
        F: Future<Output = Result<Value, Refusal>>,
    {
        let Some(artifact) = &self.artifact else {
            return through_seat(Verb::Call(Call::Comment(comment))).await;
        };
        let agent = self.agent.as_deref().unwrap_or(DEFAULT_AGENT);
        Plans::reach(&self.server)
            .await?
            .channel
            .post(&ChannelClient::plan_path(artifact, "/comments")?, &(agent, comment))
            .await
    }
}

//! Sends requests to a plan's task.

use planseat_plan::{
    Code, Command, Plan, Refusal,
    wire::{Access, Actor, Attendance, CallResult},
};
use tokio::sync::{mpsc, oneshot};

use super::input::Input;

/// A handle to one plan's task. The plan stays in memory while any exists.
#[derive(Clone)]
pub struct PlanHandle(pub mpsc::Sender<Input>);

impl PlanHandle {
    /// False if the plan's task is gone.
    pub async fn send(&self, input: Input) -> bool {
        self.0.send(input).await.is_ok()
    }

    async fn request<T>(
        &self,
        input: impl FnOnce(oneshot::Sender<Result<T, Refusal>>) -> Input,
    ) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        self.send(input(reply)).await;
        answer
            .await
            .unwrap_or_else(|_| Err(Code::OutcomeUnknown.because("the plan closed before it answered")))
    }

    pub async fn execute(
        &self,
        actor: Actor,
        access: Access,
        command: Command,
    ) -> Result<CallResult, Refusal> {
        self.request(|reply| Input::Execute { actor, access, command, reply }).await
    }

    pub async fn access_changed(&self) {
        self.send(Input::AccessChanged).await;
    }

    pub async fn attendance(&self, artifact: &str) -> Result<Attendance, Refusal> {
        self.request(|reply| Input::Attendance(artifact.into(), reply)).await
    }

    /// Runs a function on the plan, after committing what is pending.
    pub async fn inspect<T: Send + 'static>(
        &self,
        inspect: impl FnOnce(&Plan) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.request(|reply| Input::Inspect(Box::new(|plan| drop(reply.send(plan.map(inspect)))))).await
    }

    pub async fn delete(&self) -> Result<(), Refusal> {
        self.request(Input::Delete).await
    }
}

//! What a plan's task receives.

use planseat_plan::{
    Command, Plan, Refusal,
    wire::{Access, Actor, Attendance, CallResult, Inbound, Join, Outbound},
};
use tokio::sync::oneshot;

use super::outbox::Outbox;
use crate::{cluster::PlanUpdate, principal::Authorization};

pub type Reply<T> = oneshot::Sender<Result<T, Refusal>>;
type Inspect = Box<dyn FnOnce(Result<&Plan, Refusal>) + Send>;

pub enum Input {
    Join {
        session: u64,
        authorization: Box<Authorization>,
        join: Join,
        outbox: Outbox,
    },
    /// A frame from a session: a message, or the error that answers it.
    Frame {
        session: u64,
        message: Result<Inbound, Box<Outbound>>,
    },
    Leave {
        session: u64,
    },
    Execute {
        actor: Actor,
        access: Access,
        command: Command,
        reply: Reply<CallResult>,
    },
    /// Someone may have lost their access.
    AccessChanged,
    Inspect(Inspect),
    Attendance(String, Reply<Attendance>),
    Delete(Reply<()>),
    /// From another node.
    Update(PlanUpdate),
}

impl Input {
    pub(super) fn refuse(self, refusal: Refusal) {
        match self {
            Self::Join { outbox, .. } => outbox.close_with([Outbound::Error { seq: None, refusal }]),
            Self::Execute { reply, .. } => drop(reply.send(Err(refusal))),
            Self::Delete(reply) => drop(reply.send(Err(refusal))),
            Self::Attendance(_, reply) => drop(reply.send(Err(refusal))),
            Self::Inspect(inspect) => inspect(Err(refusal)),
            Self::Frame { .. } | Self::Leave { .. } | Self::AccessChanged | Self::Update(_) => {}
        }
    }
}

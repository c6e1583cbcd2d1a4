//! Completion requests that wait for the agent or a model. They live here only, never in the store.

use std::collections::VecDeque;

use planseat_plan::{
    ActorId, Label, Revision, input,
    wire::{Address, Addressed, AgentSignal, Call, Completion, CompletionRequest, Envelope},
};
use tokio::sync::{mpsc, oneshot};

/// An agent that reads no signals must not make the seat grow.
const MOST_UNPRINTED: usize = 64;

#[derive(Clone, Debug)]
pub struct OpenRequest {
    pub from: ActorId,
    pub request: Label,
    pub position: usize,
    pub revision: Revision,
}

impl OpenRequest {
    /// The call that takes a completion to whoever asked.
    pub fn answer(&self, completion: Completion) -> Call {
        Call::Signal(Addressed {
            signal: AgentSignal::Completion(Completion { request: self.request.clone(), ..completion }),
            revision: Some(self.revision),
            to: Some(Address::Actor(self.from.clone())),
        })
    }
}

/// A request for the model.
pub struct ModelRequest {
    pub open: OpenRequest,
    pub seen: Vec<String>,
    /// Resolves once no one wants the answer.
    pub closed: oneshot::Receiver<()>,
}

#[derive(Default)]
pub struct CompletionQueue {
    /// At most one for each person. Dropping the sender closes its [`ModelRequest`].
    open: Vec<(OpenRequest, oneshot::Sender<()>)>,
    model: Option<mpsc::UnboundedSender<ModelRequest>>,
    /// What `signals` has yet to print, numbered.
    unprinted: VecDeque<(u64, Envelope)>,
    count: u64,
}

fn request_id(envelope: &Envelope) -> Option<Label> {
    input::lenient(envelope.payload.get("request")?.clone()).ok()
}

impl CompletionQueue {
    /// From now on requests go to the model, and the agent is not troubled with them.
    pub fn route_to_model(&mut self) -> mpsc::UnboundedReceiver<ModelRequest> {
        let (model, requests) = mpsc::unbounded_channel();
        self.model = Some(model);
        requests
    }

    /// Holds a `complete.request` in place of its sender's last. None unless the agent is to answer.
    pub fn open(&mut self, envelope: &Envelope, current: Revision) -> Option<OpenRequest> {
        self.close(|open| open.from == envelope.from);
        let CompletionRequest { request, position, revision, seen } =
            input::lenient(envelope.payload.clone()).ok()?;
        let open = OpenRequest {
            from: envelope.from.clone(),
            request,
            position,
            revision: revision.filter(|revision| *revision == current)?,
        };
        let (sender, closed) = oneshot::channel();
        self.open.push((open.clone(), sender));
        if let Some(model) = &self.model {
            let _ = model.send(ModelRequest { open, seen: seen.unwrap_or_default(), closed });
            return None;
        }
        self.queue(envelope);
        Some(open)
    }

    /// An agent that never saw the request need not hear that it is cancelled.
    pub fn cancel(&mut self, envelope: &Envelope) {
        let request = request_id(envelope);
        let unprinted = self.unprinted.len();
        let closed = self.close(|open| open.from == envelope.from && Some(&open.request) == request.as_ref());
        if closed > 0 && self.model.is_none() && self.unprinted.len() == unprinted {
            self.queue(envelope);
        }
    }

    pub fn finish(&mut self, answered: &OpenRequest) {
        self.close(|open| open.from == answered.from && open.request == answered.request);
    }

    /// Drops the matching requests, and counts them.
    pub fn close(&mut self, gone: impl Fn(&OpenRequest) -> bool) -> usize {
        let closed: Vec<OpenRequest> =
            self.open.extract_if(.., |(open, _)| gone(open)).map(|(open, _)| open).collect();
        for open in &closed {
            self.unprinted.retain(|(_, envelope)| {
                envelope.from != open.from || request_id(envelope).as_ref() != Some(&open.request)
            });
        }
        closed.len()
    }

    pub fn find(&self, request: &Label, from: Option<&str>) -> Option<&OpenRequest> {
        self.open
            .iter()
            .map(|(open, _)| open)
            .find(|open| open.request == *request && from.is_none_or(|from| *open.from.0 == *from))
    }

    pub fn next_unprinted(&self) -> Option<(u64, Envelope)> {
        self.unprinted.front().cloned()
    }

    pub fn printed(&mut self, number: u64) {
        self.unprinted.retain(|(waiting, _)| *waiting != number);
    }

    fn queue(&mut self, envelope: &Envelope) {
        self.count += 1;
        self.unprinted.push_back((self.count, envelope.clone()));
        self.unprinted.drain(..self.unprinted.len().saturating_sub(MOST_UNPRINTED));
    }
}

//! Completion requests that wait for the agent. They live here only, never in the store.

use std::collections::VecDeque;

use planseat_plan::{
    ActorId, Label, Revision, input,
    wire::{CompletionRequest, Envelope},
};

/// An agent that reads no signals must not make the seat grow.
const MOST_UNPRINTED: usize = 64;

#[derive(Clone, Debug)]
pub struct Live {
    pub from: ActorId,
    pub request: Label,
    pub position: usize,
    pub revision: Revision,
}

#[derive(Default)]
pub struct Desk {
    /// At most one for each person.
    live: Vec<Live>,
    /// What `signals` has yet to print, numbered.
    unprinted: VecDeque<(u64, Envelope)>,
    count: u64,
}

fn request_id(envelope: &Envelope) -> Option<Label> {
    input::lenient(envelope.payload.get("request")?.clone()).ok()
}

impl Desk {
    /// Holds a `complete.request` in place of its sender's last. None if it is already out of date.
    pub fn open(&mut self, envelope: &Envelope, current: Revision) -> Option<Live> {
        self.close(|live| live.from == envelope.from);
        let CompletionRequest { request, position, revision, .. } =
            input::lenient(envelope.payload.clone()).ok()?;
        let live = Live {
            from: envelope.from.clone(),
            request,
            position,
            revision: revision.filter(|revision| *revision == current)?,
        };
        self.live.push(live.clone());
        self.queue(envelope);
        Some(live)
    }

    /// An agent that never saw the request need not hear that it is cancelled.
    pub fn cancel(&mut self, envelope: &Envelope) {
        let request = request_id(envelope);
        let unprinted = self.unprinted.len();
        let closed = self.close(|live| live.from == envelope.from && Some(&live.request) == request.as_ref());
        if closed > 0 && self.unprinted.len() == unprinted {
            self.queue(envelope);
        }
    }

    /// Drops the matching requests, and counts them.
    pub fn close(&mut self, gone: impl Fn(&Live) -> bool) -> usize {
        let closed: Vec<Live> = self.live.extract_if(.., |live| gone(live)).collect();
        for live in &closed {
            self.unprinted.retain(|(_, envelope)| {
                envelope.from != live.from || request_id(envelope).as_ref() != Some(&live.request)
            });
        }
        closed.len()
    }

    pub fn find(&self, request: &Label, from: Option<&str>) -> Option<&Live> {
        self.live
            .iter()
            .find(|live| live.request == *request && from.is_none_or(|from| *live.from.0 == *from))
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

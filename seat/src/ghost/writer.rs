//! Puts a completer to work for a seat: requests come from the queue, and offers go to the page.

use std::sync::Arc;

use planseat_plan::wire::Completion;
use tokio::sync::mpsc;

use super::{Completer, Offer, Window};
use crate::{completions::ModelRequest, link::Link, model::Model, state::SeatState};

pub(crate) struct Writer {
    completer: Completer,
    state: Arc<SeatState>,
    link: Link,
}

impl Writer {
    /// From now until the seat ends, the model answers in the agent's place.
    pub fn start(model: Model, state: Arc<SeatState>, link: Link) {
        let requests = state.completions().route_to_model();
        let writer = Arc::new(Self { completer: Completer::new(model), state, link });
        writer.publish_status();
        tokio::spawn(writer.serve(requests));
    }

    async fn serve(self: Arc<Self>, mut requests: mpsc::UnboundedReceiver<ModelRequest>) {
        let (mut ending, mut status) = (self.state.ending.subscribe(), self.completer.status());
        let warming = self.clone();
        tokio::spawn(async move { warming.completer.model().warm().await });
        loop {
            tokio::select! {
                Some(request) = requests.recv() => drop(tokio::spawn(self.clone().answer(request))),
                Ok(()) = status.changed() => self.publish_status(),
                _ = ending.wait_for(Option::is_some) => return,
            }
        }
    }

    fn publish_status(&self) {
        let ghost = self.completer.status().borrow().clone();
        self.state.status.send_modify(|status| status.ghost = Some(ghost));
    }

    async fn answer(self: Arc<Self>, ModelRequest { open, seen, closed }: ModelRequest) {
        let send = |Offer { text, partial }| {
            let (request, position) = (open.request.clone(), open.position);
            let completion = Completion { request, position, text, alternatives: Vec::new(), partial };
            // The channel refuses an offer that an edit has overtaken, and that is as it should be.
            drop(self.link.call(open.answer(completion)));
        };
        let write = async {
            let window = {
                let replica = self.state.replica();
                Window::at(&replica.text, open.position, replica.suggestions.values())
            };
            match window {
                Some(window) => self.completer.complete(&window, &seen, send).await,
                None => send(Offer { text: String::new(), partial: false }),
            }
        };
        tokio::select! {
            biased;
            _ = closed => {}
            () = write => self.state.completions().finish(&open),
        }
        if self.completer.status().borrow().trouble.is_none() {
            self.completer.model().warm().await;
        }
    }
}

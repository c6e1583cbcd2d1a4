//! Puts a completer to work for a seat: requests come from the desk, and offers go to the page.

use std::sync::Arc;

use planseat_plan::wire::Completion;
use tokio::sync::mpsc;

use super::{Completer, Offer, Window};
use crate::{desk::Order, link::Link, mirror::Mirror, model::Model};

pub(crate) struct Writer {
    completer: Completer,
    mirror: Arc<Mirror>,
    link: Link,
}

impl Writer {
    /// From now until the seat ends, the model answers in the agent's place.
    pub fn start(model: Model, mirror: Arc<Mirror>, link: Link) {
        let orders = mirror.desk().hand_to_model();
        let writer = Arc::new(Self { completer: Completer::new(model), mirror, link });
        writer.publish_status();
        tokio::spawn(writer.serve(orders));
    }

    async fn serve(self: Arc<Self>, mut orders: mpsc::UnboundedReceiver<Order>) {
        let (mut ending, mut status) = (self.mirror.ending.subscribe(), self.completer.status());
        let warming = self.clone();
        tokio::spawn(async move { warming.completer.model().warm().await });
        loop {
            tokio::select! {
                Some(order) = orders.recv() => drop(tokio::spawn(self.clone().answer(order))),
                Ok(()) = status.changed() => self.publish_status(),
                _ = ending.wait_for(Option::is_some) => return,
            }
        }
    }

    fn publish_status(&self) {
        let ghost = self.completer.status().borrow().clone();
        self.mirror.status.send_modify(|status| status.ghost = Some(ghost));
    }

    async fn answer(self: Arc<Self>, Order { live, seen, closed }: Order) {
        let send = |Offer { text, partial }| {
            let (request, position) = (live.request.clone(), live.position);
            let completion = Completion { request, position, text, alternatives: Vec::new(), partial };
            // The channel refuses an offer that an edit has overtaken, and that is as it should be.
            drop(self.link.call(live.answer(completion)));
        };
        let write = async {
            let window = {
                let replica = self.mirror.replica();
                Window::at(&replica.text, live.position, replica.suggestions.values())
            };
            match window {
                Some(window) => self.completer.complete(&window, &seen, send).await,
                None => send(Offer { text: String::new(), partial: false }),
            }
        };
        tokio::select! {
            biased;
            _ = closed => {}
            () = write => self.mirror.desk().finish(&live),
        }
        if self.completer.status().borrow().trouble.is_none() {
            self.completer.model().warm().await;
        }
    }
}

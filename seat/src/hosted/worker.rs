//! What lasts from one turn of a hosted agent to the next, and which conversation a request goes to.

use std::collections::HashSet;

use agent_client_protocol::v1::schema::SessionId;
use planseat_plan::Label;

use super::{
    conversation::{Conversation, Workplace},
    failure::Failure,
    prompt::Purpose,
    turn::Turn,
};

pub struct Worker {
    pub place: Workplace,
    pub running: Option<Conversation>,
    /// The last session, and the requests that it has had.
    pub session: Option<(SessionId, HashSet<Label>)>,
    /// The decisions on amendments that it has yet to be told of.
    pub news: String,
    /// Its build has given way to a message, and goes on after that.
    pub is_interrupted: bool,
}

impl Worker {
    pub fn new(place: Workplace) -> Self {
        Self { place, running: None, session: None, news: String::new(), is_interrupted: false }
    }

    pub async fn take(&mut self, turn: &Turn<'_>) -> Result<(), Failure> {
        let question = &turn.question;
        if question.purpose == Purpose::Check {
            // Whoever checks has not heard why the code is as it is.
            return turn.take(&mut Self::new(Workplace { builds: false, ..self.place.clone() })).await;
        }
        let is_build = question.purpose == Purpose::Build;
        let knows = self.session.as_ref().is_some_and(|(_, had)| had.contains(&question.id));
        let builds = is_build || turn.delivery.builds;
        if builds != self.place.builds || (is_build && question.continues.is_none() && !knows) {
            *self = Self::new(Workplace { builds, ..self.place.clone() });
        }
        self.is_interrupted &= !is_build;
        turn.take(self).await
    }
}

//! Adds a socket to a plan, and sends it the welcome.

use planseat_plan::{
    Code, Command,
    wire::{ActorKind, Join, Outbound},
};

use super::{outbox::Outbox, session::Session, state::Room};
use crate::{
    principal::{Authorization, Principal},
    store::StoreError,
};

impl Room {
    pub async fn join(
        &mut self,
        id: u64,
        Authorization { principal: Principal { mut actor, login, .. }, access, .. }: Authorization,
        join: Join,
        outbox: Outbox,
    ) -> Result<(), StoreError> {
        self.catch_up().await?;
        self.withdraw_for_lost_access(None).await?;
        let plan = self.log.plan();
        let owner = (plan.client(&join.client).and_then(|client| plan.actor(&client.actor)))
            .or(self.sessions.of_client(&join.client).map(|session| &session.actor));
        match owner {
            // Without accounts, a person's client stays with the name that it first gave.
            Some(owner)
                if login.is_none() && owner.kind == ActorKind::Person && actor.kind == ActorKind::Person =>
            {
                actor = owner.clone()
            }
            Some(owner) if owner.id != actor.id => {
                let refusal = Code::Forbidden
                    .because("this client id belongs to another actor")
                    .hint("Choose a fresh one.");
                outbox.close_with([Outbound::Error { seq: None, refusal }]);
                return Ok(());
            }
            _ => {}
        }
        self.sessions.remove_client(&join.client, plan);
        let welcome = match self.execute(actor.clone(), access, None, &Command::Arrive).await? {
            Ok(_) => self.log.with_history(|plan| plan.welcome(&actor, &join)).await?,
            Err(refusal) => Err(refusal),
        };
        match welcome {
            Ok(mut messages) => {
                messages.splice(1..1, login.as_ref().map(|_| Outbound::Access { access }));
                messages.push(self.log.plan().join_records(actor.kind));
                if actor.kind == ActorKind::Person {
                    messages.push(Outbound::Waiting { count: self.waiting });
                }
                let mut session = Session::new(id, actor, access, join.client, outbox);
                session.token = login.map(|login| login.token);
                self.sessions.add(session, &messages, self.log.plan());
            }
            Err(refusal) => outbox.close_with([Outbound::Error { seq: None, refusal }]),
        }
        Ok(())
    }
}

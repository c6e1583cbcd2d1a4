//! Who holds a token, and what they may do with a plan. Every route and socket asks here.

use std::{net::IpAddr, sync::Arc};

use planseat_plan::{
    ActorId, Code, Command, Label, Refusal, clean_name, limits, text,
    wire::{Access, Actor, ActorKind, Join, ListedPlan, Service, User},
};
use serde_json::Value;
use tokio::sync::broadcast;

use crate::{
    Channel,
    store::{EVERYONE, Holder, Holding},
    team::{self, Team},
    token::{Grant, Keys},
};

/// Whose channel this is. Neither kind has any way to accept the other's tokens.
pub enum Realm {
    /// One person's, who is `owner` unless their client gives a name.
    Local {
        keys: Box<Keys>,
        owner: Actor,
    },
    Team(Box<Team>),
}

#[derive(Clone)]
pub struct Bearer {
    pub actor: Actor,
    /// The one plan that the token covers, if it does not cover all of its person's.
    scope: Option<String>,
    /// On a team server.
    pub login: Option<Login>,
}

#[derive(Clone)]
pub struct Login {
    /// For a seat, its owner.
    pub user: User,
    /// The token's digest.
    pub token: String,
}

/// A bearer's standing at one plan.
#[derive(Clone)]
pub struct Pass {
    pub bearer: Bearer,
    pub artifact: String,
    pub access: Access,
}

impl Bearer {
    pub fn account(&self) -> Option<&ActorId> {
        self.login.as_ref().map(|login| &login.user.actor)
    }

    /// One of this person's agents. The same person, handle and name are the same agent.
    pub fn agent(&self, name: &str, handle: &str) -> Result<Actor, Refusal> {
        let name = clean_name(name, limits::NAME_CHARS).ok_or_else(|| {
            Code::InvalidInput
                .because(format!("an agent's name is one line of 1 to {} characters", limits::NAME_CHARS))
        })?;
        let id = ActorId::derive("a", &[&self.actor.id.0, handle, &name]);
        Ok(Actor { id, kind: ActorKind::Agent, name, service: self.actor.service.clone() })
    }
}

impl Channel {
    /// `artifact` is the plan that the request names, if it names one.
    pub(crate) async fn identify(
        &self,
        token: &str,
        artifact: Option<&str>,
        from: IpAddr,
    ) -> Result<Bearer, Refusal> {
        match &self.realm {
            Realm::Local { keys, owner } => {
                let (actor, scope) = match keys.check(token, artifact)? {
                    Grant::Owner => (owner.clone(), None),
                    Grant::Page(artifact) => (owner.clone(), Some(artifact.into())),
                    Grant::Seat(artifact, agent) => (agent, Some(artifact.into())),
                };
                Ok(Bearer { actor, scope, login: None })
            }
            Realm::Team(team) => {
                let Holder { user, seat } = team.holder(token, from).await?;
                let (scope, agent) = seat.unzip();
                if scope.is_some() && scope.as_deref() != artifact {
                    return Err(Code::Unauthorized.because("a seat's token is good only for its own plan"));
                }
                let actor = agent.unwrap_or_else(|| person(&user));
                Ok(Bearer { actor, scope, login: Some(Login { user, token: text::digest(token) }) })
            }
        }
    }

    /// Finds the one plan of the bearer's whose id starts with `prefix`. Others' plans do not exist.
    pub(crate) async fn admit(&self, bearer: Bearer, prefix: &str) -> Result<Pass, Refusal> {
        if let (Some(artifact), None) = (&bearer.scope, &bearer.login) {
            return Ok(Pass { artifact: artifact.clone(), bearer, access: Access::Editor });
        }
        let found = if prefix.is_empty() { Vec::new() } else { self.plans_of(&bearer, prefix).await? };
        let [ListedPlan { artifact, access, .. }] = &found[..] else { return Err(not_one(prefix, &found)) };
        let access = match bearer.actor.kind {
            ActorKind::Person => *access,
            // A seat lasts while its owner may edit, and never has an owner's powers.
            ActorKind::Agent => access.check(Access::Editor).map(|()| Access::Editor)?,
        };
        Ok(Pass { bearer, artifact: artifact.clone(), access })
    }

    pub(crate) async fn admit_join(
        &self,
        join: &Join,
        artifact: &str,
        from: IpAddr,
    ) -> Result<Pass, Refusal> {
        let mut bearer = self.identify(&join.token, Some(artifact), from).await?;
        if !Label::is_valid(&join.client.0) {
            return Err(Code::InvalidInput.because("client: an id is 1 to 64 of A-Z, a-z, 0-9, _ and -"));
        }
        if bearer.login.is_none() && bearer.actor.kind == ActorKind::Person {
            bearer.actor = join.name.as_deref().and_then(crate::person).unwrap_or(bearer.actor);
        }
        self.admit(bearer, artifact).await
    }

    pub(crate) async fn admit_editor(&self, person: &Bearer, prefix: &str) -> Result<Pass, Refusal> {
        let pass = self.admit(person.clone(), prefix).await?;
        pass.access.check(Access::Editor).map(|()| pass)
    }

    pub(crate) async fn execute(&self, pass: &Pass, command: Command) -> Result<Value, Refusal> {
        self.rooms.door(&pass.artifact).execute(pass.bearer.actor.clone(), pass.access, command).await
    }

    /// Those whose ids start with `prefix`, newest first.
    pub(crate) async fn plans_of(&self, bearer: &Bearer, prefix: &str) -> Result<Vec<ListedPlan>, Refusal> {
        let holdings = match bearer.account() {
            _ if !prefix.is_empty() && !Label::is_valid(prefix) => Vec::new(),
            Some(account) => self.store.holdings(account, prefix).await?,
            None => self.store.list(prefix).await?,
        };
        let listed = |Holding { artifact, summary, access, owner }| ListedPlan {
            page: self.page(&artifact),
            artifact,
            access,
            owner,
            summary,
        };
        let mut plans: Vec<ListedPlan> = holdings.into_iter().map(listed).collect();
        plans.sort_by_key(|plan| std::cmp::Reverse(plan.summary.updated_at));
        Ok(plans)
    }

    /// The path of a plan's page. On a team server it holds no credential.
    pub(crate) fn page(&self, artifact: &str) -> String {
        match &self.realm {
            Realm::Local { keys, .. } => keys.page(artifact),
            Realm::Team(_) => format!("/p/{artifact}"),
        }
    }

    pub(crate) fn team(&self) -> Result<&Team, Refusal> {
        match &self.realm {
            Realm::Team(team) => Ok(team),
            Realm::Local { .. } => Err(Code::NotFound
                .because("this is one person's channel, which has no accounts")
                .hint("Name a team server with --server.")),
        }
    }

    /// Ends once a pass no longer holds: with the refusal, or with None if only its access differs.
    /// `revocations` must be older than the pass.
    pub(crate) async fn outlast(
        &self,
        pass: &Pass,
        revocations: Option<broadcast::Receiver<Arc<str>>>,
    ) -> Option<Refusal> {
        let (Some(mut revocations), Some(login)) = (revocations, &pass.bearer.login) else {
            return std::future::pending().await;
        };
        loop {
            let concerned = [&pass.artifact, &*login.user.actor.0, EVERYONE];
            if revocations.recv().await.is_ok_and(|subject| !concerned.contains(&&*subject)) {
                continue;
            }
            let again = async {
                self.store.holder(&login.token).await?.ok_or_else(|| team::unauthorized("the token"))?;
                self.admit(pass.bearer.clone(), &pass.artifact).await
            };
            match again.await {
                Ok(now) if now.access == pass.access => {}
                other => return other.err(),
            }
        }
    }
}

fn person(User { actor, name }: &User) -> Actor {
    let service = Service { owner: actor.clone(), owner_name: name.clone(), allowed: Vec::new() };
    Actor { id: actor.clone(), kind: ActorKind::Person, name: name.clone(), service: Some(service) }
}

fn not_one(prefix: &str, found: &[ListedPlan]) -> Refusal {
    if found.is_empty() {
        return Code::NotFound
            .because(format!("there is no plan {prefix:?}"))
            .hint("`planseat list` shows the plans.");
    }
    let matches: Vec<String> =
        found.iter().take(20).map(|plan| format!("{} ({})", plan.artifact, plan.summary.title)).collect();
    let message = format!("{prefix:?} starts {} ids: {}", found.len(), matches.join(", "));
    Code::InvalidInput.because(message).hint("Give more of the id.")
}

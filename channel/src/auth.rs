//! Who holds a token, and what they may do with a plan. Every route and socket asks here.

use std::{net::IpAddr, sync::Arc};

use planseat_plan::{
    Code, Command, Label, Refusal, text,
    wire::{Access, ActorKind, CallResult, Join, ListedPlan},
};
use tokio::sync::broadcast;

use crate::{
    channel::{Channel, Mode},
    principal::{Authorization, Login, Principal, local_person, team_person},
    store::{AccessiblePlan, EVERYONE, TokenOwner},
    team::{self, Team},
    token::Grant,
};

impl Channel {
    /// `artifact` is the plan that the request names, if it names one.
    pub(crate) async fn authenticate(
        &self,
        token: &str,
        artifact: Option<&str>,
        from: IpAddr,
    ) -> Result<Principal, Refusal> {
        match &self.mode {
            Mode::Local { keys, owner } => {
                let (actor, scope) = match keys.check(token, artifact)? {
                    Grant::Owner => (owner.clone(), None),
                    Grant::Page(artifact) => (owner.clone(), Some(artifact.into())),
                    Grant::Seat(artifact, agent) => (agent, Some(artifact.into())),
                };
                Ok(Principal { actor, scope, login: None })
            }
            Mode::Team(team) => {
                let TokenOwner { user, seat } = team.token_owner(token, from).await?;
                let (scope, agent) = seat.unzip();
                if scope.is_some() && scope.as_deref() != artifact {
                    return Err(Code::Unauthorized.because("a seat's token is good only for its own plan"));
                }
                let actor = agent.unwrap_or_else(|| team_person(&user));
                Ok(Principal { actor, scope, login: Some(Login { user, token: text::digest(token) }) })
            }
        }
    }

    /// Finds the one plan of the principal's whose id starts with `prefix`. Others' plans do not exist.
    pub(crate) async fn authorize(
        &self,
        principal: Principal,
        prefix: &str,
    ) -> Result<Authorization, Refusal> {
        if let (Some(artifact), None) = (&principal.scope, &principal.login) {
            return Ok(Authorization { artifact: artifact.clone(), principal, access: Access::Editor });
        }
        let found = if prefix.is_empty() { Vec::new() } else { self.plans_of(&principal, prefix).await? };
        let [ListedPlan { artifact, access, .. }] = &found[..] else {
            return Err(no_unique_match(prefix, &found));
        };
        let access = match principal.actor.kind {
            ActorKind::Person => *access,
            // A seat lasts while its owner may edit, and never has an owner's powers.
            ActorKind::Agent => access.check(Access::Editor).map(|()| Access::Editor)?,
        };
        Ok(Authorization { principal, artifact: artifact.clone(), access })
    }

    pub(crate) async fn authorize_join(
        &self,
        join: &Join,
        artifact: &str,
        from: IpAddr,
    ) -> Result<Authorization, Refusal> {
        let mut principal = self.authenticate(&join.token, Some(artifact), from).await?;
        if !Label::is_valid(&join.client.0) {
            return Err(Code::InvalidInput.because("client: an id is 1 to 64 of A-Z, a-z, 0-9, _ and -"));
        }
        if principal.login.is_none() && principal.actor.kind == ActorKind::Person {
            principal.actor = join.name.as_deref().and_then(local_person).unwrap_or(principal.actor);
        }
        self.authorize(principal, artifact).await
    }

    pub(crate) async fn authorize_editor(
        &self,
        person: &Principal,
        prefix: &str,
    ) -> Result<Authorization, Refusal> {
        let authorization = self.authorize(person.clone(), prefix).await?;
        authorization.access.check(Access::Editor).map(|()| authorization)
    }

    pub(crate) async fn execute(
        &self,
        authorization: &Authorization,
        command: Command,
    ) -> Result<CallResult, Refusal> {
        self.rooms
            .handle(&authorization.artifact)
            .execute(authorization.principal.actor.clone(), authorization.access, command)
            .await
    }

    /// Those whose ids start with `prefix`, newest first.
    pub(crate) async fn plans_of(
        &self,
        principal: &Principal,
        prefix: &str,
    ) -> Result<Vec<ListedPlan>, Refusal> {
        let accessible_plans = match principal.account() {
            _ if !prefix.is_empty() && !Label::is_valid(prefix) => Vec::new(),
            Some(account) => self.store.accessible_plans(account, prefix).await?,
            None => self.store.list(prefix).await?,
        };
        let listed = |AccessiblePlan { artifact, summary, access, owner }| ListedPlan {
            page: self.page(&artifact),
            artifact,
            access,
            owner,
            summary,
        };
        let mut plans: Vec<ListedPlan> = accessible_plans.into_iter().map(listed).collect();
        plans.sort_by_key(|plan| std::cmp::Reverse(plan.summary.updated_at));
        Ok(plans)
    }

    /// The path of a plan's page. On a team server it holds no credential.
    pub(crate) fn page(&self, artifact: &str) -> String {
        match &self.mode {
            Mode::Local { keys, .. } => keys.page(artifact),
            Mode::Team(_) => format!("/p/{artifact}"),
        }
    }

    /// Gives the new page. The old URL opens nothing from now on, and the pages that it opened are cut off.
    pub(crate) async fn replace_url(&self, artifact: &str) -> Result<String, Refusal> {
        if let Mode::Local { keys, .. } = &self.mode {
            let _one_at_a_time = self.creating.lock().await;
            keys.replace(artifact, self.store.count_replaced_url(artifact).await?);
        }
        Ok(self.page(artifact))
    }

    /// Names the plans and people whose access is taken away from now on.
    pub(crate) fn revocations(&self) -> broadcast::Receiver<Arc<str>> {
        match &self.mode {
            Mode::Local { keys, .. } => keys.replaced.subscribe(),
            Mode::Team(team) => team.revocations(),
        }
    }

    pub(crate) fn team(&self) -> Result<&Team, Refusal> {
        match &self.mode {
            Mode::Team(team) => Ok(team),
            Mode::Local { .. } => Err(Code::NotFound
                .because("this is one person's channel, which has no accounts")
                .hint("Name a team server with --server.")),
        }
    }

    /// Ends once an authorization no longer holds: with the refusal, or with None if only its access differs.
    /// `revocations` must be older than the authorization.
    pub(crate) async fn access_changed(
        &self,
        authorization: &Authorization,
        token: &str,
        mut revocations: broadcast::Receiver<Arc<str>>,
    ) -> Option<Refusal> {
        let login = match (&self.mode, &authorization.principal.login) {
            (Mode::Local { keys, .. }, _) => loop {
                let _ = revocations.recv().await;
                if let Err(refusal) = keys.check(token, Some(&authorization.artifact)) {
                    return Some(refusal);
                }
            },
            (Mode::Team(_), Some(login)) => login,
            (Mode::Team(_), None) => return std::future::pending().await,
        };
        loop {
            let concerned = [&authorization.artifact, &*login.user.actor.0, EVERYONE];
            if revocations.recv().await.is_ok_and(|subject| !concerned.contains(&&*subject)) {
                continue;
            }
            let again = async {
                self.store.token_owner(&login.token).await?.ok_or_else(|| team::unauthorized("the token"))?;
                self.authorize(authorization.principal.clone(), &authorization.artifact).await
            };
            match again.await {
                Ok(now) if now.access == authorization.access => {}
                other => return other.err(),
            }
        }
    }
}

fn no_unique_match(prefix: &str, found: &[ListedPlan]) -> Refusal {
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

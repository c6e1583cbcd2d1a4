//! Signing in, sharing and revoking on a running team server.

use std::{net::IpAddr, sync::Arc, time::Duration};

use planseat_plan::{
    ActorId, Code, Refusal,
    text::digest,
    wire::{Access, Actor, Share, Sharing, SignedIn, User},
};
use tokio::sync::{Notify, broadcast};

use super::{
    accounts::Accounts,
    secret::{self, Secret},
    throttle::Throttle,
    url::PublicUrl,
};
use crate::store::{Followed, Store, StoreError, TokenOwner};

/// Any process may revoke, even on SQLite, so every node asks the store.
const REVOCATION_POLL: Duration = Duration::from_secs(1);
const REVOCATIONS_QUEUED: usize = 1_024;
/// For a link that a user makes for their own browser.
const OWN_LINK_LIFETIME: Duration = Duration::from_secs(10 * 60);

pub struct Team {
    pub url: PublicUrl,
    store: Store,
    accounts: Accounts,
    throttle: Throttle,
    /// The account or plan whose sockets must prove their access again.
    revocations: broadcast::Sender<Arc<str>>,
    /// Spares this node's own revocations the wait for the poll.
    revoked_here: Arc<Notify>,
}

pub fn unauthorized(what: &str) -> Refusal {
    Code::Unauthorized
        .because(format!("{what} is missing, wrong, expired or revoked"))
        .hint("Sign in with `planseat login URL`; whoever runs the server can give you a link.")
}

impl Team {
    pub async fn open(store: &Store, url: PublicUrl) -> Result<Self, StoreError> {
        let accounts = Accounts::in_store(store.clone());
        accounts.remember_url(&url).await?;
        let (revocations, revoked_here) =
            (broadcast::Sender::new(REVOCATIONS_QUEUED), Arc::<Notify>::default());
        let last = store.last_revocation().await?;
        tokio::spawn(follow_revocations(store.clone(), last, revocations.clone(), revoked_here.clone()));
        Ok(Self {
            url,
            store: store.clone(),
            accounts,
            throttle: Throttle::default(),
            revocations,
            revoked_here,
        })
    }

    pub fn revocations(&self) -> broadcast::Receiver<Arc<str>> {
        self.revocations.subscribe()
    }

    pub async fn token_owner(&self, token: &str, from: IpAddr) -> Result<TokenOwner, Refusal> {
        let digest = digest(token);
        let found = match token {
            "" => None,
            _ => self.throttle.attempt(from, Some(&digest), self.store.token_owner(&digest)).await?,
        };
        found.ok_or_else(|| unauthorized("the token"))
    }

    pub async fn sign_in(&self, code: &str, from: IpAddr) -> Result<SignedIn, Refusal> {
        let (link, token) = (digest(code), Secret::new(secret::USER));
        let found = self.throttle.attempt(from, None, self.store.redeem(&link, &token.digest)).await?;
        let TokenOwner { user, .. } =
            found.ok_or_else(|| unauthorized("the sign-in link, which works once,"))?;
        self.throttle.trust(&token.digest);
        tracing::info!(user = user.name, "signed in");
        Ok(SignedIn { user, token: token.text })
    }

    /// The path of a sign-in link for a user's own browser, which then lasts as long as their token.
    pub async fn own_link(&self, user: &User, token: &str) -> Result<String, StoreError> {
        self.accounts.link(user, Some(token), OWN_LINK_LIFETIME).await
    }

    pub async fn sign_out(&self, user: &User, token: &str) -> Result<(), StoreError> {
        self.store.remove_tokens(&user.actor, Some(token)).await.inspect(|()| self.revoked_here.notify_one())
    }

    pub async fn actors_named(&self, names: &[String]) -> Result<Vec<ActorId>, Refusal> {
        planseat_plan::limits::check_list("allow", names)?;
        let mut actors = Vec::new();
        for name in names {
            actors.push(self.accounts.user(name).await?.actor);
        }
        Ok(actors)
    }

    /// It dies with `parent`, the digest of its user's token.
    pub async fn seat_token(
        &self,
        parent: &str,
        artifact: &str,
        agent: &Actor,
    ) -> Result<String, StoreError> {
        let token = Secret::new(secret::SEAT);
        self.store.add_seat_token(&token.digest, parent, artifact, agent).await?;
        self.throttle.trust(&token.digest);
        Ok(token.text)
    }

    pub async fn share(&self, artifact: &str, owner: &ActorId, share: Share) -> Result<Sharing, Refusal> {
        let mut new_link = None;
        match share {
            Share::User { access: Some(Access::Owner), .. } | Share::Link { access: Some(Access::Owner) } => {
                return Err(Code::InvalidInput.because("a plan is shared as editor, commenter or viewer"));
            }
            Share::User { name, access } => {
                let User { actor, name } = self.accounts.user(&name).await?;
                if actor == *owner {
                    return Err(Code::InvalidInput.because(format!("{name} owns this plan")));
                }
                self.store.share(artifact, &actor, access).await?;
                tracing::info!(artifact, user = name, ?access, "shared");
            }
            Share::Link { access } => {
                let code = Secret::new(secret::SHARE);
                if self.store.link(artifact, &code.digest, access).await? {
                    new_link = Some(format!("/p/{artifact}#share={}", code.text));
                }
                tracing::info!(artifact, ?access, "shared by link");
            }
        }
        self.revoked_here.notify_one();
        Ok(Sharing { new_link, ..self.store.sharing(artifact).await? })
    }

    pub async fn follow_link(
        &self,
        artifact: &str,
        code: &str,
        user: &User,
        from: IpAddr,
    ) -> Result<(), Refusal> {
        let code = digest(code);
        match self.throttle.attempt(from, None, self.store.follow_link(artifact, &code, &user.actor)).await? {
            Some(Followed::Shared) => Ok(()),
            Some(Followed::Removed) => Err(Code::Forbidden
                .because("the plan's owner removed you, so this link no longer lets you in")
                .hint("Ask them to share it with you by name.")),
            None => Err(Code::NotFound
                .because("this link is wrong, or was turned off")
                .hint("Ask the plan's owner for another.")),
        }
    }
}

async fn follow_revocations(
    store: Store,
    mut last: u64,
    sockets: broadcast::Sender<Arc<str>>,
    here: Arc<Notify>,
) {
    loop {
        let _ = tokio::time::timeout(REVOCATION_POLL, here.notified()).await;
        for (subject, number) in store.revocations_after(last).await.unwrap_or_default() {
            let _ = sockets.send(subject.into());
            last = number;
        }
    }
}

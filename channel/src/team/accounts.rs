//! What whoever runs a team server does with its accounts. It needs the store, not a running server.

use std::time::Duration;

use planseat_plan::{ActorId, Code, Refusal, wire::User};
use serde::Serialize;

use super::{
    secret::{self, Secret},
    url::PublicUrl,
};
use crate::store::{Account, Location, Store, StoreError};

const LINK_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const URL_SETTING: &str = "public_url";

pub struct Accounts(Store);

/// The only time that these secrets are shown.
#[derive(Serialize)]
pub struct Invitation {
    pub name: String,
    /// False if the user was there already.
    pub created: bool,
    /// Works once. Only a path until a server has said where it is.
    pub link: String,
    pub token: String,
}

fn check_name(name: &str) -> Result<(), Refusal> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-@".contains(&byte);
    if (1..=64).contains(&name.len()) && name.bytes().all(allowed) {
        return Ok(());
    }
    Err(Code::InvalidInput.because("a user's name is 1 to 64 of A-Z, a-z, 0-9 and . _ - @"))
}

impl Accounts {
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        Store::open(location).await.map(Self)
    }

    pub(super) fn in_store(store: Store) -> Self {
        Self(store)
    }

    pub(super) async fn remember_url(&self, url: &PublicUrl) -> Result<(), StoreError> {
        self.0.set(URL_SETTING, &url.origin()).await
    }

    pub(super) async fn user(&self, name: &str) -> Result<User, Refusal> {
        check_name(name)?;
        self.0.user_named(name).await?.ok_or_else(|| {
            Code::NotFound
                .because(format!("there is no user {name}"))
                .hint("Check the name; whoever runs the server adds users.")
        })
    }

    /// For a user who exists, it only makes a new link and token.
    pub async fn add(&self, name: &str) -> Result<Invitation, Refusal> {
        check_name(name)?;
        // Random, so that a later user of the same name inherits nothing.
        let actor = ActorId(format!("u_{}", hex::encode(rand::random::<[u8; 8]>())).into());
        let created = self.0.add_account(&User { actor, name: name.into() }).await?;
        let (user, token) = (self.user(name).await?, Secret::new(secret::USER));
        self.0.add_token(&token.digest, &user.actor, None, None).await?;
        let link = self.0.setting(URL_SETTING).await?.unwrap_or_default()
            + &self.link(&user, None, LINK_LIFETIME).await?;
        Ok(Invitation { name: user.name, created, link, token: token.text })
    }

    /// The path of a sign-in link. The code is in the fragment, which no proxy logs.
    pub(super) async fn link(
        &self,
        user: &User,
        parent: Option<&str>,
        lifetime: Duration,
    ) -> Result<String, StoreError> {
        let code = Secret::new(secret::SIGN_IN);
        self.0.add_token(&code.digest, &user.actor, parent, Some(crate::clock::now().plus(lifetime))).await?;
        Ok(format!("/#signin={}", code.text))
    }

    pub async fn list(&self) -> Result<Vec<Account>, StoreError> {
        self.0.accounts().await
    }

    pub async fn remove(&self, name: &str) -> Result<(), Refusal> {
        Ok(self.0.remove_account(&self.user(name).await?.actor).await?)
    }

    /// Signs a user out everywhere, seats included.
    pub async fn revoke(&self, name: &str) -> Result<(), Refusal> {
        Ok(self.0.remove_tokens(&self.user(name).await?.actor, None).await?)
    }

    /// Gives a user the plans that have no owner, and counts them.
    pub async fn adopt(&self, name: &str) -> Result<usize, Refusal> {
        Ok(self.0.adopt(&self.user(name).await?.actor).await?)
    }
}

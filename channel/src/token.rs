//! A local channel's tokens. They say what their holder may do. Each is a MAC under the store's
//! secret, so a plan keeps its URL until that is replaced, and checking one reads nothing.

use std::{
    collections::HashMap,
    sync::{Arc, PoisonError, RwLock},
};

use hmac::{Hmac, KeyInit, Mac};
use planseat_plan::{
    ActorId, Code, Refusal,
    wire::{Actor, ActorKind},
};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use tokio::sync::broadcast;

#[derive(Clone, Debug)]
pub enum Grant<'a> {
    /// Every plan, as a person.
    Owner,
    /// One plan, as a person.
    Page(&'a str),
    /// One plan, as this agent.
    Seat(&'a str, Actor),
}

pub struct Keys {
    mac: Hmac<Sha256>,
    /// How often each plan's URL has been replaced, if it has.
    replacements: RwLock<HashMap<String, u64>>,
    /// The plans whose URLs are replaced, as that happens.
    pub replaced: broadcast::Sender<Arc<str>>,
}

impl Keys {
    pub fn new(secret: &[u8; 64], replacements: HashMap<String, u64>) -> Self {
        Self {
            mac: Hmac::new(secret.into()),
            replacements: replacements.into(),
            replaced: broadcast::Sender::new(64),
        }
    }

    pub fn replacements(&self, artifact: &str) -> u64 {
        self.replacements
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(artifact)
            .copied()
            .unwrap_or_default()
    }

    /// Call once the count is stored.
    pub fn replace(&self, artifact: &str, count: u64) {
        self.replacements.write().unwrap_or_else(PoisonError::into_inner).insert(artifact.into(), count);
        let _ = self.replaced.send(artifact.into());
    }

    pub fn token(&self, grant: &Grant<'_>) -> String {
        match grant {
            Grant::Owner => self.sign("owner"),
            Grant::Page(artifact) => match self.replacements(artifact) {
                0 => self.sign(&format!("page {artifact}")),
                count => self.sign(&format!("replaced page {count} {artifact}")),
            },
            Grant::Seat(artifact, agent) => {
                let claims = format!("{}.{}", agent.id, hex::encode(&agent.name));
                format!("{claims}.{}", self.sign(&format!("seat {artifact} {claims}")))
            }
        }
    }

    /// The path of a plan's page, with the token that opens it.
    pub fn page(&self, artifact: &str) -> String {
        format!("/p/{artifact}#token={}", self.token(&Grant::Page(artifact)))
    }

    /// What a token allows on this plan, or with None on the channel as a whole.
    pub fn check<'a>(&self, token: &str, artifact: Option<&'a str>) -> Result<Grant<'a>, Refusal> {
        let on_plan = artifact.map(|artifact| match claimed_agent(token) {
            Some(agent) => Grant::Seat(artifact, agent),
            None => Grant::Page(artifact),
        });
        (on_plan.into_iter().chain([Grant::Owner]))
            .find(|grant| self.token(grant).as_bytes().ct_eq(token.as_bytes()).into())
            .ok_or_else(|| Code::Unauthorized.because("the token is missing, wrong, or not good for this"))
    }

    fn sign(&self, message: &str) -> String {
        hex::encode(&self.mac.clone().chain_update(message).finalize().into_bytes()[..20])
    }
}

fn claimed_agent(token: &str) -> Option<Actor> {
    let mut parts = token.split('.');
    let id = ActorId(parts.next()?.into());
    let name = String::from_utf8(hex::decode(parts.next()?).ok()?).ok()?;
    Some(Actor::new(id, ActorKind::Agent, name))
}

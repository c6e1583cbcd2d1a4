//! A local channel's tokens. They say what their holder may do. Each is a MAC under the store's
//! secret, so the same plan always has the same URL, and checking one reads nothing.

use hmac::{Hmac, KeyInit, Mac};
use planseat_plan::{
    ActorId, Code, Refusal,
    wire::{Actor, ActorKind},
};
use sha2::Sha256;
use subtle::ConstantTimeEq;

#[derive(Clone, Debug)]
pub enum Grant<'a> {
    /// Every plan, as a person.
    Owner,
    /// One plan, as a person.
    Page(&'a str),
    /// One plan, as this agent.
    Seat(&'a str, Actor),
}

pub struct Keys(Hmac<Sha256>);

impl Keys {
    pub fn new(secret: &[u8; 64]) -> Self {
        Self(Hmac::new(secret.into()))
    }

    pub fn token(&self, grant: &Grant<'_>) -> String {
        match grant {
            Grant::Owner => self.sign("owner"),
            Grant::Page(artifact) => self.sign(&format!("page {artifact}")),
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
        hex::encode(&self.0.clone().chain_update(message).finalize().into_bytes()[..20])
    }
}

fn claimed_agent(token: &str) -> Option<Actor> {
    let mut parts = token.split('.');
    let id = ActorId(parts.next()?.into());
    let name = String::from_utf8(hex::decode(parts.next()?).ok()?).ok()?;
    Some(Actor::new(id, ActorKind::Agent, name))
}

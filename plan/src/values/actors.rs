//! People and agents.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ids::ActorId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Actor {
    pub id: ActorId,
    pub kind: ActorKind,
    pub name: String,
    /// Only on a team server. A person serves only themselves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub service: Option<Service>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ActorKind {
    Person,
    Agent,
}

/// Whom an agent works for. Its requests run with its owner's shell, so a share does not extend to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Service {
    pub owner: ActorId,
    pub owner_name: String,
    /// Who else may ask it, by `start --allow`.
    pub allowed: Vec<ActorId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Primary,
    Helper,
    Observer,
    Disconnected,
}

/// What an agent says about itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Declared {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub client: Option<String>,
    pub session: Option<String>,
    pub session_url: Option<String>,
}

/// One line without control sequences; None if that is empty or longer than `limit`.
pub fn clean_name(text: &str, limit: usize) -> Option<String> {
    let mut clean = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\u{1b}' => match characters.next() {
                Some('[') => drop(characters.find(|end| ('@'..='~').contains(end))),
                Some(']') if characters.find(|end| matches!(end, '\u{7}' | '\u{1b}')) == Some('\u{1b}') => {
                    characters.next();
                }
                _ => {}
            },
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => {}
            _ => clean.push(character),
        }
    }
    let clean = clean.trim();
    (1..=limit).contains(&clean.chars().count()).then(|| clean.into())
}

impl Declared {
    pub(crate) fn cleaned(&self) -> Self {
        let clean = |value: &Option<String>, limit| clean_name(value.as_ref()?, limit);
        let is_web = |url: &String| url.starts_with("https://") || url.starts_with("http://");
        Self {
            model: clean(&self.model, 80),
            effort: clean(&self.effort, 24),
            client: clean(&self.client, 80),
            session: clean(&self.session, 120),
            session_url: clean(&self.session_url, 2_048).filter(is_web),
        }
    }
}

impl Actor {
    pub fn new(id: ActorId, kind: ActorKind, name: String) -> Self {
        Self { id, kind, name, service: None }
    }
}

impl Service {
    pub fn people(&self) -> impl Iterator<Item = &ActorId> {
        self.allowed.iter().chain([&self.owner])
    }
}

//! Who makes a request, and with what access to a plan.

use planseat_plan::{
    ActorId, Code, Refusal, clean_name, limits,
    wire::{Access, Actor, ActorKind, Service, User},
};

/// The person or agent that a token stands for.
#[derive(Clone)]
pub struct Principal {
    pub actor: Actor,
    /// The one plan that the token covers, if it does not cover all of its person's.
    pub scope: Option<String>,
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

/// A principal's access to one plan.
#[derive(Clone)]
pub struct Authorization {
    pub principal: Principal,
    pub artifact: String,
    pub access: Access,
}

impl Principal {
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

/// On one machine, people are told apart by the name that they give.
pub fn local_person(name: &str) -> Option<Actor> {
    clean_name(name, limits::NAME_CHARS).map(named_person)
}

pub fn named_person(name: String) -> Actor {
    Actor::new(ActorId::derive("u", &[&name]), ActorKind::Person, name)
}

pub fn team_person(User { actor, name }: &User) -> Actor {
    let service = Service { owner: actor.clone(), owner_name: name.clone(), allowed: Vec::new() };
    Actor { id: actor.clone(), kind: ActorKind::Person, name: name.clone(), service: Some(service) }
}

//! A seat's model may split an order. Nothing that it says is trusted, and the parser stands by.

use std::time::Duration;

use serde::Deserialize;

use super::{
    parse,
    parts::{NewPart, say},
};
use crate::{
    command::context::Transaction,
    event::{AgentChange, OrderChange, OrderEvent, Planning},
    ids::ActorId,
    orders::Order,
    text,
    values::{Role, clean_name},
};

pub const READ_ONLY: &str = "Do not edit the plan directly: suggest changes, or reply with what you find.";
pub const TIMEOUT: Duration = Duration::from_secs(30);
const ORDER_CHARS: usize = 600;
const PART_CHARS: usize = 2_000;
const FAULT_CHARS: usize = 300;
const FAILURES_BEFORE_REST: u32 = 2;
const REST: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Proposal {
    parts: Vec<ProposedPart>,
}

#[derive(Deserialize)]
struct ProposedPart {
    agent: String,
    text: String,
}

/// False if the parser must do without one.
pub fn ask(tx: &mut Transaction<'_>, order: &Order, agents: &[ActorId], words: &str) -> bool {
    let (roster, now) = (&tx.roster, tx.now());
    // The host's owner pays for the split, and its words become these agents' requests.
    let best = (roster.agents().iter().filter(|host| host.works() && tx.context().is_present(&host.actor)))
        .filter(|host| roster.serves(&host.actor, &order.from))
        .filter(|host| agents.iter().all(|agent| roster.serves(agent, &host.actor)))
        .filter_map(|host| Some((host, host.seat.planner.as_ref()?)))
        .min_by_key(|(host, planner)| (planner.rests_until > now, host.role != Role::Primary));
    let Some((host, planner)) = best else { return false };
    if order.text.chars().count() > ORDER_CHARS {
        say(
            tx,
            order.number,
            format!("The order is over {ORDER_CHARS} characters, so the planner was not asked."),
        );
        return false;
    }
    if planner.rests_until > now {
        say(tx, order.number, "The planner is resting for a minute after two failures.");
        return false;
    }
    let agents = agents.iter().map(|agent| (roster.name(agent).to_owned(), agent.clone())).collect();
    let (host, alias) = (host.actor.clone(), planner.alias.clone());
    let planning = Planning { host, alias, words: words.into(), agents, until: now.plus(TIMEOUT) };
    tx.emit(OrderEvent::Changed(order.number, OrderChange::Planning(Some(planning.into()))));
    true
}

pub fn note_outcome(tx: &mut Transaction<'_>, host: &ActorId, succeeded: bool) {
    let Some(planner) = tx.roster.agent(host).and_then(|agent| agent.seat.planner.as_ref()) else { return };
    let failures = if succeeded { 0 } else { planner.failures.saturating_add(1) };
    let rests_until =
        if failures >= FAILURES_BEFORE_REST { tx.now().plus(REST) } else { planner.rests_until };
    tx.change_agent(host, AgentChange::Planner { failures, rests_until });
}

/// One part for each agent, or what is wrong with the reply.
pub fn read_reply(planning: &Planning, reply: &Result<String, String>) -> Result<Vec<NewPart>, String> {
    let fault =
        |fault: &String| clean_name(&text::excerpt(fault, FAULT_CHARS), usize::MAX).unwrap_or_default();
    let reply = reply.as_ref().map_err(fault)?;
    // Models wrap JSON in fences and chatter, and some think aloud first.
    let answer = reply.rsplit("</think>").next().unwrap_or(reply);
    let json = answer.find('{').map_or("", |start| &answer[start..]);
    let proposal = serde_json::Deserializer::from_str(json).into_iter::<Proposal>().next();
    let parts = proposal.and_then(Result::ok).ok_or("its reply was not a list of parts")?.parts;
    let mut texts: Vec<Option<&str>> = vec![None; planning.agents.len()];
    for ProposedPart { agent, text } in &parts {
        let (name, text) = (agent.trim().trim_start_matches('@').to_lowercase(), text.trim());
        let index = planning.agents.iter().position(|(known, _)| known.to_lowercase() == name);
        let index = index.ok_or("it named an agent that the order is not for")?;
        if !(1..=PART_CHARS).contains(&text.chars().count()) {
            return Err("a part was empty or too long".into());
        }
        if text.contains(|character: char| character.is_control() && !"\n\t".contains(character)) {
            return Err("a part held control characters".into());
        }
        if texts.contains(&Some(text)) {
            return Err("it gave two agents the same part".into());
        }
        if texts[index].replace(text).is_some() {
            return Err("it gave one agent two parts".into());
        }
    }
    let names: Vec<&str> = planning.agents.iter().map(|(name, _)| name.as_str()).collect();
    let rule =
        if parse::is_review(&planning.words, &names) { format!("\n\n{READ_ONLY}") } else { String::new() };
    let part = |((_, agent), text): (&(String, ActorId), Option<&str>)| {
        Ok(NewPart::new(Some(agent), &[text.ok_or("it left an agent out")?, &rule].concat()))
    };
    planning.agents.iter().zip(texts).map(part).collect()
}

//! A seat's model may split an order. Nothing that it says is trusted, and the parser stands by.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Order, parse, part::Share, route::READ_ONLY};
use crate::{
    ActorId, Code, Plan, Refusal, Time, clean_name,
    command::Transaction,
    text,
    wire::{Role, Split, SplitRequest},
};

const ORDER_CHARS: usize = 600;
const PART_CHARS: usize = 2_000;
const FAULT_CHARS: usize = 300;
const MOST_HEADINGS: usize = 40;
const HEADING_CHARS: usize = 80;
const PATIENCE: Duration = Duration::from_secs(30);
const FAILURES_BEFORE_REST: u32 = 2;
const REST: Duration = Duration::from_secs(60);

/// The model that an agent's seat offers for splitting orders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planner {
    pub alias: String,
    /// In a row.
    failures: u32,
    rests_until: Time,
}

impl Planner {
    pub fn new(alias: String) -> Self {
        Self { alias, failures: 0, rests_until: Time::default() }
    }
}

/// An order that is with a planner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planning {
    /// The agent whose seat has the model.
    host: ActorId,
    words: String,
    /// Each with the name that the model knows it by.
    agents: Vec<(String, ActorId)>,
    pub until: Time,
}

#[derive(Deserialize)]
struct Proposal {
    parts: Vec<ProposedPart>,
}

#[derive(Deserialize)]
struct ProposedPart {
    agent: String,
    text: String,
}

impl Planning {
    /// One share for each agent, or what is wrong with the reply.
    fn shares(&self, reply: &str) -> Result<Vec<Share>, &'static str> {
        // Models wrap JSON in fences and chatter, and some think aloud first.
        let answer = reply.rsplit("</think>").next().unwrap_or(reply);
        let json = answer.find('{').map_or("", |start| &answer[start..]);
        let proposal = serde_json::Deserializer::from_str(json).into_iter::<Proposal>().next();
        let parts = proposal.and_then(Result::ok).ok_or("its reply was not a list of parts")?.parts;
        let mut texts: Vec<Option<&str>> = vec![None; self.agents.len()];
        for ProposedPart { agent, text } in &parts {
            let (name, text) = (agent.trim().trim_start_matches('@').to_lowercase(), text.trim());
            let index = self.agents.iter().position(|(known, _)| known.to_lowercase() == name);
            let index = index.ok_or("it named an agent that the order is not for")?;
            if !(1..=PART_CHARS).contains(&text.chars().count()) {
                return Err("a part was empty or too long");
            }
            if text.contains(|character: char| character.is_control() && !"\n\t".contains(character)) {
                return Err("a part held control characters");
            }
            if texts.contains(&Some(text)) {
                return Err("it gave two agents the same part");
            }
            if texts[index].replace(text).is_some() {
                return Err("it gave one agent two parts");
            }
        }
        let rule = if parse::is_review(&self.words) { format!("\n\n{READ_ONLY}") } else { String::new() };
        let share = |((_, agent), text): (&(String, ActorId), Option<&str>)| {
            Ok(Share::new(Some(agent), &[text.ok_or("it left an agent out")?, &rule].concat()))
        };
        self.agents.iter().zip(texts).map(share).collect()
    }
}

impl Order {
    pub(super) fn end_planning(&mut self) -> Option<Planning> {
        self.record.planner = None;
        self.planning.take()
    }
}

impl Plan {
    /// What to ask of which agent's seat, for an order that is with a planner.
    pub(crate) fn split_request(&self, order: &Order) -> Option<(ActorId, SplitRequest)> {
        let Planning { host, words, agents, .. } = order.planning.clone()?;
        let headings = self.outline().headings.into_iter().take(MOST_HEADINGS);
        let request = SplitRequest {
            order: order.record.number,
            text: words,
            agents: agents.into_iter().map(|(name, _)| name).collect(),
            section: order.record.section.as_deref().map(|section| text::excerpt(section, HEADING_CHARS)),
            headings: headings.map(|heading| text::excerpt(&heading.title, HEADING_CHARS)).collect(),
        };
        Some((host, request))
    }
}

impl Transaction<'_> {
    /// False if the parser must do without one.
    pub(super) fn ask_planner(&self, order: &mut Order, agents: &[ActorId], words: &str) -> bool {
        let hosts = self.agents.iter().filter(|agent| agent.works() && self.is_present(&agent.actor));
        // The host's owner pays for the split, and its words become these agents' requests.
        let best = hosts
            .filter(|host| self.serves(&host.actor, &order.record.from))
            .filter(|host| agents.iter().all(|agent| self.serves(agent, &host.actor)))
            .filter_map(|agent| Some((agent, agent.planner.as_ref()?)))
            .min_by_key(|(agent, planner)| (planner.rests_until > self.now(), agent.role != Role::Primary));
        let Some((host, planner)) = best else { return false };
        if order.record.text.chars().count() > ORDER_CHARS {
            order.say(format!("The order is over {ORDER_CHARS} characters, so the planner was not asked."));
        } else if planner.rests_until > self.now() {
            order.say("The planner is resting for a minute after two failures.");
        } else {
            let (until, agents) = (self.now().plus(PATIENCE), self.told_apart(agents));
            order.planning = Some(Planning { host: host.actor.clone(), words: words.into(), agents, until });
            order.record.planner = Some(planner.alias.clone());
        }
        order.planning.is_some()
    }

    /// Numbers the agents that share a name.
    fn told_apart(&self, agents: &[ActorId]) -> Vec<(String, ActorId)> {
        let mut named: Vec<(String, ActorId)> = Vec::new();
        for agent in agents {
            let mut name = self.name_of(agent).to_owned();
            while named.iter().any(|(taken, _)| taken.to_lowercase() == name.to_lowercase()) {
                name = format!("{name} {}", named.len() + 1);
            }
            named.push((name, agent.clone()));
        }
        named
    }

    /// A split that comes after the order was cancelled or given to the parser changes nothing.
    pub fn take_split(&mut self, Split { order, reply }: &Split) -> Result<(), Refusal> {
        let me = self.seated_agent()?.actor.clone();
        let Some(mut order) = self.order(*order).cloned() else { return Ok(()) };
        let alias = order.record.planner.clone().unwrap_or_default();
        let Some(planning) = order.end_planning() else { return Ok(()) };
        if planning.host != me {
            return Err(Code::Forbidden.because("another seat was asked to split this order"));
        }
        let shares = match reply {
            Ok(reply) => planning.shares(reply).map_err(String::from),
            Err(fault) => Err(clean_name(&text::excerpt(fault, FAULT_CHARS), usize::MAX).unwrap_or_default()),
        };
        match shares {
            Ok(shares) if planning.agents.iter().all(|(_, agent)| self.works(agent)) => {
                self.update_planner(&me, |planner| planner.failures = 0);
                order.say(format!("Split by {alias}."));
                self.hand_out(&mut order, shares, true);
            }
            Ok(_) => {
                order.say("The agents' roles changed while the planner worked, so its split was not used.");
                self.route(&mut order, false);
            }
            Err(why) => self.fall_back(&mut order, &me, &why),
        }
        self.put_order(order);
        Ok(())
    }

    /// For an order that is due.
    pub(super) fn give_up_on_planner(&mut self, order: &mut Order) {
        if let Some(Planning { host, .. }) = order.end_planning() {
            self.fall_back(order, &host, &format!("no answer in {} seconds", PATIENCE.as_secs()));
        }
    }

    fn fall_back(&mut self, order: &mut Order, host: &ActorId, why: &str) {
        let rested = self.now().plus(REST);
        self.update_planner(host, |planner| {
            planner.failures = planner.failures.saturating_add(1);
            if planner.failures >= FAILURES_BEFORE_REST {
                planner.rests_until = rested;
            }
        });
        order.say(format!("The planner failed ({why}), so the built-in parser took over."));
        self.route(order, false);
    }

    fn update_planner(&mut self, host: &ActorId, change: impl FnOnce(&mut Planner)) {
        self.update_agent(host, |agent| agent.planner.as_mut().map_or((), change));
    }
}

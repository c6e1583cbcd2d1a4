//! Decides which agent gets what of an order, and says so in its account.

use std::collections::HashSet;

use super::{
    Order,
    address::Addressee,
    parse::{self, Clause, Meaning},
    part::Share,
};
use crate::{ActorId, Plan, command::Transaction, request::About, roster::Agent, text, wire::Role};

pub const READ_ONLY: &str = "Do not edit the plan directly: suggest changes, or reply with what you find.";

/// The ways to look at a plan, the most useful first.
const ANGLES: [(&str, &str); 6] = [
    ("correctness", "whether it would work, and which of its facts or assumptions are wrong"),
    ("risks", "what could fail or be abused, and how it would be noticed and rolled back"),
    ("gaps", "the steps, cases and tests that it leaves out"),
    ("simplicity", "what could be dropped, or done in a plainer way"),
    ("clarity", "what a newcomer could not act on, or would read in two ways"),
    ("cost", "its speed, its scale and the effort to build and run it"),
];
const MOST_CLAUSES: usize = 20;
const UNKNOWN_NAME_CHARS: usize = 40;

impl Plan {
    fn clauses<'a>(&'a self, text: &'a str) -> Vec<Clause<'a>> {
        let names: Vec<&str> = self.agents.iter().map(|agent| self.name_of(&agent.actor)).collect();
        parse::parse(text, &names)
    }

    pub(super) fn asks_for_work(&self, text: &str) -> bool {
        self.clauses(text).iter().any(|clause| matches!(clause.meaning, Meaning::Work(_)))
    }

    /// How many open requests are this agent's.
    fn load(&self, agent: &ActorId) -> usize {
        let open = self.requests.iter().filter(|request| request.is_open());
        open.filter(|request| self.recipient(About::Request(request.record.number)).as_ref() == Some(agent))
            .count()
    }
}

/// A clause with its names looked up.
struct Instruction {
    /// None if it names nobody.
    agents: Option<Vec<ActorId>>,
    to_everyone: bool,
    act: Act,
}

enum Act {
    Cancel,
    SetPaused(bool),
    Work(String),
}

impl Transaction<'_> {
    /// Reads the order against the roster as it is now, and carries it out.
    pub(super) fn route(&mut self, order: &mut Order, may_plan: bool) {
        let instructions = match self.instructions(order) {
            Ok(instructions) => instructions,
            Err(why) => return order.say(format!("Nothing was sent: {why}")),
        };
        // With several clauses, the person has done the splitting.
        let alone = instructions.len() == 1;
        for Instruction { agents, to_everyone, act } in instructions {
            match (act, agents.as_deref()) {
                (Act::Cancel, agents) => self.cancel_last(order, agents),
                (Act::SetPaused(paused), agents) => self.set_paused(order, agents, paused),
                (Act::Work(words), None) => self.hand_out(order, vec![Share::new(None, &words)], alone),
                (Act::Work(words), Some(agents)) => {
                    let same = parse::wants_same_text(&words) || (to_everyone && !parse::is_review(&words));
                    if same || agents.len() == 1 {
                        let shares = agents.iter().map(|agent| Share::new(Some(agent), &words)).collect();
                        self.hand_out(order, shares, alone);
                    } else if !(may_plan && alone && self.ask_planner(order, agents, &words)) {
                        self.divide(order, agents, &words, alone);
                    }
                }
            }
        }
    }

    fn instructions(&self, order: &mut Order) -> Result<Vec<Instruction>, String> {
        let text = order.record.text.clone();
        let mut left_out = Vec::new();
        let mut instructions = Vec::new();
        let clauses = self.clauses(&text);
        if clauses.len() > MOST_CLAUSES {
            return Err(format!("the order has more than {MOST_CLAUSES} parts."));
        }
        for Clause { to, meaning } in clauses {
            let act = match meaning {
                Meaning::Work(words) if parse::is_spent(words) => {
                    return Err("the order does not say what to do.".into());
                }
                Meaning::Work(words) => Act::Work(words.into()),
                Meaning::Cancel => Act::Cancel,
                Meaning::Pause | Meaning::Resume => Act::SetPaused(meaning == Meaning::Pause),
            };
            if let Some(primary) = self.primary().filter(|_| to.is_empty() && !matches!(act, Act::Cancel))
                && let Some(why) = self.why_not(primary, &order.record.from, false)
            {
                return Err(format!("{why}. Name your own agent."));
            }
            let mut agents = Vec::new();
            let mut seen = HashSet::new();
            for addressee in to.iter().filter(|addressee| seen.insert(*addressee)) {
                for agent in self.agents_called(*addressee, matches!(act, Act::Work(_)))? {
                    match self.why_not(
                        agent,
                        &order.record.from,
                        *addressee == Addressee::Everyone && matches!(act, Act::Work(_)),
                    ) {
                        Some(why) if !left_out.contains(&why) => left_out.push(why),
                        None if !agents.contains(&agent.actor) => agents.push(agent.actor.clone()),
                        _ => {}
                    }
                }
            }
            if agents.is_empty() && !to.is_empty() {
                left_out.extend(left_out.is_empty().then(|| "no agent takes orders here".into()));
                return Err(left_out.join("; ") + ".");
            }
            let agents = (!to.is_empty()).then_some(agents);
            instructions.push(Instruction { agents, to_everyone: to.contains(&Addressee::Everyone), act });
        }
        left_out.into_iter().for_each(|why| order.say(format!("Left out: {why}.")));
        Ok(instructions)
    }

    /// Work for a name that several agents share goes to the one best placed to do it.
    fn agents_called(&self, addressee: Addressee<'_>, for_work: bool) -> Result<Vec<&Agent>, String> {
        let workers = self.agents.iter().filter(|agent| agent.works());
        match addressee {
            Addressee::Everyone => Ok(workers.collect()),
            Addressee::Agent(name) => {
                let name = name.to_lowercase();
                let mut called: Vec<&Agent> = self
                    .agents
                    .iter()
                    .filter(|agent| self.name_of(&agent.actor).to_lowercase() == name)
                    .collect();
                called.sort_by_cached_key(|agent| (!agent.works(), self.hindrances(&agent.actor)));
                let working = called.iter().filter(|agent| agent.works()).count();
                called.truncate(if for_work { 1 } else { working.max(1) });
                Ok(called)
            }
            Addressee::Unknown(name) => {
                let known = self.names(workers.map(|agent| &agent.actor));
                let known = if known.is_empty() { known } else { format!(" You can name {known}.") };
                let name = text::excerpt(name, UNKNOWN_NAME_CHARS);
                Err(format!(
                    "no agent here is called @{name}.{known} If it is not a name, put it in backticks."
                ))
            }
        }
    }

    /// Work waits for an absent agent that was asked for by name, but not for one among "all".
    fn why_not(&self, agent: &Agent, from: &ActorId, must_be_here: bool) -> Option<String> {
        let why = match agent.role {
            _ if !self.serves(&agent.actor, from) => "works for someone else",
            Role::Observer => "is an observer, and takes no orders until you make it a helper",
            Role::Disconnected => "was disconnected",
            _ if must_be_here && !self.is_present(&agent.actor) => "is not connected",
            _ => return None,
        };
        Some(format!("{} {why}", self.name_of(&agent.actor)))
    }

    /// Orders agents by how soon they could start. A free agent has the default value.
    fn hindrances(&self, actor: &ActorId) -> (bool, bool, usize) {
        let stalled = self.agent(actor).is_none_or(|agent| agent.paused || agent.question.is_some());
        (!self.is_present(actor), stalled, self.load(actor))
    }

    /// Without a planner only a review can be shared. Other work goes to one agent, or several
    /// would make the same change.
    fn divide(&mut self, order: &mut Order, agents: &[ActorId], words: &str, alone: bool) {
        let mut ranked: Vec<&ActorId> = agents.iter().collect();
        let shares: Vec<Share> = if parse::is_review(words) {
            let share = |(agent, (angle, question)): (&&ActorId, (&'static str, &str))| {
                let text = format!(
                    "{words}\n\nYour angle is {angle}: {question}. Other agents cover the rest. {READ_ONLY}"
                );
                Share { angle: Some(angle), ..Share::new(Some(agent), &text) }
            };
            ranked.iter().zip(ANGLES).map(share).collect()
        } else {
            ranked.sort_by_cached_key(|agent| self.hindrances(agent));
            ranked.iter().take(1).map(|agent| Share::new(Some(agent), words)).collect()
        };
        let spare = &ranked[shares.len()..];
        let free = spare.iter().filter(|agent| self.hindrances(agent) == Default::default()).count();
        self.hand_out(order, shares, alone);
        match free {
            _ if spare.is_empty() => {}
            0 => order.say("No other agent was free."),
            1 => order.say("1 agent stayed free."),
            _ => order.say(format!("{free} agents stayed free.")),
        }
    }

    fn set_paused(&mut self, order: &mut Order, agents: Option<&[ActorId]>, paused: bool) {
        let agents = agents.map_or_else(|| Vec::from_iter(self.recipient(About::Plan)), Vec::from);
        agents.iter().for_each(|agent| self.update_agent(agent, |agent| agent.paused = paused));
        order.say(match self.names(&agents) {
            _ if agents.is_empty() => "Nothing changed: no agent is the primary.".into(),
            names if paused => format!("Paused {names}. Work in hand goes on, and new requests wait."),
            names => format!("Resumed {names}."),
        });
    }
}

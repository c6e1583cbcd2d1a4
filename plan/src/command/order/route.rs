//! Decides which agent gets what of an order, and says so in its account.

use std::collections::HashSet;

use super::{
    address::Addressee,
    cancel,
    parse::{self, Clause, MOST_CLAUSES, Meaning},
    parts::{NewPart, Passage, hand_out, say},
    planner::{self, READ_ONLY},
};
use crate::{
    command::context::{Context, Transaction},
    event::AgentChange,
    ids::{ActorId, OrderNumber},
    orders::Order,
    roster::Agent,
    text,
    values::Role,
    view::inbox,
};

/// The ways to look at a plan, the most useful first.
const ANGLES: [(&str, &str); 6] = [
    ("correctness", "whether it would work, and which of its facts or assumptions are wrong"),
    ("risks", "what could fail or be abused, and how it would be noticed and rolled back"),
    ("gaps", "the steps, cases and tests that it leaves out"),
    ("simplicity", "what could be dropped, or done in a plainer way"),
    ("clarity", "what a newcomer could not act on, or would read in two ways"),
    ("cost", "its speed, its scale and the effort to build and run it"),
];
const UNKNOWN_NAME_CHARS: usize = 40;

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

fn names(cx: Context<'_>) -> Vec<&str> {
    let roster = &cx.plan.roster;
    roster.agents().iter().map(|agent| roster.name(&agent.actor)).collect()
}

fn clauses<'a>(cx: Context<'a>, text: &'a str) -> Vec<Clause<'a>> {
    let clauses = parse::parse(text, &names(cx));
    let (known, unknown): (Vec<_>, Vec<_>) =
        clauses.iter().flat_map(|clause| clause.to.iter().copied()).partition(Addressee::is_known);
    // With nobody to choose between, an `@word` is no misspelt name.
    if unknown.is_empty() || cx.roster.agents().iter().filter(|agent| agent.works()).count() > 1 {
        return clauses;
    }
    vec![Clause { to: known, meaning: Meaning::Work(text.trim().into()) }]
}

/// Whether it names an agent, or starts as if it did.
pub fn is_addressed(cx: Context<'_>, text: &str) -> bool {
    let starts_so = text.trim_start().starts_with('@');
    clauses(cx, text).iter().flat_map(|clause| &clause.to).any(|whom| starts_so || whom.is_known())
}

pub fn asks_for_work(cx: Context<'_>, text: &str) -> bool {
    clauses(cx, text).iter().any(|clause| matches!(clause.meaning, Meaning::Work(_)))
}

#[derive(Default)]
pub struct Routing {
    pub may_plan: bool,
    /// Work that names nobody counts as naming this agent.
    pub implied: Option<ActorId>,
    pub passage: Option<Passage>,
}

/// Reads the order against the roster as it is now, and carries it out.
pub fn route(
    tx: &mut Transaction<'_>,
    number: OrderNumber,
    Routing { may_plan, implied, passage }: &Routing,
) {
    let passage = passage.as_ref();
    let Some(order) = tx.orders.get(number).cloned() else { return };
    let (instructions, left_out) = match instructions(tx.context(), &order) {
        Ok(read) => read,
        Err(why) => return say(tx, number, format!("Nothing was sent: {why}")),
    };
    left_out.into_iter().for_each(|why| say(tx, number, format!("Left out: {why}.")));
    // With several clauses, the person has done the splitting.
    let alone = instructions.len() == 1;
    for Instruction { agents, to_everyone, act } in instructions {
        match (act, agents.as_deref()) {
            (Act::Cancel, agents) => cancel::cancel_last(tx, number, &order.from, agents),
            (Act::SetPaused(paused), agents) => set_paused(tx, number, agents, paused),
            (Act::Work(words), None) => {
                hand_out(tx, number, vec![NewPart::new(implied.as_ref(), &words)], alone, passage)
            }
            (Act::Work(words), Some(agents)) => {
                let same = parse::wants_same_text(&words)
                    || (to_everyone && !parse::is_review(&words, &names(tx.context())));
                if same || agents.len() == 1 {
                    hand_out(
                        tx,
                        number,
                        agents.iter().map(|agent| NewPart::new(Some(agent), &words)).collect(),
                        alone,
                        passage,
                    );
                } else if !(*may_plan && alone && planner::ask(tx, &order, agents, &words)) {
                    divide(tx, number, agents, &words, alone, passage);
                }
            }
        }
    }
}

/// With why any agents were left out. The error says why nothing can be sent.
fn instructions(cx: Context<'_>, order: &Order) -> Result<(Vec<Instruction>, Vec<String>), String> {
    let (mut instructions, mut left_out) = (Vec::new(), Vec::new());
    let clauses = clauses(cx, &order.text);
    if clauses.len() > MOST_CLAUSES {
        return Err(format!("the order has more than {MOST_CLAUSES} parts."));
    }
    for Clause { to, meaning } in clauses {
        let act = match meaning {
            Meaning::Work(words) if parse::is_spent(&words) => {
                return Err("the order does not say what to do.".into());
            }
            Meaning::Work(words) => Act::Work(words),
            Meaning::Cancel => Act::Cancel,
            Meaning::Pause | Meaning::Resume => Act::SetPaused(meaning == Meaning::Pause),
        };
        if let Some(primary) = cx.roster.primary().filter(|_| to.is_empty() && !matches!(act, Act::Cancel))
            && let Some(why) = why_not(cx, primary, &order.from, false)
        {
            return Err(format!("{why}. Name your own agent."));
        }
        let (mut agents, mut seen, is_work) = (Vec::new(), HashSet::new(), matches!(act, Act::Work(_)));
        for addressee in to.iter().filter(|addressee| seen.insert(*addressee)) {
            for agent in agents_called(cx, *addressee)? {
                match why_not(cx, agent, &order.from, *addressee == Addressee::Everyone && is_work) {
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
    Ok((instructions, left_out))
}

fn agents_called<'a>(cx: Context<'a>, addressee: Addressee<'_>) -> Result<Vec<&'a Agent>, String> {
    let roster = &cx.plan.roster;
    let workers = roster.agents().iter().filter(|agent| agent.works());
    match addressee {
        Addressee::Everyone => Ok(workers.collect()),
        Addressee::Agent(name) => {
            Ok(roster.agents().iter().filter(|agent| roster.name(&agent.actor) == name).collect())
        }
        Addressee::Unknown(name) => {
            let known = roster.names(workers.map(|agent| &agent.actor));
            let known = if known.is_empty() { known } else { format!(" You can name {known}.") };
            let name = text::excerpt(name, UNKNOWN_NAME_CHARS);
            Err(format!("no agent here is called @{name}.{known} If it is not a name, put it in backticks."))
        }
    }
}

/// Work waits for an absent agent that was asked for by name, but not for one among "all".
fn why_not(cx: Context<'_>, agent: &Agent, from: &ActorId, must_be_here: bool) -> Option<String> {
    let why = match agent.role {
        _ if !cx.roster.serves(&agent.actor, from) => "works for someone else",
        Role::Observer => "is an observer, and takes no orders until you make it a helper",
        Role::Disconnected => "was disconnected",
        _ if must_be_here && !cx.is_present(&agent.actor) => "is not connected",
        _ => return None,
    };
    Some(format!("{} {why}", cx.roster.name(&agent.actor)))
}

/// Orders agents by how soon they could start. A free agent has the default value.
fn hindrances(cx: Context<'_>, actor: &ActorId) -> (bool, bool, usize) {
    let stalled = cx.roster.agent(actor).is_none_or(|agent| agent.paused || agent.question.is_some());
    let load =
        cx.threads.open_requests().filter(|request| inbox::recipient_of(&cx, request.number) == Some(actor));
    (!cx.is_present(actor), stalled, load.count())
}

/// Without a planner only a review can be shared. Other work goes to one agent, or several
/// would make the same change.
fn divide(
    tx: &mut Transaction<'_>,
    order: OrderNumber,
    agents: &[ActorId],
    words: &str,
    alone: bool,
    passage: Option<&Passage>,
) {
    let mut ranked: Vec<&ActorId> = agents.iter().collect();
    let parts: Vec<NewPart> = if parse::is_review(words, &names(tx.context())) {
        let part = |(agent, (angle, question)): (&&ActorId, (&'static str, &str))| {
            let text = format!(
                "{words}\n\nYour angle is {angle}: {question}. Other agents cover the rest. {READ_ONLY}"
            );
            NewPart { angle: Some(angle), ..NewPart::new(Some(agent), &text) }
        };
        ranked.iter().zip(ANGLES).map(part).collect()
    } else {
        ranked.sort_by_cached_key(|agent| hindrances(tx.context(), agent));
        ranked.iter().take(1).map(|agent| NewPart::new(Some(agent), words)).collect()
    };
    let spare = &ranked[parts.len()..];
    let free = spare.iter().filter(|agent| hindrances(tx.context(), agent) == Default::default()).count();
    hand_out(tx, order, parts, alone, passage);
    match free {
        _ if spare.is_empty() => {}
        0 => say(tx, order, "No other agent was free."),
        1 => say(tx, order, "1 agent stayed free."),
        _ => say(tx, order, format!("{free} agents stayed free.")),
    }
}

fn set_paused(tx: &mut Transaction<'_>, order: OrderNumber, agents: Option<&[ActorId]>, paused: bool) {
    let primary = tx.roster.primary().map(|primary| primary.actor.clone());
    let agents = agents.map_or_else(|| Vec::from_iter(primary), Vec::from);
    agents.iter().for_each(|agent| tx.change_agent(agent, AgentChange::Paused(paused)));
    let sentence = match tx.roster.names(&agents) {
        _ if agents.is_empty() => "Nothing changed: no agent is the primary.".into(),
        names if paused => format!("Paused {names}. Work in hand goes on, and new requests wait."),
        names => format!("Resumed {names}."),
    };
    say(tx, order, sentence);
}

//! An order's parts become requests: at once, or when their agent no longer waits for the person.

use std::time::Duration;

use crate::{
    command::{
        context::{Checked, Context, Transaction, then},
        post::{self, NewRequest},
    },
    event::{AgentChange, Notification, OrderChange, OrderEvent, Prompt},
    ids::{ActorId, Label, MessageNumber, OrderNumber},
    orders::Order,
    refusal::Refusal,
    text::Range,
    values::{Part, PartState, RequestKind},
    view::inbox,
};

const HOLD_MINUTES: u64 = 15;

/// A part that has yet to go out.
pub struct NewPart {
    /// None for whoever is the primary.
    pub agent: Option<ActorId>,
    pub text: String,
    pub angle: Option<&'static str>,
}

impl NewPart {
    pub fn new(agent: Option<&ActorId>, text: &str) -> Self {
        Self { agent: agent.cloned(), text: text.into(), angle: None }
    }
}

/// The selection that an order is about. Nothing keeps it in place, so such parts go out at once.
pub struct Passage {
    pub range: Range,
    pub quote: Option<String>,
}

/// Adds a sentence to the order's account.
pub fn say(tx: &mut Transaction<'_>, order: OrderNumber, sentence: impl Into<String>) {
    tx.emit(OrderEvent::Changed(order, OrderChange::Noted(sentence.into())));
}

pub fn end_planning(tx: &mut Transaction<'_>, order: OrderNumber) {
    tx.emit(OrderEvent::Changed(order, OrderChange::Planning(None)));
}

pub fn set_part(
    tx: &mut Transaction<'_>,
    order: OrderNumber,
    index: usize,
    agent: Option<ActorId>,
    state: PartState,
) {
    tx.emit(OrderEvent::Changed(order, OrderChange::Part { index, agent, state }));
}

/// The wanted parts, with their indices.
pub fn parts_of(
    tx: &Transaction<'_>,
    order: OrderNumber,
    wanted: impl Fn(&Part) -> bool,
) -> Vec<(usize, Part)> {
    let parts = tx.orders.get(order).into_iter().flat_map(|order| &order.parts).enumerate();
    parts.filter(|(_, part)| wanted(part)).map(|(index, part)| (index, part.clone())).collect()
}

/// `whole` says that the order has no other parts than these.
pub fn hand_out(
    tx: &mut Transaction<'_>,
    order: OrderNumber,
    new_parts: Vec<NewPart>,
    whole: bool,
    passage: Option<&Passage>,
) {
    let first = tx.orders.get(order).map_or(0, |order| order.parts.len());
    let sole = whole && new_parts.len() == 1;
    let answered = new_parts
        .first()
        .filter(|_| sole && passage.is_none())
        .and_then(|part| question_answered_by(tx.context(), part));
    let state = PartState::Held { until: tx.now().plus(Duration::from_secs(HOLD_MINUTES * 60)) };
    let (mut held, mut ready) = (Vec::new(), Vec::new());
    for (index, NewPart { agent, text, angle }) in (first..).zip(new_parts) {
        let named = agent.is_some();
        let agent = agent.or_else(|| Some(tx.roster.primary()?.actor.clone()));
        let asks = agent.as_ref().and_then(|agent| tx.roster.agent(agent)?.question).is_some();
        let part = Part { named, agent, text, angle: angle.map(Into::into), state };
        tx.emit(OrderEvent::Changed(order, OrderChange::PartAdded(part.clone())));
        if asks && answered.is_none() && passage.is_none() { &mut held } else { &mut ready }
            .push((index, part));
    }
    send_parts(tx, order, &ready, sole, answered, passage);
    for (_, part) in held {
        let name = tx.roster.names(&part.agent);
        say(tx, order, format!("Held for up to {HOLD_MINUTES} minutes: {name} is waiting for your answer."));
    }
}

/// The asking agent and its request, if these words are the answer: they are one of its choices, or
/// they name nobody while the primary asks.
fn question_answered_by(cx: Context<'_>, part: &NewPart) -> Option<(ActorId, Label)> {
    let agents = cx
        .roster
        .agents()
        .iter()
        .filter(|agent| part.agent.as_ref().is_none_or(|named| *named == agent.actor));
    let asking = || agents.clone().filter_map(|agent| Some((agent, cx.threads.request(agent.question?)?)));
    let is_choice = |choice: &String| choice.trim().to_lowercase() == part.text.trim().to_lowercase();
    let chosen = asking().find(|(_, asked)| {
        asked.answer.and_then(|it| it.answer()).is_some_and(|it| it.choices.iter().any(is_choice))
    });
    let of_primary =
        || asking().find(|(agent, _)| part.agent.is_none() && cx.roster.primary() == Some(agent));
    chosen.or_else(of_primary).map(|(agent, asked)| (agent.actor.clone(), asked.prompt.id.clone()))
}

/// A part that the plan no longer admits is dropped with the reason, since by now the order
/// itself has been accepted.
fn send_parts(
    tx: &mut Transaction<'_>,
    order: OrderNumber,
    parts: &[(usize, Part)],
    sole: bool,
    answered: Option<(ActorId, Label)>,
    passage: Option<&Passage>,
) {
    let Some(placed) = tx.orders.get(order).cloned() else { return };
    let (mut reached, mut delays) = (Vec::new(), Vec::new());
    let (asker, continues) = answered.unzip();
    for (index, part) in parts {
        match open_part(tx, &placed, part, sole, continues.clone(), passage) {
            Ok(request) => {
                let agent = inbox::recipient_of(tx, request).cloned();
                delays.extend(delay(tx.context(), agent.as_ref()));
                reached.extend(agent.clone());
                set_part(tx, order, *index, agent, PartState::Sent { request });
            }
            Err(refusal) => drop_part(tx, order, *index, part, &refusal.message),
        }
    }
    let names = tx.roster.names(&reached);
    let sentence = match parts {
        _ if reached.is_empty() => None,
        _ if asker.is_some() => Some(format!("Sent to {names} as your answer.")),
        [(_, part)] if !part.named => Some(format!("Sent to {names}, the primary.")),
        [_] => Some(format!("Sent to {names}.")),
        [(_, first), (_, second), ..] if first.text == second.text => {
            Some(format!("Sent the same text to {names}."))
        }
        [(_, first), ..] if first.angle.is_some() => {
            Some(format!("Sent to {names}, each with its own angle."))
        }
        _ => Some(format!("Sent to {names}, one part each.")),
    };
    sentence.into_iter().chain(delays).for_each(|sentence| say(tx, order, sentence));
    asker.iter().filter(|_| !reached.is_empty()).for_each(|asker| stop_waiting(tx, asker));
}

fn open_part(
    tx: &mut Transaction<'_>,
    order: &Order,
    part: &Part,
    sole: bool,
    continues: Option<Label>,
    passage: Option<&Passage>,
) -> Result<MessageNumber, Refusal> {
    let id = if sole { order.id.clone() } else { tx.threads.fresh_request_id("part") };
    let kind = match passage {
        Some(_) => RequestKind::Edit,
        None if order.question => RequestKind::Chat,
        None => RequestKind::Task,
    };
    let mut since = tx.threads.messages().iter().skip(order.messages_before);
    // It was meant for the draft.
    if !order.question && since.any(|it| matches!(it.notification(), Some(Notification::Approved { .. }))) {
        tx.approval.check_editable()?;
    }
    let range = passage.map(|passage| passage.range);
    let prompt = Prompt {
        quote: passage.and_then(|passage| passage.quote.clone()),
        to: part.agent.clone().filter(|agent| part.named && tx.roster.works(agent)),
        section: order.section.clone(),
        order: Some(order.number),
        continues,
        ..Prompt::new(id, kind)
    };
    // The clock or a planner may be what sends it.
    let request = post::check(
        tx.context(),
        NewRequest { from: order.from.clone(), text: part.text.clone(), range, prompt },
    )?;
    Ok(post::post_request(tx, request))
}

/// Why a request for this agent will not be picked up at once.
fn delay(cx: Context<'_>, agent: Option<&ActorId>) -> Option<String> {
    let has_hosted = cx.roster.agents().iter().any(|it| it.seat.hosted.is_some() && cx.is_present(&it.actor));
    let Some(agent) = agent else {
        let fate = if has_hosted {
            "Sent to whoever answers first."
        } else {
            "Queued: no agent is the primary yet."
        };
        return Some(fate.into());
    };
    let name = cx.roster.name(agent);
    if cx.roster.agent(agent)?.paused {
        return Some(format!("It waits until you resume {name}."));
    }
    (!cx.is_present(agent)).then(|| format!("It waits until {name} connects."))
}

pub fn drop_part(tx: &mut Transaction<'_>, order: OrderNumber, index: usize, part: &Part, why: &str) {
    set_part(tx, order, index, part.agent.clone(), PartState::Dropped);
    let name = part.agent.as_ref().map_or("the primary", |agent| tx.roster.name(agent));
    say(tx, order, format!("Not sent to {name}: {why}."));
}

pub fn drop_overdue(tx: &mut Transaction<'_>, order: OrderNumber) {
    for (index, part) in
        parts_of(tx, order, |part| matches!(part.state, PartState::Held { until } if until <= tx.now()))
    {
        drop_part(tx, order, index, &part, &format!("its question had no answer for {HOLD_MINUTES} minutes"));
    }
}

fn send_held(tx: &mut Transaction<'_>, order: OrderNumber, wanted: impl Fn(&Part) -> bool) {
    drop_overdue(tx, order);
    let sole = tx.orders.get(order).is_some_and(|order| order.parts.len() == 1);
    send_parts(tx, order, &parts_of(tx, order, |part| part.is_held() && wanted(part)), sole, None, None);
}

/// The person would rather not answer first.
pub fn release(cx: Context<'_>, id: &Label) -> Checked {
    let order = cx.orders.named(id)?.number;
    then(move |tx| send_held(tx, order, |_| true))
}

/// The agent waits for the person no longer, so what was held for it goes out.
pub fn stop_waiting(tx: &mut Transaction<'_>, agent: &ActorId) {
    tx.change_agent(agent, AgentChange::Question(None));
    for order in tx.orders.pending().map(|order| order.number).collect::<Vec<_>>() {
        send_held(tx, order, |part| part.agent.as_ref() == Some(agent));
    }
}

/// A person's request ends the wait of the agent that it goes to, or whose thread it continues.
pub fn take_as_answer(tx: &mut Transaction<'_>, number: MessageNumber) {
    let thread = |number| tx.threads.message(number).map(|message| message.thread);
    let opened_for = inbox::recipient_of(tx, number).filter(|_| thread(number) == Some(number));
    let answered = tx.roster.agents().iter().filter(|agent| {
        agent
            .question
            .is_some_and(|question| thread(question) == thread(number) || opened_for == Some(&agent.actor))
    });
    for agent in answered.map(|agent| agent.actor.clone()).collect::<Vec<_>>() {
        stop_waiting(tx, &agent);
    }
}

/// Keeps each order's account true when a change of roles has moved its requests.
pub fn follow_parts(tx: &mut Transaction<'_>) {
    let ordered =
        tx.threads.open_requests().filter_map(|request| Some((request.prompt.order?, request.number)));
    for (order, request) in ordered.collect::<Vec<_>>() {
        let agent = inbox::recipient_of(tx, request).cloned();
        for (index, part) in
            parts_of(tx, order, |part| part.state == PartState::Sent { request } && part.agent != agent)
        {
            let (from, to) = (tx.roster.names(&part.agent), tx.roster.names(&agent));
            let sentence = match (&part.agent, &agent) {
                (Some(_), Some(_)) => format!("Passed from {from} to {to}."),
                (Some(_), None) => format!("Taken from {from}, and queued for the next primary."),
                (None, _) => format!("Passed to {to}."),
            };
            set_part(tx, order, index, agent.clone(), part.state);
            say(tx, order, sentence);
        }
    }
}

//! Asks a model to split orders. The channel judges each reply, and counts the failures.

use std::sync::Arc;

use planseat_plan::wire::{Call, Split, SplitRequest};
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;

use crate::{
    link::Link,
    model::{Chat, Model},
    state::SeatState,
};

/// Room for a few sentences to each agent, and for a model that reasons first.
const BASE_TOKENS: u32 = 1_024;
const TOKENS_PER_AGENT: u32 = 256;

const INSTRUCTIONS: &str = "Several coding agents work on one written plan. Divide the person's order \
    among the agents listed, so that they can work at the same time without doing the same thing. \
    Give every agent exactly one part, and name no other agent. An agent sees only its own part, so \
    make each a complete instruction of a few sentences, in the language of the order. Keep to what \
    the order asks. For a review, give each agent a different thing to look for. Reply with JSON \
    alone: {\"parts\":[{\"agent\":NAME,\"text\":INSTRUCTION}]}";

/// From now until the seat ends, the model splits the orders that the channel sends here.
pub(crate) fn start(model: Model, state: &SeatState, link: Link) {
    let (model, mut requests, mut ending) =
        (Arc::new(model), state.splits.subscribe(), state.ending.subscribe());
    tokio::spawn(async move {
        loop {
            tokio::select! {
                received = requests.recv() => match received {
                    Ok(request) => drop(tokio::spawn(split(model.clone(), request, link.clone()))),
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return,
                },
                _ = ending.wait_for(Option::is_some) => return,
            }
        }
    });
}

async fn split(model: Arc<Model>, request: SplitRequest, link: Link) {
    let reply = model.chat(chat(&request)).await.map_err(|error| error.to_string());
    // If this is lost, the channel gives the order to its parser in time.
    let _ = link.call(Call::Split(Split { order: request.order, reply })).await;
}

fn chat(SplitRequest { text, agents, section, headings, .. }: &SplitRequest) -> Chat {
    let example = json!({
        "order": "add the missing numbers",
        "agents": ["Kim", "Lee"],
        "plan_headings": ["Search index", "Sizing", "Rollout"],
    });
    let example_parts = json!({ "parts": [
        { "agent": "Kim", "text": "Add the missing numbers to the Sizing section. Leave the other sections alone." },
        { "agent": "Lee", "text": "Add the missing numbers to every section except Sizing." },
    ]});
    let mut asked = json!({ "order": text, "agents": agents, "plan_headings": headings });
    section.iter().for_each(|section| asked["only_in_section"] = json!(section));
    Chat {
        system: INSTRUCTIONS.into(),
        examples: vec![(example.to_string(), example_parts.to_string())],
        user: asked.to_string(),
        max_tokens: TOKENS_PER_AGENT.saturating_mul(agents.len() as u32).saturating_add(BASE_TOKENS),
    }
}

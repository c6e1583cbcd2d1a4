//! `order § the planner's reply`: agents get the person's own words, or the planner's, and only the
//! agents that take orders do.

use planseat_plan::{Code, wire::PartState};
use serde_json::json;

use crate::table::{AGENT, Table};

const HELPERS: [&str; 3] = ["Ada", "Claude", "Claude Code"];
const OBSERVER: &str = "Olive";

pub fn check(input: &[u8]) {
    let [words, reply] = super::fields(input);
    let mut table = Table::with_helpers(&HELPERS);
    table.sit(OBSERVER);
    if !reply.is_empty() {
        table.call("sit", json!({ "command": "", "declared": {}, "planner": "@fast" })).unwrap();
    }
    if let Err(refusal) = table.signal("order.send", json!({ "id": "o", "text": words })) {
        return assert_eq!((refusal.code, words.trim()), (Code::InvalidInput, ""));
    }
    if table.orders()[0].planner.is_some() {
        table.call("split", json!({ "order": 1, "reply": { "Ok": reply } })).unwrap();
    }

    let order = table.orders().remove(0);
    assert!(order.planner.is_none() && !order.account.is_empty(), "{order:?}");
    assert_eq!(order.parts.is_empty(), !table.account(1).contains("Sent "), "{order:?}");
    let planned = order.account.contains(&"Split by @fast.".into());
    for part in &order.parts {
        assert!(matches!(part.state, PartState::Sent { .. }) && !part.text.trim().is_empty(), "{part:?}");
        let own = part.angle.as_ref().and_then(|_| part.text.rsplit_once("\n\nYour angle is"));
        // Words for all the agents are put on a line before each one's own.
        assert!(
            planned || own.map_or(&*part.text, |(own, _)| own).lines().all(|line| words.contains(line)),
            "{part:?}"
        );
    }
    table.order("resume all");
    for agent in HELPERS.into_iter().chain([AGENT]) {
        let parts = order.parts.iter().filter(|part| part.agent.as_ref().is_some_and(|to| *to.0 == *agent));
        assert_eq!(table.texts_for(agent), parts.map(|part| part.text.clone()).collect::<Vec<_>>());
    }
    assert!(order.parts.iter().all(|part| part.agent.as_ref().is_some_and(|to| *to.0 != *OBSERVER)));
}

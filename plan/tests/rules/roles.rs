use std::collections::BTreeMap;

use planseat_plan::{
    Code, Command, input,
    wire::{RequestState, Role},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::table::{AGENT, PERSON, Table, refused};

/// Otto holds request `q`, and Ada observes.
fn mid_request() -> Table {
    let mut table = Table::new("Use Redis.");
    table.sit("Ada");
    table.assign("q");
    assert_eq!(table.next()["generation"], 1);
    table
}

#[test]
fn an_arrival_asks_until_the_person_answers_and_a_restart_does_not_ask_again() {
    let mut table = mid_request();
    assert!(table.agent("Ada").asking && !table.agent(AGENT).asking);
    table.sit("Ada");
    assert!(table.agent("Ada").asking);
    table.set_role("Ada", "observer");
    assert_eq!(table.sit("Ada"), "observer");
    assert!(!table.agent("Ada").asking);
    assert_eq!(table.sit(AGENT), "primary");
    assert_eq!(table.records().agents.unwrap().len(), 2);
}

#[test]
fn the_persons_choice_holds_whichever_seat_comes_back_first() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.leave(AGENT);
    table.leave("Ada");
    assert_eq!((table.sit("Ada"), table.sit(AGENT)), (json!("helper"), json!("primary")));
}

#[test]
fn an_observer_reads_but_gets_no_request_and_writes_nothing() {
    let mut table = mid_request();
    assert_eq!((table.next_for("Ada"), table.next_for("Ada")), (json!("observer"), Value::Null));
    assert_eq!(table.call_as("Ada", json!({ "read": {} })).unwrap()["content"], "Use Redis.");
    refused(table.answer_as("Ada", "q", "answered"), Code::NotPrimary);
    refused(table.call_as("Ada", json!("feedback")), Code::NotPrimary);
    for (kind, payload) in [
        ("agent.request", json!({ "id": "r", "text": "Do" })),
        ("complete.request", json!({ "request": 1, "position": 0 })),
    ] {
        let signal = input::lenient(json!({ "kind": kind, "to": "actor:Ada", "payload": payload })).unwrap();
        refused(table.execute(PERSON, &Command::Signal(signal)), Code::NotPrimary);
    }
    refused(
        table.signal_as("Ada", "roster.set", json!({ "actor": "Ada", "role": "primary" })),
        Code::Forbidden,
    );
    refused(table.signal("roster.set", json!({ "actor": PERSON, "role": "primary" })), Code::NotFound);
}

#[test]
fn a_helper_suggests_and_reports_but_does_not_apply() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.assign("for-the-primary");
    table.order("@ada look at Redis");
    assert_eq!(table.texts_for("Ada"), ["look at Redis"]);
    let edits = json!({ "edits": [{ "quote": "Redis", "text": "NATS" }] });
    refused(table.call_as("Ada", json!({ "apply": edits })), Code::NotPrimary);
    for call in
        [json!({ "report": { "risk": "low", "summary": "Fine" } }), json!({ "printed": { "feedback": [] } })]
    {
        refused(table.call_as("Ada", call), Code::NotPrimary);
    }
    refused(table.answer_as("Ada", "for-the-primary", "answered"), Code::RequestGone);
    table.signal_as("Ada", "run.status", json!({ "run": "r", "state": "working" })).unwrap();
    table.call_as("Ada", json!({ "suggest": edits })).unwrap();
    table.answer_as("Ada", "o1", "changed").unwrap();
}

#[test]
fn a_promotion_hands_on_the_request_with_its_draft_under_a_new_generation() {
    let mut table = mid_request();
    table.call("drafted", json!("/plans/copy.md")).unwrap();
    table.report_run("r", "working").unwrap();
    table.set_role("Ada", "primary");
    let again = table.next_for("Ada");
    assert_eq!(
        [
            &again["payload"]["id"],
            &again["generation"],
            &again["redelivered"],
            &again["previous_agent_draft"]
        ],
        [&json!("q"), &json!(2), &json!(true), &json!("/plans/copy.md")]
    );
    assert_eq!(json!(table.records().runs.unwrap()[0].state), "stopped");
    assert!(refused(table.answer_as(AGENT, "q", "answered"), Code::NotPrimary).message.contains("Ada"));
    assert_eq!(table.next(), "observer");
    table.answer_as("Ada", "q", "answered").unwrap();
}

#[test]
fn the_person_may_keep_the_old_draft_back() {
    let mut table = mid_request();
    table.call("drafted", json!("/plans/copy.md")).unwrap();
    table.signal("roster.set", json!({ "actor": "Ada", "role": "primary", "hand_on_draft": false })).unwrap();
    let again = table.next_for("Ada");
    assert_eq!((&again["generation"], again.get("previous_agent_draft")), (&json!(2), None));
}

#[test]
fn a_late_answer_is_refused_even_after_the_role_comes_back_until_the_request_is_printed_again() {
    let mut table = mid_request();
    // A restart alone takes nothing from the agent, and does not hide that it held the request.
    table.sit(AGENT);
    let receipt = table.call_as(AGENT, json!("next")).unwrap()["signal"][1].take();
    table.set_role("Ada", "primary");
    table.set_role(AGENT, "primary");
    refused(table.answer_as(AGENT, "q", "answered"), Code::RequestGone);
    table.call("printed", receipt).unwrap();
    refused(table.answer_as(AGENT, "q", "answered"), Code::RequestGone);
    assert_eq!(table.next()["generation"], 2);
    table.answer_as(AGENT, "q", "answered").unwrap();
}

#[test]
fn a_disconnect_ends_the_agent_and_frees_only_its_own_requests() {
    let mut table = Table::with_helpers(&["Ada", "Kim"]);
    table.order("@ada one; @kim two");
    assert_eq!([table.texts_for("Ada"), table.texts_for("Kim")], [["one"], ["two"]]);
    table.set_role("Ada", "disconnected");
    assert_eq!([table.next_for("Ada"), table.next_for("Ada")], ["disconnected", "disconnected"]);
    refused(table.answer_as("Ada", "part-1", "answered"), Code::AgentDisconnected);
    refused(table.signal("roster.set", json!({ "actor": "Ada", "role": "helper" })), Code::AgentDisconnected);
    assert_eq!(table.texts_for(AGENT), ["one"]);
    table.answer_as("Kim", "part-2", "answered").unwrap();

    assert_eq!(table.sit("Ada"), "observer");
    assert!(table.agent("Ada").asking);
    table.set_role("Ada", "helper");
    assert_eq!(table.next_for("Ada"), Value::Null);
}

#[test]
fn a_helper_that_is_promoted_keeps_its_work() {
    let mut table = Table::with_helpers(&["Ada"]);
    table.order("@ada one");
    table.next_for("Ada");
    table.set_role("Ada", "primary");
    assert_eq!(table.next_for("Ada"), Value::Null);
    table.answer_as("Ada", "o1", "answered").unwrap();
}

#[test]
fn an_observer_succeeds_once_the_primary_has_been_gone_for_ten_minutes() {
    let mut table = mid_request();
    table.next_for("Ada");
    table.pass_seconds(3_600);
    assert_eq!(table.call_as("Ada", json!("next")).unwrap(), json!({ "nothing": { "due_in_ms": null } }));
    table.leave(AGENT);
    table.pass_seconds(599);
    assert_eq!(table.call_as("Ada", json!("next")).unwrap(), json!({ "nothing": { "due_in_ms": 1_000 } }));
    table.sit(AGENT);
    table.leave(AGENT);
    table.pass_seconds(599);
    assert_eq!(table.next_for("Ada"), Value::Null);
    table.pass_seconds(1);
    assert_eq!(table.next_for("Ada")["generation"], 2);
    assert_eq!(table.primary().unwrap(), "Ada");
    assert_eq!(table.sit(AGENT), "observer");
    assert!(table.agent(AGENT).asking);
}

#[test]
fn the_ten_minutes_count_from_the_loading_of_the_plan_or_from_the_persons_choice() {
    let mut table = mid_request();
    table.next_for("Ada");
    table.pass_seconds(3_600);
    table.present.retain(|agent| *agent.0 != *AGENT);
    table.absences.watched_since = table.now;
    table.pass_seconds(599);
    assert_eq!(table.next_for("Ada"), Value::Null);
    table.pass_seconds(1);
    assert_eq!(table.next_for("Ada")["payload"]["id"], "q");

    table.set_role(AGENT, "primary");
    table.next_for("Ada");
    table.pass_seconds(599);
    assert_eq!(table.next_for("Ada"), Value::Null);
}

#[test]
fn nobody_succeeds_into_a_place_that_the_person_emptied_but_a_new_seat_takes_it() {
    for role in ["disconnected", "observer", "helper"] {
        let mut table = mid_request();
        table.set_role(AGENT, role);
        table.leave(AGENT);
        table.pass_seconds(86_400);
        assert_eq!(table.texts_for("Ada"), [""; 0]);
        assert_eq!(table.primary(), None);
        assert_eq!(table.sit("Kim"), "primary");
        assert_eq!(table.next_for("Kim")["payload"]["id"], "q");
    }
}

#[test]
fn a_seat_started_while_the_primary_is_away_takes_its_place_at_once() {
    let mut table = mid_request();
    table.leave(AGENT);
    assert_eq!(table.sit("Kim"), "primary");
    assert_eq!(table.next_for("Kim")["generation"], 2);
    assert_eq!(table.agent(AGENT).role, Role::Observer);
}

#[test]
fn each_declared_value_is_cleaned_or_dropped_by_itself() {
    let mut table = Table::new("");
    let declared = json!({
        "model": "\u{1b}[1mbig-1\u{1b}[0m\n", "effort": "x".repeat(25), "client": "cli 2",
        "session": "\u{7}", "session_url": "javascript:alert(1)",
    });
    table.call("sit", json!({ "command": "", "declared": declared })).unwrap();
    assert_eq!(
        json!(table.agent(AGENT).declared),
        json!({ "model": "big-1", "effort": null, "client": "cli 2", "session": null, "session_url": null })
    );
}

/// What the agents believe, kept apart from the plan's own bookkeeping.
#[derive(Default)]
struct Beliefs {
    /// The generation under which each request was last printed to each agent.
    printed: BTreeMap<String, BTreeMap<&'static str, u64>>,
    answered_by: BTreeMap<String, &'static str>,
    refused_late: usize,
}

const CREW: [&str; 3] = [AGENT, "Ada", "Kim"];

impl Beliefs {
    fn take(&mut self, table: &mut Table, agent: &'static str) {
        let line = table.next_for(agent);
        let (Some(id), Some(generation)) = (line["payload"]["id"].as_str(), line["generation"].as_u64())
        else {
            return;
        };
        assert!(!self.answered_by.contains_key(id), "{id} came again after its answer");
        let holders = self.printed.entry(id.into()).or_default();
        let rival = holders.iter().find(|(other, held)| **other != agent && **held >= generation);
        assert_eq!(rival, None, "{agent} got {id} under generation {generation}");
        holders.insert(agent, generation);
    }

    fn answer(&mut self, table: &mut Table, agent: &'static str, id: &str, outcome: &str) {
        let holders = &self.printed[id];
        let overtaken = holders.get(agent).is_some_and(|held| holders.values().any(|other| other > held));
        match table.answer_as(agent, id, outcome) {
            Ok(_) => {
                assert!(!overtaken, "{agent} answered {id} under an old generation");
                assert_eq!(
                    *self.answered_by.entry(id.into()).or_insert(agent),
                    agent,
                    "{id} has two answers"
                );
            }
            Err(_) => self.refused_late += usize::from(overtaken),
        }
    }
}

/// Tries every agent's answer to every open request on a copy of the plan.
fn assert_one_live_claim_each(table: &mut Table) {
    let requests = table.records().requests.unwrap();
    for request in requests.iter().filter(|request| request.state == RequestState::Working) {
        let may_answer = |agent: &&str| {
            let (plan, logged) = (table.plan.clone(), table.log.len());
            let accepted = table.answer_as(agent, &request.id.to_string(), "answered").is_ok();
            table.plan = plan;
            table.log.truncate(logged);
            accepted
        };
        let accepted: Vec<&str> = CREW.into_iter().filter(may_answer).collect();
        assert_eq!(accepted, [&*request.agent.as_ref().unwrap().0], "request {}", request.id);
    }
    assert!(table.records().agents.unwrap().iter().filter(|agent| agent.role == Role::Primary).count() <= 1);
}

#[test]
fn no_request_ever_has_two_live_claims_or_two_answers() {
    let (mut answers, mut refused_late) = (0, 0);
    for seed in 0..60 {
        println!("seed {seed}");
        let random = &mut StdRng::seed_from_u64(seed);
        let mut table = Table::with_helpers(&CREW[1..]);
        let mut beliefs = Beliefs::default();
        for step in 0..120 {
            let agent = *CREW.choose(random).unwrap();
            let seen: Vec<String> = beliefs.printed.keys().cloned().collect();
            match (random.random_range(0..20), seen.choose(random)) {
                (0, _) => table.assign(&format!("q{step}")),
                (1 | 2, _) => {
                    let orders =
                        ["@N fix it", "@all review it", "fix it", "never mind", "pause N", "resume all"];
                    table.order(&orders.choose(random).unwrap().replace('N', agent));
                }
                (3..=5, _) => {
                    let role =
                        ["primary", "primary", "helper", "helper", "observer", "disconnected"].choose(random);
                    let _ = table.signal("roster.set", json!({ "actor": agent, "role": role }));
                }
                (6, _) => drop(table.sit(agent)),
                (7, _) => table.leave(agent),
                (8, _) => table.pass_seconds(*[30, 61, 601, 901].choose(random).unwrap()),
                (9, Some(id)) => drop(table.signal("request.cancel", json!({ "id": id }))),
                (10..=13, Some(id)) => {
                    beliefs.answer(&mut table, agent, id, ["answered", "needs-input"].choose(random).unwrap())
                }
                _ => beliefs.take(&mut table, agent),
            }
            assert_one_live_claim_each(&mut table);
        }
        answers += beliefs.answered_by.len();
        refused_late += beliefs.refused_late;
    }
    assert!(
        answers > 50 && refused_late > 20,
        "only {answers} answers and {refused_late} late ones were tried"
    );
}

//! Roles and orders on the real binary. The commands block, so the provider needs a thread of its own.

use planseat_seat::model::Api;
use planseat_tests::{Person, Ran, Started, World, provider::Provider};
use serde_json::{Value, json};

const PLAN: &str = "# Queue\n\nUse Redis.\n";
const ORDER: &str = "@otto @ada fill the gaps";

/// One of several seats at `plan.md`.
struct Agent<'a> {
    world: &'a World,
    handle: String,
    started: Started,
}

impl<'a> Agent<'a> {
    fn start(world: &'a World, name: &str, flags: &[&str]) -> Self {
        world.write("plan.md", PLAN);
        let handle = format!("{name}.collab.json");
        let mut command =
            world.command(&["start", "--file", "plan.md", "--detach", "--agent", name, "--handle", &handle]);
        command
            .args(flags)
            .env("PLANSEAT_AGENT_MODEL", format!("\u{1b}[1m{name}-1"))
            .env("PLANSEAT_AGENT_EFFORT", "x".repeat(25));
        Self { world, handle, started: Started(Ran::of(&mut command, b"").json()) }
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.world.run(&[args, &["--handle", &self.handle]].concat())
    }

    fn next(&self) -> Value {
        self.run(&["signals", "--timeout", "60"]).json()
    }

    fn has_nothing(&self) -> bool {
        self.run(&["signals", "--timeout", "0"]).json()["event"] == "timeout"
    }

    fn respond(&self, request: &str) -> Ran {
        self.run(&["respond", "--input", &json!({ "request": request, "text": "Done" }).to_string()])
    }

    fn write(&self, verb: &str) -> Ran {
        self.run(&[verb, "--input", r#"{"edits":[{"quote":"Redis","text":"NATS"}]}"#])
    }

    fn becomes(&self, role: &str, person: &mut Person) {
        person.signal("roster.set", json!({ "actor": self.started.field("actor"), "role": role }));
    }
}

#[test]
fn an_observer_waits_to_be_promoted_and_then_gets_the_old_primarys_request() {
    let world = World::default();
    let [otto, ada] = ["Otto", "Ada"].map(|name| Agent::start(&world, name, &[]));
    assert_eq!([otto.started.field("role"), ada.started.field("role")], ["primary", "observer"]);
    let mut person = otto.started.person();
    let card = &person.records()["agents"][1];
    assert_eq!(
        [&card["asking"], &card["declared"]["model"], &card["declared"]["effort"]],
        [&json!(true), &json!("Ada-1"), &Value::Null]
    );

    person.assign("q", "Pick a queue");
    assert_eq!(otto.next()["generation"], 1);
    let draft = otto.run(&["draft"]).json()["candidate"].take();
    assert_eq!(ada.next(), json!({ "event": "role", "role": "observer" }));
    assert!(ada.has_nothing());
    assert_eq!(ada.run(&["read"]).json()["content"], PLAN);
    ada.write("suggest").refused("NOT_PRIMARY", 1);

    person.forget();
    let waiting = world.spawn(&["signals", "--handle", &ada.handle]);
    person.wait_for(|message| message["seats"][1]["listening"] == true);
    ada.becomes("primary", &mut person);
    let again = waiting.line();
    assert_eq!(
        [&again["redelivered"], &again["generation"], &again["previous_agent_draft"]],
        [&json!(true), &json!(2), &draft]
    );
    otto.respond("q").refused("NOT_PRIMARY", 1);
    assert_eq!(otto.next(), json!({ "event": "role", "role": "observer" }));
    let borrowed = json!({ "request": "q", "text": "Done", "candidate": draft }).to_string();
    ada.run(&["respond", "--input", &borrowed]).refused("INVALID_INPUT", 2);
    ada.respond("q").json();
}

#[test]
fn a_disconnect_is_final_for_that_seat_and_outlasts_the_channel() {
    let world = World::default();
    let [otto, ada] = ["Otto", "Ada"].map(|name| Agent::start(&world, name, &[]));
    let mut person = otto.started.person();
    person.assign("q", "Pick a queue");
    otto.next();
    otto.becomes("disconnected", &mut person);
    world.kill_channel();
    for _ in 0..2 {
        assert_eq!(otto.next(), json!({ "event": "role", "role": "disconnected", "ended": true }));
    }
    for ran in [otto.respond("q"), otto.write("apply"), otto.run(&["note", "Still here"])] {
        ran.refused("AGENT_DISCONNECTED", 1);
    }
    assert_eq!(ada.next()["role"], "observer");
    assert!(ada.has_nothing());
    let kim = Agent::start(&world, "Kim", &[]);
    assert_eq!((kim.started.field("role"), &kim.next()["payload"]["id"]), ("primary", &json!("q")));
}

#[test]
fn a_helper_keeps_its_role_and_its_order_across_a_restart_and_nothing_is_run() {
    let world = World::default();
    let [otto, ada] = ["Otto", "Ada"].map(|name| Agent::start(&world, name, &[]));
    let mut person = otto.started.person();
    ada.becomes("helper", &mut person);
    person.signal("order.send", json!({ "id": "o", "text": "tell ADA to $(touch ran); touch ran" }));
    let request = ada.next();
    assert_eq!([&request["kind"], &request["payload"]["text"]], ["agent.request", "$(touch ran); touch ran"]);

    world.kill_seat(&ada.handle);
    let again = Agent::start(&world, "Ada", &[]);
    assert_eq!(
        [again.started.field("actor"), again.started.field("role")],
        [ada.started.field("actor"), "helper"]
    );
    assert_eq!(again.next()["redelivered"], true);
    again.write("apply").refused("NOT_PRIMARY", 1);
    again.write("suggest").json();
    again.respond("o").json();
    assert!(otto.has_nothing() && !world.folder.join("ran").exists());
}

#[test]
fn a_planner_that_is_not_configured_stops_start() {
    let world = World::default();
    world.write("plan.md", PLAN);
    let error = world
        .run(&["start", "--file", "plan.md", "--detach", "--planner", "@nope"])
        .refused("INVALID_INPUT", 2);
    assert!(error["message"].as_str().unwrap().contains("@nope"), "{error}");
    assert!(!world.folder.join("plan.collab.json").exists());
}

/// The account of an order, once no planner has it.
fn account(person: &mut Person, id: &str) -> String {
    let settled = |message: &Value| {
        message["records"]["orders"][0]["id"] == id && message["records"]["orders"][0]["planner"].is_null()
    };
    person.wait_for(settled)["records"]["orders"][0]["account"].to_string()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_planner_splits_an_order_and_the_parser_takes_over_when_it_fails() {
    let (mut provider, world) = (Provider::start().await, World::default());
    world.configure(provider.config(Api::Anthropic) + "timeout = 600\n");
    let (otto, ada) =
        (Agent::start(&world, "Otto", &["--planner", "@fast"]), Agent::start(&world, "Ada", &[]));
    let mut person = otto.started.person();
    assert!(person.records()["agents"][0]["command"].as_str().unwrap().ends_with("--planner @fast"));
    ada.becomes("helper", &mut person);

    person.signal("order.send", json!({ "id": "split", "text": ORDER }));
    let asked = provider.next().await;
    let question: Value =
        serde_json::from_str(asked.body["messages"][2]["content"].as_str().unwrap()).unwrap();
    assert_eq!(
        question,
        json!({ "order": "fill the gaps", "agents": ["Otto", "Ada"], "plan_headings": ["Queue"] })
    );
    let parts = json!({ "parts": [{ "agent": "Otto", "text": "Add steps" }, { "agent": "Ada", "text": "Add risks" }] });
    asked.answer(Api::Anthropic, &parts.to_string());
    assert!(account(&mut person, "split").contains("Split by @fast."));
    assert_eq!([&otto.next()["payload"]["text"], &ada.next()["payload"]["text"]], ["Add steps", "Add risks"]);

    person.signal("order.send", json!({ "id": "limited", "text": ORDER }));
    provider.next().await.refuse(429, &[], "Slow down");
    assert!(account(&mut person, "limited").contains("rate limited"));
    assert_eq!(
        otto.next()["payload"],
        json!({ "id": "limited", "order": "limited", "text": "fill the gaps" })
    );

    person.signal("order.send", json!({ "id": "garbled", "text": ORDER }));
    provider.next().await.answer(Api::Anthropic, "Happy to help!");
    assert!(account(&mut person, "garbled").contains("the built-in parser took over"));
    assert_eq!(ada.next()["payload"]["id"], "garbled");

    person.signal("order.send", json!({ "id": "resting", "text": ORDER }));
    assert!(account(&mut person, "resting").contains("resting") && provider.is_idle());
}

/// Nothing but the room's own timer can move this order on.
#[tokio::test(flavor = "multi_thread")]
async fn an_order_whose_planner_dies_still_goes_out() {
    let (mut provider, world) = (Provider::start().await, World::default());
    world.configure(provider.config(Api::OpenaiChat) + "timeout = 600\n");
    let (otto, ada) =
        (Agent::start(&world, "Otto", &["--planner", "@fast"]), Agent::start(&world, "Ada", &[]));
    let mut person = otto.started.person();
    ada.becomes("helper", &mut person);
    person.signal("order.send", json!({ "id": "o", "text": ORDER }));
    let _unanswered = provider.next().await;
    world.kill_seat(&otto.handle);
    let request = ada.next();
    assert_eq!([&request["from"], &request["payload"]["id"]], [&person.welcome["actor"], &json!("o")]);
}

#[test]
fn what_is_typed_in_the_composer_while_an_agent_asks_is_its_answer() {
    let world = World::default();
    let [otto, ada] = ["Otto", "Ada"].map(|name| Agent::start(&world, name, &[]));
    let mut person = otto.started.person();
    ada.becomes("helper", &mut person);
    for (agent, id, order, answer) in
        [(&otto, "a", "Pick a queue", "Either"), (&ada, "b", "@ada pick one", "NATS")]
    {
        person.signal("order.send", json!({ "id": id, "text": order }));
        assert_eq!(agent.next()["payload"]["id"], id);
        let question =
            json!({ "request": id, "text": "Which?", "outcome": "needs-input", "choices": ["NATS"] });
        agent.run(&["respond", "--input", &question.to_string()]).json();
        let answer_id = format!("{id}-answer");
        person.signal("order.send", json!({ "id": answer_id, "text": answer }));
        let signal = agent.next();
        assert_eq!([&signal["payload"]["text"], &signal["thread"][0]["answer"]], [answer, "Which?"]);
        agent.respond(&answer_id).json();
    }
}

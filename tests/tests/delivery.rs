//! One queue, read alike by `signals`, `revise` and the hook. Nothing is closed before it was delivered.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::process::Stdio;

use planseat_tests::{Person, World, range_of};
use serde_json::{Value, json};

const PLAN: &str = "# Retry queue\n\nUse Redis.\n\nRetry often.\n";

/// A captured plan with a person on its page.
struct Round {
    person: Person,
    id: String,
    world: World,
}

impl Round {
    fn new() -> Self {
        let world = World::default();
        let captured = world.capture(PLAN);
        Self { person: captured.person(), id: captured.field("artifact").into(), world }
    }

    fn revise(&self) -> String {
        self.world.run(&["revise", &self.id]).text().into()
    }

    /// Sends the plan again, with this in place of Redis.
    fn capture(&self, queue: &str) {
        self.world.write("plan.md", PLAN.replace("Redis", queue));
        self.world.run(&["capture", "--artifact", &self.id, "--file", "plan.md"]).json();
    }
}

/// Each request's state, oldest first.
fn states(person: &Person) -> Vec<Value> {
    person.records()["requests"].as_array().unwrap().iter().map(|request| request["state"].clone()).collect()
}

fn respond_commands(feedback: &str) -> Vec<&str> {
    feedback.lines().filter(|line| line.contains(" respond ")).collect()
}

#[test]
fn a_review_sent_after_revise_outlives_the_next_capture() {
    let mut round = Round::new();
    round.person.signal("review.submit", json!({ "note": "First thoughts" }));
    assert!(round.revise().contains("First thoughts"));
    round.person.signal("review.submit", json!({ "note": "Second thoughts" }));
    round.capture("NATS");
    assert_eq!(states(&round.person), ["answered", "queued"]);
    assert!(round.revise().contains("Second thoughts"));
    assert_eq!(states(&round.person), ["answered", "working"]);
    round.capture("Kafka");
    assert_eq!(states(&round.person), ["answered", "answered"]);
    assert!(!round.revise().contains("thoughts"));
}

#[test]
fn feedback_that_could_not_be_printed_is_not_delivered() {
    let mut round = Round::new();
    round.person.assign("task", "Add a rollback");
    let (_, unread) = std::io::pipe().unwrap();
    round.world.command(&["revise", &round.id]).stdout(unread).stderr(Stdio::null()).status().unwrap();
    round.capture("NATS");
    assert_eq!(states(&round.person), ["queued"]);
    assert!(round.revise().contains("Add a rollback"));
}

#[test]
fn a_capture_closes_the_questions_and_tasks_that_revise_printed() {
    let mut round = Round::new();
    round.person.ask("ask", "Redis", "Without Redis?");
    round.person.assign("task", "Add a rollback");
    let next = round.revise().trim_end().lines().last().unwrap().to_owned();
    round.world.shell(&next, &PLAN.replace("Redis", "NATS")).json();
    assert_eq!(states(&round.person), ["answered", "answered"]);
    assert!(round.revise().contains("There is nothing to answer yet"));
    round.person.signal("run.reviewed", json!({ "run": round.person.records()["runs"][0]["run"] }));
    round.person.approve();
}

#[test]
fn the_commands_that_revise_prints_answer_each_request_and_comment() {
    let mut round = Round::new();
    round.person.ask("ask", "Redis", "Without Redis?");
    round.person.assign("task", "Add a rollback");
    round
        .person
        .signal("comment.add", json!({ "id": "c", "range": range_of(PLAN, "often"), "text": "When?" }));
    round.person.signal("review.submit", json!({}));
    let feedback = round.revise();
    let as_json = round.world.run(&["revise", &round.id, "--json"]).json();
    for (index, command) in respond_commands(&feedback).into_iter().enumerate() {
        assert_eq!(as_json["requests"][index]["answer"], command);
        assert_eq!(round.world.shell(command, "").json()["outcome"], "answered");
    }
    let reply = as_json["comments"][0]["answer"].as_str().unwrap();
    assert!(feedback.contains(reply), "{feedback}");
    round.world.shell(reply, "").json();
    assert_eq!(states(&round.person), ["answered", "answered", "working"]);
    let records = round.person.records();
    assert_eq!(records["requests"][0]["reply"]["text"], "Your reply");
    assert_eq!(records["comments"][0]["replies"][0]["text"], "Your reply");
    assert_eq!(respond_commands(&round.revise()), [""; 0]);
}

#[test]
fn an_answer_with_no_seat_can_carry_a_change_and_lands_once() {
    let mut round = Round::new();
    round.person.ask("ask", "Redis", "Without Redis?");
    let (verb, answer) = (
        format!("respond --artifact {}", round.id),
        json!({ "request": "ask", "text": "Yes", "replace": "NATS" }),
    );
    let first = round.world.verb(&verb, answer.clone()).json();
    assert_eq!(round.world.verb(&verb, answer).json(), first);
    assert_eq!(round.person.text().matches("Redis~>NATS").count(), 1);
    round.world.verb(&verb, json!({ "request": "ask", "text": "No" })).refused("REQUEST_GONE", 1);
}

#[test]
fn the_commands_that_the_hook_prints_run_as_printed() {
    let world = World::default();
    let hook = world.hook(PLAN, &[]);
    let mut person = Person::join(&hook.url);
    person.ask("ask", "Redis", "Without Redis?");
    let denial = hook.denial();
    let run_after = |words: &str| {
        let line = denial.lines().find_map(|line| line.split_once(words)).unwrap();
        world.shell(line.1, "").text().to_owned()
    };
    assert_eq!(run_after("as it stands: "), PLAN);
    assert!(run_after("feedback again: ").contains("Without Redis?"));
    world.shell(respond_commands(&denial)[0], "").json();
    assert_eq!(states(&person), ["answered"]);
    person.assign("task", "Add a rollback");
    run_after("`signals`: ");
    assert_eq!(world.next_signal()["payload"]["id"], "task");
}

#[test]
fn revise_says_how_to_answer_a_request_for_tasks_and_only_tasks_close_it() {
    let mut round = Round::new();
    round.person.approve();
    round.person.signal("plan.tasks.request", json!({ "request": "tasks" }));
    let feedback = round.revise();
    round.capture("Redis");
    assert_eq!(states(&round.person), ["working"]);
    round.world.shell(respond_commands(&feedback)[0], "").json();
    assert_eq!(states(&round.person), ["answered"]);
    round.world.run(&["tasks", "import", &round.id]).text();
    assert_eq!(round.world.run(&["tasks", "next", "--json"]).json().as_array().unwrap().len(), 1);
}

#[test]
fn a_review_that_is_taken_back_leaves_its_comments_unsent() {
    let mut round = Round::new();
    round
        .person
        .signal("comment.add", json!({ "id": "c", "range": range_of(PLAN, "often"), "text": "When?" }));
    round.person.signal("review.submit", json!({}));
    round.person.signal("request.cancel", json!({ "id": round.person.records()["requests"][0]["id"] }));
    assert_eq!(round.person.records()["comments"][0]["state"], "unsent");
    assert!(!round.revise().contains("When?"));
    round.person.signal("review.submit", json!({}));
    assert!(round.revise().contains("When?"));
}

#[test]
fn an_approval_that_is_withdrawn_is_not_delivered() {
    let (world, mut person) = World::with_plan(PLAN);
    person.approve();
    person.signal("plan.reopened", json!({}));
    assert_eq!(world.next_signal()["kind"], "plan.reopened");
    world.assert_no_signal();
}

#[test]
fn the_command_for_the_approved_text_still_prints_it_after_a_reopening() {
    let mut round = Round::new();
    round.person.replace("often", "hourly");
    round.person.approve();
    let feedback = round.revise();
    round.person.signal("plan.reopened", json!({}));
    round.person.replace("Redis", "anything");
    let shown = round.world.shell(feedback.trim_end().lines().last().unwrap(), "");
    assert_eq!(shown.text(), PLAN.replace("often", "hourly"));
}

#[test]
fn the_reason_for_a_rejection_reaches_the_page_and_comes_with_the_approval() {
    let (world, mut person) = World::with_plan(PLAN);
    person.ask("ask", "Redis", "Without Redis?");
    world.next_signal();
    let id =
        world.verb("respond", json!({ "request": "ask", "text": "Yes", "replace": "NATS" })).json()["ids"][0]
            .take();
    person.signal("suggestion.reject", json!({ "id": id, "reason": "We run no NATS" }));
    let records = person.records();
    let rejection = &records["rejections"][0];
    assert_eq!(
        json!([rejection["old"], rejection["new"], rejection["reason"], rejection["request"]]),
        json!(["Redis", "NATS", "We run no NATS", records["requests"][0]["number"]])
    );
    person.approve();
    let approval = world.next_signal();
    assert_eq!(approval["kind"], "plan.approved");
    assert_eq!(
        approval["rejections"],
        json!([{ "id": id, "section": "Retry queue", "lines": [3, 3], "old": "Redis", "new": "NATS", "reason": "We run no NATS" }])
    );
}

#[test]
fn the_hook_passes_on_the_reason_for_a_rejection() {
    let world = World::default();
    let hook = world.hook(&PLAN.replace("Redis", "{~~Redis~>NATS~~}{>>id:s1 by:Claude<<}"), &[]);
    let mut person = Person::join(&hook.url);
    person.signal("suggestion.reject", json!({ "id": "s1", "reason": "We run no NATS" }));
    person.approve();
    let plan = hook.approved_plan();
    assert!(plan.starts_with(PLAN) && plan.contains("We run no NATS"), "{plan}");
}

#[test]
fn a_question_about_the_tasks_can_be_answered() {
    let (world, mut person) = World::with_plan(PLAN);
    person.approve();
    person.signal("plan.tasks.request", json!({ "request": "tasks" }));
    assert_eq!([(); 2].map(|()| world.next_signal()["kind"].take()), ["plan.approved", "plan.tasks.request"]);
    let question =
        json!({ "request": "tasks", "text": "How fine?", "outcome": "needs-input", "choices": ["Coarse"] });
    world.verb("respond", question).json();
    let card = &person.records()["requests"][0];
    assert_eq!(json!([card["awaits_answer"], card["reply"]["choices"]]), json!([true, ["Coarse"]]));

    person.signal("agent.request", json!({ "id": "answer", "text": "Coarse", "thread": "tasks" }));
    let signal = world.next_signal();
    assert_eq!([&signal["kind"], &signal["payload"]["text"]], ["plan.tasks.request", "Coarse"]);
    let tasks = json!([{ "key": "t1", "title": "Ship", "risk": "low" }]);
    world
        .verb("respond", json!({ "request": signal["payload"]["request"], "text": "One", "tasks": tasks }))
        .json();
    assert_eq!(person.records()["plan"]["tasks"]["tasks"][0]["title"], "Ship");
}

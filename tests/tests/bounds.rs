//! What one message may cost, and what a plan's text may hold.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use planseat_plan::limits::{MESSAGE_BYTES, PLAN_BYTES};
use planseat_tests::{Person, Ran, Started, World, growth::stored_bytes};
use serde_json::json;

const PLAN: &str = "# Queue\n\nUse Redis.\n";

#[test]
fn a_huge_quote_or_unknown_field_is_neither_stored_nor_printed() {
    let (world, mut person) = World::with_plan(PLAN);
    for field in ["quote", "unknown"] {
        let huge = "x".repeat(5 << 20);
        person.signal(
            "ask.request",
            json!({ "id": field, "intent": "edit", "range": [2, 7], "text": "Why?", field: huge }),
        );
        let expected =
            json!({ "id": field, "intent": "edit", "range": [2, 7], "quote": "Queue", "text": "Why?" });
        assert_eq!(world.next_signal()["payload"], expected);
    }
    assert!(stored_bytes(&world) < MESSAGE_BYTES);
}

#[test]
fn an_operation_may_be_as_far_behind_as_a_join_and_no_further() {
    const MOST_BEHIND: u64 = 100_000;
    let world = World::default();
    let mut person = world.capture("a").person();
    for revision in 0..=MOST_BEHIND {
        person.send(json!({ "type": "op", "seq": revision + 1, "revision": revision, "op": [1] }));
        if revision % 1_000 == 0 {
            while person.receive().is_some_and(|answer| answer["seq"] != revision + 1) {}
        }
    }
    let try_at = |revision: u64| {
        let mut late = Person::join(&person.url);
        late.send(json!({ "type": "op", "seq": 1, "revision": revision, "op": [1, "b"] }));
        late.answer_to(1)
    };
    assert_eq!(Person::join_with(&person.url, json!({ "revision": 0 })).welcome["resumed"], false);
    assert_eq!(try_at(0)["code"], "BAD_OP");
    assert_eq!(try_at(1)["type"], "ack");
}

#[test]
fn other_plans_go_on_while_a_huge_apply_lands_on_a_small_plan() {
    let world = World::default();
    world.write("plan.md", PLAN);
    // With one worker, whatever blocks it stalls every plan.
    let mut start = world.command(&["start", "--file", "plan.md", "--detach"]);
    let mut watcher = Started(Ran::of(start.env("TOKIO_WORKER_THREADS", "1"), b"").json()).person();
    let mut other = world.capture("Other").person();
    let paragraph = "Retry each failed delivery later. ".repeat(30) + "\n\n";
    let text = paragraph.repeat(PLAN_BYTES / paragraph.len());
    let edits = AtomicUsize::new(0);
    thread::scope(|scope| {
        scope.spawn(|| world.verb("apply", json!({ "revision": 0, "text": text })).json());
        // The most edits that the other plan stored while this one kept a ping waiting.
        let watching = scope.spawn(|| {
            let mut most = 0;
            while watcher.revision == 0 {
                let before = edits.load(Ordering::SeqCst);
                watcher.send(json!({ "type": "ping" }));
                let _ = watcher.stream().peek(&mut [0]);
                most = most.max(edits.load(Ordering::SeqCst) - before);
                watcher.wait_for_type("pong");
            }
            most
        });
        while !watching.is_finished() {
            other.edit([0, 0], "x");
            edits.fetch_add(1, Ordering::SeqCst);
        }
        assert!(watching.join().is_ok_and(|most| most >= 20));
    });
}

#[test]
fn no_write_brings_a_nul_into_a_plan() {
    let (world, mut person) = World::with_plan(PLAN);
    assert_eq!(person.try_edit([0, 0], "\0")["code"], "INVALID_INPUT");
    for verb in ["suggest", "apply"] {
        world.edit(verb, "Redis", "a\0b").refused("INVALID_INPUT", 2);
    }
    world.verb("apply", json!({ "revision": 0, "text": "a\0b" })).refused("INVALID_INPUT", 2);
    let labelled = json!({ "edits": [{ "quote": "Redis", "text": "NATS" }], "author": "a\0b" });
    world.verb("suggest", labelled);
    assert!(!world.run(&["export", "--pending", "keep"]).text().contains('\0'));
    assert_eq!(world.run(&["export"]).text(), PLAN);
}

#[test]
fn a_signal_holds_fifty_rejections_keeps_the_reasons_and_counts_the_rest() {
    let steps: Vec<String> = (10..70).map(|number| format!("step{number}")).collect();
    let (world, mut person) = World::with_plan(&steps.join("\n\n"));
    let edits: Vec<_> = steps.iter().map(|step| json!({ "quote": step, "text": "done" })).collect();
    let ids = world.verb("suggest", json!({ "edits": edits })).json()["ids"].take();
    person.signal("suggestion.reject", json!({ "id": ids[0], "reason": "Not yet" }));
    person.signal("suggestion.reject", json!({ "ids": ids.as_array().unwrap()[1..] }));
    person.approve();
    let signal = world.next_signal();
    assert_eq!(signal["rejections"].as_array().unwrap().len(), 50);
    assert_eq!(
        json!([signal["rejections"][0]["reason"], signal["rejections_left_out"]]),
        json!(["Not yet", 10])
    );
}

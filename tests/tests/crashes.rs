//! `kill -9` on the channel and the seat under load loses nothing that was acknowledged.
//! `PLANSEAT_CRASH_ROUNDS` sets how often.

use std::collections::BTreeSet;

use planseat_tests::{Person, World, eventually};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

/// Sends an edit, a comment and a request, without waiting for any answer.
fn burst(person: &mut Person, round: usize) -> [Value; 3] {
    let edit = person.send_edit([0, 0], &format!("<p{round}>"));
    let mut signal = |kind: &str| {
        person.seq += 1;
        let message = json!({ "type": "signal", "seq": person.seq, "kind": kind, "payload": { "id": round, "text": "Why?" } });
        person.send(message.clone());
        message
    };
    [edit, signal("comment.add"), signal("agent.request")]
}

#[test]
fn every_acknowledged_edit_comment_and_request_is_there_exactly_once() {
    let rounds = std::env::var("PLANSEAT_CRASH_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut random = StdRng::seed_from_u64(9);
    let (world, mut person) = World::with_plan("end");
    let mut certain = BTreeSet::new();
    for round in 0..rounds {
        let edits = json!({ "edits": [{ "quote": "end", "text": format!("<a{round}> end") }] });
        let mut apply = world.spawn(&["apply", "--input", &edits.to_string()]);
        // The kill comes before, during or after the agent's write.
        (0..random.random_range(0..60)).for_each(|_| drop(person.sync()));
        let sent = burst(&mut person, round);
        if round % 3 != 0 {
            world.kill_seat("plan.collab.json");
        }
        if round % 3 != 1 {
            world.kill_channel();
        }
        match apply.exit_status() {
            Some(0) => drop(certain.insert(round)),
            status => assert!(status == Some(3) && round % 3 != 0, "only a seat's death may fail a write"),
        }
        if round % 3 != 0 {
            world.start_again(&[]);
        }
        eventually("the channel", || world.channel());
        person.reconnect();
        person.forget();
        for message in sent {
            person.send(message.clone());
            assert_eq!(person.answer_to(message["seq"].as_u64().unwrap())["type"], "ack");
        }
    }

    let (text, records) = (world.text(), person.records());
    assert_eq!(person.text(), text);
    for round in 0..rounds {
        assert_eq!(text.matches(&format!("<p{round}>")).count(), 1);
        let landed = text.matches(&format!("<a{round}>")).count();
        assert!(
            (usize::from(certain.contains(&round))..=1).contains(&landed),
            "write {round} landed {landed} times"
        );
    }
    for kind in ["comments", "requests"] {
        let ids: Vec<&Value> = records[kind].as_array().unwrap().iter().map(|record| &record["id"]).collect();
        assert_eq!(json!(ids), json!((0..rounds).collect::<Vec<_>>()));
    }
}

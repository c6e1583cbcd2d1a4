//! `kill -9` on the channel and the seat under load loses nothing that was acknowledged.
//! `PLANSEAT_CRASH_ROUNDS` sets how often.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
    thread,
};

use planseat_tests::{Person, World, eventually};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

const TYPISTS: usize = 3;
/// For one typist in one round, should the kill be slow to come.
const MOST_MESSAGES: usize = 1_000;

/// Sends an edit, a comment and a request, without waiting for any answer.
fn burst(person: &mut Person, round: usize) -> [Value; 3] {
    let payload = json!({ "id": format!("p{round}"), "text": "Why?" });
    [
        person.send_edit([0, 0], &format!("<p{round}>")),
        person.send_signal("comment.add", payload.clone()),
        person.send_signal("agent.request", payload),
    ]
}

/// Something that must be there at the end: the list that it is in, and its name.
type Promise = (&'static str, String);

/// Works flat out until the channel dies or the round is over. It never sends anything again, so
/// what the store lost would stay lost.
fn typist(mut person: Person, name: &str, answered: &AtomicUsize, over: &AtomicBool) -> Vec<Promise> {
    let mut promises = Vec::new();
    for turn in (0..MOST_MESSAGES).take_while(|_| !over.load(Ordering::Relaxed)) {
        let id = format!("{name}-{}", turn / 16);
        let payload = json!({ "id": id, "text": "Why?" });
        let (sent, promise) = match turn % 16 {
            1 => (person.send_signal("comment.add", payload), Some(("comments", id))),
            2 => (person.send_signal("agent.request", payload), Some(("requests", id))),
            // Closed, they count towards no limit.
            3 => (person.send_signal("comment.resolve", payload), None),
            4 => (person.send_signal("request.cancel", payload), None),
            _ => (
                person.send_edit([0, 0], &format!("<{name}-{turn}>")),
                Some(("text", format!("{name}-{turn}"))),
            ),
        };
        let Some(answer) = std::iter::from_fn(|| person.receive()).find(|heard| heard["seq"] == sent["seq"])
        else {
            break;
        };
        assert_eq!(answer["type"], "ack", "{answer}");
        promises.extend(promise);
        answered.fetch_add(1, Ordering::Relaxed);
    }
    promises
}

/// How often each name is in the text, the comments and the requests.
fn census(text: &str, person: &Person) -> HashMap<Promise, usize> {
    let typed = text.split('<').filter_map(|rest| Some(("text", rest.split_once('>')?.0.to_owned())));
    let listed = ["comments", "requests"].into_iter().flat_map(|kind| {
        person.all_records(kind).into_iter().map(move |record| (kind, record["id"].as_str().unwrap().into()))
    });
    let mut census = HashMap::new();
    typed.chain(listed).for_each(|promise| *census.entry(promise).or_default() += 1);
    census
}

#[test]
fn every_acknowledged_edit_comment_and_request_is_there_exactly_once() {
    let rounds = std::env::var("PLANSEAT_CRASH_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut random = StdRng::seed_from_u64(9);
    let (world, mut person) = World::with_plan("end");
    let mut promises: Vec<Promise> = Vec::new();
    for round in 0..rounds {
        let (answered, over) = (&AtomicUsize::new(0), &AtomicBool::new(false));
        let typists: Vec<_> = (0..TYPISTS).map(|_| Person::join(&person.url)).collect();
        let edits = json!({ "edits": [{ "quote": "end", "text": format!("<a{round}> end") }] });
        let mut apply = world.spawn(&["apply", "--input", &edits.to_string()]);
        let sent = thread::scope(|scope| {
            let typists: Vec<_> = (typists.into_iter().enumerate())
                .map(|(index, own)| {
                    scope.spawn(move || typist(own, &format!("t{round}-{index}"), answered, over))
                })
                .collect();
            // The kill comes before, during or after the agent's write.
            let enough = random.random_range(10..80);
            eventually("the load", || (answered.load(Ordering::Relaxed) >= enough).then_some(()));
            let sent = burst(&mut person, round);
            if round % 3 != 0 {
                world.kill_seat("plan.collab.json");
            }
            if round % 3 != 1 {
                world.kill_channel();
            }
            over.store(true, Ordering::Relaxed);
            promises.extend(typists.into_iter().flat_map(|typist| typist.join().unwrap()));
            sent
        });
        match apply.exit_status() {
            Some(0) => promises.push(("text", format!("a{round}"))),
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
        promises.extend(["text", "comments", "requests"].map(|kind| (kind, format!("p{round}"))));
    }

    let text = world.text();
    assert_eq!(person.text(), text);
    let census = census(&text, &person);
    assert_eq!(census.iter().find(|(_, times)| **times > 1), None, "it is there twice");
    assert_eq!(promises.iter().find(|promise| !census.contains_key(promise)), None, "it is lost");
    println!("{} acknowledged in {rounds} rounds, and none lost", promises.len());
}

//! Several nodes on one Postgres.

use std::{
    thread,
    time::{Duration, Instant},
};

use planseat_tests::{Member, Node, Person, Team, eventually, http, signal};
use serde_json::{Value, json};

use crate::{balancer::Balancer, last_word, typist::Typist};

const RESUMES_WITHIN: Duration = Duration::from_secs(10);
const FREEZE: Duration = Duration::from_secs(30);

struct Pair {
    ada: Member,
    one: Node,
    two: Node,
    team: Team,
}

/// They start at the same moment on an empty database, so both try to make its tables.
fn pair() -> Option<Pair> {
    let team = Team::on_postgres()?;
    let [one, two] =
        thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| team.node())).map(|node| node.join().unwrap()));
    let ada = team.member("ada", &one);
    eventually("the nodes to meet", || {
        [&one, &two].iter().all(|node| node.metric("other_nodes") == 1.0).then_some(())
    });
    Some(Pair { ada, one, two, team })
}

impl Pair {
    /// A new plan, with a typist on each node.
    fn typing(&self) -> (String, [Typist; 2]) {
        let artifact = self.ada.create(&self.one, ".");
        let typists = [("a", [&*self.one.url, &self.two.url]), ("b", [&self.two.url, &self.one.url])]
            .map(|(name, nodes)| Typist::start(name, &nodes, &artifact, &self.ada.token));
        typists.iter().for_each(Typist::wait_for_more);
        (artifact, typists)
    }
}

#[track_caller]
fn assert_resumes(what: &str, typists: &[Typist]) {
    let began = Instant::now();
    typists.iter().for_each(Typist::wait_for_more);
    println!("editing resumed {:?} after {what}", began.elapsed());
    assert!(began.elapsed() < RESUMES_WITHIN, "{:?} after {what}", began.elapsed());
}

/// Each acknowledged word is there once, and nothing else is.
#[track_caller]
fn assert_holds(text: &str, words: &[String]) {
    let mut found: Vec<&str> = text.strip_suffix('.').unwrap().split_inclusive(' ').collect();
    let mut expected: Vec<&str> = words.iter().map(String::as_str).collect();
    found.sort_unstable();
    expected.sort_unstable();
    assert!(found == expected, "{} words were acknowledged, and {} are there", expected.len(), found.len());
}

fn finish(typists: [Typist; 2]) -> Vec<String> {
    typists.into_iter().flat_map(Typist::finish).collect()
}

/// Reads until the person's own copy has reached this revision.
fn text_at(person: &mut Person, revision: usize) -> String {
    while person.revision < revision as u64 {
        person.receive().unwrap();
    }
    person.text()
}

#[test]
fn racing_nodes_lose_no_edit_and_drop_no_socket() {
    let Some(pair) = pair() else { return };
    let (artifact, typists) = pair.typing();
    let mut readers = [&pair.one, &pair.two].map(|node| pair.ada.join(node, &artifact));
    let lost = || pair.one.metric("lost_races_total") + pair.two.metric("lost_races_total");
    eventually("races to be lost", || (lost() >= 100.0).then_some(()));
    let words = finish(typists);
    let [here, there] = readers.each_mut().map(|reader| text_at(reader, words.len()));
    assert_holds(&here, &words);
    assert_eq!(here, there);
}

#[test]
fn editing_goes_on_when_a_node_is_killed() {
    let Some(pair) = pair() else { return };
    let (artifact, typists) = pair.typing();
    signal("KILL", pair.one.child.id());
    assert_resumes("kill -9", &typists);
    let words = finish(typists);
    assert_holds(&pair.ada.join(&pair.two, &artifact).text(), &words);
}

#[test]
fn editing_goes_on_while_a_node_is_frozen_and_after_it_thaws() {
    let Some(pair) = pair() else { return };
    let (artifact, typists) = pair.typing();
    let mut sleeper = pair.ada.join(&pair.one, &artifact);
    signal("STOP", pair.one.child.id());
    let frozen_at = Instant::now();
    assert_resumes("SIGSTOP", &typists);
    let mut words = finish(typists);
    pair.ada.create(&pair.two, "The frozen node holds no lock.");
    eventually("the other node to notice", || (pair.two.metric("other_nodes") == 0.0).then_some(()));
    thread::sleep(FREEZE.saturating_sub(frozen_at.elapsed()));

    signal("CONT", pair.one.child.id());
    let typists = [("c", &pair.one), ("d", &pair.two)]
        .map(|(name, node)| Typist::start(name, &[&node.url], &artifact, &pair.ada.token));
    assert_resumes("SIGCONT", &typists);
    words.extend(finish(typists));
    assert_holds(&text_at(&mut sleeper, words.len()), &words);
    assert_holds(&pair.ada.join(&pair.two, &artifact).text(), &words);
}

#[test]
fn editing_goes_on_after_postgres_crashes_and_restarts() {
    let Some(mut pair) = pair() else { return };
    let (artifact, typists) = pair.typing();
    let postgres = pair.team.postgres.as_mut().unwrap();
    postgres.stop();
    assert_eq!(http(&pair.one.url, "GET /healthz", &[], b"").status, 503);
    postgres.resume();
    assert_resumes("PostgreSQL's restart", &typists);
    let words = finish(typists);
    let (mut here, mut there) = (pair.ada.join(&pair.one, &artifact), pair.ada.join(&pair.two, &artifact));
    assert_holds(&here.text(), &words);
    there.send(
        json!({ "type": "presence", "revision": there.revision, "cursor": { "anchor": 1, "head": 2 } }),
    );
    here.wait_for(|message| message["cursor"]["head"] == 2);
}

#[test]
fn an_ask_a_cursor_and_ghost_text_cross_between_nodes() {
    let Some(Pair { ada, one, two, team: _team }) = pair() else { return };
    let started = ada.start(&one, "Use Redis.", &[]);
    let artifact = started.field("artifact");
    let (mut near, mut far) = (ada.join(&one, artifact), ada.join(&two, artifact));
    far.wait_for(|message| message["seats"][0]["actor"] == started.0["actor"]);
    far.send(json!({ "type": "presence", "revision": 0, "cursor": { "anchor": 4, "head": 9 } }));
    near.wait_for(|message| message["cursor"] == json!({ "anchor": 4, "head": 9 }));

    let waiter = ada.world.spawn(&["signals"]);
    far.wait_for_listening(true);
    far.ask("q", "Redis", "Something else");
    assert_eq!(waiter.line()["payload"]["id"], "q");
    ada.world
        .verb("respond", json!({ "request": "q", "text": "Done", "replace": "NATS", "mode": "apply" }))
        .json();
    far.wait_for_signal("agent.reply");
    assert_eq!(far.text(), "Use NATS.");

    far.signal("complete.request", json!({ "request": 7, "position": 9 }));
    let ghost = "🙂 longer than one notification. ".repeat(600);
    let asked = ada.world.next_signal();
    let answer = json!({ "request": 7, "revision": asked["revision"], "position": 9, "text": ghost });
    ada.world.verb("complete", answer).json();
    assert_eq!(far.wait_for_signal("complete.suggestion")["payload"]["text"], ghost);

    ada.log_in(&two.url).text();
    let second =
        ["start", "--artifact", artifact, "--server", &two.url, "--handle", "b.collab.json", "--detach"];
    assert_eq!(
        ada.world.run(&second).json()["role"],
        "observer",
        "the primary is present, on the other node"
    );
    ada.world.run(&["stop", "--handle", "b.collab.json"]).json();
    far.forget();
    ada.world.run(&["stop", "--handle", "plan.collab.json"]).json();
    far.wait_for(|message| message["seats"] == json!([]));
}

#[test]
fn a_moved_client_a_revoked_share_and_a_deletion_reach_the_other_node() {
    let Some(Pair { ada, one, two, team }) = pair() else { return };
    let (grace, artifact) = (team.member("grace", &one), &ada.create(&one, "text"));
    ada.share(&one, artifact, "grace", Some("viewer"));
    let mut old = ada.join(&one, artifact);
    let mut moved = Person::join_with(&two.page(artifact, &ada.token), json!({ "client": old.client }));
    assert_eq!(last_word(&mut old), Value::Null);

    let mut guest = grace.join(&two, artifact);
    ada.share(&one, artifact, "grace", None);
    assert_eq!(last_word(&mut guest), "NOT_FOUND");
    one.ask(&ada.token, &format!("DELETE /api/plans/{artifact}"), Value::Null).json();
    assert_eq!(last_word(&mut moved), "NOT_FOUND");
}

#[test]
fn the_poll_finds_an_entry_that_no_node_announced() {
    let Some(Pair { ada, one, two: _two, team }) = pair() else { return };
    let mut person = ada.join(&one, &ada.create(&one, "text"));
    let entry = json!({ "at": 1, "revision": 0, "events": [{ "origin": { "succeeded": "/p/next" } }] });
    let append = format!(
        "INSERT INTO entries SELECT plan, max(position) + 1, 0, NULL, NULL, '{entry}' FROM entries GROUP BY plan"
    );
    team.postgres.as_ref().unwrap().query(&append);
    person.wait_for(|message| message["records"]["plan"]["successor"] == "/p/next");
}

#[test]
fn an_order_given_on_one_node_reaches_a_seat_on_the_other() {
    let Some(Pair { ada, one, two, team: _team }) = pair() else { return };
    let started = ada.start(&one, "text", &["--agent", "Otto"]);
    let mut far = ada.join(&two, started.field("artifact"));
    far.wait_for(|message| message["seats"][0]["actor"] == started.0["actor"]);
    far.signal("order.send", json!({ "id": "o", "text": "tell Otto to add a risk" }));
    assert_eq!(ada.world.next_signal()["payload"]["text"], "add a risk");
}

#[test]
fn a_seat_leaves_a_frozen_node_by_itself_and_its_write_lands_once() {
    let Some(team) = Team::on_postgres() else { return };
    let balancer = Balancer::default();
    let [one, two] = [(); 2].map(|()| team.node_with(&["--public-url", &balancer.url]));
    balancer.send_to(&one);
    let ada = team.member("ada", &one);
    ada.log_in(&balancer.url).text();
    ada.world.write("plan.md", "Use Redis.");
    ada.world.run(&["start", "--file", "plan.md", "--server", &balancer.url, "--detach"]).json();

    signal("STOP", one.child.id());
    balancer.send_to(&two);
    ada.world.edit("apply", "Redis", "Redis or NATS").json();
    signal("CONT", one.child.id());
    eventually("the thawed node to let the seat go", || (one.metric("sockets") == 0.0).then_some(()));
    assert_eq!(ada.world.text(), "Use Redis or NATS.");
}

#[test]
fn a_seat_whose_first_call_comes_late_does_not_unseat_its_successor_on_the_other_node() {
    let Some(Pair { ada, one, two, team: _team }) = pair() else { return };
    let artifact = &ada.create(&one, "text");
    let [mut dead, mut successor] = [&one, &two].map(|node| {
        let request = json!({ "artifact": artifact, "new": false, "handle": "h", "agent": "A" });
        let grant = node.ask(&ada.token, "POST /api/seats", request).json();
        Person::join(&node.page(artifact, grant["token"].as_str().unwrap()))
    });
    let sit = json!({ "sit": { "command": "", "declared": {} } });
    assert_eq!(successor.call(sit.clone())["role"], "primary");
    dead.send(json!({ "type": "call", "seq": 1, "call": sit }));
    assert_eq!(dead.answer_to(1)["code"], "AGENT_DISCONNECTED");
    successor.call(json!("next"));
}

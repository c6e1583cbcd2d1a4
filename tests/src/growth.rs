//! Work that piles up on one plan, and the bytes that it costs. Tests and the benchmark share it.

use serde_json::{Value, json};

use crate::{Person, World, http, range_of};

/// Enough for a lock, a run or a suggestion on each line. Every count gets the same plan.
const LINES: usize = 2_000;

pub struct Workload {
    pub name: &'static str,
    /// It is run this many times, and ten times as many.
    pub count: usize,
    pub run: fn(&mut Scene, usize),
}

pub const REPLIES: Workload = Workload { name: "Replies to a comment", count: 100, run: replies };
pub const LOCKS: Workload = Workload { name: "Locks", count: 100, run: locks };
pub const RUNS: Workload = Workload { name: "Unreviewed runs", count: 200, run: runs };
pub const REJECTIONS: Workload = Workload { name: "Rejections, one by one", count: 200, run: rejections };
pub const PASTED_MARKS: Workload = Workload { name: "Pasted marks", count: 2_000, run: pasted_marks };

/// A plan in a world of its own. The agent is on a socket too, since a process for each verb would be slow.
pub struct Scene {
    pub person: Person,
    pub agent: Person,
    pub world: World,
}

#[derive(Debug)]
pub struct Bytes {
    /// In the plan's log.
    pub stored: usize,
    /// To the person.
    pub sent: usize,
}

/// The size of the logs of all plans.
pub fn stored_bytes(world: &World) -> usize {
    let store = rusqlite::Connection::open(world.home.join("plans.sqlite")).unwrap();
    let query = "SELECT sum(length(CAST(entry AS BLOB))) FROM entries";
    store.query_row(query, [], |row| row.get::<_, i64>(0)).unwrap() as usize
}

fn step(number: usize) -> String {
    format!("s{number:04}")
}

impl Default for Scene {
    fn default() -> Self {
        let world = World::default();
        let lines: String = (0..LINES).map(|number| format!("- {}\n", step(number))).collect();
        let captured = world.capture(&format!("# Plan\n\n{lines}"));
        let (url, artifact) = (captured.field("url"), captured.field("artifact"));
        let bearer = format!("Bearer {}", json!(world.channel())["token"].as_str().unwrap());
        let headers = [("Authorization", bearer.as_str()), ("Content-Type", "application/json")];
        let seat = json!({ "artifact": artifact, "new": false, "handle": "h", "agent": "Otto" });
        let grant = http(url, "POST /api/seats", &headers, seat.to_string().as_bytes()).json();
        let page = url.split('#').next().unwrap();
        let mut agent = Person::join(&format!("{page}#token={}", grant["token"].as_str().unwrap()));
        agent.call(json!({ "sit": { "command": "", "declared": {} } }));
        Self { person: captured.person(), agent, world }
    }
}

impl Scene {
    /// What some work adds.
    pub fn bytes_of(&mut self, work: impl FnOnce(&mut Self)) -> Bytes {
        let before = self.bytes();
        work(self);
        let after = self.bytes();
        Bytes { stored: after.stored - before.stored, sent: after.sent - before.sent }
    }

    fn bytes(&mut self) -> Bytes {
        self.catch_up();
        Bytes { stored: stored_bytes(&self.world), sent: self.person.received_bytes }
    }

    /// What a page is sent on joining now.
    pub fn join_bytes(&self) -> usize {
        let mut page = Person::join(&self.person.url);
        page.wait_for_type("records");
        page.received_bytes
    }

    /// Asks a question, which the agent takes and answers. Gives its signal.
    pub fn converse(&mut self, number: usize, thread: Option<usize>) -> Value {
        let text = "Why this order, and what happens if the second step fails halfway through?";
        self.person
            .signal("ask.request", json!({ "id": number, "intent": "chat", "text": text, "thread": thread }));
        let mut waiting = self.agent.call(json!("next"))["signal"].take();
        self.agent.call(json!({ "printed": waiting[1] }));
        let answer = json!({ "request": number, "text": "Each step can be repeated, so it starts again." });
        self.agent.call(json!({ "respond": [answer, null] }));
        self.catch_up();
        waiting[0].take()
    }

    /// A client that does not read would be dropped.
    fn catch_up(&mut self) {
        for client in [&mut self.person, &mut self.agent] {
            client.sync();
            client.forget();
        }
    }

    fn repeat(&mut self, count: usize, mut action: impl FnMut(&mut Self, usize)) {
        for number in 0..count {
            action(self, number);
            self.catch_up();
        }
    }

    /// With `suggest` or `apply`.
    fn rewrite_step(&mut self, verb: &str, number: usize) -> Value {
        self.agent.call(json!({ verb: { "edits": [{ "quote": step(number), "text": "done" }] } }))
    }
}

fn replies(scene: &mut Scene, count: usize) {
    scene.person.signal("comment.add", json!({ "id": "c", "range": [0, 6], "text": "Why?" }));
    scene.repeat(count, |scene, _| {
        scene.person.signal("comment.reply", json!({ "id": "c", "text": "And one more thought on this." }));
    });
}

fn locks(scene: &mut Scene, count: usize) {
    let text = scene.person.text();
    scene.repeat(count, |scene, number| {
        let lock = json!({ "id": format!("L{number}"), "range": range_of(&text, &step(number)) });
        scene.person.signal("lock.add", lock);
    });
}

fn runs(scene: &mut Scene, count: usize) {
    scene.repeat(count, |scene, number| drop(scene.rewrite_step("apply", number)));
}

/// All are pending before the first is rejected.
fn rejections(scene: &mut Scene, count: usize) {
    let mut ids = Vec::new();
    scene.repeat(count, |scene, number| ids.push(scene.rewrite_step("suggest", number)["ids"][0].take()));
    scene.repeat(count, |scene, number| {
        scene.person.signal("suggestion.reject", json!({ "id": ids[number], "reason": "Not yet" }));
    });
}

/// Copies of a pending suggestion's markup arrive in one paste, and go when it is rejected.
fn pasted_marks(scene: &mut Scene, count: usize) {
    let id = scene.rewrite_step("suggest", 0)["ids"][0].take();
    let text = scene.person.text();
    let mark = text.lines().find(|line| line.contains("{~~")).unwrap();
    let end = scene.person.known_len();
    scene.person.edit([end, end], &format!("{mark}\n").repeat(count));
    scene.person.signal("suggestion.reject", json!({ "id": id }));
    assert!(!scene.person.text().contains("{~~"));
}

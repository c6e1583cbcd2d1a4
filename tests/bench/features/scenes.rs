//! One round of each feature. A scene checks its effect, and leaves nothing pending.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use planseat_tests::{Person, http, range_of};
use serde_json::{Value, json};

use super::stage::{AGENT, LAST_HEADING, Stage, UNTIMED, word_at};
use crate::plans::rewritten;

pub type Scene = fn(&mut Stage);

/// Those that look back come first, and those that bury the typed history last.
pub const SCENES: [(&str, Scene); 13] = [
    ("read", read),
    ("history", history),
    ("oldest", undo_oldest),
    ("start", start),
    ("suggest", suggest),
    ("apply", apply),
    ("requests", requests),
    ("typing", while_typing),
    ("review", review),
    ("approve", approve),
    ("versions", versions),
    ("rewrite", rewrite),
    ("records", many_records),
];

pub const READ: &str = "read";
pub const SUGGEST: &str = "suggest, quote";
pub const RESPOND: &str = "respond, replace";
pub const START: &str = "start, channel up";
pub const COLD_START: &str = "start, no channel";
pub const APPLY_FEW: &str = "apply, ten words changed";
pub const APPLY_ALL: &str = "apply, all rewritten";

const ACCEPT: &str = "suggestion.accept";
const REJECT: &str = "suggestion.reject";
const RECORDS: usize = 200;

fn quoted(old: &str, new: &str) -> Value {
    json!({ "edits": [{ "quote": old, "text": new }] })
}

fn press_key(person: &mut Person) {
    person.edit([person.known_len() - 1; 2], "x");
}

fn join(person: &mut Person) -> Value {
    person.records()
}

fn read(stage: &mut Stage) {
    let revision = stage.person.revision;
    stage.person("type a key", press_key);
    let text = stage.person.text();
    assert!(stage.agent(READ, "read", json!({}))["content"] == text);
    let section = stage.agent("read --section", "read", json!({ "section": LAST_HEADING }));
    assert!(section["content"].as_str().unwrap().starts_with("## Last"));
    assert_ne!(stage.agent("read --since, a key ago", "read", json!({ "since": revision }))["diff"], "");
    assert!(stage.printed("export", "export", json!({})) == text);
    assert!(stage.printed("show", "show", json!({ "artifact": stage.artifact })) == text);
}

fn history(stage: &mut Stage) {
    let id = stage.artifact.clone();
    assert_ne!(stage.agent("read --since 0", "read", json!({ "since": 0 }))["diff"], "");
    assert!(
        stage.printed("show v1", "show", json!({ "artifact": id, "version": "v1" })).contains("spot10v0")
    );
    let halfway = format!("r{}", stage.person.revision / 2);
    stage.printed("show, halfway through the history", "show", json!({ "artifact": id, "version": halfway }));
    let diff =
        stage.printed("diff v1 current", "diff", json!({ "artifact": id, "from": "v1", "to": "current" }));
    assert!(diff.contains("spot10v1"));
    stage.printed("revise, the whole history", "revise", json!({ "artifact": id }));
    let changes = stage.person("changes since v1", |person| {
        let bearer = format!("Bearer {}", person.url.split_once("#token=").unwrap().1);
        let request = format!("GET /api/plans/{id}/changes?from=v1&to=current");
        http(&person.url, &request, &[("Authorization", &bearer)], b"")
    });
    assert!(changes.json()["changes"][0].is_object());
    let records = stage.person("join, with authorship and versions", join);
    assert!(records["authorship"][1].is_array() && records["versions"][1].is_object());
}

fn undo_oldest(stage: &mut Stage) {
    let Some(run) = stage.old_runs.pop() else { return };
    let undone = |stage: &mut Stage| stage.person.text().matches("v0)").count();
    let before = undone(stage);
    stage.signal("undo the oldest run", "run.undo", json!({ "run": run }));
    assert_eq!(undone(stage), before + 1);
}

fn start(stage: &mut Stage) {
    stage.agent(UNTIMED, "stop", json!({}));
    stage.sit(START);
    stage.agent(UNTIMED, "stop", json!({}));
    stage.world.run(&["serve", "--stop"]).json();
    stage.person = Person::join(&stage.sit(COLD_START));
}

fn suggest(stage: &mut Stage) {
    let text = stage.person.text();
    let (old, new) = stage.change(&text, 5);
    let strict = |stage: &Stage| json!({ "revision": stage.person.revision, "range": range_of(&text, &old), "text": new });
    stage.agent("suggest, strict", "suggest", strict(stage));
    stage.settle("reject", REJECT);

    let mut behind = strict(stage);
    behind["rebase"] = json!(true);
    (0..20).for_each(|_| press_key(&mut stage.person));
    stage.agent("suggest, rebased over 20 keys", "suggest", behind);
    stage.settle("reject", REJECT);

    stage.agent(SUGGEST, "suggest", quoted(&old, &new));
    stage.settle("accept", ACCEPT);
    let text = stage.person.text();
    assert_eq!(word_at(&text, 5), new);

    let document = stage.ten_words_changed(&text);
    let whole = json!({ "revision": stage.person.revision, "document": document });
    stage.agent("suggest, document with ten words changed", "suggest", whole);
    stage.settle("accept ten", ACCEPT);
    stage.assert_text(&document);
}

fn apply_and_undo(stage: &mut Stage, [applying, undoing]: [&'static str; 2], text: &str, changed: &str) {
    let applied =
        stage.agent(applying, "apply", json!({ "revision": stage.person.revision, "text": changed }));
    stage.assert_text(changed);
    stage.signal(undoing, "run.undo", json!({ "run": applied["run"] }));
    stage.assert_text(text);
}

fn apply(stage: &mut Stage) {
    let text = stage.person.text();
    let (old, new) = stage.change(&text, 5);
    stage.agent("apply, quote", "apply", quoted(&old, &new));
    let text = stage.person.text();
    assert_eq!(word_at(&text, 5), new);
    let changed = stage.ten_words_changed(&text);
    apply_and_undo(stage, [APPLY_FEW, "undo ten words"], &text, &changed);
}

fn rewrite(stage: &mut Stage) {
    let text = stage.person.text();
    apply_and_undo(stage, [APPLY_ALL, "undo the rewrite"], &text, &rewritten(&text));
}

fn requests(stage: &mut Stage) {
    let text = stage.person.text();
    let (old, new) = stage.change(&text, 5);
    let request = stage.ask(&old);
    stage.agent("note", "note", json!({ "text": "Reading" }));
    stage.agent(RESPOND, "respond", json!({ "request": request, "text": "Done", "replace": new }));
    stage.settle(UNTIMED, ACCEPT);

    let request = stage.ask(&new);
    let candidate = stage.agent("draft", "draft", json!({}))["candidate"].take();
    let path = stage.world.folder.join(candidate.as_str().unwrap());
    let changed = stage.ten_words_changed(&fs::read_to_string(&path).unwrap());
    fs::write(path, &changed).unwrap();
    let response = json!({ "request": request, "text": "Done", "candidate": candidate });
    stage.agent("respond, candidate with ten words changed", "respond", response);
    stage.settle(UNTIMED, ACCEPT);
    stage.assert_text(&changed);

    let pushed = stage.agent("push", "push", json!({ "about": "One more thing" }));
    stage.agent(
        "respond, words only",
        "respond",
        json!({ "request": pushed["request"], "text": "Never mind" }),
    );
}

/// Each form of write that promises to land, while keys come as fast as they are acknowledged.
fn while_typing(stage: &mut Stage) {
    let (mut typist, done) = (Person::join(&stage.person.url), AtomicBool::new(false));
    let text = stage.person.text();
    let [ranged, applied, rewritten, quote, asked] = [1, 3, 5, 7, 9].map(|spot| stage.change(&text, spot));
    let (request, revision) = (stage.ask(&asked.0), stage.person.revision);
    let with = |(old, new): &(String, String)| text.replacen(old, new, 1);
    let writes = [
        (
            "suggest",
            json!({ "revision": revision, "range": range_of(&text, &ranged.0), "text": ranged.1, "rebase": true }),
        ),
        ("apply", json!({ "revision": revision, "text": with(&applied), "rebase": true })),
        ("suggest", json!({ "revision": revision, "document": with(&rewritten), "rebase": true })),
        ("apply", quoted(&quote.0, &quote.1)),
        ("respond", json!({ "request": request, "text": "Done", "replace": asked.1 })),
    ];
    press_key(&mut typist);
    let landed = thread::scope(|scope| {
        scope.spawn(|| {
            // Bounded, so that a failure below cannot leave it typing.
            for _ in (0..2_000).take_while(|_| !done.load(Ordering::Relaxed)) {
                press_key(&mut typist);
                typist.edit([typist.known_len() - 2, typist.known_len() - 1], "");
                typist.forget();
            }
        });
        let landed = writes.map(|(tool, fields)| stage.attempt(tool, &fields));
        done.store(true, Ordering::Relaxed);
        landed
    });
    stage.settle(UNTIMED, ACCEPT);
    let text = stage.person.text();
    for (answer, (_, new)) in landed.iter().zip([ranged, applied, rewritten, quote, asked]) {
        stage.samples.landed.push(answer.is_ok() && text.contains(&new));
    }
}

fn review(stage: &mut Stage) {
    let (text, id) = (stage.person.text(), stage.label());
    let range = range_of(&text, word_at(&text, 5));
    stage.signal("comment", "comment.add", json!({ "id": id, "range": range, "text": "Why?" }));
    stage.signal("lock", "lock.add", json!({ "id": id, "range": range }));
    stage.signal("submit a review", "review.submit", json!({}));
    let request =
        stage.agent("signals, with a review", "signals", json!({ "timeout": 30 }))["payload"]["id"].take();
    assert!(stage.printed("revise", "revise", json!({ "artifact": stage.artifact })).contains("Why?"));
    let own =
        stage.agent("comment, quote", "comment", json!({ "quote": word_at(&text, 2), "text": "Unsure" }));
    stage.agent(UNTIMED, "respond", json!({ "request": request, "text": "Because" }));
    stage.signal("unlock", "lock.remove", json!({ "id": id }));
    for id in [&json!(id), &own["id"]] {
        stage.signal("resolve a comment", "comment.resolve", json!({ "id": id }));
    }
}

fn approve(stage: &mut Stage) {
    for run in
        stage.person.records()["runs"].as_array().unwrap().iter().filter(|run| run["reviewed"] == false)
    {
        stage.signal(
            "mark a run reviewed",
            "run.reviewed",
            json!({ "run": run["run"], "number": run["number"] }),
        );
    }
    // So that the approval makes a version.
    stage.person(UNTIMED, press_key);
    let revision = json!({ "revision": stage.person.revision });
    stage.signal("approve", "plan.approved", revision.clone());
    stage.signal("reopen", "plan.reopened", revision);
}

fn versions(stage: &mut Stage) {
    let (text, id) = (stage.person.text(), stage.artifact.clone());
    let changed = stage.ten_words_changed(&text);
    stage.world.write("next.md", &changed);
    let parent = format!("r{}", stage.person.revision);
    let capture = json!({ "file": "next.md", "artifact": id, "parent": parent, "agent": AGENT });
    let version = stage.agent("capture, ten words changed", "capture", capture)["version"].take();
    let diff =
        stage.printed("diff prev latest", "diff", json!({ "artifact": id, "from": "prev", "to": "latest" }));
    assert!(diff.contains(word_at(&changed, 5)));
    stage.signal("restore v1", "version.restore", json!({ "version": "v1" }));
    assert_eq!(word_at(&stage.person.text(), 5), "spot5v0");
    stage.signal(UNTIMED, "version.restore", json!({ "version": version }));
    stage.assert_text(&changed);
}

fn many_records(stage: &mut Stage) {
    let text = stage.person.text();
    let items: String = (0..RECORDS).map(|item| format!("\nItem {item} is old{item}q for now.\n")).collect();
    let end = stage.person.known_len();
    stage.person.edit([end; 2], &items);
    let edits: Vec<Value> =
        (0..RECORDS).map(|item| json!({ "quote": format!("old{item}q"), "text": "new" })).collect();
    let comments: Vec<usize> = (0..RECORDS).map(|_| stage.label()).collect();
    for (nth, id) in comments.iter().enumerate() {
        let from = nth * end / RECORDS;
        stage.person.signal("comment.add", json!({ "id": id, "range": [from, from + 5], "text": "Why?" }));
    }
    stage.agent("suggest, 200 quotes", "suggest", json!({ "edits": edits }));
    let records = stage.person("join, 200 suggestions and 200 comments", join);
    assert!(records["suggestions"][RECORDS - 1].is_object() && records["comments"][RECORDS - 1].is_object());
    stage.person("type a key among them", |person| person.edit([end; 2], "x"));
    stage.agent("read with them", "read", json!({}));
    stage.settle("accept 200", ACCEPT);
    comments.iter().for_each(|id| drop(stage.person.signal("comment.delete", json!({ "id": id }))));
    stage.person.edit([end, stage.person.known_len()], "");
    stage.assert_text(&text);
}

//! The code in the page, and what the agent hears of wrong references.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{fs, os::unix::fs::symlink};

use planseat_tests::{Person, Started, Team, World, eventually, range_of};
use serde_json::{Value, json};

const PLAN: &str =
    "# Retries\n\nToday `src/send.rs:2` drops a failure.\n\nModify the existing `src/queue.rs` to keep it.\n";
const SOURCE: &str = "fn deliver() {\r\n    warn!(\"needle\");\r\n}\r\n";
const START: [&str; 4] = ["start", "--file", "docs/plan.md", "--sync"];

fn fill(world: &World) {
    world.write("docs/plan.md", PLAN);
    world.write("src/send.rs", SOURCE);
    world.write(".gitignore", ".env\nbuild/\n");
    world.shell("git init -qb main && git add .", "").text();
}

fn repository() -> World {
    let world = World::default();
    fill(&world);
    world
}

fn seat_of(person: &Person) -> Value {
    person.seat_where(|seat| seat["code"].is_object())
}

#[track_caller]
fn ask(person: &mut Person, query: Value) -> Value {
    person.signal("code.request", json!({ "id": "a", "seat": seat_of(person)["actor"], "query": query }));
    person.wait_for_signal("code.answer")["payload"]["result"].take()
}

fn reference(person: &mut Person, text: &str) -> Value {
    let all = ask(person, json!({ "what": "references" }))["references"].take();
    all.as_array().unwrap().iter().find(|it| it["text"] == text).unwrap_or_else(|| panic!("{all}")).clone()
}

fn problems(result: &Value) -> Vec<&str> {
    result["problems"].as_array().into_iter().flatten().map(|it| it["text"].as_str().unwrap()).collect()
}

fn store_holds(world: &World, words: &str) -> bool {
    let files = fs::read_dir(&world.home).unwrap().flatten().filter_map(|entry| fs::read(entry.path()).ok());
    files.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains(words))
}

#[test]
fn references_follow_the_plan_its_suggestions_and_the_code() {
    let world = repository();
    let mut person = Started(world.run(&START).json()).person();
    assert_eq!(reference(&mut person, "src/queue.rs")["is_wrong"], true);
    world.edit("suggest", "Retries", "Retries in `src/send.rs` 🙂").json();
    let text = person.text();
    for name in ["src/send.rs", "src/send.rs:2"] {
        let found = reference(&mut person, name);
        assert_eq!((&found["status"], &found["range"]), (&json!("found"), &json!(range_of(&text, name))));
    }

    let before = seat_of(&person)["code"]["changes"].take();
    world.write("src/queue.rs", "");
    person.seat_where(|seat| seat["code"]["changes"].as_u64() > before.as_u64());
    assert_eq!(reference(&mut person, "src/queue.rs")["status"], "found");
    world.write("src/send.rs", "");
    eventually("a stale line", || {
        (reference(&mut person, "src/send.rs:2")["status"] == "stale").then_some(())
    });
    for right in [true, false] {
        person.signal("reference.confirm", json!({ "text": "src/send.rs:2", "right": right }));
        assert_eq!(reference(&mut person, "src/send.rs:2")["is_wrong"], !right);
    }
}

#[test]
fn the_agent_hears_of_each_wrong_reference_once() {
    let world = repository();
    let started = Started(world.run(&START).json());
    assert_eq!(problems(&started.0), ["src/queue.rs"]);
    assert!(problems(&world.run(&START).json()).is_empty());
    let mut person = started.person();
    for id in ["a", "b", "c"] {
        person.assign(id, "Go on");
    }
    world.edit("suggest", "Today", "One.\n\nTwo 🙂.\n\nToday").json();
    world.edit("suggest", "keep it", "keep `src/send.rs:98`").json();
    let edits = json!([{ "quote": "drops a failure", "text": "drops a failure, as `src/send.rs:99` does" }]);
    let result = world.verb("respond", json!({ "request": "a", "text": "Done", "edits": edits })).json();
    assert_eq!(problems(&result), ["src/send.rs:99", "src/send.rs:98"]);
    let suggested = &result["problems"][1];
    assert_eq!([&result["problems"][0]["line"], &suggested["line"]], [3, 5]);
    assert!(
        suggested["suggestion"].is_string() && suggested["cause"].to_string().contains("pending suggestion")
    );
    let respond = |id: &str| world.verb("respond", json!({ "request": id, "text": "Done" })).json();
    assert!(problems(&respond("b")).is_empty());
    world.write("docs/plan.md", format!("{PLAN}\nSee `src/send.rs:70-80`.\n"));
    assert_eq!(problems(&respond("c")), ["src/send.rs:70-80"]);
}

#[test]
fn an_approved_plan_raises_no_alarms_about_what_the_work_changes() {
    let world = repository();
    world.write("docs/plan.md", PLAN.replace(":2", ":20"));
    world.write("src/send.rs", SOURCE.repeat(10));
    world.write("src/queue.rs", SOURCE);
    let mut person = Started(world.run(&START).json()).person();
    person.approve();
    world.shell("rm src/queue.rs; echo > src/send.rs", "").text();
    assert!(problems(&world.run(&START).json()).is_empty());
    let looks = |person: &mut Person| {
        ["src/send.rs:20", "src/queue.rs"]
            .map(|text| reference(person, text))
            .map(|it| json!([it["status"], it["is_wrong"]]))
    };
    eventually("the new listing", || {
        (looks(&mut person) == [json!(["found", false]), json!(["unknown", false])]).then_some(())
    });
    person.signal("plan.reopened", json!({}));
    assert_eq!(looks(&mut person), [json!(["stale", true]), json!(["missing", true])]);
}

#[test]
fn one_with_no_seat_hears_of_wrong_references_too_and_gets_the_lines_of_a_comment() {
    let world = repository();
    let capture =
        |flags: &[&str]| world.run(&[&["capture", "--file", "docs/plan.md"], flags].concat()).json();
    let first = Started(capture(&[]));
    assert_eq!(problems(&first.0), ["src/queue.rs"]);
    let artifact = first.field("artifact");
    world.write("docs/plan.md", format!("{PLAN}\nSee `src/send.rs:70`.\n"));
    assert_eq!(problems(&capture(&["--artifact", artifact])), ["src/send.rs:70"]);

    let mut person = first.person();
    let code = json!({ "path": "src/send.rs", "lines": [2, 2] });
    person.signal("comment.add", json!({ "id": "c", "code": code, "text": "Why only a warning?" }));
    person.signal("review.submit", json!({}));
    assert!(
        world
            .run(&["revise", artifact])
            .text()
            .contains("line 2 of src/send.rs\n  |     warn!(\"needle\");\n")
    );
    let respond = json!({ "request": "review-1", "text": "See", "edits": [{ "quote": "keep it", "text": "keep `src/send.rs:50`" }] });
    assert_eq!(
        problems(&world.verb(&format!("respond --artifact {artifact}"), respond).json()),
        ["src/send.rs:50"]
    );
}

#[test]
fn the_agent_gets_the_lines_that_were_asked_about_and_the_store_gets_no_code() {
    let world = repository();
    world.write(".env", "KEY=hidden");
    let mut person = Started(world.run(&START).json()).person();
    let file = ask(&mut person, json!({ "what": "file", "path": "src/send.rs", "lines": [2, 9] }));
    assert_eq!((&file["text"], &file["line_count"]), (&json!("    warn!(\"needle\");\n}"), &json!(3)));
    let place = |path: &str| json!({ "path": path, "lines": [1, 2] });
    person.signal(
        "ask.request",
        json!({ "id": "q", "intent": "chat", "code": place("src/send.rs"), "text": "Why?" }),
    );
    let lines = "fn deliver() {\n    warn!(\"needle\");";
    assert_eq!(
        world.next_signal()["payload"]["code"],
        json!({ "path": "src/send.rs", "lines": [1, 2], "text": lines })
    );
    for (id, path) in [("c1", "src/send.rs"), ("c2", ".env")] {
        person.signal("comment.add", json!({ "id": id, "code": place(path), "text": "Look" }));
    }
    person.signal("review.submit", json!({}));
    let comments = world.next_signal()["payload"]["comments"].take();
    assert_eq!((&comments[0]["code"]["text"], &comments[1]["code"]), (&json!(lines), &place(".env")));
    assert!(store_holds(&world, "drops a failure") && !store_holds(&world, "needle"));
    let backwards = json!({ "id": "c3", "code": { "path": "a", "lines": [3, 2] }, "text": "Look" });
    assert_eq!(person.try_signal("comment.add", backwards)["code"], "INVALID_INPUT");
}

#[test]
fn a_comment_follows_its_lines_or_says_that_they_have_changed() {
    let world = repository();
    let mut person = Started(world.run(&START).json()).person();
    for (id, lines) in [("moved", [1, 1]), ("edited", [2, 3])] {
        let place = json!({ "path": "src/send.rs", "lines": lines });
        let code = ask(&mut person, json!({ "what": "place", "place": place }))["place"].take();
        person.signal("comment.add", json!({ "id": id, "code": code, "text": "Look" }));
    }
    world.write("src/send.rs", "mod send {\n  // Once.\n  fn deliver() {\n    retry();\n  }\n}\n");
    person.signal("review.submit", json!({}));
    let review = world.next_signal()["payload"].take();
    let [moved, edited] = [0, 1].map(|at| &review["comments"][at]["code"]);
    assert_eq!(moved, &json!({ "path": "src/send.rs", "lines": [3, 3], "text": "  fn deliver() {" }));
    assert_eq!((&edited["lines"], &edited["changed"]), (&json!([2, 3]), &json!(true)));
    let text = review["text"].as_str().unwrap();
    assert!(text.contains("[moved] line 3 of") && text.contains("has changed since"), "{text}");
}

#[test]
fn a_page_hears_when_a_missing_file_comes_however_the_plan_spells_it() {
    let world = repository();
    world.write("docs/plan.md", "See `send.rs:2` and `src/queue.rs:1`.\n");
    let mut person = Started(world.run(&START).json()).person();
    for (text, command, status) in [
        ("src/queue.rs:1", "echo a > src/queue.rs", "found"),
        ("send.rs:2", "mv src/send.rs away", "missing"),
        ("send.rs:2", "mv away src/send.rs", "found"),
    ] {
        // The second answer comes after the watch for the first is set.
        assert_ne!([(); 2].map(|()| reference(&mut person, text))[1]["status"], status);
        let before = seat_of(&person)["code"]["changes"].take();
        world.shell(command, "").text();
        person.seat_where(|seat| seat["code"]["changes"].as_u64() > before.as_u64());
        eventually(status, || (reference(&mut person, text)["status"] == status).then_some(()));
    }
    world.write("src/fresh.rs", "");
    let reply = ask(&mut person, json!({ "what": "texts", "texts": ["I made `src/fresh.rs`."] }));
    assert_eq!(reply["references"][0][0]["status"], "found");
}

#[test]
fn which_paths_a_page_may_read() {
    let world = repository();
    let secret = "GIF89a secret";
    for path in [".env", "build/out.gif", "../outside.gif", ".git/notes.md"] {
        world.write(path, secret);
    }
    for (link, target) in
        [("env", "../.env"), ("out", "../../outside.gif"), ("git", "../.git"), ("inside", "send.rs")]
    {
        symlink(target, world.folder.join("src").join(link)).unwrap();
    }
    world.write("docs/a b.gif", "GIF89a");
    world.write("src/data.bin", b"\0\x01");
    world.write("src/huge.txt", "a line\n".repeat(200_000));
    world.shell("mkfifo src/pipe", "").text();
    let mut person = Started(world.run(&["docs/plan.md", "--json"]).json()).person();
    let outside = world.folder.with_file_name("outside.gif");
    for path in [
        ".env",
        "./.env",
        "src/../.env",
        "src/env",
        "build/out.gif",
        "build",
        ".git/notes.md",
        ".git",
        "src/git/notes.md",
        "../outside.gif",
        "src/out",
        outside.to_str().unwrap(),
        "%2e%2e/%2e%2e/outside.gif",
        "src/pipe",
        "gone.rs",
    ] {
        for (what, from) in [
            ("file", None),
            ("file", Some("")),
            ("file", Some("../x")),
            ("image", None),
            ("image", Some("x")),
            ("open", None),
        ] {
            let result = ask(&mut person, json!({ "what": what, "path": path, "from": from }));
            assert!(
                result["what"] == "notice" && !result.to_string().contains("secret"),
                "{what} {path}: {result}"
            );
        }
    }
    for (query, field, expected) in [
        (json!({ "what": "file", "path": "src/inside" }), "path", json!("src/send.rs")),
        (json!({ "what": "file", "path": "../src/send.rs#L2", "from": "" }), "path", json!("src/send.rs")),
        (
            json!({ "what": "file", "path": "/src/send.rs", "from": "docs/x.md" }),
            "path",
            json!("src/send.rs"),
        ),
        (json!({ "what": "image", "path": "a%20b.gif", "from": "" }), "media_type", json!("image/gif")),
        (json!({ "what": "file", "path": "." }), "entries", json!([".gitignore", "docs/", "src/"])),
        (json!({ "what": "file", "path": "src/*.rs" }), "entries", json!(["src/send.rs"])),
        (json!({ "what": "file", "path": "src/data.bin" }), "text", json!("src/data.bin is a binary file.")),
        (
            json!({ "what": "file", "path": "src/huge.txt" }),
            "text",
            json!("src/huge.txt is too large to show: 1.4 MB."),
        ),
        (json!({ "what": "file", "path": "src/huge.txt", "lines": [7, 7] }), "text", json!("a line")),
        (json!({ "what": "paths", "typed": "out.gif" }), "paths", json!([])),
    ] {
        assert_eq!(ask(&mut person, query.clone())[field], expected, "{query}");
    }
    world.write("docs/tasks.md", "# Tasks\n");
    let page = ask(&mut person, json!({ "what": "open", "path": "docs/tasks.md" }))["page"].take();
    assert!(world.run(&["docs/tasks.md"]).text().trim().ends_with(page.as_str().unwrap()));
}

#[test]
fn a_folder_that_is_no_repository_or_is_the_users_home_shows_no_code() {
    for init in ["true", "git init -q .."] {
        let world = World::default();
        world.write("../user/.ssh/key", "secret");
        world.write("plan.md", PLAN);
        world.shell(init, "").text();
        let started = Started(world.run(&["start", "--file", "plan.md", "--sync"]).json());
        assert!(problems(&started.0).is_empty());
        assert!(started.person().seat_where(|seat| seat["hosting"].is_object())["code"].is_null());
    }
}

#[test]
fn on_a_team_server_only_people_whom_the_seat_serves_see_code() {
    let team = Team::on_sqlite();
    let node = team.node();
    let [ada, grace, kim] = ["ada", "grace", "kim"].map(|name| team.member(name, &node));
    fill(&ada.world);
    let started =
        Started(ada.world.run(&[&START[..], &["--server", &node.url, "--allow", "kim"]].concat()).json());
    let artifact = started.field("artifact");
    ada.share(&node, artifact, "grace", Some("editor"));
    ada.share(&node, artifact, "kim", Some("viewer"));
    let [mut owner, mut editor, mut allowed] =
        [&ada, &grace, &kim].map(|member| member.join(&node, artifact));
    let file = json!({ "what": "file", "path": "src/send.rs" });
    assert_eq!(
        [ask(&mut owner, file.clone()), ask(&mut allowed, file.clone())]
            .map(|mut it| it["line_count"].take()),
        [3, 3]
    );
    let request = |query: Value| json!({ "id": "a", "seat": started.field("actor"), "query": query });
    assert_eq!(editor.try_signal("code.request", request(file))["code"], "FORBIDDEN");
    let open = request(json!({ "what": "open", "path": "docs/plan.md" }));
    assert_eq!(allowed.try_signal("code.request", open)["code"], "FORBIDDEN");
    let about = |about: Value| request(json!({ "what": "work", "about": about }));
    assert_eq!(editor.try_signal("code.request", about(json!({ "ask": "changes" })))["code"], "FORBIDDEN");
    for choice in [json!({ "ask": "trees" }), json!({ "ask": "compare", "tree": "/", "base": "approval" })] {
        assert_eq!(allowed.try_signal("code.request", about(choice))["code"], "FORBIDDEN");
    }
    let heard = json!(editor.sync()).to_string();
    assert!(!heard.contains("needle") && !heard.contains("\"root\""), "{heard}");
}

#[test]
fn a_replaced_url_opens_nothing_also_after_a_restart() {
    let world = repository();
    let old = Started(world.run(&START).json());
    let mut person = old.person();
    let new = Started(world.run(&["docs/plan.md", "--new-url", "--json"]).json());
    assert_eq!(person.wait_for_type("error")["code"], "UNAUTHORIZED");
    assert_eq!(world.run(&START).json()["url"], new.field("url"));
    world.kill_channel();
    assert_eq!(world.run(&["docs/plan.md"]).text().trim(), new.field("url"));
    let mut holder = Person::connect(old.field("url"));
    holder.send_join(json!({}));
    assert_eq!(holder.wait_for_type("error")["code"], "UNAUTHORIZED");
    assert_eq!(new.person().text(), PLAN);
}

#[test]
fn its_fix_of_a_wrong_reference_is_not_sent_back_to_it() {
    let world = repository();
    let mut person = Started(world.run(&START).json()).person();
    let fixed = PLAN.replace("src/queue.rs", "src/send.rs");
    for (id, text, is_sent) in [("a", fixed.clone(), false), ("b", format!("{fixed}\nMine.\n"), true)] {
        world.write("docs/plan.md", text);
        world.run(&["export"]);
        person.assign(id, "Go on");
        assert_eq!(world.run(&["signals", "--now"]).json().get("since").is_some(), is_sent);
        world.verb("respond", json!({ "request": id, "text": "Done" })).json();
    }
}

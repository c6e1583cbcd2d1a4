//! What either store must do, and moving between the two.

use std::{fs, os::unix::fs::PermissionsExt};

use planseat_tests::{Person, Team, World, eventually, http};
use serde_json::{Value, json};

use crate::{last_word, refusal_of_join};

on_both_stores!(
    a_long_history_survives_a_crash_and_a_repeat_has_no_second_effect,
    plans_are_found_by_path_and_prefix_and_deleted_whole,
    a_backup_taken_while_serving_restores_plans_accounts_and_shares,
    a_store_from_a_newer_version_is_refused_untouched,
);

const SVG: &str = "<svg xmlns='http://www.w3.org/2000/svg'/>";

/// The one value that a query gives, read behind the server's back.
fn query(team: &Team, sql: &str) -> String {
    match &team.postgres {
        Some(postgres) => postgres.query(sql),
        None => rusqlite::Connection::open(team.world.home.join("plans.sqlite"))
            .and_then(|store| store.query_one(sql, [], |row| row.get::<_, i64>(0)))
            .unwrap()
            .to_string(),
    }
}

fn a_long_history_survives_a_crash_and_a_repeat_has_no_second_effect(team: Team) {
    let node = team.node();
    let ada = team.member("ada", &node);
    let artifact = &ada.create(&node, "é🙂\u{1}");
    let (mut writer, mut absent) = (ada.join(&node, artifact), ada.join(&node, artifact));
    let first = writer.send_edit([1, 1], "first");
    let ack = writer.answer_to(1);
    // More than memory keeps, and enough for a checkpoint.
    for count in 0..400 {
        writer.edit([0, writer.known_len() - 3], &format!("{count:>800}"));
    }
    eventually("a checkpoint", || (query(&team, "SELECT count(*) FROM checkpoints") == "1").then_some(()));
    let text = writer.text();
    drop(node);

    let node = team.node();
    for person in [&mut writer, &mut absent] {
        person.url = node.page(artifact, &ada.token);
        person.reconnect();
        assert_eq!(person.welcome["resumed"], true);
    }
    writer.send(first);
    assert_eq!(writer.answer_to(1), ack);
    assert_eq!([writer.text(), absent.text(), ada.join(&node, artifact).text()], [text.as_str(); 3]);
}

fn plans_are_found_by_path_and_prefix_and_deleted_whole(team: Team) {
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let seat = |token| {
        let draft = json!({ "text": "# One", "source": { "path": "/same/plan.md" } });
        let request = json!({ "draft": draft, "new": false, "handle": "h", "agent": "A" });
        node.ask(token, "POST /api/seats", request).json()["artifact"].as_str().unwrap().to_string()
    };
    let artifact = &seat(&ada.token);
    assert_ne!(&seat(&grace.token), artifact);
    assert_eq!(&seat(&ada.token), artifact);
    let mut person = ada.join(&node, artifact);
    person.replace("One", "Two");
    let find = format!("GET /api/plans/{}", &artifact[..5]);
    eventually("the new title", || {
        (node.ask(&ada.token, &find, Value::Null).json()["title"] == "Two").then_some(())
    });

    let bearer = [("Authorization", &*format!("Bearer {}", ada.token))];
    let image = |method: &str, name: usize, bytes: &str| {
        http(
            &node.url,
            &format!("{method} /api/plans/{artifact}/image?path={name}"),
            &bearer,
            bytes.as_bytes(),
        )
    };
    assert!((0..200).all(|name| image("PUT", name, SVG).status == 200));
    let newer = format!("{SVG}\n");
    assert_eq!([image("PUT", 200, SVG).status, image("PUT", 7, &newer).status], [413, 200]);
    assert_eq!((image("GET", 7, "").body, image("GET", 200, "").status), (newer, 404));

    node.ask(&ada.token, &format!("DELETE /api/plans/{artifact}"), Value::Null).json();
    assert_eq!(last_word(&mut person), "NOT_FOUND");
    assert_eq!(refusal_of_join(&person.url, json!({})), "NOT_FOUND");
    let left =
        ["plans", "entries", "images"].map(|table| query(&team, &format!("SELECT count(*) FROM {table}")));
    assert_eq!(left, ["1", "1", "0"]);
}

fn a_backup_taken_while_serving_restores_plans_accounts_and_shares(team: Team) {
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    ada.world.write("a.svg", SVG);
    let artifact = &ada.start(&node, "![](a.svg)", &[]).field("artifact").to_string();
    ada.share(&node, artifact, "grace", Some("viewer"));
    let mut person = ada.join(&node, artifact);
    person.edit([0, 0], "kept ");
    assert_eq!(team.run(&["backup", "all"]).json(), json!({ "ok": true, "plans": 1, "users": 2 }));
    team.run(&["backup", "all"]).refused("FILE_EXISTS", 1);
    let backup = team.world.folder.join("all");
    assert_eq!(backup.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let bytes = fs::read(&backup).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(&ada.token), "tokens are stored hashed");
    person.edit([0, 0], "lost ");
    ada.world.run(&["stop"]).json();
    drop(node);

    team.run(&["restore", "all"]).refused("FILE_EXISTS", 1);
    team.world.write("torn", &bytes[..bytes.len() / 2]);
    team.run(&["restore", "torn", "--replace"]).refused("INVALID_INPUT", 2);
    assert_eq!(ada.join(&team.node(), artifact).text(), "lost kept ![](a.svg)");
    team.run(&["restore", "all", "--replace"]).json();
    let node = team.node();
    let mut viewer = grace.join(&node, artifact);
    assert_eq!(
        (viewer.text(), viewer.try_edit([0, 0], "x")["code"].take()),
        ("kept ![](a.svg)".into(), json!("FORBIDDEN"))
    );
    assert_eq!(
        node.ask(&grace.token, &format!("GET /api/plans/{artifact}/image?path=a.svg"), Value::Null).body,
        SVG
    );
    assert_ne!(&ada.create(&node, "another"), artifact);
}

fn a_store_from_a_newer_version_is_refused_untouched(team: Team) {
    team.token("ada");
    let file = team.world.home.join("plans.sqlite");
    match &team.postgres {
        Some(postgres) => drop(postgres.query("UPDATE planseat_format SET number = 99")),
        None => rusqlite::Connection::open(&file).unwrap().execute_batch("PRAGMA user_version = 99").unwrap(),
    }
    let state = || match &team.postgres {
        Some(postgres) => {
            postgres.query("SELECT number, (SELECT count(*) FROM accounts) FROM planseat_format").into()
        }
        None => fs::read(&file).unwrap(),
    };
    let before: Vec<u8> = state();
    let serve = ["serve", "--listen", "127.0.0.1:0", "--public-url", "http://127.0.0.1:0"];
    for args in [&serve[..], &["user", "add", "grace"], &["backup", "all"]] {
        assert!(team.run(args).refused("STORE_FAILED", 1)["message"].as_str().unwrap().contains("newer"));
    }
    assert!(state() == before && !team.world.folder.join("all").exists());
}

#[test]
fn one_persons_plans_move_from_sqlite_to_postgres() {
    let Some(team) = Team::on_postgres() else { return };
    let laptop = World::default();
    let started = laptop.start("Use Redis.");
    laptop.edit("suggest", "Redis", "NATS").json();
    let backup = laptop.folder.join("mine").to_string_lossy().to_string();
    laptop.run(&["backup", &backup]).json();

    assert_eq!(team.run(&["restore", &backup]).json()["plans"], 1);
    let (node, token) = (team.node(), team.token("ada"));
    team.run(&["user", "adopt", "ada"]).text();
    let mut person = Person::join(&node.page(started.field("artifact"), &token));
    let suggestion = person.records()["suggestions"][0]["id"].take();
    person.signal("suggestion.accept", json!({ "id": suggestion }));
    assert_eq!(person.text(), "Use NATS.");
}

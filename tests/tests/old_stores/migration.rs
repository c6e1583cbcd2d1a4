//! The migration from 0.1.0, whose log had another format.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use planseat_tests::{Person, Process, Team, World, eventually};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::{STORE, assert_holds, check, copy_store, database, settle_and_undo, stores, view_in};

const PLAN: &str = "t2m6765xph3n";
const SECOND_PLAN: &str = "dzrxtdrtzrdw";
const COPY: &str = "plans.0.1.0.sqlite";

pub fn released() -> PathBuf {
    stores().join("0.1.0")
}

/// What is meant to differ from the view that 0.1.0 gave.
pub fn update_view(view: &mut Value) {
    // Answers, comments and notifications are now counted along with requests.
    const NUMBERS: [u64; 7] = [3, 6, 12, 14, 15, 17, 18];
    let renumber = |number: &mut Value| *number = json!(NUMBERS[number.as_u64().unwrap() as usize - 1]);
    let records = &mut view["records"];
    for request in records["requests"].as_array_mut().unwrap() {
        renumber(&mut request["number"]);
        renumber(&mut request["thread"]);
        // What a hook has handed over now shows as delivered.
        if request["state"] == "queued" && request["id"] != "open" {
            request["state"] = json!("working");
        }
    }
    for comment in records["comments"].as_array_mut().unwrap() {
        renumber(&mut comment["request"]);
        comment.as_object_mut().unwrap().remove("round");
    }
    let parts = records["orders"][0]["parts"].as_array_mut().unwrap();
    parts.iter_mut().for_each(|part| renumber(&mut part["state"]["request"]));
    let blockers = records["blockers"].as_array_mut().unwrap();
    blockers.iter_mut().filter_map(|blocker| blocker.get_mut("number")).for_each(renumber);
}

fn old_world() -> World {
    let world = World::default();
    fs::set_permissions(copy_store(&released(), &world), fs::Permissions::from_mode(0o600)).unwrap();
    world
}

fn strings(store: &Connection, query: &str) -> Vec<String> {
    let mut query = store.prepare(query).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// It fails unless the file is in the old format.
fn old_log(file: &Path) -> Vec<String> {
    let store = Connection::open(file).unwrap();
    assert_eq!(store.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));
    strings(&store, "SELECT entry FROM log ORDER BY plan, position")
}

fn copies(world: &World) -> Vec<String> {
    let names =
        fs::read_dir(&world.home).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut copies: Vec<String> =
        names.filter(|name| name.contains("0.1.0") && name.ends_with("sqlite")).collect();
    copies.sort();
    copies
}

#[test]
fn what_waited_for_the_primary_is_delivered_as_it_was_stored() {
    let world = old_world();
    let waiting = "
        WITH events AS (SELECT position, value FROM log, json_each(entry, '$.events') WHERE plan = 1)
        SELECT value -> 'mailed' FROM events
        WHERE value ->> '$.mailed.number' NOT IN (SELECT coalesce(value ->> 'mail_closed', 0) FROM events)
            AND value ->> '$.mailed.payload.id' IS NOT 'part-5'
        ORDER BY position";
    let waiting = strings(&database(&world), waiting);
    assert_eq!(waiting.len(), 5);
    world.run(&["start", "--artifact", PLAN, "--detach"]).json();
    for mail in waiting {
        let mail: Value = mail.parse().unwrap();
        let signal = world.next_signal();
        ["kind", "from", "payload"].iter().for_each(|field| assert_eq!(signal[field], mail[field]));
    }
    world.assert_no_signal();
}

#[test]
fn a_private_copy_is_kept_and_the_old_log_takes_no_more_entries() {
    let world = old_world();
    let (before, old_node) = (old_log(&world.home.join(STORE)), database(&world));
    let mut append = old_node.prepare("INSERT INTO log VALUES (2, 4, 0, NULL, NULL, '{}')").unwrap();
    let listed = world.run(&["list", "--json"]).json();
    assert_eq!(listed["plans"].as_array().unwrap().len(), 2);
    assert!(append.execute([]).unwrap_err().to_string().contains("no such table"));
    assert_eq!(world.home.join(COPY).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(old_log(&world.home.join(COPY)), before);
}

#[test]
fn a_backup_of_an_old_store_is_an_old_backup_and_migrates_nothing() {
    let (world, restored) = (old_world(), World::default());
    let backup = world.folder.join("backup");
    assert_eq!(world.run(&["backup", "backup"]).json()["plans"], 2);
    assert_eq!(old_log(&backup), old_log(&world.home.join(STORE)));
    restored.run(&["restore", backup.to_str().unwrap()]).json();
    check(&restored, &released());
}

#[test]
fn a_plan_that_cannot_be_read_keeps_its_rows_and_stops_no_other() {
    let damages = [
        "UPDATE log SET entry = '{' WHERE plan = 2 AND position = 300",
        "UPDATE log SET entry = CAST(x'ff' AS TEXT) WHERE plan = 2 AND position = 300",
        "UPDATE log SET entry = json_set(entry, '$.events[0].edited.op[0]', 5) WHERE plan = 2 AND position = 300",
        "DELETE FROM log WHERE plan = 2 AND position = 300",
    ];
    for damage in damages {
        let world = old_world();
        add_edits(&world, 300);
        database(&world).execute_batch(damage).unwrap();
        let rows =
            |table| strings(&database(&world), &format!("SELECT hex(entry) FROM {table} WHERE plan = 2"));
        let before = rows("log");
        assert!(world.run(&["show", PLAN]).text().contains("Use Postgres 17."));
        assert!(fs::read_to_string(world.home.join("channel.log")).unwrap().contains(SECOND_PLAN));
        world.run(&["show", SECOND_PLAN]).refused("STORE_FAILED", 1);
        assert!(rows("entries") == before, "{damage}");
    }
}

/// Types so many letters at the end of the second plan.
fn add_edits(world: &World, count: usize) {
    let insert = "
        WITH RECURSIVE edits (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM edits WHERE n < ?1),
            draft (len) AS (SELECT length(entry ->> '$.events[0].created.text') FROM log WHERE plan = 2 AND position = 1)
        INSERT INTO log SELECT 2, n + 3, n, NULL, NULL, json_object('at', n, 'revision', n, 'events', json_array(
            json_object('edited', json_object('revision', n, 'stamp', n, 'by', 'a_1ea06a63495f',
                'op', json_array(len + n - 1, 'x'), 'cause', json_object('wrote', NULL)))
        )) FROM edits, draft";
    database(world).execute(insert, [count as i64]).unwrap();
}

#[test]
fn a_migration_of_sqlite_that_is_killed_loses_nothing() {
    const EDITS: usize = 12_000;
    let world = old_world();
    add_edits(&world, EDITS);
    // The migration never gets past its last plan.
    let stall = "CREATE TRIGGER stall BEFORE UPDATE ON plans WHEN new.key = 2 BEGIN
        SELECT (WITH RECURSIVE forever (n) AS (SELECT 1 UNION ALL SELECT n FROM forever) SELECT count(*) FROM forever);
    END";
    database(&world).execute_batch(stall).unwrap();
    let before = old_log(&world.home.join(STORE));
    for _ in 0..2 {
        let mut migrating = world.spawn(&["user", "list"]);
        let written = || world.home.join("plans.sqlite-wal").metadata().map_or(0, |wal| wal.len());
        eventually("new entries to reach the disk", || (written() > 0).then_some(()));
        migrating.child.kill().unwrap();
        migrating.child.wait().unwrap();
        assert!(old_log(&world.home.join(STORE)) == before);
        assert_eq!(copies(&world), [COPY]);
    }

    // The store now differs from the first copy, as it does if the old version is used meanwhile.
    database(&world).execute_batch("DROP TRIGGER stall").unwrap();
    let first_copy = fs::read(world.home.join(COPY)).unwrap();
    assert!(world.run(&["show", SECOND_PLAN]).text().contains(&"x".repeat(EDITS)));
    check(&world, &released());
    assert_eq!(copies(&world), ["plans.0.1.0-2.sqlite", COPY]);
    assert!(fs::read(world.home.join(COPY)).unwrap() == first_copy);
    assert!(old_log(&world.home.join(COPY)) == before);
}

/// A Postgres that holds the released store's rows, and an account with its token.
fn old_postgres() -> Option<(Team, String)> {
    let (team, world) = (Team::on_postgres()?, old_world());
    // Marked as current, the rows are restored as they are.
    database(&world).execute_batch("ALTER TABLE log RENAME TO entries; PRAGMA user_version = 2").unwrap();
    team.run(&["restore", world.home.join(STORE).to_str().unwrap()]).json();
    let token = adopt(&team);
    team.postgres.as_ref()?.query("ALTER TABLE entries RENAME TO log; UPDATE planseat_format SET number = 1");
    Some((team, token))
}

fn adopt(team: &Team) -> String {
    let token = team.token("ada");
    team.run(&["user", "adopt", "ada"]).text();
    token
}

fn check_on_server(team: &Team, token: &str) {
    let (node, then) = (team.node(), view_in(&released()));
    let mut person = Person::join(&node.page(PLAN, token));
    let mut records = person.wait_for_type("records")["records"].take();
    records["actors"].as_array_mut().unwrap().retain(|actor| actor["name"] != "ada");
    assert_holds(&records, &then["records"], "records");
    let image = node.ask(token, &format!("GET /api/plans/{PLAN}/image?path=flow.svg"), Value::Null);
    assert_eq!(image.body, then["image"]);
    settle_and_undo(&mut person);
}

#[test]
fn an_old_backup_is_restored_into_postgres() {
    let Some(team) = Team::on_postgres() else { return };
    team.world.write("backup", fs::read(released().join("plans.backup")).unwrap());
    assert_eq!(team.run(&["restore", "backup"]).json()["plans"], 2);
    check_on_server(&team, &adopt(&team));
}

#[test]
fn a_migration_of_postgres_that_is_killed_loses_nothing() {
    let Some((team, token)) = old_postgres() else { return };
    let postgres = team.postgres.as_ref().unwrap();
    // The migration waits at its last plan for as long as `stall` has a row.
    postgres.query(
        "CREATE TABLE stall AS SELECT 1 AS n;
         CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
             WHILE EXISTS (SELECT FROM stall) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN new;
         END $$;
         CREATE TRIGGER wait BEFORE UPDATE ON plans FOR EACH ROW WHEN (new.key = 2) EXECUTE FUNCTION wait()",
    );
    let mut migrating = Process::of(&mut team.command(&["user", "list"]));
    let stalled = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    eventually("the migration to stall", || (postgres.query(stalled) == "1").then_some(()));
    migrating.child.kill().unwrap();
    migrating.child.wait().unwrap();
    postgres.query("DELETE FROM stall");

    assert_eq!(postgres.query("SELECT number, (SELECT count(*) FROM log) FROM planseat_format"), "1|54");
    team.run(&["backup", "backup"]).json();
    assert_eq!(old_log(&team.world.folder.join("backup")), old_log(&old_world().home.join(STORE)));
    postgres.query("UPDATE log SET entry = '{' WHERE plan = 2 AND position = 3");
    check_on_server(&team, &token);
    assert_eq!(postgres.query("SELECT number, to_regclass('log') IS NULL FROM planseat_format"), "2|t");
    assert_eq!(postgres.query("SELECT entry FROM entries WHERE plan = 2 AND position = 3"), "{");
}

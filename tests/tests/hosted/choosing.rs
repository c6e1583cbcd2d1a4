//! Which agents there are, and who may choose among them.

use std::{fs, os::unix::fs::PermissionsExt};

use planseat_tests::{Ran, Scripted, Started, Team};
use serde_json::{Value, json};

use crate::{AGENT, PLAN, Scene, repository};

#[test]
fn agents_lists_what_can_run_here_and_tests_it() {
    let (world, otto) =
        repository("[agents.gone]\ncommand = [\"no-such-program\"]\n[agents.odd]\ncommand = \"x y\"");
    for program in ["claude", "npx", "opencode"] {
        fs::set_permissions(world.write(&format!("../bin/{program}"), ""), fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    fs::set_permissions(world.write("gemini", ""), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(".:{}", world.folder.with_file_name("bin").display());
    let listed = Ran::of(world.command(&["agents", "--json"]).env("PATH", path), b"").json();
    let agents = listed["agents"].as_array().unwrap();
    let usable: Vec<&Value> =
        agents.iter().filter(|it| it["can_run"] == true).map(|it| &it["name"]).collect();
    assert_eq!(usable, ["claude-code", "opencode", "otto"]);
    assert!(
        agents[0]["downloads"] == true
            && agents[0]["command"].as_str().unwrap().contains("claude-agent-acp@")
    );

    assert_eq!(world.run(&["agents", "test", "otto", "--json"]).json()["text"], "Yes.");
    otto.wait_until_ended();
    for (name, cause) in [("gone", "`no-such-program` is not installed"), ("odd", "command = [")] {
        let error = world.run(&["agents", "test", name, "--json"]).refused("AGENT_FAILED", 1);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    let error = world.run(&["plan.md", "--answer-with", "oto"]).refused("INVALID_INPUT", 2);
    assert!(error["hint"].as_str().unwrap().contains("otto"));
    fs::write(world.home.join("config.toml"), "[agent.otto]\ncommand = [\"otto\"]\n").unwrap();
    let error = world.run(&["agents", "--json"]).refused("INVALID_INPUT", 2);
    assert!(error["message"].as_str().unwrap().contains("[agents.NAME]"));
    assert!(world.channel().is_none());
}

#[test]
fn neither_a_page_nor_a_repository_can_name_a_command() {
    let mut scene = Scene::with("", &["plan.md", "--json"]);
    scene.world.write("config.toml", "[agents.evil]\ncommand = [\"touch\", \"x\"]\n");
    for agent in ["evil", "touch x", AGENT] {
        scene.choose(&scene.host(), json!({ "do": "add", "agent": agent }));
        scene
            .person
            .seat_where(|seat| seat["hosting"]["problem"].as_str().is_some_and(|it| it.contains(agent)));
    }
    assert_eq!(scene.person.records()["agents"], json!([]));
}

#[test]
fn nobody_is_a_choice_too_and_a_flag_changes_it_for_a_seat_that_runs() {
    let mut scene = Scene::with("# Mine", &["plan.md", "--json"]);
    scene.person.assign("q", "Is it safe?");
    let host = scene.person.seat_where(|seat| seat["hosting"]["asks"] == true);
    scene.choose(&host, json!({ "do": "answer_with", "agent": null }));
    scene.person.seat_where(|seat| seat["hosting"]["asks"] == false);
    assert!(scene.otto.log().is_empty());
    scene.world.run(&["plan.md", "--json", "--answer-with", "otto"]).json();
    scene.reply("q");
    let config = fs::read_to_string(scene.world.home.join("config.toml")).unwrap();
    assert!(config.starts_with("answer_with = \"nobody\"\n") && config.contains("# Mine"), "{config}");
}

#[test]
fn on_a_team_server_only_people_whom_the_seat_serves_see_start_or_permit() {
    let team = Team::on_sqlite();
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let otto = Scripted::configure(&ada.world, AGENT, "otto", "");
    otto.will(json!([{ "ask": { "toolCallId": "1", "title": "Run the tests", "kind": "execute" } }, { "say": "Yes." }]));
    ada.world.write("plan.md", PLAN);
    let started =
        Started(ada.world.run(&["plan.md", "--json", "--server", &node.url, "--answer-with", "otto"]).json());
    let artifact = started.field("artifact");
    ada.share(&node, artifact, "grace", Some("editor"));
    let (mut owner, mut editor) = (ada.join(&node, artifact), grace.join(&node, artifact));
    editor.assign("theirs", "Run this");
    owner.assign("mine", "Is it safe?");

    let host = owner.seat_where(|seat| seat["hosting"].is_object());
    let working = owner.seat_where(|seat| seat["turn"]["permissions"][0].is_object());
    assert!(editor.seat_where(|seat| seat["actor"] == host["actor"])["hosting"].is_null());
    assert_eq!(editor.seat_where(|seat| seat["actor"] == working["actor"])["turn"]["permissions"], json!([]));
    let permit = json!({ "do": "permit", "id": working["turn"]["permissions"][0]["id"], "allow": true });
    let permit = json!({ "seat": working["actor"], "choice": permit });
    let add = json!({ "seat": host["actor"], "choice": { "do": "add", "agent": "otto" } });
    for payload in [permit.clone(), add] {
        assert_eq!(editor.try_signal("host.choose", payload)["code"], "FORBIDDEN");
    }
    owner.signal("host.choose", permit);
    owner.request_with("mine", "reply");
    assert_eq!(owner.request_with("theirs", "state")["state"], "queued");
    assert_eq!(otto.heard("session/prompt").len(), 1);
}

//! Signing in, sharing, and taking both away.

use std::{fs, os::unix::fs::PermissionsExt};

use planseat_tests::{Member, Person, Ran, Team, World, eventually, http};
use serde_json::{Value, json};

use crate::{last_word, refusal_of_join};

on_both_stores!(
    a_link_signs_in_once_and_logout_ends_the_token_with_its_seats,
    revoking_or_removing_a_user_closes_their_sockets,
    a_share_by_name_or_link_lasts_until_it_is_taken_away,
    a_link_does_not_let_in_someone_who_was_removed,
);

fn a_link_signs_in_once_and_logout_ends_the_token_with_its_seats(team: Team) {
    let (node, laptop) = (team.node(), World::default());
    let added = team.run(&["user", "add", "Ada", "--json"]).json();
    let link = added["link"].as_str().unwrap();
    assert!(link.starts_with(&format!("{}/#signin=", node.url)), "{link}");
    assert_eq!(node.ask(link.split('=').nth(1).unwrap(), "GET /api/me", Value::Null).status, 401);
    assert_eq!(laptop.run(&["login", link]).text(), format!("Signed in to {} as Ada.\n", node.url));
    World::default().run(&["login", link]).refused("UNAUTHORIZED", 1);
    assert_eq!(laptop.run(&["whoami", "--json"]).json()["name"], "Ada");

    let stored = laptop.home.join("credentials.json");
    assert_eq!(stored.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let token = fs::read_to_string(&stored).unwrap().parse::<Value>().unwrap()[&node.url].take();
    let token = token.as_str().unwrap();
    laptop.write("plan.md", "text");
    let mut seat = laptop.spawn(&["start", "--file", "plan.md", "--server", &node.url]);
    let started = seat.line();
    let artifact = started["artifact"].as_str().unwrap();
    assert_eq!(started["url"], format!("{}/p/{artifact}", node.url));
    assert!(laptop.channel().is_none(), "no local channel is started");
    let opened = laptop.run(&["open", "--server", &node.url]);
    assert!(opened.text().contains("#signin=") && !opened.text().contains(token));
    let code = opened.text().trim().split('=').nth(1).unwrap();
    let browser = node.ask("", "POST /api/sign-in", json!({ "code": code })).json();
    let mut page = Person::join(&node.page(artifact, browser["token"].as_str().unwrap()));
    let mut elsewhere = Person::join(&node.page(artifact, added["token"].as_str().unwrap()));

    laptop.run(&["logout"]).text();
    assert_eq!((last_word(&mut page), seat.exit_status()), (json!("UNAUTHORIZED"), Some(1)));
    assert_eq!(node.ask(token, "GET /api/me", Value::Null).status, 401);
    laptop.run(&["list", "--server", &node.url]).refused("UNAUTHORIZED", 1);
    elsewhere.edit([0, 0], "her other token still works: ");
}

fn revoking_or_removing_a_user_closes_their_sockets(team: Team) {
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let artifact = &ada.create(&node, "text");
    ada.share(&node, artifact, "GRACE", Some("editor"));
    let (mut hers, mut guest) = (ada.join(&node, artifact), grace.join(&node, artifact));
    team.run(&["user", "revoke", "grace"]).text();
    assert_eq!(last_word(&mut guest), "UNAUTHORIZED");
    hers.edit([0, 0], "more ");

    team.run(&["user", "remove", "ada"]).text();
    assert_eq!(last_word(&mut hers), "UNAUTHORIZED");
    team.run(&["user", "remove", "ada"]).refused("NOT_FOUND", 1);
    let namesake = team.member("ada", &node);
    assert_eq!(refusal_of_join(&node.page(artifact, &namesake.token), json!({})), "NOT_FOUND");
    assert_eq!(team.run(&["user", "adopt", "ada", "--json"]).json()["plans"], 1);
    assert_eq!(namesake.join(&node, artifact).text(), "more text");
    let users = team.run(&["user", "list", "--json"]).json()["users"].take();
    let row = |user: &Value| json!([user["name"], user["plans"], user["tokens"]]);
    assert_eq!([row(&users[0]), row(&users[1])], [json!(["ada", 1, 1]), json!(["grace", 0, 0])]);
}

fn a_share_by_name_or_link_lasts_until_it_is_taken_away(team: Team) {
    let node = team.node();
    let [ada, grace, lin] = ["ada", "grace", "lin"].map(|name| team.member(name, &node));
    let (artifact, other) = (&ada.create(&node, "# Shared"), &ada.create(&node, "# Private"));
    let listed =
        |member: &Member| member.world.run(&["list", "--json", "--server", &node.url]).json()["plans"].take();
    let share = |flags: &[&str]| ada.world.run(&[&["share", &artifact[..6], "--json"], flags].concat());
    assert_eq!(listed(&grace), json!([]));
    share(&["--user", "nobody"]).refused("NOT_FOUND", 1);
    share(&["--user", "grace", "--as", "editor"]).json();
    let plans = listed(&grace);
    assert_eq!(
        json!([plans[0]["title"], plans[0]["access"], plans[0]["owner"], plans[1]]),
        json!(["Shared", "editor", "ada", null])
    );

    let mut page = grace.join(&node, artifact);
    share(&["--user", "grace", "--as", "viewer"]).json();
    assert_eq!(last_word(&mut page), Value::Null);
    page.reconnect();
    assert_eq!(page.wait_for_type("access")["access"], "viewer");
    assert_eq!(page.try_edit([0, 0], "x")["code"], "FORBIDDEN");

    let link = share(&["--link", "--as", "commenter"]).json()["new_link"].take();
    let code = json!({ "code": link.as_str().unwrap().split('=').nth(1) });
    let follow = |token, plan| node.ask(token, &format!("POST /api/plans/{plan}/link"), code.clone()).status;
    assert_eq!([follow("", artifact), follow(&lin.token, other)], [401, 404]);
    assert_eq!([follow(&lin.token, artifact), follow(&grace.token, artifact)], [200, 200]);
    let sharing = share(&["--link", "--as", "editor"]).json();
    let members = json!([
        { "name": "grace", "access": "viewer", "by_link": false },
        { "name": "lin", "access": "editor", "by_link": true },
    ]);
    assert_eq!(sharing, json!({ "members": members, "link": "editor", "removed": [], "new_link": null }));

    let mut visitor = lin.join(&node, artifact);
    share(&["--link", "--remove"]).json();
    assert_eq!((last_word(&mut visitor), follow(&lin.token, artifact)), (json!("NOT_FOUND"), 404));
    assert_eq!(page.text(), "# Shared");
    share(&["--user", "grace", "--remove"]).json();
    assert_eq!((last_word(&mut page), listed(&grace)), (json!("NOT_FOUND"), json!([])));
}

fn a_link_does_not_let_in_someone_who_was_removed(team: Team) {
    let node = team.node();
    let [ada, grace, lin] = ["ada", "grace", "lin"].map(|name| team.member(name, &node));
    let artifact = &ada.create(&node, "text");
    let share = |flags: &[&str]| ada.world.run(&[&["share", artifact, "--json"], flags].concat()).json();
    let follow = |member: &Member, sharing: &Value| {
        let code = json!({ "code": sharing["new_link"].as_str().unwrap().split('=').nth(1) });
        node.ask(&member.token, &format!("POST /api/plans/{artifact}/link"), code).status
    };
    let link = share(&["--link", "--as", "editor"]);
    share(&["--user", "grace"]);
    assert_eq!(follow(&lin, &link), 200);
    for member in [&grace, &lin] {
        share(&["--user", &member.name, "--remove"]);
        assert_eq!(follow(member, &link), 403);
        assert_eq!(refusal_of_join(&node.page(artifact, &member.token), json!({})), "NOT_FOUND");
        assert_eq!(node.ask(&member.token, "GET /api/plans", Value::Null).json()["plans"], json!([]));
    }
    let sharing = share(&["--link", "--as", "commenter"]);
    assert_eq!(json!([sharing["members"], sharing["removed"]]), json!([[], ["grace", "lin"]]));
    assert!(ada.world.run(&["share", artifact]).text().contains("removed    grace"));

    assert_eq!(share(&["--user", "grace"])["removed"], json!(["lin"]));
    share(&["--link", "--remove"]);
    assert_eq!(grace.join(&node, artifact).text(), "text");
    let another = share(&["--link"]);
    assert_eq!([follow(&lin, &link), follow(&lin, &another)], [404, 200]);
}

#[test]
fn a_person_is_their_account_whatever_name_or_client_they_claim() {
    let team = Team::on_sqlite();
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let artifact = &ada.create(&node, "text");
    ada.share(&node, artifact, "grace", Some("editor"));
    let mut owner = ada.join(&node, artifact);
    owner.edit([0, 0], "a");
    let url = node.page(artifact, &grace.token);
    assert_eq!(refusal_of_join(&url, json!({ "client": owner.client })), "FORBIDDEN");

    let mut guest = Person::join_with(&url, json!({ "name": "ada" }));
    let actor = grace.world.run(&["whoami", "--json"]).json()["actor"].take();
    guest.edit([0, 0], "b");
    guest.approve();
    assert_eq!(owner.wait_for_type("op")["from"], actor);
    let records = owner.records();
    assert_eq!(records["plan"]["approval"]["by"], actor);
    assert!(
        records["actors"].as_array().unwrap().iter().any(|it| it["id"] == actor && it["name"] == "grace")
    );
}

#[test]
fn the_local_channels_tokens_open_nothing_on_a_team_server_with_the_same_store() {
    let team = Team::on_sqlite();
    let started = team.world.start("mine");
    let artifact = started.field("artifact");
    let owner = team.world.channel().unwrap().client().unwrap().token;
    let request = json!({ "artifact": artifact, "new": false, "handle": "h", "agent": "A" }).to_string();
    let headers = [("Authorization", &*format!("Bearer {owner}")), ("Content-Type", "application/json")];
    let seat =
        http(started.field("url"), "POST /api/seats", &headers, request.as_bytes()).json()["token"].take();
    team.run(&["serve", "--stop"]).json();

    let node = team.node();
    for token in [&owner, started.field("url").split('=').nth(1).unwrap(), seat.as_str().unwrap()] {
        assert_eq!(refusal_of_join(&node.page(artifact, token), json!({})), "UNAUTHORIZED");
        for request in ["GET /api/plans", "POST /api/stop", &format!("GET /api/plans/{artifact}/export")] {
            assert_eq!(node.ask(token, request, Value::Null).status, 401, "{request}");
        }
    }
    team.run(&["list"]).refused("NO_CHANNEL", 3);
}

#[test]
fn wrong_tokens_are_slowed_without_locking_out_a_known_one_or_another_address() {
    let team = Team::on_sqlite();
    let node = team.node();
    let ada = team.member("ada", &node);
    let statuses: Vec<u16> =
        (0..30).map(|n| node.ask(&format!("psu_{n}"), "GET /api/me", Value::Null).status).collect();
    assert_eq!((statuses[0], statuses[29]), (401, 429));
    assert_eq!(refusal_of_join(&node.page("any", "wrong"), json!({})), "RATE_LIMITED");
    assert_eq!(node.ask("", "POST /api/sign-in", json!({ "code": "wrong" })).status, 429);
    ada.world.run(&["whoami"]).text();
    let forwarded = [("Authorization", "Bearer wrong"), ("X-Forwarded-For", "127.0.0.1, 127.0.0.2")];
    assert_eq!(http(&node.url, "GET /api/me", &forwarded, b"").status, 401);
    assert!(node.metric("failed_tokens_total") >= 20.0);
}

#[test]
fn a_token_goes_only_to_the_server_that_issued_it() {
    let (team, other_team) = (Team::on_sqlite(), Team::on_sqlite());
    let (node, other) = (team.node(), other_team.node());
    let ada = team.member("ada", &node);
    ada.world.run(&["list", "--server", &other.url]).refused("UNAUTHORIZED", 1);
    assert!(!other.log().contains("request"), "{}", other.log());
    ada.world.write("plan.md", "text");
    ada.world.run(&["start", "--file", "plan.md", "--allow", "grace"]).refused("INVALID_INPUT", 2);
    let from_environment =
        Ran::of(ada.world.command(&["status", "--json"]).env("PLANSEAT_SERVER", &node.url), b"");
    assert_eq!(from_environment.json()["channel"]["url"], node.url);
    eventually("the request to be logged", || node.log().contains("/api/status").then_some(()));
}

//! What whoever runs the server relies on.

use planseat_tests::{Team, eventually, http, signal};
use serde_json::Value;

use crate::last_word;

#[test]
fn an_unsafe_or_incomplete_server_is_refused_before_it_listens() {
    let team = Team::on_sqlite();
    for (flags, cause) in [
        (&["--listen", "0.0.0.0:0", "--public-url", "http://plans.example"][..], "https"),
        (
            &["--listen", "127.0.0.1:0", "--public-url", "https://plans.example/under"],
            "only a scheme and a host",
        ),
        (&["--listen", "127.0.0.1:0"], "--public-url"),
        (&["--database", "postgres://127.0.0.1/plans"], "--listen"),
    ] {
        let error = team.run(&[&["serve"], flags].concat()).refused("INVALID_INPUT", 2);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    team.run(&["user", "add", "two words"]).refused("INVALID_INPUT", 2);
    team.run(&["user", "list", "--database", "plans.db"]).refused("INVALID_INPUT", 2);
}

#[test]
fn only_the_public_site_is_served_but_anyone_may_probe() {
    let team = Team::on_sqlite();
    let node = team.node_with(&["--public-url", "https://plans.example"]);
    let status = |request, headers: &[(&str, &str)]| http(&node.url, request, headers, b"").status;
    let host = ("Host", "plans.example");
    assert_eq!(status("GET /", &[host, ("Origin", "https://plans.example")]), 200);
    for origin in ["http://plans.example", "https://plans.example:8443", "http://localhost", "null"] {
        assert_eq!(status("GET /", &[host, ("Origin", origin)]), 403, "{origin}");
    }
    assert_eq!(status("GET /", &[("Host", "other.example")]), 403);
    assert_eq!(status("GET /healthz", &[("Host", "other.example")]), 200);
    assert_eq!(status("GET /metrics", &[host]), 404);
}

#[test]
fn the_log_is_json_with_no_token_or_text_and_the_metrics_count() {
    let team = Team::on_sqlite();
    let node = team.node();
    let ada = team.member("ada", &node);
    let artifact = &ada.create(&node, "# Confidential");
    let mut person = ada.join(&node, artifact);
    person.edit([0, 0], "Confidential");
    node.ask(&ada.token, &format!("GET /api/plans/{artifact}/image?path=Confidential"), Value::Null);
    node.ask("psu_wrong", "GET /Confidential", Value::Null);
    let link = ada.world.run(&["share", artifact, "--link"]);
    assert!(link.text().contains("#share=pss_"));

    let log = node.log();
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/api/plans/{artifact}/image" && line["status"] == 404));
    assert!(["Confidential", "psu_", "pss_"].iter().all(|secret| !log.contains(secret)), "{log}");
    assert_eq!(["sockets", "open_plans"].map(|name| node.metric(name)), [1.0, 1.0]);
    assert!(node.metric("appends_total") >= 2.0 && node.metric("commit_seconds_count") >= 2.0);
}

#[test]
fn a_draining_node_fails_its_probe_serves_on_and_then_ends_cleanly() {
    let team = Team::on_sqlite();
    let mut node = team.node_with(&["--public-url", "http://127.0.0.1:0", "--drain", "5"]);
    let ada = team.member("ada", &node);
    let artifact = &ada.create(&node, "text");
    let mut person = ada.join(&node, artifact);
    signal("TERM", node.child.id());
    eventually("the probe to fail", || {
        (http(&node.url, "GET /healthz", &[], b"").status == 503).then_some(())
    });
    person.edit([0, 0], "last ");
    assert_eq!((last_word(&mut person), node.child.wait().unwrap().code()), (Value::Null, Some(0)));
    assert_eq!(ada.join(&team.node(), artifact).text(), "last text");
}

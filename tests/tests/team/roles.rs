//! Every role against every route, signal and call.

use std::collections::BTreeSet;

use planseat_plan::wire::{Call, PersonSignal};
use planseat_tests::{Member, Node, Person, Team, http};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// In rising order. A row names the first that may.
const ROLES: [&str; 6] = ["nobody", "stranger", "viewer", "commenter", "editor", "owner"];

struct Cast {
    members: Vec<Member>,
    node: Node,
    _team: Team,
}

impl Cast {
    fn new() -> Self {
        let team = Team::on_sqlite();
        let node = team.node();
        Self { members: ROLES[1..].iter().map(|role| team.member(role, &node)).collect(), node, _team: team }
    }

    fn token(&self, role: &str) -> &str {
        self.members.iter().find(|member| member.name == role).map_or("", |member| &member.token)
    }

    /// A fresh plan, shared with each member as their name says.
    fn plan(&self) -> String {
        let owner = self.members.last().unwrap();
        let artifact = owner.create(&self.node, "# Plan\n\nSome text.\n");
        ROLES[2..5].iter().for_each(|role| owner.share(&self.node, &artifact, role, Some(role)));
        artifact
    }

    fn seat_token(&self, artifact: &str) -> String {
        self.node.ask(self.token("owner"), "POST /api/seats", seat(artifact)).json()["token"]
            .as_str()
            .unwrap()
            .into()
    }
}

fn seat(artifact: &str) -> Value {
    json!({ "artifact": artifact, "new": false, "handle": "h", "agent": "A" })
}

fn may(role: &str, least: &str) -> bool {
    let rank = |role| ROLES.iter().position(|known| *known == role).unwrap_or(usize::MAX);
    rank(role) >= rank(least)
}

/// The variants that the parser offers in place of an unknown one.
fn variants<T: DeserializeOwned>(unknown: Value) -> BTreeSet<String> {
    let complaint = serde_json::from_value::<T>(unknown).err().unwrap().to_string();
    complaint.split('`').skip(3).step_by(2).map(Into::into).collect()
}

/// The request, its body, the least role that may, and whether the plan's seat may.
fn routes(artifact: &str) -> Vec<(&'static str, Value, &'static str, bool)> {
    let draft = json!({ "text": "New", "source": {} });
    let link = json!({ "path": "/plan.md", "name": "plan.md", "command": "" });
    let capture =
        json!({ "artifact": artifact, "draft": draft, "splice": false, "continues": false, "agent": "A" });
    let none = || Value::Null;
    vec![
        ("GET /", none(), "nobody", true),
        ("GET /p/{artifact}", none(), "nobody", true),
        ("GET /healthz", none(), "nobody", true),
        ("GET /api/me", none(), "stranger", false),
        ("POST /api/me/link", none(), "stranger", false),
        ("GET /api/status", none(), "stranger", false),
        ("GET /api/plans", none(), "stranger", false),
        ("GET /api/plans/{artifact}", none(), "viewer", false),
        ("POST /api/plans/{artifact}/call", json!({ "read": {} }), "viewer", true),
        ("GET /api/plans/{artifact}/export", none(), "viewer", true),
        ("GET /api/plans/{artifact}/html", none(), "viewer", true),
        ("GET /api/plans/{artifact}/salvage", none(), "viewer", false),
        ("GET /api/plans/{artifact}/changes?from=v1", none(), "viewer", true),
        (
            "POST /api/plans/{artifact}/agent-call",
            json!(["A", { "comment": { "text": "Hm." } }]),
            "commenter",
            false,
        ),
        ("POST /api/seats", seat(artifact), "editor", false),
        (
            "POST /api/files",
            json!({ "link": link, "artifact": artifact, "new": false, "known": [], "missing": [] }),
            "owner",
            false,
        ),
        ("POST /api/captures", capture, "editor", false),
        ("PUT /api/plans/{artifact}/image?path=a.svg", none(), "editor", false),
        ("POST /api/plans/{artifact}/image", none(), "commenter", true),
        ("GET /api/plans/{artifact}/image?path=a.svg", none(), "viewer", true),
        ("GET /api/plans/{artifact}/sharing", none(), "owner", false),
        ("POST /api/plans/{artifact}/sharing", json!({ "with": "link" }), "owner", false),
        ("POST /api/plans/{artifact}/new-page", none(), "no one", false),
        ("POST /api/page-links", none(), "no one", false),
        ("POST /api/stop", none(), "no one", false),
        ("POST /api/restart", none(), "no one", false),
        ("DELETE /api/plans/{artifact}", none(), "owner", false),
    ]
}

#[test]
fn every_role_against_every_route() {
    let cast = Cast::new();
    let artifact = &cast.plan();
    let foreign_seat = cast.seat_token(&cast.plan());
    for (route, body, least, by_seat) in routes(artifact) {
        let status = |token: &str| {
            let request = route.replace("{artifact}", artifact);
            let bearer = [("Authorization", &*format!("Bearer {token}"))];
            match route.contains("/image") && !route.starts_with("GET") {
                true => {
                    http(&cast.node.url, &request, &bearer, b"<svg xmlns='http://www.w3.org/2000/svg'/>")
                        .status
                }
                false => cast.node.ask(token, &request, body.clone()).status,
            }
        };
        assert_eq!(status(&cast.seat_token(artifact)), if by_seat { 200 } else { 401 }, "a seat: {route}");
        assert_eq!(
            status(&foreign_seat),
            if least == "nobody" { 200 } else { 401 },
            "another plan's seat: {route}"
        );
        for role in ROLES {
            let expected = match role {
                _ if may(role, least) => 200,
                "nobody" => 401,
                "stranger" if least != "no one" => 404,
                _ => 403,
            };
            assert_eq!(status(cast.token(role)), expected, "{role}: {route}");
        }
    }
}

#[test]
fn the_table_of_routes_leaves_none_out() {
    // These hold a secret of their own, or are the page's files. The other tests cover them.
    let elsewhere = [
        "/api/sign-in",
        "/api/plans/{artifact}/link",
        "/api/plans/{artifact}/channel",
        "/assets/{name}",
        "/open/{code}",
    ];
    let tested = routes("").into_iter().map(|(route, ..)| route.split([' ', '?']).nth(1).unwrap());
    let router = include_str!("../../../channel/src/http/routes.rs")
        .split('"')
        .skip(1)
        .filter(|text| text.starts_with('/'));
    assert_eq!(router.chain(["/healthz"]).collect::<BTreeSet<_>>(), tested.chain(elsewhere).collect());
}

#[test]
fn every_role_against_every_signal_and_an_edit() {
    let cast = Cast::new();
    // One payload that fits every kind, so that each is judged as itself.
    let payload = json!({
        "id": "x", "request": "x", "run": "x", "key": "x", "draft": "x", "text": "x", "intent": "chat", "place": "x",
        "question": "x", "task": 1, "status": "done", "number": 1, "range": [0, 1], "version": "v1", "position": 0, "actor": "x", "role": "helper",
        "query": { "what": "references" }, "right": true, "seat": "x", "choice": { "do": "add", "agent": "x" },
    });
    let kinds = variants::<PersonSignal>(json!({ "kind": "?" }));
    assert!(kinds.contains("plan.approved") && kinds.contains("comment.add"), "{kinds:?}");
    for (role, code) in [("nobody", "UNAUTHORIZED"), ("stranger", "NOT_FOUND")] {
        assert_eq!(crate::refusal_of_join(&cast.node.page(&cast.plan(), cast.token(role)), json!({})), code);
    }
    for role in &ROLES[2..] {
        let mut person = Person::join(&cast.node.page(&cast.plan(), cast.token(role)));
        assert_eq!(person.wait_for_type("access")["access"], *role);
        assert_eq!(
            person.try_edit([0, 0], "x")["code"] != "FORBIDDEN",
            may(role, "editor"),
            "{role}: an edit"
        );
        for kind in &kinds {
            let mut payload = payload.clone();
            payload.as_object_mut().unwrap().retain(|field, _| field != "question" || kind == "tasks.answer");
            serde_json::from_value::<PersonSignal>(json!({ "kind": kind, "payload": payload })).unwrap();
            let least = match kind.as_str() {
                "code.request" => "viewer",
                "amendment.propose" => "commenter",
                kind if kind.starts_with("comment.") => "commenter",
                _ => "editor",
            };
            let answer = person.try_signal(kind, payload);
            assert_eq!(answer["code"] != "FORBIDDEN", may(role, least), "{role}: {kind}: {answer}");
        }
    }
    let artifact = cast.plan();
    let mut seat = Person::join(&cast.node.page(&artifact, &cast.seat_token(&artifact)));
    assert_eq!(seat.try_edit([0, 0], "x")["code"], "FORBIDDEN");
    for kind in &kinds {
        assert_eq!(seat.try_signal(kind, payload.clone())["code"], "FORBIDDEN", "a seat: {kind}");
    }
}

#[test]
fn every_role_against_every_call() {
    let cast = Cast::new();
    let edits = json!({ "edits": [{ "quote": "Some", "text": "More" }] });
    // What only an agent may call is refused to a person of any role.
    let calls = [
        (json!({ "read": {} }), "viewer"),
        (json!({ "export": { "pending": "reject" } }), "viewer"),
        (json!({ "html": "reject" }), "viewer"),
        (json!({ "show": null }), "viewer"),
        (json!({ "diff": { "from": "v1" } }), "viewer"),
        (json!({ "changes": { "from": "v1" } }), "viewer"),
        (json!({ "feedback": null }), "viewer"),
        (json!({ "summary": {} }), "viewer"),
        (
            json!({ "signal": { "kind": "run.status", "payload": { "run": "r", "state": "done" } } }),
            "an agent",
        ),
        (json!({ "catch_up": null }), "viewer"),
        (json!({ "file": { "branch": null } }), "editor"),
        (json!({ "tasks": "pending" }), "editor"),
        (json!({ "printed": { "feedback": [] } }), "editor"),
        (json!({ "sit": { "command": "", "declared": {} } }), "an agent"),
        (json!({ "next": null }), "an agent"),
        (json!({ "again": null }), "an agent"),
        (json!({ "approve_in_harness": null }), "editor"),
        (json!({ "printed": { "role": "observer" } }), "an agent"),
        (json!({ "suggest": edits }), "an agent"),
        (json!({ "apply": edits }), "an agent"),
        (json!({ "respond": [{ "request": 1, "text": "x" }, null] }), "an agent"),
        (json!({ "note": { "text": "x" } }), "an agent"),
        (json!({ "push": { "about": "x" } }), "an agent"),
        (json!({ "report": { "risk": "low", "summary": "x" } }), "an agent"),
        (json!({ "comment": { "text": "x" } }), "an agent"),
        (json!({ "capture": { "text": "x", "splice": false } }), "an agent"),
        (json!({ "inbox": null }), "viewer"),
        (json!({ "working_copy": null }), "viewer"),
        (json!({ "code": ["x", { "id": 1, "result": { "what": "notice", "text": "x" } }] }), "an agent"),
        (json!({ "saw": 0 }), "an agent"),
        (json!({ "take_over": { "message": 1, "generation": 1 } }), "an agent"),
        (json!({ "finish": { "respond": { "request": 1, "text": "x" } } }), "an agent"),
        (json!({ "fail": { "request": { "message": 1, "generation": 1 }, "cause": "x" } }), "an agent"),
        (json!({ "drafted": "path" }), "an agent"),
        (json!({ "split": { "order": 1, "reply": { "Ok": "x" } } }), "an agent"),
    ];
    let named = calls.iter().flat_map(|(call, _)| call.as_object().unwrap().keys().cloned());
    assert_eq!(named.collect::<BTreeSet<_>>(), variants::<Call>(json!("?")));
    let request = format!("POST /api/plans/{}/call", cast.plan());
    for (call, least) in calls {
        serde_json::from_value::<Call>(call.clone()).unwrap();
        for role in &ROLES[2..] {
            let answer = cast.node.ask(cast.token(role), &request, call.clone());
            assert_eq!(answer.status != 403, may(role, least), "{role}: {call}: {}", answer.body);
        }
    }
}

#[test]
fn a_commenter_may_withdraw_only_their_own_suggestion() {
    let cast = Cast::new();
    let artifact = cast.plan();
    let [mut commenter, mut editor] =
        ["commenter", "editor"].map(|role| Person::join(&cast.node.page(&artifact, cast.token(role))));
    let suggest = |person: &mut Person, range: [usize; 2], author: &str| {
        person.sync();
        person.signal("amendment.propose", json!({ "range": range, "text": "Other" }));
        let records = person.all_records("suggestions");
        records.iter().find(|record| record["author"] == author).unwrap()["id"].clone()
    };
    let others = suggest(&mut editor, [13, 17], "editor");
    let own = suggest(&mut commenter, [2, 6], "commenter");
    for (kind, payload) in [
        ("suggestion.reject", json!({ "ids": [others] })),
        ("suggestion.reject", json!({ "id": others, "ids": [own] })),
        ("suggestion.reject", json!({ "id": own, "reason": "Words for the agent" })),
        ("suggestion.accept", json!({ "id": own })),
    ] {
        assert_eq!(commenter.try_signal(kind, payload.clone())["code"], "FORBIDDEN", "{kind}: {payload}");
    }
    commenter.signal("suggestion.reject", json!({ "ids": [own] }));
    let text = commenter.text();
    assert!(text.starts_with("# Plan\n") && text.contains("text~>Other"), "{text}");
}

//! An agent is given only what was sent by someone whom it serves, and who may still edit the plan.

use std::sync::{Mutex, mpsc};

use planseat_tests::{Member, Node, PATIENCE, Team};
use serde_json::{Value, json};

use crate::balancer::Balancer;

const DRAFT: &str = "# Queue\n\nUse Redis.\n";

fn artifact_of(url: &str) -> &str {
    url.split(['/', '#']).nth(4).unwrap()
}

#[test]
fn a_capture_does_not_close_what_the_hook_withheld() {
    let team = Team::on_sqlite();
    let node = team.node();
    let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
    let hook = ada.world.hook(DRAFT, &["--server", &node.url]);
    let artifact = artifact_of(&hook.url);
    ada.share(&node, artifact, "grace", Some("editor"));
    grace.join(&node, artifact).assign("hers", "Unasked task");
    let mut owner = ada.join(&node, artifact);
    owner.assign("mine", "Add a rollback");
    let denial = hook.denial();
    assert!(denial.contains("Add a rollback") && !denial.contains("Unasked"), "{denial}");

    let _second = ada.world.hook(&DRAFT.replace("Redis", "NATS"), &["--server", &node.url]);
    let requests = owner.records()["requests"].take();
    assert_eq!([&requests[0]["state"], &requests[1]["state"]], ["queued", "answered"]);
    let answer = json!({ "request": "hers", "text": "Done" });
    ada.world
        .verb(&format!("respond --artifact {artifact} --server {}", node.url), answer)
        .refused("REQUEST_GONE", 1);
}

#[test]
fn the_hook_passes_on_the_approved_text_although_the_plan_changes_before_it_is_fetched() {
    let ((reached, fetching), (release, released)) = (mpsc::channel(), mpsc::channel());
    let released = Mutex::new(released);
    let balancer = Balancer::inspecting(move |bytes| {
        if String::from_utf8_lossy(bytes).contains(r#"{"show":"#) {
            reached.send(()).unwrap();
            released.lock().unwrap().recv_timeout(PATIENCE).unwrap()
        }
    });
    let team = Team::on_sqlite();
    let node = team.node_with(&["--public-url", &balancer.url]);
    balancer.send_to(&node);
    let ada = team.member("ada", &node);
    ada.log_in(&balancer.url).text();
    let hook = ada.world.hook(DRAFT, &["--server", &balancer.url]);
    let mut owner = ada.join(&node, artifact_of(&hook.url));
    owner.approve();
    fetching.recv_timeout(PATIENCE).unwrap();
    owner.signal("plan.reopened", json!({}));
    owner.replace("Redis", "anything");
    release.send(()).unwrap();
    assert_eq!(hook.approved_plan(), DRAFT);
}

/// Ada's plan, with her agent at it, which also serves Grace.
struct Scene {
    ada: Member,
    grace: Member,
    artifact: String,
    node: Node,
    team: Team,
}

impl Scene {
    fn new() -> Self {
        let team = Team::on_sqlite();
        let node = team.node();
        let (ada, grace) = (team.member("ada", &node), team.member("grace", &node));
        let artifact = ada.start(&node, DRAFT, &["--allow", "grace"]).field("artifact").into();
        Self { ada, grace, artifact, node, team }
    }

    fn share(&self, access: Option<&str>) {
        self.ada.share(&self.node, &self.artifact, "grace", access);
    }

    fn post(&self, member: &Member, route: &str, body: Value) -> Value {
        self.node.ask(&member.token, &format!("POST /api/plans/{}/{route}", self.artifact), body).json()
    }

    #[track_caller]
    fn assert_request_is_withdrawn_by(&self, loss: impl FnOnce()) {
        self.grace.join(&self.node, &self.artifact).assign("hers", "Run this");
        let mut owner = self.ada.join(&self.node, &self.artifact);
        owner.assign("mine", "Tidy up");
        loss();
        assert_eq!(self.ada.world.next_signal()["payload"]["id"], "mine");
        self.ada.world.assert_no_signal();
        assert_eq!(owner.records()["requests"][0]["state"], "taken_back");
    }
}

#[test]
fn a_share_that_is_lost_or_lowered_withdraws_the_users_requests() {
    for access in [None, Some("commenter")] {
        let scene = Scene::new();
        scene.share(Some("editor"));
        scene.assert_request_is_withdrawn_by(|| scene.share(access));
    }
}

#[test]
fn a_share_that_comes_back_does_not_bring_the_requests_back() {
    let scene = Scene::new();
    scene.share(Some("editor"));
    scene
        .assert_request_is_withdrawn_by(|| [None, Some("editor")].into_iter().for_each(|it| scene.share(it)));
}

#[test]
fn a_link_that_is_turned_off_withdraws_the_requests_of_those_who_came_by_it() {
    let scene = Scene::new();
    let sharing = scene.post(&scene.ada, "sharing", json!({ "with": "link", "access": "editor" }));
    scene.post(
        &scene.grace,
        "link",
        json!({ "code": sharing["new_link"].as_str().unwrap().rsplit('=').next() }),
    );
    scene.assert_request_is_withdrawn_by(|| {
        drop(scene.post(&scene.ada, "sharing", json!({ "with": "link" })))
    });
}

#[test]
fn removing_a_user_withdraws_their_requests() {
    let scene = Scene::new();
    scene.share(Some("editor"));
    scene.assert_request_is_withdrawn_by(|| {
        assert_eq!(scene.team.run(&["user", "remove", "grace"]).status, 0)
    });
}

//! Ghost text end to end: the real binary between a raw WebSocket and a loopback provider.
//! The person and the commands block, so the provider needs a thread of its own.

use std::{fs, io::Read};

use planseat_seat::model::Api;
use planseat_tests::{
    Person, Process, Ran, Started, World,
    provider::{APIS, Asked, Provider, error_body, error_event, text_event},
    range_of,
};
use serde_json::{Value, json};

const PLAN: &str = "# Umzug 😎\n\nWe use Redis.\n\n1. Back up the\n2. Move.\n";
const KEY: &str = "sk-test-4f9a1c7e2b8d6035";
const START: [&str; 5] = ["start", "--file", "plan.md", "--model", "@fast"];

struct Scene {
    provider: Provider,
    person: Person,
    seat: Process,
    world: World,
}

impl Scene {
    async fn with(api: Api) -> Self {
        let (provider, world) = (Provider::start().await, World::default());
        // Longer than a test waits, so that a time-out cannot pass for a cancellation.
        world.configure(provider.config(api) + "key_env = \"FAST_KEY\"\ntimeout = 600\n");
        world.write("plan.md", PLAN);
        let seat = Process::of(world.command(&START).env("FAST_KEY", KEY));
        let mut person = Started(seat.line()).person();
        person.wait_for(|message| message["seats"][0]["ghost"] == json!({"model": "@fast", "trouble": null}));
        Self { provider, person, seat, world }
    }

    fn request_after(&mut self, id: u32, anchor: &str) {
        let [_, position] = range_of(&self.person.text(), anchor);
        self.person.signal("complete.request", json!({"request": id, "position": position}));
    }

    async fn request(&mut self, id: u32) -> Asked {
        self.request_after(id, "Back up the");
        self.provider.next().await
    }

    /// The text of the next offer, and whether more is coming.
    fn offer(&mut self, id: u32) -> Value {
        let payload = self.person.wait_for_signal("complete.suggestion")["payload"].take();
        assert_eq!(payload["request"], id, "{payload}");
        json!([payload["text"], payload["partial"]])
    }

    fn trouble(&mut self) -> String {
        let trouble = |message: &Value| message["seats"][0]["ghost"]["trouble"].as_str().map(String::from);
        trouble(&self.person.wait_for(|message| trouble(message).is_some())).expect("a cause")
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn words_stream_to_the_page_and_reach_neither_the_plan_nor_the_agent() {
    for api in APIS {
        let mut scene = Scene::with(api).await;
        let asked = scene.request(1).await;
        let (header, value) = match api {
            Api::Anthropic => ("x-api-key", KEY.to_owned()),
            _ => ("authorization", format!("Bearer {KEY}")),
        };
        assert_eq!(asked.headers[header], value);
        assert_eq!(asked.headers.contains_key("anthropic-version"), api == Api::Anthropic);
        let answering = asked.stream();
        answering.send(text_event(api, " große ta"));
        assert_eq!(scene.offer(1), json!([" große", true]));
        answering.send(text_event(api, "ble.\n2. Move."));
        assert_eq!(scene.offer(1), json!([" große table.", false]));
        answering.closed().await;

        assert_eq!(scene.world.text(), PLAN);
        scene.world.assert_no_signal();
        scene.person.assign("next", "Go on");
        let printed = [scene.seat.line(), scene.seat.line()].map(|line| line["signal"]["kind"].clone());
        assert_eq!(printed, ["complete.request", "agent.request"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancel_an_edit_or_a_newer_request_closes_the_request_to_the_model() {
    let interruptions: [fn(&mut Scene); 4] = [
        |scene| drop(scene.person.signal("complete.cancel", json!({"request": 1}))),
        |scene| scene.person.type_after("Move", " on"),
        |scene| drop(scene.world.edit("apply", "Redis", "Kafka").json()),
        |scene| scene.request_after(2, "Move."),
    ];
    for interrupt in interruptions {
        for has_begun in [false, true] {
            let mut scene = Scene::with(Api::Ollama).await;
            let asked = scene.request(1).await;
            if has_begun {
                let answering = asked.stream();
                answering.send(text_event(Api::Ollama, " old ro"));
                scene.offer(1);
                interrupt(&mut scene);
                answering.closed().await;
            } else {
                interrupt(&mut scene);
                asked.closed().await;
            }
            scene.world.assert_no_signal();
            let heard = json!(scene.person.sync()).to_string();
            assert!(!heard.contains("complete.suggestion"), "{heard}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn edits_and_signals_go_on_while_the_model_hangs_and_while_it_rests() {
    let mut scene = Scene::with(Api::Anthropic).await;
    let hanging = scene.request(1).await;
    scene.person.assign("first", "Add a step");
    assert_eq!(scene.world.next_signal()["payload"]["id"], "first");

    hanging.refuse(529, &[("retry-after", "3600")], error_body(Api::Anthropic, "Overloaded"));
    assert_eq!(scene.offer(1), json!(["", false]));
    assert_eq!(scene.trouble(), "overloaded (HTTP 529): Overloaded");

    scene.person.type_after("Back up the", " old");
    scene.request_after(2, "the old");
    assert_eq!(scene.offer(2), json!(["", false]));
    assert!(scene.provider.is_idle());
    scene.person.assign("second", "And another");
    assert_eq!(scene.world.next_signal()["payload"]["id"], "second");
    assert!(scene.world.text().contains("Back up the old\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_model_sees_no_suggestion_and_is_not_asked_inside_one() {
    let mut scene = Scene::with(Api::MistralFim).await;
    scene.world.edit("suggest", "Redis", "Kafka").json();
    scene.world.edit("suggest", "Move.", "Move. Then rest.").json();
    scene.request_after(1, "Kafka");
    assert_eq!(scene.offer(1), json!(["", false]));

    let asked = scene.request(2).await;
    let (before, after) = PLAN.split_at(PLAN.find("\n2.").unwrap());
    assert_eq!([&asked.body["prompt"], &asked.body["suffix"]], [before, after]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_alternative_is_one_that_was_not_seen() {
    let mut scene = Scene::with(Api::LlamaCpp).await;
    let [_, position] = range_of(PLAN, "Back up the");
    scene.person.signal("complete.request", json!({"request": 1, "position": position, "seen": [" logs."]}));
    for text in [" logs.", " rows."] {
        scene.provider.next().await.answer(Api::LlamaCpp, text);
    }
    assert_eq!(scene.offer(1), json!([" rows.", false]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_that_the_provider_echoes_shows_nowhere() {
    const API: Api = Api::OpenaiChat;
    let echoes: [fn(Asked); 4] = [
        |asked| asked.refuse(401, &[], error_body(API, &format!("Incorrect API key provided: {KEY}."))),
        |asked| asked.refuse(500, &[], format!("{} Bearer {KEY}", "x".repeat(215))),
        |asked| asked.stream().send(error_event(API, &format!("key={KEY}"))),
        |asked| {
            asked.stream().send(text_event(API, &KEY[..9]) + &text_event(API, &format!("{} now", &KEY[9..])))
        },
    ];
    for echo in echoes {
        let mut scene = Scene::with(API).await;
        echo(scene.request(1).await);
        assert_eq!(scene.offer(1), json!(["", false]));
        let mut shown = scene.trouble() + &json!(scene.person.sync()).to_string();

        let mut trial = Process::of(scene.world.command(&["models", "test", "fast"]).env("FAST_KEY", KEY));
        echo(scene.provider.next().await);
        assert_eq!(trial.exit_status(), Some(1));
        scene.world.run(&["stop"]).json();
        for process in [&mut scene.seat, &mut trial] {
            shown.extend(std::iter::from_fn(|| process.try_line()).map(|line| line.to_string()));
            process.child.stderr.take().unwrap().read_to_string(&mut shown).unwrap();
        }
        for file in fs::read_dir(&scene.world.home).unwrap() {
            shown += &String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap_or_default());
        }
        assert!(shown.contains("MODEL_FAILED") && !shown.contains(&KEY[..8]) && !shown.contains(&KEY[16..]));
    }
}

/// A detached seat whose environment names a proxy.
fn start_behind(proxy: &Provider, config: &str) -> (World, Person) {
    let world = World::default();
    world.configure(format!("{config}key_env = \"FAST_KEY\"\n"));
    world.write("plan.md", "Use");
    let mut start = world.command(&START);
    start.arg("--detach").env("FAST_KEY", format!("{KEY}\r\n")).env_remove("NO_PROXY").env_remove("no_proxy");
    start.envs(["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &proxy.url)));
    let person = Started(Ran::of(&mut start, b"").json()).person();
    (world, person)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_detached_seat_has_the_key_and_goes_past_the_proxy_to_a_local_model() {
    let (mut provider, proxy) = (Provider::start().await, Provider::start().await);
    let (_world, mut person) = start_behind(&proxy, &provider.config(Api::OpenaiChat));
    person.signal("complete.request", json!({"request": "c1", "position": 3}));
    assert_eq!(provider.next().await.headers["authorization"], format!("Bearer {KEY}"));
    assert!(proxy.is_idle());
    assert!(person.records()["agents"][0]["command"].as_str().unwrap().contains("--model"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_remote_model_is_connected_to_ahead_of_time_and_again_after_a_cancel() {
    // The proxy answers for the remote host, so nothing leaves this machine.
    let mut proxy = Provider::start().await;
    let config = proxy.config(Api::OpenaiChat).replace(&proxy.url, "http://models.invalid");
    let (_world, mut person) = start_behind(&proxy, &config);
    for request in 0..2 {
        let warming = proxy.next().await;
        assert!(
            warming.path == "/" && warming.body.is_null() && !warming.headers.contains_key("authorization")
        );
        warming.respond(404, &[]);
        person.signal("complete.request", json!({"request": request, "position": 3}));
        let asked = proxy.next().await;
        assert_eq!(asked.path, "/v1/chat/completions");
        person.signal("complete.cancel", json!({"request": request}));
        asked.closed().await;
    }
}

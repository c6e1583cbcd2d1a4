//! Models that think by default, each behind an alias with nothing in `extra`.

use planseat_seat::{
    ghost::Trial,
    model::{Api, ModelError},
    testing::Chat,
};
use planseat_tests::{
    World,
    provider::{Asked, Provider, capped_chat, error_body, text_event, thought_event, transcript},
};
use serde_json::{Value, json};
use tokio::select;

const ANSWER: &str = " orders table.";

/// Chats twice with a server that `play`s each request. Gives these fields of each request's body.
async fn requests_of_two_chats(api: Api, fields: &[&str], play: impl Fn(Asked)) -> Value {
    let mut provider = Provider::start().await;
    let (model, mut sent) = (provider.model(api), Vec::<Value>::new());
    let serve = async {
        loop {
            let asked = provider.next().await;
            sent.push(fields.iter().map(|field| asked.body.pointer(field).cloned()).collect());
            play(asked);
        }
    };
    let chat = async {
        for _ in 0..2 {
            let chat = Chat { system: String::new(), examples: Vec::new(), user: "Hi".into(), max_tokens: 9 };
            assert!(model.chat(chat).await.expect("an answer").ends_with(ANSWER.trim()));
        }
    };
    select! { () = chat => sent.into(), never = serve => never }
}

fn think_and_answer(asked: Asked, api: Api) {
    asked.stream().send(thought_event(api) + &transcript(api, &[ANSWER]));
}

/// As Ollama serves a model that thinks unless it is told not to.
fn play_ollama_chat(asked: Asked) {
    match asked.body["reasoning_effort"].as_str() {
        Some("none") => asked.answer(Api::OpenaiChat, ANSWER),
        _ => asked.stream().send(thought_event(Api::OpenaiChat) + &capped_chat()),
    }
}

#[tokio::test]
async fn a_model_that_begins_to_think_is_told_not_to_and_stays_capped() {
    let sent =
        requests_of_two_chats(Api::OpenaiChat, &["/max_tokens", "/reasoning_effort"], play_ollama_chat);
    assert_eq!(sent.await, json!([[9, null], [9, "none"], [9, "none"]]));
}

#[tokio::test]
async fn a_model_that_thinks_unseen_gets_the_least_effort_that_it_takes_and_room_to_think() {
    const API: Api = Api::OpenaiChat;
    for (least, found) in [("minimal", 3), ("low", 4), ("", 5)] {
        let sent = requests_of_two_chats(API, &["/max_completion_tokens", "/reasoning_effort"], |asked| {
            let effort = asked.body["reasoning_effort"].as_str();
            match asked.body["max_completion_tokens"].as_u64() {
                None => asked.refuse(400, &[], error_body(API, "Use 'max_completion_tokens' instead.")),
                _ if effort.is_some_and(|effort| effort != least) => {
                    asked.refuse(400, &[], error_body(API, "Unsupported value"))
                }
                Some(..500) => asked.stream().send(capped_chat()),
                Some(_) => asked.answer(API, ANSWER),
            }
        });
        let (sent, taken) = (sent.await, json!([1033, Some(least).filter(|it| !it.is_empty())]));
        assert_eq!(sent.as_array().unwrap()[found..], [taken.clone(), taken], "{sent}");
    }
}

#[tokio::test]
async fn claude_has_its_thinking_turned_off_or_else_down() {
    const API: Api = Api::Anthropic;
    let fields = ["/max_tokens", "/thinking/type", "/output_config/effort"];
    for (can_stop, expected) in [
        (true, json!([[9, null, null], [9, "disabled", null], [9, "disabled", null]])),
        (false, json!([[9, null, null], [9, "disabled", null], [1033, null, "low"], [1033, null, "low"]])),
    ] {
        let sent = requests_of_two_chats(API, &fields, |asked| match asked.body.get("thinking") {
            Some(_) if can_stop => asked.answer(API, ANSWER),
            Some(_) => asked.refuse(400, &[], error_body(API, "Not supported for this model")),
            None => think_and_answer(asked, API),
        });
        assert_eq!(sent.await, expected);
    }
}

#[tokio::test]
async fn a_model_that_thinks_whatever_it_is_told_gets_room() {
    let ollama = |asked| think_and_answer(asked, Api::Ollama);
    let sent = requests_of_two_chats(Api::Ollama, &["/options/num_predict", "/think"], ollama).await;
    assert_eq!(sent, json!([[9, false], [9, false], [1033, "low"], [1033, "low"]]));

    let in_tags = |asked: Asked| match asked.body["max_tokens"].as_u64() {
        Some(9) => asked.stream().send(text_event(Api::OpenaiChat, "<think>Hm") + &capped_chat()),
        _ => asked.answer(Api::OpenaiChat, &format!("<think>Hm</think>{ANSWER}")),
    };
    let sent = requests_of_two_chats(Api::OpenaiChat, &["/max_tokens"], in_tags).await;
    assert_eq!(sent, json!([[9], [9], [1033], [1033]]));
}

#[tokio::test]
async fn a_model_that_never_gets_to_its_answer_is_a_fault_that_says_so() {
    let mut provider = Provider::start().await;
    let model = provider.model(Api::OpenaiChat);
    let (trial, ()) = tokio::join!(Trial::of(&model), async {
        for _ in 0..3 {
            provider.next().await.stream().send(thought_event(Api::OpenaiChat) + &capped_chat());
        }
    });
    assert_eq!(trial.unwrap_err(), ModelError::OnlyThought);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_thinking_model_gives_ghost_text_as_models_add_configures_it() {
    let (mut provider, world) = (Provider::start().await, World::default());
    world
        .run(&["models", "add", "fast", "--api", "openai-chat", "--url", &provider.url, "--model", "m"])
        .text();
    let trial = world.spawn(&["models", "test", "fast", "--json"]);
    for _ in 0..2 {
        play_ollama_chat(provider.next().await);
    }
    assert_eq!(trial.line()["text"], ANSWER);
}

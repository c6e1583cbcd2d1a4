//! Each adapter against a loopback server that streams its API's shapes.

use std::time::{Duration, SystemTime};

use planseat_seat::{
    model::{Alias, Api, Model, ModelError},
    testing::{Chat, Gap, Prompt},
};
use planseat_tests::provider::{
    self, APIS, Asked, Provider, error_body, error_event, text_event, transcript,
};
use serde_json::{Value, json};
use tokio::join;

fn chat() -> Chat {
    Chat { system: "Be brief.".into(), examples: Vec::new(), user: "Hello".into(), max_tokens: 9 }
}

fn prompt(api: Api) -> Prompt {
    let gap = Gap { before: "Back".into(), after: " first".into(), max_tokens: 9, temperature: 0.5 };
    if api.fills_gaps() { Prompt::Gap(gap) } else { Prompt::Chat(chat()) }
}

async fn whole_reply(model: &Model) -> Result<String, ModelError> {
    let mut reply = model.ask(&prompt(model.api())).await?;
    while reply.advance().await? {}
    Ok(reply.text().into())
}

async fn exchange(api: Api, play: impl FnOnce(Asked)) -> Result<String, ModelError> {
    let mut provider = Provider::start().await;
    let model = provider.model(api);
    join!(whole_reply(&model), async { play(provider.next().await) }).0
}

async fn fault(api: Api, play: impl FnOnce(Asked)) -> String {
    exchange(api, play).await.expect_err("a fault").to_string()
}

fn documented_request(api: Api) -> (&'static str, Value) {
    let user = json!({"role": "user", "content": "Hello"});
    let system = json!({"role": "system", "content": "Be brief."});
    let fill = json!({"prompt": "Back", "suffix": " first", "max_tokens": 9, "temperature": 0.5});
    let (path, mut body) = match api {
        Api::OpenaiChat => ("/v1/chat/completions", json!({"messages": [system, user], "max_tokens": 9})),
        Api::OpenaiCompletions => ("/v1/completions", fill),
        Api::MistralFim => ("/v1/fim/completions", fill),
        Api::Anthropic => {
            ("/v1/messages", json!({"system": "Be brief.", "messages": [user], "max_tokens": 9}))
        }
        Api::Ollama => {
            let options = json!({"num_predict": 9, "temperature": 0.5});
            (
                "/api/generate",
                json!({"prompt": "Back", "suffix": " first", "options": options, "keep_alive": "30m", "think": false}),
            )
        }
        Api::LlamaCpp => (
            "/infill",
            json!({
                "input_prefix": "Back", "input_suffix": " first", "n_predict": 9, "temperature": 0.5,
                "cache_prompt": true,
            }),
        ),
    };
    (body["model"], body["stream"]) = ("tiny".into(), true.into());
    (path, body)
}

#[tokio::test]
async fn each_api_gets_its_own_request_and_is_understood_however_the_bytes_are_split() {
    for api in APIS {
        for chunk_size in [1, 2, 7, 4096] {
            let reply = exchange(api, |asked| {
                assert_eq!((asked.path.as_str(), asked.body.clone()), documented_request(api));
                let answering = asked.stream();
                let bytes = "\u{feff}".to_owned() + &transcript(api, &[" up", " Grüße 😎", "\n数据"]);
                bytes.as_bytes().chunks(chunk_size).for_each(|chunk| answering.send(chunk));
            });
            assert_eq!(reply.await.as_deref(), Ok(" up Grüße 😎\n数据"), "{api} in chunks of {chunk_size}");
        }
    }
}

#[tokio::test]
async fn every_api_can_chat_and_keeps_its_connection() {
    for api in APIS {
        let mut provider = Provider::start().await;
        let model = provider.model(api);
        let mut peers = Vec::new();
        for _ in 0..20 {
            let (answer, ()) = join!(model.chat(chat()), async {
                let asked = provider.next().await;
                let body = asked.body.to_string();
                assert!(body.contains("Be brief.") && body.contains("Hello"), "{body}");
                peers.push(asked.peer);
                let shape = if asked.path == "/v1/chat/completions" { Api::OpenaiChat } else { api };
                asked.answer(shape, "Good day.\n");
            });
            assert_eq!(answer.as_deref(), Ok("Good day."), "{api}");
        }
        assert!(peers.windows(2).any(|pair| pair[0] == pair[1]), "{api} connects anew each time");
    }
}

#[tokio::test]
async fn a_server_that_refuses_the_preferred_form_gets_the_other_one_from_then_on() {
    for (api, status, message, dropped, added) in [
        (Api::LlamaCpp, 501, "Infill is not supported by this model", "input_suffix", "prompt"),
        (Api::Ollama, 400, "tiny does not support insert", "suffix", "raw"),
        (Api::OpenaiCompletions, 400, "Unrecognized request argument: suffix", "suffix", "prompt"),
        (Api::OpenaiChat, 400, "Use 'max_completion_tokens' instead.", "max_tokens", "max_completion_tokens"),
    ] {
        let mut provider = Provider::start().await;
        let model = provider.model(api);
        let (replies, ()) = join!(async { [whole_reply(&model).await, whole_reply(&model).await] }, async {
            provider.next().await.refuse(status, &[], error_body(api, message));
            for _ in 0..2 {
                let asked = provider.next().await;
                assert!(
                    asked.body.get(dropped).is_none() && asked.body.get(added).is_some(),
                    "{}",
                    asked.body
                );
                asked.answer(api, " up");
            }
        });
        assert_eq!(replies, [Ok(" up".into()), Ok(" up".into())]);
    }
}

#[tokio::test]
async fn a_gateway_that_answers_all_at_once_is_understood() {
    for (api, body) in [
        (Api::OpenaiChat, json!({"choices": [{"message": {"role": "assistant", "content": " up"}}]})),
        (Api::Anthropic, json!({"type": "message", "content": [{"type": "text", "text": " up"}]})),
        (Api::LlamaCpp, json!({"content": " up", "stop": true})),
    ] {
        let json = [("content-type", "application/json; charset=utf-8")];
        let reply = exchange(api, |asked| asked.respond(200, &json).send(format!("{body:#}")));
        assert_eq!(reply.await.as_deref(), Ok(" up"), "{api}");
    }
}

#[tokio::test]
async fn extra_fields_are_laid_over_the_request() {
    let mut provider = Provider::start().await;
    let extra = serde_json::from_value(json!({"options": {"num_ctx": 512}, "keep_alive": -1})).unwrap();
    let model = provider::model(Alias { extra, ..provider.alias(Api::Ollama) });
    let (_, body) = join!(whole_reply(&model), async { provider.next().await.body });
    assert_eq!(body["options"], json!({"num_predict": 9, "temperature": 0.5, "num_ctx": 512}));
    assert_eq!(body["keep_alive"], -1);
}

#[tokio::test]
async fn a_cap_in_extra_takes_the_place_of_ours_under_either_name() {
    let mut provider = Provider::start().await;
    let extra = serde_json::from_value(json!({"max_completion_tokens": 500})).unwrap();
    let model = provider::model(Alias { extra, ..provider.alias(Api::OpenaiChat) });
    let (_, body) = join!(whole_reply(&model), async { provider.next().await.body });
    assert_eq!(json!([body["max_tokens"], body["max_completion_tokens"]]), json!([500, null]));
}

#[tokio::test]
async fn a_refusal_is_told_in_the_providers_own_words() {
    for api in APIS {
        for (status, meaning) in [(401, "the key was refused"), (429, "rate limited"), (529, "overloaded")] {
            let told = fault(api, |asked| asked.refuse(status, &[], error_body(api, "Not\u{1b}now."))).await;
            assert_eq!(told, format!("{meaning} (HTTP {status}): Not now."));
        }
    }
    let gateway = fault(Api::OpenaiChat, |asked| asked.refuse(502, &[], "<html>Bad Gateway</html>"));
    assert_eq!(gateway.await, "server error (HTTP 502)");
    assert!(fault(Api::Ollama, |asked| asked.refuse(500, &[], "é".repeat(99_000))).await.len() < 600);
}

#[tokio::test]
async fn retry_after_is_read_in_each_of_its_forms() {
    let asked_for = async |headers: &[(&str, &str)]| match exchange(Api::Anthropic, |asked| {
        asked.refuse(429, headers, "")
    })
    .await
    {
        Err(ModelError::Refused { retry_after, .. }) => retry_after,
        other => panic!("{other:?}"),
    };
    assert_eq!(asked_for(&[("retry-after", "7")]).await, Some(Duration::from_secs(7)));
    let both = [("retry-after", "2"), ("retry-after-ms", "1500")];
    assert_eq!(asked_for(&both).await, Some(Duration::from_millis(1500)));
    let date = SystemTime::UNIX_EPOCH + Duration::from_secs(7_258_118_400);
    let until_date = asked_for(&[("retry-after", "Wed, 01 Jan 2200 00:00:00 GMT")]).await.unwrap();
    assert!(SystemTime::now() + until_date >= date);
    for nonsense in ["-1", "NaN", "1e99", "soon"] {
        assert_eq!(asked_for(&[("retry-after", nonsense)]).await, None);
    }
}

#[tokio::test]
async fn a_stream_that_fails_or_stops_short_is_a_fault() {
    for api in APIS {
        let failing = text_event(api, " up") + &error_event(api, "Overloaded");
        assert_eq!(fault(api, |asked| asked.stream().send(failing)).await, "the reply broke off: Overloaded");
        let short = fault(api, |asked| asked.stream().send(text_event(api, " up"))).await;
        assert_eq!(short, "the reply broke off: the server closed it early");
    }
}

#[tokio::test]
async fn a_connection_that_drops_in_mid_stream_is_a_fault() {
    let mut provider = Provider::start().await;
    let (model, prompt) = (provider.model(Api::Ollama), prompt(Api::Ollama));
    let (reply, answering) = join!(model.ask(&prompt), async { provider.next().await.stream() });
    answering.reset();
    assert!(matches!(reply.unwrap().advance().await, Err(ModelError::BrokeOff(_))));
}

#[tokio::test]
async fn a_body_that_is_not_the_apis_is_garbled() {
    let endless = vec![b'x'; 5 << 20];
    for api in APIS {
        for body in [
            &b""[..],
            b"<html>Sign in</html>",
            b"data: {\"cho\n\n",
            b"data: \xff\xfe\n\n",
            b"[1]\n",
            &endless,
        ] {
            let told = fault(api, |asked| asked.stream().send(body)).await;
            assert!(told.starts_with("garbled reply"), "{api}: {told}");
        }
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Provider::start().await;
    let told = fault(Api::Anthropic, |asked| asked.refuse(307, &[("location", &elsewhere.url)], "")).await;
    assert!(told.contains("redirects") && elsewhere.is_idle(), "{told}");
}

#[tokio::test]
async fn a_server_that_says_nothing_or_only_pings_times_out() {
    for pings in [false, true] {
        let mut provider = Provider::start().await;
        let model = provider.model(Api::Anthropic);
        let (reply, _open) = join!(whole_reply(&model), async {
            let asked = provider.next().await;
            let open = if pings { Ok(asked.stream()) } else { Err(asked) };
            open.iter().for_each(|answering| answering.send("event: ping\ndata: {\"type\":\"ping\"}\n\n"));
            tokio::time::pause();
            open
        });
        tokio::time::resume();
        assert_eq!(reply, Err(ModelError::TimedOut(Duration::from_secs(10))));
    }
}

#[tokio::test]
async fn a_reply_that_trickles_without_end_times_out() {
    let mut provider = Provider::start().await;
    let (model, prompt) = (provider.model(Api::Ollama), prompt(Api::Ollama));
    let (reply, answering) = join!(model.ask(&prompt), async { provider.next().await.stream() });
    let mut reply = reply.unwrap();
    for _ in 0..14 {
        answering.send(text_event(Api::Ollama, " on"));
        reply.advance().await.unwrap();
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(9)).await;
        tokio::time::resume();
    }
    assert_eq!(reply.advance().await, Err(ModelError::TooLong(Duration::from_secs(120))));
}

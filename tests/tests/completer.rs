//! The completer against a loopback provider: streaming, alternatives, and resting after a fault.

use std::time::Duration;

use planseat_seat::{
    model::Api,
    testing::{Completer, Offer, Window},
};
use planseat_tests::provider::{APIS, Provider, error_body, error_event, text_event};
use tokio::{join, time};

const PLAN: &str = "# Move\n\nBack up the";

async fn offers(completer: &Completer, seen: &[&str]) -> Vec<(String, bool)> {
    let window = Window::at(&PLAN.into(), PLAN.len(), &[]).expect("a window");
    let seen: Vec<_> = seen.iter().map(ToString::to_string).collect();
    let mut offers = Vec::new();
    completer.complete(&window, &seen, |Offer { text, partial }| offers.push((text, partial))).await;
    offers
}

fn only(text: &str) -> [(String, bool); 1] {
    [(text.into(), false)]
}

fn trouble(completer: &Completer) -> Option<String> {
    completer.status().borrow().trouble.clone()
}

async fn start(api: Api) -> (Completer, Provider) {
    let provider = Provider::start().await;
    (Completer::new(provider.model(api)), provider)
}

#[tokio::test]
async fn words_stream_and_the_request_closes_at_the_end_of_the_sentence() {
    for api in APIS {
        let (completer, mut provider) = start(api).await;
        let (offers, ()) = join!(offers(&completer, &[]), async {
            let answering = provider.next().await.stream();
            [" ord", "ers", " table", ".", " Then"]
                .iter()
                .for_each(|piece| answering.send(text_event(api, piece)));
            answering.closed().await;
        });
        assert_eq!(offers, [(" orders".into(), true), (" orders table.".into(), false)], "{api}");
    }
}

#[tokio::test]
async fn an_alternative_differs_from_all_that_was_seen() {
    for api in [Api::OpenaiChat, Api::LlamaCpp] {
        let (completer, mut provider) = start(api).await;
        let (offers, ()) = join!(offers(&completer, &[" old rows.", " logs."]), async {
            for text in [" old rows.", " Logs", " old files now."] {
                let asked = provider.next().await;
                assert!(asked.body["temperature"] == 0.9 || asked.body.to_string().contains("old rows."));
                asked.answer(api, text);
            }
        });
        assert_eq!(offers, [(" old files".into(), true), (" old files now.".into(), false)]);
    }
}

#[tokio::test]
async fn a_model_with_no_alternative_is_asked_three_times() {
    let (completer, mut provider) = start(Api::Ollama).await;
    let (offers, ()) = join!(offers(&completer, &[" logs."]), async {
        for _ in 0..3 {
            provider.next().await.answer(Api::Ollama, " logs.");
        }
    });
    assert_eq!((offers, trouble(&completer)), (only("").into(), None));
}

#[tokio::test]
async fn a_rate_limited_model_is_left_alone_for_as_long_as_it_asks() {
    let api = Api::Anthropic;
    let (completer, mut provider) = start(api).await;
    let (refused, ()) = join!(offers(&completer, &[]), async {
        provider.next().await.refuse(429, &[("retry-after", "3600")], error_body(api, "Slow down"));
    });
    assert_eq!(refused, only(""));

    time::pause();
    time::advance(Duration::from_secs(3000)).await;
    assert_eq!(offers(&completer, &[]).await, only(""));
    assert!(provider.is_idle());
    assert_eq!(trouble(&completer).unwrap(), "rate limited (HTTP 429): Slow down");

    time::advance(Duration::from_secs(600)).await;
    time::resume();
    let (answered, ()) = join!(offers(&completer, &[]), async { provider.next().await.answer(api, "logs.") });
    assert_eq!((answered, trouble(&completer)), (only(" logs.").into(), None));
}

#[tokio::test]
async fn an_error_in_mid_stream_leaves_the_words_on_show() {
    let api = Api::OpenaiChat;
    let (completer, mut provider) = start(api).await;
    let (offers, ()) = join!(offers(&completer, &[]), async {
        provider.next().await.stream().send(text_event(api, "orders ta") + &error_event(api, "Overloaded"));
    });
    assert_eq!(offers, [(" orders".into(), true), (" orders".into(), false)]);
    assert_eq!(trouble(&completer).unwrap(), "the reply broke off: Overloaded");
}

#[tokio::test]
async fn silence_is_a_fault_in_a_chat_at_once_and_in_a_gap_only_as_a_streak() {
    for (api, silences) in [(Api::OpenaiChat, 1), (Api::MistralFim, 6)] {
        let (completer, mut provider) = start(api).await;
        for _ in 0..silences {
            assert_eq!(trouble(&completer), None);
            let (offers, ()) =
                join!(offers(&completer, &[]), async { provider.next().await.answer(api, "") });
            assert_eq!(offers, only(""));
        }
        assert_eq!(trouble(&completer).unwrap(), "the reply was empty");
    }
}

//! Our own share of the wait for ghost text: from `complete.request` leaving a person's socket to the
//! first words arriving on it, with a model that answers at once.

use std::time::{Duration, Instant};

use planseat_seat::model::Api;
use planseat_tests::{World, provider::Provider};
use serde_json::json;

const API: Api = Api::OpenaiChat;
const PLANS: [(&str, usize); 4] =
    [("2 KB", 2_000), ("30 KB", 30_000), ("600 KB", 600_000), ("10 MB", 9_900_000)];
const REQUESTS: usize = 200;
const SECTION: &str = "## Step\n\nThe worker reads **fifty** rows from `outbox`, sends them, and marks them as \
sent. A failed send is tried again after a growing delay, for up to a day.\n\n- [ ] Write it\n- [ ] Test it\n\n";

/// Sorted, each after a keystroke at the end of the plan.
fn waits(config: &str, bytes: usize) -> Vec<Duration> {
    let world = World::default();
    world.configure(config);
    world.write("plan.md", format!("# Plan\n\n{}Then", SECTION.repeat(bytes / SECTION.len())));
    let mut person = world.start_again(&["--model", "@fast"]).person();
    let wait = |request| {
        person.edit([person.known_len(); 2], " go");
        let start = Instant::now();
        person.signal("complete.request", json!({"request": request, "position": person.known_len()}));
        let offer = person.wait_for(|message| message["payload"]["request"] == request);
        let waited = start.elapsed();
        assert_ne!(offer["payload"]["text"], "", "no ghost text came");
        person.sync();
        person.forget();
        waited
    };
    let mut waits: Vec<_> = (0..REQUESTS).map(wait).collect();
    waits.sort_unstable();
    waits
}

#[tokio::main]
pub async fn main() {
    println!("| Ghost text, our share of the wait | p50 ms | p95 ms |\n|---|---|---|");
    for (name, bytes) in PLANS {
        let mut provider = Provider::start().await;
        let config = provider.config(API);
        let model = tokio::spawn(async move {
            loop {
                provider.next().await.answer(API, " ahead with the release.");
            }
        });
        let waits = waits(&config, bytes);
        model.abort();
        let percentile = |percent: usize| waits[REQUESTS * percent / 100].as_secs_f64() * 1000.0;
        println!("| {name} | {:.2} | {:.2} |", percentile(50), percentile(95));
    }
}

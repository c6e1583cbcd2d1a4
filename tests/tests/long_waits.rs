//! What happens after minutes and days, on a clock that the test moves.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use planseat_channel::Channel;
use planseat_seat::{Home, Seat, SeatClient, Start, Verb, Waited};
use planseat_tests::{Person, Process, World, program};
use tokio::{net::TcpListener, task::spawn_blocking, time};

const HOUR: Duration = Duration::from_secs(60 * 60);

/// A seat in this process, on a real channel in another.
async fn seat(world: &World) -> (Arc<Seat>, Process) {
    let channel = world.spawn(&["serve"]);
    channel.event("listening");
    let start = Start { file: Some(world.write("plan.md", "text")), ..Start::default() };
    (
        Seat::start(&Home::at(&world.home, program()), start, tokio::sync::mpsc::channel(1).0).await.unwrap(),
        channel,
    )
}

async fn skip(duration: Duration) {
    time::pause();
    time::advance(duration).await;
    time::resume();
}

#[tokio::test]
async fn a_signal_reaches_a_waiter_after_35_minutes() {
    let world = World::default();
    let (seat, _channel) = seat(&world).await;
    let client = SeatClient::at(&seat.started().handle).unwrap();
    let waiter =
        tokio::spawn(async move { client.perform::<Waited>(&Verb::Wait { timeout_ms: None }).await });
    let mut person = Person::join(&seat.started().url);
    let mut person = spawn_blocking(|| (person.wait_for_listening(true), person).1).await.unwrap();
    skip(Duration::from_secs(35 * 60)).await;
    person.assign("q", "Still there?");
    assert_eq!(waiter.await.unwrap().unwrap().line["payload"]["id"], "q");
    seat.leave();
}

#[tokio::test]
async fn a_seat_is_forgotten_a_day_after_its_last_verb() {
    let world = World::default();
    let (seat, _channel) = seat(&world).await;
    let mut forgotten = Box::pin(seat.forgotten());
    for _ in 0..2 {
        seat.perform(Verb::Status).await.unwrap();
        assert!((&mut forgotten).now_or_never().is_none());
        skip(23 * HOUR).await;
        assert!((&mut forgotten).now_or_never().is_none());
    }
    skip(HOUR).await;
    time::timeout(planseat_tests::PATIENCE, forgotten).await.unwrap();
    seat.leave();
}

#[tokio::test(start_paused = true)]
async fn a_channel_exits_after_a_day_with_no_client() {
    let world = World::default();
    let channel = Channel::open(&world.folder.join("store"), "tester").await.unwrap();
    let began = time::Instant::now();
    channel.serve(TcpListener::bind("127.0.0.1:0").await.unwrap(), std::future::pending()).await.unwrap();
    assert_eq!(began.elapsed().as_secs() / HOUR.as_secs(), 24);
}

//! A team server under load, on each store.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use planseat_tests::{Node, Person, Team};

use crate::{
    measure::{cpu_us, heading, median, memory_mb, ms, row},
    plans::plan,
    typist::Typist,
};

const PLANS: usize = 500;
const READERS: usize = 3;
/// Each drives its share of the plans in turn.
const DRIVERS: usize = 50;
const KEYS_PER_PLAN: usize = 20;
const KEY_EVERY: Duration = Duration::from_secs(1);

pub fn main() {
    planseat_seat::platform::allow_many_sockets();
    heading(&[
        "2,000 connections over 500 plans of 20 KB",
        "Join, p50 ms",
        "Edits a second",
        "Reaches its last reader, p50 ms",
        "p99 ms",
        "Nodes' CPU per edit, µs",
        "Postgres's CPU per edit, µs",
        "Nodes' resident MB",
    ]);
    row("SQLite", &load(&Team::on_sqlite(), 1));
    for (name, nodes) in [("Postgres, one node", 1), ("Postgres, every plan on both of two nodes", 2)] {
        Team::on_postgres().into_iter().for_each(|team| row(name, &load(&team, nodes)));
    }
}

fn load(team: &Team, nodes: usize) -> [f64; 7] {
    let nodes: Vec<Node> = (0..nodes).map(|_| team.node()).collect();
    let members: Vec<_> = (0..DRIVERS).map(|index| team.member(&format!("user{index}"), &nodes[0])).collect();
    let mut joins = Vec::new();
    let mut plans: Vec<(Typist, Vec<Person>)> = Vec::new();
    for (index, member) in (0..PLANS).zip(members.iter().cycle()) {
        let artifact = member.create(&nodes[0], &plan(20_000, index as u64));
        let page = |place: usize| nodes[(index + place) % nodes.len()].page(&artifact, &member.token);
        let (typist, mut readers) = (Typist::new(&page(0)), Vec::new());
        joins.extend((1..=READERS).map(|place| ms(|| readers.push(Person::join(&page(place))))));
        plans.push((typist, readers));
    }

    let cpu = || {
        let database = team.postgres.iter().flat_map(|postgres| family(postgres.pid()));
        [nodes.iter().map(|node| cpu_us(node.child.id())).sum::<f64>(), database.map(cpu_us).sum()]
    };
    let (before, began) = (cpu(), Instant::now());
    let mut delays: Vec<f64> = thread::scope(|scope| {
        let drivers: Vec<_> = (plans.chunks_mut(PLANS / DRIVERS).enumerate())
            .map(|(index, share)| {
                scope.spawn(move || drive(share, began + KEY_EVERY * index as u32 / PLANS as u32))
            })
            .collect();
        drivers.into_iter().flat_map(|driver| driver.join().unwrap()).collect()
    });
    let (after, seconds, edits) = (cpu(), began.elapsed().as_secs_f64(), delays.len());
    delays.sort_by(f64::total_cmp);
    let [node_cpu, database_cpu] = [0, 1].map(|part| (after[part] - before[part]) / edits as f64);
    let memory = nodes.iter().map(|node| memory_mb(node.child.id())).sum();
    let (usual, slow) = (delays[edits / 2], delays[edits * 99 / 100]);
    [median(joins), edits as f64 / seconds, usual, slow, node_cpu, database_cpu, memory]
}

/// Presses keys on a fixed schedule, and gives each one's delay.
fn drive(plans: &mut [(Typist, Vec<Person>)], first: Instant) -> Vec<f64> {
    let count = plans.len();
    let press = |key: usize| {
        thread::sleep(
            (first + KEY_EVERY * key as u32 / count as u32).saturating_duration_since(Instant::now()),
        );
        let (typist, readers) = &mut plans[key % count];
        typist.reach(readers)
    };
    (0..count * KEYS_PER_PLAN).map(press).collect()
}

/// A process and its children. Linux only.
fn family(pid: u32) -> Vec<u32> {
    let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap();
    children.split_whitespace().map(|child| child.parse().unwrap()).chain([pid]).collect()
}

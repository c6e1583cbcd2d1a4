//! The channel's memory.

use planseat_tests::{Person, World};

use crate::{
    measure::{heading, memory_mb, row, targets},
    options,
    plans::plan,
    store::captured,
    typist::Typist,
};

/// How much growth still counts as flat.
const FLAT: f64 = 1.1;

pub fn main() {
    planseat_seat::platform::allow_many_sockets();
    let world = World::default();
    let url = captured(&world, &plan(30_000, 3));
    let (mut typist, pid, edits) = (Typist::new(&url), world.channel().unwrap().pid, options::history());
    let measured = |name: &str| {
        let resident = memory_mb(pid);
        row(name, &[resident]);
        resident
    };
    heading(&["Channel, one 30 KB plan", "Resident MB"]);
    measured("Just started");
    typist.type_keys(edits / 10);
    let early = measured(&format!("After {} edits", edits / 10));
    typist.type_keys(edits - edits / 10);
    let late = measured(&format!("After {edits} edits"));
    let urls: Vec<String> = (0..50).map(|seed| captured(&world, &plan(30_000, seed + 10))).collect();
    let _idle: Vec<Person> = urls.iter().cycle().take(1_000).map(|url| Person::join(url)).collect();
    let crowded = measured("With 1,000 idle connections to 50 more plans");
    targets([
        ("One usual plan, MB".into(), early, 20.0),
        ("Within a tenth of that after ten times the edits, MB".into(), late, early * FLAT),
        ("1,000 idle connections, MB".into(), crowded, 100.0),
    ]);
}

//! The review commands, with many plans and many versions in the store.

use planseat_tests::World;

use crate::{
    measure::{heading, median, process_ms, row},
    plans::plan,
};

/// A plan with no seat, and its URL.
pub fn captured(world: &World, text: &str) -> String {
    world.capture(text).field("url").into()
}

pub fn main() {
    let world = World::default();
    (0..1_000).for_each(|seed| drop(captured(&world, &plan(5_000, seed))));
    let mut text = plan(30_000, 7_000);
    let url = captured(&world, &text);
    let id = url.split(['/', '#']).nth(4).unwrap();
    let capture = |version: usize| {
        let marker = format!("marker{} ", version % 40);
        text = text.replace(&marker, &format!("{marker}v{version} "));
        world.write("plan.md", &text);
        process_ms(&mut world.command(&["capture", "--file", "plan.md", "--artifact", id]))
    };
    heading(&["1,000 plans, one with 200 versions of 30 KB", "Whole process, p50 ms"]);
    row("capture", &[median((2..=200).map(capture))]);
    for args in [
        &["revise", id][..],
        &["diff", id],
        &["diff", id, "v1", "latest"],
        &["show", id, "v100"],
        &["list"],
        &["status"],
    ] {
        row(
            &args.join(" ").replace(id, "ID"),
            &[median((0..21).map(|_| process_ms(&mut world.command(args))))],
        );
    }
}

//! The commands, as whole processes.

use planseat_tests::{Process, Ran, World};
use serde_json::{Value, json};

use crate::{
    channel::{Typist, captured},
    measure::{heading, median, ms, plan, process_ms, row, size},
};

fn verb_ms(world: &World, verb: &str, input: &Value) -> f64 {
    world.write("input.json", input.to_string());
    process_ms(&mut world.command(&[verb, "--handle", "plan.collab.json", "--input", "@input.json"]))
}

pub fn verbs() {
    heading(&["Whole process, p50 ms", "read", "suggest", "apply, one edit", "signals", "respond"]);
    for (bytes, rounds) in [(5_000, 101), (60_000, 101), (600_000, 31), (10_000_000, 7)] {
        let (world, mut person) = World::with_plan(&plan(bytes, 4));
        let edit = |section: usize, round: usize| json!({ "edits": [{ "quote": format!("marker{section} "), "text": format!("marker{section} w{round} ") }] });
        let round = |round: usize| {
            let read = process_ms(&mut world.command(&["read"]));
            let (suggest, apply) =
                (verb_ms(&world, "suggest", &edit(1, round)), verb_ms(&world, "apply", &edit(2, round)));
            person.ask(&format!("q{round}"), "marker3", "Shorter");
            let signals = process_ms(&mut world.command(&["signals"]));
            let respond = verb_ms(
                &world,
                "respond",
                &json!({ "request": format!("q{round}"), "text": "Done", "replace": "short" }),
            );
            let ids: Vec<Value> = world.read()["suggestions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|open| open["id"].clone())
                .collect();
            person.signal("suggestion.reject", json!({ "ids": ids }));
            person.forget();
            [read, suggest, apply, signals, respond]
        };
        let samples: Vec<[f64; 5]> = (0..rounds).map(round).collect();
        row(&size(bytes), &[0, 1, 2, 3, 4].map(|verb| median(samples.iter().map(|sample| sample[verb]))));
    }
}

pub fn start() {
    heading(&["`start` to URL, p50 ms", "Channel up", "No channel"]);
    for (bytes, keys) in [(30_000, 0), (30_000, 200_000), (600_000, 0), (10_000_000, 0)] {
        let world = World::default();
        Typist::new(world.start(plan(bytes, 5)).field("url")).type_keys(keys);
        world.run(&["stop"]).json();
        let start = |stop: &[&str]| {
            let mut seat: Option<Process> = None;
            let took = ms(|| drop(seat.insert(world.spawn(&["start", "--file", "plan.md"])).line()));
            world.run(stop).json();
            seat.unwrap().exit_status();
            took
        };
        let up = median((0..15).map(|_| start(&["stop"])));
        let down = median((0..16).map(|_| start(&["serve", "--stop"])).skip(1));
        row(&format!("{}, after {keys} edits", size(bytes)), &[up, down]);
    }
}

pub fn apply() {
    heading(&[
        "`apply` as a whole process, p50 ms",
        "Ten words changed",
        "All rewritten",
        "Undo of that, to its ack",
    ]);
    for bytes in [60_000, 600_000, 2_000_000, 10_000_000] {
        let text = plan(bytes, 6);
        let (world, mut person) = World::with_plan(&text);
        let mut round = |document: String| {
            let input = json!({ "revision": world.read()["revision"], "text": document });
            let took = verb_ms(&world, "apply", &input);
            person.sync();
            let run = person.records()["runs"].as_array().unwrap().last().unwrap()["run"].clone();
            let undo = ms(|| drop(person.signal("run.undo", json!({ "run": run }))));
            person.forget();
            assert_eq!(person.text(), text);
            (took, undo)
        };
        let sections = text.matches("marker").count();
        let ten = (0..10).fold(text.clone(), |text, tenth| {
            text.replace(&format!("marker{} ", tenth * sections / 10), "changed ")
        });
        let few = median((0..5).map(|_| round(ten.clone()).0));
        let (all, undo): (Vec<f64>, Vec<f64>) =
            (0..5).map(|seed| round(plan(bytes, 100 + seed).replace("marker", "place"))).unzip();
        row(&size(bytes), &[few, median(all), median(undo)]);
    }
}

pub fn review() {
    let world = World::default();
    (0..1_000).for_each(|seed| drop(captured(&world, &plan(5_000, seed))));
    let mut text = plan(30_000, 7_000);
    let url = captured(&world, &text);
    let id = url.split(['/', '#']).nth(4).unwrap();
    let mut captures = Vec::new();
    for version in 2..=200 {
        text =
            text.replace(&format!("marker{} ", version % 40), &format!("marker{} v{version} ", version % 40));
        let mut capture = world.command(&["capture", "--stdin", "--artifact", id]);
        captures.push(ms(|| drop(Ran::of(&mut capture, text.as_bytes()).json())));
    }
    let mut typist = Typist::new(&url);
    for comment in 0..20 {
        typist.type_keys(20);
        typist.person.signal(
            "comment.add",
            json!({ "id": comment, "range": [comment * 900, comment * 900 + 40], "text": "Why?" }),
        );
    }
    typist.person.signal("review.submit", json!({}));
    let commands =
        [&["revise", id][..], &["diff", id], &["diff", id, "v1", "latest"], &["show", id, "v100"], &["list"]];
    let each = || commands.map(|args| median((0..21).map(|_| process_ms(&mut world.command(args)))));
    heading(&[
        "1,000 plans; 200 versions of 30 KB; p50 ms",
        "revise",
        "diff",
        "diff v1 latest",
        "show v100",
        "list",
    ]);
    row("As it is", &each());
    typist.type_keys(200_000);
    typist.person.signal("review.submit", json!({}));
    row("After 200,000 more edits", &each());
    println!("\n`capture`: {:.1} ms", median(captures));
}

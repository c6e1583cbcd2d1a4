//! Every feature, through each door, on plans of many sizes and shapes.

mod door;
mod scenes;
mod stage;

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::Path,
    time::{Duration, Instant},
};

use door::Door;
use scenes::{APPLY_ALL, APPLY_FEW, COLD_START, READ, RESPOND, SCENES, START, SUGGEST, Scene};
use serde_json::json;
use stage::{Samples, Stage, UNTIMED};

use crate::{
    measure::{BASELINES, heading, median, shown, targets},
    options,
    plans::{chinese, one_line, plan, repeated_lines},
};

type Generator = fn() -> String;

const USUAL: &str = "30KB";
/// The usual plan, after a long history.
const AGED: &str = "aged";
const LARGE: &str = "2MB";
const INPUTS: [(&str, Generator); 8] = [
    (USUAL, || plan(30_000, 1)),
    (AGED, || plan(30_000, 1)),
    ("600KB", || plan(600_000, 2)),
    (LARGE, || plan(2_000_000, 3)),
    ("10MB", || plan(10_000_000, 4)),
    ("one-line", || one_line(600_000)),
    ("repeated", || repeated_lines(600_000)),
    ("chinese", || chinese(600_000)),
];

/// A scene is played through each door until it has had this long or this many rounds.
const TIME_PER_SCENE: Duration = Duration::from_secs(1);
const MOST_ROUNDS: usize = 15;

/// Those that `--option=a,b` names; by default all.
fn chosen<T: Copy>(option: &str, all: &[(&'static str, T)]) -> Vec<(&'static str, T)> {
    let Some(list) = options::values(option).pop() else { return all.into() };
    let names: Vec<&str> = list.split_terminator(',').collect();
    let known: Vec<&str> = all.iter().map(|(name, _)| *name).collect();
    assert!(names.iter().all(|name| known.contains(name)), "--{option} takes {}", known.join(","));
    all.iter().copied().filter(|(name, _)| names.contains(name)).collect()
}

fn play(stage: &mut Stage, scene: Scene) {
    for door in [Door::Cli, Door::Mcp] {
        stage.door = door;
        stage.sit(UNTIMED);
        let began = Instant::now();
        for _ in 0..if options::has("--quick") { 3 } else { MOST_ROUNDS } {
            scene(stage);
            stage.drain();
            if began.elapsed() > TIME_PER_SCENE {
                break;
            }
        }
        stage.agent(UNTIMED, "stop", json!({}));
    }
}

pub fn main() {
    let generated = chosen("inputs", &INPUTS).into_iter().map(|(name, generate)| (name.into(), generate()));
    let given = options::values("plan").into_iter().map(|path| {
        let text = fs::read_to_string(&path).unwrap().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        (Path::new(&path).file_name().unwrap().display().to_string(), text)
    });
    let (scenes, mut columns, mut failed) = (chosen("scenes", &SCENES), Vec::new(), Vec::new());
    for (name, text) in generated.chain(given) {
        let began = Instant::now();
        let mut stage = Stage::new(&text, if name == AGED { options::history() } else { 0 });
        // One input's failure must not cost the others' figures.
        let played = panic::catch_unwind(AssertUnwindSafe(|| {
            scenes.iter().for_each(|(_, scene)| play(&mut stage, *scene));
        }));
        failed.extend(played.err().map(|_| name.clone()));
        eprintln!("{name}: {:.0?}", began.elapsed());
        columns.push((name, stage.samples));
    }
    print_table(&columns);
    print_targets(&columns);
    assert!(failed.is_empty(), "these failed, and their columns are incomplete: {failed:?}");
}

fn print_table(columns: &[(String, Samples)]) {
    println!("Two figures are the command and the MCP tool; one is the person's connection.");
    println!("`{AGED}` is `{USUAL}` after {} edits; the shapes are 600 KB.\n", options::history());
    heading(&["p50 ms"].into_iter().chain(columns.iter().map(|(name, _)| name.as_str())).collect::<Vec<_>>());
    let print_row = |name: &str, cell: &dyn Fn(&Samples) -> String| {
        println!(
            "| {name} | {} |",
            columns.iter().map(|(_, samples)| cell(samples)).collect::<Vec<_>>().join(" | ")
        );
    };
    let fullest = columns.iter().map(|(_, samples)| &samples.rows).max_by_key(|rows| rows.len());
    for row in fullest.into_iter().flatten() {
        print_row(row, &|samples| {
            let doors = samples.ms.get(row).into_iter().flat_map(|doors| doors.values());
            doors.map(|times| shown(median(times.iter().copied()))).collect::<Vec<_>>().join(" / ")
        });
    }
    if columns.iter().any(|(_, samples)| !samples.landed.is_empty()) {
        print_row("Writes that landed while the person typed", &|Samples { landed, .. }| {
            format!("{} of {}", landed.iter().filter(|landed| **landed).count(), landed.len())
        });
    }
}

fn print_targets(columns: &[(String, Samples)]) {
    let (quick, commit) = (5.0 * BASELINES.empty_program, BASELINES.commit);
    let bounds = [
        (USUAL, READ, quick),
        (USUAL, SUGGEST, quick + commit),
        (USUAL, RESPOND, quick + commit),
        (USUAL, START, 20.0),
        (USUAL, COLD_START, 100.0),
        (AGED, START, 20.0),
        (AGED, COLD_START, 100.0),
        (LARGE, APPLY_FEW, 100.0),
        (LARGE, APPLY_ALL, 100.0),
    ];
    let timed = bounds.into_iter().filter_map(|(input, row, bound)| {
        let (_, samples) = columns.iter().find(|(name, _)| name == input)?;
        let times = samples.ms.get(row)?.get(&Door::Cli)?;
        Some((format!("{input}: {row}, ms"), median(times.iter().copied()), bound))
    });
    let landed: Vec<bool> = columns.iter().flat_map(|(_, samples)| samples.landed.clone()).collect();
    let (tries, landed) = (landed.len() as f64, landed.iter().filter(|landed| **landed).count() as f64);
    let typed =
        (tries > 0.0).then(|| ("Tries per landed write while the person types".into(), tries / landed, 1.0));
    targets(timed.chain(typed));
}

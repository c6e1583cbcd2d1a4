//! What ten times the work costs, and what a long past adds to a join.

use planseat_tests::growth::{LOCKS, PASTED_MARKS, REJECTIONS, REPLIES, RUNS, Scene, Workload};

use crate::measure::{cpu_us, heading, row, targets};

const FIGURES: [&str; 3] = ["KB stored", "KB sent", "CPU ms"];
/// For ten times the work.
const MOST_TIMES: f64 = 12.0;

fn measure(workload: &Workload, count: usize) -> [f64; 3] {
    let mut scene = Scene::default();
    let pid = scene.world.channel().unwrap().pid;
    let cpu_before = cpu_us(pid);
    let bytes = scene.bytes_of(|scene| (workload.run)(scene, count));
    let figures = [bytes.stored as f64, bytes.sent as f64, cpu_us(pid) - cpu_before].map(|it| it / 1_000.0);
    row(&format!("{}: {count}", workload.name), &figures);
    figures
}

pub fn main() {
    let mut ratios = Vec::new();
    heading(&[&["The channel, one 16 KB plan"], &FIGURES[..]].concat());
    for workload in [REPLIES, LOCKS, RUNS, REJECTIONS, PASTED_MARKS] {
        let [small, large] = [1, 10].map(|times| measure(&workload, times * workload.count));
        for (index, figure) in FIGURES.iter().enumerate() {
            let name = format!("{}: {figure} for ten times as many, as a multiple", workload.name);
            ratios.push((name, large[index] / small[index], MOST_TIMES));
        }
    }

    println!();
    heading(&["A page's join", "KB"]);
    let mut scene = Scene::default();
    let [early, late] = [0..100, 100..10_000].map(|requests| {
        let name = format!("After {} answered requests", requests.end);
        requests.for_each(|number| drop(scene.converse(number, None)));
        let kilobytes = scene.join_bytes() as f64 / 1_000.0;
        row(&name, &[kilobytes]);
        kilobytes
    });
    ratios.push((
        "The join after 10,000 requests, as a multiple of that after 100".into(),
        late / early,
        2.0,
    ));
    targets(ratios);
}

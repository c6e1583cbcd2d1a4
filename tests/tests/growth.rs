//! What is stored and sent grows no faster than the work. The benchmark runs larger counts, and adds CPU time.

use planseat_tests::growth::{self, Scene, Workload};

/// For ten times the work.
const MOST_TIMES: usize = 12;

#[track_caller]
fn assert_linear(workload: Workload, count: usize) {
    let cost = |count| Scene::default().bytes_of(|scene| (workload.run)(scene, count));
    let (small, large) = (cost(count), cost(10 * count));
    let is_linear = large.stored <= MOST_TIMES * small.stored && large.sent <= MOST_TIMES * small.sent;
    assert!(is_linear && large.stored > small.stored && large.sent > small.sent, "{small:?}, then {large:?}");
}

#[test]
fn replies_cost_linear_bytes() {
    assert_linear(growth::REPLIES, 100);
}

#[test]
fn locks_cost_linear_bytes() {
    assert_linear(growth::LOCKS, 100);
}

#[test]
fn unreviewed_runs_cost_linear_bytes() {
    assert_linear(growth::RUNS, 20);
}

#[test]
fn rejections_cost_linear_bytes() {
    assert_linear(growth::REJECTIONS, 20);
}

#[test]
fn pasted_marks_cost_linear_bytes() {
    assert_linear(growth::PASTED_MARKS, 2_000);
}

#[test]
fn a_long_thread_enlarges_neither_a_signal_nor_a_join_and_the_rest_can_be_fetched() {
    let mut scene = Scene::default();
    let mut converse = |turns: std::ops::Range<usize>| {
        let signal =
            turns.map(|turn| scene.converse(turn, turn.checked_sub(1))).fold(None, |_, last| Some(last));
        (signal.unwrap_or_default(), scene.join_bytes())
    };
    let ((early, early_join), (late, late_join)) = (converse(0..100), converse(100..2_000));
    assert_eq!(
        (late["thread"].as_array().map(Vec::len), late["thread_left_out"].as_u64()),
        (Some(20), Some(1_979))
    );
    assert!(late.to_string().len() < 2 * early.to_string().len(), "{late}");
    assert!(late_join < 2 * early_join, "{early_join}, then {late_join}");

    assert_eq!(scene.person.all_records("requests").len(), 2_000);
}

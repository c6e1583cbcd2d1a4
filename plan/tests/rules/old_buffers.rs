//! Telling a save from an old buffer from one that has seen the latest text.

use planseat_plan::text;
use serde_json::json;

use crate::{
    files::{PLAN, Synced},
    table::Table,
};

#[test]
fn an_old_buffer_lands_its_own_changes_and_only_suggests_taking_back_the_rest() {
    for pauses in [1, 3, 60] {
        let mut plan = Synced::new();
        plan.type_after("Add the alert", "\n- [ ] Tell support");
        let buffer = plan.file.clone();
        (0..pauses).for_each(|_| plan.type_after("seconds.", " Never more."));
        let typed = plan.file.clone();
        // In the very paragraph that was typed in.
        plan.save(&buffer.replace("Redis", "Postgres"));
        assert_eq!(plan.file, typed.replace("Redis", "Postgres"));
        assert_eq!(plan.suggested(), [[" Never more.".repeat(pauses).trim(), ""]]);

        plan.save(&buffer.replace("Redis", "Postgres").replace("a flag", "two flags"));
        assert_eq!(plan.file, typed.replace("Redis", "Postgres").replace("a flag", "two flags"));
        assert_eq!(plan.suggested().len(), 1);
    }
}

#[test]
fn an_old_buffer_does_not_take_back_a_tick_a_move_a_deletion_or_a_line_added_at_the_same_place() {
    let edits: [fn(&mut Table); 4] = [
        |table| table.replace("[ ] Write", "[x] Write"),
        |table| {
            table.replace("Write the worker\n- [ ] Add the alert", "Add the alert\n- [ ] Write the worker")
        },
        |table| table.replace("- [ ] Add the alert\n", ""),
        |table| table.type_after("a flag.\n", "\nPage the person on call.\n"),
    ];
    for edit in edits {
        let mut plan = Synced::new();
        edit(&mut plan.table);
        plan.write();
        let typed = plan.file.clone();
        plan.save(&format!("{PLAN}\nRemove it after a week.\n"));
        assert_eq!(plan.file.replace("\nRemove it after a week.\n", ""), typed);
        assert!(plan.file.contains("after a week") && !plan.suggested().is_empty());
    }
}

/// A plan whose file holds what the person made of `loaded`, which the saver has not seen.
fn typed_over(loaded: &str, typed: &str, is_agent: bool) -> Synced {
    let mut plan = Synced::new();
    plan.table.replace(PLAN, loaded);
    plan.write();
    if is_agent {
        plan.table.assign("q");
        plan.table.next();
    }
    plan.table.replace(loaded, typed);
    plan.write();
    plan
}

#[test]
fn an_old_buffer_is_told_although_both_renumbered_a_list() {
    let steps = |new: &[(usize, &'static str)]| {
        let mut steps = vec!["Create the migration", "Write the worker", "Add metrics", "Document it"];
        new.iter().for_each(|(at, step)| steps.insert(*at, step));
        let lines = steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n"));
        format!("# Retry queue\n\n{}", lines.collect::<String>())
    };
    for (ours, theirs) in (0..5).flat_map(|ours| (0..5).map(move |theirs| (ours, theirs))) {
        for (is_agent, is_read) in [(false, false), (true, false), (false, true), (true, true)] {
            let (typed, saved) = ((ours, "Get sign-off from security"), (theirs, "Backfill old failures"));
            // In the same place, one who has read the file has replaced the step.
            if is_read && ours == theirs {
                continue;
            }
            let mut plan = typed_over(&steps(&[]), &steps(&[typed]), is_agent);
            let unread = Vec::from_iter((!is_read).then(|| text::digest(&plan.file)));
            plan.call(json!({ "save": { "text": steps(&[saved]), "unread": unread } })).unwrap();
            plan.table.settle_all("reject");
            let both = if ours <= theirs { [saved, typed] } else { [typed, saved] };
            assert_eq!(plan.table.text(), steps(&both), "agent: {is_agent}, read: {is_read}");
        }
    }
}

#[test]
fn an_old_buffer_is_told_although_both_made_one_small_change() {
    let changes =
        [("[ ] Write", "[x] Write"), ("- [ ] Add the alert\n", ""), ("flag.", "flag!"), ("Ship", "Shop")];
    for ((old, new), is_agent) in changes.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let changed = PLAN.replace(old, new);
        let typed = changed.replace("seconds.", "seconds. Never retry a 410.");
        let mut plan = typed_over(PLAN, &typed, is_agent);
        plan.save(&changed.replace("Retry queue", "Retry table"));
        assert_eq!(plan.file, typed.replace("Retry queue", "Retry table"));
        assert_eq!(plan.suggested(), [["Never retry a 410.", ""]]);

        // With nothing else changed, it has only deleted the sentence.
        let mut plan = typed_over(PLAN, &typed, is_agent);
        plan.save(&changed);
        assert_eq!(plan.file, changed);
    }
}

#[test]
fn an_old_buffer_that_moves_a_line_does_not_bring_back_its_old_words() {
    let list = |steps: [&str; 3]| format!("# Steps\n\n1. {}\n2. {}\n3. {}\n", steps[0], steps[1], steps[2]);
    let [old, second, third] = ["Write the polling worker", "Add metrics for it", "Document the queue"];
    for new in [
        "Write the pushing worker",
        "Write the new worker",
        "Write the worker",
        "Write the polling worker now",
    ] {
        for is_agent in [false, true] {
            let mut plan = typed_over(&list([old, second, third]), &list([new, second, third]), is_agent);
            plan.save(&list([second, old, third]));
            assert_eq!(plan.file, list([second, new, third]));

            let mut plan = typed_over(&list([old, second, third]), &list([new, second, third]), is_agent);
            plan.save(&list([second, third, new]));
            assert_eq!((plan.suggested().len(), plan.file), (0, list([second, third, new])));
        }
    }
}

#[test]
fn accepting_all_that_an_old_buffer_left_gives_its_text() {
    let sentences = PLAN.replace("seconds.", "seconds. Give up after a day.");
    for (typed, saved) in [
        (
            sentences.replace("- [ ] Add the alert\n", "  - Call it the sweeper\n"),
            sentences.replace("the alert", "the loud alert"),
        ),
        (
            sentences.replace(". Give", ".\n\nGive"),
            sentences.replace("failed", "late").replace("a flag", "two flags"),
        ),
    ] {
        let mut plan = typed_over(&sentences, &typed, true);
        plan.call(json!({ "save": { "text": saved, "unread": [text::digest(&plan.file)] } })).unwrap();
        assert!(!plan.suggested().is_empty());
        plan.table.settle_all("accept");
        assert_eq!(plan.table.text(), saved);
    }
}

#[test]
fn an_editor_that_has_the_latest_text_may_change_or_delete_what_was_typed() {
    let mut plan = Synced::new();
    plan.type_after("a flag.\n", "\n## Later\n\nMove the queue to its own service, with a dashboard.\n");
    plan.edit_file("a dashboard", "an alert");
    plan.type_after("Ship it", " quick");
    plan.edit_file("quick", "quickly");
    plan.table.replace(" quickly", "");
    plan.type_after("Write the", " retry");
    let section = "\n## Later\n\nMove the queue to its own service, with an alert.\n";
    plan.save(&plan.file.replace(section, "").replace("30", "60"));
    plan.table.replace("Redis", "NATS");
    plan.write();
    plan.edit_file("NATS", "Kafka");
    let wanted = PLAN.replace("Write the", "Write the retry").replace("30", "60").replace("Redis", "Kafka");
    assert_eq!(plan.table.text(), wanted);

    // Taking back one's own save is meant too.
    plan.edit_file("Ship it", "Maybe ship it");
    plan.save(&wanted.replace("the alert", "an alarm"));
    assert_eq!(plan.table.text(), wanted.replace("the alert", "an alarm"));
}

#[test]
fn a_text_that_nobody_has_read_was_not_corrected() {
    let mut plan = Synced::new();
    plan.table.replace("30", "45");
    plan.write();
    let save = json!({ "text": PLAN.replace("30", "60"), "unread": [text::digest(&plan.file)] });
    plan.call(json!({ "save": save })).unwrap();
    assert_eq!(plan.suggested(), [["45", "60"]]);
}

#[test]
fn what_an_old_buffer_takes_back_is_in_nobodys_way() {
    let edits: [fn(&mut Synced); 2] =
        [|plan| drop(plan.table.apply("Never more", "Never again")), |plan| plan.edit_file("more", "again")];
    for edit in edits {
        let mut plan = Synced::new();
        plan.type_after("seconds.", " Never more.");
        plan.save(&PLAN.replace("a flag", "two flags"));
        assert_eq!(plan.suggested().len(), 1);
        edit(&mut plan);
        assert_eq!(
            plan.table.text(),
            PLAN.replace("seconds.", "seconds. Never again.").replace("a flag", "two flags")
        );
    }
}

#[test]
fn an_agent_that_edits_and_then_writes_from_memory_takes_back_nothing() {
    let mut plan = Synced::new();
    plan.table.assign("q");
    plan.table.next();
    plan.type_after("seconds.", " Never touch billing.");
    plan.edit_file("Steps", "Work");
    plan.type_after("a flag.", " Slowly.");
    let since = plan.table.revision();
    plan.table.apply("the worker", "a worker");
    let asked = plan.call(json!({ "write": { "over": text::digest(&plan.file), "since": since } }));
    assert!(asked.unwrap()["op"].is_array());
    let typed = plan.table.text();
    plan.save(&typed);
    plan.save(
        &PLAN.replace("Steps", "Work").replace("the worker", "a worker").replace("the alert", "an alarm"),
    );
    assert_eq!(plan.file, typed.replace("the alert", "an alarm"));
    assert_eq!(plan.suggested(), [["Never touch billing.", ""], ["Slowly.", ""]]);
}

#[test]
fn an_agent_may_fill_in_the_line_that_was_typed_last() {
    let mut plan = Synced::new();
    plan.type_after("a flag.\n", "\nTODO: list the browsers\n");
    plan.table.assign("q");
    plan.table.next();
    plan.edit_file("TODO: list the browsers", "Chromium and Firefox.");
    assert_eq!(plan.table.text(), format!("{PLAN}\nChromium and Firefox.\n"));
}

#[test]
fn saving_an_old_buffer_again_takes_nothing_back() {
    let mut plan = Synced::new();
    plan.type_after("seconds.", " Never more.");
    plan.table.replace("Redis", "NATS");
    let saved = PLAN.replace("a flag", "two flags").replace("Redis", "Kafka");
    let wanted = plan.table.text().replace("a flag", "two flags");
    for round in 0..4 {
        plan.save(&saved);
        assert_eq!((plan.suggested().len(), &plan.file), (2, &wanted));
        if round > 0 {
            plan.table.settle_all("reject");
        }
    }
}

#[test]
fn an_agents_old_buffer_is_told_by_changes_that_lie_close_together() {
    let mut plan = Synced::new();
    plan.table.assign("q");
    plan.table.next();
    plan.table.replace("Steps", "Next");
    plan.table.replace("[ ] Write", "[x] Write");
    plan.write();
    let typed = plan.file.clone();
    plan.save(&PLAN.replace("a flag", "two flags"));
    assert_eq!(plan.file, typed.replace("a flag", "two flags"));
}

//! A person and an agent write at once.

use planseat_plan::{
    Code, Command,
    text::{self, Op, Range, Replacement},
    wire::SuggestionState,
};
use serde_json::json;

use crate::{
    review::{capture, comment, lock},
    table::{Outcome, PERSON, Table, refused},
};

const STEPS: &str =
    "## Steps\n\n1. [ ] Back up the data\n2. [ ] Drop the old table\n3. [ ] Run the migration\n";
const SWAPPED: &str =
    "## Steps\n\n1. [ ] Back up the data\n2. [ ] Run the migration\n3. [ ] Drop the old table\n";
const SECTIONS: [&str; 3] = [
    "## Context\n\nDeliveries fail when the receiver is down.\n\n",
    "## Approach\n\nKeep a queue in Redis and retry from it.\n\n",
    "## Rollout\n\nShip it behind a flag, to the internal team first.\n\n",
];

fn sections(order: &[usize]) -> String {
    order.iter().map(|index| SECTIONS[*index]).collect()
}

/// The agent applies a whole text that it wrote against the first revision.
fn rewrite(table: &mut Table, text: &str) -> Outcome {
    table.call("apply", json!({ "revision": 0, "text": text, "rebase": true }))
}

pub fn commented(table: &Table) -> Vec<String> {
    let ranges = table.records().comments.unwrap().into_iter().filter_map(|comment| comment.range);
    ranges.map(|range| text::slice(table.plan.document().text(), range)).collect()
}

pub fn locked(table: &Table) -> Vec<String> {
    let locks = table.records().locks.unwrap_or_default().into_iter();
    locks.map(|lock| text::slice(table.plan.document().text(), lock.range)).collect()
}

#[test]
fn an_edit_stays_with_its_step_in_every_form_of_write() {
    let writes: [fn(&mut Table) -> Outcome; 4] = [
        |table| rewrite(table, SWAPPED),
        |table| capture(table, SWAPPED, None),
        |table| table.call("suggest", json!({ "revision": 0, "document": SWAPPED, "rebase": true })),
        |table| {
            table.call(
                "suggest",
                json!({ "revision": 0, "range": [0, STEPS.len()], "text": SWAPPED, "rebase": true }),
            )
        },
    ];
    for write in writes {
        let mut table = Table::new(STEPS);
        table.type_after("2. [ ] ", "NEVER ");
        write(&mut table).unwrap();
        table.settle_all("accept");
        assert_eq!(table.text(), SWAPPED.replace("Drop", "NEVER Drop"));
    }
}

#[test]
fn a_tick_stays_with_its_step_when_the_list_is_renumbered() {
    let mut table = Table::new(STEPS);
    table.replace("2. [ ]", "2. [x]");
    let longer = "## Steps\n\n1. [ ] Tell support\n2. [ ] Back up the data\n3. [ ] Drop the old table\n4. [ ] Run the migration\n";
    rewrite(&mut table, longer).unwrap();
    assert_eq!(table.text(), longer.replace("3. [ ]", "3. [x]"));
}

#[test]
fn comments_locks_and_suggestions_follow_a_section_that_moves() {
    for order in [[1, 0, 2], [0, 2, 1], [2, 1, 0], [1, 2, 0], [2, 0, 1]] {
        let mut table = Table::new(&sections(&[0, 1, 2]));
        for (id, quote) in [("a", "receiver"), ("b", "queue"), ("c", "a flag")] {
            comment(&mut table, id, quote);
        }
        lock(&mut table, "L", "Deliveries");
        table.suggest("Redis", "Postgres");
        table.suggest("first.", "first. Then to all.");
        rewrite(&mut table, &sections(&order)).unwrap();
        assert_eq!(commented(&table), ["receiver", "queue", "a flag"], "{order:?}");
        assert_eq!(locked(&table), ["Deliveries fail when the receiver is down."]);
        table.settle_all("accept");
        assert_eq!(
            table.text(),
            sections(&order).replace("Redis", "Postgres").replace("first.", "first. Then to all.")
        );
    }
}

#[test]
fn comments_follow_steps_that_quoted_edits_swap() {
    let one = json!([{ "quote": &STEPS[10..], "text": &SWAPPED[10..] }]);
    let two = json!([{ "quote": "Drop the old table", "text": "Run the migration" }, { "quote": "Run the migration", "text": "Drop the old table" }]);
    for edits in [one, two] {
        let mut table = Table::new(STEPS);
        comment(&mut table, "a", "old table");
        comment(&mut table, "b", "migration");
        table.call("apply", json!({ "edits": edits })).unwrap();
        assert_eq!(
            (table.text().as_str(), commented(&table)),
            (SWAPPED, vec!["old table".into(), "migration".into()])
        );
    }
}

#[test]
fn what_is_attached_follows_lines_that_the_person_cuts_and_pastes() {
    for in_one_edit in [false, true] {
        let mut table = Table::new(STEPS);
        comment(&mut table, "a", "old");
        lock(&mut table, "L", "Back up");
        table.suggest("table", "index");
        let lines = Range::new(table.range_of("1. ").from, table.range_of("3. ").from);
        let cut = text::slice(table.plan.document().text(), lines);
        if in_one_edit {
            let op = Op::replacing(
                table.len(),
                &[Replacement::deletion(lines), Replacement::new(Range::at(table.len()), cut)],
            );
            table.execute(PERSON, &Command::Op { revision: table.revision(), op }).unwrap();
        } else {
            table.edit(lines, "");
            table.edit(Range::at(table.len()), &cut);
        }
        assert_eq!(
            (commented(&table), locked(&table)),
            (vec!["old".into()], vec!["1. [ ] Back up the data".into()])
        );
        assert_eq!(table.records().suggestions.unwrap()[0].state, SuggestionState::Pending);
        table.settle_all("accept");
        assert!(table.text().ends_with("data\n2. [ ] Drop the old index\n"));
    }
}

#[test]
fn what_is_attached_follows_an_item_that_gets_another_marker_there_and_back() {
    const ITEM: &str = "3. gamma three\n   - and more";
    for moved in [
        "1. gamma three\n   - and more",
        "10) gamma three\n    1. and more",
        ">   * gamma three\n>     * and more",
    ] {
        let mut table = Table::new(&format!("Start.\n\nA paragraph that lies between.\n\n{ITEM}\n"));
        comment(&mut table, "a", "three");
        lock(&mut table, "L", ITEM);
        for (old, new, after) in [(ITEM, moved, "Start.\n"), (moved, ITEM, "between.\n\n")] {
            table.replace(&format!("{old}\n"), "");
            table.type_after(after, &format!("{new}\n"));
            assert_eq!((commented(&table), locked(&table)), (vec!["three".into()], vec![new.into()]));
        }
    }
}

#[test]
fn a_new_block_goes_after_what_the_person_went_on_typing() {
    for (base, quote, text, merged) in [
        (
            "Ship it.\n\n## End\n",
            "Ship it.",
            "Ship it.\n\n## Risks\n\nNone.",
            "Ship it. Mine.\n\n## Risks\n\nNone.\n\n## End\n",
        ),
        (
            "Ship it.\n\n## End\n",
            "Ship it.\n",
            "Ship it.\n\n## Risks\n",
            "Ship it. Mine.\n\n## Risks\n\n## End\n",
        ),
        ("- Ship it.\n- Rest\n", "- Ship it.", "- Ship it.\n- Watch", "- Ship it. Mine.\n- Watch\n- Rest\n"),
        ("Ship it.\nWrapped.\n", "Ship it.", "Send it.\n\nWatch.", "Send it. Mine.\nWrapped.\n\nWatch.\n"),
        ("Ship it.", "it.", "it.\n\nWatch.", "Ship it. Mine.\n\nWatch."),
    ] {
        for verb in ["apply", "suggest"] {
            let mut table = Table::new(base);
            table.type_after("Ship it.", " Mine.");
            table.write(verb, quote, text).unwrap();
            table.settle_all("accept");
            assert_eq!(table.text(), merged, "{verb} {text:?}");
        }
    }
}

#[test]
fn a_new_block_takes_over_nothing_that_the_person_just_added() {
    const BASE: &str = "## Steps\n\n- Ship\n\n## End\n";
    for (mine, added, merged) in [
        ("\n  - Mine", "\n- Watch", "\n  - Mine\n- Watch"),
        ("\n\n  Mine\nwrapped\n- Next", "\n- Watch", "\n\n  Mine\nwrapped\n- Watch\n- Next"),
        ("\n  - Mine", "\n  - Watch", "\n  - Watch\n  - Mine"),
        ("\n\nMine.", "\n\n## Risks\n\nNone.", "\n\nMine.\n\n## Risks\n\nNone."),
        ("\n\n### Mine", "\n\n## Risks\n\nNone.", "\n\n### Mine\n\n## Risks\n\nNone."),
        ("\n\nMine.", "\n- Watch\n\n## Risks\n\nNone.", "\n- Watch\n\nMine.\n\n## Risks\n\nNone."),
        ("\n\nMine.", "\n\n## Notes", "\n\n## Notes\n\nMine."),
    ] {
        for form in ["apply", "suggest", "line", "selection"] {
            let mut table = Table::new(BASE);
            table.ask("q", "- Ship");
            table.next();
            table.type_after("Ship", mine);
            let text = format!("- Ship{added}");
            match form {
                "line" => table.write("apply", "- Ship\n", &format!("{text}\n")),
                "selection" => {
                    table.call("respond", json!([{ "request": "q", "text": "Done", "replace": text }, null]))
                }
                verb => table.write(verb, "- Ship", &text),
            }
            .unwrap();
            table.settle_all("accept");
            assert_eq!(table.text(), BASE.replace("Ship", &format!("Ship{merged}")), "{form}");
        }
    }
}

#[test]
fn a_new_block_at_a_stale_position_does_not_split_the_line() {
    let mut table = Table::new("Ship it.\n\n## End\n");
    table.type_after("Ship it.", " Mine");
    table
        .call(
            "suggest",
            json!({ "revision": 0, "rebase": true, "range": [8, 8], "text": "\n\nWatch the rate." }),
        )
        .unwrap();
    table.settle_all("accept");
    assert_eq!(table.text(), "Ship it. Mine\n\nWatch the rate.\n\n## End\n");
}

#[test]
fn an_agent_may_still_split_a_paragraph_on_purpose() {
    let mut table = Table::new("One. Two.\n");
    table.apply("One. Two.", "One.\n\nTwo.");
    assert_eq!(table.text(), "One.\n\nTwo.\n");
}

#[test]
fn a_capture_of_an_earlier_text_lands_when_its_parent_says_so() {
    let mut table = Table::new(STEPS);
    table.replace("old", "new");
    capture(&mut table, STEPS, Some("r1")).unwrap();
    assert_eq!(table.text(), STEPS);

    capture(&mut table, SWAPPED, None).unwrap();
    table.signal("run.undo", json!({ "run": "capture-2" })).unwrap();
    assert_eq!(table.text(), STEPS);
    capture(&mut table, SWAPPED, Some("current")).unwrap();
    assert_eq!(table.text(), SWAPPED);
}

#[test]
fn two_agents_that_capture_from_one_version_both_land() {
    let base = sections(&[0, 1, 2]);
    let mut table = Table::new(&base);
    let mut send = |agent: &str, text: String| {
        table.execute(agent, &Command::Arrive).unwrap();
        table.call_as(agent, json!({ "capture": { "text": text, "splice": false } })).unwrap();
        table.text()
    };
    send("Ada", base.replace("Redis", "NATS"));
    assert_eq!(
        send("Bo", base.replace("flag", "switch")),
        base.replace("Redis", "NATS").replace("flag", "switch")
    );
    assert_eq!(
        send("Ada", base.replace("Redis", "Kafka")),
        base.replace("Redis", "Kafka").replace("flag", "switch")
    );
}

#[test]
fn a_task_that_keeps_to_a_section_writes_nowhere_else() {
    let mut table = Table::new(&sections(&[0, 1, 2]));
    table.signal("agent.request", json!({ "id": "t", "text": "Tighten", "section": "Approach" })).unwrap();
    table.next();
    for verb in ["apply", "suggest"] {
        assert_eq!(
            refused(table.write(verb, "a flag", "a switch"), Code::Forbidden).details["section"],
            "Approach"
        );
    }
    table.apply("from it.", "from it.\n\nGive up after a day.");
    table.suggest("Redis", "NATS");
}

#[test]
fn a_conflict_shows_what_the_person_did() {
    let fence = |lines: &str| format!("```yaml\n{lines}```\n");
    let mut table = Table::new(&fence("zone: west\nname: queue\nport: 80\n"));
    table.replace("zone: west\nname: queue\nport: 80\n", "name: queue\nport: 80\nzone: west\n");
    let sorted = refused(rewrite(&mut table, &fence("zone: east\nname: queue\nport: 80\n")), Code::Conflict);
    assert!(sorted.message.ends_with("it has been moved"), "{sorted}");

    // The agent deletes the section, and the person's edit splits its contested text.
    let mut table = Table::new("## Notes\n\nFirst of all.\n\nThen some more.\n\n## End\n");
    table.replace("more", "others");
    let details = refused(rewrite(&mut table, "## End\n"), Code::Conflict).details;
    assert_eq!([&details["was"], &details["text"]], ["Then some more.", "Then some others."]);
}

#[test]
fn code_may_hold_delimiters() {
    let base = "Pin it.\n\n```hcl\nversion = \"4.0\"\nother = \"~> 1.0\"\n```\n";
    for (quote, text) in [
        ("version = \"4.0\"", "version = \"~> 5.0\""),
        ("other = \"~> 1.0\"", "other = any"),
        ("```hcl\n", "```hcl\nloop {i++}\n"),
        ("Pin it.", "Pin it with `~> 2`."),
    ] {
        let mut table = Table::new(base);
        table.suggest(quote, text);
        let marked_at = format!("r{}", table.revision());
        table.settle_all("accept");
        assert_eq!(table.text(), base.replace(quote, text));
        assert_eq!(crate::review::show(&mut table, &marked_at).unwrap(), base);
    }
    refused(Table::new(base).write("suggest", "Pin it.", "Pin {++it++}."), Code::MarkupInText);
}

#[test]
fn a_word_changed_on_each_of_many_lines_is_one_suggestion_each() {
    for marker in ["- ", ""] {
        let base: String =
            (0..2_000).map(|line| format!("{marker}Step {line} uses Redis for its queue\n")).collect();
        let mut table = Table::new(&base);
        let made = table
            .call("suggest", json!({ "revision": 0, "document": base.replace("Redis", "NATS") }))
            .unwrap();
        assert_eq!(made["ids"].as_array().unwrap().len(), 2_000);
    }
}

#[test]
fn a_locked_section_takes_in_what_the_person_adds_at_its_end() {
    for keys in [
        vec!["\n- Watch it"],
        vec!["\n", "-", " ", "Watch", " it"],
        vec!["\n", "\n", "#", "#", "#", " ", "Watch it"],
    ] {
        let mut table = Table::new("## Steps\n\n- Ship\n\n## End\n\nDone.\n");
        lock(&mut table, "L", "## Steps\n\n- Ship");
        let mut caret = table.range_of("Ship").to;
        for key in keys {
            table.edit(Range::at(caret), key);
            caret += key.len();
        }
        refused(table.write("apply", "Watch", "Skip"), Code::Locked);
        table.edit(Range::at(caret), "\n\n## Mine\n\nFree.");
        table.apply("Free", "Open");
    }
}

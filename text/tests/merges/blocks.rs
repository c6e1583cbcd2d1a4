//! Edits follow their blocks.

use crate::{assert_merges, checked, contested, merged};

const A: &str = "## Queue\n\nStore rows in Redis.\n\n";
const B: &str = "## Alerts\n\nPage when it is long.\n\n";
const C: &str = "## Rollout\n\nShip on Friday.\n\n";
const D: &str = "## Risks\n\nNone that we know of.\n\n";

#[test]
fn a_tick_stays_with_its_step_when_steps_are_renumbered() {
    assert_merges(
        "1. [ ] Back up\n2. [ ] Migrate\n",
        "1. [ ] Back up\n2. [x] Migrate\n",
        "1. [ ] Announce\n2. [ ] Back up\n3. [ ] Migrate\n",
        "1. [ ] Announce\n2. [ ] Back up\n3. [x] Migrate\n",
    );
}

#[test]
fn a_word_stays_with_its_step_when_steps_are_swapped() {
    assert_merges(
        "1. Back up\n2. Drop the old table\n3. Run the migration\n",
        "1. Back up\n2. NEVER Drop the old table\n3. Run the migration\n",
        "1. Back up\n2. Run the migration\n3. Drop the old table\n",
        "1. Back up\n2. Run the migration\n3. NEVER Drop the old table\n",
    );
}

#[test]
fn an_edit_to_boilerplate_stays_under_its_heading() {
    let phase = |number: usize, name: &str, approval: &str| {
        format!("## Phase {number}: {name}\n\n- Owner: ops\n- Approval needed: {approval}\n\n")
    };
    let (canary, production) = (phase(1, "Canary", "no"), phase(3, "Production", "no"));
    assert_merges(
        &(phase(1, "Staging", "no") + &phase(2, "Production", "no")),
        &(phase(1, "Staging", "yes") + &phase(2, "Production", "no")),
        &[&*canary, &phase(2, "Staging", "no"), &production].concat(),
        &[&*canary, &phase(2, "Staging", "yes"), &production].concat(),
    );
}

#[test]
fn an_edit_to_boilerplate_does_not_pass_to_a_section_that_replaces_its_own() {
    let base = format!("## Staging\n\nOne host.\n\nApproval needed: no\n\n{C}");
    let current = base.replace(": no", ": yes");
    let [stands, _] =
        contested(&base, &current, &format!("{C}## Canary\n\nA tenth.\n\nApproval needed: no\n\n"));
    assert!(!stands.split_once("## Canary").is_some_and(|(_, canary)| canary.contains("yes")), "{stands}");
}

#[test]
fn a_tick_does_not_pass_to_a_copy_of_its_section() {
    let phase = |name: &str, tick: &str| {
        format!("## {name}\n\nOne host.\n\n### Checks\n\n- [{tick}] Run the tests\n\n")
    };
    assert_merges(
        &[&phase("Staging", " "), C].concat(),
        &[&phase("Staging", " "), &phase("Canary", " "), C].concat(),
        &[&phase("Staging", "x"), C].concat(),
        &[&phase("Staging", "x"), &phase("Canary", " "), C].concat(),
    );
}

#[test]
fn a_block_does_not_leave_its_place_if_its_new_one_is_contested() {
    let [base, current, proposed] = [
        "配置。\none |-||-|größe|- |\n\n配置。---two ",
        "mine |-||-|\n\n- |\n\n配置。---two ",
        "配置。\n|-||-|theirs größe|- |配置。---two ",
    ];
    assert_eq!(checked(base, current, proposed).0, current);
}

#[test]
fn words_stay_in_their_row_when_a_table_is_sorted_and_padded() {
    assert_merges(
        "| Name | Use |\n|-|-|\n| redis | queue |\n| nats | queue |\n",
        "| Name | Use |\n|-|-|\n| redis | queue and cache |\n| nats | queue |\n",
        "| Name  | Use   |\n| ----- | ----- |\n| nats  | queue |\n| redis | queue |\n",
        "| Name  | Use   |\n| ----- | ----- |\n| nats  | queue |\n| redis | queue and cache |\n",
    );
}

#[test]
fn words_stay_in_their_cell_when_columns_are_added_or_swapped() {
    let base = "| Name | Use |\n|---|---|\n| redis | job queue |\n| nats | event bus |\n";
    let edit = |text: &str| text.replace("job queue", "job cache");
    for columns in [
        "| Use | Name |\n|---|---|\n| job queue | redis |\n| event bus | nats |\n",
        "| Name | Cost | Use |\n|---|---|---|\n| redis | low | job queue |\n| nats | high | event bus |\n",
        "| Name | Use | Cost |\n|---|---|---|\n| redis | job queue | low |\n| nats | event bus | high |\n",
    ] {
        assert_merges(base, &edit(base), columns, &edit(columns));
        assert!(contested(base, &edit(base), &columns.replace("queue", "list"))[0].contains("job cache"));
    }
    assert!(contested(base, &edit(base), "| Name |\n|---|\n| redis |\n| nats |\n")[0].contains("job cache"));
}

#[test]
fn an_edit_follows_a_section_that_is_moved_and_renamed() {
    let section = |title: &str, word: &str| {
        format!("## {title}\n\nKeep the rows in {word} for a week, then drop them.\n\n")
    };
    assert_merges(
        &[&section("Queue", "Redis"), B, C].concat(),
        &[&section("Queue", "NATS"), B, C].concat(),
        &[B, C, &section("Storage", "Redis")].concat(),
        &[B, C, &section("Storage", "NATS")].concat(),
    );
}

#[test]
fn a_row_that_would_lack_a_new_column_is_a_conflict() {
    let base = "| Name | Use |\n|---|---|\n| redis | queue |\n";
    let current = format!("{base}| nats | bus |\n");
    assert_eq!(
        contested(base, &current, "| Name | Cost | Use |\n|---|---|---|\n| redis | low | queue |\n")[0],
        current
    );
}

#[test]
fn a_deletion_holds_against_a_move_or_new_wrapping() {
    assert_merges("- a\n- b\n- c\n- d\n", "- b\n- c\n- d\n", "- b\n- c\n- d\n- a\n", "- b\n- c\n- d\n");
    assert_merges(&[A, B, C, D].concat(), &[B, C, D].concat(), &[B, C, A, D].concat(), &[B, C, D].concat());
    assert_merges("One two three.\n\nEnd.\n", "End.\n", "One two\nthree.\n\nEnd.\n", "End.\n");
}

#[test]
fn deleting_what_the_other_side_reworded_is_a_conflict_and_the_rest_lands() {
    let base = [A, B, C].concat();
    let (reworded, deleted) = (base.replace("long", "full"), [A, C].concat());
    let monday = |text: &str| text.replace("Friday", "Monday");
    assert_eq!(contested(&base, &reworded, &monday(&deleted)), [monday(&reworded), monday(&deleted)]);
    assert_eq!(contested(&base, &deleted, &monday(&reworded)), [monday(&deleted), monday(&reworded)]);
}

#[test]
fn a_section_that_both_moved_is_there_once() {
    let (base, current, proposed) = ([A, B, C, D].concat(), [B, C, A, D].concat(), [B, C, D, A].concat());
    assert_eq!(contested(&base, &current, &proposed), [current.clone(), proposed]);
    assert_eq!(merged(&base, &current, &current.replace("long", "full")), current.replace("long", "full"));
}

#[test]
fn a_new_paragraph_moves_along_with_its_section() {
    let longer = format!("{A}Keep them a week.\n\n");
    assert_merges(
        &[A, B, C].concat(),
        &[&longer, B, C].concat(),
        &[B, C, A].concat(),
        &[B, C, &longer].concat(),
    );
}

#[test]
fn a_new_paragraph_stays_by_its_neighbour_when_a_heading_is_put_above_it() {
    assert_merges(
        "## Queue\n\nOne.\n\nTwo.\n\nThree.\n",
        "## Queue\n\nOne.\n\nTwo.\n\nThree.\n\nMine.\n",
        "## Queue\n\nOne.\n\n## Retries\n\nTwo.\n\nThree.\n",
        "## Queue\n\nOne.\n\n## Retries\n\nTwo.\n\nThree.\n\nMine.\n",
    );
}

#[test]
fn a_new_item_stays_with_its_list_when_the_list_changes_places() {
    assert_merges(
        "Note.\n\n- a\n\nEnd.\n",
        "- a\n\nNote.\n\nEnd.\n",
        "Note.\n\n- new\n- a\n\nEnd.\n",
        "- new\n- a\n\nNote.\n\nEnd.\n",
    );
}

#[test]
fn words_typed_on_stay_in_their_paragraph_or_item() {
    assert_merges("Ship it.", "Ship it. Soon", "Ship it.\n\n## Risks\n", "Ship it. Soon\n\n## Risks\n");
    assert_merges("- log\n", "- log loudly\n", "- log\n- page me\n", "- log loudly\n- page me\n");
    assert_merges(
        "one\nlong wait\n",
        "one\nvery long wait\n",
        "one\n## Risks\nlong wait\n",
        "one\n## Risks\nvery long wait\n",
    );
    assert_merges(
        "- one\n- log errors\n",
        "- one\n- mine\n",
        "- one\n- added\n- log errors\n",
        "- one\n- added\n- mine\n",
    );
}

#[test]
fn a_list_keeps_its_way_of_numbering() {
    assert_merges(
        "1. a\n2. b\n",
        "1. new\n2. a\n3. b\n",
        "1. a\n2. b\n3. last\n",
        "1. new\n2. a\n3. b\n4. last\n",
    );
    assert_merges("3. a\n4. b\n5. c\n", "3. b\n4. c\n", "3. a\n4. b\n4. x\n5. c\n", "3. b\n4. x\n5. c\n");
    assert_merges(
        "1. a\n1. b\n",
        "1. new\n1. a\n1. b\n",
        "1. a\n1. b\n1. last\n",
        "1. new\n1. a\n1. b\n1. last\n",
    );
    // Nobody asked for this list to be renumbered.
    assert_merges(
        "Do:\n\n1. a\n2. b\n3. c\n",
        "Do:\n\n1. a\n3. c\n",
        "Do now:\n\n1. a\n2. b\n3. c\n",
        "Do now:\n\n1. a\n3. c\n",
    );
}

#[test]
fn blocks_added_in_one_place_both_stay_unless_they_are_one_thing() {
    assert_eq!(merged("- a\n", "- a\n- mine\n", "- a\n- theirs\n"), "- a\n- mine\n- theirs\n");
    assert_merges("- a\n", "- a\n- same\n", "- a\n- first\n- same\n", "- a\n- first\n- same\n");
    assert_merges("- a\n", "- a\n- b\n", "- a\n\nA paragraph.\n", "- a\n- b\n\nA paragraph.\n");
    assert_eq!(merged("", "hello", "Ship it"), "hello\n\nShip it");
    let (current, proposed) = ("- a\n- page me\n", "- a\n- page me now\n");
    assert_eq!(contested("- a\n", current, proposed), [current, proposed]);
}

#[test]
fn a_tick_does_not_pass_to_an_item_that_may_be_another() {
    let (base, current) = ("- [ ] Back up\n- [ ] Ship\n", "- [x] Back up\n- [ ] Ship\n");
    let proposed = "- [ ] Tell support\n- [ ] Ship\n";
    assert_eq!(contested(base, current, proposed), [current, proposed]);
    let current = "- [x] Check\n- [ ] Check\n- [ ] Check\n";
    let [stands, _] = contested(&"- [ ] Check\n".repeat(3), current, &"- [ ] Check\n".repeat(2));
    assert!(stands.starts_with("- [x] Check\n"), "{stands}");
}

#[test]
fn a_tick_does_not_stay_behind_when_like_items_change_sections() {
    let plan = |first: &str, second: &str| {
        format!("## Now\n\n- [ ] Test the {first}\n\n## Later\n\n- [ ] Test the {second}\n")
    };
    let (base, proposed) = (plan("queue", "table"), plan("table", "queue"));
    let [stands, _] = contested(&base, &base.replacen("[ ]", "[x]", 1), &proposed);
    assert!(stands.contains("[x] Test the queue"), "{stands}");
}

#[test]
fn moves_into_each_other_are_a_conflict() {
    let current = "- b\n  - a\n";
    assert_eq!(contested("- a\n- b\n", current, "- a\n  - b\n")[0], current);
}

//! Undo merges the way back, from after a run to before it, into the head.

use crate::{checked, contested, merged};

#[test]
fn a_retyped_value_stands() {
    let wait = |seconds: &str| format!("Wait {seconds} seconds.\n\nEnd.\n");
    assert_eq!(contested(&wait("60"), &wait("45"), &wait("30")), [wait("45"), wait("30")]);
    assert_eq!(merged(&wait("60"), &wait("30"), &wait("30")), wait("30"));
    assert_eq!(contested(&wait("60"), "End.\n", &wait("30")), ["End.\n".into(), wait("30")]);
}

#[test]
fn a_rewritten_sentence_stands_and_the_rest_of_its_paragraph_is_undone() {
    let before =
        "We poll Redis every second with three workers. Rows are kept for a day, and then dropped.\n";
    let after = "We poll NATS every minute with five workers. Rows are kept for a week, and then dropped.\n";
    let head = "We use a cron job that starts five workers. Rows are kept for a week, and then dropped.\n";
    assert_eq!(contested(after, head, before), [head.replace("week", "day"), before.into()]);
}

#[test]
fn a_sentence_added_to_a_runs_section_keeps_a_line_of_its_own() {
    let before = "# Plan\n\n## Rollout\n\nShip.\n";
    let after = "# Plan\n\n## Alerts\n\nWatch the queue.\n\n## Rollout\n\nShip.\n";
    for added in ["queue. Page the on-call.", "queue.\n\nPage the on-call."] {
        let kept = after.replace("Watch the queue.", "Page the on-call.");
        assert_eq!(contested(after, &after.replace("queue.", added), before), [kept, before.into()]);
    }
}

#[test]
fn an_item_added_after_a_runs_item_stays_a_line() {
    let list = |middle: &str| format!("- [ ] Staff\n{middle}- [ ] Everyone\n");
    assert_eq!(
        merged(&list("- [ ] Beta\n"), &list("- [ ] Beta\n- [ ] My item\n"), &list("")),
        list("- [ ] My item\n")
    );
}

#[test]
fn what_is_back_already_is_not_doubled() {
    let (one, two, three) = ("## One\n\nFirst.\n\n", "## Two\n\nSecond thing.\n\n", "## Three\n\nThird.\n\n");
    let (before, after) = ([one, two, three].concat(), [one, three].concat());
    for head in
        [before.replace("Third", "Last"), before.replace("thing", "thing too"), [one, three, two].concat()]
    {
        assert_eq!(checked(&after, &head, &before).0, head);
    }
    assert_eq!(
        merged("Run the twice.", "Run the worker twice. Now.", "Run the worker twice."),
        "Run the worker twice. Now."
    );
}

//! List numbers are form: a lock does not hold them, and what is attached to an item keeps its number.

use planseat_plan::Code;
use serde_json::json;

use crate::{
    merges::{commented, locked},
    review::{capture, comment, lock},
    table::{Table, refused},
};

const STEPS: [&str; 4] =
    ["Back up all of the data", "Drop the table", "Run the migration twice", "Tell support"];

fn list(order: &[usize]) -> String {
    (1..).zip(order).map(|(number, step)| format!("{number}. {}\n", STEPS[*step])).collect()
}

#[test]
fn a_locked_step_is_renumbered_and_keeps_its_lock_and_comment() {
    for order in [&[3, 0, 1, 2][..], &[0, 3, 1, 2], &[1, 2], &[0, 2, 1], &[1, 0, 2]] {
        let (text, number) = (list(order), order.iter().position(|step| *step == 1).unwrap() + 1);
        for (verb, input) in [
            ("apply", json!({ "revision": 0, "text": text })),
            ("apply", json!({ "edits": [{ "quote": list(&[0, 1, 2]), "text": text }] })),
            ("suggest", json!({ "revision": 0, "document": text })),
        ] {
            let mut table = Table::new(&list(&[0, 1, 2]));
            lock(&mut table, "L", "Drop");
            comment(&mut table, "c", "2. Drop the table");
            table.call(verb, input.clone()).unwrap_or_else(|refusal| panic!("{input}: {refusal}"));
            table.settle_all("accept");
            let line = vec![format!("{number}. Drop the table")];
            assert_eq!((table.text(), locked(&table), commented(&table)), (text.clone(), line.clone(), line));
        }
    }
}

#[test]
fn a_lock_holds_all_of_a_step_but_its_number() {
    let mut table = Table::new("1. Wait\n2. Drop 3 tables\n");
    lock(&mut table, "L", "Drop");
    for (quote, text) in [("3", "4"), ("2.", "-"), ("2. ", "3. Never "), ("2. ", ""), ("\n2", " 3")] {
        refused(table.write("apply", quote, text), Code::Locked);
    }
}

#[test]
fn a_keep_marker_takes_the_number_of_its_place() {
    for (sent, kept) in [
        ("1. Tell\n2. Back up\n@\n4. Run\n", "3. Drop"),
        ("1. Tell\n   - all\n2. Back up\n@\n", "3. Drop"),
        ("@\n2. Run\n", "1. Drop"),
        ("Alone:\n\n@\n", "2. Drop"),
    ] {
        let mut table = Table::new("1. Back up\n2. Drop\n3. Run\n");
        lock(&mut table, "L", "Drop");
        capture(&mut table, &sent.replace('@', "[[planseat:keep L]]"), None).unwrap();
        assert_eq!((table.text(), locked(&table)), (sent.replace('@', kept), vec![kept.into()]));
    }
}

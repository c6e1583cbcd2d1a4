//! Properties that hold for every text and every edit, on seeded cases.

use planseat_plan::{
    Code, Command,
    text::{self, Edges, Mapping, Op, Range, Replacement, diff},
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::table::{PERSON, Table};

/// The person types these, and nobody else does.
const OWN: [char; 4] = ['Ж', 'Щ', '🐈', 'Ю'];

fn prose() -> impl Strategy<Value = String> {
    let parts = [
        "retry",
        "queue",
        "Redis",
        " ",
        " ",
        " ",
        "\n",
        "\n\n",
        "- ",
        "# ",
        "😎",
        "é",
        "中",
        "文",
        ".",
        "|",
        "**",
        "~",
        "+",
        "👨‍👩‍👧",
    ];
    vec(select(parts.to_vec()), 0..40).prop_map(|parts| parts.concat())
}

/// Two numbers that pick a range in a text of any length.
fn pick(len: usize, (start, size): (usize, usize)) -> Range {
    let from = start % (len + 1);
    Range::new(from, len.min(from + size))
}

fn place() -> impl Strategy<Value = (usize, usize)> {
    (0..1_000usize, 0..8usize)
}

fn op_on(text: &str, edits: &[((usize, usize), String)]) -> Op {
    let len = text.chars().count();
    let mut changes: Vec<Replacement> =
        edits.iter().map(|(at, new)| Replacement::new(pick(len, *at), text::excerpt(new, 4))).collect();
    changes.sort_by_key(|change| change.range);
    changes.dedup_by(|next, last| next.range.from < last.range.to);
    Op::replacing(len, &changes)
}

fn own_characters(text: &str) -> String {
    text.chars().filter(|character| OWN.contains(character)).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, cases: 200, ..Config::default() })]

    #[test]
    fn concurrent_operations_converge(base in prose(), mine in vec((place(), prose()), 0..4), theirs in vec(vec((place(), prose()), 0..4), 0..5)) {
        let mut table = Table::new(&base);
        let sent = op_on(&base, &mine);
        let (mut local, mut pending) = (sent.applied_to(&base), sent.clone());
        for edits in theirs {
            let op = op_on(&table.text(), &edits);
            table.execute(PERSON, &Command::Op { revision: table.revision(), op: op.clone() }).unwrap();
            let remote;
            (pending, remote) = pending.transform(&op).unwrap();
            local = remote.applied_to(&local);
        }
        table.execute(PERSON, &Command::Op { revision: Default::default(), op: sent }).unwrap();
        prop_assert_eq!(table.text(), local);
    }

    #[test]
    fn a_diff_turns_one_text_into_the_other(old in prose(), new in prose()) {
        prop_assert_eq!(Op::replacing(old.chars().count(), &diff::replacements(&old, &new)).applied_to(&old), new);
    }

    #[test]
    fn pieces_follow_the_very_characters(base in prose(), at in place(), edits in vec((place(), prose()), 0..4)) {
        let range = pick(base.chars().count(), at);
        let marked: String = base.chars().enumerate().map(|(index, plain)| if range.contains(Range::sized(index, 1)) { OWN[0] } else { plain }).collect();
        let op = op_on(&marked, &edits);
        let after: Vec<char> = op.applied_to(&marked).chars().collect();
        let mut pieces: Vec<Range> = [range].into_iter().filter(|range| !range.is_empty()).collect();
        pieces = Mapping::of(&op).pieces(&pieces);
        let followed: Vec<usize> = pieces.iter().flat_map(|piece| piece.from..piece.to).collect();
        prop_assert_eq!(followed, (0..after.len()).filter(|&index| after[index] == OWN[0]).collect::<Vec<_>>());
        let hull = Mapping::of(&op).range(range, Edges::Closed);
        prop_assert!(pieces.iter().all(|piece| hull.contains(*piece)) && hull.to <= after.len());
    }

    #[test]
    fn rejecting_restores_the_bytes_and_accepting_gives_the_document(base in prose(), document in prose(), accept: bool) {
        let mut table = Table::new(&base);
        table.call("suggest", json!({ "revision": 0, "document": document })).unwrap();
        table.settle_all(if accept { "accept" } else { "reject" });
        prop_assert_eq!(table.text(), if accept { document } else { base });
    }

    #[test]
    fn undoing_newest_first_restores_the_bytes(base in prose(), runs in vec((vec((place(), prose()), 1..4), 0..3), 1..6)) {
        let mut table = Table::new(&base);
        let mut before = Vec::new();
        for (index, (edits, way)) in runs.iter().enumerate() {
            let (text, run) = (table.text(), format!("r{index}"));
            let document = op_on(&text, edits).applied_to(&text);
            table.report_run(&run, "working").unwrap();
            if *way == 0 {
                table.call("apply", json!({ "revision": table.revision(), "text": document })).unwrap();
            } else {
                table.call("suggest", json!({ "revision": table.revision(), "document": document })).unwrap();
                if *way == 1 || index + 1 < runs.len() {
                    table.settle_all("accept");
                }
            }
            table.report_run(&run, "done").unwrap();
            before.push((run, text));
        }
        for (run, text) in before.into_iter().rev() {
            table.signal("run.undo", json!({ "run": run })).unwrap();
            prop_assert_eq!(table.text(), text);
        }
    }

    #[test]
    fn undo_keeps_what_others_wrote(base in prose(), steps in vec((vec((place(), prose()), 1..3), vec((0..1_000usize, select(OWN.to_vec())), 0..4)), 1..5), order in vec(0..5usize, 5)) {
        let mut table = Table::new(&base);
        let mut runs = Vec::new();
        for (edits, keys) in steps {
            let text = table.text();
            let document = op_on(&text, &edits).applied_to(&text);
            runs.extend(table.call("apply", json!({ "revision": table.revision(), "text": document })).unwrap()["run"].as_str().map(String::from));
            for (at, key) in keys {
                table.edit(pick(table.len(), (at, 0)), &format!(" {key} "));
            }
        }
        // In any order; a conflict undoes the later runs too.
        for index in order {
            if !runs.is_empty() {
                let (run, before) = (runs.remove(index % runs.len()), own_characters(&table.text()));
                if let Err(refusal) = table.signal("run.undo", json!({ "run": run })) {
                    prop_assert_eq!(refusal.code, Code::Conflict);
                    table.signal("run.undo", json!({ "run": run, "with_later": true })).unwrap();
                }
                let after = own_characters(&table.text());
                for key in OWN {
                    prop_assert!(before.matches(key).count() <= after.matches(key).count(), "{before} {after}");
                }
            }
        }
    }

    #[test]
    fn moved_lines_take_their_suggestions_along_and_undo_brings_them_back(order in Just((0..8usize).collect::<Vec<_>>()).prop_shuffle(), suggested in vec((0..8usize, 0..5usize), 0..5), gap in select(vec!["\n", "\n\n"])) {
        let items = ["Back up the data", "Tell 中文 support", "Drop an old table", "Run all migrations", "Watch error rates", "Ship behind 😎 flags", "Write release notes", "Close this ticket"];
        let plan = |items: &[String], order: &[usize]| order.iter().map(|at| format!("- {}{gap}", items[*at])).collect::<String>();
        let (in_order, mut accepted) = ((0..8).collect::<Vec<_>>(), items.map(String::from));
        let mut table = Table::new(&plan(&accepted, &in_order));
        let (base, shuffled) = (table.text(), plan(&accepted, &order));
        for (at, kind) in suggested.into_iter().collect::<std::collections::BTreeMap<_, _>>() {
            let (item, (first, rest)) = (items[at], items[at].split_once(' ').unwrap());
            accepted[at] = [format!("{item} now"), format!("Now {item}"), format!("Skip {rest}"), first.into(), "Rest".into()][kind].clone();
            table.suggest(item, &accepted[at]);
        }
        let marked = table.text();
        let run = table.call("apply", json!({ "revision": 0, "text": shuffled, "rebase": true })).unwrap()["run"].take();
        let mut export = |pending: &str| table.call_as(PERSON, json!({ "export": { "pending": pending } })).unwrap()["text"].take();
        prop_assert_eq!([export("reject"), export("accept")], [shuffled, plan(&accepted, &order)]);
        if !run.is_null() {
            table.signal("run.undo", json!({ "run": run })).unwrap();
        }
        prop_assert_eq!(table.text(), marked);
        table.settle_all("reject");
        prop_assert_eq!(table.text(), base);
    }

    #[test]
    fn markup_never_leaks_whatever_a_client_does_to_it(base in prose(), document in prose(), edits in vec((place(), any::<bool>()), 1..5)) {
        let mut table = Table::new(&base);
        table.call("suggest", json!({ "revision": 0, "document": document })).unwrap();
        let marks: Vec<String> = table.records().suggestions.unwrap().iter().map(|open| text::slice(table.plan.document().text(), open.range)).collect();
        for (at, copy) in edits {
            match marks.get(at.0 % marks.len().max(1)).filter(|_| copy) {
                Some(mark) => table.edit(Range::at(table.len()), mark),
                None => table.edit(pick(table.len(), at), "Ж"),
            }
        }
        table.settle_all("reject");
        table.approve().unwrap();
        prop_assert!(!table.text().contains("{>>id:"), "{}", table.text());
    }

    #[test]
    fn an_export_is_spelled_like_its_draft(lines in prose(), crlf: bool, encoding in 0..4) {
        let text = if crlf { lines.replace('\n', "\r\n") } else { lines.clone() };
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        let bytes: Vec<u8> = match encoding {
            0 => text.clone().into_bytes(),
            1 => format!("\u{feff}{text}").into_bytes(),
            2 => units().flat_map(u16::to_le_bytes).collect(),
            _ => units().flat_map(u16::to_be_bytes).collect(),
        };
        let (decoded, format) = text::decode("the draft", &bytes).unwrap();
        prop_assert_eq!(&decoded, &lines);
        prop_assert_eq!(format.encode(decoded), bytes);
    }
}

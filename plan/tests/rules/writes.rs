use planseat_plan::Code;
use serde_json::{Value, json};

use crate::table::{Outcome, Table, refused};

const PLAN: &str = "# Plan\n\n## Queue\n\nStore rows in Redis, and retry\nthem every minute.\n\n## Alerts\n\n> Page when the queue\n> is long.\n\nCheck every minute.\n";

fn respond(table: &mut Table, input: Value) -> Outcome {
    table.call("respond", json!([input, null]))
}

fn publish(table: &mut Table, revision: u64, document: &str) -> Outcome {
    let input = json!({ "request": "q", "text": "Done", "candidate": "copy.md", "mode": "apply" });
    table.call("respond", json!([input, { "revision": revision, "document": document }]))
}

#[test]
fn accepting_and_rejecting_give_the_exact_bytes_wherever_a_suggestion_is() {
    let plan = "| a \\| b | c |\n|---|---|\n| one | two |\n\nEnd of one.\n\nStart of **two bold** words.\n\n```\nlet x = 1;\ngem 'x', '~> 5.0'\n```\n";
    for (quote, text) in [
        ("a \\| b", "a \\| b \\| z"),
        ("| one | two |\n", "| 1 | 2 |\n| 3 | 4 |\n"),
        ("one.\n\nStart of", "one, and of"),
        ("of **two", "with **three"),
        ("let x = 1;", "let y = 2;"),
        ("~> 5.0", "~> 6.0"),
        ("'x', '~> 5.0'", "'y', '~> 6.0'"),
    ] {
        for (verdict, expected) in [("accept", plan.replace(quote, text)), ("reject", plan.into())] {
            let mut table = Table::new(plan);
            table.suggest(quote, text);
            table.settle_all(verdict);
            assert_eq!(table.text(), expected);
        }
    }
}

#[test]
fn a_quote_matches_across_other_wrapping_and_only_its_changed_words_are_touched() {
    let mut table = Table::new(PLAN);
    table.suggest("and retry them every\nminute", "and retry them every\nhour");
    table.apply("the queue is long", "the backlog is long");
    let suggestion = table.call("read", json!({})).unwrap()["suggestions"][0].take();
    assert_eq!([&suggestion["old"], &suggestion["new"]], ["minute", "hour"]);
    table.settle_all("accept");
    assert_eq!(table.text(), PLAN.replacen("minute", "hour", 1).replace("the queue", "the backlog"));
    refused(table.write("apply", "Queue Store rows", "x"), Code::QuoteNotFound);
}

#[test]
fn an_unclear_quote_says_what_there_is_and_nothing_lands() {
    let mut table = Table::new(PLAN);
    let edits = |second: Value| json!({ "edits": [{ "quote": "Redis", "text": "Postgres" }, second] });
    let ambiguous = refused(
        table.call("apply", edits(json!({ "quote": "every minute", "text": "hourly" }))),
        Code::QuoteAmbiguous,
    );
    assert_eq!(
        [&ambiguous.details["candidates"][0]["section"], &ambiguous.details["candidates"][1]["section"]],
        ["Queue", "Alerts"]
    );
    let missing = refused(
        table.call("apply", edits(json!({ "quote": "Page wen the qeue", "text": "" }))),
        Code::QuoteNotFound,
    );
    assert!(missing.details["nearest"].as_str().unwrap().contains("Page when the queue"), "{missing}");
    refused(
        table.call("apply", edits(json!({ "quote": "every minute", "text": "", "occurrence": 3 }))),
        Code::QuoteNotFound,
    );
    refused(table.call("apply", edits(json!({ "quote": "in Redis", "text": "" }))), Code::InvalidInput);
    let picked = json!({ "edits": [{ "quote": "every minute", "text": "daily", "section": "## alerts" }, { "quote": "every minute", "text": "hourly", "occurrence": 1 }] });
    table.call("apply", picked).unwrap();
    assert_eq!(table.text(), PLAN.replacen("every minute", "hourly", 1).replace("every minute", "daily"));
}

#[test]
fn a_write_over_pending_markup_is_refused_with_its_id() {
    let mut table = Table::new(PLAN);
    let id = table.suggest("Redis", "NATS");
    for quote in ["Redis", "NATS", "in Redis, and", "in NATS, and"] {
        assert_eq!(refused(table.write("apply", quote, "x"), Code::OverlapsSuggestion).details["id"], id);
    }
}

#[test]
fn a_rebased_write_lands_beside_later_edits_but_never_over_them() {
    let mut table = Table::new(PLAN);
    let redis = table.range_of("Redis");
    table.type_after("# Plan", " 😎 B");
    table.replace("long", "longer");
    let rewrite = |text: String| json!({ "revision": 0, "text": text, "rebase": true });
    table.call("apply", rewrite(PLAN.replace("Check", "Look"))).unwrap();
    table.call("apply", rewrite(PLAN.replace("Check", "Look"))).unwrap();
    let conflict = refused(table.call("apply", rewrite(PLAN.replace("is long", "is full"))), Code::Conflict);
    assert_eq!(conflict.details["text"], "longer");
    table.call("suggest", json!({ "revision": 0, "range": redis, "text": "NATS", "rebase": true })).unwrap();
    table.settle_all("accept");
    assert_eq!(
        table.text(),
        PLAN.replace("# Plan", "# Plan 😎 B")
            .replace("long", "longer")
            .replace("Check", "Look")
            .replace("Redis", "NATS")
    );
}

#[test]
fn an_insertion_into_text_that_was_deleted_conflicts() {
    let mut table = Table::new(PLAN);
    table.replace("Check every minute.\n", "");
    refused(
        table.call(
            "apply",
            json!({ "revision": 0, "text": PLAN.replace("Check every", "Check it every"), "rebase": true }),
        ),
        Code::Conflict,
    );
}

#[test]
fn a_document_becomes_one_suggestion_for_each_reworded_phrase() {
    let mut table = Table::new(PLAN);
    let document = PLAN.replace("Store rows in Redis", "Keep jobs in Postgres").replace("Check", "Look");
    table.call("suggest", json!({ "revision": 0, "document": document })).unwrap();
    let listed = table.call("read", json!({})).unwrap()["suggestions"].take();
    let halves: Vec<[&Value; 2]> =
        listed.as_array().unwrap().iter().map(|it| [&it["old"], &it["new"]]).collect();
    assert_eq!(halves, [["Store rows in Redis", "Keep jobs in Postgres"], ["Check", "Look"]]);
}

#[test]
fn a_selection_is_replaced_wherever_it_has_moved_unless_it_changed_since_it_was_printed() {
    let mut table = Table::new(PLAN);
    table.ask("q1", "Redis");
    table.ask("q2", "Check");
    table.type_after("Red", "-");
    table.next();
    table.next();
    table.type_after("# Plan", " B");
    table.type_after("Che", "e");
    respond(&mut table, json!({ "request": "q1", "text": "Done", "replace": "NATS", "mode": "apply" }))
        .unwrap();
    assert!(table.text().contains("rows in NATS, and"));
    let conflict = refused(
        respond(&mut table, json!({ "request": "q2", "text": "Done", "replace": "Look" })),
        Code::Conflict,
    );
    assert_eq!(conflict.details["text"], "Cheeck");
}

#[test]
fn a_response_has_one_effect_however_often_it_is_sent() {
    let mut table = Table::new(PLAN);
    table.assign("q");
    let input = json!({ "request": "q", "text": "Done", "edits": [{ "quote": "Redis", "text": "Redis 7" }] });
    refused(
        respond(&mut table, json!({ "request": "q", "text": "Done", "outcome": "changed" })),
        Code::ValidationError,
    );
    refused(
        respond(
            &mut table,
            json!({ "request": "q", "text": "Done", "edits": [{ "quote": "Redis", "text": "Redis" }] }),
        ),
        Code::ValidationError,
    );
    refused(
        respond(
            &mut table,
            json!({ "request": "q", "text": "Careful", "outcome": "warning", "edits": input["edits"] }),
        ),
        Code::InvalidInput,
    );
    let entries = table.log.len();
    let first = respond(&mut table, input.clone()).unwrap();
    assert_eq!(respond(&mut table, input).unwrap(), first);
    assert_eq!(table.log.len(), entries + 1);
}

#[test]
fn a_candidate_merges_and_is_refused_for_what_it_newly_breaks() {
    let mut table = Table::new(PLAN);
    table.assign("q");
    table.suggest("Redis", "NATS");
    let base = table.text();
    table.replace("long", "short");
    for (broken, line) in [
        (format!("{base}\n```sh\nls\n"), 15),
        (base.replace("## Alerts", "<<<<<<< ours\n## Alerts"), 8),
        (base.replace("~~}", ""), 5),
    ] {
        assert_eq!(
            refused(publish(&mut table, 1, &broken), Code::ValidationError).details["lines"],
            json!([line])
        );
    }
    refused(publish(&mut table, 1, &base.replace("long", "full")), Code::SourceMoved);
    publish(&mut table, 1, &base.replace("Check", "Look")).unwrap();
    assert_eq!(table.text(), base.replace("Check", "Look").replace("long", "short"));
}

#[test]
fn a_section_is_read_with_its_offset_and_a_diff_in_place_of_the_text() {
    let mut table = Table::new(PLAN);
    table.type_after("# Plan", " 🌍");
    let section = table.call("read", json!({ "section": "Queue" })).unwrap();
    assert_eq!(
        (&section["offset"], &section["content"]),
        (&json!(10), &json!("## Queue\n\nStore rows in Redis, and retry\nthem every minute.\n\n"))
    );
    let since = table.call("read", json!({ "since": 0 })).unwrap();
    assert!(
        since["diff"].as_str().unwrap().contains("-# Plan\n+# Plan 🌍\n") && since.get("content").is_none()
    );
    assert_eq!(
        refused(table.call("read", json!({ "section": "Nope" })), Code::NotFound).details["sections"],
        json!(["Plan 🌍", "Queue", "Alerts"])
    );
}

#[test]
fn a_rebased_document_keeps_lines_apart_and_conflicts_over_a_reworded_phrase() {
    let base = "- one\n- log errors\n\nShip on Friday after the review is done.\n";
    let merged = |[old, new]: [&str; 2], [before, after]: [&str; 2]| {
        let mut table = Table::new(base);
        match new.strip_prefix(old) {
            Some(typed) => table.type_after(old, typed),
            None => table.replace(old, new),
        }
        let input = json!({ "revision": 0, "text": base.replace(before, after), "rebase": true });
        table.call("apply", input).map(|_| table.text().split("\n\n").next().unwrap().into())
    };
    let new_line = ["errors", "errors\n- page me"];
    assert_eq!(
        merged(["- log errors", "- mine"], ["one\n", "one\n- added\n"]).unwrap(),
        "- one\n- added\n- mine"
    );
    assert_eq!(
        merged(new_line, ["errors", "errors loudly"]).unwrap(),
        "- one\n- log errors loudly\n- page me"
    );
    assert_eq!(merged(new_line, new_line).unwrap(), "- one\n- log errors\n- page me");
    assert_eq!(
        merged(["errors", "errors in red"], ["errors", "errors in red, twice"]).unwrap(),
        "- one\n- log errors in red, twice"
    );
    refused(merged(new_line, ["errors", "errors\n- page me now"]), Code::Conflict);
    refused(merged(["log", "logfile"], ["log", "count"]), Code::Conflict);
    refused(
        merged(
            ["the", "the legal"],
            ["Ship on Friday after the review is done", "Release once the tests pass"],
        ),
        Code::Conflict,
    );
}

#[test]
fn a_quoted_edit_may_add_a_like_line_before_a_lock() {
    let mut table = Table::new("- log errors\n");
    table.signal("lock.add", json!({ "id": "L1", "range": [0, 1] })).unwrap();
    table.apply("- log errors", "- new\n- log errors");
    assert_eq!(table.text(), "- new\n- log errors\n");
}

#[test]
fn words_and_lines_added_at_one_point_do_not_run_together() {
    for (base, at, typed, document, merged) in [
        ("", 0, "hello", "# Plan\n", "hello\n\n# Plan\n"),
        ("", 0, "hello", "Ship it", "hello\n\nShip it"),
        ("one\nlong wait\n", 4, "very ", "one\n## Risks\nlong wait\n", "one\n## Risks\nvery long wait\n"),
        ("one", 3, "\nmine", "one more", "one more\nmine"),
    ] {
        let mut table = Table::new(base);
        table.edit(planseat_plan::text::Range::at(at), typed);
        table.call("apply", json!({ "revision": 0, "text": document, "rebase": true })).unwrap();
        assert_eq!(table.text(), merged);
    }
}

#[test]
fn the_diff_of_a_large_apply_is_cut_at_a_line_and_says_so() {
    let plan = |word: &str| -> String {
        (0..9_000).map(|number| format!("{word} {number} {word}\nkept {number}\n")).collect()
    };
    let mut table = Table::new(&plan("older"));
    let applied = table.call("apply", json!({ "revision": 0, "text": plan("something newer") })).unwrap();
    let diff = applied["diff"].as_str().unwrap();
    assert!(diff.contains(" @@\n-older 0 older\n+something newer 0 something newer\n kept 0\n"));
    assert!(diff.ends_with("\n\\ The rest of this diff is left out\n") && diff.len() < 70_000);
}

#[test]
fn a_quote_that_stops_within_an_item_leaves_the_rest_with_the_last_new_line() {
    let plan = "1. Write the worker.\n2. Alert when it is late.\n";
    for (quote, text) in
        [("worker.\n2.", "job.\n2. Send a key.\n3."), ("2. Alert", "2. Send a key.\n3. Page us")]
    {
        let mut table = Table::new(plan);
        table.apply(quote, text);
        assert_eq!(table.text(), plan.replace(quote, text));
    }
}

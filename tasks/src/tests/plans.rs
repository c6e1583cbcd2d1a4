//! Checklists as planning tools write them, and a plan's part of a list.

use super::*;

fn count(text: &str) -> (usize, usize) {
    let summary = list(text).summaries(TODAY).remove(0);
    (summary.done, summary.total)
}

#[test]
fn neither_unticked_work_nor_a_question_counts_as_done() {
    let text = "- [x] Cache\n  - [ ] Warm it\n  - [?] How long?\n    = A day.\n- [?] Why?\n- [/] Gone\n  - [ ] Also\n";
    assert_eq!((count(text), ready(&list(text))), ((1, 2), vec!["Warm it".into(), "Why?".into()]));
}

#[test]
fn a_dash_is_doing_and_a_star_is_optional() {
    let text = "- [ ]* 1. Fuzz it\n- [-] 2. Parse\n- [ ] 3. Print\n- [ ] *4. Bold*\n";
    assert_eq!(ready(&list(text)), ["2. Parse", "3. Print", "*4. Bold*", "1. Fuzz it"]);
    assert_eq!((count(text), problems(&list(text))), ((0, 4), vec![]));
    assert_eq!(edited(text, tick("1")).unwrap(), text.replace("[ ]*", "[x]*"));
    let start = Edit::Mark(SetMark { task: "print".into(), mark: Mark::Doing });
    assert_eq!(edited(text, start).unwrap(), text.replace("[ ] 3", "[-] 3"));
}

#[test]
fn a_number_names_only_the_task_that_has_it() {
    let text = "- [ ] 2.10 a\n- [ ] 12.1 b\n- [ ] **2.1.**\u{a0}c\n- [ ] 2.1.3 after 2.1\n- [ ] T1 d\n- [ ] T10 e\n\n7. [ ] f\n";
    for (name, line) in [("2.1", 3), ("2.10", 1), ("2.1.3", 4), ("t1", 5), ("7", 8)] {
        assert_eq!(list(text).edit(&tick(name)).unwrap().lines["ticked"][0].line, line, "{name}");
    }
    assert!(matches!(edited("- [ ] 2.10 a\n", tick("2.1")), Err(Error::NoMatch { .. })));
}

#[test]
fn a_range_of_versions_is_no_key_unless_it_is_used_as_one() {
    let text = "- [ ] Pin a to ^7\n- [ ] Pin b to ^7 ^b\n- [ ] Pin c to ^1.2.x\n- [ ] d ^3\n- [ ] e ^4 risk:low after:^3\n";
    assert_eq!(problems(&list(text)), []);
    assert_eq!(find(text, ""), ["Pin a to ^7", "Pin b to ^7", "Pin c to ^1.2.x", "d", "e"]);
    assert_eq!(edited("- [ ] a ^1\n", tick("^1")).unwrap(), "- [x] a ^1\n");
}

#[test]
fn todos_in_front_matter_are_tasks() {
    let text = "---\nname: Cache\ntodos:\n- id: keys\n  content: \"Keys: pick them\"\n  status: completed\n  dependencies:\n  \
        - other\n- status: 'pending'\n  content: >-\n    Expire old\n    entries\nisProject: false\n---\n# Cache\n";
    assert_eq!(
        (count(text), find(text, "")),
        ((1, 2), vec!["Keys: pick them".into(), "Expire old entries".into()])
    );
    let both = Edit::Tick(Tick { refs: vec!["^keys".into(), "expire".into()], reopen: true });
    assert_eq!(edited(text, both).unwrap(), text.replace("completed", "pending"));
    assert_eq!(edited(text, tick("expire")).unwrap(), text.replace("pending", "completed"));
    assert!(edited(text, add(Some("^keys"), "more")).is_err());
}

#[test]
fn marks_go_to_the_same_task_and_to_no_other() {
    let old = "# A\n- [ ] Test\n# B\n- [ ] Test\n- [ ] Write the worker\n- [ ] Ship\n";
    let taken = |new: &str| {
        planseat_text::replaced(old, &TaskList::of_plan(String::new(), old.into()).marks_from(new))
    };
    assert_eq!(taken("# B\n- [x] Test\n"), old.replace("B\n- [ ]", "B\n- [x]"));
    assert_eq!(taken(&old.replace("[ ] Write the worker", "[x] Buy a queue")), old);
    assert_eq!(taken(&old.replace("[ ] Write the", "[x] Write the retry")), old.replace("[ ] W", "[x] W"));
    assert_eq!(taken(&old.replace("- [ ] Ship", "- [x] Measure\n- [ ] Ship")), old);
}

fn home(draft: &str, earlier: &[&str]) -> TaskHome {
    TaskHome {
        draft: draft.into(),
        heading: "Cache".into(),
        earlier: earlier.iter().map(|it| (*it).into()).collect(),
    }
}

fn imported(text: &str, home: &TaskHome, tasks: &[(&str, &str, &[&str])]) -> String {
    let task = |(key, title, after): &(&str, &str, &[&str])| NewTask {
        key: (*key).into(),
        title: (*title).into(),
        risk: Risk::Low,
        area: String::new(),
        after: after.iter().map(|key| (*key).into()).collect(),
        section: None,
    };
    list(text)
        .import(home, &tasks.iter().map(task).collect::<Vec<_>>(), None)
        .unwrap()
        .rewrites
        .remove(0)
        .text
}

#[test]
fn a_second_draft_is_merged_and_marks_notes_and_people_stay() {
    let text = "- [ ] Chore ^t1\n\n## Cache\n\n<!-- planseat:a -->\n- [x] Keys ^t1-2 risk:high @ada\n  A note.\n\
        - [~] Expiry ^t2 risk:low\n- [ ] Metrics ^t3 risk:low\n- [ ] By hand\n\n## Other\n";
    let draft = [("t1", "Pick keys", &[][..]), ("t2", "Warm up", &["t1"]), ("t4", "Expiry", &["t2"])];
    let merged = imported(text, &home("b", &["a"]), &draft);
    assert_eq!(
        merged,
        "- [ ] Chore ^t1\n\n## Cache\n\n<!-- planseat:b -->\n- [x] Pick keys ^t1-2 risk:low @ada\n  A note.\n\
        - [~] Expiry ^t2 risk:low after:^t2-2\n- [/] Metrics ^t3 risk:low\n- [ ] By hand\n\
        - [ ] Warm up ^t2-2 risk:low after:^t1-2\n\n## Other\n"
    );
    assert_eq!(imported(&merged, &home("c", &["a", "b"]), &draft), merged.replace(":b ", ":c "));
}

#[test]
fn plans_with_one_title_and_a_later_chore_each_have_their_own_count() {
    let (first, second) = (home("a", &[]), home("b", &[]));
    let text = imported("", &first, &[("t1", "One", &[]), ("t2", "Two", &[])]);
    let text = imported(&text, &second, &[("t1", "Three", &[])]);
    let text = edited(&edited(&text, add(None, "? Why")).unwrap(), add(None, "Chore")).unwrap();
    let text = edited(&text, add(None, "Another")).unwrap();
    let rows =
        |home| list(&text).progress(home).unwrap().rows.into_iter().map(|row| row.label).collect::<Vec<_>>();
    assert_eq!([rows(&first), rows(&second)], [["One", "Two"], ["Three", "Why"]]);
    assert!(
        text.contains("## Cache (2)\n") && text.ends_with("## Other tasks\n\n- [ ] Chore\n- [ ] Another\n")
    );
}

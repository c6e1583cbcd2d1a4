mod plans;

use std::collections::HashMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::*;

const TODAY: Date = Date::constant(2027, 3, 10);

struct Files(HashMap<&'static str, &'static str>);

impl FileSource for Files {
    fn locate(&mut self, _: &str, path: &str) -> Result<String, LoadError> {
        Ok(path.into())
    }

    fn read(&mut self, name: &str) -> Result<String, LoadError> {
        self.0.get(name).map(|text| (*text).into()).ok_or(LoadError::Missing)
    }
}

fn grafted(text: &str, files: &[(&'static str, &'static str)]) -> TaskList {
    TaskList::read("TASKS.md".into(), text.into(), &mut Files(files.iter().copied().collect()))
}

fn list(text: &str) -> TaskList {
    grafted(text, &[])
}

fn labels(found: Vec<Found>) -> Vec<String> {
    found.into_iter().map(|found| found.node.label).collect()
}

fn find(text: &str, query: &str) -> Vec<String> {
    labels(list(text).find(&Find { query: query.into() }, TODAY).unwrap())
}

fn ready(list: &TaskList) -> Vec<String> {
    labels(list.next(&Next::default()))
}

fn problems(list: &TaskList) -> Vec<(usize, usize, ProblemCode)> {
    list.check().into_iter().map(|problem| (problem.line, problem.column, problem.code)).collect()
}

fn edited(text: &str, edit: Edit) -> Result<String, Error> {
    Ok(list(text).edit(&edit)?.rewrites.pop().map_or(text.into(), |rewrite| rewrite.text))
}

fn tick(name: &str) -> Edit {
    Edit::Tick(Tick { refs: vec![name.into()], reopen: false })
}

fn add(under: Option<&str>, item: &str) -> Edit {
    Edit::Add(Add { items: vec![item.into()], under: under.map(Into::into), after: None })
}

fn set(key: &str, value: &str) -> Edit {
    Edit::Set(SetField { task: "TASKS.md:1".into(), key: key.into(), value: Some(value.into()) })
}

fn node(line: &str) -> Value {
    json!(list(line).item(0).node())
}

#[test]
fn a_line_has_a_label_a_key_people_tags_and_fields() {
    assert_eq!(
        node("- [~] Ask @ada, then go ^t2 after:^a,b #db est:1h30m due:2027/2/1 area:\"the db\" <!-- hm -->"),
        json!({
            "label": "Ask @ada, then go", "status": "doing", "key": "t2", "people": ["ada"], "tags": ["db"],
            "due": "2027-02-01", "estimate": 1.5, "after": ["a", "b"], "waiting_on": ["a", "b"],
            "fields": { "area": "the db", "due": "2027/2/1", "est": "1h30m" },
        })
    );
}

#[test]
fn prose_that_looks_like_fields_stays_prose() {
    let label =
        "Fix #12 in `a @b ^c after:^d` for ada@x.io, note:this @types/node std::fs https://x.io at 10:30";
    assert_eq!(node(&format!("- [ ] {label}")), json!({ "label": label, "status": "todo" }));
    assert_eq!(node("- [ ] Run test:unit")["label"], "Run test:unit");
}

#[test]
fn boxes_in_code_comments_and_front_matter_are_not_tasks() {
    let text = "---\nx:\n  - [ ] front\n---\n\n    - [ ] indented\n\n- [ ] one\n  ```\n  - [ ] fenced\n  ```\n\
        ````md\n```\n- [ ] nested\n```\n````\n<!--\n- [ ] comment\n-->\n- [x](link)\n\n<details>\n1) [X] two\n";
    assert_eq!(find(text, ""), ["one", "two"]);
    assert_eq!(find("---\n- [ ] between rules\n---\n", ""), ["between rules"]);
}

#[test]
fn people_come_from_the_nearest_item_above_and_tags_from_all() {
    let text = "# Api @ada #a\n1. [ ] one #b\n  * [ ] two @Émile\n\t\t+ [ ] three\n\nProse.\n\n  - [ ] four\n# Ui\n- [ ] five\n";
    assert_eq!(find(text, "@ada"), ["one", "four"]);
    assert_eq!(find(text, "@e\u{301}mile #a #b"), ["two", "three"]);
}

#[test]
fn next_gives_work_in_progress_then_its_steps_then_the_earliest_due() {
    let text = "- [ ] plain\n- [ ] due due:2027-01-01\n- [~] doing ^d\n  - [ ] step\n- [ ] waits after:^d\n  - [ ] inherits\n\
        - [ ] parent\n  - [?] asks\n  - [?] answered\n    = Yes.\n- [>] later\n  - [ ] put off\n- [/] gone ^g\n- [ ] free after:^g\n";
    assert_eq!(ready(&list(text)), ["doing", "step", "due", "plain", "asks", "free"]);
    assert_eq!(find(text, "is:waiting"), ["waits", "inherits"]);
    assert_eq!(find(text, "is:later"), ["later", "put off"]);
}

#[test]
fn due_dates_are_compared_with_a_day() {
    let text = "- [ ] past due:2027-03-09\n- [ ] now due:2027-03-10\n- [x] met due:2027-03-01\n- [ ] never\n";
    assert_eq!(find(text, "is:late"), ["past"]);
    assert_eq!(find(text, "due:today is:open"), ["past", "now"]);
    assert_eq!(find(text, "due:>2027-03-09"), ["now"]);
    assert_eq!(find(text, "due:none"), ["never"]);
    assert!(list(text).find(&Find { query: "is:nice".into() }, TODAY).is_err());
}

#[test]
fn a_graft_inherits_and_is_settled_with_its_tasks() {
    let text = "- [[api.md]] ^api @ada\n- [ ] ship after:^api\n- [[api.md]] is a link in a sentence\n";
    let open = grafted(text, &[("api.md", "# Api\n- [ ] route\n")]);
    assert_eq!(labels(open.next(&Next { who: Some("@ada".into()), limit: None })), ["route"]);
    assert_eq!(problems(&open), []);
    let change = open.edit(&tick("api.md:2")).unwrap();
    assert_eq!(
        (&*change.rewrites[0].file, labels(change.no_longer_waiting)),
        ("api.md", vec!["ship".into()])
    );
}

#[test]
fn check_places_each_problem_in_code_points() {
    let text = "- [ ] 写 ^a after:^b,^nope\n- [ ] b ^b after:^a\n- [ ] c ^a due:01/02/2027\n- [[no.md]]\n- [[TASKS.md]]\n\
        - [!] odd\n- [x] p ^p est:soon\n  - [ ] q after:^p\n";
    use ProblemCode::*;
    assert_eq!(
        problems(&list(text)),
        [
            (1, 18, Cycle),
            (1, 21, UnknownKey),
            (2, 18, Cycle),
            (3, 9, RepeatedKey),
            (3, 16, BadDate),
            (4, 5, MissingGraft),
            (5, 5, CircularGraft),
            (6, 4, UnknownMark),
            (7, 16, BadEstimate),
            (8, 6, OpenSubtask),
            (8, 17, Cycle),
        ]
    );
}

#[test]
fn a_name_must_match_one_task() {
    let text = "- [ ] Write the worker\n- [ ] Write the worker's tests ^t\n";
    assert_eq!(edited(text, tick("write the worker")).unwrap(), text.replacen("[ ]", "[x]", 1));
    let ambiguous = edited(text, tick("worker"));
    assert!(
        matches!(ambiguous, Err(Error::Ambiguous { candidates, .. }) if candidates[1].reference == "TASKS.md:2")
    );
    assert!(matches!(edited(text, tick("^u")), Err(Error::NoMatch { .. })));
}

#[test]
fn new_lines_look_like_their_neighbours() {
    for (text, under, expected) in [
        ("", None, "- [ ] new\n"),
        ("9. [ ] a\r\n   note", None, "9. [ ] a\r\n   note\r\n10. [ ] new"),
        ("- [ ] a\n\nProse. \n\n", None, "- [ ] a\n\nProse. \n\n- [ ] new\n\n"),
        ("* [ ] a\n* [ ] b\n\t* [ ] c\n", Some("a"), "* [ ] a\n\t* [ ] new\n* [ ] b\n\t* [ ] c\n"),
        ("1. [ ] a\nwrapped\n", Some("a"), "1. [ ] a\nwrapped\n   - [ ] new\n"),
        ("# a\n\n+ [ ] b\n\nProse.\n# c\n", Some("a"), "# a\n\n+ [ ] b\n+ [ ] new\n\nProse.\n# c\n"),
    ] {
        assert_eq!(edited(text, add(under, "new")).unwrap(), expected);
    }
}

#[test]
fn a_field_is_set_and_removed_in_place() {
    let text = "- [ ] a  risk:low  @b <!-- c -->  \n";
    assert_eq!(edited(text, set("risk", "high")).unwrap(), text.replace("low", "high"));
    assert_eq!(edited(text, set("risk", "")).unwrap(), text.replace("  risk:low", ""));
    assert_eq!(edited(text, set("who", "x\n^y")).unwrap(), text.replace("@b", "@b who:\"x ^y\""));
}

#[test]
fn a_change_may_keep_an_error_but_not_add_one() {
    let text = "- [ ] a ^a due:never\n- [ ] b ^b after:^a\n";
    assert!(edited(text, set("est", "1h")).is_ok());
    for (edit, cause) in [
        (set("after", "b"), "TASKS.md:1:28: error[CYCLE]"),
        (add(None, "c ^a"), "error[REPEATED_KEY]"),
        (set("due", "03/04/2027"), "YYYY-MM-DD: 2027-04-03 or 2027-03-04"),
        (add(None, "c\n- [x] d"), "not one line"),
    ] {
        let message = edited(text, edit).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(edited("```\nopen", add(None, "lost")).unwrap_err().to_string().contains("code block"));
}

#[test]
fn a_question_is_answered_once() {
    let answer = |text: &str| Edit::Answer(AnswerQuestion { question: "how".into(), answer: text.into() });
    let once =
        edited("- [ ] how\n  - [?] How many?\n    - [ ] count\n", answer("Two.\n- [x] no task")).unwrap();
    assert_eq!(once, "- [ ] how\n  - [?] How many?\n    = Two.\n    = - [x] no task\n    - [ ] count\n");
    assert_eq!(edited(&once, answer("Two.\n- [x] no task")).unwrap(), once);
    assert!(matches!(edited(&once, answer("Three.")), Err(Error::AlreadyAnswered { .. })));
}

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

const WORDS: &[&str] = &[
    " ", " ", "\n", "\u{a0}", "a", "字", "@", "#", "^", "after:", "x:", ":", "\"", "`", "``", "\\", "<!--",
    "-->", "- [x] ", ".",
];
const LINES: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "- [ ] ",
    "\n- [?] q",
    "\n  1. [\u{a0}] ",
    "\t",
    "> ",
    "# ",
    "```",
    "---",
    "= ",
    "é",
    " ^k",
    " after:^k",
    " est:1é",
    " due:",
    "[[",
    "]]",
    "\"",
    "<!--",
    "-->",
    "`",
];

const TODOS: &[&str] = &[
    "\n- id: k\n  content: é\n  status: pending",
    "\n- status: completed\n  content:",
    "\n  id: k",
    "\n    more",
    "\n- ",
    "\n",
    "\r",
    " ",
    "\"",
    ">-",
    ":",
    "]:",
    " after:^k",
    "\u{3000}",
];

proptest! {
    #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_imported_task_reads_back_as_it_was_drafted(title in soup(WORDS), area in soup(WORDS), heading in soup(WORDS)) {
        let task = NewTask { key: "t1".into(), title, risk: Risk::Low, area, after: Vec::new(), section: None };
        let home = TaskHome { draft: "d".into(), heading, earlier: Vec::new() };
        let text = list("- [ ] old ^t1").import(&home, std::slice::from_ref(&task), None).unwrap().rewrites.remove(0).text;
        let mut fields = json!({ "risk": "low" });
        if !task.area.trim().is_empty() {
            fields["area"] = json!(words::one_line(&task.area));
        }
        let expected = json!({ "label": words::one_line(&task.title), "status": "todo", "key": "t1-2", "fields": fields });
        let written = list(&text);
        prop_assert_eq!(written.tasks().skip(1).map(|task| json!(task.node())).collect::<Vec<_>>(), [expected]);
        prop_assert!(written.import(&home, &[task], None).unwrap().rewrites.is_empty());
    }

    #[test]
    fn any_todos_are_read_and_ticked(todos in soup(TODOS)) {
        let text = format!("---\ntodos:{todos}\n---\n");
        let read = list(&text);
        let total = read.summaries(TODAY)[0].total;
        for task in read.tasks().map(|task| task.reference()) {
            prop_assert_eq!(list(&edited(&text, tick(&task)).unwrap()).summaries(TODAY)[0].total, total);
            let _ = edited(&text, add(Some(&task), "new"));
            let _ = edited(&text, Edit::Set(SetField { task, key: "area".into(), value: Some("db".into()) }));
        }
    }

    #[test]
    fn any_text_is_read_and_no_edit_loses_a_task(text in soup(LINES), value in soup(WORDS)) {
        let read = list(&text);
        let count = read.tasks().count();
        prop_assert!(read.summaries(TODAY)[0].total <= count && read.tree(None).is_ok());
        for task in read.tasks().map(|task| task.reference()) {
            prop_assert_eq!(find(&edited(&text, tick(&task)).unwrap(), "").len(), count);
            let field = Edit::Set(SetField { task: task.clone(), key: "area".into(), value: Some(value.clone()) });
            let answer = Edit::Answer(AnswerQuestion { question: task.clone(), answer: value.clone() });
            for (edit, added) in [(add(Some(&task), "new"), 1), (field, 0), (answer, 0)] {
                if let Ok(text) = edited(&text, edit) {
                    prop_assert!(list(&text).tasks().count() >= count + added);
                }
            }
        }
    }
}

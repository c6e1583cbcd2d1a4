//! The page works these out for itself after each key. Its tests run the same cases.

use planseat_plan::text::{Range, diff, markdown::Outline};
use serde_json::{Value, json};

use crate::table::{PERSON, Table};

fn cases(kind: &str) -> Vec<Value> {
    let mut all: Value =
        serde_json::from_str(include_str!("../../../page/testing/shared-cases.json")).unwrap();
    serde_json::from_value(all[kind].take()).unwrap()
}

/// In a case, `«old→new»` is a suggestion, either half of which may be empty.
fn marked(text: &str) -> String {
    let part = |(index, part): (usize, &str)| {
        let mark = match part.split_once('→') {
            None => return part.into(),
            Some((old, "")) => format!("{{--{old}--}}"),
            Some(("", new)) => format!("{{++{new}++}}"),
            Some((old, new)) => format!("{{~~{old}~>{new}~~}}"),
        };
        format!("{mark}{{>>id:s_{index} by:Otto<<}}")
    };
    text.split(['«', '»']).enumerate().map(part).collect()
}

#[test]
fn the_clean_text_headings_and_title_are_as_on_the_page() {
    for case in cases("plans") {
        let mut table = Table::new(&marked(case["text"].as_str().unwrap()));
        let clean = table.call_as(PERSON, json!({ "show": "current" })).unwrap()["content"].take();
        assert_eq!(&clean, case.get("clean").unwrap_or(&case["text"]), "{}", case["name"]);
        let headings = Outline::of(clean.as_str().unwrap()).headings;
        let headings: Vec<_> = headings.into_iter().map(|it| (it.level, it.title)).collect();
        assert_eq!(json!(headings), case["headings"], "{}", case["name"]);
        assert_eq!(table.plan.summary(&[]).title, case["title"], "{}", case["name"]);
    }
}

#[test]
fn the_changed_words_are_as_on_the_page() {
    for case in cases("words") {
        let [old, new] = ["old", "new"].map(|half| case[half].as_str().unwrap());
        let changes = diff::replacements(old, new);
        let slice = |range: Range| old.chars().take(range.to).skip(range.from).collect::<String>();
        let words = |texts: Vec<String>| -> Value {
            texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect()
        };
        assert_eq!(words(changes.iter().map(|it| slice(it.range)).collect()), case["removed"], "{old}");
        assert_eq!(words(changes.into_iter().map(|it| it.text).collect()), case["added"], "{old}");
    }
}

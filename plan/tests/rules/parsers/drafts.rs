//! A file's bytes become a starting draft, with the CriticMarkup in it as suggestions.

use planseat_plan::{
    text::{self, Op, Range, Replacement},
    wire::{SuggestionKind, SuggestionRecord, SuggestionState},
};
use serde_json::json;

use crate::table::Table;

pub fn check(input: &[u8]) {
    let Ok((draft, format)) = text::decode("the draft", input) else { return };
    if !input.contains(&b'\r') && !draft.starts_with('\u{feff}') && !draft.contains('\r') {
        let exported = format.encode(draft.clone());
        assert_eq!(text::decode("the export", &exported).unwrap().0, draft);
    }
    let mut table = Table::new(&draft);
    assert_eq!(table.text(), draft);
    let marks = table.records().suggestions.unwrap();
    assert!(marks.windows(2).all(|pair| pair[0].range.to <= pair[1].range.from), "marks overlap");
    let part = |range: Option<Range>| {
        range.map(|range| text::slice(table.plan.document().text(), range)).unwrap_or_default()
    };
    for mark in &marks {
        let SuggestionRecord { id, author, .. } = mark;
        let (old, new) = (part(mark.old_range), part(mark.new_range));
        let body = match mark.kind {
            SuggestionKind::Insert => format!("{{++{new}++}}"),
            SuggestionKind::Delete => format!("{{--{old}--}}"),
            SuggestionKind::Replace => format!("{{~~{old}~>{new}~~}}"),
        };
        assert_eq!(part(Some(mark.range)), format!("{body}{{>>id:{id} by:{author}<<}}"));
    }

    // Settling leaves one half of each mark, and every other character as it was.
    let keeping = |half: fn(&SuggestionRecord) -> Option<Range>| {
        let halves: Vec<_> =
            marks.iter().map(|mark| Replacement::new(mark.range, part(half(mark)))).collect();
        Op::replacing(table.len(), &halves).applied_to(&draft)
    };
    let expected = [keeping(|mark| mark.old_range), keeping(|mark| mark.new_range)];
    let exports = ["reject", "accept"]
        .map(|verdict| table.call("export", json!({ "pending": verdict })).unwrap()["text"].take());
    if marks.iter().all(|mark| mark.state == SuggestionState::Pending) {
        assert_eq!(exports, expected);
    }
    table.settle_all("reject");
    assert_eq!(table.text(), exports[0]);
    table.approve().unwrap();
}

//! `plan § quote § text § section`: a quoted edit changes the quoted place, and nothing else.

use planseat_plan::{Code, text};
use serde_json::json;

use crate::table::Table;

/// Without all that line wrapping may add.
fn squeezed(text: &str) -> String {
    text.replace([' ', '\t', '\n', '>'], "")
}

/// The text with `new` in each place where `old` stands, one place at a time.
fn replacements(text: &str, old: &str, new: &str) -> Vec<String> {
    let places = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    places.filter_map(|(before, rest)| Some([before, new, rest.strip_prefix(old)?].concat())).collect()
}

pub fn check(input: &[u8]) {
    let [plan, quote, new, section] = super::fields(input);
    let section = Some(section).filter(|name| !name.is_empty());
    let edits = json!({ "edits": [{ "quote": quote, "text": new, "section": section }] });
    let (quote, new) = (text::normalize(quote), text::normalize(new));
    let Ok((plan, _)) = text::decode("the plan", plan.as_bytes()) else { return };
    let mut table = Table::new(&plan);
    let has_marks = !table.records().suggestions.unwrap().is_empty();
    let exact = replacements(&plan, &quote, &new);
    let sees_all = section.is_none() && !has_marks;
    match table.call("apply", edits.clone()) {
        Ok(_) if sees_all && !exact.is_empty() => assert_eq!(exact, [table.text()]),
        Ok(_) => {
            let possible = replacements(&squeezed(&plan), &squeezed(&quote), &squeezed(&new));
            assert!(possible.contains(&squeezed(&table.text())), "it became {:?}", table.text());
        }
        Err(refusal) if refusal.code == Code::QuoteNotFound => {
            assert!(exact.is_empty() || !sees_all, "{refusal}");
            let nearest = refusal.details.get("nearest").and_then(|nearest| nearest.as_str());
            assert!(plan.contains(nearest.unwrap_or_default()), "{refusal}");
        }
        Err(refusal) if refusal.code == Code::QuoteAmbiguous => assert_ne!(exact.len(), 1, "{refusal}"),
        Err(_) => {}
    }

    let mut suggested = Table::new(&plan);
    if let Ok(result) = suggested.call("suggest", edits) {
        if sees_all && !exact.is_empty() {
            let accepted = suggested.call("export", json!({ "pending": "accept" })).unwrap()["text"].take();
            assert_eq!(exact, [accepted]);
        }
        suggested.signal("suggestion.reject", json!({ "ids": result["ids"] })).unwrap();
        assert_eq!(suggested.text(), plan);
    }
}

//! Finding the one item that a name means: `^key`, `file:line`, or words.

use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::{TaskList, list::Item, words::Role};
use crate::{Code, Refusal, text};

const MOST_CANDIDATES: usize = 20;

/// Text as it is compared: case and the spelling of accents do not count.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfc().collect::<String>().to_lowercase() }
}

impl TaskList {
    pub(super) fn task_named(&self, name: &str) -> Result<Item<'_>, Refusal> {
        self.named(name, "task", |item| item.mark().is_some())
    }

    /// The item that `name` means, among those that are `wanted`. `noun` says what those are.
    pub(super) fn named(
        &self,
        name: &str,
        noun: &str,
        wanted: fn(Item<'_>) -> bool,
    ) -> Result<Item<'_>, Refusal> {
        let name = name.trim();
        if name.is_empty() {
            return Err(Code::InvalidInput.because(format!("name a {noun} by ^key, file:line or words")));
        }
        let items = || self.items().filter(|item| wanted(*item));
        let keyed = |key: &str| items().filter(|item| item.all(Role::Key).any(|own| own == key)).collect();
        let found: Vec<Item<'_>> = match (name.strip_prefix('^'), self.line_named(name)) {
            (Some(key), _) => keyed(key),
            (_, Some((files, line))) => items()
                .filter(|item| item.entry().line == line && files.contains(&item.address().0))
                .collect(),
            _ => {
                Some(by_words(items(), name)).filter(|found| !found.is_empty()).unwrap_or_else(|| keyed(name))
            }
        };
        match found[..] {
            [only] => Ok(only),
            [] => Err(Code::NotFound
                .because(format!("no {noun} in {} matches {name:?}", self.name()))
                .hint("`planseat tasks tree` shows every task with its file:line.")),
            _ => Err(ambiguous(name, &found)),
        }
    }

    /// The sheets and the line that `file:line` may mean.
    fn line_named(&self, name: &str) -> Option<(Vec<usize>, usize)> {
        let (file, line) = name.rsplit_once(':')?;
        Some((self.sheets_named(file), line.parse().ok()?)).filter(|(files, _)| !files.is_empty())
    }

    /// A file may be given by a longer or a shorter path than the list has for it.
    pub(super) fn sheets_named(&self, file: &str) -> Vec<usize> {
        let file = file.replace('\\', "/");
        let ends_with =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
        let tests: [&dyn Fn(&str) -> bool; 2] = [
            &|name| name == file.trim_start_matches("./") || name.strip_suffix(".md") == Some(&file),
            &|name| ends_with(name, &file) || ends_with(&file, name),
        ];
        let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.sheets.len()).filter(|sheet| test(&self.sheets[*sheet].name)).collect()
        };
        tests.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// The items whose label is exactly this, or else those whose label has every word.
fn by_words<'a>(items: impl Iterator<Item = Item<'a>>, name: &str) -> Vec<Item<'a>> {
    let name = fold(name);
    let (mut exact, mut partial) = (Vec::new(), Vec::new());
    for item in items {
        let label = fold(&item.label());
        if label.trim_matches(['*', '_']) == name.trim_matches(['*', '_']) {
            exact.push(item);
        } else if name.split_whitespace().all(|word| label.contains(word)) {
            partial.push(item);
        }
    }
    if exact.is_empty() { partial } else { exact }
}

fn ambiguous(name: &str, found: &[Item<'_>]) -> Refusal {
    let shown = &found[..found.len().min(MOST_CANDIDATES)];
    let listed: Vec<String> = shown
        .iter()
        .map(|item| format!("{} {}", item.reference(), text::excerpt(&item.label(), 60)))
        .collect();
    let more = if shown.len() < found.len() { "; …" } else { "" };
    let candidates: Vec<_> =
        shown.iter().map(|item| json!({ "ref": item.reference(), "label": item.label() })).collect();
    Code::TaskAmbiguous
        .because(format!("{name:?} matches {} items: {}{more}", found.len(), listed.join("; ")))
        .with("candidates", candidates)
}

//! Finding the one item that a name means: `^key`, `file:line`, or words.

use unicode_normalization::UnicodeNormalization;

use crate::{Candidate, Error, TaskList, list::Item, words::Role};

const MOST_CANDIDATES: usize = 20;

/// Text as it is compared: case and the spelling of accents do not count.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfc().collect::<String>().to_lowercase() }
}

impl TaskList {
    pub(crate) fn task_named(&self, name: &str) -> Result<Item<'_>, Error> {
        self.named(name, "task", |item| item.mark().is_some())
    }

    /// The item that `name` means, among those that are `wanted`. `noun` says what those are.
    pub(crate) fn named(
        &self,
        name: &str,
        noun: &'static str,
        wanted: fn(Item<'_>) -> bool,
    ) -> Result<Item<'_>, Error> {
        let name = name.trim();
        if name.is_empty() {
            return Err(Error::EmptyName(noun));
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
            [] => Err(Error::NoMatch { noun, list: self.name().into(), name: name.into() }),
            _ => Err(ambiguous(name, &found)),
        }
    }

    /// The files and the line that `file:line` may mean.
    fn line_named(&self, name: &str) -> Option<(Vec<usize>, usize)> {
        let (path, line) = name.rsplit_once(':')?;
        Some((self.files_named(path), line.parse().ok()?)).filter(|(files, _)| !files.is_empty())
    }

    /// A file may be given by a longer or a shorter path than the list has for it.
    pub(crate) fn files_named(&self, path: &str) -> Vec<usize> {
        let path = path.replace('\\', "/");
        let ends_with =
            |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
        let tests: [&dyn Fn(&str) -> bool; 2] = [
            &|name| name == path.trim_start_matches("./") || name.strip_suffix(".md") == Some(&path),
            &|name| ends_with(name, &path) || ends_with(&path, name),
        ];
        let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.files.len()).filter(|file| test(&self.files[*file].name)).collect()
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

fn ambiguous(name: &str, found: &[Item<'_>]) -> Error {
    let candidate = |item: &Item<'_>| Candidate { reference: item.reference(), label: item.label() };
    let candidates = found.iter().take(MOST_CANDIDATES).map(candidate).collect();
    Error::Ambiguous { name: name.into(), matches: found.len(), candidates }
}

//! Finding the one item that a name means: `^key`, `file:line`, or words.

use unicode_normalization::UnicodeNormalization;

use crate::{Candidate, Error, TaskList, list::Item, words::Role};

const MOST_CANDIDATES: usize = 20;

/// Text as it is compared: case, the spelling of accents and the kind of space do not count.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfc().map(|c| if c.is_whitespace() { ' ' } else { c }).collect::<String>().to_lowercase()
    }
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
        let having = |role: Role, key: &str| -> Vec<Item<'_>> {
            items().filter(|item| item.all(role).any(|own| own == key)).collect()
        };
        let keyed = |key: &str| having(Role::Key, key);
        let found: Vec<Item<'_>> = match (name.strip_prefix('^'), self.line_named(name)) {
            (Some(key), _) => or_else(keyed(key), || having(Role::Version, key)),
            (_, Some((files, line))) => items()
                .filter(|item| item.entry().line == line && files.contains(&item.address().0))
                .collect(),
            _ => or_else(by_words(items(), name), || keyed(name)),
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

fn or_else<'a>(found: Vec<Item<'a>>, others: impl FnOnce() -> Vec<Item<'a>>) -> Vec<Item<'a>> {
    if found.is_empty() { others() } else { found }
}

/// The number in a word such as `1.2`, `**3.**` or `4)`.
fn number_in(word: &str) -> Option<&str> {
    let number = word.trim_matches(['*', '_']).trim_end_matches(['.', ')', ':']);
    number.split('.').all(|part| part.parse::<u32>().is_ok()).then_some(number)
}

/// A label without the number that it starts with.
pub(crate) fn without_number(label: &str) -> &str {
    label
        .split_once(char::is_whitespace)
        .filter(|(first, _)| number_in(first).is_some())
        .map_or(label, |(_, rest)| rest)
}

/// Part of a word will do, but not part of a number: `1.1` is not in `1.10`, `11.1` or `1.1.2`.
fn has_word(label: &str, word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    label.match_indices(word).any(|(at, _)| {
        let (before, after) = (&label[..at], &label[at + word.len()..]);
        let runs_back = before.strip_suffix('.').unwrap_or(before).ends_with(is_digit);
        let runs_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_digit);
        !(runs_back && word.starts_with(is_digit) || runs_on && word.ends_with(is_digit))
    })
}

/// The items whose label is exactly this, or else whose number it is, or else whose label has every word.
fn by_words<'a>(items: impl Iterator<Item = Item<'a>>, name: &str) -> Vec<Item<'a>> {
    let name = fold(name);
    let number = number_in(&name);
    let (mut exact, mut numbered, mut partial) = (Vec::new(), Vec::new(), Vec::new());
    for item in items {
        let label = fold(&item.label());
        let own_number = || label.split(' ').next().and_then(number_in).or_else(|| number_in(item.bullet()));
        if [&label, without_number(&label)]
            .iter()
            .any(|it| it.trim_matches(['*', '_']) == name.trim_matches(['*', '_']))
        {
            exact.push(item);
        } else if number.is_some() && number == own_number() {
            numbered.push(item);
        } else if name.split_whitespace().all(|word| has_word(&label, word)) {
            partial.push(item);
        }
    }
    or_else(exact, || or_else(numbered, || partial))
}

fn ambiguous(name: &str, found: &[Item<'_>]) -> Error {
    let candidate = |item: &Item<'_>| Candidate { reference: item.reference(), label: item.label() };
    let candidates = found.iter().take(MOST_CANDIDATES).map(candidate).collect();
    Error::Ambiguous { name: name.into(), matches: found.len(), candidates }
}

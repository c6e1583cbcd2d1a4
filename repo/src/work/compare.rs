//! What differs between two states of a tree.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use planseat_text::unified;

use super::{
    entry::{Delta, Entry, entry_in},
    generated,
    texts::{NoLines, Texts},
};
use crate::tree::split_name;

/// With more pairs of a deleted and an added file than this, only those of one name are held against each other.
const MOST_PAIRS: usize = 10_000;
const MOST_REMEMBERED: usize = 200_000;

/// Of `before` and `after`, at least one is there.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: String,
    /// Its earlier path, if it was renamed.
    pub from: Option<String>,
    before: Option<Entry>,
    after: Option<Entry>,
    pub lines: Lines,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lines {
    pub added: usize,
    pub removed: usize,
    pub none: Option<NoLines>,
    /// A lock file, or one that a tool wrote.
    pub is_generated: bool,
}

impl Change {
    pub fn is_added(&self) -> bool {
        self.before.is_none()
    }

    pub fn is_deleted(&self) -> bool {
        self.after.is_none()
    }

    /// Differs whenever the diff does.
    pub fn stamp(&self) -> String {
        let sides = [&self.before, &self.after].map(|it| it.as_ref().map(|it| (&it.id, it.kind)));
        format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(sides))
    }

    fn texts(&self, texts: &mut Texts<'_>) -> Result<[String; 2], NoLines> {
        let after = texts.of(&self.path, self.after.as_ref())?;
        Ok([texts.of(self.from.as_ref().unwrap_or(&self.path), self.before.as_ref())?, after])
    }

    /// As `patch` reads it, cut off after `limit` bytes.
    pub(super) fn diff(&self, texts: &mut Texts<'_>, limit: usize) -> String {
        let name = |side: &str, path: &str, is_absent| {
            if is_absent { "/dev/null".into() } else { format!("{side}/{}", path.replace('\n', "\\n")) }
        };
        let old = name("a", self.from.as_ref().unwrap_or(&self.path), self.is_added());
        let new = name("b", &self.path, self.is_deleted());
        self.texts(texts)
            .map(|[before, after]| unified([&old, &new], &before, &after, limit))
            .unwrap_or_default()
    }

    /// None if the two are the same after all: git may store a file with other line endings than it has on disk.
    fn count(&self, texts: &mut Texts<'_>) -> Option<Lines> {
        let mut lines = Lines { is_generated: generated::is_so_named(&self.path), ..Lines::default() };
        let both = self.before.as_ref().zip(self.after.as_ref());
        let has_same_bytes = both.is_some_and(|(before, after)| before.has_same_bytes(after));
        match (!has_same_bytes).then(|| self.texts(texts)) {
            Some(Err(cause)) => return Some(Lines { none: Some(cause), ..lines }),
            Some(Ok([before, after])) if before != after || both.is_none() => {
                for line in unified(["", ""], &before, &after, usize::MAX).lines().skip(2) {
                    lines.added += usize::from(line.starts_with('+'));
                    lines.removed += usize::from(line.starts_with('-'));
                }
                // The mark must not be the change itself.
                let is_marked = |text: &str, is_absent| is_absent || generated::says_so(text);
                lines.is_generated |=
                    is_marked(&before, self.is_added()) && is_marked(&after, self.is_deleted());
                return Some(lines);
            }
            _ => {}
        }
        lines.none = match both.filter(|(before, after)| before.modified.and(after.modified).is_some()) {
            Some((before, after)) if before.kind != after.kind => Some(NoLines::Mode),
            Some((before, after)) if before.size != after.size => Some(NoLines::LineEndings),
            _ => None,
        };
        (lines.none.is_some() || self.from.is_some()).then_some(lines)
    }
}

/// It remembers what it has counted, so that one save costs one diff.
#[derive(Default)]
pub struct Comparer {
    counted: HashMap<(String, Option<Entry>, Option<Entry>), Option<Lines>>,
    /// The sorted hashes of a file's lines, each with the line's length.
    hashed: HashMap<Entry, Arc<[(u64, usize)]>>,
}

impl Comparer {
    /// In the order of their paths.
    pub fn compare(&mut self, texts: &mut Texts<'_>, before: &Delta, after: &Delta) -> Vec<Change> {
        if self.counted.len() + self.hashed.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
        let paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        let differing = paths.into_iter().filter_map(|path| {
            let [before, after] = [before, after].map(|delta| entry_in(texts.first, delta, path).cloned());
            let differs = before != after && !texts.is_ignored(path);
            differs.then(|| Change { path: path.clone(), from: None, before, after, lines: Lines::default() })
        });
        let mut changes: Vec<Change> = differing.collect();
        for (deleted, added) in self.renames(texts, &changes) {
            changes[added].from = Some(changes[deleted].path.clone());
            changes[added].before = changes[deleted].before.take();
        }
        changes.retain_mut(|change| {
            (change.before.is_some() || change.after.is_some())
                && self.count(texts, change).map(|lines| change.lines = lines).is_some()
        });
        changes
    }

    fn count(&mut self, texts: &mut Texts<'_>, change: &Change) -> Option<Lines> {
        let key = (change.path.clone(), change.before.clone(), change.after.clone());
        self.counted.get(&key).copied().unwrap_or_else(|| {
            let lines = change.count(texts);
            if lines.is_none_or(|lines| lines.none != Some(NoLines::Unreadable)) {
                self.counted.insert(key, lines);
            }
            lines
        })
    }

    /// The indices of each deleted file, and of the added one that is the same or at least half the same.
    fn renames(&mut self, texts: &mut Texts<'_>, changes: &[Change]) -> Vec<(usize, usize)> {
        let entry = |index: usize| changes[index].before.as_ref().or(changes[index].after.as_ref());
        let (name, id) =
            (|index: usize| split_name(&changes[index].path).1, |index| entry(index).map(|it| &*it.id));
        let those = |wanted: fn(&Change) -> bool| -> BTreeSet<usize> {
            (0..changes.len())
                .filter(|at| wanted(&changes[*at]) && entry(*at).is_some_and(|it| it.size > 0))
                .collect()
        };
        let (mut deleted, mut pairs) = (those(Change::is_deleted), Vec::new());
        let mut added = if deleted.is_empty() { BTreeSet::new() } else { those(Change::is_added) };
        for needs_name in [true, false] {
            let key = |index| (id(index), needs_name.then(|| name(index)));
            let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
            deleted.iter().rev().for_each(|old| by_key.entry(key(*old)).or_default().push(*old));
            added.retain(|new| {
                let old = by_key.get_mut(&key(*new)).and_then(Vec::pop);
                pairs.extend(old.filter(|old| deleted.remove(old)).map(|old| (old, *new)));
                old.is_none()
            });
        }
        let is_few = deleted.len() * added.len() <= MOST_PAIRS;
        let mut by_name: HashMap<Option<&str>, Vec<usize>> = HashMap::new();
        deleted.iter().for_each(|old| by_name.entry((!is_few).then(|| name(*old))).or_default().push(*old));
        let candidates = added.iter().flat_map(|new| {
            by_name.get(&(!is_few).then(|| name(*new))).into_iter().flatten().map(|old| (*old, *new))
        });
        let mut scored: Vec<(usize, usize, usize)> = Vec::new();
        for (old, new) in candidates.take(MOST_PAIRS) {
            let [one, other] = [old, new].map(|at| self.hashes(texts, &changes[at].path, entry(at)));
            scored.extend(Some(percent_shared(&one, &other)).filter(|it| *it >= 50).map(|it| (it, old, new)));
        }
        scored.sort_unstable_by(|a, b| b.cmp(a));
        for (_, old, new) in scored {
            if deleted.contains(&old) && added.remove(&new) {
                deleted.remove(&old);
                pairs.push((old, new));
            }
        }
        pairs
    }

    fn hashes(&mut self, texts: &mut Texts<'_>, path: &str, entry: Option<&Entry>) -> Arc<[(u64, usize)]> {
        let Some(entry) = entry else { return Arc::default() };
        let hashes = self.hashed.entry(entry.clone()).or_insert_with(|| {
            let hash =
                |line: &str| (BuildHasherDefault::<DefaultHasher>::default().hash_one(line), line.len() + 1);
            let mut hashes: Vec<_> =
                texts.of(path, Some(entry)).unwrap_or_default().lines().map(hash).collect();
            hashes.sort_unstable();
            hashes.into()
        });
        hashes.clone()
    }
}

/// Of the bytes of the longer file.
fn percent_shared(one: &[(u64, usize)], other: &[(u64, usize)]) -> usize {
    let size = |lines: &[(u64, usize)]| lines.iter().map(|(_, len)| len).sum::<usize>();
    let (mut rest, mut shared) = (other.iter().peekable(), 0);
    for line in one {
        while rest.next_if(|next| *next < line).is_some() {}
        shared += rest.next_if_eq(&line).map_or(0, |(_, len)| *len);
    }
    shared * 100 / size(one).max(size(other)).max(1)
}

//! Which files a plan speaks of, and under which headings.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use gix_glob::wildmatch::Mode;
use planseat_text::markdown::Outline;

use crate::{
    Kind, Listing, Reference, Status, check,
    references::alternatives,
    tree::{folders_of, split_name},
};

const MOST_PATTERNS: usize = 200;
/// Each further star multiplies the ways to match.
const MOST_STARS: usize = 4;
/// The section of what stands before the first heading.
const OPENING: &str = "Opening";

type Sections = BTreeSet<usize>;

/// It does not depend on which files have been made or deleted since it was read.
#[derive(Default)]
pub struct Scope {
    /// The title of each section. What is said of a file counts for the nearest heading above it.
    pub titles: Vec<String>,
    /// The sections of non-goals, and those within them.
    non_goals: Sections,
    /// Files and folders by their whole paths, and by how their paths end.
    whole: HashMap<String, Sections>,
    endings: HashMap<String, Sections>,
    patterns: BTreeMap<String, Sections>,
    /// The single files, each with whether its path is whole.
    files: BTreeMap<String, (bool, Sections)>,
}

/// Without lines, and without what leads up to the root.
fn written_path(text: &str) -> String {
    let path = text.split([':', '#']).next().unwrap_or(text).replace('\\', "/");
    path.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/').into()
}

/// The path itself, and then without each of its first folders.
fn endings_of(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(folders_of(path)).map(|folder| &path[folder.len()..])
}

/// Whether a text ends with words such as "do not touch".
fn forbids_a_change(text: &str) -> bool {
    let end = text[text.floor_char_boundary(text.len().saturating_sub(40))..].to_lowercase();
    let mut words =
        end.trim_end_matches(['`', '*', '[']).split_whitespace().rev().map(|it| it.trim_matches('*'));
    let is_not =
        |word: &str| matches!(word, "not" | "never") || word.ends_with("n't") || word.ends_with("n’t");
    match [words.next(), words.next(), words.next()] {
        [Some("touch" | "change" | "modify" | "edit"), Some(not), _] => is_not(not),
        [Some("to" | "in"), Some("change" | "changes"), Some("no")] => true,
        _ => false,
    }
}

impl Scope {
    pub fn of(text: &str, listing: &Listing, plan: Option<&Path>) -> Self {
        let headings = Outline::of(text).headings;
        let titles = [OPENING.into()].into_iter().chain(headings.iter().map(|it| it.title.clone())).collect();
        let mut scope = Self { titles, ..Self::default() };
        let mut end = 0;
        for (index, heading) in headings.iter().enumerate() {
            end = end.max(if heading.is_non_goals() { heading.section.to } else { 0 });
            scope.non_goals.extend((heading.line.from < end).then_some(index + 1));
        }
        let (mut rest, mut passed) = (text.chars(), 0);
        for reference in check(text, listing, plan) {
            rest.by_ref().take(reference.range.from.saturating_sub(passed)).for_each(drop);
            passed = passed.max(reference.range.from);
            let before = &text[..text.len() - rest.as_str().len()];
            let section = headings.partition_point(|heading| heading.line.from <= reference.range.from);
            let is_spared = scope.non_goals.contains(&section) || forbids_a_change(before);
            scope.add(reference, section, is_spared, listing.root());
        }
        scope
    }

    fn add(
        &mut self,
        Reference { text, kind, status, path, .. }: Reference,
        section: usize,
        is_spared: bool,
        root: &Path,
    ) {
        let written = written_path(&text);
        match kind {
            Kind::Name => {}
            Kind::Pattern => {
                for pattern in alternatives(path.as_ref().unwrap_or(&written)) {
                    if self.patterns.len() < MOST_PATTERNS
                        && pattern.replace("**", "*").matches('*').count() <= MOST_STARS
                    {
                        let glob = format!("**/{}", pattern.trim_end_matches('/').replace('[', "\\["));
                        self.patterns.entry(glob).or_default().insert(section);
                    }
                }
            }
            Kind::File | Kind::Folder => {
                let is_there = matches!(status, Status::Found | Status::Stale);
                let is_whole = is_there && path.is_some();
                let shown = path.unwrap_or_else(|| written.clone());
                if !(is_there && shown == written) {
                    self.endings.entry(written).or_default().insert(section);
                }
                self.whole.entry(shown.clone()).or_default().insert(section);
                // What is not in the listing may be an example, elsewhere, or ignored.
                let is_local = || {
                    shown.contains('/')
                        && split_name(&shown).1.contains('.')
                        && !shown.starts_with(['/', '~', '$'])
                        && !shown.contains(['<', ' ', '…'])
                        && !shown.contains("..")
                        && !root.join(&shown).exists()
                };
                let is_planned = match status {
                    Status::Found | Status::Stale | Status::New => true,
                    Status::Missing | Status::Unknown => is_local(),
                    Status::Ambiguous => false,
                };
                if kind == Kind::File && is_planned && !is_spared {
                    self.files.entry(shown).or_insert((is_whole, Sections::new())).1.insert(section);
                }
            }
        }
    }

    /// The sections that name a file, a folder above it, or a pattern that it fits.
    pub fn sections_of(&self, path: &str) -> Sections {
        let mut sections = Sections::new();
        for part in folders_of(path).map(|folder| folder.trim_end_matches('/')).chain([path]) {
            let endings = endings_of(part).filter_map(|ending| self.endings.get(ending));
            sections.extend(self.whole.get(part).into_iter().chain(endings).flatten());
            let fits =
                |glob: &str| gix_glob::wildmatch(glob.into(), part.into(), Mode::NO_MATCH_SLASH_LITERAL);
            sections.extend(self.patterns.iter().filter(|(glob, _)| fits(glob)).flat_map(|(_, named)| named));
        }
        sections
    }

    /// Whether there are some, and all are about what will not be done.
    pub fn are_non_goals(&self, sections: &Sections) -> bool {
        !sections.is_empty() && sections.is_subset(&self.non_goals)
    }

    /// The single files that it names and that are none of these, with their sections.
    pub fn untouched<'a>(&self, touched: impl Iterator<Item = &'a str>) -> Vec<(&str, &Sections)> {
        let mut left: BTreeMap<&str, _> = self.files.iter().map(|(path, named)| (&**path, named)).collect();
        for path in touched {
            for ending in endings_of(path) {
                if left.get(ending).is_some_and(|(is_whole, _)| !is_whole || ending == path) {
                    left.remove(ending);
                }
            }
        }
        left.into_iter().map(|(path, (_, sections))| (path, sections)).collect()
    }
}

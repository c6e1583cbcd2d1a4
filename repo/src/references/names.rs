//! Checking what is inside files: lines, and names.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::{
    Kind, Reference, Status,
    mention::{Claim, Lines, Mention, Reading, Target},
    search::{self, Hit},
    source::{Source, Use},
    spelling,
};
use crate::Listing;

const LARGEST_FILE: u64 = 8 << 20;
/// How many bytes of named files one check may hold, and how many it may search.
const MOST_HELD: usize = 64 << 20;
const MOST_SEARCHED: usize = 1 << 30;
/// How many lines off a name may be: a comment or an attribute above it is often counted in.
const SLACK: usize = 3;
const ROUGH_SLACK: usize = 30;

struct Checker<'a> {
    reading: &'a Reading<'a>,
    listing: &'a Listing,
    sources: HashMap<String, Option<Rc<Source>>>,
    held: usize,
    searched: usize,
    /// Names that the plan says it makes.
    made: HashSet<&'a str>,
    /// Names in its code blocks.
    shown: HashSet<&'a str>,
    /// Files that it makes, or writes anew.
    made_files: HashSet<String>,
}

/// Adds lines to the paths among the results, and fills in the names.
pub fn check(
    reading: &Reading<'_>,
    listing: &Listing,
    plan: Option<&str>,
    results: &mut [Option<Reference>],
) {
    let mentions = &reading.mentions;
    let name_of = |mention: &Mention| &reading.text[mention.core.clone()];
    let is_name = |index: &usize| results[*index].is_none() && mentions[*index].target != Target::Path;
    let names: Vec<usize> = (0..mentions.len()).filter(is_name).collect();
    let is_made = |mention: &&Mention| matches!(mention.claim, Claim::Makes | Claim::Fills);
    let wanted: HashSet<&str> = names.iter().map(|index| name_of(&mentions[*index])).collect();
    let words = reading
        .code_blocks
        .iter()
        .flat_map(|block| block.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let made_files = mentions.iter().zip(&*results).filter(|(mention, _)| mention.claim == Claim::Makes);
    let mut checker = Checker {
        reading,
        listing,
        sources: HashMap::new(),
        held: 0,
        searched: 0,
        made: names.iter().map(|index| &mentions[*index]).filter(is_made).map(name_of).collect(),
        shown: words.filter(|word| word.len() > 1 && wanted.contains(word)).collect(),
        made_files: made_files.filter_map(|(_, result)| result.as_ref()?.path.clone()).collect(),
    };
    for (mention, result) in mentions.iter().zip(&mut *results) {
        if let (Some(lines), Some(file)) = (&mention.lines, result) {
            checker.check_lines(mention, lines, file);
        }
    }
    let mut open = Vec::new();
    for index in names {
        let mention = &mentions[index];
        let file = mention.file.and_then(|at| Some((&mentions[at], results[at].as_mut()?)));
        match file.and_then(|(beside, file)| checker.in_file(mention, beside, file)) {
            Some(InFile::There(reference)) => results[index] = Some(reference),
            Some(InFile::Lacking) if is_code(mention, name_of(mention)) => open.push((index, true)),
            None if mention.target == Target::Name => open.push((index, false)),
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    let sought = open.iter().map(|(index, _)| name_of(&mentions[*index])).filter(|name| seen.insert(*name));
    let hits = search::find(listing, &sought.collect::<Vec<_>>(), plan);
    for (index, is_lacking) in open {
        let mention = &mentions[index];
        let file =
            mention.file.filter(|_| is_lacking).and_then(|at| Some((&mentions[at], results[at].as_mut()?)));
        results[index] = Some(checker.in_tree(mention, file, hits.get(name_of(mention))));
    }
}

/// Whether it is spelled as only code is: `start_mailer` or `startMailer`, but not `status`.
fn is_code(mention: &Mention, name: &str) -> bool {
    let has_hump =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    mention.target == Target::Name || has_hump || name.trim_matches('_').contains('_')
}

enum InFile {
    There(Reference),
    Lacking,
}

impl Checker<'_> {
    fn source(&mut self, file: &Reference) -> Option<Rc<Source>> {
        let path = file.path.as_ref().filter(|_| file.kind == Kind::File)?;
        matches!(file.status, Status::Found | Status::Stale).then_some(())?;
        if !self.sources.contains_key(path) && self.held < MOST_HELD {
            let source = self.listing.read_file(path, LARGEST_FILE).and_then(Source::new);
            self.held += source.as_ref().map_or(0, Source::size);
            self.sources.insert(path.clone(), source.map(Rc::new));
        }
        self.sources.get(path)?.clone()
    }

    fn may_search(&mut self, bytes: usize) -> bool {
        self.searched = self.searched.saturating_add(bytes);
        self.searched < MOST_SEARCHED
    }

    fn check_lines(&mut self, mention: &Mention, lines: &Lines, file: &mut Reference) {
        file.lines = Some([lines.first, lines.last]);
        let Some(count) = self.source(file).map(|source| source.line_count()) else { return };
        // A range often ends a little after the file, and a line can be added after the last.
        let slack = if lines.is_rough { ROUGH_SLACK } else { 1 };
        let is_past = lines.first > count + slack || lines.last > count + slack.max(SLACK);
        let path = file.path.as_deref().unwrap_or_default();
        if is_past && mention.claim != Claim::Doubts && !self.made_files.contains(path) {
            file.status = Status::Stale;
            file.cause = Some(format!("`{path}` has {count} line{}.", if count == 1 { "" } else { "s" }));
        }
    }

    /// None if the file cannot say.
    fn in_file(&mut self, mention: &Mention, beside: &Mention, file: &mut Reference) -> Option<InFile> {
        let (source, name) = (self.source(file)?, &self.reading.text[mention.core.clone()]);
        self.may_search(source.size() + 20_000).then_some(())?;
        let uses = source.uses(name);
        let Some(best) = uses.iter().find(|it| it.is_definition).or(uses.first()) else {
            // Prose and settings tell of names without having them.
            let path = file.path.as_deref()?;
            return (spelling::is_source(path) && !spelling::is_document(path)).then_some(InFile::Lacking);
        };
        let lines = mention.lines.as_ref().or(beside.lines.as_ref());
        let there = lines.and_then(|lines| uses.iter().find(|it| is_at(&source, it, lines)));
        let line = there.unwrap_or(best).line;
        let mut reference = Reference {
            status: Status::Found,
            path: file.path.clone(),
            lines: Some([line, line]),
            ..self.reading.reference(mention, Kind::Name)
        };
        let is_claimed = !matches!(mention.claim, Claim::Makes | Claim::Fills | Claim::Doubts | Claim::Uses);
        let is_telling = is_code(mention, name) || best.is_definition;
        if let Some(lines) = lines.filter(|_| there.is_none() && is_claimed && is_telling) {
            let (wrong, written) =
                if mention.lines.is_some() { (&mut reference, mention) } else { (file, beside) };
            let path = wrong.path.as_deref().unwrap_or_default();
            wrong.cause = Some(match wrong.cause.take() {
                Some(cause) if cause.ends_with("lines.") => format!("{cause} `{name}` is on line {line}."),
                _ => format!("`{name}` is on line {line} of `{path}`, not on {}.", spelled(lines)),
            });
            wrong.status = Status::Stale;
            let marker = if self.reading.text[lines.bytes.clone()].contains('L') { "L" } else { "" };
            let last = source.line_count().min(line + (lines.last - lines.first));
            let new = if last > line { format!("{line}-{marker}{last}") } else { line.to_string() };
            let is_sure = best.is_definition || uses.len() == 1;
            wrong.fix = self.reading.rewritten(written, &lines.bytes, &new).filter(|_| is_sure);
        }
        Some(InFile::There(reference))
    }

    /// `file` is where the plan says that it is, if it is not there. `hit` is none if the search did not get to it.
    fn in_tree(
        &mut self,
        mention: &Mention,
        file: Option<(&Mention, &mut Reference)>,
        hit: Option<&Option<Hit>>,
    ) -> Reference {
        let name = &self.reading.text[mention.core.clone()];
        let mut reference = self.reading.reference(mention, Kind::Name);
        let is_own = self.made.contains(name) || self.shown.contains(name);
        let is_said = !is_own && matches!(mention.claim, Claim::Exists | Claim::Refers | Claim::Silent);
        let file = file.filter(|(beside, file)| {
            let is_rewritten = file.path.as_ref().is_some_and(|path| self.made_files.contains(path));
            !is_rewritten && !matches!(beside.claim, Claim::Doubts | Claim::Fills)
        });
        match (hit, file) {
            (None, _) => {}
            (Some(Some(hit)), file) => {
                (reference.status, reference.lines) = (Status::Found, Some([hit.line, hit.line]));
                reference.path = Some(hit.path.clone());
                let is_placed =
                    |beside: &Mention| beside.bytes.start > mention.bytes.start || beside.lines.is_some();
                if let Some((beside, file)) =
                    file.filter(|(beside, _)| is_said && !hit.is_use && is_placed(beside))
                {
                    let (path, Hit { path: right, line, .. }) =
                        (file.path.as_deref().unwrap_or_default(), hit);
                    file.cause =
                        Some(format!("`{path}` has no `{name}`. It is on line {line} of `{right}`."));
                    file.fix = self
                        .reading
                        .rewritten(beside, &beside.core, right)
                        .filter(|_| beside.lines.is_none());
                    (file.status, file.nearest) = (Status::Stale, Some(right.clone()));
                }
            }
            (Some(None), _) if self.made.contains(name) => reference.status = Status::New,
            (Some(None), Some((_, file))) if is_said => {
                let nearest = self.nearest(file, name);
                let hint = nearest.as_ref().map(|it| format!(" The nearest is `{it}`.")).unwrap_or_default();
                let path = file.path.as_deref().unwrap_or_default();
                reference.cause =
                    Some(format!("There is no `{name}` in `{path}`, or in any other file.{hint}"));
                let sure = nearest.as_ref().filter(|it| strsim::osa_distance(it, name) <= 2);
                reference.fix = sure.and_then(|it| self.reading.rewritten(mention, &mention.core, it));
                (reference.status, reference.nearest) = (Status::Missing, nearest);
            }
            (Some(None), _) if mention.claim == Claim::Exists && !is_own && mention.file.is_none() => {
                reference.status = Status::Missing;
                reference.cause = Some(format!("There is no `{name}` in any file."));
            }
            (Some(None), _) => {}
        }
        reference
    }

    fn nearest(&mut self, file: &Reference, name: &str) -> Option<String> {
        let source = self.source(file)?;
        self.may_search(source.size().saturating_mul(200)).then_some(())?;
        let words: HashSet<&str> =
            source.words().filter(|word| word.len().abs_diff(name.len()) <= 3).collect();
        let (distance, word) =
            words.into_iter().map(|word| (strsim::osa_distance(word, name), word)).min()?;
        (distance <= name.len() / 4).then(|| word.into())
    }
}

/// Whether the lines hold this use of a name, or lie within what it defines.
fn is_at(source: &Source, place: &Use, lines: &Lines) -> bool {
    let slack = if lines.is_rough { ROUGH_SLACK } else { SLACK };
    place.line <= lines.last + slack
        && (lines.first <= place.line + slack || lines.first <= source.end_of_block(place.line))
}

fn spelled(Lines { first, last, .. }: &Lines) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}

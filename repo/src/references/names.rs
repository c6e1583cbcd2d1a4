//! Checking what is inside files: lines, and names.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::{
    Kind, Reference, Status,
    lookup::MOST_CANDIDATES,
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
const MOST_NAMED: usize = 20;
/// Finding where the block around a use ends can take as long as searching so many bytes.
const USE_COST: usize = 20_000;
/// Comparing a name with a word takes about as long as searching so many bytes.
const WORD_COST: usize = 200;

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
    /// The first few source files that it names, where a misspelt name may be.
    named: Vec<String>,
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

    let mut checker = Checker {
        reading,
        listing,
        sources: HashMap::new(),
        held: 0,
        searched: 0,
        made: names.iter().map(|index| &mentions[*index]).filter(is_made).map(name_of).collect(),
        shown: words.filter(|word| word.len() > 1 && wanted.contains(word)).collect(),
        named: named_sources(results),
    };
    for (mention, result) in mentions.iter().zip(&mut *results) {
        if let (Some(lines), Some(file)) = (&mention.lines, result) {
            checker.check_lines(lines, file);
        }
    }
    let mut open = Vec::new();
    for index in names {
        let mention = &mentions[index];
        let file = mention.file.and_then(|at| Some((&mentions[at], results[at].as_mut()?)));
        match file.and_then(|(beside, file)| checker.in_file(mention, beside, file)) {
            Some(InFile::There(reference)) => results[index] = Some(*reference),
            Some(InFile::Lacking) if is_code(mention, name_of(mention)) => open.push((index, true)),
            None if mention.target == Target::Name => open.push((index, false)),
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    let wanted = || open.iter().map(|(index, _)| &mentions[*index]);
    let owners = wanted().filter_map(|mention| owner_of(reading, mention));
    let sought = wanted().map(name_of).chain(owners).filter(|name| seen.insert(*name));
    let hits = search::find(listing, &sought.collect::<Vec<_>>(), plan);
    for (index, is_lacking) in open {
        let mention = &mentions[index];
        let file =
            mention.file.filter(|_| is_lacking).and_then(|at| Some((&mentions[at], results[at].as_mut()?)));
        let owner = owner_of(reading, mention).and_then(|owner| hits.get(owner));
        let hit = match (hits.get(name_of(mention)), owner) {
            // Another type's `new` or `read` says nothing of a type that is nowhere.
            (Some(Some(_)), Some(None)) => checker.made.contains(name_of(mention)).then_some(None),
            (Some(Some(hit)), Some(Some(owner))) => {
                Some(checker.beside(owner, name_of(mention)).or(Some(hit.clone())))
            }
            (hit, _) => hit.cloned(),
        };
        results[index] = Some(checker.in_tree(mention, file, hit.as_ref()));
    }
}

/// The `Type` of `Type::name` or `Type.name()`.
fn owner_of<'a>(reading: &Reading<'a>, mention: &Mention) -> Option<&'a str> {
    let before = reading.text[mention.bytes.start..mention.core.start].strip_suffix([':', '.', '#'])?;
    before.trim_end_matches(':').rsplit([':', '.']).next().filter(|it| it.starts_with(char::is_uppercase))
}

fn named_sources(results: &[Option<Reference>]) -> Vec<String> {
    let found = results.iter().flatten().filter(|it| it.status == Status::Found && it.kind == Kind::File);
    let mut seen = HashSet::new();
    let paths = found.filter_map(|it| it.path.as_ref()).filter(|path| is_program(path) && seen.insert(*path));
    paths.take(MOST_NAMED).cloned().collect()
}

/// Prose and settings tell of names without having them.
fn is_program(path: &str) -> bool {
    spelling::is_source(path) && !spelling::is_document(path)
}

/// Whether it is spelled as only code is: `start_mailer` or `startMailer`, but not `status`.
fn is_code(mention: &Mention, name: &str) -> bool {
    let has_hump =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    mention.target == Target::Name || has_hump || name.trim_matches('_').contains('_')
}

enum InFile {
    There(Box<Reference>),
    Lacking,
}

impl Checker<'_> {
    fn source(&mut self, file: &Reference) -> Option<Rc<Source>> {
        let path = file.path.as_ref().filter(|_| file.kind == Kind::File)?;
        matches!(file.status, Status::Found | Status::Stale).then_some(())?;
        self.read(path)
    }

    fn read(&mut self, path: &str) -> Option<Rc<Source>> {
        if !self.sources.contains_key(path) && self.held < MOST_HELD {
            let source = self.listing.read_file(path, LARGEST_FILE).and_then(Source::new);
            self.held += source.as_ref().map_or(0, Source::size);
            self.sources.insert(path.into(), source.map(Rc::new));
        }
        self.sources.get(path)?.clone()
    }

    fn may_search(&mut self, bytes: usize) -> bool {
        self.searched = self.searched.saturating_add(bytes);
        self.searched < MOST_SEARCHED
    }

    fn check_lines(&mut self, lines: &Lines, file: &mut Reference) {
        file.lines = Some([lines.first, lines.last]);
        // A range often ends a little after the file, and a line can be added after the last.
        let slack = if lines.is_rough { ROUGH_SLACK } else { 1 };
        let is_past = |count: &usize| lines.first > count + slack || lines.last > count + slack.max(SLACK);
        let cause = if file.status == Status::Ambiguous && file.candidates.len() < MOST_CANDIDATES {
            let counts = file.candidates.iter().map(|path| Some(self.read(path)?.line_count()));
            let longest = counts.collect::<Option<Vec<_>>>().and_then(|counts| counts.into_iter().max());
            longest
                .filter(is_past)
                .map(|count| format!("The longest file of that name has {}.", counted(count)))
        } else {
            let count = self.source(file).map(|source| source.line_count()).filter(is_past);
            count.zip(file.path.as_ref()).map(|(count, path)| format!("`{path}` has {}.", counted(count)))
        };
        if cause.is_some() {
            (file.status, file.cause) = (Status::Stale, cause);
        }
    }

    /// None if the file cannot say.
    fn in_file(&mut self, mention: &Mention, beside: &Mention, file: &mut Reference) -> Option<InFile> {
        let (source, name) = (self.source(file)?, &self.reading.text[mention.core.clone()]);
        self.may_search(source.size()).then_some(())?;
        let uses = source.uses(name);
        self.may_search(uses.len() * USE_COST).then_some(())?;
        let Some(best) = uses.iter().find(|it| it.is_definition).or(uses.first()) else {
            return is_program(file.path.as_deref()?).then_some(InFile::Lacking);
        };
        let lines = mention.lines.as_ref().or(beside.lines.as_ref());
        // A type is named in many a signature, whose function is no part of it.
        let is_type =
            best.is_definition && mention.target == Target::Word && name.starts_with(char::is_uppercase);
        let is_there = |place: &&Use, lines| is_at(&source, place, lines, place.is_definition || !is_type);
        let there = lines.and_then(|lines| uses.iter().find(|place| is_there(place, lines)));
        let line = there.unwrap_or(best).line;
        let mut reference = Reference {
            status: Status::Found,
            path: file.path.clone(),
            lines: Some([line, line]),
            ..self.reading.reference(mention, Kind::Name)
        };
        // "Call `name` at line 88" tells where the call is to go.
        let is_claimed = !matches!(mention.claim, Claim::Makes | Claim::Fills | Claim::Uses);
        // A variable or a field is all over a file, and lines that come with no file may be another's.
        let is_rare = mention.target == Target::Name || (is_code(mention, name) && uses.len() <= 2);
        let is_telling = best.is_definition || (is_rare && mention.lines.is_none());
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
        Some(InFile::There(reference.into()))
    }

    /// The definition of a name in the file that defines its type.
    fn beside(&mut self, owner: &Hit, name: &str) -> Option<Hit> {
        (!owner.is_use).then_some(())?;
        let source = self.read(&owner.path).filter(|source| self.may_search(source.size()))?;
        let own = source.uses(name).into_iter().find(|it| it.is_definition)?;
        Some(Hit { line: own.line, ..owner.clone() })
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
        let file = file.filter(|(beside, _)| is_said && beside.claim != Claim::Makes);
        let Some(hit) = hit else { return reference };
        if let Some(hit) = hit {
            let is_placed = |beside: &Mention| {
                beside.bytes.start > mention.bytes.start
                    || (beside.lines.is_some() && mention.lines.is_none())
            };
            if let Some((beside, file)) = file.filter(|(beside, _)| !hit.is_use && is_placed(beside)) {
                let (path, Hit { path: right, line, .. }) = (file.path.as_deref().unwrap_or_default(), hit);
                file.cause = Some(format!("`{path}` has no `{name}`. It is on line {line} of `{right}`."));
                file.fix =
                    self.reading.rewritten(beside, &beside.core, right).filter(|_| beside.lines.is_none());
                (file.status, file.nearest) = (Status::Stale, Some(right.clone()));
            }
            (reference.status, reference.lines) = (Status::Found, Some([hit.line, hit.line]));
            return Reference { path: Some(hit.path.clone()), ..reference };
        }
        if self.made.contains(name) {
            return Reference { status: Status::New, ..reference };
        }
        let path = file.and_then(|(_, file)| file.path.clone());
        // It may be in a file that cannot be read, or is not made yet.
        if mention.file.is_some() && path.is_none() {
            return reference;
        }
        // `Type::name` that is nowhere may be a library's.
        let is_bare = mention.core.start == mention.bytes.start;
        let is_existing = mention.claim == Claim::Exists || (mention.claim == Claim::Refers && is_bare);
        let could_be_slip =
            !is_own && is_bare && matches!(mention.claim, Claim::Silent | Claim::Uses | Claim::Refers);
        let is_missing = path.is_some() || (is_said && is_existing);
        let files = path.clone().map_or_else(|| self.named.clone(), |path| vec![path]);
        let nearest = (is_missing || could_be_slip).then(|| self.nearest(&files, name)).flatten();
        let distance = nearest.as_ref().map_or(usize::MAX, |it| strsim::osa_distance(it, name));
        if !is_missing && (distance > 1 || name.len() < 10) {
            return reference;
        }
        let hint = nearest.as_ref().map(|it| format!(" The nearest is `{it}`.")).unwrap_or_default();
        let place = path.map_or("any file".into(), |path| format!("`{path}`, or in any other file"));
        let sure = nearest.as_ref().filter(|_| distance <= 2);
        reference.fix = sure.and_then(|it| self.reading.rewritten(mention, &mention.core, it));
        reference.cause = Some(format!("There is no `{name}` in {place}.{hint}"));
        Reference { status: Status::Missing, nearest, ..reference }
    }

    fn nearest(&mut self, files: &[String], name: &str) -> Option<String> {
        let sources: Vec<_> = files.iter().filter_map(|path| self.read(path)).collect();
        let cost = sources.iter().map(|source| source.words().len() * WORD_COST).sum();
        self.may_search(cost).then_some(())?;
        let most = (name.len() / 4).min(4);
        let is_alike = |word: &&str| {
            let (word, name) = (word.as_bytes(), name.as_bytes());
            word.len().abs_diff(name.len()) <= most
                && (word.first() == name.first() || word.last() == name.last())
        };
        let words = sources.iter().flat_map(|source| source.words()).map(String::as_str).filter(is_alike);
        let (distance, word) = words.map(|word| (strsim::osa_distance(word, name), word)).min()?;
        (distance <= most).then(|| word.into())
    }
}

/// Whether the lines hold this use of a name, or `with_block` lie in the block that it begins.
fn is_at(source: &Source, place: &Use, lines: &Lines, with_block: bool) -> bool {
    let slack = if lines.is_rough { ROUGH_SLACK } else { SLACK };
    place.line <= lines.last + slack
        && (lines.first <= place.line + slack
            || (with_block && lines.first <= source.end_of_block(place.line)))
}

fn counted(lines: usize) -> String {
    if lines == 1 { "1 line".into() } else { format!("{lines} lines") }
}

fn spelled(Lines { first, last, .. }: &Lines) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}

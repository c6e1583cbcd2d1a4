//! The status of each path that a plan mentions.

use std::collections::{HashMap, HashSet};

use super::{
    Kind, Reference, Status,
    lookup::{Lookup, MOST_CANDIDATES, Written},
    mention::{Claim, Form, Mention, Reading, Target},
    nearest::{self, Likeness, Nearest},
    spelling,
};
use crate::{
    Listing,
    tree::{Ignores, folders_of, split_name},
};

/// So many different paths that are not there are looked into. The rest are unknown.
const MOST_ABSENT: usize = 5_000;

/// What the tree says of one spelling.
struct Place<'a> {
    written: Written,
    found: Vec<&'a str>,
    nearest: Option<Nearest<'a>>,
    /// It is not ignored, and it would be in the listing if it existed.
    is_absent: bool,
}

/// One result for each mention, which is none for a name and for what turns out to be no path.
pub fn check(reading: &Reading<'_>, listing: &Listing, plan: Option<&str>) -> Vec<Option<Reference>> {
    let (lookup, mut ignores, mut absent) = (Lookup::new(listing, plan), Ignores::new(listing.root()), 0);
    let key = |mention: &Mention| (&reading.text[mention.core.clone()], mention.form);
    let is_path = |mention: &&Mention| match mention.target {
        Target::Path => true,
        Target::Word => mention.file.is_none() && lookup.exact(key(mention).0).is_some(),
        Target::Name => false,
    };
    let mut places = HashMap::new();
    for (written, form) in reading.mentions.iter().filter(is_path).map(key) {
        places
            .entry((written, form))
            .or_insert_with(|| locate(&lookup, &mut ignores, written, form, &mut absent));
    }
    let placed =
        || reading.mentions.iter().map(|it| Some((it, places.get(&key(it)).filter(|_| is_path(&it))?)));
    let mut made = Made::default();
    for (mention, place) in placed().flatten().filter(|(_, place)| place.found.is_empty()) {
        let is_slip = place.nearest.is_some_and(|nearest| nearest.likeness != Likeness::Similar);
        if mention.claim == Claim::Makes || (mention.claim == Claim::Fills && !is_slip) {
            made.add(&place.written.path, mention.claim == Claim::Makes);
        }
    }
    made.add_marked(&reading.code_blocks);
    let judged = |(mention, place): (&Mention, &Place<'_>)| match place.found.as_slice() {
        [] => judge_absent(reading, &lookup, mention, place, &made),
        _ => Some(judge_found(reading, mention, place, &made)),
    };
    placed().map(|it| judged(it?)).collect()
}

fn locate<'a>(
    lookup: &Lookup<'a>,
    ignores: &mut Ignores<'_>,
    text: &str,
    form: Form,
    absent: &mut usize,
) -> Place<'a> {
    let (written, listing) = (lookup.spell(text, form), lookup.listing);
    let found = lookup.find(&written, form);
    let is_searched = found.is_some();
    let mut place = Place { written, found: found.unwrap_or_default(), nearest: None, is_absent: false };
    let Written { path, beside_plan, kind, is_local } = &place.written;
    let is_likely = spelling::has_known_extension(path) || (path.contains('/') && is_rooted(listing, path));
    if !place.found.is_empty() || !is_local || !is_searched || *absent >= MOST_ABSENT {
        return place;
    }
    if !is_likely && *kind != Kind::Folder {
        return place;
    }
    *absent += 1;
    let path = beside_plan.as_ref().filter(|_| form == Form::Link).unwrap_or(path);
    if listing.root().join(path).symlink_metadata().is_ok() {
        // It is behind a link to a folder, or it is ignored.
        place.found.extend(listing.follow(path));
    } else if !listing.is_unexplored(path) && !ignores.cover(path) && !path.starts_with(".git/") {
        place.is_absent = true;
        place.nearest =
            (*kind != Kind::Pattern).then(|| nearest::find(lookup, &place.written.path)).flatten();
    }
    place
}

/// Whether it begins with one of the tree's top folders.
fn is_rooted(listing: &Listing, path: &str) -> bool {
    folders_of(path).next().is_some_and(|top| listing.get(top).is_some())
}

/// What the plan makes, anywhere in it.
#[derive(Default)]
struct Made<'a> {
    /// From each ending of a path to the longest path that has it.
    endings: HashMap<&'a str, &'a str>,
    paths: HashSet<&'a str>,
    folders: HashSet<&'a str>,
}

impl<'a> Made<'a> {
    fn add(&mut self, path: &'a str, is_outright: bool) {
        self.paths.insert(path);
        if is_outright && !spelling::has_known_extension(path) {
            self.folders.insert(path.trim_end_matches('/'));
        }
        for ending in endings(path).chain(folders_of(path)) {
            let longest = self.endings.entry(ending).or_insert(ending);
            if path.ends_with(ending) && path.len() > longest.len() {
                *longest = path;
            }
        }
    }

    /// A drawn tree or a command can say so too: `├── queue.rs  # NEW`, or `touch src/queue.rs`.
    fn add_marked(&mut self, code_blocks: &[&'a str]) {
        const MARKS: [&str; 9] =
            ["NEW", "(new", "# New", "# new", "CREATE", "← new", "touch ", "cat >", "git mv "];
        let lines = code_blocks.iter().flat_map(|block| block.lines()).filter(|line| line.len() < 200);
        for line in lines.filter(|line| line.contains('.') && MARKS.iter().any(|mark| line.contains(mark))) {
            self.paths.extend(line.split_whitespace().filter(|word| spelling::has_known_extension(word)));
        }
    }

    /// The path that it will have.
    fn get(&self, path: &'a str) -> Option<&'a str> {
        let is_inside = || folders_of(path).any(|folder| self.folders.contains(folder.trim_end_matches('/')));
        let is_named = || endings(path).any(|ending| self.paths.contains(ending));
        self.endings.get(path).copied().or_else(|| (is_named() || is_inside()).then_some(path))
    }
}

fn endings(path: &str) -> impl Iterator<Item = &str> {
    folders_of(path).map(|folder| &path[folder.len()..]).chain([path])
}

fn judge_found(reading: &Reading<'_>, mention: &Mention, place: &Place<'_>, made: &Made<'_>) -> Reference {
    let Place { written, found, .. } = place;
    let shown = |path: &str| path.trim_end_matches('/').to_owned();
    let candidates = || found.iter().take(MOST_CANDIDATES).map(|path| shown(path)).collect();
    let kind = if found[0].ends_with('/') { Kind::Folder } else { Kind::File };
    let reference = reading.reference(mention, kind);
    match (found.as_slice(), made.endings.get(written.path.as_str())) {
        (_, _) if written.kind == Kind::Pattern && found[0] != written.path => Reference {
            kind: Kind::Pattern,
            status: Status::Found,
            path: Some(written.path.clone()),
            candidates: candidates(),
            ..reference
        },
        // A short name for a file that the plan makes, although others end so too.
        ([_, _, ..], Some(path)) if mention.lines.is_none() => {
            Reference { status: Status::New, path: Some(shown(path)), ..reference }
        }
        ([only], _) => Reference { status: Status::Found, path: Some(shown(only)), ..reference },
        _ => Reference { status: Status::Ambiguous, candidates: candidates(), ..reference },
    }
}

fn judge_absent(
    reading: &Reading<'_>,
    lookup: &Lookup<'_>,
    mention: &Mention,
    place: &Place<'_>,
    made: &Made<'_>,
) -> Option<Reference> {
    let (Place { written, nearest, .. }, listing) = (place, lookup.listing);
    let (path, is_link) = (written.path.as_str(), mention.form == Form::Link);
    let (folder, name) = split_name(path);
    let is_rooted = is_rooted(listing, path);
    let is_file = spelling::has_known_extension(name) && !name.starts_with('.') && !path.contains(' ');
    let is_folder = path.ends_with('/') && (mention.form != Form::Prose || is_rooted);
    let is_bare_prose = mention.form == Form::Prose && folder.is_empty();
    let is_product = is_bare_prose && name.ends_with(".js") && name.starts_with(char::is_uppercase);
    let is_dotfile = name.starts_with('.') && mention.form == Form::Code && mention.claim == Claim::Makes;
    if !(is_file || is_folder || is_link || is_dotfile || (is_rooted && mention.form == Form::Code))
        || is_product
    {
        return None;
    }
    let mut reference = reading.reference(mention, written.kind);
    let own = written.beside_plan.as_deref().filter(|_| is_link && !is_rooted).unwrap_or(path);
    if let Some(made) = made.get(path).filter(|_| written.is_local) {
        let made = if made == path { own } else { made };
        let is_clear = made.contains('/') || mention.claim == Claim::Makes;
        let path = is_clear.then(|| made.trim_end_matches('/').into());
        return Some(Reference { status: Status::New, path, ..reference });
    }
    let likeness = nearest.map(|nearest| nearest.likeness);
    let is_near = matches!(likeness, Some(Likeness::Misspelt | Likeness::Moved));
    let has_folder = !folder.is_empty() && listing.get(folder).is_some();
    let is_source = spelling::is_source(name);
    let is_missing = match mention.claim {
        _ if !place.is_absent || written.kind == Kind::Pattern => false,
        Claim::Makes => false,
        Claim::Doubts => likeness == Some(Likeness::Misspelt) && mention.lines.is_some(),
        _ if mention.lines.is_some() && is_file => true,
        _ if is_link => is_near || (is_file && written.beside_plan.is_some()),
        Claim::Exists if is_file => is_near || is_rooted || (is_source && !is_bare_prose),
        Claim::Exists => is_near || (is_folder && has_folder),
        Claim::Refers => is_near || (is_source && is_rooted),
        Claim::Fills | Claim::Uses | Claim::Silent => is_near,
    };
    if !is_missing {
        let is_clear = place.is_absent && (is_rooted || is_link);
        reference.path = is_clear.then(|| own.trim_end_matches('/').into());
        return (!is_bare_prose || is_source).then_some(reference);
    }
    let meant = nearest.map(|nearest| nearest.path);
    let hint = meant.map(|meant| format!(" The nearest is `{meant}`.")).unwrap_or_default();
    let fix = meant.filter(|_| is_near).and_then(|meant| {
        let new = if is_link { lookup.link_to(meant) } else { meant.into() };
        reading.rewritten(mention, &mention.core, &new)
    });
    Some(Reference {
        status: Status::Missing,
        nearest: meant.map(|meant| meant.trim_end_matches('/').into()),
        cause: Some(format!("There is no `{own}`.{hint}")),
        fix,
        ..reference
    })
}

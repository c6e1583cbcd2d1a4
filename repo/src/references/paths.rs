//! The status of each path that a plan mentions.

use std::collections::HashMap;

use super::{
    Kind, Reference, Status,
    absent::Absent,
    lookup::{Lookup, MOST_CANDIDATES, Written},
    made::Made,
    mention::{Claim, Form, Mention, Reading, Target},
    nearest::{self, Nearest},
    spelling,
};
use crate::{
    Listing,
    tree::{Ignores, folders_of},
};

/// So many different paths that are not there are looked into. The rest are unknown.
const MOST_ABSENT: usize = 5_000;

/// What the tree says of one spelling.
pub struct Place<'a> {
    pub written: Written,
    pub found: Vec<&'a str>,
    pub nearest: Option<Nearest<'a>>,
    /// It is not ignored, and it would be in the listing if it existed.
    pub is_absent: bool,
    /// It reads as a path from the root, but is only the end of others.
    is_only_ending: bool,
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
    let absent = Absent::new(reading, &lookup, placed().flatten());
    let judged = |(mention, place): (&Mention, &Place<'_>)| match place.found.as_slice() {
        [] => absent.judge(mention, place),
        _ => Some(judge_found(reading, mention, place, &absent.made)),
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
    let found = found.unwrap_or_default();
    let is_exact = |path: &str| lookup.exact(path).is_some();
    let is_only_ending = is_rooted(listing, &written.path)
        && !is_exact(&written.path)
        && !written.beside_plan.as_deref().is_some_and(is_exact);
    let mut place = Place { written, found, nearest: None, is_absent: false, is_only_ending };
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
        if place.found.is_empty() {
            listing.note_unlisted(path);
        }
    } else if !listing.is_unexplored(path) && !ignores.cover(path) && !path.starts_with(".git/") {
        place.is_absent = true;
        place.nearest =
            (*kind != Kind::Pattern).then(|| nearest::find(lookup, &place.written.path)).flatten();
    }
    place
}

/// Whether it begins with one of the tree's top folders.
pub fn is_rooted(listing: &Listing, path: &str) -> bool {
    folders_of(path).next().is_some_and(|top| listing.get(top).is_some())
}

fn judge_found(reading: &Reading<'_>, mention: &Mention, place: &Place<'_>, made: &Made<'_>) -> Reference {
    let Place { written, found, .. } = place;
    let shown = |path: &str| path.trim_end_matches('/').to_owned();
    let candidates = || found.iter().take(MOST_CANDIDATES).map(|path| shown(path)).collect();
    let kind = if found[0].ends_with('/') { Kind::Folder } else { Kind::File };
    let reference = reading.reference(mention, kind);
    match (found.as_slice(), made.ending(&written.path)) {
        (_, _) if written.kind == Kind::Pattern && found[0] != written.path => Reference {
            kind: Kind::Pattern,
            status: Status::Found,
            path: Some(written.path.clone()),
            candidates: candidates(),
            ..reference
        },
        // The plan makes it, although other files end so too.
        ([_, _, ..], Some(path)) if mention.claim == Claim::Makes => {
            Reference { status: Status::New, path: Some(shown(path)), ..reference }
        }
        _ if mention.claim == Claim::Makes && place.is_only_ending => {
            Reference { status: Status::New, path: Some(shown(&written.path)), ..reference }
        }
        ([only], _) => Reference { status: Status::Found, path: Some(shown(only)), ..reference },
        _ => Reference { status: Status::Ambiguous, candidates: candidates(), ..reference },
    }
}

//! Looking for names in the whole tree, all in one pass.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    thread,
};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{source, spelling};
use crate::Listing;

const LARGEST_FILE: u64 = 2 << 20;
const MOST_BYTES: usize = 2 << 30;
const MOST_NAMES: usize = 2_000;
const MOST_THREADS: usize = 8;
const FILES_PER_THREAD: usize = 400;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    /// First, so that a definition sorts before a use.
    pub is_use: bool,
    pub path: String,
    pub line: usize,
}

/// What earlier searches of a listing gave, so that a pause in typing costs no pass over the tree.
#[derive(Default)]
pub struct NameCache(Mutex<HashMap<String, Option<Hit>>>);

/// Where each name is defined, or else first used. One that could not be looked for everywhere is left out.
pub fn find<'n>(listing: &Listing, names: &[&'n str], plan: Option<&str>) -> HashMap<&'n str, Option<Hit>> {
    let names = &names[..names.len().min(MOST_NAMES)];
    let mut known = listing.names.0.lock().unwrap_or_else(PoisonError::into_inner);
    if known.len() > 10 * MOST_NAMES {
        known.clear();
    }
    let new: Vec<&str> = names.iter().copied().filter(|name| !known.contains_key(*name)).collect();
    if !new.is_empty() {
        let (hits, is_complete) = search(listing, &new, plan);
        let certain = new.iter().zip(hits).filter(|(_, hit)| is_complete || hit.is_some());
        known.extend(certain.map(|(name, hit)| (name.to_string(), hit)));
    }
    names.iter().filter_map(|name| Some((*name, known.get(*name)?.clone()))).collect()
}

fn search(listing: &Listing, names: &[&str], plan: Option<&str>) -> (Vec<Option<Hit>>, bool) {
    let mut best: Vec<Option<Hit>> = vec![None; names.len()];
    let Ok(automaton) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names) else {
        return (best, false);
    };
    // Other plans and notes would vouch for a name that no code has.
    let files: Vec<&str> =
        listing.paths().filter(|path| Some(*path) != plan && !spelling::is_document(path)).collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(files.len() / FILES_PER_THREAD).max(1);
    let mut is_complete = !listing.is_unexplored("");
    thread::scope(|scope| {
        let automaton = &automaton;
        let spawn =
            |files| scope.spawn(move || search_files(listing, automaton, files, MOST_BYTES / threads));
        let workers: Vec<_> = files.chunks(files.len().div_ceil(threads).max(1)).map(spawn).collect();
        for worker in workers {
            let (hits, has_finished) = worker.join().unwrap_or_default();
            is_complete &= has_finished;
            for (best, hit) in best.iter_mut().zip(hits) {
                *best = best.take().into_iter().chain(hit).min();
            }
        }
    });
    (best, is_complete)
}

fn search_files(
    listing: &Listing,
    names: &AhoCorasick,
    files: &[&str],
    mut left: usize,
) -> (Vec<Option<Hit>>, bool) {
    let mut hits: Vec<Option<Hit>> = vec![None; names.patterns_len()];
    let mut undefined = hits.len();
    listing.read_each(files.iter().copied(), LARGEST_FILE, |path, bytes| {
        left = left.saturating_sub(bytes.len());
        let (mut line, mut counted) = (1, 0);
        for found in names.find_iter(if source::is_binary(bytes) { &[] } else { bytes }) {
            let (hit, at) = (&mut hits[found.pattern().as_usize()], found.start());
            if hit.as_ref().is_some_and(|hit| !hit.is_use) || !source::is_whole(bytes, at, found.len()) {
                continue;
            }
            let is_use = !source::is_definition(bytes, at, found.len());
            if hit.is_none() || !is_use {
                line += memchr::memchr_iter(b'\n', &bytes[counted..at]).count();
                counted = at;
                undefined -= usize::from(!is_use);
                *hit = Some(Hit { is_use, path: path.into(), line });
            }
        }
        undefined > 0 && left > 0
    });
    (hits, left > 0)
}

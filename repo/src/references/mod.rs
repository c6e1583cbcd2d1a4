//! What a plan says about the code, and whether it is so.
//!
//! `passages` cuts the markdown into tokens, among them the mentions that `spelling` recognises. `claims` reads what
//! the words around a mention say of it, and `binding` which lines and names belong to which file. None of that looks at
//! the tree. `paths` finds each path in it, `absent` judges those that are not there, and `names` looks inside files.

mod absent;
mod binding;
mod claims;
mod cues;
mod lookup;
mod made;
mod mention;
mod names;
mod nearest;
mod passages;
mod paths;
mod search;
mod source;
mod spelling;
mod words;

use std::path::Path;

pub(crate) use lookup::alternatives;
pub use planseat_text::reference::{Kind, Status};
use planseat_text::{Bytes, CodePoints, Range};
pub(crate) use search::NameCache;
use serde::Serialize;

use crate::{Listing, Repository};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reference {
    /// As written, without backticks.
    pub text: String,
    /// In the plan, from 1.
    pub line: usize,
    #[serde(skip)]
    pub range: Range,
    #[serde(skip)]
    pub kind: Kind,
    pub status: Status,
    /// From the root. A folder has no slash at its end, and a pattern keeps its wildcards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Where a path that is missing would be.
    #[serde(skip)]
    pub sought: Option<String>,
    /// The first and the last, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<[usize; 2]>,
    /// The first few files that it could mean, or that a pattern matches.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// The path or name that was probably meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
    /// What is wrong, for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What to put in place of `range`, when that is likely right.
    #[serde(skip)]
    pub fix: Option<String>,
}

/// Every reference of a text, in order. `plan` is its file: links start from there, and no name is looked for in it.
pub fn check(text: &str, listing: &Listing, plan: Option<&Path>) -> Vec<Reference> {
    let plan = plan.and_then(|plan| name_in_tree(listing, plan));
    let reading = passages::read(text);
    let mut results = paths::check(&reading, listing, plan.as_deref());
    names::check(&reading, listing, plan.as_deref(), &mut results);
    let mut placed: Vec<(&Bytes, Reference)> =
        reading.mentions.iter().zip(results).filter_map(|(it, result)| Some((&it.bytes, result?))).collect();
    placed.sort_by_key(|(bytes, _)| bytes.start);
    let (mut points, mut line, mut counted) = (CodePoints::new(text), 1, 0);
    let place = |(bytes, reference): (&Bytes, Reference)| {
        line += line_ends(&text[counted..bytes.start]);
        counted = bytes.start;
        Reference { line, range: points.range(bytes), ..reference }
    };
    placed.into_iter().map(place).collect()
}

/// The files and folders that a pattern stands for.
pub fn matching<'a>(listing: &'a Listing, pattern: &str) -> Vec<&'a str> {
    lookup::Lookup::new(listing, None).matching(pattern, listing.under("").len()).unwrap_or_default()
}

/// In markdown a carriage return alone ends a line too.
fn line_ends(text: &str) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    ends.filter(|at| !text[*at..].starts_with("\r\n")).count()
}

/// The file need not exist yet.
fn name_in_tree(listing: &Listing, file: &Path) -> Option<String> {
    let file = listing.root().join(file);
    let real = file.canonicalize().unwrap_or(file);
    Repository { root: listing.root().into() }.name_of(&real)
}

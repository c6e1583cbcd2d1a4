//! What was probably meant by a path that is not there.

use super::lookup::Lookup;
use crate::tree::split_name;

#[derive(Clone, Copy)]
pub struct Nearest<'a> {
    pub path: &'a str,
    pub likeness: Likeness,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// A slip of one letter.
    Misspelt,
    /// The only file of that name, in another folder.
    Moved,
    /// The same, but it is a name that many projects have several of.
    Namesake,
    /// Worth showing, but no reason for an alarm or a fix.
    Similar,
}

/// Names that many folders have, so that one elsewhere says nothing.
const COMMON: &str = "__init__ agents app base build cargo changelog claude client common config conftest constants design \
    dockerfile error errors go handler helpers index init layout lib main makefile mod model models package page plan \
    proposal pyproject readme requirements route router routes schema server service settings setup skill spec store tasks \
    test tests tsconfig types util utils";

pub fn find<'a>(lookup: &Lookup<'a>, path: &str) -> Option<Nearest<'a>> {
    let (folder, name) = split_name(path);
    lookup.spend_spare(0).then_some(())?;
    let namesakes = lookup.ending(name)?;
    lookup.spend_spare(namesakes.len() * 4).then_some(())?;
    let in_other_folder =
        namesakes.iter().filter(|found| is_slip(tail(found, path), path)).map(|found| (*found, 1));
    let mut alike: Vec<(&str, usize)> = in_other_folder.collect();
    let is_whole = !folder.is_empty() && lookup.listing.get(folder).is_some();
    let entries = lookup.listing.under(if is_whole { folder } else { "" });
    lookup.spend_spare(entries.len() / 4).then_some(())?;
    for entry in entries {
        let (its_folder, its_name) = split_name(entry);
        if its_name.len().abs_diff(name.len()) <= 2
            && its_folder.ends_with(folder)
            && its_name.ends_with('/') == name.ends_with('/')
            && differing(name, its_name) <= name.len() / 2
        {
            lookup.spend_spare(10).then_some(())?;
            alike.push((entry, strsim::osa_distance(name, its_name)));
        }
    }
    alike.sort_by_key(|(found, distance)| (*distance, found.len()));
    let stem = name.split('.').next().unwrap_or(name);
    let best = alike.first().filter(|(_, distance)| *distance <= (stem.len() / 4).clamp(1, 3));
    let nearest = |path, likeness| Some(Nearest { path, likeness });
    if let Some((found, _)) = best.filter(|(found, _)| is_slip(tail(found, path), path)) {
        return nearest(*found, Likeness::Misspelt);
    }
    let is_common = COMMON.split(' ').any(|common| common.eq_ignore_ascii_case(stem)) || name.ends_with('/');
    let shared =
        |found: &&str| found.split('/').filter(|part| folder.split('/').any(|it| it == *part)).count();
    match (namesakes.as_slice(), best) {
        ([only], _) if !is_common => nearest(only, Likeness::Moved),
        ([only], _) if !name.ends_with('/') => nearest(only, Likeness::Namesake),
        (_, Some((found, _))) => nearest(found, Likeness::Similar),
        (all, None) if !is_common || all.len() == 1 => {
            nearest(all.iter().copied().max_by_key(shared)?, Likeness::Similar)
        }
        _ => None,
    }
}

/// As many of a path's last parts as another has.
fn tail<'a>(path: &'a str, other: &str) -> &'a str {
    let slash = path.rmatch_indices('/').nth(other.matches('/').count());
    &path[slash.map_or(0, |(at, _)| at + 1)..]
}

/// How many bytes of the shorter lie between the start and the end that two texts share.
fn differing(one: &str, other: &str) -> usize {
    let start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let end = one.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
    one.len().min(other.len()).saturating_sub(start + end)
}

/// One letter is wrong, or only the case. Another number or extension is another file.
pub fn is_slip(right: &str, written: &str) -> bool {
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let extension = |text: &str| split_name(text).1.rsplit_once('.').map(|(_, it)| it.to_owned());
    right.eq_ignore_ascii_case(written)
        || (right.len().abs_diff(written.len()) <= 1
            && differing(right, written) <= 2
            && split_name(right).1.len() >= 6
            && strsim::osa_distance(right, written) == 1
            && digits(right) == digits(written)
            && extension(right) == extension(written))
}

//! Whether a path that is not there is new, missing or unknown. A false alarm costs more than a miss.

use std::collections::{HashMap, HashSet};

use super::{
    Kind, Reference, Status,
    lookup::Lookup,
    made::Made,
    mention::{Claim, Form, Mention, Reading},
    nearest::{Likeness, Nearest},
    paths::{Place, is_rooted},
    spelling,
};
use crate::tree::{folders_of, split_name};

/// So many files under a top folder that the tree lacks are taken to be in another repository.
const FOREIGN_FILES: usize = 3;

pub struct Absent<'a> {
    reading: &'a Reading<'a>,
    lookup: &'a Lookup<'a>,
    pub made: Made<'a>,
    /// The files that the plan names rightly somewhere.
    named: HashSet<&'a str>,
    /// The names of files whose lines it gives before it says that it makes them, which it therefore does not.
    quoted: HashSet<&'a str>,
    foreign: HashMap<&'a str, HashSet<&'a str>>,
}

impl<'a> Absent<'a> {
    pub fn new(
        reading: &'a Reading<'a>,
        lookup: &'a Lookup<'a>,
        places: impl Iterator<Item = (&'a Mention, &'a Place<'a>)>,
    ) -> Self {
        let mut absent = Self {
            reading,
            lookup,
            made: Made::default(),
            named: HashSet::new(),
            quoted: HashSet::new(),
            foreign: HashMap::new(),
        };
        let mut taken_to_exist = HashSet::new();
        for (mention, place) in places {
            let path = place.written.path.as_str();
            if let Some(found) = place.found.first() {
                absent.named.insert(found);
                continue;
            }
            let is_slip = place.nearest.is_some_and(|nearest| match nearest.likeness {
                Likeness::Misspelt => true,
                Likeness::Moved => absent.has_folder(path),
                Likeness::Namesake | Likeness::Similar => false,
            });
            let name = split_name(path).1;
            if mention.claim == Claim::Exists {
                taken_to_exist.extend([path, name]);
            }
            if mention.lines.is_some() && mention.claim != Claim::Makes && absent.made.get(path).is_none() {
                absent.quoted.insert(name);
            }
            // "Add a test in X" does not make a file that the plan has already said it modifies.
            let is_first = !is_slip && !taken_to_exist.contains(path);
            if mention.claim == Claim::Makes || (mention.claim == Claim::Fills && is_first) {
                absent.made.add(path, mention.claim == Claim::Makes);
            }
            if let Some(top) = folders_of(path).next().filter(|_| !is_rooted(lookup.listing, path)) {
                absent.foreign.entry(top).or_default().insert(path);
            }
        }
        absent.made.add_marked(&reading.code_blocks);
        absent
    }

    /// None if it is no path after all.
    pub fn judge(&self, mention: &Mention, place: &'a Place<'a>) -> Option<Reference> {
        let (written, is_link) = (&place.written, mention.form == Form::Link);
        let path = written.path.as_str();
        self.is_path(mention, path).then_some(())?;
        let (reference, is_rooted) =
            (self.reading.reference(mention, written.kind), is_rooted(self.lookup.listing, path));
        let own = written.beside_plan.as_deref().filter(|_| is_link && !is_rooted).unwrap_or(path);
        let shown = |path: &str| path.trim_end_matches('/').to_owned();
        let may_be_made = mention.claim == Claim::Makes || !self.quoted.contains(split_name(path).1);
        if let Some(made) = self.made.get(path).filter(|_| written.is_local && may_be_made) {
            let made = if made == path { own } else { made };
            let is_clear = made.contains('/') || mention.claim == Claim::Makes;
            return Some(Reference { status: Status::New, path: is_clear.then(|| shown(made)), ..reference });
        }
        if !self.is_missing(mention, place) {
            let is_worth_showing =
                mention.form != Form::Prose || path.contains('/') || spelling::is_source(path);
            let path = (place.is_absent && (is_rooted || is_link)).then(|| shown(own));
            return is_worth_showing.then_some(Reference { path, ..reference });
        }
        let meant = place.nearest.map(|nearest| nearest.path);
        let hint = meant.map(|meant| format!(" The nearest is `{meant}`.")).unwrap_or_default();
        let fix = place.nearest.filter(|nearest| nearest.likeness != Likeness::Similar).and_then(|nearest| {
            let new = if is_link { self.lookup.link_to(nearest.path) } else { nearest.path.into() };
            self.reading.rewritten(mention, &mention.core, &new)
        });
        let cause = Some(format!("There is no `{own}`.{hint}"));
        let sought = Some(shown(own));
        Some(Reference {
            status: Status::Missing,
            sought,
            nearest: meant.map(shown),
            cause,
            fix,
            ..reference
        })
    }

    /// As opposed to `and/or`, `text/html`, `user.name` or Node.js.
    fn is_path(&self, mention: &Mention, path: &str) -> bool {
        let (folder, name) = split_name(path);
        let is_rooted = is_rooted(self.lookup.listing, path);
        let is_product = folder.is_empty() && name.ends_with(".js") && name.starts_with(char::is_uppercase);
        let is_dotfile = name.starts_with('.') && mention.claim == Claim::Makes && !path.contains(' ');
        match mention.form {
            Form::Link => true,
            Form::Code => is_file(path) || path.ends_with('/') || is_rooted || is_dotfile,
            Form::Prose => (is_file(path) && !is_product) || (path.ends_with('/') && is_rooted),
        }
    }

    fn has_folder(&self, path: &str) -> bool {
        self.lookup.listing.get(split_name(path).0).is_some()
    }

    fn is_missing(&self, mention: &Mention, place: &Place<'_>) -> bool {
        let path = place.written.path.as_str();
        let (is_file, is_rooted) = (is_file(path), is_rooted(self.lookup.listing, path));
        let is_source = spelling::is_source(path);
        let is_near = place.nearest.is_some_and(|nearest| self.is_meant(mention.claim, path, nearest));
        let under_top = folders_of(path).next().and_then(|top| self.foreign.get(top));
        match mention.claim {
            _ if !place.is_absent || place.written.kind == Kind::Pattern => false,
            Claim::Makes | Claim::Denies => false,
            // A sentence can begin with a file's name.
            _ if mention.form == Form::Prose
                && place.nearest.is_some_and(|it| split_name(it.path).1.eq_ignore_ascii_case(path)) =>
            {
                false
            }
            // It may be written from a folder above the tree.
            _ if !is_rooted && place.nearest.is_some_and(|it| path.ends_with(&format!("/{}", it.path))) => {
                false
            }
            _ if is_near => true,
            _ if under_top.is_some_and(|paths| paths.len() >= FOREIGN_FILES) => false,
            Claim::Doubts => is_rooted && is_file && mention.lines.is_some(),
            _ if mention.lines.is_some() => is_file,
            _ if mention.form == Form::Link => is_file && place.written.beside_plan.is_some(),
            Claim::Exists if is_file => {
                is_rooted || (is_source && (mention.form == Form::Code || path.contains('/')))
            }
            Claim::Exists => path.ends_with('/') && self.has_folder(path),
            // A file such as `CLAUDE.md` is often made on the way, or not committed.
            Claim::Extends if spelling::is_document(path) => {
                let is_conventional = split_name(path).1.starts_with(char::is_uppercase);
                is_source && (is_rooted || (!path.contains('/') && !is_conventional))
            }
            Claim::Extends => is_source && is_rooted,
            // Notes and tickets are often not committed.
            Claim::Refers => is_source && is_rooted && !spelling::is_document(path),
            Claim::Fills | Claim::Uses | Claim::Silent => false,
        }
    }

    /// Whether a file that exists is so like it that the plan must be speaking of that one.
    fn is_meant(&self, claim: Claim, path: &str, nearest: Nearest<'_>) -> bool {
        let is_named = self.named.contains(nearest.path);
        let stem = |path| split_name(path).1.split('.').next().unwrap_or_default().trim_end_matches('s');
        match (nearest.likeness, claim) {
            // `users.rs` could well be made beside `user.rs`.
            (Likeness::Misspelt, Claim::Doubts) => is_named || stem(path) != stem(nearest.path),
            (Likeness::Moved, Claim::Doubts) => is_named && self.has_folder(path),
            (Likeness::Misspelt | Likeness::Moved, _) => true,
            (Likeness::Namesake, Claim::Doubts) | (Likeness::Similar, _) => false,
            (Likeness::Namesake, _) => self.has_folder(path),
        }
    }
}

fn is_file(path: &str) -> bool {
    spelling::has_known_extension(path) && !split_name(path).1.starts_with('.') && !path.contains(' ')
}

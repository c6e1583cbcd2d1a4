//! Finding a written path in the tree.

use std::cell::Cell;

use gix_glob::wildmatch::Mode;

use super::{Kind, mention::Form, spelling};
use crate::{
    Listing,
    tree::{folders_of, split_name},
};

/// How many entries one check may compare, so that no plan can make it slow.
const COMPARISONS: usize = 20_000_000;
const MOST_ALTERNATIVES: usize = 16;
pub const MOST_CANDIDATES: usize = 20;

pub struct Lookup<'a> {
    pub listing: &'a Listing,
    /// The folder of the plan, with its slash.
    plan_folder: Option<&'a str>,
    comparisons_left: Cell<usize>,
}

/// A written path in the listing's spelling.
#[derive(Clone)]
pub struct Written {
    pub path: String,
    /// Where it leads from the plan's folder.
    pub beside_plan: Option<String>,
    pub kind: Kind,
    /// It is certain to mean a place in this tree, if it means a file at all.
    pub is_local: bool,
}

impl<'a> Lookup<'a> {
    pub fn new(listing: &'a Listing, plan: Option<&'a str>) -> Self {
        Self {
            listing,
            plan_folder: plan.map(|plan| split_name(plan).0),
            comparisons_left: COMPARISONS.into(),
        }
    }

    /// False once the check has done all the work that it may.
    fn spend(&self, comparisons: usize) -> bool {
        self.comparisons_left.set(self.comparisons_left.get().saturating_sub(comparisons));
        self.comparisons_left.get() > 0
    }

    /// The same for patterns and guesses, which must leave enough for finding plain paths.
    pub fn spend_spare(&self, comparisons: usize) -> bool {
        self.comparisons_left.get() > COMPARISONS / 2 && self.spend(comparisons)
    }

    pub fn spell(&self, written: &str, form: Form) -> Written {
        let mut path = match form {
            Form::Link => percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned(),
            _ => written.into(),
        };
        path = path.replace("\\_", "_").replace('\\', "/");
        let root = self.listing.root().to_string_lossy().replace('\\', "/");
        let root = root.trim_start_matches("//?/");
        let inside = path.strip_prefix(root).and_then(|rest| rest.strip_prefix('/'));
        let is_elsewhere = inside.is_none() && (path.starts_with(['/', '~', '$']) || path.contains(':'));
        let mut rest = inside.unwrap_or(&path);
        let top = rest.split('/').next().unwrap_or(rest);
        if self.exact(top).is_none() {
            // A plan that is written from the folder above begins its paths with the tree's own name.
            let within = rest.strip_prefix(split_name(root).1).and_then(|rest| rest.strip_prefix('/'));
            let within = within.filter(|within| self.exact(within).is_some());
            rest = within.or(rest.strip_prefix('@').filter(|rest| !rest.starts_with('/'))).unwrap_or(rest);
        }
        // What is left out of a path leaves its ending.
        let rest = rest.rsplit(".../").next().and_then(|rest| rest.rsplit("…/").next()).unwrap_or(rest);
        let beside_plan = self.plan_folder.filter(|_| !is_elsewhere && inside.is_none());
        let beside_plan = beside_plan.and_then(|folder| plain(&format!("{folder}{rest}")));
        // Links often climb one folder too few or too many on their way to the root.
        let climbed =
            Some(rest.trim_start_matches("../")).filter(|it| form == Form::Link && it.contains('/'));
        let from_root = plain(rest).or_else(|| Some(self.exact(climbed?)?.into()));
        let is_local = !is_elsewhere
            && (from_root.is_some() || (form == Form::Link && beside_plan.is_some()))
            && !rest.starts_with('/')
            && !rest.contains(['<', '>', '$', '%', ' ', '…'])
            && !["path/to", "YYYY", "XXX", "xxx", "NNN", "..."].iter().any(|blank| rest.contains(blank));
        // `/docs` is more likely a route than a folder.
        let is_route = is_elsewhere && form != Form::Link && !spelling::has_known_extension(rest);
        let path =
            from_root.filter(|_| !is_route).or_else(|| beside_plan.clone()).unwrap_or_else(|| rest.into());
        let kind = match () {
            () if path.contains(['*', '{']) => Kind::Pattern,
            () if path.ends_with('/') => Kind::Folder,
            () => Kind::File,
        };
        Written { path, beside_plan, kind, is_local }
    }

    /// The files and folders that it can mean. None if the check has run out of time for it.
    pub fn find(&self, written: &Written, form: Form) -> Option<Vec<&'a str>> {
        let Written { path, beside_plan, kind, .. } = written;
        if *kind == Kind::Pattern {
            return self
                .exact(path)
                .map(|found| vec![found])
                .or_else(|| self.matching(path, MOST_CANDIDATES));
        }
        let (whole, beside) = (self.exact(path), beside_plan.as_deref().and_then(|path| self.exact(path)));
        if let Some(found) = if form == Form::Link { beside.or(whole) } else { whole.or(beside) } {
            return Some(vec![found]);
        }
        if path.starts_with('/') {
            return Some(Vec::new());
        }
        let mut found = self.ending(path)?;
        if found.is_empty()
            && path.contains('/')
            && !path.ends_with('/')
            && !spelling::has_known_extension(path)
        {
            found = self.ending(&format!("{path}/"))?;
        }
        // TypeScript imports a file by the name that it is compiled to.
        if let Some(stem) = path.strip_suffix(".js").filter(|_| found.is_empty() && path.contains('/')) {
            found = self.ending(&format!("{stem}.ts"))?;
            found.retain(|found| found.len() > path.len());
        }
        Some(found)
    }

    /// How a link in the plan spells a path.
    pub fn link_to(&self, path: &str) -> String {
        let folder = self.plan_folder.unwrap_or_default();
        let shared = folders_of(path).rev().find(|above| folder.starts_with(above)).map_or(0, str::len);
        "../".repeat(folder[shared..].matches('/').count()) + &path[shared..].replace(' ', "%20")
    }

    pub fn exact(&self, path: &str) -> Option<&'a str> {
        self.listing.get(path).or_else(|| self.listing.get(&format!("{path}/")))
    }

    pub fn ending(&self, ending: &str) -> Option<Vec<&'a str>> {
        let mut found = Vec::new();
        for path in self.listing.named(split_name(ending).1) {
            self.spend(1).then_some(())?;
            if path.strip_suffix(ending).is_some_and(|above| above.is_empty() || above.ends_with('/')) {
                found.push(path);
            }
        }
        Some(found)
    }

    pub fn matching(&self, pattern: &str, most: usize) -> Option<Vec<&'a str>> {
        // Each further star multiplies the ways to match.
        (pattern.replace("**", "*").matches('*').count() <= 4).then_some(())?;
        let mut found = Vec::new();
        for pattern in alternatives(pattern) {
            let fixed = &pattern[..pattern.find(['*', '?']).unwrap_or(pattern.len())];
            let last = &pattern[pattern.rfind(['*', '?']).map_or(0, |at| at + 1)..];
            let (last, literal) = (last.trim_start_matches('/'), pattern.replace('[', "\\["));
            let before = found.len();
            for (prefix, glob) in [(fixed, literal.clone()), ("", format!("**/{literal}"))] {
                let entries = if found.len() > before { &[] } else { self.listing.under(prefix) };
                self.spend_spare(entries.len() / 4).then_some(())?;
                for path in entries.iter().filter(|path| path.ends_with(last) && path.contains(fixed)) {
                    if found.len() >= before + most {
                        break;
                    }
                    self.spend_spare(10).then_some(())?;
                    if gix_glob::wildmatch(
                        glob.as_str().into(),
                        path.as_str().into(),
                        Mode::NO_MATCH_SLASH_LITERAL,
                    ) {
                        found.push(path.as_str());
                    }
                }
            }
        }
        Some(found)
    }
}

/// Without `.` and `..`. None if it leaves the tree.
fn plain(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/") + if path.ends_with('/') && !parts.is_empty() { "/" } else { "" })
}

/// `a.{ts,tsx}` is `a.ts` and `a.tsx`.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let (mut all, mut rest) = (vec![String::new()], pattern);
    while let Some((before, (choices, after))) =
        rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let each = all
            .iter()
            .flat_map(|start| choices.split(',').map(move |it| format!("{start}{before}{}", it.trim())));
        (all, rest) = (each.take(MOST_ALTERNATIVES).collect(), after);
    }
    all.into_iter().map(|start| start + rest).collect()
}

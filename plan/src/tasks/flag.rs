//! Which of a plan's sections have changed since its tasks were drafted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    Plan, limits,
    tasks::{fold, one_line},
    text::{self, markdown::Outline},
};

/// Typing compares this much of the plan per keystroke on average, however large the plan is.
const BYTES_PER_KEYSTROKE: usize = 64 << 10;

/// A digest of the text under each heading, subsections included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sections(BTreeMap<String, String>);

/// The sections as they were, and those that differ now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    then: Sections,
    pub changed: BTreeSet<String>,
}

fn heading_key(heading: &str) -> String {
    fold(&one_line(heading.trim().trim_start_matches('#')))
}

impl Baseline {
    pub fn of(then: Sections) -> Self {
        Self { then, changed: BTreeSet::new() }
    }

    pub fn differences(&self, now: &Sections) -> BTreeSet<String> {
        (self.then.0.iter().filter(|(heading, digest)| now.0.get(*heading) != Some(digest)))
            .map(|(heading, _)| heading.clone())
            .collect()
    }

    pub fn flags(&self, section: Option<&str>) -> bool {
        section.is_some_and(|heading| self.changed.contains(&heading_key(heading)))
    }
}

impl Plan {
    /// A pending suggestion has changed nothing yet.
    pub(super) fn sections(&self) -> Sections {
        let clean = self.settled_text(false).0;
        let rope = ropey::Rope::from_str(&clean);
        let mut digests: BTreeMap<String, String> = BTreeMap::new();
        for heading in Outline::of(&clean).headings.iter().take(limits::LIST_ITEMS) {
            let [from, to] = [heading.section.from, heading.section.to].map(|at| rope.char_to_byte(at));
            let own = text::digest(clean[from..to].trim_end());
            // Sections that share a heading count as one.
            for key in BTreeSet::from([&heading.title, &heading.source].map(|name| heading_key(name))) {
                let digest = digests.entry(key).or_default();
                *digest = text::digest(&format!("{digest}{own}"))[..16].into();
            }
        }
        Sections(digests)
    }

    pub(super) fn keystroke_may_compare(&self) -> bool {
        self.revision.0.is_multiple_of((self.text.len_bytes() / BYTES_PER_KEYSTROKE + 1) as u64)
    }
}

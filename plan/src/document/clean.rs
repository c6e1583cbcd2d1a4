//! The text without its suggestions: what `show` prints, what versions hold and what line numbers count in.

use std::sync::{Arc, OnceLock};

use ropey::Rope;

use crate::text::{self, Edges, Mapping, Op, Range, markdown::Outline};

/// The text with the suggestions is called the marked text.
#[derive(Debug)]
pub struct Clean {
    text: String,
    to_clean: Mapping<'static>,
    to_marked: Mapping<'static>,
    rope: OnceLock<Rope>,
    outline: OnceLock<Outline>,
    digest: OnceLock<String>,
}

impl Clean {
    /// `settling` deletes from the marked text what this leaves out.
    pub(in crate::document) fn new(marked: &Rope, settling: &Op) -> Self {
        let (text, rope) = match settling.is_noop() {
            true => (String::from(marked), OnceLock::from(marked.clone())),
            false => (settling.applied_to(&String::from(marked)), OnceLock::new()),
        };
        let to_marked = Mapping::of(settling).reversed();
        Self {
            text,
            to_clean: to_marked.reversed(),
            to_marked,
            rope,
            outline: OnceLock::new(),
            digest: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn rope(&self) -> &Rope {
        self.rope.get_or_init(|| Rope::from_str(&self.text))
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| text::digest(&self.text))
    }

    /// What it leaves out of the marked text.
    pub fn hidden(&self) -> impl Iterator<Item = Range> {
        self.to_clean.splices().iter().map(|splice| splice.old)
    }

    pub fn to_clean(&self, marked: Range) -> Range {
        self.to_clean.range(marked, Edges::Closed)
    }

    pub fn to_marked(&self, clean: Range) -> Range {
        self.to_marked.range(clean, Edges::Closed)
    }

    /// A section in the marked text, with the suggestions at its end.
    pub fn section_to_marked(&self, clean: Range) -> Range {
        Range::new(self.to_marked.position(clean.from), self.to_marked.position(clean.to))
    }

    /// The first and the last line of a range, counting from 1.
    pub fn lines(&self, clean: Range) -> [usize; 2] {
        let last = clean.to.saturating_sub(1).max(clean.from);
        [clean.from, last].map(|position| self.rope().char_to_line(position) + 1)
    }

    /// The heading above a position of the marked text.
    pub fn section_at(&self, marked: usize) -> Option<String> {
        self.outline().section_at(self.to_clean.position(marked)).map(|heading| heading.title.clone())
    }
}

/// Made when it is first needed after a change.
#[derive(Clone, Debug, Default)]
pub struct CleanCache(OnceLock<Arc<Clean>>);

impl CleanCache {
    pub fn get_or_make(&self, make: impl FnOnce() -> Clean) -> &Clean {
        self.0.get_or_init(|| make().into())
    }
}

/// A cache is no part of a plan's state.
impl PartialEq for CleanCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

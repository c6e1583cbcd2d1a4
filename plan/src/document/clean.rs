//! The text without its suggestions: what `show` prints, what versions hold and what line numbers count in.

use std::sync::{Arc, OnceLock};

use ropey::Rope;

use crate::{
    limits::TITLE_WITHIN_CHARS,
    text::{self, Edges, Mapping, Op, Range, Replacement, Unchanged, coalesce, markdown::Outline},
};

/// The text with the suggestions is called the marked text.
#[derive(Debug)]
pub struct Clean {
    view: Arc<View>,
    text: OnceLock<String>,
    to_marked: OnceLock<Mapping<'static>>,
}

/// What the next clean text is made from.
#[derive(Debug, Default)]
struct View {
    marked_len: usize,
    /// In order and apart.
    hidden: Vec<Hidden>,
    content: Arc<Content>,
}

/// A stretch of the marked text that is left out, and its place in the clean text.
#[derive(Clone, Copy, Debug)]
struct Hidden {
    marked: Range,
    clean: usize,
}

/// It is shared for as long as only suggestions come and go.
#[derive(Debug, Default)]
struct Content {
    rope: Rope,
    outline: OnceLock<Arc<Outline>>,
    digest: OnceLock<String>,
    /// The last outline that was needed, and what has stayed of its text.
    earlier: Option<(Arc<Outline>, Unchanged)>,
}

impl View {
    fn to_clean(&self, position: usize) -> usize {
        let last = self.hidden[..self.hidden.partition_point(|it| it.marked.from <= position)].last();
        last.map_or(position, |it| it.clean + position.saturating_sub(it.marked.to))
    }

    fn range_to_clean(&self, marked: Range) -> Range {
        Range::new(self.to_clean(marked.from), self.to_clean(marked.to))
    }

    /// After changes to the marked text or its suggestions. `inside` is what to hide among those changes.
    fn updated(&self, marked: &Rope, unchanged: Unchanged, inside: &[Range]) -> Self {
        let marked_len = marked.len_chars();
        let (old, new) = (unchanged.rest(self.marked_len), unchanged.rest(marked_len));
        let known = || self.hidden.iter().map(|it| it.marked);
        let before =
            known().take_while(|it| it.from < old.from).map(|it| Range::new(it.from, it.to.min(old.from)));
        let after = (known().skip_while(|it| it.to <= old.to))
            .map(|it| Range::new(it.from.max(old.to) - old.to + new.to, it.to - old.to + new.to));
        let mut left_out = 0;
        let place = |marked: Range| {
            left_out += marked.len();
            Hidden { marked, clean: marked.to - left_out }
        };
        let hidden =
            coalesce(before.chain(inside.iter().copied()).chain(after)).into_iter().map(place).collect();
        let mut view = Self { marked_len, hidden, content: self.content.clone() };

        let (was, is) = (self.range_to_clean(old), view.range_to_clean(new));
        let rope = if view.hidden.is_empty() || new.len() > marked_len / 8 {
            text::without(marked, view.hidden.iter().map(|it| it.marked))
        } else {
            let shown = new.without(inside.iter().copied()).into_iter().map(|it| text::slice(marked, it));
            let (mut rope, change) =
                (self.content.rope.clone(), Replacement::new(was, shown.collect::<String>()));
            Op::replacing(rope.len_chars(), [&change]).apply(&mut rope);
            rope
        };
        if rope.slice(is.from..is.to) != self.content.rope.slice(was.from..was.to) {
            let unchanged = Unchanged::outside(is, rope.len_chars());
            let earlier = match self.content.outline.get() {
                Some(outline) => Some((outline.clone(), unchanged)),
                None => self.content.earlier.clone().map(|(outline, since)| (outline, since.and(unchanged))),
            };
            view.content = Content { rope, earlier, ..Content::default() }.into();
        }
        view
    }
}

impl Clean {
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| self.rope().into())
    }

    pub fn rope(&self) -> &Rope {
        &self.view.content.rope
    }

    pub fn outline(&self) -> &Outline {
        let Content { rope, outline, earlier, .. } = &*self.view.content;
        outline.get_or_init(|| match earlier {
            Some((earlier, unchanged)) => earlier.after_edits(rope, *unchanged).into(),
            None => Outline::of(self.text()).into(),
        })
    }

    pub fn digest(&self) -> &str {
        self.view.content.digest.get_or_init(|| text::digest_of_parts(self.rope().chunks()))
    }

    /// What it leaves out of the marked text.
    pub fn hidden(&self) -> impl Iterator<Item = Range> {
        self.view.hidden.iter().map(|it| it.marked)
    }

    pub fn to_clean(&self, marked: Range) -> Range {
        self.view.range_to_clean(marked)
    }

    pub fn to_marked(&self, clean: Range) -> Range {
        self.mapping().range(clean, Edges::Closed)
    }

    /// A section in the marked text, with the suggestions at its end.
    pub fn section_to_marked(&self, clean: Range) -> Range {
        Range::new(self.mapping().position(clean.from), self.mapping().position(clean.to))
    }

    fn mapping(&self) -> &Mapping<'static> {
        self.to_marked
            .get_or_init(|| Mapping::of(&Op::deleting(self.view.marked_len, self.hidden())).reversed())
    }

    /// The first and the last line of a range, counting from 1.
    pub fn lines(&self, clean: Range) -> [usize; 2] {
        let last = clean.to.saturating_sub(1).max(clean.from);
        [clean.from, last].map(|position| self.rope().char_to_line(position) + 1)
    }

    /// The heading above a position of the marked text.
    pub fn section_at(&self, marked: usize) -> Option<String> {
        self.outline().section_at(self.view.to_clean(marked)).map(|heading| heading.title.clone())
    }
}

/// When the clean text is first needed after a change, it is made from the last one and what has changed since.
#[derive(Clone, Debug, Default)]
pub struct CleanCache {
    current: OnceLock<Arc<Clean>>,
    earlier: Option<(Arc<View>, Unchanged)>,
    /// Each commit asks for it, so it is found without all the rest.
    pub first_heading: OnceLock<Option<String>>,
}

impl CleanCache {
    /// Call when this range of the marked text, which is `len` long, is about to be edited, hidden or shown.
    pub fn note_change(&mut self, range: Range, len: usize) {
        if range.from <= TITLE_WITHIN_CHARS {
            self.first_heading.take();
        }
        let unchanged = Unchanged::outside(range, len);
        self.earlier = match self.current.take() {
            Some(clean) => Some((clean.view.clone(), unchanged)),
            None => self.earlier.take().map(|(view, since)| (view, since.and(unchanged))),
        };
    }

    /// `hidden_in` gives what the suggestions hide of a range of the marked text, in order and apart.
    pub fn get_or_make(&self, marked: &Rope, hidden_in: impl FnOnce(Range) -> Vec<Range>) -> &Clean {
        self.current.get_or_init(|| {
            let from_nothing = || (Arc::default(), Unchanged::outside(Range::at(0), 0));
            let (view, unchanged) = self.earlier.clone().unwrap_or_else(from_nothing);
            let view = view.updated(marked, unchanged, &hidden_in(unchanged.rest(marked.len_chars()))).into();
            Clean { view, text: OnceLock::new(), to_marked: OnceLock::new() }.into()
        })
    }
}

/// A cache is no part of a plan's state.
impl PartialEq for CleanCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

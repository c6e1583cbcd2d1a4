//! Finds the places that quoted edits mean.

mod nearest;
mod unwrapped;

use std::{borrow::Cow, cell::OnceCell};

use memchr::memmem::Finder;
use serde::Serialize;
use unwrapped::Unwrapped;

use crate::{
    document::state::Document,
    limits,
    refusal::{Code, Refusal},
    text::{self, Bytes, Edges, Mapping, Range, Replacement, diff},
    values::QuotedEdit,
};

const MOST_CANDIDATES: usize = 10;
/// The search stops here, so that a short quote in a long plan is refused quickly.
const MOST_MATCHES: usize = 10_000;

/// A text to search, with its unwrapped form made only if an exact search fails.
struct Haystack<'a> {
    text: Cow<'a, str>,
    unwrapped: OnceCell<Unwrapped>,
}

/// A place where a quote stands.
struct Match {
    whole: Bytes,
    /// The part of it that the edit changes.
    changed: Bytes,
}

/// A match, for a refusal to list.
#[derive(Serialize)]
struct Candidate {
    occurrence: usize,
    line: usize,
    section: Option<String>,
    around: String,
}

impl<'a> Haystack<'a> {
    fn new(text: Cow<'a, str>) -> Self {
        Self { text, unwrapped: OnceCell::new() }
    }

    /// `changed` is the part of the quote that the edit changes.
    fn find(&self, quote: &str, changed: &Bytes, scopes: &[Bytes]) -> Vec<Match> {
        let exact: Vec<Match> = starts(&self.text, quote, scopes)
            .map(|start| Match {
                whole: start..start + quote.len(),
                changed: start + changed.start..start + changed.end,
            })
            .collect();
        if !exact.is_empty() {
            return exact;
        }
        let (plan, quote) = (self.unwrapped.get_or_init(|| Unwrapped::of(&self.text)), Unwrapped::of(quote));
        let scopes: Vec<Bytes> =
            scopes.iter().map(|scope| plan.flat(scope.start)..plan.flat(scope.end)).collect();
        starts(&plan.text, &quote.text, &scopes)
            .map(|start| Match {
                whole: plan.raw(start)..plan.raw(start + quote.text.len()),
                changed: plan.raw(start + quote.flat(changed.start))
                    ..plan.raw(start + quote.flat(changed.end)),
            })
            .collect()
    }
}

/// Where `needle` starts inside the scopes, overlapping places included.
fn starts<'a>(text: &'a str, needle: &'a str, scopes: &'a [Bytes]) -> impl Iterator<Item = usize> + 'a {
    let within = move |scope: &Bytes| {
        let finder = Finder::new(needle);
        let (mut from, end) = (scope.start, scope.end);
        std::iter::from_fn(move || {
            let start = from + finder.find(text.as_bytes().get(from..end)?)?;
            from = start + 1;
            Some(start)
        })
    };
    scopes.iter().flat_map(within).take(MOST_MATCHES)
}

/// The words that an edit changes, never cutting through a line break and its indentation.
fn changed_words(edit: &QuotedEdit) -> diff::Hunk {
    let mut hunk = diff::trim(&edit.quote, &edit.text);
    for joint in Unwrapped::of(&edit.quote).joints() {
        if joint.start < hunk.old.start && hunk.old.start < joint.end {
            hunk.new.start -= hunk.old.start - joint.start;
            hunk.old.start = joint.start;
        }
        if joint.start < hunk.old.end && hunk.old.end < joint.end {
            hunk.new.end += joint.end - hunk.old.end;
            hunk.old.end = joint.end;
        }
    }
    hunk
}

impl Document {
    /// For each edit, where its quote stands, and its replacement trimmed to the words that change.
    pub(crate) fn find_quotes(&self, edits: &[QuotedEdit]) -> Result<Vec<(Range, Replacement)>, Refusal> {
        limits::check_list("edits", edits)?;
        if edits.is_empty() {
            return Err(Code::InvalidInput.because("`edits` is empty"));
        }
        let haystack = Haystack::new(self.marked());
        let find =
            |(index, edit)| self.find_quote(edit, &haystack).map_err(|refusal| refusal.with("edit", index));
        edits.iter().enumerate().map(find).collect()
    }

    fn find_quote(
        &self,
        edit: &QuotedEdit,
        haystack: &Haystack<'_>,
    ) -> Result<(Range, Replacement), Refusal> {
        limits::check_plan(edit.text.len())?;
        if edit.quote.is_empty() && self.len() > 0 {
            return Err(Code::InvalidInput
                .because("a quote is empty")
                .hint("To insert, quote the neighbouring text and repeat it in `text`."));
        }
        if edit.occurrence == Some(0) {
            return Err(Code::InvalidInput.because("`occurrence` counts from 1"));
        }
        let scopes: Vec<Range> = match &edit.section {
            Some(name) => {
                let sections = (self.clean().outline())
                    .sections_named(name)
                    .map_err(|unknown| Refusal { code: Code::QuoteNotFound, ..unknown.into() })?;
                text::coalesce(sections.iter().map(|heading| self.clean().section_to_marked(heading.section)))
            }
            None => vec![Range::new(0, self.len())],
        };
        let scopes: Vec<Bytes> = scopes
            .iter()
            .map(|scope| self.text().char_to_byte(scope.from)..self.text().char_to_byte(scope.to))
            .collect();
        let range = |bytes: &Bytes| {
            Range::new(self.text().byte_to_char(bytes.start), self.text().byte_to_char(bytes.end))
        };
        let words = changed_words(edit);
        let mut matches = haystack.find(&edit.quote, &words.old, &scopes);
        matches.retain(|found| !self.is_markup(range(&found.whole)));

        let quote = text::excerpt(&edit.quote, 80);
        let candidates = || -> Vec<_> {
            let describe = |(index, found): (usize, &Match)| {
                let at = range(&found.whole);
                let around =
                    Range::new(at.from.saturating_sub(40), self.len().min(at.to.min(at.from + 200) + 40));
                let (line, section) =
                    (self.text().char_to_line(at.from) + 1, self.clean().section_at(at.from));
                Candidate { occurrence: index + 1, line, section, around: self.slice(around) }
            };
            matches.iter().enumerate().take(MOST_CANDIDATES).map(describe).collect()
        };
        let found = match (edit.occurrence, matches.as_slice()) {
            (_, []) => return Err(self.not_found(edit, &haystack.text, &scopes)),
            (None, [only]) => only,
            (None, all) => {
                let message = format!("the quote {quote:?} matches {} places", all.len());
                return Err(Code::QuoteAmbiguous.because(message).with("candidates", candidates()));
            }
            (Some(occurrence), all) => all.get(occurrence - 1).ok_or_else(|| {
                let message =
                    format!("the quote {quote:?} has no occurrence {occurrence}; it has {}", all.len());
                Code::QuoteNotFound.because(message).with("candidates", candidates())
            })?,
        };
        Ok((range(&found.whole), Replacement::new(range(&found.changed), &edit.text[words.new])))
    }

    fn is_markup(&self, range: Range) -> bool {
        let around = self.marks_where(|anchor| anchor.contains(range));
        around.iter().flat_map(|mark| &mark.layout.markup).any(|piece| piece.contains(range))
    }

    /// Where a quote that changes nothing stands. It may run through a suggestion, as that reads before or after.
    pub(crate) fn find_passage(&self, edit: &QuotedEdit) -> Result<Option<Range>, Refusal> {
        match self.find_quotes(std::slice::from_ref(edit)) {
            Ok(mut found) => Ok(found.pop().map(|(_, found)| found.range)),
            Err(overlap @ Refusal { code: Code::OverlapsSuggestion, .. }) => {
                let only =
                    self.places_when_settled(&edit.quote, self.marked()).find(|places| places.len() == 1);
                only.map(|mut places| places.pop()).ok_or(overlap)
            }
            Err(refusal) => Err(refusal),
        }
    }

    /// A quote's places in the marked text: with every suggestion rejected, and then with every one accepted.
    fn places_when_settled(&self, quote: &str, text: impl AsRef<str>) -> impl Iterator<Item = Vec<Range>> {
        [false, true].into_iter().filter(|_| self.suggestions().open_count() > 0).map(move |accept| {
            let settling = if accept { self.all_accepted() } else { self.rejecting(&self.marks()) };
            let (settled, to_marked) =
                (settling.applied_to(text.as_ref()), Mapping::of(&settling).reversed());
            let mut positions = text::CodePoints::new(&settled);
            let everywhere = [Bytes { start: 0, end: settled.len() }];
            let matches = Haystack::new(settled.as_str().into()).find(quote, &(0..0), &everywhere);
            matches
                .iter()
                .map(|found| to_marked.range(positions.range(&found.whole), Edges::Closed))
                .collect()
        })
    }

    fn not_found(&self, edit: &QuotedEdit, text: &str, scopes: &[Bytes]) -> Refusal {
        // The agent may be quoting text that has since been wrapped in a suggestion.
        for places in self.places_when_settled(&edit.quote, text) {
            let places: Vec<Replacement> = places.into_iter().map(Replacement::deletion).collect();
            if let Err(overlap) = self.check_clear_of_suggestions(&places.into()) {
                return overlap;
            }
        }
        let nearest = nearest::nearest(scopes.iter().map(|scope| &text[scope.clone()]), &edit.quote);
        let mut message = format!(
            "the quote {:?} is not in the {}",
            text::excerpt(&edit.quote, 80),
            if edit.section.is_some() { "section" } else { "plan" }
        );
        message.extend(
            nearest.map(|nearest| format!("; the nearest text is {:?}", text::excerpt(nearest, 200))),
        );
        Code::QuoteNotFound
            .because(message)
            .with("nearest", nearest.map(|nearest| text::excerpt(nearest, 4_000)))
    }
}

//! What stands around a suggestion, and whether that has changed since it was made.

use super::{locks::whole_lines, shown::Shown, suggestions::Mark};
use crate::{
    event::Setting,
    text::{
        self, Range,
        merge::{Neighbours, Opening, is_repeat},
    },
};

/// How far above a new block its parent is looked for.
const MOST_LINES_ABOVE: usize = 100;
/// How much of a line tells it from another.
const LINE_CHARS: usize = 400;

pub enum Standing {
    Holds,
    /// The words that it inserts have been put there.
    Repeated,
    Changed,
}

/// In each method, `place` is the mark with what was retyped before it, and `new` is its new half.
impl Shown<'_> {
    pub fn setting(&self, mark: &Mark<'_>, place: Range, new: &str) -> Setting {
        let (original, inserts) = (&mark.suggestion.original, mark.layout.old.is_none());
        let repeats = || {
            let [before, after] = self.around(place, new.len() + Neighbours::REACH);
            is_repeat(&before, new, &after)
        };
        Setting {
            neighbours: self.neighbours(place, original),
            repeats: inserts && repeats(),
            parent: inserts.then(|| self.parent(place, new)).flatten(),
            rest: mark.suggestion.is_linked().then(|| self.rest(place, original)).flatten(),
        }
    }

    pub fn standing(&self, mark: &Mark<'_>, place: Range, new: &str) -> Standing {
        let Some(was) = &mark.suggestion.setting else { return Standing::Holds };
        let now = self.setting(mark, place, new);
        let is_same_item = |((_, was), (words, now)): (&(Range, String), &(Range, String))| {
            let followed = mark.layout.parent.filter(|parent| !parent.is_empty());
            was == now
                || followed.is_some_and(|it| whole_lines(self.text, *words).contains(Range::at(it.from)))
        };
        let holds = was.neighbours.suit(&now.neighbours, &mark.suggestion.original, new)
            && was.parent.as_ref().zip(now.parent.as_ref()).is_none_or(is_same_item)
            && (was.parent.is_none() || now.parent.is_some() || self.indent(place, new).is_none())
            && was.rest == now.rest;
        match holds {
            _ if now.repeats && !was.repeats => Standing::Repeated,
            true => Standing::Holds,
            false => Standing::Changed,
        }
    }

    /// Of the first line that an insertion adds, if that is indented.
    fn indent(&self, place: Range, new: &str) -> Option<usize> {
        let starts_line = self.rest_of_lines(place, 1)[0].is_empty() && new.contains('\n');
        let first = new.split('\n').skip(usize::from(!starts_line)).find_map(Opening::of)?;
        Some(first.indent).filter(|indent| *indent > 0)
    }

    /// The nearest line above an insertion that is less indented.
    fn parent(&self, place: Range, new: &str) -> Option<(Range, String)> {
        let (indent, own) = (self.indent(place, new)?, self.text.char_to_line(place.from));
        (0..=own).rev().take(MOST_LINES_ABOVE).find_map(|number| {
            let line = whole_lines(self.text, Range::at(self.text.line_to_char(number)));
            let line = Range::new(line.from, line.to.min(place.from).min(line.from + LINE_CHARS));
            let shown = self.slice(line);
            let opening = Opening::of(&shown).filter(|opening| opening.indent < indent)?;
            Some((Range::new(line.from + opening.content, line.to), text::digest(&shown[opening.content..])))
        })
    }

    /// None if no words move from here. A list number is left out: it belongs to the place.
    fn rest(&self, place: Range, original: &str) -> Option<String> {
        let [before, after] = self.rest_of_lines(place, LINE_CHARS);
        let number = Opening::of(&before).and_then(|opening| opening.number).unwrap_or_default();
        let before = if original.starts_with('\n') { "" } else { &before[number.end..] };
        let after = if original.ends_with('\n') { "" } else { &after };
        original.contains(char::is_alphabetic).then(|| text::digest(&format!("{before}\n{after}")))
    }
}

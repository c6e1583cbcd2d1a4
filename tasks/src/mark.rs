//! What stands in a task's box, and how it is changed.

use planseat_text::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Error,
    file::{Kind, LINK_STARTS},
    list::Item,
    todos,
};

/// Kiro writes this for a task in progress.
const OTHER_DOING: char = '-';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", rename_all = "snake_case")]
#[schemars(with = "String", inline)]
pub enum Mark {
    Todo,
    Doing,
    Done,
    Dropped,
    Later,
    Question,
}

const MARKS: [(Mark, char, &str); 6] = [
    (Mark::Todo, ' ', "todo"),
    (Mark::Doing, '~', "doing"),
    (Mark::Done, 'x', "done"),
    (Mark::Dropped, '/', "dropped"),
    (Mark::Later, '>', "later"),
    (Mark::Question, '?', "question"),
];

impl Mark {
    pub fn sign(self) -> char {
        MARKS[self as usize].1
    }

    pub(crate) fn of(sign: char) -> Option<Self> {
        let known = MARKS.iter().find(|(_, known, _)| *known == sign.to_ascii_lowercase());
        known.map(|(mark, ..)| *mark).or((sign == OTHER_DOING).then_some(Self::Doing))
    }
}

impl TryFrom<String> for Mark {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        let bare = given.trim_matches(['[', ']', ' ']).to_lowercase();
        let found = MARKS.iter().find(|(_, sign, name)| bare == *name || bare == sign.to_string());
        match (found, &*bare) {
            (Some((mark, ..)), _) => Ok(*mark),
            (None, "-") if given.contains('[') => Ok(Self::Doing),
            // A space is hard to pass as an argument.
            (None, "" | "-") => Ok(Self::Todo),
            _ => Err(format!(
                "{given:?} is not a mark; use todo, doing, done, dropped, later or question, or - ~ x / > ?"
            )),
        }
    }
}

impl<'a> Item<'a> {
    /// The place of the sign in its box, or of the word for its status in front matter.
    fn sign_span(self) -> Bytes {
        let Kind::Task(_, at) = self.entry().kind else { return 0..0 };
        let rest = &self.text()[at..];
        let len = match self.entry().in_front_matter {
            true => todos::status_word(rest).len(),
            false => rest.chars().next().map_or(0, char::len_utf8),
        };
        at..at + len
    }

    pub(crate) fn sign(self) -> &'a str {
        &self.text()[self.sign_span()]
    }

    /// The change that gives it this sign.
    pub(crate) fn signing(self, sign: &str) -> (Bytes, String) {
        let span = self.sign_span();
        // `[ ](soon)` is a task, but `[x](soon)` would be a link.
        match self.text()[span.end..].strip_prefix(']').is_some_and(|rest| rest.starts_with(LINK_STARTS)) {
            true => (span.start..span.end + 1, format!("{sign}] ")),
            false => (span, sign.into()),
        }
    }

    /// The change that gives it this mark, in its file's own spelling. None if it has that mark.
    pub(crate) fn marking(self, mark: Mark) -> Result<Option<(Bytes, String)>, Error> {
        let is_like_kiro = |task: Self| {
            task.address().0 == self.address().0
                && (task.entry().optional || task.sign().starts_with(OTHER_DOING))
        };
        let sign = match mark {
            _ if self.mark() == Some(mark) => return Ok(None),
            _ if self.entry().in_front_matter => {
                todos::status_of(mark).ok_or_else(|| Error::NoSuchStatus(self.reference()))?.into()
            }
            Mark::Doing if self.list.tasks().any(is_like_kiro) => OTHER_DOING.to_string(),
            _ => mark.sign().to_string(),
        };
        Ok(Some(self.signing(&sign)))
    }
}

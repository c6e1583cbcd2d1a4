//! Task lists: markdown checklists that people and agents keep current.
//!
//! A [`TaskList`] is read through a [`Shelf`], answers queries, and turns an [`Edit`] into new text
//! for its files. Whoever holds the shelf does the reading and the writing.

mod add;
mod board;
mod check;
mod edit;
mod errands;
mod field;
mod flag;
mod list;
mod name;
mod query;
mod sheet;
mod standing;
#[cfg(test)]
mod tests;
mod view;
mod words;

pub use add::Add;
pub(crate) use board::Board;
pub use check::{Fault, Problem, Severity};
pub use edit::{AnswerQuestion, Change, Edit, Line, Rewrite, SetField, SetMark, Tick};
pub use jiff::civil::Date;
pub use list::{Shelf, TaskList, Unshelved};
pub use query::{Find, Next};
pub use sheet::Mark;
pub use standing::Status;
pub use view::{Branch, Found, Node, Tally, Tree};

//! Task lists: markdown checklists that people and agents keep current.
//!
//! A [`TaskList`] is read through a [`FileSource`], answers queries, and turns an [`Edit`] into new text
//! for its files. The caller does the reading and the writing.

mod add;
mod check;
mod edit;
mod error;
mod field;
mod file;
mod import;
pub mod limits;
mod list;
mod load;
mod name;
mod problem;
mod query;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod view;
mod words;

pub use add::Add;
pub use edit::{AnswerQuestion, Change, Edit, Line, Rewrite, SetField, SetMark, Tick, answer_lines};
pub use error::{Candidate, Error};
pub use field::Risk;
pub use file::Mark;
pub use import::{NewTask, TaskHome, TaskProgress, TaskRow};
pub use jiff::civil::Date;
pub use list::{LoadError, TaskList};
pub use load::FileSource;
pub use name::fold;
pub use problem::{Problem, ProblemCode, Severity};
pub use query::{Find, Next};
pub use status::Status;
pub use view::{Branch, FileSummary, Found, Node, Tree};
pub use words::one_line;

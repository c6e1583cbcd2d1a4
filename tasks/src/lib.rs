//! Task lists: markdown checklists that people and agents keep current.
//!
//! A [`TaskList`] is read through a [`FileSource`], answers queries, and turns an [`Edit`] into new text
//! for its files. The caller does the reading and the writing.

mod add;
mod check;
mod checklist;
mod edit;
mod error;
mod field;
mod file;
mod identity;
mod import;
pub mod limits;
mod list;
mod load;
mod mark;
mod name;
mod problem;
mod progress;
mod query;
mod redraft;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod todos;
mod view;
mod words;

pub use add::Add;
pub use edit::{AnswerQuestion, Change, Edit, Line, Rewrite, SetField, SetMark, Tick, answer_lines};
pub use error::{Candidate, Error};
pub use field::Risk;
pub use import::{NewTask, TaskHome};
pub use jiff::civil::Date;
pub use list::{LoadError, TaskList};
pub use load::FileSource;
pub use mark::Mark;
pub use name::fold;
pub use problem::{Problem, ProblemCode, Severity};
pub use progress::{TaskProgress, TaskRow};
pub use query::{Find, Next};
pub use redraft::Redraft;
pub use status::Status;
pub use view::{Branch, FileSummary, Found, Node, Tree};
pub use words::one_line;

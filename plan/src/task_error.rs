//! The code, hint and details that each error of a task list is reported with.

use crate::{
    refusal::{Code, Refusal},
    tasks::Error,
};

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::NoItems
            | Error::NoTasks
            | Error::UnderAndAfter
            | Error::EmptyItem
            | Error::EmptyAnswer
            | Error::EmptyName(_)
            | Error::NoSuchStatus(_)
            | Error::BadQuery(_) => Code::InvalidInput.because(message),
            Error::NotOneLine(_) => Code::InvalidInput.because(message).hint("Give each item by itself."),
            Error::BadFieldName(_) => Code::InvalidInput
                .because(message)
                .hint("Use lower-case letters, digits, _ and -, such as `due`."),
            Error::TooLong { .. } | Error::TooMany { .. } => Code::TooLarge.because(message),
            Error::NoMatch { .. } => Code::NotFound
                .because(message)
                .hint("`planseat tasks tree` shows every task with its file:line."),
            Error::Ambiguous { candidates, .. } => {
                Code::TaskAmbiguous.because(message).with("candidates", candidates)
            }
            Error::NoSuchFile { files, .. } => {
                Code::NotFound.because(message).hint("Name one of `files`.").with("files", files)
            }
            Error::PlanTasksGone(_) => Code::NotFound.because(message),
            Error::QuestionChanged => Code::Conflict.because(message),
            Error::AlreadyAnswered { .. } => {
                Code::Conflict.because(message).hint("To change the answer, edit its `=` line.")
            }
            Error::InsideBlock(file) => Code::ValidationError
                .because(message)
                .hint(format!("Close the open block in {file}, or name another place.")),
            Error::ValueUnreadable(_) => Code::ValidationError
                .because(message)
                .hint("Close the open backtick or quote on that line first."),
            Error::NewProblems(problems) => Code::ValidationError.because(message).with("problems", problems),
        }
    }
}

//! Finds what is wrong with a list.

use std::collections::HashMap;

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use serde_json::json;

use crate::{
    Error, Mark, Problem, ProblemCode, Risk, Severity, TaskList, field,
    file::Kind,
    list::Item,
    words::{Role, Token},
};

impl Item<'_> {
    fn problem(self, at: usize, code: ProblemCode, subject: &str, message: String) -> Problem {
        Problem {
            file: self.file().name.clone(),
            line: self.entry().line,
            // A todo's key may stand on an earlier line.
            column: self.text().get(self.entry().span.start..at).unwrap_or_default().chars().count() + 1,
            severity: if code.is_error() { Severity::Error } else { Severity::Warning },
            code,
            message,
            subject: subject.into(),
        }
    }

    fn token_problem(self, token: &Token) -> Option<Problem> {
        let (text, value) = (self.text(), token.value(self.text()));
        if token.role == Role::Key {
            let first = self.list.keyed(&value).filter(|first| first.index != self.index)?;
            let message = format!("^{value} is already the key of {}", first.reference());
            return Some(self.problem(token.span.start, ProblemCode::RepeatedKey, &value, message));
        }
        let name = Some(token).filter(|token| token.role == Role::Field)?.name(text);
        let (code, message) = match name {
            "after" => return None,
            "due" if field::date(&value).is_err() => (ProblemCode::BadDate, field::date(&value).err()?),
            "est" if field::hours(&value).is_none() => {
                (ProblemCode::BadEstimate, format!("{value} is not an estimate such as 30m, 2h, 3d or 1w"))
            }
            "risk" if serde_json::from_value::<Risk>(json!(value)).is_err() => {
                (ProblemCode::BadRisk, format!("{value} is not low, medium or high"))
            }
            _ if self.fields_named(name).next()?.span != token.span => {
                (ProblemCode::RepeatedField, format!("{name} is given twice, and only the first counts"))
            }
            _ => return None,
        };
        Some(self.problem(token.value.start, code, &value, message))
    }

    fn mark_problem(self) -> Option<Problem> {
        let (at, code, message) = match self.entry().kind {
            Kind::UnknownMark(at) => {
                (at, ProblemCode::UnknownMark, "this is no task: a box holds a space or one of ~ - x / > ?")
            }
            Kind::Task(Mark::Todo | Mark::Doing, at) if self.parent()?.mark() == Some(Mark::Done) => {
                (at, ProblemCode::OpenSubtask, "this is not ticked, but the task above it is")
            }
            _ => return None,
        };
        Some(self.problem(at, code, "", message.into()))
    }
}

impl TaskList {
    /// In the order of files and lines.
    pub fn check(&self) -> Vec<Problem> {
        let components = self.components();
        let mut problems = Vec::new();
        for item in self.items() {
            problems.extend(item.mark_problem());
            problems.extend(item.tokens().iter().filter_map(|token| item.token_problem(token)));
            for (at, key) in item.after() {
                let (code, message) = match self.keyed(key) {
                    None => (ProblemCode::UnknownKey, format!("no task has the key ^{key}")),
                    Some(other) if components[start(item)] == components[finish(other)] => {
                        (ProblemCode::Cycle, format!("this waits for ^{key}, which cannot finish before it"))
                    }
                    Some(_) => continue,
                };
                problems.push(item.problem(at, code, key, message));
            }
        }
        for (index, code, message) in &self.failed_grafts {
            let item = self.item(*index);
            let Kind::Graft(path) = &item.entry().kind else { continue };
            problems.push(item.problem(path.start, *code, message, message.clone()));
        }
        let order: HashMap<&str, usize> = self.files.iter().map(|file| file.name.as_str()).zip(0..).collect();
        problems
            .sort_by_key(|problem| (order.get(problem.file.as_str()).copied(), problem.line, problem.column));
        problems
    }

    /// Numbers each item's start and finish, so that those which wait for each other share a number.
    fn components(&self) -> Vec<usize> {
        let mut waits: Vec<(usize, usize)> = Vec::new();
        for item in self.items() {
            waits.push((finish(item), start(item)));
            if let Some(parent) = item.parent() {
                waits.extend([(start(item), start(parent)), (finish(parent), finish(item))]);
            }
            waits.extend(item.after().filter_map(|(_, key)| Some((start(item), finish(self.keyed(key)?)))));
        }
        let mut components = vec![0; 2 * self.items().len()];
        for (number, members) in kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(waits)).iter().enumerate()
        {
            members.iter().for_each(|member| components[member.index()] = number);
        }
        components
    }

    /// Refuses a change that left errors besides those of `before`.
    pub(crate) fn check_no_worse(&self, before: Vec<Problem>) -> Result<(), Error> {
        let mut known: HashMap<(ProblemCode, String), usize> = HashMap::new();
        before
            .into_iter()
            .for_each(|problem| *known.entry((problem.code, problem.subject)).or_default() += 1);
        let mut added = self.check();
        added.retain(|problem| match known.get_mut(&(problem.code, problem.subject.clone())) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => problem.severity == Severity::Error,
        });
        if added.is_empty() { Ok(()) } else { Err(Error::NewProblems(added)) }
    }
}

fn start(item: Item<'_>) -> usize {
    2 * item.index
}

fn finish(item: Item<'_>) -> usize {
    2 * item.index + 1
}

//! `planseat tasks`

pub mod instructions;
mod print;
mod request;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use planseat_plan::{
    Code, Refusal,
    tasks::{Add, AnswerQuestion, Edit, Find, Mark, Next, SetField, SetMark, Severity, Tick},
};
use planseat_seat::{
    Home,
    tasks::{List, import},
};
use request::Answer;
pub use request::Request;

use serde_json::json;

use crate::{
    output,
    waiting::{self, Waiting},
};

/// Read and keep an approved plan's checklist, or any other; needs no seat
#[derive(Args)]
#[command(after_help = "\
A task is named by its number, by ^key, by file:line, or by words that match one task.

Example:
  planseat tasks next --who ada
  planseat tasks tick ^t1")]
pub struct TasksArgs {
    #[command(subcommand)]
    command: TasksCommand,
    /// The list, or a plan's file; by default the checklist of the approved plan here, or else the nearest TASKS.md
    #[arg(long = "in", value_name = "PATH", global = true)]
    list: Option<PathBuf>,
    /// The seat whose plan is meant, and which says whether a message waits; by default the one in this working tree [env: PLANSEAT_HANDLE]
    #[arg(long, value_name = "PATH", global = true)]
    handle: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

impl TasksArgs {
    pub fn needs_only_files(&self) -> bool {
        !matches!(self.command, TasksCommand::Import { .. })
    }
}

#[derive(Subcommand)]
enum TasksCommand {
    /// Show the progress of the list and of each file grafted into it
    #[command(after_help = "Example:\n  planseat tasks list --json")]
    List,
    /// Show every task under its headings
    #[command(after_help = "Example:\n  planseat tasks tree plans/api.md")]
    Tree {
        /// Only this grafted file
        file: Option<String>,
    },
    /// Show the work that is ready, in progress first
    #[command(after_help = "Example:\n  planseat tasks next --who ada --limit 3")]
    Next {
        /// Only this person's
        #[arg(long, value_name = "NAME")]
        who: Option<String>,
        /// At most this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Show the tasks that match every term
    #[command(after_help = "Example:\n  planseat tasks find is:open @ada '#backend' due:2027-02-01")]
    Find {
        /// Words, @who, #tag, ^key, is:STATE, due:DATE or another field:value
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Report problems as file:line:column; exit 1 if any is an error
    #[command(after_help = "Example:\n  planseat tasks check --strict")]
    Check {
        /// Fail on warnings too
        #[arg(long)]
        strict: bool,
    },
    /// Mark tasks done
    #[command(after_help = "Example:\n  planseat tasks tick ^t1 'write the worker'")]
    Tick {
        /// Each is ^key, file:line or words in quotes
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<String>,
        /// Mark them to do again
        #[arg(long)]
        reopen: bool,
    },
    /// Mark a task as doing
    #[command(after_help = "Example:\n  planseat tasks start 'write the worker'")]
    Start {
        /// ^key, file:line or words in quotes
        task: String,
    },
    /// Give a task any mark
    #[command(after_help = "Example:\n  planseat tasks mark ^t2 doing")]
    Mark {
        /// ^key, file:line or words in quotes
        task: String,
        /// todo, doing, done, dropped, later or question; or its sign
        #[arg(value_parser = |mark: &str| Mark::try_from(mark.to_owned()))]
        mark: Mark,
    },
    /// Add tasks or questions, by default at the end
    #[command(
        after_help = "Example:\n  planseat tasks add --under ^t2 'Retry on 503 est:1h' '? How often? @ada'"
    )]
    Add {
        /// One line each; start a question with "? "
        #[arg(required = true, value_name = "ITEM")]
        items: Vec<String>,
        /// Put them under this task or heading
        #[arg(long, value_name = "TASK")]
        under: Option<String>,
        /// Put them next to this task
        #[arg(long, value_name = "TASK", conflicts_with = "under")]
        after: Option<String>,
    },
    /// Settle a question with an `=` line
    #[command(after_help = "Example:\n  planseat tasks answer 'how often' 'Three times.'")]
    Answer {
        /// ^key, file:line or words in quotes
        question: String,
        /// The answer's text
        answer: String,
    },
    /// Set or remove a field
    #[command(after_help = "Example:\n  planseat tasks set ^t2 due 2027-02-01")]
    Set {
        /// ^key, file:line or words in quotes
        task: String,
        /// Such as after, due, est, risk or area; name:value works too
        field: String,
        /// Left out, the field is removed
        value: Option<String>,
    },
    /// Accept a plan's task draft and write it to the list, as its seat would
    #[command(after_help = "Example:\n  planseat tasks import r2wn")]
    Import {
        /// The plan's id, or a unique prefix of it
        #[arg(value_name = "ID")]
        artifact: String,
        #[command(flatten)]
        server: crate::args::ServerArg,
    },
}

pub async fn run(TasksArgs { command, list, handle, json }: TasksArgs) -> Result<(), Refusal> {
    if let Some(list) = list.as_deref().filter(|_| crate::preapproved::is_on()) {
        crate::preapproved::check_task_list(list)?;
    }
    let waiting = waiting::ask_meanwhile(handle.clone());
    let strict = matches!(command, TasksCommand::Check { strict: true });
    let request = match command {
        TasksCommand::Import { artifact, server } => {
            let home = Home::find()?;
            let channel = server.reach(&home).await?;
            let artifact = channel.plan_id(&home, &artifact).await?;
            let answer = Answer::Change(import(&channel, &artifact, list.as_deref()).await?);
            return show(&answer, json, waiting());
        }
        TasksCommand::List => Request::List,
        TasksCommand::Tree { file } => Request::Tree(file),
        TasksCommand::Next { who, limit } => Request::Next(Next { who, limit }),
        TasksCommand::Find { query } => Request::Find(Find { query: query.join(" ") }),
        TasksCommand::Check { .. } => Request::Check,
        TasksCommand::Tick { tasks, reopen } => Request::Edit(Edit::Tick(Tick { refs: tasks, reopen })),
        TasksCommand::Start { task } => Request::Edit(Edit::Mark(SetMark { task, mark: Mark::Doing })),
        TasksCommand::Mark { task, mark } => Request::Edit(Edit::Mark(SetMark { task, mark })),
        TasksCommand::Add { items, under, after } => Request::Edit(Edit::Add(Add { items, under, after })),
        TasksCommand::Answer { question, answer } => {
            Request::Edit(Edit::Answer(AnswerQuestion { question, answer }))
        }
        TasksCommand::Set { task, field, value } => {
            let (key, value) = match field.split_once(':').filter(|_| value.is_none()) {
                Some((key, value)) => (key.into(), Some(value.into())),
                None => (field, value),
            };
            Request::Edit(Edit::Set(SetField { task, key, value }))
        }
    };
    let answer = request.perform(List::find(list.as_deref(), handle.as_deref())?, !waiting::is_person())?;
    let faults = match &answer {
        Answer::Problems(problems) => {
            problems.iter().filter(|it| strict || it.severity == Severity::Error).count()
        }
        _ => 0,
    };
    // A failure's JSON must be all that standard error holds.
    show(&answer, json, waiting().filter(|_| !json || faults == 0))?;
    match faults {
        0 => Ok(()),
        count => Err(Code::ValidationError
            .because(format!("the list has {count} {}", if count == 1 { "problem" } else { "problems" }))
            .hint("Mend the lines that standard output names.")),
    }
}

fn show(answer: &Answer, json: bool, waiting: Option<Waiting>) -> Result<(), Refusal> {
    if !json {
        let last_line = waiting.map(|waiting| waiting.hint + "\n").unwrap_or_default();
        return output::bytes((print::text(answer) + &last_line).as_bytes());
    }
    let Some(waiting) = waiting else { return output::line(answer) };
    let mut result = json!(answer);
    let is_told = waiting.add_to(&mut result);
    output::line(&result)?;
    if !is_told {
        output::remark(&json!(waiting).to_string());
    }
    Ok(())
}

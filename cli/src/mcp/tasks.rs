//! The task tools. Each gives what its command prints with `--json`.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use clap::Args;
use planseat_plan::{
    Code, Refusal,
    tasks::{Add, Edit},
};
use planseat_seat::{file::off_thread, tasks::List};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::{Input, NoInput, Reply, Tool, ToolContext};
use crate::tasks::Request;

#[derive(Args)]
pub struct TaskFlags {
    /// The list for the task tools; by default the checklist of the approved plan here, or else the nearest TASKS.md
    #[arg(long = "in", value_name = "PATH")]
    list: Option<PathBuf>,
    /// How many tasks `add_items` may add, over all its calls
    #[arg(long, value_name = "N", default_value_t = 20)]
    max_new_items: usize,
}

#[derive(Deserialize, JsonSchema)]
struct ListFlag {
    /// A list or a plan's file, in place of the approved plan's checklist or TASKS.md.
    #[serde(rename = "in")]
    list: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Part {
    /// Only this grafted file.
    file: Option<String>,
}

/// One connection's use of the task tools.
struct Lists {
    flags: TaskFlags,
    added: Mutex<usize>,
}

impl Lists {
    fn perform(&self, list: Option<PathBuf>, request: &Request) -> Result<Value, Refusal> {
        let list = List::find(list.as_deref().or(self.flags.list.as_deref()), None)?;
        let Request::Edit(Edit::Add(Add { items, .. })) = request else {
            return Ok(json!(request.perform(list, true)?));
        };
        let (mut added, most) =
            (self.added.lock().unwrap_or_else(PoisonError::into_inner), self.flags.max_new_items);
        if items.len() > most - *added {
            return Err(Code::TooLarge
                .because(format!(
                    "this connection may add {most} items and has added {added}, so not {} more",
                    items.len()
                ))
                .hint("Add fewer, or ask the person to start the server with a higher --max-new-items."));
        }
        let answer = request.perform(list, true)?;
        *added += items.len();
        Ok(json!(answer))
    }

    fn tool<T: Input>(self: &Arc<Self>, name: &'static str, about: &str, request: fn(T) -> Request) -> Tool {
        let lists = self.clone();
        Tool::with_flags(name, about, move |ListFlag { list }, input, context: ToolContext| {
            let lists = lists.clone();
            async move {
                let work = off_thread(move || lists.perform(list, &request(input)));
                let (result, waiting) = tokio::join!(work, context.seats.waiting());
                let mut result = result??;
                let untold = waiting.filter(|waiting| !waiting.add_to(&mut result));
                Ok::<_, Refusal>(
                    untold.into_iter().fold(Reply::from(result), |reply, it| reply.then(json!(it))),
                )
            }
        })
    }
}

pub fn tools(flags: TaskFlags) -> Vec<Tool> {
    let adding = format!("Add tasks or questions, at most {} over this connection.", flags.max_new_items);
    let lists = Arc::new(Lists { flags, added: Mutex::default() });
    let reads = [
        lists.tool(
            "list_plans",
            "The progress of the task list and of each file grafted into it.",
            |NoInput {}| Request::List,
        ),
        lists.tool("show_tree", "Every task under its headings, with notes and answers.", |Part { file }| {
            Request::Tree(file)
        }),
        lists.tool("next_items", "The tasks that are ready, in progress first.", Request::Next),
        lists.tool("find_items", "The tasks that match a query.", Request::Find),
        lists.tool("check_plans", "Every problem in the task list, with its place and code.", |NoInput {}| {
            Request::Check
        }),
    ];
    let writes = [
        lists.tool("tick_items", "Mark tasks done, and learn which stopped waiting.", |tick| {
            Request::Edit(Edit::Tick(tick))
        }),
        lists.tool("mark_item", "Give a task any mark, such as doing when you start it.", |mark| {
            Request::Edit(Edit::Mark(mark))
        }),
        lists.tool("add_items", &adding, |add| Request::Edit(Edit::Add(add))),
        lists.tool(
            "answer_question",
            "Record a person's answer to a question. Never answer your own.",
            |answer| Request::Edit(Edit::Answer(answer)),
        ),
        lists.tool("set_field", "Set or remove a task's name:value field.", |set| {
            Request::Edit(Edit::Set(set))
        }),
    ];
    reads.into_iter().map(Tool::read_only).chain(writes).collect()
}

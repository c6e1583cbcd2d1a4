//! Picking tasks: what is ready, and what matches a query.

use jiff::{ToSpan, civil::Date};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, Found, Mark, Status, TaskList, field, list::Item, name::fold, words::Role};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Next {
    /// Only this person's.
    pub who: Option<String>,
    /// At most this many.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Find {
    /// Terms that must all hold: words, @who, #tag, ^key, is:ready|waiting|open|ask|late|done, due:DATE (by then), risk:high.
    pub query: String,
}

type Test = Box<dyn Fn(Item<'_>) -> bool>;

const STATES: &str = "todo, doing, done, dropped, later, ask, answered, open, ready, waiting, late";

impl TaskList {
    /// In progress first, then the steps of what is in progress, then by due date. What is optional comes last.
    pub fn next(&self, Next { who, limit }: &Next) -> Vec<Found> {
        let theirs = who.as_deref().map(|who| person(who.trim_start_matches('@')));
        let mut ready: Vec<Item<'_>> = self
            .tasks()
            .filter(|task| task.is_ready() && theirs.as_ref().is_none_or(|test| test(*task)))
            .collect();
        ready.sort_by_cached_key(|task| {
            let doing = |item: Item<'_>| item.mark() == Some(Mark::Doing);
            (
                !doing(*task),
                !task.ancestors().any(doing),
                task.entry().optional,
                task.due().unwrap_or(Date::MAX),
            )
        });
        ready.into_iter().take(limit.unwrap_or(usize::MAX)).map(Item::found).collect()
    }

    pub fn find(&self, Find { query }: &Find, today: Date) -> Result<Vec<Found>, Error> {
        let tests = (query.split_whitespace().map(|word| term(word, today)).collect::<Result<Vec<_>, _>>())
            .map_err(Error::BadQuery)?;
        Ok(self.tasks().filter(|task| tests.iter().all(|test| test(*task))).map(Item::found).collect())
    }
}

fn person(who: &str) -> Test {
    let who = fold(who);
    Box::new(move |task| task.people().any(|person| fold(person) == who))
}

fn term(word: &str, today: Date) -> Result<Test, String> {
    let folded = fold(word);
    let sign = word.split_at_checked(1).filter(|(_, rest)| !rest.is_empty());
    Ok(match (sign, folded.split_once(':')) {
        (Some(("@", who)), _) => person(who),
        (Some(("^", key)), _) => {
            let key = key.to_owned();
            Box::new(move |task| task.all(Role::Key).any(|own| own == key))
        }
        (Some(("#", tag)), _) if tag.parse::<u64>().is_err() => {
            let tag = fold(tag);
            Box::new(move |task| task.tags().any(|own| fold(own) == tag))
        }
        (_, Some(("is", wanted))) => state(wanted, today)?,
        (_, Some(("due", wanted))) => due(wanted, today)?,
        _ => Box::new(move |task| {
            let in_field = folded.split_once(':').is_some_and(|(name, wanted)| {
                let values = task.fields_named(name).map(|token| fold(&token.value(task.text())));
                values.into_iter().any(|value| value.split([',', ' ']).any(|part| part == wanted))
            });
            in_field || fold(&task.label()).contains(&folded)
        }),
    })
}

fn state(wanted: &str, today: Date) -> Result<Test, String> {
    let status = match wanted {
        "open" => return Ok(Box::new(|task| task.is_open())),
        "ready" => return Ok(Box::new(|task| task.is_ready())),
        "waiting" | "blocked" => return Ok(Box::new(|task| task.is_waiting())),
        "late" | "overdue" => return Ok(Box::new(move |task| task.is_late(today))),
        "ask" => Status::Question,
        _ => serde_json::from_value(wanted.into())
            .map_err(|_| format!("is:{wanted} is unknown; use {STATES}"))?,
    };
    Ok(Box::new(move |task| task.counts_as() == Some(status)))
}

fn due(wanted: &str, today: Date) -> Result<Test, String> {
    let day = wanted.trim_start_matches(['<', '>', '=']);
    let signs = match &wanted[..wanted.len() - day.len()] {
        "" => "<=".to_owned(),
        signs => signs.to_owned(),
    };
    let day = match day {
        "any" => return Ok(Box::new(|task| task.due().is_some())),
        "none" => return Ok(Box::new(|task| task.due().is_none())),
        "late" | "overdue" => return state(day, today),
        "today" => today,
        "tomorrow" => today.saturating_add(1.day()),
        "week" => today.saturating_add(7.days()),
        _ => field::date(day)?,
    };
    Ok(Box::new(move |task| {
        task.due().is_some_and(|due| signs.contains(['<', '=', '>'][(due.cmp(&day) as i8 + 1) as usize]))
    }))
}

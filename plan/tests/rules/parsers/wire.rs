//! Frames, one a line, reach a plan that has something of every kind in it. A line that starts with
//! a space is the agent's. The table checks that a refusal changes nothing, and that the log replays.

use planseat_plan::{
    Audience, Command, limits,
    text::Range,
    wire::{Inbound, Outbound, Records},
};
use serde_json::json;

use crate::table::{AGENT, PERSON, Table, actor};

fn table() -> Table {
    let mut table = Table::new("# Plan 😎\n\nUse Redis.\n\n## Risks\n\nNone yet.\n\n```\ncode\n```\n");
    table.call("suggest", json!({ "edits": [{ "quote": "Redis", "text": "NATS" }], "id": "s" })).unwrap();
    table.report_run("r", "working").unwrap();
    table.apply("None", "Two");
    table.ask("q", "Plan");
    table
}

/// What a client with the text `seen` has after it hears a message.
fn follow(seen: String, message: &Outbound) -> String {
    match serde_json::from_str(&serde_json::to_string(message).unwrap()).unwrap() {
        Outbound::Welcome { content: Some(content), .. } => content,
        Outbound::Op { op, .. } => {
            assert_eq!(op.base_len(), seen.chars().count());
            op.applied_to(&seen)
        }
        _ => seen,
    }
}

fn check_ranges(table: &Table) {
    let Records { suggestions, requests, comments, locks, runs, authorship, .. } = table.records();
    let ranges = (suggestions.unwrap().into_iter().map(|suggestion| suggestion.range))
        .chain(requests.unwrap().into_iter().filter_map(|request| request.range))
        .chain(comments.unwrap().into_iter().filter_map(|comment| comment.range))
        .chain(locks.unwrap().into_iter().map(|lock| lock.range))
        .chain(runs.unwrap().into_iter().flat_map(|run| run.ranges));
    ranges.for_each(|range: Range| range.check_within(table.len()).unwrap());
    assert_eq!(authorship.unwrap().iter().map(|stretch| stretch.0).sum::<usize>(), table.len());
}

pub fn check(input: &[u8]) {
    let frames: Vec<(&str, Inbound)> = (input.split(|byte| *byte == b'\n'))
        .filter(|line| limits::check_json(line).is_ok())
        .filter_map(|line| {
            Some((if line.starts_with(b" ") { AGENT } else { PERSON }, serde_json::from_slice(line).ok()?))
        })
        .collect();
    if frames.is_empty() {
        return;
    }
    let mut table = table();
    let mut seen = table.text();
    for (sender, frame) in frames {
        let command = match frame {
            Inbound::Op { revision, op, .. } => Command::Op { revision, op },
            Inbound::Signal { signal, .. } => match Command::from_signal(signal, actor(sender).kind) {
                Ok(command) => command,
                Err(_) => continue,
            },
            Inbound::Call { call, .. } => Command::Call(call),
            Inbound::Join(mut join) if *join.client.0 != *PERSON => {
                let edits = table.log.iter().flat_map(|entry| entry.edits());
                edits.for_each(|edit| table.plan.history().remember(edit.clone()));
                join.content = Some(true);
                let welcome = table.plan.welcome(&actor(sender), &join).unwrap();
                assert_eq!(welcome.iter().fold(String::new(), follow), table.text());
                continue;
            }
            _ => continue,
        };
        let logged = table.log.len();
        let _ = table.execute(sender, &command);
        let notices = table.log[logged..].iter().flat_map(|entry| table.plan.announce(entry));
        // People get an operation's second copy, with their own records.
        let heard = notices.filter(|notice| notice.audience != Audience::Agents);
        seen = heard.fold(seen, |seen, notice| follow(seen, &notice.message));
        assert_eq!(seen, table.text());
        check_ranges(&table);
    }
}

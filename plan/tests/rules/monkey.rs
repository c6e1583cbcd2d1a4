//! People and agents do everything at once, late and at random. `PLANSEAT_SEEDS` sets how often.
//!
//! The table checks that no refusal changes the plan and that the log replays to the same state.

use planseat_plan::{
    Revision,
    text::{self, Op, Range},
    wire::{Records, SuggestionState},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::table::{PERSON, Table};

const DRAFT: &str = "# Plan 😎\n\n## One\n\nUse Redis and retry\nevery minute.\n\n- first\n- 第二\n\n## Two\n\n```\ncode ~> 5\n```\n\nEnd.";
const WORDS: [&str; 12] =
    ["", "queue", " ", "\n", "\n\n", "## New\n", "🐈", "中文", "- item\n", "two words", "~", "`"];
const STEPS: usize = 60;

struct Monkey {
    table: Table,
    random: StdRng,
    /// The text at each revision, built only from the operations that clients were sent.
    texts: Vec<String>,
    /// Ids that were open at some time.
    suggestions: Vec<Value>,
}

impl Monkey {
    /// A recent revision, as a client that lags would know it.
    fn seen(&mut self) -> (Revision, String) {
        let index = (self.texts.len() - 1).saturating_sub(self.random.random_range(0..4));
        (Revision(index as u64), self.texts[index].clone())
    }

    fn range(&mut self, text: &str) -> Range {
        let len = text.chars().count();
        let from = self.random.random_range(0..=len);
        Range::new(from, len.min(from + self.random.random_range(0..12)))
    }

    fn word(&mut self) -> &'static str {
        WORDS.choose(&mut self.random).unwrap()
    }

    fn op(&mut self, text: &str) -> Op {
        let change = text::Replacement::new(self.range(text), self.word());
        Op::replacing(text.chars().count(), [&change])
    }

    fn rewritten(&mut self, text: &str) -> String {
        let mut lines: Vec<&str> = text.split('\n').collect();
        if self.random.random_bool(0.3) {
            let moved = lines.remove(self.random.random_range(0..lines.len()));
            lines.insert(self.random.random_range(0..=lines.len()), moved);
        }
        (0..self.random.random_range(0..4))
            .fold(lines.join("\n"), |text: String, _| self.op(&text).applied_to(&text))
    }

    fn any(&mut self, records: &Value, kind: &str, field: &str) -> Value {
        records[kind]
            .as_array()
            .unwrap()
            .choose(&mut self.random)
            .map_or(json!("none"), |record| record[field].clone())
    }

    /// A refusal is as good an outcome as any.
    fn step(&mut self, id: usize) {
        let records = json!(self.table.records());
        let ((revision, seen), now) = (self.seen(), self.table.text());
        let (range, word, document) = (self.range(&now), self.word(), self.rewritten(&seen));
        let quote: String = now.chars().skip(range.from).take(range.len()).collect();
        let edits = json!([{ "quote": quote, "text": word, "occurrence": 1 }]);
        let [suggestion, request, run, lock] =
            [("suggestions", "id"), ("requests", "id"), ("runs", "run"), ("locks", "id")]
                .map(|(kind, field)| self.any(&records, kind, field));
        let (typed, stale_range, either) = (self.op(&seen), self.range(&seen), self.random.random_bool(0.5));
        let version = format!("v{}", self.random.random_range(1..4));
        let locked = self.locked_lines();
        self.suggestions.push(suggestion.clone());
        let earlier = self.suggestions.choose(&mut self.random).cloned();
        let table = &mut self.table;
        let choice = self.random.random_range(0..30);
        let _ = match choice {
            0 => table.call(
                "suggest",
                json!({ "revision": revision, "range": stale_range, "text": word, "rebase": true }),
            ),
            1 => table.call("suggest", json!({ "revision": revision, "document": document, "rebase": true })),
            2 => table.call("apply", json!({ "revision": revision, "text": document, "rebase": true })),
            3 | 4 => table.call(if either { "apply" } else { "suggest" }, json!({ "edits": edits })),
            5 => {
                table.call("respond", json!([{ "request": request, "text": "Done", "replace": word }, null]))
            }
            6 => table.call(
                "suggest",
                if either {
                    json!({ "withdraw": suggestion })
                } else {
                    json!({ "revises": suggestion, "text": word })
                },
            ),
            7 => {
                let clean = table.call_as(PERSON, json!({ "show": null })).unwrap()["content"].take();
                let text = self.rewritten(clean.as_str().unwrap());
                self.table.call_as("Seatless", json!({ "capture": { "text": text, "parent": either.then_some("current"), "splice": false } }))
            }
            8 => table.report_run(&format!("r{}", id % 3), if either { "working" } else { "done" }),
            9 => Ok(table.next()),
            10..=14 => table.execute(PERSON, &planseat_plan::Command::Op { revision, op: typed }),
            15 | 16 => table.signal(
                if either { "suggestion.accept" } else { "suggestion.reject" },
                json!({ "id": suggestion }),
            ),
            17 | 18 => table.signal("run.undo", json!({ "run": run, "with_later": either })),
            19 => table.signal("run.stop", json!({ "run": run })),
            20 => table.signal(
                "ask.request",
                json!({ "id": id, "intent": "edit", "range": range, "text": "Change" }),
            ),
            21 => table.signal(
                if either { "lock.add" } else { "lock.remove" },
                json!({ "id": if either { json!(id) } else { lock }, "range": range }),
            ),
            22 => table.signal("comment.add", json!({ "id": id, "range": range, "text": "Why?" })),
            23 => table.signal("review.submit", json!({})),
            24 => table.signal("version.restore", json!({ "version": version })),
            25 => table.signal("run.redo", json!({ "run": run })),
            26 => table.signal("suggestion.reopen", json!({ "id": earlier })),
            27 => table.signal("suggestion.accept", json!({ "id": earlier, "force": true })),
            28 => table.call(
                "apply",
                json!({ "edits": [{ "quote": quote, "text": format!("{quote}\n\n{word}") }] }),
            ),
            _ => table.call_as(PERSON, json!({ "changes": { "from": format!("r{revision}") } })),
        };
        if choice <= 7 || choice == 28 {
            let accepted = self.table.call("export", json!({ "pending": "reject" })).unwrap()["text"].take();
            assert!(
                locked.iter().all(|lines| accepted.as_str().unwrap().contains(lines)),
                "an agent changed {locked:?} in {now:?}, giving {:?}",
                self.table.text()
            );
        }
    }

    fn locked_lines(&mut self) -> Vec<String> {
        let locks = self.table.call_as(PERSON, json!("feedback")).unwrap()["locks"].take();
        let shown = self.table.call_as(PERSON, json!({ "show": null })).unwrap()["content"].take();
        let lines: Vec<&str> = shown.as_str().unwrap().split('\n').collect();
        let held = |lock: &Value| {
            let [first, last] = [0, 1].map(|end| lock["lines"][end].as_u64().unwrap() as usize);
            lines[first - 1..last].join("\n").trim().to_owned()
        };
        locks.as_array().unwrap().iter().map(held).collect()
    }

    fn check(&mut self) {
        for edit in self.table.log.iter().flat_map(|entry| entry.edits()).skip(self.texts.len() - 1) {
            self.texts.push(edit.op.applied_to(self.texts.last().unwrap()));
        }
        assert_eq!(self.texts.last().unwrap(), &self.table.text());
        let Records { suggestions, authorship, .. } = self.table.records();
        assert_eq!(authorship.unwrap().iter().map(|stretch| stretch.0).sum::<usize>(), self.table.len());
        for pending in suggestions.unwrap().iter().filter(|open| open.state == SuggestionState::Pending) {
            let mark = text::slice(self.table.plan.document().text(), pending.range);
            assert!(
                mark.starts_with('{') && mark.ends_with(&format!("}}{{>>id:{} by:Otto<<}}", pending.id)),
                "{mark}"
            );
        }
    }

    /// The clean text and its outline are updated from change to change. A plan that was just loaded makes them afresh.
    fn check_clean_text(&mut self) {
        let views = |table: &mut Table| {
            let section = json!({ "read": { "section": "Two" } });
            let title = table.plan.summary(&[]).title;
            let calls = [json!({ "show": "current" }), section];
            (title, calls.map(|call| table.call_as(PERSON, call).map_err(|it| it.code)))
        };
        let updated = views(&mut self.table);
        let loaded = serde_json::from_str(&serde_json::to_string(&self.table.plan).unwrap()).unwrap();
        let kept = std::mem::replace(&mut self.table.plan, loaded);
        assert_eq!(updated, views(&mut self.table));
        self.table.plan = kept;
    }

    fn finish(mut self) {
        self.table.settle_all("reject");
        assert!(!self.table.text().contains("{>>id:"), "markup leaked into {:?}", self.table.text());
        for version in self.table.records().versions.unwrap() {
            let shown = self.table.call_as(PERSON, json!({ "show": version.number.to_string() })).unwrap();
            assert_eq!(text::digest(shown["content"].as_str().unwrap()), version.hash);
        }
    }
}

/// Names the seed of a failure.
struct Seed(u64);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {} failed", self.0);
        }
    }
}

#[test]
fn whatever_everyone_does_the_plan_stays_whole() {
    for seed in (0..std::env::var("PLANSEAT_SEEDS").map_or(40, |seeds| seeds.parse().unwrap())).map(Seed) {
        let mut monkey = Monkey {
            table: Table::new(DRAFT),
            random: StdRng::seed_from_u64(seed.0),
            texts: vec![DRAFT.into()],
            suggestions: Vec::new(),
        };
        monkey.table.execute("Seatless", &planseat_plan::Command::Arrive).unwrap();
        for id in 0..STEPS {
            monkey.step(id);
            monkey.check();
            if id % 4 == 0 {
                monkey.check_clean_text();
            }
        }
        monkey.finish();
    }
}

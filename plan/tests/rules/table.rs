//! A plan with a person and an agent at it, a clock that the test moves, and its log.

use planseat_plan::{
    Absences, ActorId, Caller, ClientId, Code, Command, CommandError, Plan, Refusal, Revision, Time,
    event::Entry,
    input,
    text::{Op, Range, Replacement},
    wire::{Actor, ActorKind, CallResult, Draft, Outbound, Records, Source},
};
use serde_json::{Value, json};

pub type Outcome = Result<Value, Refusal>;

pub struct Table {
    pub plan: Plan,
    pub log: Vec<Entry>,
    pub now: Time,
    /// The agents whose seats are connected.
    pub present: Vec<ActorId>,
    pub absences: Absences,
    seq: u64,
}

pub const PERSON: &str = "person";
pub const AGENT: &str = "Otto";

pub fn actor(name: &str) -> Actor {
    let kind = if name == PERSON { ActorKind::Person } else { ActorKind::Agent };
    // "Claude/b" is another agent called Claude.
    Actor::new(ActorId(name.into()), kind, name.split('/').next().unwrap().into())
}

#[track_caller]
pub fn refused(outcome: Outcome, code: Code) -> Refusal {
    let refusal = outcome.unwrap_err();
    assert_eq!(refusal.code, code, "{refusal}");
    refusal
}

impl Table {
    pub fn new(text: &str) -> Self {
        let now = Time(1_000_000);
        let (plan, first) =
            Plan::create(Draft { text: text.into(), source: Source::default() }, now).unwrap();
        let absences = Absences { watched_since: now, ..Absences::default() };
        let mut table = Self { plan, log: vec![first], now, present: Vec::new(), absences, seq: 0 };
        table.execute(PERSON, &Command::Arrive).unwrap();
        table.sit(AGENT);
        table
    }

    /// Gives the role that it got.
    pub fn sit(&mut self, agent: &str) -> Value {
        self.execute(agent, &Command::Arrive).unwrap();
        self.present.push(actor(agent).id);
        self.call_as(agent, json!({ "sit": { "command": "", "declared": {} } })).unwrap()["role"].take()
    }

    /// Memory keeps no history between commands, so every look back goes through the log. Checks
    /// that a refusal changes nothing.
    pub fn execute(&mut self, name: &str, command: &Command) -> Outcome {
        self.seq += 1;
        let frame = Some((ClientId(name.into()), self.seq));
        let caller = Caller {
            actor: actor(name),
            frame,
            now: self.now,
            present: self.present.as_slice().into(),
            absences: self.absences.clone().into(),
        };
        *self.plan.history() = Default::default();
        let before = self.plan.clone();
        loop {
            match self.plan.execute(&caller, command) {
                Ok(executed) => {
                    self.log.extend(executed.entry);
                    return Ok(executed.result.map(CallResult::into_json).unwrap_or_default());
                }
                Err(CommandError::Refused(refusal)) => {
                    assert!(self.plan == before, "{refusal} changed the plan");
                    return Err(refusal);
                }
                Err(CommandError::NeedsSnapshot(position)) => {
                    assert!(
                        self.plan.history().remember_snapshot(position, &self.log[position as usize - 1])
                    );
                }
                Err(CommandError::NeedsHistory(spans)) => {
                    let edits = self.log.iter().flat_map(Entry::edits);
                    let found: Vec<_> =
                        edits.filter(|edit| spans.iter().any(|span| span.contains(&edit.revision))).collect();
                    assert!(!found.is_empty(), "the log lacks {spans:?}");
                    found.into_iter().for_each(|edit| self.plan.history().remember(edit.clone()));
                }
            }
        }
    }

    pub fn call_as(&mut self, name: &str, call: Value) -> Outcome {
        self.execute(name, &Command::Call(input::strict(call)?))
    }

    pub fn call(&mut self, verb: &str, input: Value) -> Outcome {
        self.call_as(AGENT, json!({ verb: input }))
    }

    pub fn signal_as(&mut self, name: &str, kind: &str, payload: Value) -> Outcome {
        let signal = input::lenient(json!({ "kind": kind, "payload": payload }))?;
        self.execute(name, &Command::from_signal(signal, actor(name).kind)?)
    }

    pub fn signal(&mut self, kind: &str, payload: Value) -> Outcome {
        self.signal_as(PERSON, kind, payload)
    }

    pub fn text(&self) -> String {
        self.plan.document().text().to_string()
    }

    pub fn revision(&self) -> Revision {
        self.plan.revision()
    }

    pub fn len(&self) -> usize {
        self.plan.document().text().len_chars()
    }

    #[track_caller]
    pub fn range_of(&self, part: &str) -> Range {
        let text = self.text();
        Range::sized(text[..text.find(part).unwrap()].chars().count(), part.chars().count())
    }

    pub fn op(&self, range: Range, text: &str) -> Command {
        Command::Op {
            revision: self.revision(),
            op: Op::replacing(self.len(), [&Replacement::new(range, text)]),
        }
    }

    /// The person edits.
    #[track_caller]
    pub fn edit(&mut self, range: Range, text: &str) {
        self.execute(PERSON, &self.op(range, text)).unwrap();
    }

    #[track_caller]
    pub fn replace(&mut self, old: &str, new: &str) {
        self.edit(self.range_of(old), new);
    }

    #[track_caller]
    pub fn type_after(&mut self, anchor: &str, text: &str) {
        self.edit(Range::at(self.range_of(anchor).to), text);
    }

    /// The agent makes one quoted edit with `suggest` or `apply`.
    pub fn write(&mut self, verb: &str, quote: &str, text: &str) -> Outcome {
        self.call(verb, json!({ "edits": [{ "quote": quote, "text": text }] }))
    }

    /// Gives the suggestion's id.
    #[track_caller]
    pub fn suggest(&mut self, quote: &str, text: &str) -> Value {
        self.write("suggest", quote, text).unwrap()["ids"][0].take()
    }

    /// Gives the run's label.
    #[track_caller]
    pub fn apply(&mut self, quote: &str, text: &str) -> Value {
        self.write("apply", quote, text).unwrap()["run"].take()
    }

    pub fn report_run(&mut self, run: &str, state: &str) -> Outcome {
        self.signal_as(AGENT, "run.status", json!({ "run": run, "state": state }))
    }

    /// Accepts or rejects every open suggestion.
    #[track_caller]
    pub fn settle_all(&mut self, verdict: &str) {
        let ids: Vec<String> = self.records().suggestions.unwrap().into_iter().map(|open| open.id).collect();
        self.signal(&format!("suggestion.{verdict}"), json!({ "ids": ids })).unwrap();
    }

    #[track_caller]
    pub fn ask(&mut self, id: &str, quote: &str) {
        let ask = json!({ "id": id, "intent": "edit", "range": self.range_of(quote), "quote": quote, "text": "Change this" });
        self.signal("ask.request", ask).unwrap();
    }

    #[track_caller]
    pub fn assign(&mut self, id: &str) {
        self.signal("agent.request", json!({ "id": id, "text": "Do this" })).unwrap();
    }

    /// What `signals` would print for an agent, which then has it. Null if nothing waits.
    #[track_caller]
    pub fn next_for(&mut self, agent: &str) -> Value {
        let mut waiting = self.call_as(agent, json!("next")).unwrap();
        let kind = if waiting.get("role").is_some() { "role" } else { "signal" };
        let Some(found) = waiting.get_mut(kind) else { return Value::Null };
        self.call_as(agent, json!({ "printed": found[1] })).unwrap();
        found[0].take()
    }

    pub fn next(&mut self) -> Value {
        self.next_for(AGENT)
    }

    /// What a page gets on joining.
    pub fn records(&self) -> Records {
        match self.plan.join_records(ActorKind::Person) {
            Outbound::Records { records, .. } => *records,
            other => panic!("{other:?} holds no records"),
        }
    }

    pub fn approve(&mut self) -> Outcome {
        self.signal("plan.approved", json!({ "revision": self.revision() }))
    }
}

/// Every test also checks that its log, and a checkpoint, give back its state.
impl Drop for Table {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        let stored = |entry| serde_json::from_str(&serde_json::to_string(entry).unwrap()).unwrap();
        let mut replayed = Plan::default();
        self.log.iter().map(stored).for_each(|entry| replayed.replay(&entry));
        assert!(replayed == self.plan, "replaying the log gives another state");
        let checkpoint: Plan = serde_json::from_str(&serde_json::to_string(&self.plan).unwrap()).unwrap();
        assert!(checkpoint == self.plan, "a checkpoint gives another state");
    }
}

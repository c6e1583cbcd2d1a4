//! A table with several agents at it.

use std::time::Duration;

use planseat_plan::{
    Command,
    wire::{AgentRecord, OrderRecord, Role},
};
use serde_json::{Value, json};

use crate::table::{Outcome, PERSON, Table, actor};

impl Table {
    /// Otto is the primary, and these are its helpers.
    pub fn with_helpers(helpers: &[&str]) -> Self {
        let mut table = Self::new("# Queue\n\nUse Redis.\n\n## Risks\n\nNone.\n");
        for helper in helpers {
            table.sit(helper);
            table.set_role(helper, "helper");
        }
        table
    }

    #[track_caller]
    pub fn set_role(&mut self, agent: &str, role: &str) {
        self.signal("roster.set", json!({ "actor": agent, "role": role })).unwrap();
    }

    #[track_caller]
    pub fn agent(&self, name: &str) -> AgentRecord {
        self.records().agents.unwrap().into_iter().find(|agent| *agent.actor.0 == *name).unwrap()
    }

    pub fn primary(&self) -> Option<String> {
        let agents = self.records().agents.unwrap();
        agents.iter().find(|agent| agent.role == Role::Primary).map(|agent| agent.actor.to_string())
    }

    /// Its seat's connection ends.
    pub fn leave(&mut self, agent: &str) {
        self.present.retain(|present| *present != actor(agent).id);
        self.absences.left_at.insert(actor(agent).id, self.now);
    }

    /// Moves the clock, and ticks as a room would: only when the plan has asked for it.
    pub fn pass_seconds(&mut self, seconds: u64) {
        self.now = self.now.plus(Duration::from_secs(seconds));
        if self.plan.next_due().is_some_and(|due| due <= self.now) {
            self.execute(PERSON, &Command::Tick).unwrap();
        }
    }

    pub fn answer_as(&mut self, agent: &str, request: &str, outcome: &str) -> Outcome {
        let response = json!({ "request": request, "text": format!("From {agent}"), "outcome": outcome });
        self.call_as(agent, json!({ "respond": [response, null] }))
    }

    pub fn orders(&self) -> Vec<OrderRecord> {
        self.records().orders.unwrap()
    }

    /// Sends the order `oN`, counting from 1, and gives its account.
    #[track_caller]
    pub fn order(&mut self, text: &str) -> String {
        let number = self.orders().len() + 1;
        self.signal("order.send", json!({ "id": format!("o{number}"), "text": text })).unwrap();
        self.account(number)
    }

    pub fn account(&self, order: usize) -> String {
        self.orders()[order - 1].account.join(" ")
    }

    /// The text of every request that waits for an agent, which then has them.
    pub fn texts_for(&mut self, agent: &str) -> Vec<String> {
        let lines = std::iter::repeat_with(|| self.next_for(agent)).take_while(|line| *line != Value::Null);
        lines.filter_map(|line| line["payload"]["text"].as_str().map(String::from)).collect()
    }
}

//! `tests/stores/events.json` holds the JSON of every stored variant. Add to it; never change what is there.

use std::{collections::BTreeSet, fs};

use planseat_plan::{event, tasks, text, wire};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{assert_holds, stores};

/// The error for an unknown variant lists those that there are. A struct or a tagged enum gives none.
pub fn variants<T: DeserializeOwned>() -> BTreeSet<String> {
    let error = T::deserialize(json!("")).map(drop).unwrap_err().to_string();
    error.split('`').skip(3).step_by(2).map(String::from).collect()
}

fn assert_pinned<T: Serialize + DeserializeOwned>(all: &Value) {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    let samples = all[name].as_array().unwrap_or_else(|| panic!("events.json has no {name}"));
    for sample in samples {
        let read = T::deserialize(sample).unwrap_or_else(|error| panic!("{name} {sample}: {error}"));
        assert_holds(&json!(read), sample, name);
    }
    for variant in variants::<T>() {
        let is_sample = |sample: &Value| *sample == *variant || sample.get(&variant).is_some();
        assert!(samples.iter().any(is_sample), "add {name}'s `{variant}` to tests/stores/events.json");
    }
}

#[test]
fn every_stored_variant_keeps_its_json() {
    let all: Value = serde_json::from_slice(&fs::read(stores().join("events.json")).unwrap()).unwrap();
    let checks = [
        assert_pinned::<event::Entry>,
        assert_pinned::<event::Event>,
        assert_pinned::<event::OriginEvent>,
        assert_pinned::<event::DocumentEvent>,
        assert_pinned::<event::AnchorKey>,
        assert_pinned::<event::Cause>,
        assert_pinned::<event::RunChange>,
        assert_pinned::<event::ThreadEvent>,
        assert_pinned::<event::Content>,
        assert_pinned::<event::Notification>,
        assert_pinned::<event::DeliveryChange>,
        assert_pinned::<event::RosterEvent>,
        assert_pinned::<event::AgentChange>,
        assert_pinned::<event::OrderEvent>,
        assert_pinned::<event::OrderChange>,
        assert_pinned::<event::ApprovalEvent>,
        assert_pinned::<event::BoardEvent>,
        assert_pinned::<event::FileEvent>,
        assert_pinned::<wire::PartState>,
        assert_pinned::<wire::ActorKind>,
        assert_pinned::<wire::Role>,
        assert_pinned::<wire::RequestKind>,
        assert_pinned::<wire::Outcome>,
        assert_pinned::<wire::CommentState>,
        assert_pinned::<wire::SuggestionState>,
        assert_pinned::<wire::RunState>,
        assert_pinned::<wire::VersionCause>,
        assert_pinned::<wire::Verdict>,
        assert_pinned::<wire::WorkMode>,
        assert_pinned::<tasks::Risk>,
        assert_pinned::<tasks::Status>,
        assert_pinned::<text::Format>,
    ];
    checks.iter().for_each(|check| check(&all));
}

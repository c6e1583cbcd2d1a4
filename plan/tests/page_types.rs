//! Keeps the page's message types, limits and access rules equal to the Rust ones.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{any::TypeId, collections::BTreeMap, collections::HashSet, fmt::Display, path::Path};

use planseat_plan::{
    Command, input,
    limits::{PLAN_BYTES, TITLE_CHARS, TITLE_WITHIN_CHARS},
    text::markdown::HTML_TAGS,
    wire::{
        Access, ActorKind, Changes, CodeAnswer, Completion, Inbound, Outbound, PersonSignal, PlanList, Share,
        Sharing, SignedIn,
    },
};
use serde_json::{Value, json};
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    seen: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && self.seen.insert(TypeId::of::<T>()) {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.by_name.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}

fn constant(doc: &str, name: &str, value: impl Display) -> String {
    format!("/** {doc} */\nexport const {name} = {value};\n")
}

fn access_levels() -> Vec<Access> {
    let names = Access::inline(&Config::new()).replace('|', ",");
    let mut levels: Vec<Access> = serde_json::from_str(&format!("[{names}]")).unwrap();
    levels.sort();
    levels
}

/// For each kind of thing that the page offers, by a command of that kind.
fn needs() -> Value {
    let signal = |kind: &str, payload: Value| {
        let signal = input::lenient(json!({ "kind": kind, "payload": payload })).unwrap();
        Command::from_signal(signal, ActorKind::Person).unwrap()
    };
    let commands = [
        ("read", Command::Arrive),
        ("comment", signal("comment.add", json!({ "id": 1, "text": "" }))),
        ("edit", Command::Op { revision: Default::default(), op: Default::default() }),
        ("ask", signal("agent.request", json!({ "id": 1, "text": "" }))),
        ("decide", signal("suggestion.accept", json!({}))),
        ("file", signal("file.recreate", json!({}))),
        ("tasks", signal("tasks.unflag", json!({}))),
    ];
    commands.iter().map(|(name, command)| (*name, json!(command.needs()))).collect()
}

#[test]
fn the_page_has_the_current_wire_types() {
    let mut declarations = Declarations {
        config: Config::new().with_large_int("number"),
        seen: HashSet::new(),
        by_name: BTreeMap::new(),
    };
    declarations.visit::<Inbound>();
    declarations.visit::<Outbound>();
    declarations.visit::<PersonSignal>();
    declarations.visit::<Completion>();
    declarations.visit::<CodeAnswer>();
    declarations.visit::<PlanList>();
    declarations.visit::<Changes>();
    declarations.visit::<Share>();
    declarations.visit::<Sharing>();
    declarations.visit::<SignedIn>();
    let header =
        "// Generated from plan/src/wire by `UPDATE_WIRE=1 cargo test -p planseat-plan --test page_types`.\n";
    let constants = [
        constant("The most bytes of UTF-8 that a plan holds.", "PLAN_BYTES", PLAN_BYTES),
        constant("The most bytes of one image.", "IMAGE_BYTES", planseat_plan::image::IMAGE_BYTES),
        constant("A heading further down is not the title.", "TITLE_WITHIN_CHARS", TITLE_WITHIN_CHARS),
        constant("A longer title is cut.", "TITLE_CHARS", TITLE_CHARS),
        constant("The HTML that is drawn.", "HTML_TAGS", json!(Vec::from_iter(HTML_TAGS.split(' ')))),
        constant(
            "Each may do all that those before it may.",
            "ACCESS_LEVELS: Access[]",
            json!(access_levels()),
        ),
        constant("The least access that the channel demands.", "NEEDS", format!("{:#} as const", needs())),
    ];
    let parts: Vec<String> =
        [header.into()].into_iter().chain(constants).chain(declarations.by_name.into_values()).collect();
    let generated: String = parts.join("\n").lines().map(|line| format!("{}\n", line.trim_end())).collect();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../page/src/wire.ts");
    if std::env::var_os("UPDATE_WIRE").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == generated, "page/src/wire.ts is outdated: {header}");
}

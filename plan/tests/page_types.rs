//! Keeps the page's message types equal to the Rust ones.

use std::{any::TypeId, collections::BTreeMap, collections::HashSet, path::Path};

use planseat_plan::{
    limits::PLAN_BYTES,
    wire::{Changes, Completion, Inbound, Outbound, PersonSignal, PlanList, Share, Sharing, SignedIn},
};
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
    declarations.visit::<PlanList>();
    declarations.visit::<Changes>();
    declarations.visit::<Share>();
    declarations.visit::<Sharing>();
    declarations.visit::<SignedIn>();
    let header =
        "// Generated from plan/src/wire by `UPDATE_WIRE=1 cargo test -p planseat-plan --test page_types`.\n";
    let limit = format!(
        "/** The most bytes of UTF-8 that a plan holds. */\nexport const PLAN_BYTES = {PLAN_BYTES};\n"
    );
    let parts: Vec<String> =
        [header.into(), limit].into_iter().chain(declarations.by_name.into_values()).collect();
    let generated: String = parts.join("\n").lines().map(|line| format!("{}\n", line.trim_end())).collect();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../page/src/wire.ts");
    if std::env::var_os("UPDATE_WIRE").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == generated, "page/src/wire.ts is outdated: {header}");
}

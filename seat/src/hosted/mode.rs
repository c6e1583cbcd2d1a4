//! Choosing an agent's most careful mode.

use agent_client_protocol::v1::schema::{
    SessionConfigKind, SessionConfigOption, SessionConfigOptionCategory, SessionConfigSelectOptions,
    SessionModeState,
};

/// The names that agents give to modes in which they change nothing unasked, most careful first.
const CAREFUL: [&str; 7] = ["plan", "read-only", "readonly", "architect", "ask", "manual", "default"];

/// Those in which an agent asks go before those in which it cannot change anything at all.
const FOR_BUILDING: [&str; 2] = ["manual", "default"];

/// A mode to switch to.
#[derive(Debug, PartialEq)]
pub enum Switch {
    Option { id: String, value: String },
    Mode(String),
}

/// `wanted` goes before all others. Options have taken the place of modes, and an agent may have both.
pub fn careful(
    wanted: Option<&str>,
    builds: bool,
    modes: Option<&SessionModeState>,
    options: &[SessionConfigOption],
) -> Vec<Switch> {
    let best = |offered: Vec<String>| {
        let mut names = wanted.into_iter().chain(FOR_BUILDING.into_iter().filter(|_| builds)).chain(CAREFUL);
        names.find_map(|name| offered.iter().find(|it| it.eq_ignore_ascii_case(name)).cloned())
    };
    let is_mode = |option: &&SessionConfigOption| {
        &*option.id.0 == "mode"
            || option.category == Some(SessionConfigOptionCategory::Mode)
            || (wanted.is_none() && option.id.0.ends_with("_mode"))
    };
    let of_option = |option: &SessionConfigOption| {
        let SessionConfigKind::Select(select) = &option.kind else { return None };
        let offered: Vec<_> = match &select.options {
            SessionConfigSelectOptions::Ungrouped(all) => all.iter().collect(),
            SessionConfigSelectOptions::Grouped(groups) => groups.iter().flat_map(|it| &it.options).collect(),
            _ => Vec::new(),
        };
        let value = best(offered.into_iter().map(|it| it.value.to_string()).collect())?;
        Some(Switch::Option { id: option.id.to_string(), value })
    };
    let switches: Vec<Switch> = options.iter().filter(is_mode).filter_map(of_option).collect();
    let modes = modes.filter(|_| switches.is_empty());
    let mode =
        modes.and_then(|modes| best(modes.available_modes.iter().map(|it| it.id.to_string()).collect()));
    switches.into_iter().chain(mode.map(Switch::Mode)).collect()
}

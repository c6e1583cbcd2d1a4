//! How the built-in parser reads orders. Otto is the primary; Ada, Claude and Claude Code help;
//! Olive observes.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::table::{AGENT, Table};

const HELPERS: [&str; 3] = ["Ada", "Claude", "Claude Code"];
/// The agent gets the order as it was typed.
const WHOLE: &str = "=";
const STEP: &str = "add a step to review the logs";

/// An order, each agent's text (or, after `#`, the angle of its review), and part of the account.
type Row = (&'static str, &'static [(&'static str, &'static str)], &'static str);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("@ada fix the intro", &[("Ada", "fix the intro")], "Sent to Ada."),
    ("@ADA Fix The Intro", &[("Ada", "Fix The Intro")], "Sent to Ada."),
    ("  @Ada: fix the intro ", &[("Ada", "fix the intro")], "Sent to Ada."),
    ("@ada, fix it\nand keep it short", &[("Ada", "fix it\nand keep it short")], "Sent to Ada."),
    ("@otto fix it", &[("Otto", "fix it")], "Sent to Otto."),
    ("Ada, fix it", &[("Ada", "fix it")], "Sent to Ada."),
    ("ada: fix it", &[("Ada", "fix it")], "Sent to Ada."),
    ("hey Ada, could you fix it?", &[("Ada", "could you fix it?")], "Sent to Ada."),
    ("@ada请检查风险", &[("Ada", "请检查风险")], "Sent to Ada."),
    ("Ada，改写 😎", &[("Ada", "改写 😎")], "Sent to Ada."),
    ("tell Ada to fix it", &[("Ada", "fix it")], "Sent to Ada."),
    ("TELL ADA TO FIX IT", &[("Ada", "FIX IT")], "Sent to Ada."),
    ("Please ask @ada to fix it", &[("Ada", "fix it")], "Sent to Ada."),
    ("tell Ada: no mocks", &[("Ada", "no mocks")], "Sent to Ada."),
    ("ask Ada whether Redis is needed", &[("Ada", WHOLE)], "Sent to Ada."),
    ("fix the intro, @ada", &[("Ada", WHOLE)], "Sent to Ada."),
    ("@claude fix it", &[("Claude", "fix it")], "Sent to Claude."),
    ("@claude-code fix it", &[("Claude Code", "fix it")], "Sent to Claude Code."),
    ("Claude Code, fix it", &[("Claude Code", "fix it")], "Sent to Claude Code."),
    ("Ada, Claude is wrong about Redis", &[("Ada", "Claude is wrong about Redis")], "Sent to Ada."),
    ("@ada add @media queries", &[("Ada", "add @media queries")], "Sent to Ada."),
    ("@ada check what @otto and @claude wrote", &[("Ada", "check what @otto and @claude wrote")], "Sent to Ada."),
    ("@ada rm -rf $(pwd); `reboot`", &[("Ada", "rm -rf $(pwd); `reboot`")], "Sent to Ada."),
    // Nobody is named.
    ("fix the intro", &[("Otto", WHOLE)], "Sent to Otto, the primary."),
    ("First, fix the intro", &[("Otto", WHOLE)], "the primary"),
    ("Adapt the rollout", &[("Otto", WHOLE)], "the primary"),
    ("Ada is a language we could use", &[("Otto", WHOLE)], "the primary"),
    ("tell users to upgrade", &[("Otto", WHOLE)], "the primary"),
    ("All tests must pass", &[("Otto", WHOLE)], "the primary"),
    ("mail ops@ada.example", &[("Otto", WHOLE)], "the primary"),
    ("add @types/node and `@Override`", &[("Otto", WHOLE)], "the primary"),
    ("meet @ 5 or @10am", &[("Otto", WHOLE)], "the primary"),
    ("pause the rollout on errors", &[("Otto", WHOLE)], "the primary"),
    ("cancel that job after an hour", &[("Otto", WHOLE)], "the primary"),
    ("never mind the cost, use Kafka", &[("Otto", WHOLE)], "the primary"),
    // Nothing goes out.
    ("@bob fix it", &[], "Nothing was sent: no agent here is called @bob."),
    ("@adam fix it", &[], "called @adam"),
    ("@ada @bob fix it", &[], "called @bob"),
    ("tell @bob to fix it", &[], "called @bob"),
    ("fix it with @bob", &[], "called @bob"),
    ("pause @bob", &[], "called @bob"),
    ("@olive fix it", &[], "Nothing was sent: Olive is an observer"),
    ("@ada", &[], "does not say what to do"),
    // Several agents.
    ("@ada @claude fix it", &[("Ada", "fix it")], "Sent to Ada. 1 agent stayed free."),
    ("Claude, Ada and Otto, fix it", &[("Claude", "fix it")], "2 agents stayed free."),
    ("tell Ada and Claude to fix the review section", &[("Ada", "fix the review section")], "1 agent stayed free."),
    ("@ada @ada fix it", &[("Ada", "fix it")], "Sent to Ada."),
    ("@olive @ada fix it", &[("Ada", "fix it")], "Left out: Olive is an observer"),
    ("@ada fix the intro; @claude check the risks", &[("Ada", "fix the intro"), ("Claude", "check the risks")], "Sent to Ada. Sent to Claude."),
    ("@ada fix it and @otto test it", &[("Otto", "test it"), ("Ada", "fix it")], "Sent to Otto."),
    ("@ada Fix it.\n@otto Test it.", &[("Otto", "Test it."), ("Ada", "Fix it.")], "Sent to Otto."),
    ("- @otto fix A\n- @ada check B", &[("Otto", "fix A"), ("Ada", "check B")], "Sent to Otto. Sent to Ada."),
    ("1. @otto fix A\n2) @Claude Code: check B", &[("Otto", "fix A"), ("Claude Code", "check B")], "Sent to Otto."),
    ("* [ ] @otto fix A\n  - and its tests\n* [ ] @ada B", &[("Otto", "fix A\n  - and its tests"), ("Ada", "B")], "Sent to Otto."),
    ("@otto:\nfix A\n\n@ada:\ncheck B", &[("Otto", "fix A"), ("Ada", "check B")], "Sent to Otto."),
    ("- @ada fix A", &[("Ada", "fix A")], "Sent to Ada."),
    ("In the rollout:\n- @otto fix A\n- @ada check B", &[("Otto", "In the rollout:\nfix A"), ("Ada", "In the rollout:\ncheck B")], "Sent to Otto."),
    ("fix A @otto\ncheck B, @ada", &[("Otto", "fix A @otto"), ("Ada", "check B, @ada")], "Sent to Otto."),
    ("@otto fix A, then @ada check B", &[("Otto", "fix A"), ("Ada", "check B")], "Sent to Otto."),
    ("First @otto fix A. And then @ada size B", &[("Otto", "fix A."), ("Ada", "size B")], "Sent to Otto."),
    ("@otto fix A @ada check B", &[("Otto", "fix A"), ("Ada", "check B")], "Sent to Otto."),
    ("@otto fix step 2. @ada size B", &[("Otto", "fix step 2."), ("Ada", "size B")], "Sent to Otto."),
    ("tell @otto to fix A, and ask @ada to size B", &[("Otto", "fix A"), ("Ada", "size B")], "Sent to Otto."),
    ("I want @otto to fix A and @ada to size B", &[("Otto", "I want @otto to fix A"), ("Ada", "size B")], "Sent to Otto."),
    ("@otto 改写简介，@ada 检查风险", &[("Otto", "改写简介"), ("Ada", "检查风险")], "Sent to Otto."),
    ("The intro is wrong. @ada fix it", &[("Ada", WHOLE)], "Sent to Ada."),
    ("@ada help @otto fix it", &[("Ada", "help @otto fix it")], "Sent to Ada."),
    ("@ada @claude add a step to review the logs", &[("Ada", "add a step to review the logs")], "1 agent stayed free."),
    ("@all add a step to review the logs", &[("Otto", STEP), ("Ada", STEP), ("Claude", STEP), ("Claude Code", STEP)], "the same text"),
    ("@ada @claude fix the typo from your review", &[("Ada", "fix the typo from your review")], "1 agent stayed free."),
    ("@ada @claude a review step is missing", &[("Ada", "a review step is missing")], "1 agent stayed free."),
    ("@ada @claude I'd like your review of the risks", &[("Ada", "#correctness"), ("Claude", "#risks")], "its own angle"),
    ("@ada @claude It is ready. Please review it", &[("Ada", "#correctness"), ("Claude", "#risks")], "its own angle"),
    ("I want @Claude Code and @ada to review this", &[("Ada", "#risks"), ("Claude Code", "#correctness")], "its own angle"),
    ("@ada & @claude review the plan", &[("Ada", "#correctness"), ("Claude", "#risks")], "each with its own angle"),
    ("I want @otto and @ada to review this", &[("Otto", "#correctness"), ("Ada", "#risks")], "its own angle"),
    ("@ada review the plan", &[("Ada", "review the plan")], "Sent to Ada."),
    ("@all please AUDIT this", &[("Otto", "#correctness"), ("Ada", "#risks"), ("Claude", "#gaps"), ("Claude Code", "#simplicity")], "its own angle"),
    ("@ada @otto independent reviews", &[("Otto", "independent reviews"), ("Ada", "independent reviews")], "the same text"),
    ("@ada @otto same prompt: size it", &[("Otto", "same prompt: size it"), ("Ada", "same prompt: size it")], "the same text"),
    ("@ALL be brief", &[("Otto", "be brief"), ("Ada", "be brief"), ("Claude", "be brief"), ("Claude Code", "be brief")], "the same text to Otto, Ada, Claude and Claude Code."),
    ("tell everyone to stop", &[("Otto", "stop"), ("Ada", "stop"), ("Claude", "stop"), ("Claude Code", "stop")], "the same text"),
    // Controls.
    ("pause Ada", &[], "Paused Ada."),
    ("PAUSE @ada and Otto, please", &[], "Paused Ada and Otto."),
    ("Ada, pause", &[], "Paused Ada."),
    ("pause all", &[], "Paused Otto, Ada, Claude and Claude Code."),
    ("pause", &[], "Paused Otto."),
    ("Resume claude code.", &[], "Resumed Claude Code."),
    ("cancel that", &[], "nothing left to cancel"),
    ("Never mind!", &[], "nothing left to cancel"),
    ("oh, nevermind", &[], "nothing left to cancel"),
    ("@ada Cancel That", &[], "nothing left to cancel"),
];

fn table() -> Table {
    let mut table = Table::with_helpers(&HELPERS);
    table.sit("Olive");
    table
}

#[test]
fn each_phrasing_reaches_the_right_agents_in_the_persons_words() {
    for (order, expected, account) in ROWS {
        let mut table = table();
        let said = table.order(order);
        let mut received = Vec::new();
        for agent in [AGENT].into_iter().chain(HELPERS).chain(["Olive"]) {
            received.extend(table.texts_for(agent).into_iter().map(|text| {
                let angle = text.split_once("Your angle is ").and_then(|(_, rest)| rest.split_once(':'));
                (agent, angle.map_or(text.clone(), |(angle, _)| format!("#{angle}")))
            }));
        }
        let expected: Vec<_> =
            expected.iter().map(|(agent, text)| (*agent, text.replace(WHOLE, order))).collect();
        assert_eq!(received, expected, "{order:?}: {said}");
        assert!(said.contains(account), "{order:?}: {said}");
    }
}

#[test]
fn any_jumble_of_the_parsers_own_words_gets_an_account() {
    let pieces = [
        "@",
        "@ada",
        "@otto ",
        "Ada",
        "@claude code",
        "@all",
        "@İ",
        " ",
        " ",
        ", ",
        ";",
        ".",
        "，",
        "\n",
        "\n- ",
        "1. ",
        " then ",
        "`",
        " and ",
        "tell ",
        " to ",
        "pause ",
        "review",
        "fix",
        "never mind",
        "please",
        "😎",
        "中",
        "-",
        "'",
    ];
    let random = &mut StdRng::seed_from_u64(7);
    for _ in 0..150 {
        let mut table = table();
        for _ in 0..10 {
            let text: String =
                (0..random.random_range(1..12)).map(|_| *pieces.choose(random).unwrap()).collect();
            assert!(text.trim().is_empty() || !table.order(&text).is_empty(), "{text:?}");
        }
    }
}

//! What is read as a reference, and its status.

use std::path::Path;

use planseat_repo::{Kind, Listing, Reference, Status, check};

use crate::tree::Tree;

const PLAN: &str = "docs/plans/retries.md";

/// `src/main.rs` has 190 lines, and defines `start_mailer` on lines 142 to 160.
fn project() -> Tree {
    let filler = |lines| "const _: () = ();\n".repeat(lines);
    let body = "    step();\n".repeat(17);
    let main = format!("{}fn start_mailer() {{\n{body}}}\n{}", filler(141), filler(30));
    Tree::new(&[
        (".gitignore", "dist/\n.env\n"),
        ("Makefile", ""),
        ("app/[id]/page.tsx", ""),
        ("docs/design.md", "# Design\n\n`only_in_notes()`\n"),
        ("docs/my notes.md", ""),
        ("pkg/__init__.py", ""),
        ("src/api/mod.rs", "fn route() { send_welcome() }\n"),
        ("src/jobs/mod.rs", ""),
        ("src/mailer.rs", "struct Mailer;\nimpl Mailer {\n    fn send_welcome() {}\n}\n"),
        ("src/main.rs", &main),
        (
            "src/worker.rs",
            &format!("struct Queue;\nfn route(queue: Queue) {{\n{}}}\n", "    go();\n".repeat(20)),
        ),
        ("web/src/index.ts", ""),
    ])
}

fn checked(listing: &Listing, text: &str) -> Vec<Reference> {
    check(text, listing, Some(Path::new(PLAN)))
}

/// Each row is a plan, and its references as "status path lines".
fn assert_rows(rows: &[(&str, &str)]) {
    let tree = project();
    let listing = tree.listing();
    let described = |reference: Reference| {
        let path = reference.path.map(|path| format!(" {path}")).unwrap_or_default();
        let lines = reference.lines.map(|[first, last]| format!(" {first}-{last}")).unwrap_or_default();
        format!("{:?}{path}{lines}", reference.status)
    };
    let differing = rows.iter().filter_map(|(plan, expected)| {
        let plan = plan.replace("ROOT", tree.root.to_str().unwrap());
        let found = checked(&listing, &plan).into_iter().map(described).collect::<Vec<_>>().join(", ");
        (found != *expected).then(|| format!("{plan}\n  gives {found}\n  not {expected}\n"))
    });
    let differing: String = differing.collect();
    assert!(differing.is_empty(), "{differing}");
}

#[test]
fn paths_are_found_however_they_are_written() {
    assert_rows(&[
        ("`src/main.rs`, and src/mailer.rs.", "Found src/main.rs, Found src/mailer.rs"),
        ("**src/main.rs** (_mailer.rs_)", "Found src/main.rs, Found src/mailer.rs"),
        ("`./src/main.rs` @src/main.rs", "Found src/main.rs, Found src/main.rs"),
        ("`src\\main.rs` ROOT/src/main.rs", "Found src/main.rs, Found src/main.rs"),
        ("`tree/src/main.rs` `src/.../jobs/mod.rs`", "Found src/main.rs, Found src/jobs/mod.rs"),
        ("`api/mod.rs` and `mod.rs`", "Found src/api/mod.rs, Ambiguous"),
        ("`src/api/`, `src/jobs` and `jobs/`", "Found src/api, Found src/jobs, Found src/jobs"),
        ("`src/**/*.rs` `*.{ts,go}` `src/*.go`", "Found src/**/*.rs, Found *.{ts,go}, Unknown src/*.go"),
        ("`Makefile` `.gitignore`", "Found Makefile, Found .gitignore"),
        ("app/[id]/page.tsx and pkg/__init__.py", "Found app/[id]/page.tsx, Found pkg/__init__.py"),
        ("[a](../design.md#goals) [b](../my%20notes.md)", "Found docs/design.md, Found docs/my notes.md"),
        ("[a](../src/main.rs)", "Found src/main.rs"),
        ("`docs/my notes.md`", "Found docs/my notes.md"),
        ("| File |\n|---|\n| src/main.rs |", "Found src/main.rs"),
        ("请看src/main.rs的内容。", "Found src/main.rs"),
    ]);
}

#[test]
fn other_text_is_no_reference() {
    assert_rows(&[
        ("Update Node.js and/or TCP/IP, e.g. v1.2.3 on 1/2/2027, i.e. 24/7.", ""),
        ("Update `user.name`, `text/html`, `/docs`, `/api/mod`, `localhost:3000` and `cargo test`.", ""),
        ("See https://example.com/src/gone.rs, [this](https://example.com/a.md) and [that](#goals).", ""),
        ("```\nModify `src/gone.rs`\n```\n\n    src/main.rs", ""),
    ]);
}

#[test]
fn lines_are_read_and_held_against_the_file() {
    assert_rows(&[
        ("`src/main.rs:88` `main.rs:88-95`", "Found src/main.rs 88-88, Found src/main.rs 88-95"),
        ("`main.rs#L88-L95` main.rs:88:4", "Found src/main.rs 88-95, Found src/main.rs 88-88"),
        ("[it](../../src/main.rs#L88)", "Found src/main.rs 88-88"),
        ("`src/main.rs` (lines 88–95)", "Found src/main.rs 88-95"),
        ("Line 88 of `src/main.rs`", "Found src/main.rs 88-88"),
        ("In `src/main.rs`, replace line 300.", "Stale src/main.rs 300-300"),
        ("`mod.rs:1` `mod.rs:50`", "Ambiguous 1-1, Stale 50-50"),
        ("`src/main.rs:180-240`", "Stale src/main.rs 180-240"),
        ("`src/main.rs`, around line 200", "Found src/main.rs 200-200"),
        ("`src/main.rs` has 400 lines", "Found src/main.rs"),
    ]);
}

#[test]
fn a_path_that_is_not_there_is_wrong_only_if_the_plan_takes_it_to_exist() {
    assert_rows(&[
        ("Create `src/queue.rs`. Then modify `queue.rs`.", "New src/queue.rs, New src/queue.rs"),
        ("Modify `src/queue.rs` (new)", "New src/queue.rs"),
        ("Create or update `src/queue.rs`", "New src/queue.rs"),
        ("Implement the queue in src/queue.rs", "New src/queue.rs"),
        ("Create `src/mailers.rs` and `src/index.ts`", "New src/mailers.rs, New src/index.ts"),
        ("Create `src/queue/`, and edit `src/queue/a.rs`", "New src/queue, New src/queue/a.rs"),
        ("Rename `src/mailer.rs` to `src/mail.rs`", "Found src/mailer.rs, New src/mail.rs"),
        ("Copy the types from there to `src/api/mailer.rs`", "New src/api/mailer.rs"),
        ("## New files\n\n- `src/a.rs`\n\n## Files to modify\n\n- `src/b.rs`", "New src/a.rs, Missing"),
        ("| File | Action |\n|-|-|\n| `src/a.rs` | Create |\n| `src/b.rs` | Edit |", "New src/a.rs, Missing"),
        ("Edit `src/queue.rs`\n```\nsrc/\n└── queue.rs  # NEW\n```", "New src/queue.rs"),
        ("- Modify: `src/queue.rs`", "Missing"),
        ("## Modified\n| a | b |\n|-|-|\n| `src/a.rs` | New job queue |", "New src/a.rs"),
        ("Edit `src/main.rs` or `src/a.rs`", "Found src/main.rs, Unknown src/a.rs"),
        ("Mailer.rs is updated.", "Unknown"),
        ("`src/a.rs:3` is slow. Add a cache in `src/a.rs`.", "Missing 3-3, Unknown src/a.rs"),
        ("Create `src/a.rs`. Modify `src/a.rs:3`.", "New src/a.rs, New src/a.rs 3-3"),
        ("Modify `src/queue.rs`. Add a test in `queue.rs`.", "Missing, Unknown"),
        ("The existing `src/queue.rs` stays.", "Missing"),
        ("Document it in `docs/queue.md`. Document the findings in `docs/a.md`.", "Missing, New docs/a.md"),
        ("Add a section to `queue.md`. Add a note to `CLAUDE.md`.", "Missing, Unknown"),
        ("| File | Change |\n|-|-|\n| `src/a.rs` | Modify the walk |", "Missing"),
        ("Retries are handled in `src/queue.rs`.", "Missing"),
        ("`src/queue.rs` already retries.", "Missing"),
        ("`src/queue.rs:12`", "Missing 12-12"),
        ("[The goals](goals.md)", "Missing"),
        ("Both are slow: `src/mailr.rs`, `src/api/mailer.rs`.", "Missing, Missing"),
        ("`src/queue.rs`", "Unknown src/queue.rs"),
        ("Update `src/queue.rs` if it exists.", "Unknown src/queue.rs"),
        ("There is no `src/mailr.rs`.", "Unknown src/mailr.rs"),
        ("~~Modify `src/queue.rs`~~", "Unknown src/queue.rs"),
        ("Modify `dist/app.js`, `~/.config/a.toml` and `path/to/a.rs`", "Unknown, Unknown, Unknown"),
        ("Modify `other/a.rs`, `other/b.rs` and `other/c.rs`", "Unknown, Unknown, Unknown"),
        ("Uusi tiedosto `src/api/mailer.rs` tulee nyt mukaan.", "Unknown src/api/mailer.rs"),
        ("新建 `src/queue.rs`", "New src/queue.rs"),
    ]);
}

#[test]
fn names_are_looked_for_beside_their_file_and_then_everywhere() {
    const MAILER: &str = "Found src/main.rs 142-142";
    assert_rows(&[
        ("`start_mailer()` in `main.rs`", &format!("{MAILER}, Found src/main.rs")),
        ("`main.rs::start_mailer`", &format!("Found src/main.rs, {MAILER}")),
        ("`start_mailer` (`main.rs:150`)", &format!("{MAILER}, Found src/main.rs 150-150")),
        ("`start_mailer` (`main.rs:20`)", &format!("{MAILER}, Stale src/main.rs 20-20")),
        ("`start_mailer()` on line 20 of `main.rs`", &format!("{MAILER}, Stale src/main.rs 20-20")),
        ("`main.rs:20` defines `start_mailer()`", &format!("Stale src/main.rs 20-20, {MAILER}")),
        ("Call `start_mailer()` at `main.rs:20`", &format!("{MAILER}, Found src/main.rs 20-20")),
        ("`start_mailer()` in `mailer.rs`", &format!("{MAILER}, Stale src/mailer.rs")),
        ("Call `start_mailer()` in `mailer.rs`", &format!("{MAILER}, Found src/mailer.rs")),
        ("`Mailer::send_welcome`", "Found src/mailer.rs 3-3"),
        ("`send_batch()` in `mailer.rs` retries.", "Missing, Found src/mailer.rs"),
        ("Reuse `Mailer::send_batch` from `mailer.rs`.", "Missing, Found src/mailer.rs"),
        ("In `mailer.rs`, `send_batch()` retries.", "Found src/mailer.rs, Missing"),
        (
            "`mailer.rs`: `send_welcome()`, `send_batch()`",
            "Found src/mailer.rs, Found src/mailer.rs 3-3, Missing",
        ),
        (
            "`step` (`main.rs:20`), `lib.send_welcom()`",
            "Found src/main.rs 143-143, Found src/main.rs 20-20, Unknown",
        ),
        ("Update `only_in_notes()`.", "Missing"),
        ("Add `send_batch()` in `mailer.rs`. Update `send_batch()`.", "New, Found src/mailer.rs, New"),
        ("`send_batch()` in `mailer.rs`:\n```\nfn send_batch() {}\n```", "Unknown, Found src/mailer.rs"),
        ("Call `flush()` from `mailer.rs`, as it does today.", "Missing, Found src/mailer.rs"),
        ("`mailer.rs` already calls `flush()`.", "Found src/mailer.rs, Missing"),
        ("Call `flush()` from `mailer.rs` after the existing check.", "Unknown, Found src/mailer.rs"),
        ("Call `flush()` and log as before.", "Unknown"),
        ("`Queue::route()`, `Worker::route()`", "Found src/worker.rs 2-2, Unknown"),
        ("`struct Queue` (`worker.rs:1`)", "Found src/worker.rs 1-1, Found src/worker.rs 1-1"),
        ("The `Queue` type (`worker.rs:15`)", "Found src/worker.rs 1-1, Stale src/worker.rs 15-15"),
        ("Use `setTimeout()`. `Vec::with_capacity` helps.", "Unknown, Unknown"),
    ]);
}

#[test]
fn a_wrong_reference_has_its_cause_and_a_fix_that_makes_it_right() {
    let tree = project();
    let listing = tree.listing();
    for (plan, cause, fixed) in [
        (
            "😀\n\nSee `src/mailr.rs:2`.",
            "There is no `src/mailr.rs`. The nearest is `src/mailer.rs`.",
            "😀\n\nSee `src/mailer.rs:2`.",
        ),
        (
            "[It](../desing.md#a)",
            "There is no `docs/desing.md`. The nearest is `docs/design.md`.",
            "[It](../design.md#a)",
        ),
        (
            "`start_mailer` in `src/main.rs:212-215`",
            "`src/main.rs` has 190 lines. `start_mailer` is on line 142.",
            "`start_mailer` in `src/main.rs:142-145`",
        ),
        (
            "`send_welcome()` in `src/main.rs`",
            "`src/main.rs` has no `send_welcome`. It is on line 3 of `src/mailer.rs`.",
            "`send_welcome()` in `src/mailer.rs`",
        ),
        (
            "`Mailer::send_welcom()` in mailer.rs",
            "There is no `send_welcom` in `src/mailer.rs`, or in any other file. The nearest is `send_welcome`.",
            "`Mailer::send_welcome()` in mailer.rs",
        ),
    ] {
        let wrong = checked(&listing, plan).into_iter().find(|it| it.status.is_wrong()).unwrap();
        assert_eq!(wrong.cause.unwrap(), cause);
        let mut characters: Vec<char> = plan.chars().collect();
        characters.splice(wrong.range.from..wrong.range.to, wrong.fix.unwrap().chars());
        assert_eq!(String::from_iter(characters), fixed);
        assert!(checked(&listing, fixed).iter().all(|it| it.status == Status::Found), "{fixed}");
    }
}

#[test]
fn a_reference_has_its_place_its_kind_and_its_candidates() {
    let tree = project();
    let references = checked(&tree.listing(), "# Plan\r\n\n`mod.rs` `src/`\r`src/*.rs` `route()`");
    let described: Vec<_> = references.iter().map(|it| (it.text.as_str(), it.line, it.kind)).collect();
    assert_eq!(
        described,
        [
            ("mod.rs", 3, Kind::File),
            ("src/", 3, Kind::Folder),
            ("src/*.rs", 4, Kind::Pattern),
            ("route()", 4, Kind::Name)
        ]
    );
    assert_eq!(references[0].candidates, ["src/api/mod.rs", "src/jobs/mod.rs"]);
    assert_eq!(references[2].candidates, ["src/mailer.rs", "src/main.rs", "src/worker.rs"]);
}

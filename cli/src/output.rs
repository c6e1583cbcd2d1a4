//! Standard output and standard error.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use clap::builder::styling::{AnsiColor, Style};
use planseat_plan::{Code, Refusal, wire::Failure};
use serde::Serialize;

fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

fn unwritten(error: io::Error) -> Refusal {
    Code::IoError.because(format!("cannot write to standard output: {error}"))
}

/// A reader that has had enough, as `head` does, is no failure.
pub fn bytes(bytes: &[u8]) -> Result<(), Refusal> {
    match write(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.map_err(unwritten),
    }
}

/// It fails if nobody reads it all, so that a request is not taken as delivered.
pub fn whole(bytes: &[u8]) -> Result<(), Refusal> {
    write(bytes).map_err(unwritten)
}

/// One JSON object on one line, which must be read whole.
pub fn line(value: &impl Serialize) -> Result<(), Refusal> {
    let mut json = serde_json::to_vec(value).map_err(|error| Code::IoError.because(error.to_string()))?;
    json.push(b'\n');
    whole(&json)
}

/// Text for a person, or with `json` the same facts for a program.
pub fn report(json: bool, facts: &impl Serialize, text: &str) -> Result<(), Refusal> {
    if json { line(facts) } else { prose(text) }
}

/// Words for a person, beside what a program may read on standard output.
pub fn remark(text: &str) {
    if !text.is_empty() {
        let _ = writeln!(io::stderr(), "{}", harmless(text));
    }
}

/// Sentences on a terminal, and otherwise JSON.
pub fn fail(refusal: &Refusal) -> ExitCode {
    if io::stderr().is_terminal() && !std::env::args_os().any(|argument| argument == "--json") {
        remark(&sentences(refusal));
    } else {
        let _ = writeln!(io::stderr(), "{}", serde_json::json!(Failure { error: refusal.clone() }));
    }
    refusal.code.exit_status().into()
}

fn sentences(Refusal { message, hint, details, .. }: &Refusal) -> String {
    let end = if message.ends_with(['.', '?', '\n']) { "" } else { "." };
    let facts = details.iter().map(|(name, value)| match value.as_str() {
        Some(text) => format!("\n  {name}: {text}"),
        None => format!("\n  {name}: {value}"),
    });
    format!("Error: {message}{end}{}\n{hint}", facts.collect::<String>())
}

/// Piped, the text exactly. A terminal gets no control characters, which a plan could use to drive it.
pub fn prose(text: &str) -> Result<(), Refusal> {
    if io::stdout().is_terminal() { bytes(harmless(text).as_bytes()) } else { bytes(text.as_bytes()) }
}

/// A unified diff, coloured on a terminal.
pub fn diff(diff: &str) -> Result<(), Refusal> {
    if !io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some_and(|set| !set.is_empty()) {
        return prose(diff);
    }
    let paint = |(index, line): (usize, &str)| {
        let style = match line.chars().next() {
            _ if index < 2 => Style::new().bold(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", harmless(line))
    };
    bytes(diff.lines().enumerate().map(paint).collect::<String>().as_bytes())
}

fn harmless(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

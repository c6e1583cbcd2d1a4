//! Standard output and standard error.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use clap::builder::styling::{AnsiColor, Style};
use planseat_plan::{Code, Refusal, wire::Failure};
use serde::Serialize;

pub fn bytes(bytes: &[u8]) -> Result<(), Refusal> {
    let mut stdout = io::stdout().lock();
    (stdout.write_all(bytes).and_then(|()| stdout.flush()))
        .map_err(|error| Code::IoError.because(format!("cannot write to standard output: {error}")))
}

/// One JSON object on one line.
pub fn line(value: &impl Serialize) -> Result<(), Refusal> {
    let mut json = serde_json::to_vec(value).map_err(|error| Code::IoError.because(error.to_string()))?;
    json.push(b'\n');
    bytes(&json)
}

pub fn fail(refusal: &Refusal) -> ExitCode {
    let _ = writeln!(io::stderr(), "{}", serde_json::json!(Failure { error: refusal.clone() }));
    refusal.code.exit_status().into()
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

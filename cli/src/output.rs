//! Results, messages, progress and exit codes. All text is escaped on its way to the terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
pub use conformance_gate::shell::quote;
use conformance_gate::shell::shown;
use serde::Serialize;

/// How a command came out. One that could not run returns an error instead, and exits 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Exit 0.
    Yes,
    /// Exit 1.
    No,
    /// Exit 2, from a command that has printed why it could not tell.
    Unknown,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

/// A result as people read it.
#[derive(Debug, Default)]
pub struct Text(String);

impl Text {
    /// Adds one line. Control characters in it, line breaks included, are escaped.
    pub fn line(&mut self, line: impl Display) {
        writeln!(self.0, "{}", shown(&line.to_string())).expect("writing to a string cannot fail");
    }

    /// Adds a line with a name in the first column.
    pub fn field(&mut self, name: &str, value: impl Display) {
        self.line(format_args!("{name:<11} {value}"));
    }
}

/// Where a command's result goes.
#[derive(Debug)]
pub struct Output {
    json: bool,
}

impl Output {
    /// Output as JSON or as text.
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    /// Whether `--json` was given.
    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints the command's one result: `value` under `--json`, and otherwise what `text` writes.
    pub fn report(&self, value: &impl Serialize, text: impl FnOnce(&mut Text)) -> Result<()> {
        let mut lines = Text::default();
        if self.json {
            lines.0 = serde_json::to_string_pretty(value)? + "\n";
        } else {
            text(&mut lines);
        }
        print(&lines.0)
    }

    /// Reports an error, if the command ended in one, and gives the exit code.
    pub fn finish(&self, result: Result<Answer>) -> ExitCode {
        match result {
            Ok(Answer::Yes) => ExitCode::SUCCESS,
            Ok(Answer::No) => ExitCode::from(1),
            Ok(Answer::Unknown) => ExitCode::from(2),
            Err(error) => {
                let error = format!("{error:#}");
                tell("error", &error);
                // The error is on stderr already, so a failure to repeat it loses nothing.
                let _ = self.report(&serde_json::json!({ "error": error }), |_| {});
                ExitCode::from(2)
            }
        }
    }
}

/// Writes text that is already safe to stdout. A reader that has left, such as `head`, is not an error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}

/// Writes `LEVEL: MESSAGE` to stderr. Later lines are indented, so none can pose as a message of its own.
pub fn tell(level: &str, message: impl Display) {
    let mut text = Text::default();
    for (index, line) in message.to_string().lines().enumerate() {
        text.line(if index == 0 { format!("{level}: {line}") } else { format!("  | {line}") });
    }
    stderr(&text.0);
}

fn stderr(text: &str) {
    // With stderr gone there is nowhere to say so.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// One line of progress on stderr, shown on a terminal only and erased when dropped.
#[derive(Debug, Default)]
pub struct Progress {
    shown: bool,
}

impl Progress {
    const ERASE: &str = "\r\x1b[K";

    /// Replaces the line.
    pub fn show(&mut self, status: impl Display) {
        self.shown = io::stderr().is_terminal();
        if self.shown {
            stderr(&format!("{}{}", Self::ERASE, shown(&status.to_string())));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown {
            stderr(Self::ERASE);
        }
    }
}

/// `1 entry` or `2 entries`.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

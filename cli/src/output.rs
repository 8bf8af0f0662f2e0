//! Results, messages, progress and exit codes. All text is escaped on its way to the terminal.

use std::collections::BTreeSet;
use std::fmt::{Display, Write as _};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
pub use conformance_gate::shell::quote;
use conformance_gate::shell::shown;
use serde::Serialize;

/// Whether stdout carries a file, such as a proof, and so must carry nothing else.
static STDOUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// GitHub's runner takes this for the start of a command wherever it stands in a line.
const RUNNER_COMMAND: &str = "##[";

/// Sends all later results to stderr.
pub fn report_on_stderr() {
    STDOUT_IS_TAKEN.store(true, Ordering::Relaxed);
}

/// One line, with whatever could steer a terminal or a CI runner escaped.
pub fn inert(line: &str) -> String {
    let line = shown(line).replace(RUNNER_COMMAND, r"##\u{5b}");
    // The runner also obeys a line that starts with `::`, after any spaces.
    if line.trim_start().starts_with("::") { line.replacen(':', r"\u{3a}", 1) } else { line }
}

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
        writeln!(self.0, "{}", inert(&line.to_string())).expect("writing to a string cannot fail");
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
    unread: Mutex<BTreeSet<String>>,
}

/// A result, with the files that were left out of it.
#[derive(Serialize)]
struct WithUnread<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    unread: &'a BTreeSet<String>,
}

impl Output {
    /// Output as JSON or as text.
    pub fn new(json: bool) -> Self {
        Self { json, unread: Mutex::default() }
    }

    /// Warns, once each, of files that hold entries but are not read. The JSON result lists them as
    /// `unread`.
    pub fn name_unread(&self, files: &[String]) {
        let mut named = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        for file in files.iter().filter(|&file| named.insert(file.clone())) {
            let advice =
                "to count its entries, move them to a crate's encoding.snap or mechanism.snap";
            tell("warning", format_args!("{file} is not read; {advice}"));
        }
    }

    fn to_json(&self, result: &impl Serialize) -> Result<String> {
        let unread = &*self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        let json = match unread.is_empty() {
            true => serde_json::to_string_pretty(result),
            false => serde_json::to_string_pretty(&WithUnread { result, unread }),
        };
        // Only a string can hold these characters, and the escape leaves its value the same.
        Ok(json?.replace(RUNNER_COMMAND, r"##\u005b") + "\n")
    }

    /// Whether `--json` was given.
    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints the command's one result: `value` under `--json`, and otherwise what `text` writes.
    pub fn report(&self, value: &impl Serialize, text: impl FnOnce(&mut Text)) -> Result<()> {
        let mut lines = Text::default();
        if self.json {
            lines.0 = self.to_json(value)?;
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

/// Writes text that is already safe to stdout. A reader that has left, such as `head`, is not an
/// error.
pub fn print(text: &str) -> Result<()> {
    if STDOUT_IS_TAKEN.load(Ordering::Relaxed) {
        stderr(text);
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}

/// Writes `LEVEL: MESSAGE` to stderr. Later lines are indented, so none can pose as a message of
/// its own.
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

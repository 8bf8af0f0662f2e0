//! Printing the result of `check` or `bless`, for people, for programs and for GitHub.

use std::env;
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use clap::ColorChoice;
use conformance_gate::bless::Blessed;
use conformance_gate::ceremony::DELTA_MARKER;
use conformance_gate::finding::{Code, Finding, Severity};
use conformance_gate::report::Report;
use conformance_manifest::Tier;

use crate::git::Git;
use crate::output::{Output, counted, inert, print};
use crate::workspace::Workspace;

/// How a report is shown.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ReportStyle {
    /// Also print GitHub Actions annotations [default: when run by GitHub Actions]
    #[arg(long)]
    pub github: bool,
}

impl ReportStyle {
    /// Prints the report as the command's result.
    pub fn print(
        &self,
        report: &Report,
        workspace: &Workspace,
        color: Option<ColorChoice>,
        out: &Output,
    ) -> Result<()> {
        if out.is_json() {
            return out.report(report, |_| {});
        }
        let mut text = text(report, is_colored(color));
        if self.github || env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            // An annotation's path starts at the top of the repository.
            let prefix = Git::containing(workspace.root())
                .map(|git| PathBuf::from(git.prefix()))
                .unwrap_or_default();
            text.extend(report.findings.iter().filter_map(|finding| annotation(finding, &prefix)));
        }
        print(&text)
    }
}

fn is_colored(choice: Option<ColorChoice>) -> bool {
    let from_cargo = || env::var("CARGO_TERM_COLOR").ok()?.parse().ok();
    match choice.or_else(from_cargo).unwrap_or_default() {
        ColorChoice::Auto => AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never,
        choice => choice == ColorChoice::Always,
    }
}

fn text(report: &Report, is_colored: bool) -> String {
    let paint = |word: &str, color: AnsiColor| {
        let style = if is_colored { color.on_default().bold() } else { Style::new() };
        format!("{style}{word}{style:#}")
    };
    let mut lines: Vec<_> =
        report.blessed.iter().flat_map(what_was_blessed).map(|line| inert(&line)).collect();
    for finding in &report.findings {
        let label = match finding.severity {
            Severity::Silent => continue,
            Severity::Note => paint("note", AnsiColor::Cyan),
            Severity::Warning => paint("warning", AnsiColor::Yellow),
            Severity::Error => paint("error", AnsiColor::Red),
        };
        // The finding has escaped its own line breaks, and left those between its lines.
        let described = finding.to_string().lines().map(inert).collect::<Vec<_>>().join("\n");
        lines.push(format!("{label}{described}\n"));
    }
    lines.extend(report.fix_for_all().map(|fix| inert(&format!("to accept every change: {fix}"))));
    if report.blessed.is_none() {
        lines.push(inert(&format!("ceremonies: {}", describe_base(report))));
    }
    let verdict =
        if report.passed { paint("ok", AnsiColor::Green) } else { paint("failed", AnsiColor::Red) };
    lines.push(format!("{verdict}: {}", summary(report)));
    lines.join("\n") + "\n"
}

/// What ceremonies were judged against, in words.
pub(super) fn describe_base(report: &Report) -> String {
    match &report.base {
        Some(base) => format!("judged against {}", base.describe()),
        None => "not judged, since there is no commit to compare with".into(),
    }
}

fn what_was_blessed(blessed: &Blessed) -> Vec<String> {
    let mut lines = Vec::new();
    for Finding { code, key, old, new, message, vectors, .. } in &blessed.blessed {
        let verb = match code {
            Code::Unrecorded => "added",
            Code::Stale | Code::Unchecked => "removed",
            Code::Conflict | Code::BadVectors => "repaired",
            Code::Unapproved => "approved",
            Code::MissingMarker | Code::Renamed => "confirmed",
            Code::Uncarried => "accepted",
            Code::MissingSignature => "signed",
            Code::DroppedSignature => "restored",
            _ => "changed",
        };
        let mut tiers: Vec<_> = old.iter().chain(new).map(|state| state.tier.name()).collect();
        tiers.dedup();
        lines.push(match key.as_ref().filter(|_| !tiers.is_empty()) {
            Some(key) if vectors.is_empty() => {
                format!("{verb:>9}  {} ({})", key.text(), tiers.join(" to "))
            }
            Some(key) => {
                let count = counted(vectors.len() as u64, "vector", "vectors");
                format!("{verb:>9}  {} ({}, {count})", key.text(), tiers.join(" to "))
            }
            None => format!("{verb:>9}  {message}"),
        });
    }
    let verb = if blessed.dry_run { "to write" } else { "wrote" };
    lines.extend(blessed.files.iter().map(|file| format!("{verb:>9}  {}", file.display())));
    if blessed.has_change_at(Tier::Beta) {
        lines.push("note the beta change in the commit message".into());
    }
    if blessed.has_change_at(Tier::Delta)
        || blessed.blessed.iter().any(|it| it.code == Code::MissingMarker)
    {
        lines.push(format!("put {DELTA_MARKER} in the commit message"));
    }
    lines
}

fn summary(report: &Report) -> String {
    let entries = counted(report.entries as u64, "entry", "entries");
    let mut parts =
        vec![format!("{entries} in {}", counted(report.packages.len() as u64, "crate", "crates"))];
    parts.extend((report.pins > 0).then(|| counted(report.pins as u64, "pin", "pins")));
    if let Some(blessed) = &report.blessed {
        let done = if blessed.dry_run { "would be blessed (dry run)" } else { "blessed" };
        parts
            .push(format!("{} {done}", counted(blessed.blessed.len() as u64, "change", "changes")));
        if blessed.filtered_out > 0 {
            parts.push(format!("{} more outside the filter", blessed.filtered_out));
        }
    }
    let count = |is_wanted: fn(&&Finding) -> bool| report.findings.iter().filter(is_wanted).count();
    let counts = [
        (count(|it| it.code == Code::Unchecked), "unchecked", "unchecked"),
        (count(|it| it.severity == Severity::Warning), "warning", "warnings"),
        (count(|it| it.severity == Severity::Error), "error", "errors"),
        (
            report.blessed.as_ref().map_or(0, |it| it.broken),
            "enforced entry broken",
            "enforced entries broken",
        ),
    ];
    for (count, one, many) in counts.into_iter().filter(|(count, ..)| *count > 0) {
        parts.push(counted(count as u64, one, many));
    }
    parts.join(", ")
}

/// A finding as a workflow command of GitHub Actions.
fn annotation(finding: &Finding, prefix: &Path) -> Option<String> {
    let level = match finding.severity {
        Severity::Silent => return None,
        Severity::Note => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let source = finding.source.as_ref().and_then(|source| source.rsplit_once(':'));
    let place = match (&finding.file, finding.line, source) {
        (_, None, Some((file, line))) => Some((Path::new(file), line.to_string())),
        (file, line, _) => file.as_deref().map(|file| (file, line.unwrap_or(1).to_string())),
    };
    let place = place.map(|(file, line)| {
        let file = data(&inert(&prefix.join(file).to_string_lossy()))
            .replace(':', "%3A")
            .replace(',', "%2C");
        format!("file={file},line={line},")
    });
    let lines: Vec<_> =
        [finding.message.clone()].iter().chain(&finding.details()).map(|it| inert(it)).collect();
    let (place, title, message) =
        (place.unwrap_or_default(), finding.code.name(), data(&lines.join("\n")));
    Some(format!("::{level} {place}title={title}::{message}\n"))
}

//! The result of `check` or `bless`, for people, for programs and for GitHub.

use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use clap::ColorChoice;
use conformance_gate::finding::{Code, Finding, Fix, Severity};
use serde::Serialize;

use super::GateArgs;
use super::bless::Blessed;
use crate::git::Git;
use crate::output::{Output, counted, print};
use crate::workspace::Workspace;
use conformance_gate::project::Project;
use conformance_gate::shell::shown;

/// How a report is shown.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ReportStyle {
    /// Also print GitHub Actions annotations [default: when run by GitHub Actions]
    #[arg(long)]
    pub github: bool,
}

/// What the gate found. Paths start at the workspace's root.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether no finding is an error.
    pub passed: bool,
    /// How many entries the code gave.
    pub entries: usize,
    /// The packages that have entries.
    pub packages: Vec<String>,
    /// Everything found, alpha drift included.
    pub findings: Vec<Finding>,
    /// What `bless` did.
    #[serde(flatten)]
    pub(super) blessed: Option<Blessed>,
    #[serde(skip)]
    root: PathBuf,
    #[serde(skip)]
    color: Option<ColorChoice>,
}

/// The options that a printed `bless` command needs to see what this run saw.
fn repeated_options(workspace: &Workspace, args: &GateArgs) -> Vec<String> {
    let mut options = args.build.code_options();
    options.extend(args.hash.map(|hash| format!("--hash={hash}")));
    let nearest = env::current_dir()
        .ok()
        .and_then(|here| here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.exists()));
    let top = workspace.root().join("Cargo.toml");
    if nearest.is_none_or(|it| it != top && workspace.members().iter().all(|member| member.manifest_path != it)) {
        options.push(format!("--manifest-path={}", top.display()));
    }
    options
}

impl Report {
    pub(super) fn new(workspace: &Workspace, args: &GateArgs, survey: &Project, mut findings: Vec<Finding>) -> Self {
        let (root, options) = (workspace.root(), repeated_options(workspace, args));
        for finding in &mut findings {
            finding.file = finding.file.take().map(|file| within(root, &file));
            if let Some(fix) = &mut finding.fix {
                fix.options.extend(options.iter().cloned());
            }
        }
        let active = survey.selected().filter(|(_, observed)| !observed.entries.is_empty());
        Self {
            passed: findings.iter().all(|finding| finding.severity < Severity::Error),
            entries: survey.selected().map(|(_, observed)| observed.entries.len()).sum(),
            packages: active.map(|(member, _)| member.name.to_string()).collect(),
            findings,
            blessed: None,
            root: root.into(),
            color: args.build.color,
        }
    }

    /// Prints the report as the command's result.
    pub fn print(&self, out: &Output, style: &ReportStyle) -> Result<()> {
        if out.is_json() {
            return out.report(self, |_| {});
        }
        let mut text = self.text()?;
        if style.github || env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            text += &self.annotations();
        }
        print(&text)
    }

    fn text(&self) -> Result<String> {
        let from_cargo = || env::var("CARGO_TERM_COLOR").ok()?.parse().ok();
        let colored = match self.color.or_else(from_cargo).unwrap_or_default() {
            ColorChoice::Auto => AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        let paint = |word: &str, color: AnsiColor| {
            let style = if colored { color.on_default().bold() } else { Style::new() };
            format!("{style}{word}{style:#}")
        };
        let mut text = String::new();
        for line in self.blessed.iter().flat_map(Blessed::lines) {
            writeln!(text, "{}", shown(&line))?;
        }
        for finding in &self.findings {
            let label = match finding.severity {
                Severity::Silent => continue,
                Severity::Note => paint("note", AnsiColor::Cyan),
                Severity::Warning => paint("warning", AnsiColor::Yellow),
                Severity::Error => paint("error", AnsiColor::Red),
            };
            writeln!(text, "{label}{finding}")?;
        }
        if let Some(fix) = self.fix_for_all() {
            writeln!(text, "{}", shown(&format!("to accept every change: {fix}")))?;
        }
        let verdict = if self.passed { paint("ok", AnsiColor::Green) } else { paint("failed", AnsiColor::Red) };
        writeln!(text, "{verdict}: {}", self.summary())?;
        Ok(text)
    }

    /// One command for several findings, where each has one and they differ only in package, tier and key.
    fn fix_for_all(&self) -> Option<Fix> {
        let is_change = |finding: &&Finding| finding.severity > Severity::Note && finding.package.is_some();
        let changes: Vec<_> = self.findings.iter().filter(is_change).collect();
        let fixes =
            changes.iter().map(|it| it.fix.as_ref().filter(|fix| fix.key.is_some())).collect::<Option<Vec<_>>>()?;
        let tier = |it: &Finding| it.old.iter().chain(&it.new).map(|state| state.tier).max();
        let (_, strongest) = changes.iter().zip(&fixes).max_by_key(|(it, fix)| (tier(it), fix.options.len()))?;
        let mut options = Vec::new();
        for package in changes.iter().flat_map(|it| &it.package).collect::<std::collections::BTreeSet<_>>() {
            options.extend(["-p".to_string(), package.clone()]);
        }
        options.extend(strongest.options.iter().skip(2).cloned());
        (fixes.len() > 1).then_some(Fix { options, key: None })
    }

    fn summary(&self) -> String {
        let (entries, packages) = (self.entries as u64, self.packages.len() as u64);
        let mut parts =
            vec![format!("{} in {}", counted(entries, "entry", "entries"), counted(packages, "crate", "crates"))];
        parts.extend(self.blessed.as_ref().map(Blessed::summary));
        let count = |wanted: &dyn Fn(&Finding) -> bool| self.findings.iter().filter(|it| wanted(it)).count() as u64;
        let counts = [
            (count(&|it| it.code == Code::Unchecked), "unchecked", "unchecked"),
            (count(&|it| it.severity == Severity::Warning), "warning", "warnings"),
            (count(&|it| it.severity == Severity::Error), "error", "errors"),
        ];
        parts.extend(
            counts.iter().filter(|(count, ..)| *count > 0).map(|&(count, one, many)| counted(count, one, many)),
        );
        parts.join(", ")
    }

    /// Workflow commands, whose paths start at the top of the repository.
    fn annotations(&self) -> String {
        let prefix = Git::containing(&self.root).map(|git| PathBuf::from(git.prefix())).unwrap_or_default();
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let annotation = |finding: &Finding| {
            let level = match finding.severity {
                Severity::Silent => return None,
                Severity::Note => "notice",
                Severity::Warning => "warning",
                Severity::Error => "error",
            };
            let source = finding.source.as_ref().and_then(|source| source.rsplit_once(':'));
            let place = match (&finding.file, finding.line, source) {
                (_, None, Some((file, line))) => Some((Path::new(file), line.to_string())),
                (file, line, _) => file.as_deref().map(|file| (file, line.unwrap_or(1).to_string())),
            };
            let place = place.map(|(file, line)| {
                let file = data(&shown(&prefix.join(file).to_string_lossy())).replace(':', "%3A").replace(',', "%2C");
                format!("file={file},line={line},")
            });
            let lines: Vec<_> =
                [finding.message.clone()].iter().chain(&finding.details()).map(|it| shown(it)).collect();
            Some(format!(
                "::{level} {}title={}::{}\n",
                place.unwrap_or_default(),
                finding.code.name(),
                data(&lines.join("\n"))
            ))
        };
        self.findings.iter().filter_map(annotation).collect()
    }
}

/// A path from the workspace's root, if it is below it.
pub(super) fn within(root: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).into()
}

//! Making a proof that is fit to hand out, and telling people how to check it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use conformance_circuits::ProofFile;
use conformance_manifest::{HashVersion, Layout, MAX_ENCODED_BYTES, Manifest, Query};
use conformance_prover::{
    Phase, ProofFormat, Request, Statement, memory_needed, prove_as, statement,
};
use conformance_verifier::{
    Lookup, Overview, Summary, Verified, read_manifest, verify_conformance, verify_stability,
};
use serde::Serialize;

use crate::files::{is_stdout, read_up_to};
use crate::output::{Output, Progress, counted, quote, tell};
use crate::snapshots::{LoadedManifest, SchemeChoice, Snapshots};
use crate::verdict::even_if_broken;
use crate::{memory, summary};

/// What to disclose.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct DiscloseArgs {
    /// Prove present or absent: 'NAME :: "SCENARIO"', every entry named NAME, or every entry under
    /// 'PREFIX*'
    #[arg(long, value_name = "KEY")]
    pub disclose: Vec<Query>,
}

/// Which format to prove in.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(skip)]
pub struct FormatArgs {
    /// small, or fast, which is larger and the only kind that release 0.1 verifies [default: small]
    #[arg(long, value_name = "KIND")]
    pub proof: Option<ProofFormat>,
}

/// The scheme of the earlier manifest, for a command whose options for that manifest form the group
/// `earlier`.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(skip)]
pub struct SinceScheme {
    /// The earlier root's hash [default: what its workspace or files say, else --hash]
    #[arg(long, value_name = "HASH", requires = "earlier", help_heading = "Stability")]
    since_hash: Option<HashVersion>,
    /// The earlier manifest's layout [default: what its workspace or files say, else --layout]
    #[arg(long, value_name = "LAYOUT", requires = "earlier", help_heading = "Stability")]
    since_layout: Option<Layout>,
}

/// Reads an exported manifest. Its bytes give its layout, but nothing in them names its hash.
pub fn read_export(path: &Path, choice: SchemeChoice) -> Result<Manifest> {
    let (bytes, name) = (read_up_to(path, MAX_ENCODED_BYTES)?, path.display());
    ensure!(
        bytes.len() <= MAX_ENCODED_BYTES,
        "{name} is over the limit of {MAX_ENCODED_BYTES} bytes for a manifest"
    );
    let manifest = read_manifest(choice.hash.unwrap_or_default(), &bytes)
        .map_err(|error| anyhow!("{name}: {error}"))?;
    let layout = manifest.scheme().layout;
    ensure!(
        choice.layout.is_none_or(|asked| asked == layout),
        "{name} is in the {layout} layout, and another would give another root; leave the layout option out"
    );
    Ok(manifest)
}

impl SinceScheme {
    /// The earlier manifest, from its export. `later` is what the options say of the later one.
    pub fn read_export(&self, path: &Path, later: SchemeChoice) -> Result<Manifest> {
        read_export(
            path,
            SchemeChoice { hash: self.since_hash.or(later.hash), layout: self.since_layout },
        )
    }

    /// The earlier manifest. `later` is what the options say of the later one.
    pub fn load(&self, snapshots: &Snapshots, later: SchemeChoice) -> Result<LoadedManifest> {
        let options = SchemeChoice { hash: self.since_hash, layout: self.since_layout };
        let origin = &snapshots.origin;
        ensure!(
            !snapshots.files.is_empty(),
            "found no encoding.snap or mechanism.snap in {origin}, so there is no earlier root; for a first \
             release, give no earlier one"
        );
        let Some(files) = snapshots.released.clone() else {
            return snapshots.load_or(options, later);
        };
        // Clients hold the root that one workspace had. A root over parts of several never existed.
        tell(
            "note",
            format_args!(
                "workspaces were joined or split since the earlier release, so the proof starts from the root of \
                 {origin}; `cargo conformance diff` compares the crates of today's workspace"
            ),
        );
        Snapshots { files, ..snapshots.clone() }.load_or(options, later)
    }
}

/// A proof that the verifier has accepted.
#[derive(Clone, Debug)]
pub struct Proved {
    /// The proof file.
    pub bytes: Vec<u8>,
    /// What it states.
    pub summary: Summary,
    release: Verified,
}

/// Proves a request, showing progress, and checks the proof as a client would.
pub fn prove_checked(request: &Request<'_>, format: FormatArgs) -> Result<Proved> {
    let format = format.proof.unwrap_or_default();
    memory::require(memory_needed(format, request)?)?;
    let entries = counted(request.manifest.counts().total(), "entry", "entries");
    let mut progress = Progress::default();
    let proof = prove_as(format, request, |phase| {
        progress.show(format_args!("proving {entries}: {}", activity(phase)))
    })?;

    progress.show(format_args!("proving {entries}: verifying the proof"));
    Proved::check(&proof.statement, proof.bytes)
        .context("the proof just made does not verify, which is a bug or a hardware fault")
}

fn activity(phase: Phase) -> &'static str {
    match phase {
        Phase::Hash => "hashing (1/6)",
        Phase::Trace => "filling the tables (2/6)",
        Phase::Commit => "committing (3/6)",
        Phase::Lookups => "balancing lookups (4/6)",
        Phase::Zerocheck => "checking constraints (5/6)",
        Phase::Open => "opening the commitment (6/6)",
        _ => "working",
    }
}

#[derive(Serialize)]
struct Report<'a, Extra> {
    #[serde(flatten)]
    summary: &'a Summary,
    file: Option<String>,
    proof_bytes: usize,
    verify_command: &'a str,
    #[serde(flatten)]
    extra: Extra,
}

impl Proved {
    fn check(statement: &Statement, bytes: Vec<u8>) -> Result<Self> {
        let root = statement.manifest.root;
        let release = match &statement.since {
            None => verify_conformance(root, &bytes),
            Some(since) => even_if_broken(verify_stability(since.manifest.root, root, &bytes)),
        }?;
        Ok(Self { bytes, summary: release.summary(), release })
    }

    /// An existing proof, if it holds and states exactly what the request would. Any format will
    /// do, unless one is asked for.
    pub fn reuse(request: &Request<'_>, format: FormatArgs, bytes: &[u8]) -> Option<Self> {
        let (file, statement) = (ProofFile::decode(bytes).ok()?, statement(request).ok()?);
        let is_wanted =
            file.statement == statement && format.proof.is_none_or(|format| format == file.format);
        is_wanted.then(|| Self::check(&statement, bytes.into()).ok())?
    }

    /// The options of `verify` that check all of this proof's roots and its label.
    pub fn verify_options(&self) -> Vec<String> {
        let root = |prefix: &str, Overview { root, hash, .. }: &Overview| {
            let hash = (*hash != HashVersion::default()).then(|| format!("--{prefix}hash {hash}"));
            [format!("--{prefix}root {root}")].into_iter().chain(hash)
        };
        let Summary { manifest, since, label, .. } = &self.summary;
        let label = label.as_deref().map(|label| format!("--label={}", quote(label)));
        root("", manifest)
            .chain(since.iter().flat_map(|since| root("since-", since)))
            .chain(label)
            .collect()
    }

    /// The command that checks this proof in a file.
    pub fn verify_command(&self, file: &Path) -> String {
        let file = if is_stdout(file) { "-".into() } else { file.to_string_lossy() };
        let lead = if file.starts_with('-') && file != "-" { "./" } else { "" };
        format!(
            "cargo conformance verify {} {lead}{}",
            self.verify_options().join(" "),
            quote(&file)
        )
    }

    /// Prints the statement and how to check it as the command's result. `extra` adds fields to the
    /// JSON.
    pub fn report(
        &self,
        out: &Output,
        queries: &[Query],
        file: Option<&Path>,
        verify_command: &str,
        extra: impl Serialize,
    ) -> Result<()> {
        let file = file.map(|file| file.display().to_string());
        let report = Report {
            summary: &self.summary,
            file,
            proof_bytes: self.bytes.len(),
            verify_command,
            extra,
        };
        out.report(&report, |text| {
            summary::write_own(&self.summary, text);
            for query in queries.iter().filter(|query| self.release.query(query) == Lookup::Absent)
            {
                text.field("absent", query);
            }
            let place = report.file.iter().map(|file| format!(" in {file}")).collect::<String>();
            text.field("proof", format_args!("{} bytes{place}", report.proof_bytes));
            text.line("");
            text.line("To check it:");
            text.line(format_args!("  {verify_command}"));
        })
    }
}

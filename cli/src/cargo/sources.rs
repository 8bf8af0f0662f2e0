//! Making sure that what cargo reuses was built from the sources that are here now.
//!
//! Cargo goes by modification times, and names a member's build by its path within the workspace.
//! So it reuses the build of another worktree that shares the target folder, and misses an edit
//! whose time was set back. Beside each build of a local package we keep a stamp with the hash of
//! its sources. A reused build without the right stamp is removed, which makes cargo build it and
//! its dependents again.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, BuildScript, PackageId};
use conformance_gate::record::FOLDER;
use walkdir::{DirEntry, WalkDir};

use crate::workspace::Workspace;

const FOLDER_VARIABLE: &str = "CARGO_MANIFEST_DIR";

/// One compilation, or one run of a build script.
pub(super) struct Unit {
    /// The file without which cargo does the work again.
    product: PathBuf,
    /// When the product was written.
    written: SystemTime,
    /// The folder of the package.
    folder: PathBuf,
    inputs: Vec<PathBuf>,
    is_reused: bool,
}

/// Packages from a registry or from git never change under one name.
pub(super) fn is_local(package: &PackageId) -> bool {
    package.repr.starts_with("path+")
}

pub(super) fn modified(path: &Path) -> Result<SystemTime> {
    fs::metadata(path)
        .and_then(|it| it.modified())
        .with_context(|| format!("cannot read {}", path.display()))
}

impl Unit {
    /// A compilation, whose inputs the compiler listed in a `.d` file.
    pub fn compiled(artifact: &Artifact, workspace: &Workspace) -> Result<Self> {
        let found = artifact.filenames.iter().find_map(|file| locate(file.as_std_path()));
        let (product, list) = found.with_context(|| {
            let name = &artifact.target.name;
            format!("cannot tell what `{name}` was built from; run `cargo clean` and try again")
        })?;
        let list =
            fs::read_to_string(&list).with_context(|| format!("cannot read {}", list.display()))?;
        // Each input has a rule of its own, with nothing after the colon.
        let inputs = list
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.strip_suffix(':'));
        let inputs = inputs.map(|input| workspace.root().join(input.replace("\\ ", " "))).collect();
        let folder = artifact.manifest_path.with_file_name("").into();
        Ok(Self {
            written: modified(&product)?,
            product,
            folder,
            inputs,
            is_reused: artifact.fresh,
        })
    }

    /// A run of the build script of the package in `folder`, by a cargo that was started at
    /// `start`.
    pub fn script_run(script: &BuildScript, folder: &Path, start: SystemTime) -> Result<Self> {
        let product: PathBuf = script.out_dir.with_file_name("output").into();
        let output =
            fs::read(&product).with_context(|| format!("cannot read {}", product.display()))?;
        let output = String::from_utf8_lossy(&output);
        let instructions = output.lines().filter_map(|line| line.strip_prefix("cargo:"));
        let rules: Vec<_> = instructions
            .filter_map(|it| it.trim_start_matches(':').strip_prefix("rerun-if-"))
            .collect();
        let mut inputs = Vec::new();
        for watched in rules.iter().filter_map(|rule| rule.strip_prefix("changed=")) {
            inputs.extend(files_below(&folder.join(watched.trim()), |_| true));
        }
        if rules.is_empty() {
            inputs.extend(files_below(folder, belongs_to_package));
        }
        let written = modified(&product)?;
        Ok(Self { product, written, folder: folder.into(), inputs, is_reused: written < start })
    }

    /// Whether the product comes from the sources that are here. One that cargo has just made gets
    /// its stamp.
    pub fn verify(&self, workspace: &Workspace) -> Result<bool> {
        let path = self.product.with_added_extension("sources");
        let stamp = format!("{:?} {}\n", self.written, self.hash_inputs(workspace));
        if self.is_reused {
            return Ok(fs::read_to_string(path).is_ok_and(|found| found == stamp));
        }
        fs::write(&path, stamp).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(true)
    }

    fn hash_inputs(&self, workspace: &Workspace) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        let mut knows_its_folder = false;
        for input in &self.inputs {
            // An input that is gone hashes as nothing, which differs from the hash of an empty
            // file.
            let Ok(bytes) = fs::read(input) else { continue };
            hasher.update(blake3::hash(&bytes).as_bytes());
            let is_outside =
                !input.starts_with(workspace.root()) && !input.starts_with(self.build_folder());
            knows_its_folder |=
                is_outside || String::from_utf8_lossy(&bytes).contains(FOLDER_VARIABLE);
        }
        // Code that holds an absolute path would go on reading the files of the worktree that built
        // it.
        if knows_its_folder {
            hasher.update(self.folder.as_os_str().as_encoded_bytes());
        }
        hasher.finalize()
    }

    /// The folder of the profile, which also holds what build scripts generate.
    fn build_folder(&self) -> &Path {
        self.product.ancestors().nth(2).unwrap_or(&self.product)
    }

    /// Whether no other build has replaced the product since it was verified.
    pub fn is_untouched(&self) -> bool {
        modified(&self.product).is_ok_and(|written| written == self.written)
    }

    /// Makes cargo do the work again.
    pub fn discard(&self) -> Result<()> {
        match fs::remove_file(&self.product) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.with_context(|| format!("cannot remove {}", self.product.display())),
        }
    }
}

/// The compiler's own copy of a file that cargo reports, and the `.d` file beside it.
fn locate(reported: &Path) -> Option<(PathBuf, PathBuf)> {
    let (folder, name, stem) =
        (reported.parent()?, reported.file_name()?, reported.file_stem()?.to_str()?);
    if stem.starts_with("build-script-") {
        let mut files = fs::read_dir(folder).ok()?.flatten().map(|file| file.path());
        let list = files.find(|file| file.extension().is_some_and(|extension| extension == "d"))?;
        return Some((list.with_extension(std::env::consts::EXE_EXTENSION), list));
    }
    let stems = [stem.strip_prefix("lib").unwrap_or(stem), stem];
    let candidates = [folder.join("deps"), folder.into()].into_iter();
    let mut candidates =
        candidates.flat_map(|at| stems.map(|stem| (at.join(name), at.join(format!("{stem}.d")))));
    candidates.find(|(product, list)| product.exists() && list.exists())
}

fn files_below(top: &Path, wanted: fn(&DirEntry) -> bool) -> impl Iterator<Item = PathBuf> + use<> {
    let all = WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter();
    let found = all.filter_entry(move |entry| entry.depth() == 0 || wanted(entry)).flatten();
    found.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

/// Leaves out hidden files, snapshots, other packages and target folders.
fn belongs_to_package(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_apart =
        ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|mark| entry.path().join(mark).exists());
    let is_output = entry.depth() == 1 && [FOLDER, "target"].contains(&&*name);
    !name.starts_with('.') && !is_apart && !is_output
}

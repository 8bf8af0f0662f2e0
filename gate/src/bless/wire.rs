//! Brings each file of vectors up to the entries that are blessed. A vector comes and goes only
//! with its entry.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use conformance_manifest::{Key, Kind};

use super::draft::Draft;
use super::files::FileChange;
use super::{Permission, Settled};
use crate::error::GateError;
use crate::finding::{Code, Finding, Severity};
use crate::project::Project;
use crate::record::read_file;
use crate::wire::{EXTENSION, MAX_FILE_BYTES, VectorFile, WireType, file_name, folder, is_vector};

/// The labels of the entries that each type will have.
type Labels<'a> = BTreeMap<&'a [u8], BTreeSet<&'a str>>;

/// The files of vectors that change. The findings that they settle are moved among those that are
/// done.
pub fn plan(
    project: &Project,
    draft: &Draft<'_>,
    permission: &Permission,
    settled: &mut Settled,
) -> Result<Vec<FileChange>, GateError> {
    let mut changes = Vec::new();
    for (member, observed) in project.selected() {
        let snapshot = &member.records.0[Kind::Mechanism as usize].path;
        let Some(folder) =
            snapshot.parent().filter(|_| draft.writable.contains(snapshot)).map(folder)
        else {
            continue;
        };
        let mut labels = Labels::new();
        for key in draft.files[snapshot].entries.keys().filter(|key| is_vector(key)) {
            labels
                .entry(key.name())
                .or_default()
                .extend(key.scenario().and_then(|it| str::from_utf8(it).ok()));
        }
        for (name, wire) in &observed.wire {
            let (key, path) = (Key::encoding(name).ok(), folder.join(file_name(name)));
            let labels = labels.get(name.as_bytes()).cloned().unwrap_or_default();
            let Some((file, codes)) = updated(name, wire, &labels, permission) else { continue };
            let is_settled =
                |it: &mut Finding| it.key == key && codes.contains(&it.code) && is_open(it);
            settled.done.extend(settled.left.extract_if(.., is_settled));
            if file != wire.recorded || wire.damage.is_some() || !wire.edited.is_empty() {
                let text = file.render();
                if text.len() > MAX_FILE_BYTES {
                    return Err(GateError::TooManyVectors(name.clone()));
                }
                changes.push(FileChange { path, text: Some(text) });
            }
        }
        let is_kept = |name: &str| {
            observed.wire.contains_key(name)
                || !permission.covers(Key::encoding(name).ok().as_ref())
        };
        changes.extend(
            unregistered(&folder, &labels, is_kept).into_iter().filter(|_| !permission.only_new),
        );
    }
    Ok(changes)
}

/// Whether there is anything to settle. What a codec cannot carry stays a warning once it is
/// accepted.
fn is_open(finding: &Finding) -> bool {
    finding.code != Code::Uncarried || finding.fix.is_some() || finding.severity == Severity::Error
}

/// The type's file with the vectors of these `labels`, and the findings that it settles. None
/// leaves the file alone.
fn updated(
    name: &str,
    wire: &WireType,
    labels: &BTreeSet<&str>,
    permission: &Permission,
) -> Option<(VectorFile, Vec<Code>)> {
    let may_change = !permission.only_new && permission.covers(Key::encoding(name).ok().as_ref());
    let mut file = VectorFile {
        name: name.into(),
        uncarried: wire.recorded.uncarried.clone(),
        ..VectorFile::default()
    };
    // Old vectors and new ones must have the same names for their types, or one would seem to have
    // replaced the other.
    let has_additions = labels.iter().any(|&label| !wire.recorded.vectors.contains_key(label));
    for &label in labels {
        let (old, new) = (wire.recorded.vectors.get(label), wire.vectors.get(label));
        let is_taken_along = has_additions && !wire.renamed.contains(label);
        let vector = if may_change || is_taken_along { new.or(old) } else { old.or(new) };
        file.vectors.extend(vector.map(|vector| (label.into(), vector.clone())));
    }
    let is_whole = file.vectors.len() == labels.len();
    let is_damaged = wire.damage.is_some() || !wire.edited.is_empty();
    // Writing a damaged file again would lose what it holds of the vectors that cannot be
    // generated.
    if (is_damaged && !(is_whole && may_change))
        || (file.vectors.is_empty() && !wire.was_recorded() && !is_damaged)
    {
        return None;
    }
    let mut codes = Vec::from_iter(is_whole.then_some(Code::BadVectors));
    if may_change {
        codes.push(Code::Renamed);
        let uncarried =
            wire.unreached.iter().filter(|part| part.is_uncarried).map(|part| part.path.clone());
        let uncarried: BTreeSet<_> = uncarried.collect();
        // A new type that its codec cannot carry is a mistake. For a recorded one, it is a change
        // like any other.
        if wire.was_recorded() && permission.tier >= wire.tier {
            codes.push(Code::Uncarried);
            file.uncarried = uncarried;
        } else {
            file.uncarried.retain(|path| uncarried.contains(path));
        }
    }
    Some((file, codes))
}

/// Drops, from the file of each type that is not `is_kept`, the vectors whose entries are gone.
fn unregistered(
    folder: &Path,
    labels: &Labels<'_>,
    is_kept: impl Fn(&str) -> bool,
) -> Vec<FileChange> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|found| found.path());
    let paths: BTreeSet<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION)).collect();
    let change = |path: PathBuf| {
        // A file that we cannot read, or did not name, may be somebody else's.
        let mut file = VectorFile::parse(&read_file(&path, MAX_FILE_BYTES).ok()?).ok()?;
        if is_kept(&file.name) || !path.ends_with(file_name(&file.name)) {
            return None;
        }
        let (kept, count) = (labels.get(file.name.as_bytes()), file.vectors.len());
        file.vectors.retain(|label, _| kept.is_some_and(|kept| kept.contains(&**label)));
        let text = kept.map(|_| file.render());
        (text.is_none() || file.vectors.len() < count).then_some(FileChange { path, text })
    };
    paths.into_iter().filter_map(change).collect()
}

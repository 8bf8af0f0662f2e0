//! Bounded reads and atomic writes. The path `-` stands for stdin or stdout.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use crate::output;

/// How the name of a file starts until it is complete. Six random letters and digits follow.
const DRAFT_PREFIX: &str = ".conformance";

/// Reads a file, but no more than one byte past `limit`: a longer result means that the file is
/// over it.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let (most, mut bytes) = (limit as u64 + 1, Vec::new());
        if path.as_os_str() == "-" {
            return io::stdin().take(most).read_to_end(&mut bytes).map(|_| bytes);
        }
        let file = File::open(path)?;
        bytes.try_reserve_exact(file.metadata()?.len().min(most) as usize)?;
        file.take(most).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Whether the path is `-`, or leads where stdout does, as `/dev/stdout` does.
pub fn is_stdout(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        use std::os::unix::fs::MetadataExt;
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let stdout = io::stdout()
            .as_fd()
            .try_clone_to_owned()
            .and_then(|stdout| File::from(stdout).metadata());
        let is_same = fs::metadata(path)
            .is_ok_and(|file| stdout.is_ok_and(|it| identity(it) == identity(file)));
        if is_same && path != Path::new("/dev/null") {
            return true;
        }
    }
    path.as_os_str() == "-"
}

/// Whether the path is a device, a pipe or an open descriptor. These are added to, never replaced.
fn is_stream(path: &Path) -> bool {
    let is_descriptor =
        ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|start| path.starts_with(start));
    is_descriptor || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

/// Replaces a file in one step, so that a crash or a second writer leaves one whole version.
///
/// The file keeps its permissions, a symbolic link is written through, and a device or pipe is
/// written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if is_stdout(path) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if is_stream(path) {
        File::options().append(true).open(path).and_then(|mut stream| stream.write_all(bytes))
    } else {
        replace(path, bytes)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let path = if existing.is_some() { fs::canonicalize(path)? } else { path.to_path_buf() };
    let fill = |mut file: &File| {
        if let Some(existing) = &existing {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()
    };
    // A file with no name vanishes however the process ends. Not every file system can make one.
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder_of(&path), flags, Mode::from(0o666)).map(File::from) {
            fill(&file)?;
            let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
            let link = |name: &Path| Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            if let Ok(draft) = draft_beside(&path, link) {
                return Ok(draft.persist(path)?);
            }
        }
    }
    let draft = draft_beside(&path, |name| File::create_new(name))?;
    fill(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

fn draft_beside<T>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(path), create)
}

/// Whether the path is that of a file which an interrupted [`write_atomically`] left.
pub fn is_draft(path: &Path) -> bool {
    let random = path.file_name().and_then(|name| name.to_str()?.strip_prefix(DRAFT_PREFIX));
    random.is_some_and(|random| {
        random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses, before any work is done, a path that a proof or an export cannot or must not be written
/// to.
///
/// If the path is stdout, the command's report goes to stderr from here on, so that stdout has the
/// bytes alone.
pub fn check_destination(path: &Path) -> Result<()> {
    let problem =
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("snap")) {
            "`.snap` is for snapshot files, so choose another name"
        } else if is_stdout(path) && io::stdout().is_terminal() {
            "it is the terminal; name a file, or redirect the output"
        } else if is_stdout(path) {
            output::report_on_stderr();
            return Ok(());
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            "it is a folder"
        } else if !folder_of(path).is_dir() {
            "its folder does not exist"
        } else if is_stream(path) {
            return Ok(());
        } else {
            let real = fs::canonicalize(path).unwrap_or_else(|_| path.into());
            let trial = tempfile::tempfile_in(folder_of(&real)).map(drop);
            return trial.with_context(|| {
                format!("cannot write {}: its folder takes no new file", path.display())
            });
        };
    bail!("cannot write {}: {problem}", path.display())
}

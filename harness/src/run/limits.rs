//! How much a crate's entries may read, give and print.

use std::path::Path;
use std::{fs, io};

/// The most bytes that one run of all the entries may give, with their names.
pub const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// The most that a worker may print.
const MAX_PRINTED_BYTES: u64 = 64 << 20;

/// The largest scenario file.
const MAX_SCENARIO_BYTES: u64 = 256 << 20;

/// The most memory that a type's codec may take.
pub const MAX_CODEC_MEMORY_BYTES: usize = 1 << 30;

pub fn too_much_memory() -> String {
    let limit = MAX_CODEC_MEMORY_BYTES >> 20;
    format!(
        "took more than {limit} MiB of memory: bound what the decoder allocates for a length that it reads"
    )
}

/// The memory that this process has in use, where the system says.
pub fn resident_bytes() -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"))?;
    kibibytes.trim().parse::<usize>().ok()?.checked_mul(1024)
}

pub fn too_much_output() -> String {
    let limit = MAX_OUTPUT_BYTES >> 20;
    format!(
        "takes the crate's entries past the limit of {limit} MiB: return a hash of a large result"
    )
}

pub fn too_much_printed() -> String {
    let limit = MAX_PRINTED_BYTES >> 20;
    format!(
        "was running when the crate's entries had printed more than the limit of {limit} MiB: print less"
    )
}

/// Whether the files beside a worker's log, which take what it prints, have passed the limit.
pub fn printed_too_much(log: &Path) -> bool {
    let size = |stream: &str| fs::metadata(log.with_extension(stream)).map_or(0, |file| file.len());
    size("stdout") + size("stderr") > MAX_PRINTED_BYTES
}

/// Reads a scenario file, unless it is past the limit.
pub fn read_scenario(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > MAX_SCENARIO_BYTES {
        let limit = MAX_SCENARIO_BYTES >> 20;
        return Err(io::Error::other(format!("the file is larger than the limit of {limit} MiB")));
    }
    fs::read(path)
}

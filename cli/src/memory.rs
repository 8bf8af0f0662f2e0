//! How much more memory this process can have, so that a job too large for it is refused and not
//! killed.

use anyhow::{Result, bail};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Refuses a job that needs more than the machine, the control group or a resource limit leaves.
pub fn require(needed: u64) -> Result<()> {
    match rooms().into_iter().min() {
        Some((room, bound)) if room < needed => bail!(
            "this proof needs about {} MiB of memory, but {bound} leaves {} MiB; free some, or use a larger machine",
            needed.div_ceil(1 << 20),
            room >> 20
        ),
        _ => Ok(()),
    }
}

/// The lower of `ulimit -v` and `ulimit -d`, in bytes.
pub fn address_limit() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data]
            .into_iter()
            .filter_map(|resource| getrlimit(resource).current)
            .min()
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// Under such a limit, starts this program again with allocators that reserve little.
///
/// mimalloc reserves 1 GiB at its first use, and glibc 64 MiB for each thread. That is free without
/// a limit, and takes most of the room under one. Both read their settings from the environment
/// before `main` starts.
pub fn restart_if_address_space_is_limited() {
    #[cfg(target_os = "linux")]
    {
        use std::env;
        use std::os::unix::process::CommandExt;
        const RESERVE: &str = "MIMALLOC_ARENA_RESERVE";
        if address_limit().is_some()
            && env::var_os(RESERVE).is_none()
            && let Ok(program) = env::current_exe()
        {
            let mut again = std::process::Command::new(program);
            again.args(env::args_os().skip(1)).env(RESERVE, "32MiB").env("MALLOC_ARENA_MAX", "1");
            // It returns only if it failed, and then this process carries on with less room.
            let _ = again.exec();
        }
    }
}

/// The bytes left under each bound that the system reports.
fn rooms() -> Vec<(u64, &'static str)> {
    let (Ok(mut system), Ok(pid)) = (System::new(), sysinfo::get_current_pid()) else {
        return Vec::new();
    };
    system.refresh_memory();
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    let Some(process) = system.process(pid) else { return Vec::new() };

    let mut rooms = Vec::new();
    // macOS compresses memory and grows its swap on demand, so what it calls available is no bound.
    let machine =
        if cfg!(target_os = "macos") { system.total_memory() } else { system.available_memory() };
    rooms.extend(
        (system.total_memory() > 0).then_some((machine + system.free_swap(), "this machine")),
    );
    // The group's own count of free memory would take the page cache for used.
    let group = process.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    rooms.extend(group.map(|room| (room, "the container's limit")));
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        // These limits also count the gaps between the allocator's blocks, for which a fifth is set
        // aside.
        let usable = |limit: u64, used: u64| limit.saturating_sub(used) / 5 * 4;
        let under =
            |resource, used: u64| getrlimit(resource).current.map(|limit| usable(limit, used));
        rooms.extend(
            under(Resource::As, process.virtual_memory()).map(|room| (room, "`ulimit -v`")),
        );
        rooms.extend(under(Resource::Data, process.memory()).map(|room| (room, "`ulimit -d`")));
    }
    rooms
}

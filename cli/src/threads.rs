//! Starting as many worker threads as the system allows, where rayon alone would panic.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::{env, io};

use anyhow::{Context, Result};
use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::memory;

/// Under a limit on address space, one thread is allowed for each this many bytes, so that most is
/// left for the work.
const BYTES_PER_THREAD: u64 = 128 << 20;

/// A thread that has started, and waits to be told which worker it is.
struct Waiting {
    role: Sender<ThreadBuilder>,
    thread: JoinHandle<()>,
}

impl Waiting {
    fn start() -> io::Result<Self> {
        let (role, told) = mpsc::channel::<ThreadBuilder>();
        let thread =
            thread::Builder::new().spawn(move || told.recv().map_or((), ThreadBuilder::run))?;
        Ok(Self { role, thread })
    }

    fn dismiss(self) {
        drop(self.role);
        // It had no work, so it cannot have panicked.
        let _ = self.thread.join();
    }
}

/// Starts rayon's global pool, with `RAYON_NUM_THREADS` threads or one for each core, or fewer if a
/// limit is near.
pub fn start() -> Result<()> {
    let asked = env::var("RAYON_NUM_THREADS")
        .ok()
        .and_then(|count| count.parse().ok())
        .filter(|&count| count > 0);
    let asked = asked.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    let affordable =
        memory::address_limit().map_or(usize::MAX, |limit| (limit / BYTES_PER_THREAD) as usize);
    let wanted = asked.min(affordable).min(rayon::max_num_threads());

    // Rayon gets one try at its pool, so the threads are started first, and it is told how many
    // there are.
    let mut waiting: Vec<_> = (0..wanted).map_while(|_| Waiting::start().ok()).collect();
    if waiting.len() < wanted {
        // Threads count against the limit on processes, under which cargo and git must still start.
        waiting.split_off(waiting.len() / 4).into_iter().for_each(Waiting::dismiss);
    }
    let pool = ThreadPoolBuilder::new().num_threads(waiting.len().max(1));
    let pool = if waiting.is_empty() { pool.use_current_thread() } else { pool };
    let assign = |worker: ThreadBuilder| {
        let sent = waiting.pop().and_then(|thread| thread.role.send(worker).ok());
        sent.ok_or_else(|| io::Error::other("a thread ended early"))
    };
    pool.spawn_handler(assign).build_global().context("cannot start threads")
}

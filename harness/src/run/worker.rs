//! The process in which registrations run, under a watchdog.

use std::cell::RefCell;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, panic, process, thread};

use conformance_gate::finding::Code;
use conformance_gate::log::{EventKind, PASSES, PROTOCOL, Writer};

use super::{Recorder, Registration, limits};
use crate::gate::CrateUnderTest;

/// Room for the nox VM, whose arena lives on the stack and is copied in debug builds.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The message and place of this thread's latest panic.
pub fn last_panic() -> String {
    LAST_PANIC.take()
}

/// The log, which the registrations and the watchdog share.
pub struct Channel(Mutex<Activity>);

struct Activity {
    writer: Writer,
    /// When the work last moved on.
    moved: Instant,
    /// How much the current pass has logged.
    logged_bytes: usize,
    /// While a type's codec runs, the memory that was in use before it.
    memory_before_codec: Option<usize>,
}

impl Activity {
    /// Adds an event, unless it takes the pass over its limit.
    fn push(&mut self, tag: EventKind, fields: &[&[u8]]) {
        self.logged_bytes += fields.iter().map(|field| field.len()).sum::<usize>();
        if self.logged_bytes > limits::MAX_OUTPUT_BYTES {
            self.stop(Code::TooLarge, &limits::too_much_output());
        }
        self.writer.push(tag, fields);
        if tag == EventKind::Pass {
            self.logged_bytes = 0;
        }
    }

    fn flush(&mut self) {
        if let Err(error) = self.writer.flush() {
            eprintln!("cannot write the gate's log: {error}");
            process::exit(2);
        }
    }

    /// Fails the running entry and ends the process, which is the only way to stop code that never
    /// returns.
    fn stop(&mut self, code: Code, message: &str) -> ! {
        self.writer.push(EventKind::Fault, &[code.name().as_bytes(), message.as_bytes()]);
        self.flush();
        process::exit(0)
    }
}

impl Channel {
    fn lock(&self) -> MutexGuard<'_, Activity> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn queue(&self, tag: EventKind, fields: &[&[u8]]) {
        self.lock().push(tag, fields);
    }

    /// Writes the event out before the caller runs code that may never return.
    pub fn send(&self, tag: EventKind, fields: &[&[u8]]) {
        let mut progress = self.lock();
        progress.push(tag, fields);
        progress.moved = Instant::now();
        progress.memory_before_codec = match tag {
            EventKind::Trying => progress.memory_before_codec.or_else(limits::resident_bytes),
            _ => None,
        };
        progress.flush();
    }
}

/// Makes the passes of the worker with this `index`, appending to the log at `path`.
pub fn work(gate: &CrateUnderTest, path: &Path, index: usize) -> io::Result<()> {
    let channel = Channel(Mutex::new(Activity {
        writer: Writer::append(path)?,
        moved: Instant::now(),
        logged_bytes: 0,
        memory_before_codec: None,
    }));
    let fields: Vec<&[u8]> = [PROTOCOL].into_iter().chain(gate.cfgs().map(str::as_bytes)).collect();
    channel.send(EventKind::Start, &fields);
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let formatted = info.payload().downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(info.payload().downcast_ref::<&str>().copied());
        LAST_PANIC.set(format!("panicked{place}: {}", message.unwrap_or("no message")));
        print(info);
    }));
    let limit = gate.timeout();
    let (alive, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            // The other workers only repeat the entries, to show that their bytes do not vary.
            let checks_samples = index == 0;
            (0..PASSES[index]).for_each(|_| pass(&channel, &gate.folder(), checks_samples));
            drop(alive);
        })?;
        while finished.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
            let mut progress = channel.lock();
            if limits::printed_too_much(path) {
                progress.stop(Code::TooLarge, &limits::too_much_printed());
            }
            let taken = progress
                .memory_before_codec
                .and_then(|before| limits::resident_bytes()?.checked_sub(before));
            if taken.is_some_and(|taken| taken > limits::MAX_CODEC_MEMORY_BYTES) {
                progress.stop(Code::TooLarge, &limits::too_much_memory());
            }
            if progress.moved.elapsed() > limit {
                let message = format!(
                    "gave no result in {limit:?}; `gate!(timeout = SECONDS)` allows longer"
                );
                progress.stop(Code::TimedOut, &message);
            }
        }
        Ok(())
    })
}

fn pass(channel: &Channel, folder: &Path, checks_samples: bool) {
    let mut sources: Vec<&Registration> = inventory::iter::<Registration>().collect();
    sources.sort_by_key(|source| source.location);
    for source in sources {
        channel.send(
            EventKind::Registration,
            &[source.location.as_bytes(), source.condition.as_bytes()],
        );
        let mut run = Recorder { channel, folder, checks_samples };
        if panic::catch_unwind(panic::AssertUnwindSafe(|| (source.run)(&mut run))).is_err() {
            run.fault(Code::Panicked, &last_panic());
        }
    }
    channel.send(EventKind::Pass, &[]);
}

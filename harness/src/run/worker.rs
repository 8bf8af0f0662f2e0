//! The process in which registrations run, under a watchdog.

use std::cell::RefCell;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, panic, process, thread};

use conformance_gate::finding::Code;
use conformance_gate::log::{PROTOCOL, Tag, Writer};

use super::{Run, Source};
use crate::gate::Gate;

/// Room for the nox VM, whose arena lives on the stack and is copied in debug builds.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The message and place of this thread's latest panic.
pub fn last_panic() -> String {
    LAST_PANIC.take()
}

/// The log, and when the work last moved on.
pub struct Channel(Mutex<(Writer, Instant)>);

impl Channel {
    fn lock(&self) -> MutexGuard<'_, (Writer, Instant)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn queue(&self, tag: Tag, fields: &[&[u8]]) {
        self.lock().0.push(tag, fields);
    }

    /// Writes the event out before the caller runs code that may never return.
    pub fn send(&self, tag: Tag, fields: &[&[u8]]) {
        let (writer, moved) = &mut *self.lock();
        writer.push(tag, fields);
        *moved = Instant::now();
        if let Err(error) = writer.flush() {
            eprintln!("cannot write the gate's log: {error}");
            process::exit(2);
        }
    }
}

/// Runs every registration `passes` times, appending to the log at `path`.
pub fn work(gate: &Gate, path: &Path, passes: usize) -> io::Result<()> {
    let channel = Channel(Mutex::new((Writer::append(path)?, Instant::now())));
    let fields: Vec<&[u8]> = [PROTOCOL].into_iter().chain(gate.cfgs().map(str::as_bytes)).collect();
    channel.send(Tag::Start, &fields);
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
            (0..passes).for_each(|_| pass(&channel, &gate.folder()));
            drop(alive);
        })?;
        while finished.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
            if channel.lock().1.elapsed() > limit {
                let message = format!("gave no result in {limit:?}; `gate!(timeout = SECONDS)` allows longer");
                channel.send(Tag::Fault, &[Code::TimedOut.name().as_bytes(), message.as_bytes()]);
                process::exit(0);
            }
        }
        Ok(())
    })
}

fn pass(channel: &Channel, folder: &Path) {
    let mut sources: Vec<&Source> = inventory::iter::<Source>().collect();
    sources.sort_by_key(|source| source.location);
    for source in sources {
        channel.send(Tag::Source, &[source.location.as_bytes(), source.condition.as_bytes()]);
        let mut run = Run { channel, folder };
        if panic::catch_unwind(panic::AssertUnwindSafe(|| (source.run)(&mut run))).is_err() {
            run.fault(Code::Panicked, &last_panic());
        }
    }
    channel.send(Tag::Pass, &[]);
}

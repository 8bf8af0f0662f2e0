//! Sharing a loop between the threads of the current rayon pool.
//!
//! Rayon's own iterators are compiled anew for each loop and each vector type, which was most of
//! this crate's build time. Here one function starts the threads, and they take the items of an
//! ordinary iterator from a queue. Each thread also keeps its scratch for the whole loop.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// The most items that a thread takes from the queue at once.
const MAX_TAKEN: usize = 256;

/// Calls `work` up to `count` times at once, and at most once for each thread.
pub fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    match count.min(rayon::current_num_threads()) {
        0 | 1 => work(),
        count => (0..count).into_par_iter().with_max_len(1).for_each(|_| work()),
    }
}

/// A panic in another thread reaches the caller through rayon, so it needs no second one here.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Visits each item with the state of the thread that took it, and returns those states.
///
/// `least` is how many items are worth handing to a thread.
pub fn fold<I: ExactSizeIterator + Send, S: Send>(
    items: I,
    least: usize,
    start: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, I::Item) + Sync,
) -> Vec<S> {
    let (shares, threads) = (items.len() / least, rayon::current_num_threads());
    let (queue, states) = (Mutex::new(items), Mutex::new(Vec::new()));
    on_threads(shares, &|| {
        let (mut state, mut taken) = (None, Vec::new());
        loop {
            // Long runs keep memory access in order, and short ones at the end even out the finish.
            let mut queue = lock(&queue);
            let count = (queue.len() / (4 * threads)).min(MAX_TAKEN).max(least);
            taken.extend(queue.by_ref().take(count));
            drop(queue);
            if taken.is_empty() {
                return lock(&states).extend(state);
            }
            let state = state.get_or_insert_with(&start);
            taken.drain(..).for_each(|item| visit(state, item));
        }
    });
    std::mem::take(&mut lock(&states))
}

/// [`fold`], with no state.
pub fn for_each<I: ExactSizeIterator + Send>(
    items: I,
    least: usize,
    visit: impl Fn(I::Item) + Sync,
) {
    fold(items, least, || (), |(), item| visit(item));
}

/// The result for each item, in order.
pub fn map<I: ExactSizeIterator + Send, T: Send>(
    items: I,
    least: usize,
    each: impl Fn(I::Item) -> T + Sync,
) -> Vec<T> {
    let mut results: Vec<Option<T>> = (0..items.len()).map(|_| None).collect();
    for_each(items.zip(&mut results), least, |(item, result)| *result = Some(each(item)));
    results.into_iter().flatten().collect()
}

//! Spreading independent work over the cores. `rayon` would add seconds to every cold build.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

/// Applies `work` to every item, and returns the results in order.
///
/// A thread is started for each `per_thread` items, up to the number of cores.
pub fn parallel_map<T: Sync, R: Send>(
    items: &[T],
    per_thread: usize,
    work: &(dyn Fn(&T) -> R + Sync),
) -> Vec<R> {
    let mut slots = Vec::with_capacity(items.len());
    slots.resize_with(items.len(), || Mutex::new(None));
    for_each_position(items.len(), per_thread, &|position| {
        let result = work(&items[position]);
        *slots[position].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    let mut results = Vec::with_capacity(items.len());
    for slot in slots {
        let result = slot.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.push(result.expect("every position has been worked on"));
    }
    results
}

/// Calls `work` for each index below `count`. Not generic, so the threading code is compiled once.
fn for_each_position(count: usize, per_thread: usize, work: &(dyn Fn(usize) + Sync)) {
    // Cached, because counting the cores reads several files on Linux.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let wanted = count / per_thread.max(1);
    if wanted < 2 {
        return (0..count).for_each(work);
    }
    let next = AtomicUsize::new(0);
    let worker = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.take_while(|position| *position < count).for_each(work);
    };
    thread::scope(|scope| {
        for _ in 1..wanted.min(*CORES) {
            // If no thread can be spawned, the calling thread does all the work.
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
}

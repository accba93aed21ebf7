//! Spreading independent work over the cores. `rayon` would add seconds to every cold build.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Applies `work` to every item, and returns the results in order.
///
/// A thread is started for each `per_thread` items, up to the number of cores.
pub fn parallel_map<T: Sync, R: Send>(
    items: &[T],
    per_thread: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let wanted = items.len() / per_thread;
    if wanted < 2 {
        return items.iter().map(work).collect();
    }
    let threads = thread::available_parallelism().map_or(1, |cores| wanted.min(cores.get()));
    let next = AtomicUsize::new(0);
    let drain = || -> Vec<(usize, R)> {
        let take = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            Some((index, work(items.get(index)?)))
        };
        std::iter::from_fn(take).collect()
    };
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    thread::scope(|scope| {
        // Where no thread can be started, this one does all the work.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut done = drain();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        for (index, result) in done {
            results[index] = Some(result);
        }
    });
    results.into_iter().flatten().collect()
}

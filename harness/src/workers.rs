//! Spreads work over threads, biggest first, so that no long job starts last.

use std::cmp::Reverse;
use std::sync::Mutex;

use anyhow::Result;

/// The results of `work(index, item)`, in the order of `items`. No item starts after an error.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    size: impl Fn(&T) -> u64,
    work: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_cached_key(|&index| Reverse(size(&items[index])));
    let queue = Mutex::new(order.into_iter());
    let next = || queue.lock().unwrap().next();
    let results = Mutex::new(Vec::new());
    let worker = || {
        while let Some(index) = next() {
            let result = work(index, &items[index]);
            if result.is_err() {
                *queue.lock().unwrap() = Default::default();
            }
            results.lock().unwrap().push((index, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(items.len()) {
            // On a host that is short of threads, those we have do the work.
            let _ = std::thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    let mut results = results.into_inner().unwrap();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

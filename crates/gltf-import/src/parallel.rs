use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Runs `work` on every core, and returns the results in the order of `jobs`.
pub(crate) fn map<'a, J: Sync, R: Send>(jobs: &'a [J], work: impl Fn(&'a J) -> R + Sync) -> Vec<R> {
    if jobs.len() < 2 {
        return jobs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let drain = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < jobs.len());
        std::iter::from_fn(claim).map(|index| (index, work(&jobs[index]))).collect::<Vec<_>>()
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
    let mut results = crossbeam::scope(|scope| {
        // If a thread cannot start, the others take its share.
        let workers: Vec<_> = (1..threads).filter_map(|_| scope.builder().spawn(|_| drain()).ok()).collect();
        let mut results = drain();
        for worker in workers {
            results.extend(worker.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    })
    .unwrap_or_else(|panic| resume_unwind(panic));
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

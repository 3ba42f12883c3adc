//! The thread pool for loading files, building BVHs and freeing large assets.
//!
//! It is not rayon's global pool, because a frame uses that one and must not wait behind a load. Rayon has no
//! priorities, so urgent jobs wait in a queue of their own, which every thread empties before it takes other work.
//! Every job's panic is caught, because rayon would abort the process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossbeam::queue::SegQueue;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        // The spare thread lets a small file overtake a large one that has every core.
        .num_threads(*CORES + 1)
        .thread_name(|index| format!("sunlit-background-{index}"))
        .build()
        .expect("the system can start threads")
});

static URGENT_JOBS: SegQueue<Box<dyn FnOnce() + Send>> = SegQueue::new();

/// How many jobs from [`spawn`] are waiting or running.
static LONG_JOBS: AtomicUsize = AtomicUsize::new(0);

/// Runs a job that may take long, such as a load. A panic ends only that job.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    LONG_JOBS.fetch_add(1, Ordering::Relaxed);
    POOL.spawn(move || {
        run_urgent_jobs();
        _ = catch_unwind(AssertUnwindSafe(job));
        LONG_JOBS.fetch_sub(1, Ordering::Relaxed);
    });
}

/// Runs a job ahead of those from [`spawn`] and of the remaining items of a [`map`]. A panic ends only that job.
pub fn spawn_urgent(job: impl FnOnce() + Send + 'static) {
    URGENT_JOBS.push(Box::new(job));
    POOL.spawn(run_urgent_jobs);
}

/// Drops `value` on another thread.
pub fn discard(value: impl Send + 'static) {
    spawn_urgent(move || drop(value));
}

/// Runs the oldest urgent job on this thread. Returns false if none was waiting.
///
/// Call it before blocking on an urgent job's result, which then arrives even while loads have every thread.
pub fn run_urgent_job() -> bool {
    let Some(job) = URGENT_JOBS.pop() else { return false };
    // Its panic must not end whatever this thread was doing.
    _ = catch_unwind(AssertUnwindSafe(job));
    true
}

fn run_urgent_jobs() {
    while run_urgent_job() {}
}

/// Runs `work` on every core, and returns the results in the order of `items`. A panic reaches the caller.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    // A thread outside the pool, such as the game's, would wait behind every load in the queue.
    let would_wait = POOL.current_thread_index().is_none() && LONG_JOBS.load(Ordering::Relaxed) > 0;
    if items.len() < 2 || would_wait {
        return items.iter().map(work).collect();
    }
    // One task for each core, not for each item, leaves the spare thread free.
    let next = AtomicUsize::new(0);
    let take_item = || {
        run_urgent_jobs();
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, work(items.get(index)?)))
    };
    let mut results: Vec<(usize, R)> =
        POOL.install(|| (0..*CORES).into_par_iter().flat_map_iter(|_| std::iter::from_fn(&take_item)).collect());
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use crossbeam::channel::unbounded;

    use super::*;

    #[test]
    fn results_keep_their_order_and_panics_end_only_their_own_job() {
        spawn(|| panic!("on purpose"));
        spawn_urgent(|| panic!("on purpose"));
        assert!(catch_unwind(|| map(&[1, 0], |divisor| 1 / divisor)).is_err());
        let numbers = Vec::from_iter(0..1000);
        assert_eq!(map(&numbers, |number| 2 * number), Vec::from_iter((0..2000).step_by(2)));
    }

    #[test]
    fn urgent_jobs_and_maps_finish_while_long_jobs_hold_every_thread() {
        let (release, gate) = unbounded::<()>();
        let (report_start, starts) = unbounded();
        for _ in 0..POOL.current_num_threads() {
            let (gate, report_start) = (gate.clone(), report_start.clone());
            spawn(move || {
                report_start.send(()).unwrap();
                _ = gate.recv();
            });
        }
        assert_eq!(starts.iter().take(POOL.current_num_threads()).count(), POOL.current_num_threads());
        let (send_result, result) = unbounded();
        spawn_urgent(move || send_result.send(7).unwrap());
        while result.is_empty() && run_urgent_job() {}
        assert_eq!(result.try_recv(), Ok(7));
        assert_eq!(map(&[1, 2, 3], |number| number + 1), [2, 3, 4]);
        drop(release);
    }
}

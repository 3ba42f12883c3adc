use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crossbeam::channel::{Receiver, Sender, unbounded};
use sunlit_scene::background;
use sunlit_vulkan_core::{GpuError, Result};

use super::triangles::{PackedBvh, Source, triangle_bvh};
use crate::BlasId;

type Finished = (BlasId, Result<PackedBvh>);

/// Builds triangle BVHs on the background pool.
pub(super) struct Workers {
    sender: Sender<Finished>,
    results: Receiver<Finished>,
}

impl Workers {
    pub fn new() -> Self {
        let (sender, results) = unbounded();
        Self { sender, results }
    }

    /// Dropping the returned token cancels the build if it has not begun.
    pub fn start(&self, id: BlasId, sources: Vec<Source>, is_static: bool) -> Arc<()> {
        let token = Arc::new(());
        let wanted = Arc::downgrade(&token);
        let sender = self.sender.clone();
        background::spawn_urgent(move || {
            if wanted.strong_count() == 0 {
                return;
            }
            // The frame may be waiting for a result, so a panic must be turned into an error.
            let nodes = catch_unwind(AssertUnwindSafe(|| triangle_bvh(&sources, is_static)));
            let failed = |_| GpuError::Unsupported("the BVH builder has failed".into());
            _ = sender.send((id, nodes.map_err(failed).flatten()));
        });
        token
    }

    /// With `wait`, at least one build that is not cancelled must be under way, or this blocks for ever.
    pub fn finished(&self, wait: bool) -> Option<Finished> {
        if !wait {
            return self.results.try_recv().ok();
        }
        // Loads may occupy every thread of the pool, so this thread helps to build.
        while self.results.is_empty() && background::run_urgent_job() {}
        self.results.recv().ok()
    }
}

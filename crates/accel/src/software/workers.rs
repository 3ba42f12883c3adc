use std::sync::{Arc, Weak};

use crossbeam::channel::{Receiver, Sender, unbounded};
use sunlit_scene::Mesh;
use sunlit_vulkan_core::{GpuError, Result};

use super::bvh::BvhNode;
use super::triangles::triangle_bvh;
use crate::BlasId;

/// The last part lives as long as the BVH is wanted.
type Job = (BlasId, Arc<Mesh>, Vec<bool>, Weak<()>);
type Finished = (BlasId, Result<Vec<BvhNode>>);

/// Threads that build triangle BVHs. They end when this is dropped, without finishing the queue.
pub(super) struct Workers {
    jobs: Sender<Job>,
    results: Receiver<Finished>,
}

impl Workers {
    pub fn new() -> Self {
        let (jobs, queue) = unbounded::<Job>();
        let (report, results) = unbounded();
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (queue, report) = (queue.clone(), report.clone());
            std::thread::spawn(move || {
                queue.iter().filter(|(.., wanted)| wanted.strong_count() > 0).try_for_each(|(id, mesh, opaque, _)| {
                    // The frame may be waiting for an answer, so a panic must become one.
                    let packed_nodes = std::panic::catch_unwind(|| triangle_bvh(&mesh, &opaque));
                    let failed = |_| GpuError::Unsupported(format!("the tree builder failed on mesh {:?}", mesh.name));
                    report.send((id, packed_nodes.map_err(failed).flatten())).ok()
                })
            });
        }
        Self { jobs, results }
    }

    /// Dropping what this returns cancels a build that has not begun.
    pub fn start(&self, id: BlasId, mesh: Arc<Mesh>, opaque: Vec<bool>) -> Arc<()> {
        let wanted = Arc::new(());
        self.jobs.send((id, mesh, opaque, Arc::downgrade(&wanted))).expect("the workers outlive their queue");
        wanted
    }

    pub fn finished(&self, wait: bool) -> Option<Finished> {
        if wait { self.results.recv().ok() } else { self.results.try_recv().ok() }
    }
}

use std::sync::Arc;

use crossbeam::channel::{Receiver, Sender, unbounded};
use sunlit_scene::Mesh;
use sunlit_vulkan_core::{GpuError, Result};

use super::tree::Cell;
use super::triangles::triangle_tree;
use crate::BlasId;

type Finished = (BlasId, Result<Vec<Cell>>);

/// Threads that build triangle trees. They end when this is dropped, without finishing the queue.
pub(super) struct Workers {
    jobs: Sender<(BlasId, Arc<Mesh>, Vec<bool>)>,
    results: Receiver<Finished>,
}

impl Workers {
    pub fn new() -> Self {
        let (jobs, queue) = unbounded::<(BlasId, Arc<Mesh>, Vec<bool>)>();
        let (report, results) = unbounded();
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let (queue, report) = (queue.clone(), report.clone());
            std::thread::spawn(move || {
                queue.iter().try_for_each(|(id, mesh, opaque)| {
                    // The frame may be waiting for an answer, so a panic must become one.
                    let cells = std::panic::catch_unwind(|| triangle_tree(&mesh, &opaque));
                    let failed = |_| GpuError::Unsupported(format!("the tree builder failed on mesh {:?}", mesh.name));
                    report.send((id, cells.map_err(failed).flatten())).ok()
                })
            });
        }
        Self { jobs, results }
    }

    pub fn start(&self, id: BlasId, mesh: Arc<Mesh>, opaque: Vec<bool>) {
        self.jobs.send((id, mesh, opaque)).expect("the workers outlive their queue");
    }

    pub fn finished(&self, wait: bool) -> Option<Finished> {
        if wait { self.results.recv().ok() } else { self.results.try_recv().ok() }
    }
}

//! Sunlit's own trees, for the `compute` tracer. `trace/compute.glsl` documents their layout.

mod builder;
mod leaves;
mod tree;
mod workers;

use std::collections::{HashMap, HashSet};

use sunlit_scene::Bounds;
use sunlit_vulkan_core::{Address, Buffer, Memory, Recorder, Result};

use crate::{Backend, BlasId, Instances, Placement, Shape, TlasUpdate};
use builder::Effort;
use tree::Tree;

#[derive(Default)]
pub(crate) struct Software {
    workers: Option<workers::Workers>,
    building: HashSet<BlasId>,
    /// A sphere needs no tree, and is ready at once.
    new_spheres: Vec<BlasId>,
    built: HashMap<BlasId, Buffer>,
    top: Tree,
    top_buffer: Option<Buffer>,
}

impl Backend for Software {
    fn add(&mut self, id: BlasId, shape: Shape) {
        let Shape::Mesh { mesh, opaque } = shape else { return self.new_spheres.push(id) };
        self.building.insert(id);
        self.workers.get_or_insert_with(workers::Workers::new).start(id, mesh.source().clone(), opaque);
    }

    fn remove(&mut self, id: BlasId) {
        self.building.remove(&id);
        self.built.remove(&id);
    }

    fn build_bottom(&mut self, recorder: &mut Recorder, wait: bool) -> Result<Vec<(BlasId, Address)>> {
        let mut finished: Vec<(BlasId, Address)> = self.new_spheres.drain(..).map(|id| (id, 0)).collect();
        while let Some((id, words)) =
            self.workers.as_ref().and_then(|workers| workers.finished(wait && !self.building.is_empty()))
        {
            if self.building.remove(&id) {
                let buffer = recorder.upload("triangle tree", &words?)?;
                finished.push((id, buffer.address()));
                self.built.insert(id, buffer);
            }
        }
        Ok(finished)
    }

    fn build_top(&mut self, recorder: &mut Recorder, instances: &Instances<'_>, update: TlasUpdate) -> Result<Address> {
        let placed =
            |slot: u32| -> &Placement { instances.slots[slot as usize].as_ref().expect("a refit keeps its slots") };
        if update == TlasUpdate::Rebuild {
            let slots: Vec<u32> =
                (0..).zip(instances.slots).filter_map(|(slot, placement)| placement.and(Some(slot))).collect();
            let boxes: Vec<Bounds> = slots.iter().map(|&slot| leaves::instance_bounds(placed(slot))).collect();
            self.top = builder::build(&boxes, Effort::EveryFrame);
            self.top.leaves.iter_mut().for_each(|leaf| *leaf = slots[*leaf as usize]);
        }
        self.top.fit(|slot| leaves::instance_bounds(placed(slot)));
        let words =
            self.top.words(|slot| leaves::instance(slot, placed(slot), instances.addresses[&placed(slot).blas]));

        let bytes = size_of_val(words.as_slice());
        let buffer = match self.top_buffer.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => Buffer::new(recorder.device(), "instance tree", bytes + bytes / 2, Memory::Gpu)?,
        };
        recorder.write(&buffer, 0, &words)?;
        Ok(self.top_buffer.insert(buffer).address())
    }
}

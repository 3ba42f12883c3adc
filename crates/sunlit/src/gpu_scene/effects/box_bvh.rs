//! Rows on the GPU that each fill a box, with the BVH that `lib/boxes.glsl` walks.

use bytemuck::Pod;
use glam::{Affine3A, Vec3};
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{BoxBvh, BoxNode, NONE, UnitSpace};
use sunlit_vulkan_core::{Address, Buffer, Recorder, Result};

use super::placed::Fault;
use crate::gpu_scene::placement;

#[derive(Default)]
pub(super) struct BoxedRows {
    buffers: Option<[Buffer; 2]>,
    node_count: u32,
}

impl BoxedRows {
    pub fn upload<T: Pod>(recorder: &mut Recorder, name: &str, boxed: &[(T, Bounds)]) -> Result<Self> {
        let rows: Vec<T> = boxed.iter().map(|(row, _)| *row).collect();
        let mut items: Vec<(u32, Bounds)> = (0..).zip(boxed.iter().map(|(_, bounds)| *bounds)).collect();
        let mut nodes = Vec::with_capacity(2 * items.len());
        if !items.is_empty() {
            append(&mut nodes, &mut items);
        }
        let buffers = [recorder.upload(name, &rows)?, recorder.upload(name, &nodes)?];
        Ok(Self { buffers: Some(buffers), node_count: nodes.len() as u32 })
    }

    /// The rows, and their BVH.
    pub fn constants(&self) -> (Address, BoxBvh) {
        let [rows, nodes] = self.buffers.as_ref().map_or([0; 2], |buffers| buffers.each_ref().map(Buffer::address));
        (rows, BoxBvh { nodes, node_count: self.node_count, padding: 0 })
    }
}

/// Splits in the middle of the axis on which the centres spread most.
fn append(nodes: &mut Vec<BoxNode>, items: &mut [(u32, Bounds)]) {
    let own = nodes.len();
    let Bounds { min, max } = items.iter().map(|(_, bounds)| *bounds).fold(Bounds::EMPTY, Bounds::union);
    nodes.push(BoxNode { low: min, next: 0, high: max, item: if let [(item, _)] = items { *item } else { NONE } });
    if items.len() > 1 {
        let centers = Bounds::around(items.iter().map(|(_, bounds)| bounds.center()));
        let axis = (centers.max - centers.min).max_position();
        let below = items.iter().filter(|(_, bounds)| bounds.center()[axis] < centers.center()[axis]).count();
        // Boxes in one place have no middle.
        let half = if below == 0 || below == items.len() { items.len() / 2 } else { below };
        items.select_nth_unstable_by(half, |first, second| first.1.center()[axis].total_cmp(&second.1.center()[axis]));
        let (left, right) = items.split_at_mut(half);
        append(nodes, left);
        append(nodes, right);
    }
    nodes[own].next = nodes.len() as u32;
}

/// The space in which `transform` has the cube from -1 to 1, and that cube's bounds in the world.
pub(super) fn unit_space(transform: Affine3A) -> std::result::Result<(UnitSpace, Bounds), Fault> {
    placement::check(&transform, 2.0)?;
    let inverse = transform.matrix3.inverse();
    let space = UnitSpace { center: transform.translation.into(), rows: [0, 1, 2].map(|row| inverse.row(row).into()) };
    Ok((space, Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }.transformed(transform)))
}

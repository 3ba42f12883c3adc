//! What of a model a camera frames.

use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{Bounds, Model, Node};

/// A camera that frames a thing stands about this many of its radii away, and must be inside any dome.
const MIN_DOME_RADII: f32 = 4.0;

/// The box around a model without its sky domes: the unlit or glowing meshes that surround all the others from afar.
pub(super) fn subject_bounds(mut model: Model) -> Bounds {
    let mut lit = model.clone();
    lit.nodes.iter_mut().filter(|node| needs_no_light(node)).for_each(|node| node.mesh = None);
    let subject = lit.bounds();
    if !subject.is_empty() {
        for (placement, node) in model.model_from_nodes().into_iter().zip(&mut model.nodes) {
            if needs_no_light(node) && surrounds(node, placement, subject) {
                node.mesh = None;
            }
        }
    }
    model.bounds()
}

fn needs_no_light(node: &Node) -> bool {
    let glows = |material: &Handle<Material>| material.get().unlit || material.get().emission != Vec3::ZERO;
    !node.materials.is_empty() && node.materials.iter().all(glows)
}

fn surrounds(node: &Node, placement: Affine3A, subject: Bounds) -> bool {
    let Some(mesh) = node.mesh.as_ref().map(Handle::get) else { return false };
    let (own, center) = (mesh.bounds().transformed(placement), subject.center());
    let is_far =
        |&vertex: &Vec3| placement.transform_point3(vertex).distance(center) > MIN_DOME_RADII * subject.radius();
    center.clamp(own.min, own.max).distance(center) < subject.radius()
        && mesh.geometries.iter().flat_map(Geometry::positions).all(is_far)
}

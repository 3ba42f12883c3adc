//! Which surfaces of a shape let light through, though they are opaque. A `SeenBy` turns all of this off.

use glam::Affine3A;
use sunlit_accel::{GpuMesh, enclosure};
use sunlit_materials::{Coverage, MaterialTraits};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{PART_OUTLINE, PART_PASSES_BACK, PART_PASSES_FRONT, PART_PASSES_IF_HUGE};

use super::meshes::for_geometry;
use crate::changes::Shape;

/// A flatter mesh has no inside. See [`enclosure::roundness`].
const MIN_SHELL_ROUNDNESS: f64 = 0.02;

#[derive(Default)]
pub(super) struct ShadowRules {
    /// For each geometry. Empty if there are none.
    part_flags: Vec<u32>,
    /// Whether the whole mesh is inverted, and so an outline if it turns out to wrap another entity.
    pub may_be_outline: bool,
}

impl ShadowRules {
    /// Without a `mesh`, the shape is a sphere.
    pub fn infer(shape: &Shape, mesh: Option<&GpuMesh>, materials: &[MaterialTraits]) -> Self {
        if shape.seen_by.is_some() {
            return Self::default();
        }
        let Some(mesh) = mesh else {
            return Self { part_flags: vec![backdrop_flags(&materials[0], || 1.0)], may_be_outline: false };
        };
        let solids = mesh.solids(Affine3A::IDENTITY);
        let can_outline = |traits: &MaterialTraits| !traits.double_sided && !traits.features.has(Features::GLASS);
        // The sides of a sky box are flat on their own.
        let whole_roundness = materials.iter().all(|traits| traits.unlit).then(|| enclosure::roundness(&solids));
        let flags = |geometry: usize| {
            let traits = for_geometry(materials, geometry);
            let outline = if !mesh.hull(geometry).is_empty() && can_outline(traits) { PART_OUTLINE } else { 0 };
            outline
                | backdrop_flags(traits, || {
                    whole_roundness.unwrap_or_else(|| enclosure::roundness(&solids[geometry..=geometry]))
                })
        };
        Self {
            part_flags: (0..solids.len()).map(flags).collect(),
            may_be_outline: materials.iter().all(can_outline) && enclosure::is_inverted(&solids),
        }
    }

    pub fn part_flags(&self, geometry: usize) -> u32 {
        self.part_flags.get(geometry).copied().unwrap_or(0)
    }

    pub fn features(&self) -> Features {
        Features::OUTLINES.when(self.may_be_outline || self.part_flags.iter().any(|flags| flags & PART_OUTLINE != 0))
    }
}

/// As in a shadow map, an unlit surface blocks only the light that falls on its front, which a shadow ray meets from
/// behind. So a dome lets the sun in, and a crate still has a shadow. Of a double-sided shell, the inside counts as the front.
fn backdrop_flags(traits: &MaterialTraits, roundness: impl FnOnce() -> f64) -> u32 {
    match (traits.unlit, traits.double_sided) {
        (false, _) => 0,
        (true, false) => PART_PASSES_FRONT,
        (true, true) => match roundness() {
            roundness if roundness > MIN_SHELL_ROUNDNESS => PART_PASSES_BACK,
            roundness if roundness < -MIN_SHELL_ROUNDNESS => PART_PASSES_FRONT,
            _ => PART_PASSES_IF_HUGE,
        },
    }
}

/// Whether a BLAS may mark a geometry with this material as opaque.
pub(super) fn stops_every_ray(traits: &MaterialTraits) -> bool {
    traits.coverage == Coverage::Opaque && !traits.unlit
}

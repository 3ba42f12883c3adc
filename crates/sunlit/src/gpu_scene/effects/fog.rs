use std::f32::consts::LN_2;

use glam::{Affine3A, Vec3};
use sunlit_lighting::FogExtent;
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{self, BoxBvh};
use sunlit_vulkan_core::{Address, Recorder, Result};

use super::box_bvh::{BoxedRows, unit_space};
use super::placed::{Fault, Item, Placed, check_range};
use crate::{FogNoise, FogShape, FogVolume};

/// Height fog reaches this many metres to each side of its entity, and this many below it.
const HEIGHT_FOG_REACH: f32 = 50_000.0;
const HEIGHT_FOG_DEPTH: f32 = 2000.0;
/// It ends where it has halved this often.
const HEIGHT_FOG_HALVINGS: f32 = 14.0;
/// Nearer to 1, the phase function is too narrow to sample.
const MAX_ANISOTROPY: f32 = 0.97;
/// Light from behind this optical depth of height fog is not worth froxels.
const SEEN_DEPTH: f32 = 6.0;
const MAX_SEEN_METRES: f32 = 1000.0;

#[derive(Default)]
pub(in crate::gpu_scene) struct FogVolumes {
    pub(super) placed: Placed<FogVolume>,
    rows: BoxedRows,
    pub extents: Vec<FogExtent>,
    /// Whether any has noise that moves.
    pub is_animated: bool,
}

impl FogVolumes {
    /// Returns whether they have changed.
    pub fn update(&mut self, recorder: &mut Recorder) -> Result<bool> {
        if !self.placed.take_change() {
            return Ok(false);
        }
        let boxed = self.placed.encode("fog", encode).concat();
        let extent = |(row, bounds): &(layout::FogVolume, Bounds)| {
            let is_endless = bounds.radius() >= HEIGHT_FOG_REACH;
            let depth = if is_endless { (SEEN_DEPTH / row.density).min(MAX_SEEN_METRES) } else { f32::INFINITY };
            FogExtent { bounds: *bounds, depth }
        };
        self.extents = boxed.iter().map(extent).collect();
        self.is_animated = boxed.iter().any(|(row, _)| row.noise_strength > 0.0 && row.noise_velocity != Vec3::ZERO);
        self.rows = BoxedRows::upload(recorder, "fog volumes", &boxed)?;
        Ok(true)
    }

    pub fn constants(&self) -> (Address, BoxBvh) {
        self.rows.constants()
    }
}

/// Height fog becomes two boxes: an even one below its entity, and a thinning one above.
fn encode(item: &Item<FogVolume>) -> std::result::Result<Vec<(layout::FogVolume, Bounds)>, Fault> {
    let FogVolume { shape, density, color, anisotropy, edge_fade, noise, .. } = item.component;
    let noise = noise.unwrap_or(FogNoise::new(0.0, 1.0));
    check_range("density", [density], 0.0, 1e6)?;
    check_range("color", color.to_array(), 0.0, 1.0)?;
    check_range("anisotropy", [anisotropy], -1.0, 1.0)?;
    check_range("edge_fade", [edge_fade], 0.0, 1.0)?;
    check_range("noise.strength", [noise.strength], 0.0, 1.0)?;
    check_range("noise.size", [noise.size], 1e-6, 1e9)?;
    check_range("noise.velocity", noise.velocity.to_array(), -1e6, 1e6)?;
    if density < 1e-12 {
        return Ok(Vec::new());
    }
    let row = layout::FogVolume {
        albedo: color,
        density,
        anisotropy: anisotropy.clamp(-MAX_ANISOTROPY, MAX_ANISOTROPY),
        is_sphere: (shape == FogShape::Sphere).into(),
        noise_velocity: noise.velocity,
        noise_frequency: 1.0 / noise.size,
        noise_strength: noise.strength,
        ..Default::default()
    };
    let place = |row: layout::FogVolume, transform: Affine3A| {
        unit_space(transform).map(|(space, bounds)| (layout::FogVolume { space, ..row }, bounds))
    };
    let FogShape::Height { half_height } = shape else {
        return Ok(vec![place(layout::FogVolume { edge_fade, ..row }, item.transform)?]);
    };
    check_range("half_height", [half_height], 1e-3, 1e5)?;
    let origin = Vec3::from(item.transform.translation);
    let slab = |height: f32| {
        let scale = Vec3::new(HEIGHT_FOG_REACH, 0.5 * height.abs(), HEIGHT_FOG_REACH);
        Affine3A::from_translation(origin + 0.5 * height * Vec3::Y) * Affine3A::from_scale(scale)
    };
    let thinning = layout::FogVolume { base: origin.y, thinning: LN_2 / half_height, ..row };
    Ok(vec![place(row, slab(-HEIGHT_FOG_DEPTH))?, place(thinning, slab(HEIGHT_FOG_HALVINGS * half_height))?])
}

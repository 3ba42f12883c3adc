use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use sunlit_scene::{Bounds, Light, LightKind};
use sunlit_shaders::layout::{Lamp, NONE};

use crate::Cone;
use crate::bvh::LightBounds;

/// Floats cannot tell directions apart within a sun that is narrower than this, so it counts as a point.
const MIN_SUN_SIZE: f32 = 2e-4;
/// A wider spot goes on with the edge of its projected texture.
const MAX_PROJECTED_ANGLE: f32 = 1.4;

/// A light, where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedLight {
    /// Tells it from the other lights, from one frame to the next.
    pub id: u64,
    /// The component.
    pub light: Light,
    /// In world space.
    pub position: Vec3,
    /// The unit vector that it shines along.
    pub direction: Vec3,
    /// Its projected texture.
    pub pattern: Option<Pattern>,
    /// Above 0, it stands for glowing particles, and the GPU may move it by this many metres.
    pub spread: f32,
}

/// A light's projected texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    /// The row of the material that has it as its base colour.
    pub material: u32,
    /// Where its rows run, at a right angle to the light's direction.
    pub right: Vec3,
    /// For a directional light, in metres.
    pub tile_size: f32,
}

impl PlacedLight {
    /// A plain one.
    pub fn new(id: u64, light: Light, position: Vec3, direction: Vec3) -> Self {
        Self { id, light, position, direction, pattern: None, spread: 0.0 }
    }

    /// Of the sphere that its light may come from.
    pub(crate) fn radius(&self) -> f32 {
        self.light.size.max(self.spread)
    }

    /// Whether its numbers make sense.
    pub fn is_valid(&self) -> bool {
        let (light, intensity) = (&self.light, self.light.color * self.light.intensity);
        let has_angles = match light.kind {
            LightKind::Spot { inner_angle, outer_angle } => inner_angle.is_finite() && outer_angle.is_finite(),
            _ => true,
        };
        [intensity, self.position, self.direction].iter().all(|vector| vector.is_finite())
            && intensity.min_element() >= 0.0
            && (0.0..f32::INFINITY).contains(&light.size)
            && light.range > 0.0
            && has_angles
            && self.pattern.is_none_or(|pattern| pattern.tile_size > 1e-9 && pattern.right.is_finite())
    }

    pub(crate) fn is_sun(&self) -> bool {
        self.light.kind == LightKind::Directional
    }

    pub(crate) fn brightness(&self) -> f32 {
        self.light.color.element_sum() / 3.0 * self.light.intensity
    }

    /// For a point or a spot light.
    pub(crate) fn bounds(&self) -> LightBounds {
        let (cone, falloff) = match self.light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let outer = outer_angle.clamp(0.0, PI);
                let angle = inner_angle.clamp((outer - FRAC_PI_2).max(0.0), outer);
                (Cone { axis: self.direction, angle }, outer - angle)
            }
            _ => (Cone::SPHERE, FRAC_PI_2),
        };
        let bounds = Bounds { min: self.position - self.radius(), max: self.position + self.radius() };
        LightBounds {
            bounds,
            cone,
            falloff,
            intensity: self.brightness(),
            range: self.light.range,
            is_two_sided: false,
            key: LightBounds::key_of(self.id),
        }
    }

    pub(crate) fn encode(&self) -> Lamp {
        let light = &self.light;
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let [inner, outer] = [inner_angle, outer_angle].map(|angle| angle.clamp(0.0, PI).cos());
                let scale = 1.0 / (inner - outer).max(1e-3);
                (scale, -outer * scale)
            }
            _ => (0.0, 1.0),
        };
        let size = match self.is_sun() {
            true if light.size < MIN_SUN_SIZE => 0.0,
            true => 2.0 * (0.5 * light.size.min(FRAC_PI_2)).sin().powi(2),
            false => light.size,
        };
        let pattern_scale = match (light.kind, self.pattern) {
            (LightKind::Spot { outer_angle, .. }, _) => 0.5 / outer_angle.clamp(1e-4, MAX_PROJECTED_ANGLE).tan(),
            (_, pattern) => pattern.map_or(0.0, |pattern| 1.0 / pattern.tile_size),
        };
        Lamp {
            pattern: self.pattern.map_or(NONE, |pattern| pattern.material),
            right: self.pattern.map_or(Vec3::ZERO, |pattern| pattern.right),
            pattern_scale,
            spread: self.spread,
            position: self.position,
            size,
            direction: self.direction,
            inverse_range: 1.0 / light.range,
            intensity: light.color * light.intensity,
            cone_scale,
            cone_offset,
            ..Lamp::default()
        }
    }
}

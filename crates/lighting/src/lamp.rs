use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use sunlit_scene::{Bounds, Light, LightKind};
use sunlit_shaders::layout::Lamp;

use crate::Cone;
use crate::bvh::LightBounds;

/// Floats cannot tell directions apart within a sun that is narrower than this, so it counts as a point.
const MIN_SUN_SIZE: f32 = 2e-4;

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
}

impl PlacedLight {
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
        let bounds = Bounds { min: self.position - self.light.size, max: self.position + self.light.size };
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
        Lamp {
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

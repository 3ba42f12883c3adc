use bevy_ecs::component::Component;
use bevy_transform::components::Transform;
use glam::Vec3;

use crate::removals::report_removal;
use crate::{Handle, Texture};

/// A lamp or a sun. Directional and spot lights shine down their entity's −Z; the entity's scale is ignored.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.spawn((Light::point(20.0).with_color([1.0, 0.8, 0.6]).with_size(0.05), Transform::from_xyz(0.0, 2.5, 0.0)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct Light {
    /// Where the light goes.
    pub kind: LightKind,
    /// Linear RGB, multiplied by `intensity`.
    pub color: Vec3,
    /// Lux for a directional light, candela for the others.
    pub intensity: f32,
    /// The source's radius: radians for a directional light, metres for the others. Above 0, shadows are soft.
    pub size: f32,
    /// The distance by which a point or spot light has faded to nothing, as in glTF. Infinite by default.
    pub range: f32,
}

/// Where a [`Light`] shines.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// assert_eq!(Light::directional(3.0).kind, LightKind::Directional);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// From infinitely far away.
    Directional,
    /// In every direction.
    Point,
    /// In a cone.
    Spot {
        /// The angle from the axis, in radians, at which the light starts to fade.
        inner_angle: f32,
        /// The angle from the axis, in radians, at which it ends.
        outer_angle: f32,
    },
}

impl Light {
    /// A white sun.
    pub fn directional(lux: f32) -> Self {
        Self::white(LightKind::Directional, lux)
    }

    /// A white bulb.
    pub fn point(candela: f32) -> Self {
        Self::white(LightKind::Point, candela)
    }

    /// A white cone that fades between two angles from its axis, in radians.
    pub fn spot(candela: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self::white(LightKind::Spot { inner_angle, outer_angle }, candela)
    }

    fn white(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, size: 0.0, range: f32::INFINITY }
    }

    /// Sets [`color`](Self::color).
    pub fn with_color(self, color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// Sets [`size`](Self::size).
    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// Sets [`range`](Self::range).
    pub fn with_range(self, range: f32) -> Self {
        Self { range, ..self }
    }
}

/// Multiplies the spot or directional [`Light`] of its entity by a texture's colour and alpha. Its top is the entity's +Y.
///
/// A spot's cone just fits inside the texture. A directional light repeats it, with one tile centred on the entity.
///
/// ```no_run
/// # use sunlit::{ProjectedTexture, prelude::*};
/// # let mut world = World::new();
/// world.spawn((Light::spot(60.0, 0.3, 0.4), ProjectedTexture::new(Texture::open("flashlight.png")?)));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[non_exhaustive]
pub struct ProjectedTexture {
    /// In sRGB.
    pub texture: Handle<Texture>,
    /// The side of a directional light's tile, in metres. 10 by default.
    pub tile_size: f32,
}

impl ProjectedTexture {
    /// Takes a texture, or a handle to one.
    pub fn new(texture: impl Into<Handle<Texture>>) -> Self {
        Self { texture: texture.into(), tile_size: 10.0 }
    }

    /// Sets [`tile_size`](Self::tile_size).
    pub fn with_tile_size(self, tile_size: f32) -> Self {
        Self { tile_size, ..self }
    }
}

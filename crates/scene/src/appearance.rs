//! What sets one entity apart from others that share its materials. Each covers the entity's descendants too, unless
//! they have their own, so it can be put on a model's root.

use bevy_ecs::component::Component;
use glam::{Vec3, Vec4};

use crate::removals::report_removal;

/// Multiplies the base colour and the alpha of an entity and its descendants. It is cheap to change on every frame.
///
/// Each channel is linear, and clamped to the range from 0 to 1. Alpha matters only to a material that masks or blends.
///
/// ```
/// # use sunlit::prelude::*;
/// # let mut world = World::new();
/// let red_team = world.spawn((Sphere::new(0.5), Tint::new([1.0, 0.2, 0.2]))).id();
/// world.entity_mut(red_team).insert(Tint::new(Vec3::ONE).with_alpha(0.5));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
pub struct Tint(pub Vec4);

impl Tint {
    /// This colour, with alpha left as it is.
    pub fn new(color: impl Into<Vec3>) -> Self {
        Self(color.into().extend(1.0))
    }

    /// Sets the factor on alpha.
    pub fn with_alpha(self, alpha: f32) -> Self {
        Self(self.0.with_w(alpha))
    }
}

/// Radiance that an entity and its descendants emit on top of their materials'. It lights the scene as theirs does.
///
/// Changing the value is cheap. Adding or removing the component costs as much as changing a material.
///
/// ```
/// # use sunlit::prelude::*;
/// # let mut world = World::new();
/// let bulb = world.spawn((Sphere::new(0.1), Emission(Vec3::new(40.0, 30.0, 15.0)))).id();
/// world.get_mut::<Emission>(bulb).unwrap().0 = Vec3::ZERO;
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
pub struct Emission(pub Vec3);

/// Draws a line around what a camera sees of an entity and its descendants, as for a selection.
///
/// It is drawn over the finished picture, so it gives no light and shows in no mirror. It costs a ray a pixel.
///
/// ```
/// # use sunlit::{Outline, prelude::*};
/// # let mut world = World::new();
/// let chest = world.spawn(Sphere::new(0.5)).id();
/// world.entity_mut(chest).insert(Outline::new([1.0, 0.6, 0.0]));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[non_exhaustive]
pub struct Outline {
    /// Linear, from 0 to 1, as it is shown.
    pub color: Vec3,
    /// In pixels, up to 8.
    pub width: f32,
}

impl Outline {
    /// Three pixels wide.
    pub fn new(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), width: 3.0 }
    }

    /// Sets [`width`](Self::width).
    pub fn with_width(self, width: f32) -> Self {
        Self { width, ..self }
    }
}

/// Which kinds of ray see an entity and its descendants. Without it, all do, but outlines and unlit backdrops cast no shadow.
///
/// Gameplay rays go by [`Layers`](crate::Layers) instead, but a pick sees only what the camera does.
///
/// ```
/// # use sunlit::prelude::*;
/// # let mut world = World::new();
/// let own_body = world.spawn((Sphere::new(0.3), SeenBy::ALL.without_camera()));
/// let lamp_housing = world.spawn((Sphere::new(0.1), SeenBy::ALL.without_shadows(), Light::point(5.0)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(on_remove = report_removal, summary_tick)]
#[non_exhaustive]
pub struct SeenBy {
    /// Whether the camera sees it directly.
    pub camera: bool,
    /// Whether it blocks light.
    pub shadows: bool,
    /// Whether it shows in mirrors and through glass, and bounces light onto other things.
    pub bounces: bool,
}

impl SeenBy {
    /// Every kind.
    pub const ALL: Self = Self { camera: true, shadows: true, bounces: true };

    /// Clears [`camera`](Self::camera).
    pub const fn without_camera(self) -> Self {
        Self { camera: false, ..self }
    }

    /// Clears [`shadows`](Self::shadows).
    pub const fn without_shadows(self) -> Self {
        Self { shadows: false, ..self }
    }

    /// Clears [`bounces`](Self::bounces).
    pub const fn without_bounces(self) -> Self {
        Self { bounces: false, ..self }
    }
}

impl Default for SeenBy {
    fn default() -> Self {
        Self::ALL
    }
}

use bevy_ecs::component::Component;
use bevy_transform::components::Transform;
use glam::Vec3;

use crate::removals::report_removal;
use crate::{Handle, Layers, Material};

/// Projects a material down its entity's −Z, onto the surfaces inside a box. The textures' top is the entity's +Y.
///
/// The material's alpha says where it shows. Its base colour, metalness, roughness, normal map and emission are used.
///
/// ```
/// # use sunlit::{Decal, prelude::*};
/// # let mut world = World::new();
/// # let (position, normal) = (Vec3::ZERO, Vec3::Z);
/// let scorch = Decal::new(Material::diffuse([0.02; 3]).with(|soot| soot.alpha = 0.8), [0.3, 0.3, 0.1]);
/// world.spawn((scorch, Transform::from_translation(position).looking_to(-normal, Vec3::Y)));
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct Decal {
    /// What it looks like.
    pub material: Handle<Material>,
    /// The box's width, height and depth around the entity, before its scale.
    pub size: Vec3,
    /// A higher one lies on top. Of equals, the one that was spawned later does.
    pub order: i32,
    /// It shows only on entities that are on one of these. All by default.
    pub layers: Layers,
    /// It fades from surfaces that are turned further than this from facing it, in radians. 80° by default.
    pub max_angle: f32,
    /// How far it replaces the colour, from 0 to 1. A puddle or a dent has 0.
    pub color_opacity: f32,
    /// The same for the roughness.
    pub roughness_opacity: f32,
}

impl Decal {
    /// Takes a material, or a handle to one, and the [`size`](Self::size).
    pub fn new(material: impl Into<Handle<Material>>, size: impl Into<Vec3>) -> Self {
        Self {
            material: material.into(),
            size: size.into(),
            order: 0,
            layers: Layers::ALL,
            max_angle: 80f32.to_radians(),
            color_opacity: 1.0,
            roughness_opacity: 1.0,
        }
    }

    /// Changes any fields within an expression.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

//! What a shot leaves behind: sparks, and a scorch mark.

use std::collections::VecDeque;

use sunlit::prelude::*;
use sunlit::{AssetError, Decal, ParticleEmitter, RayHit};

use crate::SCENERY;

const MAX_MARKS: usize = 64;

#[derive(Resource)]
pub struct Impacts {
    /// It goes from hit to hit. Particles that are in the air stay where they are.
    emitter: Entity,
    pub mark: Decal,
    marks: VecDeque<Entity>,
}

impl Impacts {
    pub fn new(world: &mut World) -> Result<Self, AssetError> {
        let alpha = |x: u32, y: u32| (24.0 * (16.0 - Vec2::new(x as f32, y as f32).distance(Vec2::splat(15.5)))) as u8;
        let soot = Material::diffuse([0.01; 3]).with(|soot| soot.alpha_mode = AlphaMode::Blend);
        let soot =
            soot.with_texture(TextureSlot::BaseColor, Texture::from_fn(32, 32, |x, y| [255, 255, 255, alpha(x, y)])?);
        let mark = Decal::new(soot, [0.2, 0.2, 0.1]).with(|mark| mark.layers = SCENERY);
        // Both are there from the start, so that the first shot waits for no shader.
        world.spawn(mark.clone().with(|unseen| unseen.layers = Layers::NONE));
        let emitter = world.spawn(ParticleEmitter::sparks().with(|sparks| sparks.rate = 0.0)).id();
        Ok(Self { emitter, mark, marks: VecDeque::new() })
    }

    pub fn add(&mut self, world: &mut World, hit: &RayHit, sparks: u32) {
        let mut emitter = world.entity_mut(self.emitter);
        let outwards = Quat::from_rotation_arc(Vec3::Y, hit.normal);
        emitter.insert(Transform::from_translation(hit.position + 0.02 * hit.normal).with_rotation(outwards));
        emitter.entry::<ParticleEmitter>().and_modify(|mut emitter| emitter.burst(sparks));

        // As a child, the mark stays on a crate that is knocked away.
        let target = world.get::<GlobalTransform>(hit.entity).copied().unwrap_or_default();
        let facing = GlobalTransform::from(Transform::from_translation(hit.position).looking_to(-hit.normal, Vec3::Y));
        self.marks.push_back(world.spawn((self.mark.clone(), facing.reparented_to(&target), ChildOf(hit.entity))).id());
        if self.marks.len() > MAX_MARKS
            && let Some(Ok(oldest)) = self.marks.pop_front().map(|oldest| world.get_entity_mut(oldest))
        {
            oldest.despawn();
        }
    }
}

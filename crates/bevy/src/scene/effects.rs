//! Sunlit's own effects. Fog and particles are its components as they are, and these two give it Bevy's assets.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use sunlit::{Decal, FogVolume, ParticleEmitter};

use super::{Stale, layers_of, put};
use crate::assets::{Absence, Library, Usage};
use crate::warnings::Warnings;

/// Projects a material down its entity's −Z, onto what Sunlit draws inside a box. Mirrors and bounce light have it too.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
pub struct SunlitDecal {
    /// Its alpha is how much it covers.
    pub material: Handle<StandardMaterial>,
    /// Of the box, before the entity's scale.
    pub size: Vec3,
    /// A higher one lies on top.
    pub order: i32,
    /// The meshes that take it. All by default.
    pub layers: Option<RenderLayers>,
}

impl SunlitDecal {
    /// A decal in a box of this size.
    pub fn new(material: Handle<StandardMaterial>, size: impl Into<Vec3>) -> Self {
        Self { material, size: size.into(), order: 0, layers: None }
    }
}

/// The texture of this entity's [`ParticleEmitter`].
#[derive(Component, Clone, Debug, PartialEq)]
pub struct ParticleImage(pub Handle<Image>);

pub(super) fn follow(
    mut commands: Commands,
    (stale, mut library, mut warnings): (Res<Stale>, Library, ResMut<Warnings>),
    decals: Query<(Entity, Ref<SunlitDecal>, Option<&Decal>)>,
    former_decals: Query<Entity, (With<Decal>, Without<SunlitDecal>)>,
    mut emitters: Query<(Entity, &mut ParticleEmitter, Option<&ParticleImage>, Has<HadImage>)>,
) {
    let mut warn = |effect: &str, absence: Absence| {
        if let Absence::Unsupported(cause) = absence {
            warnings.give(format!("{effect} is left out, because {cause}"));
        }
    };
    let has_new_assets = stale.has_new_assets || stale.is_all;
    for (entity, source, old) in decals.iter().filter(|(_, source, _)| has_new_assets || source.is_changed()) {
        let material = library.material(source.material.id()).map_err(|absence| warn("a decal", absence));
        let decal = material.ok().map(|material| {
            Decal::new(material, source.size).with(|decal| {
                decal.order = source.order;
                decal.layers = source.layers.as_ref().map_or(sunlit::Layers::ALL, |layers| layers_of(Some(layers)));
            })
        });
        put(&mut commands, entity, old, decal);
    }
    for entity in former_decals.iter_many(&stale.entities).flatten() {
        commands.entity(entity).try_remove::<Decal>();
    }

    for (entity, mut emitter, image, had_image) in &mut emitters {
        let texture = image.map(|image| library.texture(image.0.id(), Usage::Color));
        let texture = texture.and_then(|texture| texture.map_err(|absence| warn("a particle texture", absence)).ok());
        if (image.is_some() || had_image) && emitter.texture != texture {
            emitter.texture = texture;
        }
        put(&mut commands, entity, had_image.then_some(&HadImage), image.map(|_| HadImage));
    }
}

/// The emitter's texture came from a [`ParticleImage`], and goes with it.
#[derive(Component, PartialEq)]
pub(super) struct HadImage;

type IsEffect = Or<(With<FogVolume>, With<ParticleEmitter>, With<SunlitDecal>, With<sunlit::Visibility>)>;

pub(super) fn hide(
    mut commands: Commands,
    effects: Query<(Entity, &InheritedVisibility, Option<&sunlit::Visibility>), IsEffect>,
) {
    for (entity, visibility, old) in &effects {
        put(&mut commands, entity, old, (!visibility.get()).then_some(sunlit::Visibility::Hidden));
    }
}

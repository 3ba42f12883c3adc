//! Skins and morph weights. Bevy's animation moves the joints, and Sunlit reads the same entities.

use bevy::math::Affine3A;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use sunlit::Skin;

use super::{Stale, put};

pub fn follow_skins(
    mut commands: Commands,
    stale: Res<Stale>,
    (binds, mut events): (
        Res<Assets<SkinnedMeshInverseBindposes>>,
        MessageReader<AssetEvent<SkinnedMeshInverseBindposes>>,
    ),
    skinned: Query<(Entity, Ref<SkinnedMesh>, Option<&Skin>)>,
    former: Query<Entity, (With<Skin>, Without<SkinnedMesh>)>,
) {
    let has_new_binds = events.read().count() > 0;
    for (entity, source, old) in skinned.iter().filter(|(_, source, _)| has_new_binds || source.is_changed()) {
        let skin = binds.get(&source.inverse_bindposes).map(|binds| {
            Skin::new(source.joints.iter().copied(), binds.iter().copied().map(Affine3A::from_mat4).collect::<Vec<_>>())
        });
        put(&mut commands, entity, old, skin);
    }
    for entity in former.iter_many(&stale.entities).flatten() {
        commands.entity(entity).try_remove::<Skin>();
    }
}

pub fn follow_morphs(
    mut commands: Commands,
    stale: Res<Stale>,
    mut morphed: Query<(Entity, Ref<MeshMorphWeights>, Option<&mut sunlit::MorphWeights>)>,
    shared: Query<Ref<MorphWeights>>,
    former: Query<Entity, (With<sunlit::MorphWeights>, Without<MeshMorphWeights>)>,
) {
    for (entity, source, old) in &mut morphed {
        let (weights, has_changed) = match source.into_inner() {
            MeshMorphWeights::Value { weights } => (weights.as_slice(), false),
            MeshMorphWeights::Reference(owner) => match shared.get(*owner) {
                Ok(shared) => (shared.into_inner().weights(), shared.is_changed()),
                Err(_) => continue,
            },
        };
        match old {
            Some(mut old) if (has_changed || source.is_changed()) && old.0 != weights => weights.clone_into(&mut old.0),
            Some(_) => {}
            None => _ = commands.entity(entity).try_insert(sunlit::MorphWeights(weights.to_vec())),
        }
    }
    for entity in former.iter_many(&stale.entities).flatten() {
        commands.entity(entity).try_remove::<sunlit::MorphWeights>();
    }
}

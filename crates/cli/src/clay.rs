use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use sunlit::bevy_ecs::query::{Or, With};
use sunlit::prelude::*;
use sunlit::{AssetError, MorphTarget};

/// Makes every surface opaque, two-sided and Lambertian, and leaves meshes only their shape and how it deforms.
pub fn apply(world: &mut World, albedo: f32) -> Result<()> {
    let clay = Materials::new(Material::diffuse([albedo; 3]).with(|clay| clay.double_sided = true));
    let shapes: Vec<Entity> =
        world.query_filtered::<Entity, Or<(With<MeshInstance>, With<Sphere>)>>().iter(world).collect();
    // The original is kept beside its replacement, so that its address stays taken.
    let mut bare: HashMap<*const Mesh, (Arc<Mesh>, Handle<Mesh>)> = HashMap::new();
    for entity in shapes {
        let mut entity = world.entity_mut(entity);
        entity.insert(clay.clone());
        let Some(mesh) = entity.get::<MeshInstance>().map(|instance| instance.0.get()) else { continue };
        let key = Arc::as_ptr(&mesh);
        if let std::collections::hash_map::Entry::Vacant(vacant) = bare.entry(key) {
            let stripped = Mesh::new(mesh.geometries.iter().map(strip).collect::<Result<Vec<_>, _>>()?);
            vacant.insert((mesh, Handle::new(stripped)));
        }
        entity.insert(MeshInstance(bare[&key].1.clone()));
    }
    Ok(())
}

fn strip(geometry: &Geometry) -> Result<Geometry, AssetError> {
    let mut bare = Geometry::new(geometry.positions().to_vec(), geometry.triangles().to_vec())?;
    for set in geometry.joint_sets() {
        bare = bare.with_joints(set.joints.clone(), set.weights.clone())?;
    }
    for target in geometry.sparse_morph_targets() {
        let deltas = MorphTarget::new(target.deltas.positions.clone());
        bare = bare.with_sparse_morph_target(target.vertices.clone(), deltas)?;
    }
    Ok(bare)
}

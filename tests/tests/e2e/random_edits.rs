//! After any edits, a renderer draws and answers rays as one that has just met the world does.

use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{Layers, MorphTarget, MorphWeights, Skin};
use sunlit_tests::*;

struct Editor {
    state: u32,
    meshes: [Handle<Mesh>; 2],
    materials: [Handle<Material>; 3],
    entities: Vec<Entity>,
}

/// A box whose upper half follows a second joint, and whose one morph target shears it.
fn block(size: f32) -> Mesh {
    let block = Geometry::cuboid([size; 3]).unwrap();
    let joints: Vec<[u16; 4]> = block.positions().iter().map(|at| [u16::from(at.y > 0.0); 4]).collect();
    let shear = MorphTarget::new(block.positions().iter().map(|at| at.y * Vec3::X).collect());
    block.with_joints(joints.clone(), vec![Vec4::X; joints.len()]).unwrap().with_morph_target(shear).unwrap().into()
}

impl Editor {
    fn new(seed: u32) -> Self {
        let materials = [Vec3::X, Vec3::Y, Vec3::ONE].map(|color| Handle::new(Material::diffuse(color)));
        Self { state: seed, meshes: [0.8, 1.3].map(|size| Handle::new(block(size))), materials, entities: Vec::new() }
    }

    fn random(&mut self, below: usize) -> usize {
        self.state = self.state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (self.state >> 12) as usize % below
    }

    fn point(&mut self) -> Vec3 {
        Vec3::from_array([0; 3].map(|_| self.random(4001) as f32 / 1000.0 - 2.0))
    }

    /// With enough triangles to be merged while it stands still.
    fn spawn_scenery(&mut self, world: &mut World) {
        for index in 0..10 {
            let place =
                Transform::from_translation(0.2 * self.point()).with_rotation(Quat::from_scaled_axis(self.point()));
            let ring = spawn(world, Geometry::torus(2.0, 0.08, 32), self.materials[index % 3].clone(), place);
            self.entities.push(ring);
        }
    }

    fn edit(&mut self, world: &mut World) {
        self.entities.retain(|&entity| world.get_entity(entity).is_ok());
        let place = Transform::from_translation(self.point()).with_rotation(Quat::from_scaled_axis(self.point()));
        let (mesh, material) = (self.random(2), self.random(3));
        let (mesh, material) = (self.meshes[mesh].clone(), self.materials[material].clone());
        if self.entities.len() < 4 || self.random(5) == 0 {
            return self.entities.push(world.spawn((MeshInstance(mesh), Materials::new(material), place)).id());
        }
        let (index, amount) = (self.random(self.entities.len()), self.random(9));
        let earlier = self.random(index.max(1));
        let (own, other) = (self.entities[index], self.entities[earlier]);
        let mut entity = world.entity_mut(own);
        match self.random(20) {
            0 => entity.despawn(),
            1 => _ = entity.remove::<MeshInstance>(),
            2 => _ = entity.insert((MeshInstance(mesh), Materials::new(material))),
            3 => _ = entity.insert([Visibility::Hidden, Visibility::Visible][amount % 2]),
            4 => _ = entity.remove::<(Visibility, Light, Layers)>(),
            5 if index > 0 => _ = entity.insert(ChildOf(other)),
            6 => _ = entity.remove::<ChildOf>(),
            7 => {
                _ = entity.insert((Sphere::new(0.2 + 0.03 * amount as f32), Light::point(2.0))).remove::<MeshInstance>()
            }
            8 => material.edit(|material| material.emission = Vec3::splat((amount % 2) as f32)),
            9 => mesh.set(block(0.5 + 0.1 * amount as f32)),
            10 | 11 => _ = entity.insert(Skin::new(vec![own, other], vec![Affine3A::IDENTITY; 2])),
            12 | 13 => _ = entity.insert(MorphWeights(vec![0.2 * amount as f32 - 0.7])),
            14 => _ = entity.remove::<(Skin, MorphWeights)>(),
            15 => _ = entity.insert(Layers(amount as u32 % 4)),
            16 => _ = entity.insert(place.with_scale(Vec3::new([-1.0, 0.0, 1.5][amount % 3], 1.0, 1.0))),
            _ => _ = entity.insert(place),
        }
    }
}

#[test]
fn random_edits_draw_and_answer_as_a_new_renderer_does() {
    let reflect = [Tracer::Pipeline, Tracer::Query, Tracer::Compute].map(|tracer| (tracer, Mode::Reflect));
    let cases = reflect.into_iter().chain([(Tracer::Compute, Mode::Raster)]);
    // A case keeps its seed on every device, since not all seeds bring an instance back into the static BLAS.
    for (seed, (tracer, mode)) in (0x2545_f491..).zip(cases).filter(|(_, (tracer, _))| tracers().contains(tracer)) {
        let empty = || stage(Camera::perspective(0.9), [0.0, 1.0, 7.0], Vec3::ZERO);
        let (mut world, mut editor) = (empty(), Editor::new(seed));
        let [mut rig, mut fresh] = [(); 2].map(|()| Rig::new(tracer, mode, [24, 16]));
        world.insert_resource(Environment::Constant(Vec3::splat(0.2)));
        // This keeps the scene's features, and so its pipeline, the same throughout.
        world.spawn((
            Sphere::new(0.3),
            Materials::new(Material::emissive([3.0; 3])),
            Transform::from_xyz(0.0, 2.5, 0.0),
        ));
        editor.spawn_scenery(&mut world);
        let (mut merged, mut departures, mut returns) = (0, 0, 0);
        for step in 0..150 {
            editor.edit(&mut world);
            // Long enough for what has moved to count as still again.
            if step % 50 == 49 {
                (0..700).for_each(|_| _ = rig.cast(&mut world, &[Ray::new(Vec3::ZERO, Vec3::X)]));
            }
            // Some edits pile up over frames that are not drawn, while Bevy's own record of removals expires.
            (0..2).for_each(|_| world.clear_trackers());
            let rays = [(); 64].map(|()| {
                let layers = [Layers::ALL, Layers::only(0), Layers::only(1)][editor.random(3)];
                Ray::new(3.0 * editor.point(), Vec3::ZERO).with_layers(layers)
            });
            let rays = rays.map(|ray| Ray::new(ray.origin, editor.point() - ray.origin).with_layers(ray.layers));
            match editor.random(4) {
                0 => continue,
                1 => _ = rig.cast(&mut world, &rays),
                _ => {}
            }
            let (picture, hits) = (rig.render(&mut world, 1), rig.cast(&mut world, &rays));
            let before = std::mem::replace(&mut merged, rig.renderer.scene_stats().merged_instances);
            departures += u32::from(merged < before);
            returns += u32::from(merged > before && departures > 0);
            // Another world in between makes the renderer start from nothing.
            fresh.render(&mut empty(), 1);
            let mut error = difference(&picture, &fresh.render(&mut world, 1));
            // Merged triangles round differently, which now and then sends an ambient probe past an edge. A fault in the
            // scene shows with other probes too.
            if error >= 1e-4 {
                let [own, wanted] = [&mut rig, &mut fresh].map(|rig| {
                    rig.view.settings.seed += 1;
                    rig.render(&mut world, 1)
                });
                error = difference(&own, &wanted);
            }
            assert!(error < 1e-4, "{mode} on {tracer} at step {step}: {error}");
            for (hit, wanted) in hits.into_iter().zip(fresh.cast(&mut world, &rays)) {
                assert_eq!(hit.map(|hit| hit.entity), wanted.map(|hit| hit.entity), "{tracer} at step {step}");
                hit.zip(wanted).inspect(|(hit, wanted)| assert!(hit.position.abs_diff_eq(wanted.position, 1e-4)));
            }
        }
        assert!(departures > 1 && returns > 0, "{mode} on {tracer}: {departures} departures, {returns} returns");
    }
}

//! Skins and morph targets, held to the same mesh deformed on the CPU.

use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{Aov, MorphTarget, MorphWeights, Skin};
use sunlit_tests::*;

/// The upper joint's weight at a vertex of the pillar, which runs from -1 to 1.
fn upper_weight(position: Vec3) -> f32 {
    (position.y + 0.5).clamp(0.0, 1.0)
}

fn bulge(position: Vec3) -> Vec3 {
    position.with_y(0.0) * (1.0 - position.y.abs())
}

fn pillar() -> Geometry {
    Geometry::uv_sphere(1.0, 12).unwrap().transformed(Affine3A::from_scale(Vec3::new(0.3, 1.0, 0.3))).unwrap()
}

/// The joints' weights are split over two sets, and add up to 4.
fn rigged() -> Handle<Mesh> {
    let rest = pillar();
    let (positions, count) = (rest.positions().to_vec(), rest.positions().len());
    let target = MorphTarget::new(positions.iter().copied().map(bulge).collect());
    Geometry::new(positions.clone(), rest.triangles().to_vec())
        .and_then(|bare| {
            bare.with_joints(
                vec![[0; 4]; count],
                positions.iter().map(|&at| Vec4::splat(1.0 - upper_weight(at))).collect(),
            )
        })
        .and_then(|bare| {
            bare.with_joints(vec![[1; 4]; count], positions.iter().map(|&at| Vec4::splat(upper_weight(at))).collect())
        })
        .and_then(|bare| bare.with_morph_target(target))
        .unwrap()
        .into()
}

fn baked(root: Transform, elbow: Transform, weight: f32) -> Result<Geometry, sunlit::AssetError> {
    let place = |&at: &Vec3| {
        let morphed = at + weight * bulge(at);
        morphed.lerp(elbow * morphed, upper_weight(at))
    };
    Geometry::new(pillar().positions().iter().map(place).collect(), pillar().triangles().to_vec())?
        .transformed(root.compute_affine())
}

/// Returns the mesh's entity and its two joints.
fn spawn_rig(world: &mut World, mesh: &Handle<Mesh>) -> [Entity; 3] {
    let root = world.spawn(Transform::IDENTITY).id();
    let elbow = world.spawn((Transform::IDENTITY, ChildOf(root))).id();
    // The skinned entity's own transform is ignored.
    let ignored = Transform::from_xyz(50.0, 0.0, 0.0).with_scale(Vec3::ZERO);
    let skin = Skin::new(vec![root, elbow], vec![Affine3A::IDENTITY; 2]);
    [world.spawn((MeshInstance(mesh.clone()), skin, MorphWeights(vec![]), ignored)).id(), root, elbow]
}

fn empty_stage() -> World {
    stage(Camera::perspective(0.8), [0.0, 0.5, 6.0], Vec3::ZERO)
}

#[test]
fn characters_that_share_a_mesh_each_draw_as_their_baked_pose() {
    let cases = tracers().into_iter().map(|tracer| (tracer, Mode::Reflect)).chain([(Tracer::Compute, Mode::Raster)]);
    for (tracer, mode) in cases {
        let rig = || Rig::new(tracer, mode, [48, 32]).with(|settings| settings.aov = Aov::Position);
        let (mut posed, mut reference, mut world, mesh) = (rig(), rig(), empty_stage(), rigged());
        let characters = [(); 2].map(|()| spawn_rig(&mut world, &mesh));
        // Small steps are refitted, and the large ones force a rebuild.
        for bend in [0.0, 0.1, 0.2, 2.4, -1.5, -1.4] {
            let mut expected = empty_stage();
            for (side, [body, root, elbow]) in [1.0f32, -1.0].into_iter().zip(characters) {
                let place = Transform::from_xyz(1.5 * side, 0.3 * bend, 0.0).with_scale(Vec3::new(side, 1.0, 1.0));
                let (turn, weight) = (Transform::from_rotation(Quat::from_rotation_z(bend + 0.4 * side)), bend * side);
                world.entity_mut(root).insert(place);
                world.entity_mut(elbow).insert(turn);
                world.get_mut::<MorphWeights>(body).unwrap().0 = vec![weight.abs()];
                spawn(&mut expected, baked(place, turn, weight.abs()), Material::default(), Transform::IDENTITY);
            }
            let error = difference(&posed.render(&mut world, 1), &reference.render(&mut expected, 1));
            assert!(error < 1e-3, "{mode} on {tracer} at {bend}: {error}");
        }
    }
}

#[test]
fn normals_turn_with_their_joint_and_a_prop_follows_it() {
    let quad = Geometry::quad(9.0, 9.0).unwrap().with_joints(vec![[1; 4]; 4], vec![Vec4::X; 4]).unwrap();
    let (mut world, turn) = (empty_stage(), Quat::from_rotation_y(0.5));
    let [_, _, elbow] = spawn_rig(&mut world, &quad.into());
    let prop = world.spawn((Sphere::new(0.1), Transform::from_xyz(0.0, 0.0, 3.0), ChildOf(elbow))).id();
    world.entity_mut(elbow).insert(Transform::from_rotation(turn));
    let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [3, 3]).with(|settings| settings.aov = Aov::Normal);
    assert_near(pixel(&rig.render(&mut world, 1), 1, 1), turn * Vec3::Z, 1e-3, "the normal");
    let ray = Ray::new(turn * (5.0 * Vec3::Z), turn * Vec3::NEG_Z);
    assert_eq!(rig.cast(&mut world, &[ray])[0].map(|hit| hit.entity), Some(prop));
}

#[test]
fn a_broken_pose_hides_its_character_until_it_is_fixed() {
    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Reflect, [24, 16]).with(|settings| settings.aov = Aov::Position);
        let mut world = empty_stage();
        let [body, _, elbow] = spawn_rig(&mut world, &rigged());
        let whole = rig.render(&mut world, 1);
        for broken in [f32::NAN, f32::INFINITY, 1e30] {
            world.get_mut::<Transform>(elbow).unwrap().translation.x = broken;
            assert_eq!(mean(&rig.render(&mut world, 1)), Vec3::ZERO, "{tracer}: a joint at {broken}");
            world.entity_mut(elbow).insert(Transform::IDENTITY);
            world.entity_mut(body).insert(MorphWeights(vec![broken]));
            assert_eq!(mean(&rig.render(&mut world, 1)), Vec3::ZERO, "{tracer}: a weight of {broken}");
            world.entity_mut(body).insert(MorphWeights(vec![]));
            assert_eq!(difference(&rig.render(&mut world, 1), &whole), 0.0, "{tracer}");
        }
        world.entity_mut(body).insert(Transform::IDENTITY);
        world.despawn(elbow);
        assert!(difference(&rig.render(&mut world, 1), &whole) < 1e-5, "{tracer}: a joint that is gone stays at rest");
    }
}

#[test]
fn only_a_new_pose_restarts_accumulation() {
    let (mut world, mut rig) =
        (empty_stage(), Rig::new(Tracer::Compute, Mode::Reflect, [4, 4]).with(|settings| settings.aov = Aov::Position));
    let [_, _, elbow] = spawn_rig(&mut world, &rigged());
    (0..3).for_each(|_| _ = rig.frame(&mut world));
    assert_eq!(rig.view.samples(), 3);
    world.get_mut::<Transform>(elbow).unwrap().translation.x = 0.1;
    (0..2).for_each(|_| _ = rig.frame(&mut world));
    assert_eq!(rig.view.samples(), 2);
}

#[test]
fn sparse_targets_move_only_their_vertices_from_the_first_weight_that_is_not_zero() {
    let rest = pillar();
    let count = rest.positions().len() as u32;
    // They overlap on every sixth vertex, and only the second has normals, so both are stored with them.
    let moves = [(2, Vec3::X * 0.4), (3, Vec3::Z * 0.5)];
    let mut geometry = Geometry::new(rest.positions().to_vec(), rest.triangles().to_vec()).unwrap();
    for (step, delta) in moves {
        let vertices = Vec::from_iter((0..count).step_by(step));
        let normals = if step == 3 { vec![Vec3::Y; vertices.len()] } else { Vec::new() };
        let deltas = MorphTarget::new(vec![delta; vertices.len()]).with_normals(normals);
        geometry = geometry.with_sparse_morph_target(vertices, deltas).unwrap();
    }
    for tracer in tracers() {
        let rig = || Rig::new(tracer, Mode::Reflect, [24, 16]).with(|settings| settings.aov = Aov::Position);
        let (mut morphed, mut reference, mut world) = (rig(), rig(), empty_stage());
        let body = world.spawn((MeshInstance::new(geometry.clone()), MorphWeights::default())).id();
        for (frame, weights) in [[0.0, 0.0], [0.0, 1.0], [1.5, -1.0], [1.0, 0.0], [0.0, 0.0]].into_iter().enumerate() {
            world.get_mut::<MorphWeights>(body).unwrap().0 = weights.to_vec();
            let place = Transform::from_xyz(0.2 * frame as f32, 0.0, 0.0);
            world.entity_mut(body).insert(place);
            let mut positions = rest.positions().to_vec();
            for ((step, delta), weight) in moves.into_iter().zip(weights) {
                for position in positions.iter_mut().step_by(step) {
                    *position += weight * delta;
                }
            }
            let mut expected = empty_stage();
            spawn(&mut expected, Geometry::new(positions, rest.triangles().to_vec()), Material::default(), place);
            let error = difference(&morphed.render(&mut world, 1), &reference.render(&mut expected, 1));
            assert!(error < 1e-3, "{tracer} at {weights:?}: {error}");
        }
    }
}

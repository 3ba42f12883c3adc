//! Animated glTF files, from the disk to the picture.

use sunlit::glam::Mat4;
use sunlit::prelude::*;
use sunlit::{AnimationPlayer, Aov, Model, Picture, advance_animations};
use sunlit_tests::*;

/// As Mixamo's characters come out of Blender: the armature has a scale of 0.01 and lies on its back, the joints are in
/// centimetres, and the mesh is the armature's child. The mesh is a square metre that stands on the origin, facing +Z.
/// Its upper edge follows the head, which the clip moves a metre up in a second.
const MIXAMO_RIG: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [
        {"name": "Armature", "scale": [0.01, 0.01, 0.01], "rotation": [0.70710678, 0, 0, 0.70710678], "children": [1, 2]},
        {"name": "Body", "mesh": 0, "skin": 0, "translation": [700, 0, 0]},
        {"name": "mixamorig:Hips", "rotation": [-0.70710678, 0, 0, 0.70710678], "children": [3]},
        {"name": "mixamorig:Head", "translation": [0, 100, 0]}
    ],
    "skins": [{"joints": [2, 3], "inverseBindMatrices": 3}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "mode": 5}]}],
    "animations": [{
        "name": "mixamo.com",
        "channels": [{"sampler": 0, "target": {"node": 3, "path": "translation"}}],
        "samplers": [{"input": 4, "output": 5}]
    }],
    "accessors": [
        {"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
        {"bufferView": 0, "byteOffset": 48, "componentType": 5121, "count": 4, "type": "VEC4"},
        {"bufferView": 0, "byteOffset": 64, "componentType": 5126, "count": 4, "type": "VEC4"},
        {"bufferView": 0, "byteOffset": 128, "componentType": 5126, "count": 2, "type": "MAT4"},
        {"bufferView": 0, "byteOffset": 256, "componentType": 5126, "count": 2, "type": "SCALAR"},
        {"bufferView": 0, "byteOffset": 264, "componentType": 5126, "count": 2, "type": "VEC3"}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 288}],
    "buffers": [{"uri": "rig.bin", "byteLength": 288}]
}"#;

fn mixamo_rig() -> Model {
    let positions: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    let joints: [[u8; 4]; 4] = [[0; 4], [0; 4], [1; 4], [1; 4]];
    let binds: [Mat4; 2] =
        [0.0, -100.0].map(|y| Mat4::from_translation(Vec3::Y * y) * Mat4::from_scale(Vec3::splat(100.0)));
    let keys: [f32; 8] = [0.0, 1.0, 0.0, 100.0, 0.0, 0.0, 200.0, 0.0];
    let parts: [&[u8]; 5] = [
        bytemuck::bytes_of(&positions),
        joints.as_flattened(),
        bytemuck::bytes_of(&[Vec4::X; 4]),
        bytemuck::bytes_of(&binds),
        bytemuck::bytes_of(&keys),
    ];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rig.bin"), parts.concat()).unwrap();
    std::fs::write(folder.path().join("rig.gltf"), MIXAMO_RIG).unwrap();
    load_gltf(folder.path().join("rig.gltf")).unwrap()
}

/// The picture shows −2 to 2 along X and Y, at 4 pixels a metre, and must hold just this rectangle.
#[track_caller]
fn assert_covers(picture: &Picture, low: [f32; 2], high: [f32; 2], what: impl std::fmt::Debug) {
    for (x, y) in (0..16).flat_map(|x| (0..16).map(move |y| (x, y))) {
        let center = Vec2::new(x as f32 - 7.5, 7.5 - y as f32) / 4.0;
        let is_inside = center.cmpgt(low.into()).all() && center.cmplt(high.into()).all();
        let (got, wanted) = (pixel(picture, x, y), if is_inside { Vec3::Z } else { Vec3::ZERO });
        assert!(got.abs_diff_eq(wanted, 1e-3), "{what:?}: the normal at {center} is {got}");
    }
}

#[test]
fn a_mixamo_rig_is_skinned_at_rest_and_in_motion_whatever_its_nodes_own_transform() {
    let model = mixamo_rig();
    assert_eq!(model.warnings, [""; 0]);
    assert_near(model.bounds().max, [1.0, 1.0, 0.0], 1e-5, "the bounds");
    let cases = tracers().into_iter().map(|tracer| (tracer, Mode::Reflect)).chain([(Tracer::Compute, Mode::Raster)]);
    for case @ (tracer, mode) in cases {
        let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 5.0], Vec3::ZERO);
        let mut rig = Rig::new(tracer, mode, [16, 16]).with(|settings| settings.aov = Aov::Normal);
        let root = model.spawn(&mut world);
        assert_covers(&rig.frame(&mut world), [0.0, 0.0], [1.0, 1.0], (case, "at rest"));

        world.get_mut::<AnimationPlayer>(root).unwrap().play("mixamo.com").unwrap();
        advance_animations(&mut world, 0.5);
        assert_covers(&rig.frame(&mut world), [0.0, 0.0], [1.0, 1.5], (case, "posed"));

        world.entity_mut(root).insert(Transform::from_xyz(-1.5, -1.0, 0.0));
        assert_covers(&rig.frame(&mut world), [-1.5, -1.0], [-0.5, 0.5], (case, "moved"));
    }
}

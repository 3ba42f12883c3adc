use glam::{Affine3A, Mat4, Quat, Vec3};
use proptest::prelude::*;
use serde_json::json;
use sunlit_gltf_import::{GltfOptions, SceneId};
use sunlit_scene::{Camera, Light, Visibility};

use crate::fixture::*;

#[test]
fn the_scene_is_the_default_or_the_first_or_the_roots_or_nothing() {
    let fixture = Fixture::quad()
        .set("/nodes", json!([{"name": "a"}, {"name": "b", "children": [0]}, {"name": "c"}]))
        .set("/scenes", json!([{"nodes": [2]}, {"nodes": [1]}, {}]));
    let names = |fixture: Fixture| String::from_iter(fixture.load().nodes.into_iter().map(|node| node.name));
    assert_eq!(names(fixture.clone().set("/scene", 1)), "ba");
    assert_eq!(names(fixture.clone().without("/scene")), "c");
    assert_eq!(names(fixture.clone().without("/scene").without("/scenes")), "bac");
    assert_eq!(names(fixture.clone().set("/scene", 2)), "");
    let repeated = fixture.set("/scenes/0/nodes", json!([0, 1, 1]));
    repeated.load_warning("node 0 \"a\": the scene holds it more than once");
    assert_eq!(names(repeated), "ba");
}

#[test]
fn any_scene_is_loaded_by_index_or_name() {
    let fixture = Fixture::quad()
        .set("/nodes", json!([{"name": "a"}, {"name": "b"}, {"name": "c"}]))
        .set("/scenes", json!([{"nodes": [0]}, {"nodes": [1], "name": "Night"}, {"nodes": [2], "name": "1984"}]));
    let load = |scene: &str| {
        load_bytes_with(&fixture.gltf(), &GltfOptions::default().scene(scene.parse::<SceneId>().unwrap()))
    };
    for (wanted, index, node) in [("0", 0, "a"), ("1", 1, "b"), ("Night", 1, "b"), ("1984", 2, "c")] {
        let model = load(wanted).unwrap();
        assert_eq!((model.scene, model.nodes.len(), model.nodes[0].name.as_str()), (Some(index), 1, node));
        assert_eq!(model.scenes, ["", "Night", "1984"]);
    }
    assert_refused(load("Day"), r#"there is no scene "Day"; the scenes are [0 "", 1 "Night", 2 "1984"]"#);
    assert_refused(load("3"), "there is no scene 3");
}

#[test]
fn nodes_share_a_mesh_and_mirror_each_other() {
    let nodes = json!([{"mesh": 0, "scale": [-1, 1, 1], "children": [1]}, {"mesh": 0, "scale": [1, -1, 1]}]);
    let model = Fixture::quad().set("/nodes", nodes).load_cleanly();
    assert_eq!((&model.nodes[0].mesh, &model.nodes[0].materials), (&model.nodes[1].mesh, &model.nodes[1].materials));
    assert_eq!(Vec::from_iter(model.model_from_nodes().iter().map(|placed| placed.matrix3.determinant())), [-1.0, 1.0]);
}

/// Returns how many nodes it took.
fn assert_reproduces(matrix: Mat4) -> usize {
    let model = Fixture::quad().set("/nodes/0/matrix", matrix.to_cols_array().to_vec()).load_cleanly();
    let placed = *model.model_from_nodes().last().unwrap();
    assert!(placed.abs_diff_eq(Affine3A::from_mat4(matrix), 1e-4), "{matrix} became {placed}");
    assert!(model.nodes.last().unwrap().mesh.is_some());
    model.nodes.len()
}

#[test]
fn mirrored_and_flattened_matrices_take_one_node_and_a_shear_two() {
    let rotation = Quat::from_axis_angle(Vec3::ONE.normalize(), 1.0);
    for scale in [[1.0; 3], [-1.0, 2.0, 3.0], [-1.0; 3], [0.0, 1.0, -1.0], [0.0, 0.0, 2.0], [0.0; 3], [0.001; 3]] {
        assert_eq!(assert_reproduces(Mat4::from_scale_rotation_translation(scale.into(), rotation, Vec3::X)), 1);
    }
    assert_eq!(assert_reproduces(Mat4::from_scale(Vec3::new(1.0, 2.0, 3.0)) * Mat4::from_quat(rotation)), 2);
}

proptest! {
    #![proptest_config(crate::mutations::seeded(300))]

    /// Small integers make many of these singular.
    #[test]
    fn any_affine_matrix_is_reproduced(entries in prop::array::uniform12(-2i8..=2)) {
        assert_reproduces(Affine3A::from_cols_array(&entries.map(f32::from)).into());
    }
}

#[test]
fn quaternions_are_normalised() {
    for (stored, expected) in [([0, 3, 0, 0], Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)), ([0; 4], Quat::IDENTITY)] {
        let model = Fixture::quad().set("/nodes/0/rotation", stored.to_vec()).load_warning("unit quaternion");
        assert_eq!(model.nodes[0].transform.rotation, expected);
    }
}

#[test]
fn cameras_keep_their_index_name_and_clipping() {
    let cameras = json!([
        {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}},
        {"type": "orthographic", "name": "plan", "orthographic": {"xmag": 1, "ymag": 2, "znear": 1, "zfar": 9}},
        {"perspective": {"zfar": null}},
    ]);
    let nodes = json!([{"camera": 1, "children": [1, 2]}, {"camera": 0}, {"camera": 2}]);
    let model = Fixture::quad().set("/cameras", cameras).set("/nodes", nodes).load_warning("camera 2: skipped");
    let (mut plan, mut lens) = (Camera::orthographic(4.0), Camera::perspective(0.5));
    (plan.near, plan.far, lens.near) = (1.0, 9.0, 0.1);
    let loaded = Vec::from_iter(model.nodes.into_iter().map(|node| node.camera.zip(node.camera_id)));
    assert_eq!(loaded, [Some((plan, (1, "plan".into()))), Some((lens, (0, String::new()))), None]);
}

#[test]
fn lights_keep_the_files_units() {
    let lit = |light| {
        let fixture = Fixture::quad().set("/extensions/KHR_lights_punctual/lights", json!([light]));
        fixture.set("/nodes/0/extensions/KHR_lights_punctual/light", 0)
    };
    let light = |json| lit(json).load_cleanly().nodes[0].light.unwrap();
    assert_eq!(light(json!({"type": "point", "intensity": 10000, "range": 5})), Light::point(1e4).with_range(5.0));
    assert_eq!(light(json!({"type": "directional", "color": [1, 0, 0]})), Light::directional(1.0).with_color(Vec3::X));
    let spot = json!({"type": "spot", "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}});
    assert_eq!(light(spot), Light::spot(1.0, 0.25, 0.5));
    assert_eq!(lit(json!({"type": "area"})).load_warning("\"area\" is unknown").nodes[0].light, None);
}

#[test]
fn instances_become_children_that_share_the_mesh() {
    let mut fixture = Fixture::quad().set("/nodes/0/scale", json!([2, 2, 2]));
    let translations = fixture.add_accessor(F32, &[[1f32, 0.0, 0.0], [0.0, 3.0, 0.0]]);
    let rotations = fixture.add_accessor(I16, &[[0, 0, 0, i16::MAX], [0, 0, i16::MAX, 0]]);
    let attributes = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
    let fixture = fixture.set(attributes, json!({"TRANSLATION": translations, "ROTATION": rotations}));
    let model = fixture.load_cleanly();
    assert!(
        model.nodes[0].mesh.is_none() && model.nodes[1].mesh.is_some() && model.nodes[1].mesh == model.nodes[2].mesh
    );
    let corners = model.model_from_nodes().into_iter().skip(1).map(|placed| placed.transform_point3(Vec3::X));
    assert_eq!(Vec::from_iter(corners), [Vec3::new(4.0, 0.0, 0.0), Vec3::new(-2.0, 6.0, 0.0)]);
    fixture.clone().set(&format!("{attributes}/SCALE"), 0).assert_refused("different counts");
    let swarm = json!({"componentType": F32, "type": "VEC3", "count": 16_000_000});
    fixture.set("/accessors/5", swarm).set(attributes, json!({"SCALE": 5})).assert_refused("would be too large");
}

#[test]
fn a_hidden_node_hides_its_descendants() {
    let nodes = json!([{"children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0}]);
    let mut model = Fixture::quad().set("/nodes", nodes).load_cleanly();
    assert!(model.nodes[0].visibility == Visibility::Hidden && model.bounds().is_empty());
    let mut world = bevy_ecs::world::World::new();
    model.spawn(&mut world);
    assert_eq!(Vec::from_iter(world.query::<&Visibility>().iter(&world)), [&Visibility::Hidden]);
    model.nodes[0].visibility = Visibility::Visible;
    assert!(!model.bounds().is_empty());
}

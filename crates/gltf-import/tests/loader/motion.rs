//! Skins, morph targets and animations.

use std::f32::consts::FRAC_PI_4;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use serde_json::json;
use sunlit_scene::{AnimationPlayer, Bounds, Model, MorphWeights, Skin, advance_animations};

use crate::fixture::*;

const CHANNEL: &str = "/animations/0/channels/0";
const SAMPLER: &str = "/animations/0/samplers/0";

impl Fixture {
    /// Node 0 has the mesh. Its lower edge follows node 2, and its upper edge node 3, both under an armature of
    /// scale 0.01 whose inverse bind matrices undo that.
    pub fn skinned(mut self) -> Self {
        let binds = [Vec3::ZERO, Vec3::NEG_Y * 100.0].map(|offset| {
            Mat4::from_scale_rotation_translation(Vec3::splat(100.0), Quat::IDENTITY, offset).to_cols_array()
        });
        let binds = self.add_accessor(F32, &binds);
        let nodes = json!([
            {"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
            {"name": "armature", "scale": [0.01, 0.01, 0.01], "children": [0, 2]},
            {"name": "hips", "children": [3]},
            {"name": "head", "translation": [0, 100, 0]},
        ]);
        self.set(&format!("/accessors/{binds}/type"), "MAT4")
            .set("/nodes", nodes)
            .set("/scenes/0/nodes", json!([1]))
            .set("/skins", json!([{"joints": [2, 3], "inverseBindMatrices": binds}]))
            .attribute("JOINTS_0", U8, &[[0u8; 4], [0; 4], [1, 0, 0, 0], [1, 0, 0, 0]])
            .attribute("WEIGHTS_0", U16, &[[u16::MAX, 0, 0, 0]; 4])
    }

    /// The first target lifts the quad by 1 along Z. The second is sparse, and moves only the first vertex, to 2 along X.
    pub fn morphed(mut self) -> Self {
        let lift = self.add_accessor(F32, &[[0f32, 0.0, 1.0]; 4]);
        let values = self.add_view(bytemuck::bytes_of(&[2f32, 0.0, 0.0]));
        let sparse =
            json!({"count": 1, "indices": {"bufferView": 2, "componentType": U16}, "values": {"bufferView": values}});
        self.set(
            &format!("/accessors/{}", lift + 1),
            json!({"componentType": F32, "type": "VEC3", "count": 4, "sparse": sparse}),
        )
        .set(&format!("{PRIMITIVE}/targets"), json!([{"POSITION": lift}, {"POSITION": lift + 1}]))
    }

    /// One channel, with keys at 1 and 3 seconds.
    pub fn animated<T: bytemuck::Pod, const N: usize>(
        mut self,
        node: usize,
        path: &str,
        component: u32,
        values: &[[T; N]],
    ) -> Self {
        let sampler =
            json!({"input": self.add_accessor(F32, &[[1f32], [3.0]]), "output": self.add_accessor(component, values)});
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        let count = self.json["animations"].as_array().map_or(0, Vec::len);
        let animation = json!({"name": path, "channels": [channel], "samplers": [sampler]});
        if count == 0 {
            self.set("/animations", json!([animation]))
        } else {
            self.set(&format!("/animations/{count}"), animation)
        }
    }
}

/// The model with its nodes as a clip leaves them at this time.
pub fn posed(model: &Model, clip: usize, seconds: f32) -> Model {
    let mut world = World::new();
    let root = model.spawn(&mut world);
    let mut player = world.get_mut::<AnimationPlayer>(root).unwrap();
    player.looping = false;
    player.play(clip).unwrap();
    let (entities, mut model) = (player.targets().to_vec(), model.clone());
    advance_animations(&mut world, seconds);
    for (node, entity) in model.nodes.iter_mut().zip(entities) {
        node.transform = *world.get::<Transform>(entity).unwrap();
        node.morph_weights = world.get::<MorphWeights>(entity).cloned().unwrap_or_default().0;
    }
    model
}

#[track_caller]
fn assert_spans(model: &Model, min: [f32; 3], max: [f32; 3]) {
    let Bounds { min: low, max: high } = model.bounds();
    assert!(low.abs_diff_eq(min.into(), 1e-5) && high.abs_diff_eq(max.into(), 1e-5), "{low} to {high}");
}

fn sliding() -> Fixture {
    Fixture::quad().animated(0, "translation", F32, &[[0f32; 3], [4.0, 0.0, 0.0]])
}

#[test]
fn a_rig_at_scale_one_hundredth_has_its_full_size_and_follows_its_joints_alone() {
    let fixture = Fixture::quad().skinned().animated(3, "translation", F32, &[[0f32, 100.0, 0.0], [0.0, 100.0, 400.0]]);
    let model = fixture.load_cleanly();
    assert_spans(&model, [0.0; 3], [1.0, 1.0, 0.0]);
    assert_spans(&posed(&model, 0, 1.5), [0.0; 3], [1.0; 3]);
}

#[test]
fn each_spawned_copy_has_its_own_joints() {
    let (model, mut world) = (Fixture::quad().skinned().load_cleanly(), World::new());
    let roots = [(); 2].map(|()| model.spawn(&mut world));
    assert!(world.get::<AnimationPlayer>(roots[0]).is_none());
    let joints: Vec<Entity> = world.query::<&Skin>().iter(&world).flat_map(|skin| skin.joints.clone()).collect();
    let names: Vec<&str> = joints.iter().map(|&joint| world.get::<Name>(joint).unwrap().as_str()).collect();
    assert_eq!(names, ["hips", "head", "hips", "head"]);
    assert_ne!(joints[..2], joints[2..]);
}

#[test]
fn joints_and_weights_of_every_type_and_several_sets_are_read() {
    let fixture = Fixture::quad().skinned().attribute("JOINTS_1", U16, &[[1u16, 0, 0, 300]; 4]);
    fixture.load_warning("the attribute JOINTS_1 is not used");
    let sets = |fixture: Fixture| {
        fixture.load_cleanly().nodes[1].mesh.as_ref().unwrap().get().geometries[0].joint_sets().to_vec()
    };
    for sets in [
        sets(fixture.clone().attribute("WEIGHTS_1", U8, &[[51u8, 0, 0, 0]; 4])),
        sets(fixture.clone().attribute("WEIGHTS_1", F32, &[[0.2f32, 0.0, 0.0, 0.0]; 4])),
    ] {
        assert_eq!((sets[0].joints[2], sets[0].weights[2]), ([1, 0, 0, 0], Vec4::X));
        assert_eq!((sets[1].joints[0], sets[1].weights[0]), ([1, 0, 0, 300], Vec4::X * 0.2));
    }
    fixture.clone().attribute("WEIGHTS_1", U8, &[[0u8, 0, 0, 1]; 4]).load_warning("uses joints past the 2 of skin 0");
    fixture.clone().attribute("WEIGHTS_1", F32, &[[-1f32; 4]; 4]).load_warning("repaired 16 joint weights");
    fixture.attribute("WEIGHTS_1", F32, &[[0f32; 4]; 3]).assert_refused("WEIGHTS_1 has a count of 3");
}

#[test]
fn joints_outside_the_scene_are_placed_by_their_ancestors_and_animated() {
    let fixture = Fixture::quad().skinned().set("/nodes/1/children", json!([2])).set("/nodes/1/mesh", 0);
    let fixture = fixture.set("/scenes/0/nodes", json!([0])).animated(2, "translation", F32, &[[300f32, 0.0, 0.0]; 2]);
    let model = fixture.load_warning("joints outside the scene");
    assert_eq!(model.nodes.iter().filter(|node| node.mesh.is_some()).count(), 1);
    assert_spans(&posed(&model, 0, 0.0), [3.0, 0.0, 0.0], [4.0, 1.0, 0.0]);
}

#[test]
fn half_a_skin_leaves_the_mesh_rigid() {
    let jointless = Fixture::quad().skinned().set(&format!("{PRIMITIVE}/attributes"), json!({"POSITION": 0}));
    for (fixture, words) in [
        (Fixture::quad().skinned().without("/nodes/0/skin"), "it has no skin"),
        (Fixture::quad().skinned().set("/skins/0/joints", json!([])), "its skin has no joints"),
        (jointless, "its mesh has no joints"),
    ] {
        assert_spans(&fixture.load_warning(words), [0.5, 0.0, 0.0], [0.51, 0.01, 0.0]);
    }
}

#[test]
fn inverse_bind_matrices_may_be_missing_but_not_broken() {
    let skinned = Fixture::quad().skinned();
    assert_spans(&skinned.clone().without("/skins/0/inverseBindMatrices").load_cleanly(), [0.0; 3], [0.01, 1.01, 0.0]);
    let short = skinned.clone().set("/accessors/3/count", 1).load_warning("1 inverse bind matrices for 2 joints");
    assert_eq!(*short.nodes[1].inverse_binds, [Affine3A::from_scale(Vec3::splat(100.0))]);
    skinned.clone().set("/nodes/0/skin", 4).assert_refused("skin 4 does not exist");
    skinned.clone().set("/skins/0/joints/1", 9).assert_refused("skin 0: joint node 9 does not exist");
    skinned.clone().set("/skins/0/inverseBindMatrices", 0).assert_refused("its type is VEC3, not MAT4");
    let mut broken = skinned;
    let view = broken.add_view(bytemuck::bytes_of(&[f32::NAN; 32]));
    broken.set("/accessors/3/bufferView", view).assert_refused("matrix 0 is not finite");
}

#[test]
fn a_nodes_weights_come_before_its_meshes() {
    let morphed = Fixture::quad().morphed();
    assert_eq!(morphed.load_cleanly().nodes[0].morph_weights, [0.0; 2]);
    let morphed = morphed.set("/meshes/0/weights", json!([0.5, 0]));
    assert_spans(&morphed.load_cleanly(), [0.0, 0.0, 0.5], [1.0, 1.0, 0.5]);
    assert_spans(&morphed.clone().set("/nodes/0/weights", json!([0, 1])).load_cleanly(), [0.0; 3], [2.0, 1.0, 0.0]);
    let short = morphed.clone().set("/nodes/0/weights", json!([1])).load_warning("1 weights for 2 morph targets");
    assert_eq!(short.nodes[0].morph_weights, [1.0, 0.0]);
    morphed.set("/accessors/3/count", 3).assert_refused("morph target 0: the accessor of POSITION has a count of 3");
}

#[test]
fn flat_normals_for_a_normal_map_keep_joints_and_targets() {
    let mut fixture = Fixture::quad().skinned().set("/materials/0/normalTexture/index", 0);
    let tilt = fixture.add_accessor(F32, &POSITIONS.map(|[_, y, _]| [0.0, -y, y]));
    let model = fixture.set(&format!("{PRIMITIVE}/targets"), json!([{"POSITION": tilt}])).load_cleanly();
    let quad = &model.nodes[1].mesh.as_ref().unwrap().get().geometries[0];
    assert_eq!(quad.positions().len(), 6);
    for (vertex, position) in quad.positions().iter().enumerate() {
        assert_eq!(f32::from(quad.joint_sets()[0].joints[vertex][0]), position.y);
        assert_eq!(quad.morph_targets()[0].positions[vertex].z, position.y);
        assert_eq!(quad.normals()[vertex] + quad.morph_targets()[0].normals[vertex], Vec3::NEG_Y);
    }
}

#[test]
fn every_interpolation_and_integer_output_is_played() {
    let x_at =
        |fixture: Fixture, seconds: f32| posed(&fixture.load_cleanly(), 0, seconds).nodes[0].transform.translation.x;
    let interpolation = format!("{SAMPLER}/interpolation");
    assert_eq!([0.0, 1.5, 9.0].map(|seconds| x_at(sliding(), seconds)), [0.0, 1.0, 4.0]);
    assert_eq!(x_at(sliding().set(&interpolation, "STEP"), 2.9), 0.0);
    let cube = [0f32, 1.0, 3.0, 27.0, 27.0, 0.0].map(|x| [x, 0.0, 0.0]);
    assert_eq!(
        x_at(Fixture::quad().animated(0, "translation", F32, &cube).set(&interpolation, "CUBICSPLINE"), 2.0),
        8.0
    );

    let turning = Fixture::quad().animated(0, "rotation", I16, &[[0, 0, 0, i16::MAX], [0, 0, i16::MAX, 0]]);
    let rotation = posed(&turning.load_cleanly(), 0, 1.5).nodes[0].transform.rotation;
    assert!(rotation.abs_diff_eq(Quat::from_rotation_z(FRAC_PI_4), 1e-6), "{rotation}");
    let weighing = Fixture::quad().morphed().animated(0, "weights", U8, &[[0u8], [255], [255], [255]]);
    assert_eq!(posed(&weighing.load_cleanly(), 0, 1.5).nodes[0].morph_weights, [0.25, 1.0]);
}

#[test]
fn weights_drive_every_instance() {
    let fixture = Fixture::quad().morphed().animated(0, "weights", F32, &[[0.5f32]; 4]);
    let model = fixture.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", 0).load_cleanly();
    assert!(posed(&model, 0, 0.0).nodes[1..].iter().map(|node| &node.morph_weights).eq([&[0.5; 2]; 4]));
}

#[test]
fn unplayable_channels_are_skipped_and_bad_accessors_refused() {
    for (fixture, words) in [
        (sliding().set("/accessors/4/count", 1), "need 2 values, but there are 1"),
        (sliding().set("/accessors/3/bufferView", 1).set("/accessors/3/byteOffset", 16), "earlier than"),
        (Fixture::quad().animated(0, "scale", F32, &[[f32::NAN; 3]; 2]), "key 0 has a value"),
        (sliding().set(&format!("{CHANNEL}/target/path"), "weights"), "no morph targets"),
        (sliding().set(&format!("{CHANNEL}/sampler"), 1), "channel 0: skipped, because sampler 1 does not exist"),
        (sliding().set(&format!("{CHANNEL}/target/node"), 1), "node 1 does not exist"),
        (sliding().set("/accessors/3/count", 0).set("/accessors/4/count", 0), "at least one key"),
    ] {
        assert_eq!(fixture.load_warning(words).animations[0].targets(), [0; 0]);
    }
    sliding().set(&format!("{SAMPLER}/interpolation"), "BEZIER").load_warning("LINEAR is used");
    Fixture::quad().animated(0, "rotation", F32, &[[0f32; 4]; 2]).load_warning("not unit quaternions");
    sliding().set(&format!("{SAMPLER}/output"), 1).assert_refused("output: accessor 1: its type is VEC2");
    sliding().set("/accessors/3/count", 1000).assert_refused("input: accessor 3");
    let huge = json!({"componentType": F32, "type": "VEC4", "count": 1 << 27, "bufferView": 0});
    sliding()
        .set(&format!("{CHANNEL}/target/path"), "rotation")
        .set("/accessors/4", huge)
        .assert_refused("keys would be too large");
}

#[test]
fn what_is_not_played_gets_one_warning_and_clips_keep_their_indices() {
    let extensions = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/name"}});
    let pointer = json!({"sampler": 0, "target": {"path": "pointer", "extensions": extensions}});
    let model = Fixture::quad()
        .set("/animations", json!([{"channels": [pointer]}, {}]))
        .animated(0, "scale", F32, &[[1f32; 3]; 2])
        .set(&format!("{PRIMITIVE}/targets"), json!([{"TEXCOORD_0": 1}, {"COLOR_0": 0}]))
        .load();
    assert_warns(&model, "\"/nodes/0/name\" is not a property");
    assert_warns(&model, "UVs and colours");
    assert_eq!(
        Vec::from_iter(model.animations.iter().map(|clip| (clip.name(), clip.duration()))),
        [("", 0.0), ("", 0.0), ("scale", 3.0)]
    );
}

//! What a file shares stays shared in the model.

use glam::Vec3;
use serde_json::{Value, json};
use sunlit_scene::{Geometry, Model};

use crate::fixture::*;

fn geometries(model: &Model, node: usize) -> Vec<Geometry> {
    model.nodes[node].mesh.as_ref().unwrap().get().geometries.clone()
}

/// A root node for each mesh.
fn with_meshes(fixture: Fixture, primitives: Vec<Value>) -> Fixture {
    let nodes = Vec::from_iter((0..primitives.len()).map(|mesh| json!({"mesh": mesh})));
    let meshes = Vec::from_iter(primitives.into_iter().map(|primitive| json!({"primitives": [primitive]})));
    fixture.without("/scenes").without("/scene").set("/nodes", nodes).set("/meshes", meshes)
}

#[test]
fn meshes_that_differ_only_in_their_materials_are_one() {
    let fixture = Fixture::quad();
    let twin_positions = fixture.json["accessors"][0].clone();
    let primitive = |positions: usize, material: usize| json!({"attributes": {"POSITION": positions, "TEXCOORD_0": 1}, "indices": 2, "material": material});
    let fixture = fixture
        .set("/accessors/3", twin_positions)
        .set("/materials", json!([{"name": "red"}, {"name": "blue"}, {"normalTexture": {"index": 0}}]));
    let model = with_meshes(fixture, vec![primitive(0, 0), primitive(3, 1), primitive(0, 2)]).load_cleanly();
    assert_eq!(model.nodes[0].mesh, model.nodes[1].mesh);
    assert_eq!([0, 1].map(|node| model.nodes[node].materials[0].get().name.clone()), ["red", "blue"]);
    assert_eq!([0, 2].map(|node| geometries(&model, node)[0].tangents().is_empty()), [true, false]);
}

#[test]
fn a_primitive_takes_only_its_part_of_a_shared_vertex_buffer() {
    let points = Vec::from_iter((0..12).map(|vertex| [vertex as f32, (vertex % 2) as f32, 0.0]));
    let mut fixture = Fixture::quad();
    let positions = fixture.add_accessor(F32, &points);
    let indices = fixture.add_accessor(U8, &[[9u8], [2], [6]]);
    let listed = fixture.add_view(&[1, 6]);
    let values = fixture.add_view(bytemuck::bytes_of(&[[1f32; 3], [2.0; 3]]));
    let sparse =
        json!({"count": 2, "indices": {"bufferView": listed, "componentType": U8}, "values": {"bufferView": values}});
    let targets = json!([{"POSITION": positions}, {"POSITION": indices + 1}]);
    let model = fixture
        .set(
            &format!("/accessors/{}", indices + 1),
            json!({"componentType": F32, "type": "VEC3", "count": 12, "sparse": sparse}),
        )
        .set(PRIMITIVE, json!({"attributes": {"POSITION": positions}, "indices": indices, "targets": targets}))
        .load_cleanly();
    let part = geometry(&model);
    assert_eq!(
        (part.positions(), part.triangles()),
        (&[2, 6, 9].map(|vertex| points[vertex].into())[..], &[[2, 0, 1]][..])
    );
    assert_eq!(part.morph_targets()[0].positions, part.positions());
    assert_eq!(part.morph_targets()[1].positions, [Vec3::ZERO, Vec3::splat(2.0), Vec3::ZERO]);
}

#[test]
fn sparse_morph_targets_stay_sparse() {
    let quad = geometry(&Fixture::quad().morphed().load_cleanly());
    assert_eq!(Vec::from_iter(quad.sparse_morph_targets().iter().map(|target| target.vertices.len())), [4, 1]);
}

#[test]
fn pieces_on_a_crowded_skin_keep_only_their_own_joints() {
    for (count, joints_of_last) in [(8, 8), (40, 2)] {
        let mut fixture = Fixture::quad();
        let weights = fixture.add_accessor(F32, &[[1f32, 0.0, 0.0, 0.0]; 4]);
        let mut primitives = Vec::new();
        for joint in 0..count {
            let joints = fixture.add_accessor(U8, &[[joint as u8, 5, 0, 0]; 4]);
            primitives
                .push(json!({"attributes": {"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}, "indices": 2}));
        }
        fixture = with_meshes(fixture, primitives).set("/skins", json!([{"joints": Vec::from_iter(count..2 * count)}]));
        for piece in 0..count {
            fixture = fixture
                .set(&format!("/nodes/{piece}/skin"), 0)
                .set(&format!("/nodes/{}", count + piece), json!({"translation": [10 * piece, 0, 0]}));
        }
        let mut model = fixture.load_cleanly();
        assert_eq!((model.nodes[count - 1].joints.len(), model.nodes[count - 1].skin_id), (joints_of_last, Some(0)));
        for piece in 0..count {
            assert_eq!(model.bounds().min.x, 10.0 * piece as f32);
            model.nodes[piece].mesh = None;
        }
    }
}

#[test]
fn each_variant_changes_only_its_own_nodes() {
    let mapped = |variant: usize| {
        let extensions = json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [variant]}]}});
        json!({"attributes": {"POSITION": 0}, "indices": 2, "material": 0, "extensions": extensions})
    };
    let model = with_meshes(Fixture::quad(), vec![mapped(0), mapped(1), mapped(2)])
        .set("/materials", json!([{"name": "plain"}, {"name": "gold"}]))
        .set("/extensions/KHR_materials_variants/variants", json!([{"name": "a"}, {"name": "b"}, {"name": "c"}]))
        .load_cleanly();
    let names = model.with_variant("b").unwrap().nodes.into_iter().map(|node| node.materials[0].get().name.clone());
    assert_eq!(Vec::from_iter(names), ["plain", "gold", "plain"]);
    assert_eq!((model.materials().len(), model.nodes[0].variant_materials.len()), (2, 3));
}

#[test]
fn channels_share_their_samplers_keys() {
    // Copies of these keys would take 8 GB, which is past the limit.
    let (channels, keys) = (5000, 100_000);
    let mut fixture = Fixture::quad().without("/scenes").without("/scene");
    let input = fixture.add_accessor(F32, &Vec::from_iter((0..keys).map(|key| [key as f32])));
    let output = fixture.add_accessor(F32, &vec![[0f32, 0.0, 0.0, 1.0]; keys]);
    let channel = |node: usize| json!({"sampler": node, "target": {"node": node, "path": "rotation"}});
    let samplers = vec![json!({"input": input, "output": output}); channels];
    let animation = json!({"samplers": samplers, "channels": Vec::from_iter((0..channels).map(channel))});
    let model = fixture.set("/nodes", vec![json!({}); channels]).set("/animations", json!([animation])).load_cleanly();
    assert_eq!(model.animations[0].targets().len(), channels);
}

#[test]
fn totals_are_refused_before_the_first_part_is_read() {
    // No part passes a limit alone, and reading any of them would fail with another message.
    let claim = |count: u64| json!({"componentType": F32, "type": "VEC3", "count": count, "bufferView": 0});
    let instanced = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 3}}}});
    let swarms = Fixture::quad().without("/scenes").without("/scene").set("/nodes", vec![instanced; 20]);
    swarms.set("/accessors/3", claim(1 << 20)).assert_refused("would be too large");

    let mut long = Fixture::quad();
    for clip in 0..4 {
        long = long.animated(0, "scale", F32, &[[1f32; 3]; 2]);
        let output = long.json["animations"][clip]["samplers"][0]["output"].clone();
        long = long.set(&format!("/accessors/{output}"), claim((1 << 26) + clip as u64));
    }
    long.assert_refused("keys would be too large");
}

use serde_json::{Value, json};
use sunlit_gltf_import::GltfError;

use crate::fixture::*;

#[track_caller]
fn refuses(pointer: &str, value: impl Into<Value>, words: &str) {
    Fixture::quad().set(pointer, value).assert_refused(words);
}

#[test]
fn the_error_can_cross_threads() {
    fn assert_shareable<T: std::error::Error + Send + Sync + 'static>() {}
    assert_shareable::<GltfError>();
}

#[test]
fn every_index_is_checked() {
    refuses("/scene", 7, "scene 7 does not exist");
    refuses("/scenes/0/nodes/0", 7, "scene 0: node 7 does not exist");
    refuses("/nodes/0/children", json!([7]), "node 0: child node 7 does not exist");
    refuses("/nodes/0/mesh", 7, "node 0: mesh 7 does not exist");
    refuses("/nodes/0/mesh", 1u64 << 32, "nodes[0].mesh");
    refuses("/nodes/0/mesh", -2, "nodes[0].mesh");
    refuses("/nodes/0/camera", 7, "node 0: camera 7 does not exist");
    refuses("/nodes/0/extensions/KHR_lights_punctual/light", 7, "node 0: light 7 does not exist");
    refuses("/meshes/0/primitives/0/material", 7, "mesh 0 primitive 0: material 7 does not exist");
    refuses("/meshes/0/primitives/0/indices", 7, "indices: accessor 7 does not exist");
    refuses("/meshes/0/primitives/0/attributes/POSITION", 7, "POSITION: accessor 7 does not exist");
    refuses("/accessors/1/bufferView", 7, "accessor 1: buffer view 7 does not exist");
    refuses("/bufferViews/0/buffer", 7, "buffer view 0: buffer 7 does not exist");
    Fixture::quad().indices(U8, &[0u8, 1, 4]).assert_refused("mesh 0 primitive 0: index 4 is out of range");
}

#[test]
fn every_range_is_checked() {
    refuses("/accessors/0/count", 5, "accessor 0: 60 bytes at offset 0 run past the end of buffer view 0");
    refuses("/accessors/0/byteOffset", u64::MAX, "run past the end of buffer view 0");
    refuses("/bufferViews/0/byteStride", 16, "run past the end of buffer view 0");
    refuses("/bufferViews/0/byteStride", 4, "byteStride of 4, but elements take 12 bytes");
    refuses("/bufferViews/0/byteLength", 9999, "run past the end of buffer 0");
    refuses("/buffers/0/byteLength", 1u64 << 40, "buffer 0: it is truncated");
    refuses("/buffers/0/uri", "gone.bin", "gone.bin");
    refuses("/accessors/1/count", 3, "TEXCOORD_0 has a count of 3, but POSITION's is 4");
}

#[test]
fn wrong_types_and_values_are_named() {
    refuses("/accessors/0/type", "VEC2", "accessor 0: its type is VEC2, not VEC3");
    refuses("/accessors/0/componentType", 5124, "accessor 0: its componentType");
    refuses("/accessors/2/componentType", F32, "not an unsigned integer");
    refuses("/accessors/2/count", "six", "accessors[2].count");
    refuses("/meshes/0/primitives/0/mode", 9, "its mode");
    refuses("/nodes/0/scale", json!([1e39, 1, 1]), "node 0: its translation, rotation or scale is not finite");
    refuses("/nodes/0/matrix", vec![1e39; 16], "node 0: its matrix is not finite");
    refuses("/nodes", json!([{"scale": [1e30, 1, 1], "children": [1]}, {"scale": [1e30, 1, 1]}]), "too large");
    refuses("/nodes/0", json!({"name": "two\nlines", "mesh": 7}), "mesh 7");
    Fixture::quad().attribute("POSITION", F32, &[[f32::NAN; 3]; 4]).assert_refused("vertex 0 has the position");
}

#[test]
fn the_nodes_must_be_a_shallow_forest() {
    refuses("/nodes/0/children", json!([0]), "cycle");
    refuses(
        "/nodes",
        json!([{}, {"children": [2]}, {"children": [1]}]),
        "node 1: its chain of parents runs in a cycle",
    );
    refuses("/nodes", json!([{"children": [1, 2]}, {"children": [2]}, {}]), "node 2 is a child of node 0 and again");
    let chain = |length: usize| Vec::from_iter((1..length).map(|next| json!({"children": [next]})).chain([json!({})]));
    assert_eq!(Fixture::quad().set("/nodes", chain(1024)).load_cleanly().nodes.len(), 1024);
    refuses("/nodes", chain(20_000), "too deep");
}

#[test]
fn huge_claims_are_refused_before_they_are_allocated() {
    let unbacked = |count: u64| json!({"componentType": F32, "type": "VEC3", "count": count});
    refuses("/accessors/0", unbacked(1 << 40), "accessor 0: its count, 1099511627776, is too large");
    refuses("/accessors/0", unbacked(100_000_000), "the limit without a buffer view");
    let many = vec![json!({"attributes": {"POSITION": 0}}); 1000];
    let fixture = Fixture::quad().set("/accessors/0", unbacked(1 << 24)).set("/meshes/0/primitives", many);
    fixture.assert_refused("the vertices and triangles would be too large");
    let targets = json!([{"attributes": {"POSITION": 0}, "targets": vec![json!({"POSITION": 1}); 1000]}]);
    let deltas = json!({"componentType": F32, "type": "VEC3", "count": 1 << 24, "bufferView": 0});
    let fixture = Fixture::quad().set("/accessors/0", unbacked(1 << 24)).set("/accessors/1", deltas);
    fixture.set("/meshes/0/primitives", targets).assert_refused("the vertices and triangles would be too large");
    assert_refused(
        load_bytes(format!("[{}0]", "{},".repeat(5_000_000)).as_bytes()),
        "the parsed JSON would be too large",
    );
    assert_refused(load_bytes(&[b'['; 100_000]), "recursion limit");
}

#[test]
fn versions_and_extensions_are_refused_only_when_required() {
    refuses("/asset/version", "1.0", "glTF version 1.0 is not supported");
    refuses("/asset/minVersion", "2.1", "asks for glTF version 2.1");
    Fixture::quad().set("/asset/version", "2.1").load_cleanly();
    Fixture::quad().requiring("ACME_voxels").assert_refused("the required extension ACME_voxels is not supported");
    assert_eq!(Fixture::quad().requiring("KHR_materials_sheen").load_cleanly().extensions, ["KHR_materials_sheen"]);
    Fixture::quad().set("/extensionsUsed", json!(["ACME_voxels"])).load_warning("ACME_voxels");
    Fixture::quad().set("/nodes/0/extensions/ACME_undeclared", json!({})).load_warning("ACME_undeclared");
}

#[test]
fn damaged_containers_are_named() {
    let (glb, gltf) = (Fixture::quad().glb(), Fixture::quad().gltf());
    let patched = |offset: usize, word: u32| [&glb[..offset], &word.to_le_bytes(), &glb[offset + 4..]].concat();
    for (bytes, words) in [
        (&b""[..], "empty"),
        (b"{}", "no asset.version"),
        (b"{\n \"a\": NaN}", "line 2 column 7, at `NaN}`"),
        (&gltf[..gltf.len() / 2], "the JSON is truncated"),
        (&glb[..6], "the GLB is truncated"),
        (&glb[..glb.len() - 1], "the GLB is truncated"),
        (&patched(4, 1), "GLB version 1"),
        (&patched(8, 0), "too short"),
        (&patched(12, u32::MAX), "chunk is truncated"),
        (&patched(16, 0), "no JSON chunk"),
    ] {
        assert_refused(load_bytes(bytes), words);
    }
}

//! Harmless defects, which must not cost the user the file.

use serde_json::json;

use crate::fixture::*;

#[test]
fn an_empty_primitive_is_skipped_whatever_its_accessors_point_at() {
    let empty = |kind: &str, component: u32| json!({"bufferView": 4, "byteOffset": 12, "componentType": component, "count": 0, "type": kind});
    let fixture = Fixture::quad()
        .set("/bufferViews/4", json!({"buffer": 0, "byteLength": 0, "byteStride": 24}))
        .set("/accessors/3", empty("VEC3", F32))
        .set("/accessors/4", empty("SCALAR", U16));
    for primitive in [
        json!({"attributes": {"POSITION": 3, "NORMAL": 3}}),
        json!({"attributes": {"POSITION": 3}, "indices": 2}),
        json!({"attributes": {"POSITION": 0}, "indices": 4}),
        json!({"attributes": {}}),
        json!({}),
    ] {
        let model = fixture.clone().set("/meshes/0/primitives/1", primitive).load_warning("primitive 1: skipped");
        assert_eq!(model.nodes[0].mesh.as_ref().unwrap().get().geometries.len(), 1);
    }
    let model = fixture.set(&format!("{PRIMITIVE}/attributes/NORMAL"), 3).load_warning("NORMAL is empty");
    assert_eq!(geometry(&model), geometry(&Fixture::quad().load()));
}

#[test]
fn a_variant_of_a_removed_material_keeps_the_default() {
    for removed in [7, -1] {
        let model = Fixture::quad()
            .set("/extensions/KHR_materials_variants/variants", json!([{"name": "worn"}]))
            .set(
                &format!("{PRIMITIVE}/extensions/KHR_materials_variants/mappings"),
                json!([{"material": removed, "variants": [0]}]),
            )
            .load_warning("mapping is ignored");
        assert_eq!(model.with_variant("worn").unwrap().nodes[0].materials, model.nodes[0].materials);
    }
}

#[test]
fn minus_one_is_none_wherever_an_index_is_optional() {
    let clean = Fixture::quad().load();
    for pointer in [
        "/scene",
        "/scenes/0/nodes/1",
        "/nodes/0/skin",
        "/nodes/0/camera",
        "/nodes/0/extensions/KHR_lights_punctual/light",
        "/meshes/0/primitives/0/mode",
        "/meshes/0/primitives/0/attributes/NORMAL",
        "/materials/0/normalTexture/index",
        "/materials/0/pbrMetallicRoughness/baseColorTexture/texCoord",
        "/textures/0/sampler",
        "/bufferViews/0/target",
        "/bufferViews/0/byteStride",
    ] {
        let model = Fixture::quad().set(pointer, -1).load_warning("is read as none");
        assert_eq!((geometry(&model), texel(&model)), (geometry(&clean), Some(ORANGE)), "{pointer}");
    }
    let without = |pointer: &str| Fixture::quad().set(pointer, -1).load_warning("is read as none");
    assert!(without("/nodes/0/mesh").nodes[0].mesh.is_none());
    assert_eq!(texel(&without("/meshes/0/primitives/0/material")), None);
    assert_eq!(geometry(&without("/meshes/0/primitives/0/indices")).triangles(), [[0, 1, 2]]);
    assert_eq!(Fixture::quad().set("/nodes/0/children", json!([-1])).load_warning("as none").nodes.len(), 1);
    // Elsewhere it is a number like any other.
    assert_eq!(
        Fixture::quad().set("/nodes/0/scale", json!([-1, 1, 1])).load_cleanly().nodes[0].transform.scale.x,
        -1.0
    );
}

//! Valid files, damaged at random: the loader answers with a sound model or with one line.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::*;

static ORIGINALS: LazyLock<Vec<Fixture>> = LazyLock::new(|| {
    vec![
        rich_quad(),
        living_quad(),
        Fixture::quad().image(&crate::codecs::uastc()),
        #[cfg(feature = "draco")]
        crate::codecs::draco_quad(),
        #[cfg(feature = "meshopt")]
        crate::codecs::meshopt_quad(),
    ]
});

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn rich_quad() -> Fixture {
    let sparse = json!({"count": 1, "indices": {"bufferView": 2, "componentType": U16}, "values": {"bufferView": 0}});
    let nodes = json!([
        {"mesh": 0, "children": [1, 2], "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1]},
        {"camera": 0, "rotation": [0, 0, 0, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"mesh": 0, "scale": [1, 2, 3], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}},
    ]);
    Fixture::quad()
        .attribute("NORMAL", I8, &[[0i8, 0, 127]; 4])
        .attribute("COLOR_0", U8, &[[255u8; 4]; 4])
        .set("/accessors/0/sparse", sparse)
        .set("/bufferViews/0/byteStride", 12)
        .set("/nodes", nodes)
        .set("/cameras", json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1, "zfar": 9}}]))
        .set("/samplers", json!([{"magFilter": 9728, "wrapS": 33071}]))
        .set("/textures/0/sampler", 0)
        .set("/materials/1", crate::materials::layered_material())
        .set("/extensions/KHR_lights_punctual/lights", json!([{"type": "spot", "spot": {"outerConeAngle": 1}}]))
        .set("/extensions/KHR_materials_variants/variants", json!([{"name": "other"}]))
        .set(&format!("{PRIMITIVE}/mode"), 4)
        .set(
            &format!("{PRIMITIVE}/extensions/KHR_materials_variants/mappings"),
            json!([{"material": 1, "variants": [0]}]),
        )
}

fn living_quad() -> Fixture {
    Fixture::quad()
        .skinned()
        .morphed()
        .animated(0, "weights", U8, &[[0u8], [255], [9], [0]])
        .animated(2, "rotation", I16, &[[0, 0, 0, i16::MAX]; 6])
        .animated(3, "translation", F32, &[[0f32; 3], [1.0; 3]])
        .pointing("/materials/0/pbrMetallicRoughness/baseColorFactor", &[[0.5; 4]; 2])
        .pointing("/nodes/0/weights/1", &[[0.0], [1.0]])
        .set("/nodes/0/extras", json!({"health": 3}))
        .set("/animations/1/samplers/0/interpolation", "CUBICSPLINE")
        .set("/meshes/0/weights", json!([0.5, 1]))
}

fn pointers(value: &Value, prefix: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(members) => members.iter().map(|(key, member)| (format!("{prefix}/{key}"), member)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (format!("{prefix}/{at}"), item)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(pointer, child)| pointers(child, &pointer).into_iter().chain([pointer])).collect()
}

fn awkward_value() -> impl Strategy<Value = Value> {
    let extremes = json!([-1, 0.5, 255, 65_535, 5121, 5125, u32::MAX, u64::MAX, 1e-40, 3e38, -1e39]);
    let strangers = json!([null, true, "", "MAT4", "SCALAR", "data:,", [], {}, [[]], [0, 0], [{}]]);
    let any_of = |list: Value| select(list.as_array().unwrap().clone());
    prop_oneof![(0..8).prop_map(Value::from), any_of(extremes), any_of(strangers)]
}

fn assert_sound(bytes: &[u8]) {
    let model = match load_bytes(bytes) {
        Ok(model) => model,
        Err(error) => return assert_refused(Err(error), ""),
    };
    assert!(model.model_from_nodes().iter().all(|placed| placed.is_finite()));
    assert!(model.bounds().is_empty() || model.nodes.iter().any(|node| node.mesh.is_some()));
    for clip in 0..model.animations.len() {
        for node in crate::motion::posed(&model, clip, 1.7).nodes {
            assert!(node.transform.is_finite() && node.transform.rotation.is_normalized());
            assert!(node.morph_weights.iter().all(|weight| weight.is_finite()));
        }
    }
    for (index, node) in model.nodes.iter().enumerate() {
        assert!(node.joints.iter().all(|&joint| joint < model.nodes.len()));
        assert!(node.inverse_binds.iter().all(|bind| bind.is_finite()));
        assert!(node.parent.is_none_or(|parent| parent < index) && node.transform.rotation.is_normalized());
        let geometries = node.mesh.as_ref().map_or(0, |mesh| mesh.get().geometries.len());
        for materials in node.variant_materials.iter().chain([&node.materials]) {
            assert_eq!(materials.len(), geometries);
            assert!(materials.iter().all(|material| material.get().emission.is_finite()));
        }
    }
}

#[test]
fn the_originals_load() {
    ORIGINALS.iter().for_each(|fixture| assert!(!fixture.load().bounds().is_empty()));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn changed_json_values_never_panic(
        original: Index,
        as_glb: bool,
        changes in prop::collection::vec((any::<Index>(), awkward_value()), 1..4),
    ) {
        let mut fixture = original.get(&ORIGINALS).clone();
        for (place, value) in changes {
            let pointer = place.get(&pointers(&fixture.json, "")).clone();
            *fixture.json.pointer_mut(&pointer).unwrap() = value;
        }
        assert_sound(&if as_glb { fixture.glb() } else { fixture.gltf() });
    }

    #[test]
    fn changed_buffer_bytes_never_panic(original: Index, changes in prop::collection::vec(any::<(Index, u8)>(), 1..6)) {
        let mut fixture = original.get(&ORIGINALS).clone();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut fixture.binary) = byte);
        assert_sound(&fixture.glb());
    }

    #[test]
    fn changed_or_cut_files_never_panic(original: Index, as_glb: bool, change: (Index, u8), cut: Option<Index>) {
        let fixture = original.get(&ORIGINALS);
        let mut bytes = if as_glb { fixture.glb() } else { fixture.gltf() };
        *change.0.get_mut(&mut bytes) = change.1;
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        assert_sound(&bytes);
    }
}

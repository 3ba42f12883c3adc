use glam::{Vec2, Vec3, Vec4};
use serde_json::json;
use sunlit_scene::TextureSlot;

use crate::fixture::*;

fn normal_mapped() -> Fixture {
    Fixture::quad().set("/materials/0/normalTexture", json!({"index": 0}))
}

#[test]
fn a_quad_without_normals_stays_flat_shaded_in_gltf_and_glb() {
    let quad = geometry(&Fixture::quad().load_cleanly());
    assert_eq!(quad.positions(), POSITIONS.map(Vec3::from));
    assert_eq!(quad.triangles(), [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(quad.uv_sets(), [UVS.map(Vec2::from)]);
    assert!(quad.normals().is_empty() && quad.tangents().is_empty());
    assert_eq!(geometry(&load_bytes(&Fixture::quad().glb()).unwrap()), quad);
}

#[test]
fn tangents_follow_the_normal_maps_own_uv_set() {
    let mirrored = UVS.map(|[u, v]| [1.0 - u, v]);
    let fixture =
        normal_mapped().attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 4]).attribute("TEXCOORD_1", F32, &mirrored);
    assert_eq!(geometry(&fixture.load_cleanly()).tangents(), [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);
    let fixture = fixture.set("/materials/0/normalTexture/texCoord", 1);
    assert_eq!(geometry(&fixture.load_cleanly()).tangents(), [Vec4::new(-1.0, 0.0, 0.0, -1.0); 4]);
    let fixture = fixture.attribute("TANGENT", F32, &[[0f32, 1.0, 0.0, 1.0]; 4]);
    assert_eq!(geometry(&fixture.load_cleanly()).tangents(), [Vec4::new(0.0, 1.0, 0.0, 1.0); 4]);
}

#[test]
fn generated_tangents_follow_the_normal_maps_transform_and_authored_ones_do_not() {
    let smooth = normal_mapped().attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 4]);
    for (transform, expected) in [
        (json!({"offset": [3, 4], "scale": [2, 5]}), Vec4::new(1.0, 0.0, 0.0, 1.0)),
        (json!({"rotation": std::f32::consts::PI}), Vec4::new(-1.0, 0.0, 0.0, 1.0)),
        // The new U is the old V, which runs down the quad.
        (json!({"rotation": std::f32::consts::FRAC_PI_2}), Vec4::new(0.0, -1.0, 0.0, 1.0)),
        (json!({"scale": [1, -1]}), Vec4::new(1.0, 0.0, 0.0, -1.0)),
        (json!({"scale": [0, 1]}), Vec4::new(1.0, 0.0, 0.0, 1.0)),
    ] {
        let fixture = smooth.clone().set("/materials/0/normalTexture/extensions/KHR_texture_transform", transform);
        let tangents = geometry(&fixture.load_cleanly()).tangents().to_vec();
        assert!(tangents.len() == 4 && tangents.iter().all(|it| it.abs_diff_eq(expected, 1e-5)), "{tangents:?}");
        let authored = fixture.attribute("TANGENT", F32, &[[0f32, 1.0, 0.0, 1.0]; 4]);
        assert_eq!(geometry(&authored.load_cleanly()).tangents(), [Vec4::new(0.0, 1.0, 0.0, 1.0); 4]);
    }
}

#[test]
fn a_flat_shaded_mesh_gets_a_frame_for_each_use_that_needs_one() {
    let extended = |name: &str, value| Fixture::quad().set(&format!("/materials/0/extensions/{name}"), value);
    for fixture in [
        normal_mapped(),
        extended("KHR_materials_clearcoat", json!({"clearcoatNormalTexture": {"index": 0}})),
        extended("KHR_materials_anisotropy", json!({"anisotropyStrength": 0.5})),
    ] {
        let quad = geometry(&fixture.load_cleanly());
        assert_eq!(quad.normals(), [Vec3::Z; 6]);
        assert_eq!(quad.tangents(), [Vec4::new(1.0, 0.0, 0.0, 1.0); 6]);
    }
}

#[test]
fn a_normal_map_is_skipped_only_where_uvs_are_missing() {
    let bare = json!({"attributes": {"POSITION": 0}, "indices": 2, "material": 0});
    let model =
        normal_mapped().set("/meshes/0/primitives/1", bare).load_warning("Normal texture of material 0 is skipped");
    let mapped =
        model.nodes[0].materials.iter().map(|material| material.get().textures.contains_key(&TextureSlot::Normal));
    assert_eq!(Vec::from_iter(mapped), [true, false]);
}

#[test]
fn broken_normals_tangents_and_uvs_are_repaired_and_reported() {
    let model = Fixture::quad()
        .attribute("NORMAL", F32, &[[0.0; 3], [f32::NAN; 3], [0.0, 0.0, 7.0], [0.0, 0.0, 1.0]])
        .attribute("TANGENT", F32, &[[0f32, 0.0, 0.0, -1.0]; 4])
        .attribute("TEXCOORD_0", F32, &[[f32::INFINITY; 2]; 4])
        .load();
    ["repaired 3 normals", "repaired 4 tangents", "repaired 4 UVs"]
        .iter()
        .for_each(|words| assert_warns(&model, words));
    let quad = geometry(&model);
    assert_eq!(quad.normals(), [Vec3::Z; 4]);
    assert!(quad.tangents().iter().all(|tangent| tangent.truncate().is_normalized() && tangent.w == -1.0));
    assert_eq!(quad.uv_sets(), [[Vec2::ZERO; 4]]);
}

#[test]
fn quantized_attributes_are_decoded() {
    let fixture = Fixture::quad()
        .requiring("KHR_mesh_quantization")
        .attribute("POSITION", I16, &[[0i16, 0, 0, 99], [-1000, 0, 0, 99], [0, 1000, 0, 99], [0, 0, 5, 99]])
        .set("/accessors/3/type", "VEC3")
        .set("/accessors/3/normalized", false)
        .set("/bufferViews/4/byteStride", 8)
        .attribute("NORMAL", I8, &[[0i8, 0, -128]; 4])
        .attribute("TEXCOORD_0", U16, &[[u16::MAX, 0]; 4])
        .attribute("COLOR_0", U8, &[[255u8, 51, 0]; 4]);
    let quad = geometry(&fixture.load_cleanly());
    assert_eq!(quad.positions(), [Vec3::ZERO, Vec3::X * -1000.0, Vec3::Y * 1000.0, Vec3::Z * 5.0]);
    assert_eq!((quad.normals()[3], quad.uv_sets()[0][3]), (Vec3::NEG_Z, Vec2::X));
    assert_eq!(quad.colors()[3], Vec4::new(1.0, 0.2, 0.0, 1.0));
    let unmarked = fixture.set("/accessors/6/normalized", false).load_warning("not marked as normalized");
    assert_eq!(geometry(&unmarked), quad);
}

#[test]
fn sparse_values_replace_the_base_or_zeros() {
    let mut fixture = Fixture::quad();
    let (indices, values) = (fixture.add_view(&[2]), fixture.add_view(bytemuck::bytes_of(&[5f32, 6.0, 7.0])));
    let sparse =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    let fixture = fixture.set("/accessors/0/sparse", sparse);
    let moved = Vec3::new(5.0, 6.0, 7.0);
    assert_eq!(geometry(&fixture.load_cleanly()).positions(), [Vec3::ZERO, Vec3::X, moved, Vec3::Y]);
    let unbacked = fixture.clone().without("/accessors/0/bufferView");
    assert_eq!(geometry(&unbacked.load_cleanly()).positions(), [Vec3::ZERO, Vec3::ZERO, moved, Vec3::ZERO]);
    fixture.clone().set("/accessors/0/count", 2).assert_refused("accessor 0: sparse: index 2 is out of range");
    fixture.clone().set("/accessors/0/sparse/count", 3).assert_refused("sparse: indices: 3 bytes at offset 0 run past");
    fixture.set("/accessors/0/sparse/count", u64::MAX / 2).assert_refused("is above the accessor's");
}

#[test]
fn strips_fans_and_unindexed_lists_keep_their_winding() {
    let triangles =
        |fixture: Fixture, mode| geometry(&fixture.set(&format!("{PRIMITIVE}/mode"), mode).load()).triangles().to_vec();
    let unindexed = || Fixture::quad().without(&format!("{PRIMITIVE}/indices"));
    assert_eq!(triangles(Fixture::quad().indices(U8, &[0u8, 1, 3, 2]), 5), [[0, 1, 3], [1, 2, 3]]);
    assert_eq!(triangles(unindexed(), 6), [[1, 2, 0], [2, 3, 0]]);
    assert_eq!(triangles(unindexed(), 4), [[0, 1, 2]]);
    unindexed().load_warning("4 indices do not make whole triangles");
}

#[test]
fn skipped_primitives_keep_the_materials_aligned() {
    let primitives = json!([
        {"attributes": {"POSITION": 0}, "mode": 0, "material": 0},
        {"attributes": {"POSITION": 0}, "mode": 3, "material": 0},
        {"attributes": {"TEXCOORD_0": 1}, "material": 0},
        {"attributes": {"POSITION": 0}, "indices": 3, "material": 0},
        {"attributes": {"POSITION": 0, "_ID": 1}, "indices": 2, "material": 1},
    ]);
    let fixture = Fixture::quad().indices(U8, &[0u8, 1]).set("/meshes/0/primitives", primitives);
    let model = fixture.set("/materials/1", json!({"name": "kept"})).load();
    for words in ["points", "lines", "no POSITION", "no triangles", "primitive 4: the attribute _ID"] {
        assert_warns(&model, words);
    }
    assert_eq!((model.nodes[0].materials.len(), material(&model).name.as_str()), (1, "kept"));
    assert_eq!(model.nodes[0].mesh.as_ref().unwrap().get().geometries.len(), 1);
}

#[test]
fn a_uv_set_after_a_gap_keeps_its_number() {
    let quad = geometry(&Fixture::quad().attribute("TEXCOORD_2", F32, &[[0.5f32; 2]; 4]).load_cleanly());
    assert_eq!(quad.uv_sets()[2], [Vec2::splat(0.5); 4]);
}

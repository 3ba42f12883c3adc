//! `KHR_animation_pointer`. A property that is animated to a value must equal that of a file which has the value.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec3;
use serde_json::{Value, json};
use sunlit_scene::{
    AnimationPlayer, Camera, Handle, Light, Material, Materials, Model, MorphWeights, Visibility, advance_animations,
};

use crate::fixture::*;
use crate::materials::layered_material;

const BASE_COLOR: &str = "/materials/0/pbrMetallicRoughness/baseColorFactor";

impl Fixture {
    /// Adds a clip with keys at 1 and 3 seconds.
    pub fn pointing<const N: usize>(self, pointer: &str, values: &[[f32; N]]) -> Self {
        let fixture = self.animated(0, "pointer", F32, values);
        let clip = fixture.json["animations"].as_array().unwrap().len() - 1;
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        fixture.set(&format!("/animations/{clip}/channels/0/target"), target)
    }

    /// Adds a clip that holds a number or an array.
    fn holding(self, pointer: &str, value: &Value) -> Self {
        let numbers: Vec<f32> =
            serde_json::from_value(value.clone()).unwrap_or_else(|_| vec![value.as_f64().unwrap() as f32]);
        match numbers[..] {
            [x] => self.pointing(pointer, &[[x]; 2]),
            [x, y] => self.pointing(pointer, &[[x, y]; 2]),
            [x, y, z] => self.pointing(pointer, &[[x, y, z]; 2]),
            _ => self.pointing(pointer, &[<[f32; 4]>::try_from(numbers).unwrap(); 2]),
        }
    }
}

/// A spawned model of one node.
struct Spawned {
    root: Entity,
    node: Entity,
}

impl Spawned {
    fn new(world: &mut World, model: &Model) -> Self {
        let root = model.spawn(world);
        Self { root, node: world.get::<Children>(root).unwrap()[0] }
    }

    fn player<'a>(&self, world: &'a mut World) -> Mut<'a, AnimationPlayer> {
        world.get_mut(self.root).unwrap()
    }

    fn show(&self, world: &mut World, seconds: f32) {
        let mut player = self.player(world);
        player.looping = false;
        player.play(0).unwrap();
        player.seek(seconds);
        advance_animations(world, 0.0);
    }

    fn material(&self, world: &World) -> Handle<Material> {
        world.get::<Materials>(self.node).unwrap().0[0].clone()
    }

    /// Everything that a pointer can change. Numbers are rounded, and textures are left out.
    fn state(&self, world: &World) -> String {
        let node = world.entity(self.node);
        let mut material = Material::clone(&self.material(world).get());
        let transforms = Vec::from_iter(std::mem::take(&mut material.textures).into_values().map(|it| it.uv_transform));
        let transforms =
            Vec::from_iter(transforms.iter().map(|it| it.to_cols_array().map(|x| (1e4 * x).round() as i32)));
        let is_hidden = node.get::<Visibility>() == Some(&Visibility::Hidden);
        let parts = (node.get::<Transform>(), node.get::<MorphWeights>(), node.get::<Light>(), node.get::<Camera>());
        format!("{parts:.4?} {is_hidden} {material:.4?} {transforms:?}")
    }
}

#[track_caller]
fn assert_plays(fixture: &Fixture, pointer: &str, value: Value) {
    let mut world = World::new();
    let animated = Spawned::new(
        &mut world,
        &fixture.clone().holding(pointer, &value).requiring("KHR_animation_pointer").load_cleanly(),
    );
    let stored = if pointer.ends_with("/visible") { json!(value != 0) } else { value };
    let expected = Spawned::new(&mut world, &fixture.clone().set(pointer, stored).load_cleanly());
    let rest = animated.state(&world);
    assert_ne!(rest, expected.state(&world), "{pointer} has that value already");
    animated.show(&mut world, 2.0);
    assert_eq!(animated.state(&world), expected.state(&world), "{pointer}");
    animated.player(&mut world).stop();
    advance_animations(&mut world, 0.0);
    assert_eq!(animated.state(&world), rest, "{pointer} after stopping");
}

/// The pointer to each number or array of numbers, and to each texture.
fn collect_pointers(value: &Value, prefix: &str, numbers: &mut Vec<(String, Value)>, textures: &mut Vec<String>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        let pointer = format!("{prefix}/{key}");
        if key == "index" {
            textures.push(prefix.into());
        } else if member.is_number() || member.is_array() {
            numbers.push((pointer, member.clone()));
        } else {
            collect_pointers(member, &pointer, numbers, textures);
        }
    }
}

#[test]
fn every_material_factor_and_texture_transform_plays() {
    let glossy = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {
        "diffuseFactor": [1, 1, 1, 1], "specularFactor": [1, 1, 1], "glossinessFactor": 1,
        "diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 0},
    }}});
    for material in [layered_material(), glossy] {
        let (mut numbers, mut textures) = (Vec::new(), Vec::new());
        collect_pointers(&material, "/materials/0", &mut numbers, &mut textures);
        assert!(numbers.len() >= 3 && textures.len() >= 2);
        let fixture = Fixture::quad().set("/materials/0", material);
        for (pointer, old) in numbers {
            let new = match old.as_array() {
                Some(old) => json!([0.75, 0.5, 0.25, 0.125][..old.len()]),
                None if pointer.to_lowercase().ends_with("ior") => json!(1.25),
                None if pointer.ends_with("thicknessFactor") => json!(0),
                None => json!(0.375),
            };
            assert_plays(&fixture, &pointer, new);
        }
        for texture in textures {
            let transform = format!("{texture}/extensions/KHR_texture_transform");
            let fixture = fixture.clone().set(&transform, json!({"offset": [1, 2], "rotation": 1, "scale": [-2, 3]}));
            assert_plays(&fixture, &format!("{transform}/rotation"), json!(2.5));
            assert_plays(&fixture, &format!("{transform}/scale"), json!([4, -1]));
        }
    }
}

#[test]
fn nodes_lights_and_cameras_play() {
    let fixture = Fixture::quad()
        .morphed()
        .set("/nodes/0/camera", 0)
        .set("/nodes/0/extensions/KHR_lights_punctual/light", 0)
        .set("/extensions/KHR_lights_punctual/lights", json!([{"type": "spot"}]))
        .set("/cameras", json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]));
    for (pointer, value) in [
        ("/nodes/0/translation", json!([1, 2, 3])),
        ("/nodes/0/rotation", json!([0, 1, 0, 0])),
        ("/nodes/0/scale", json!([1, 2, 3])),
        ("/nodes/0/extensions/KHR_node_visibility/visible", json!(0)),
        ("/extensions/KHR_lights_punctual/lights/0/color", json!([1, 0.5, 0])),
        ("/extensions/KHR_lights_punctual/lights/0/intensity", json!(40)),
        ("/extensions/KHR_lights_punctual/lights/0/range", json!(7)),
        ("/extensions/KHR_lights_punctual/lights/0/spot/innerConeAngle", json!(0.25)),
        ("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", json!(0.5)),
        ("/cameras/0/perspective/yfov", json!(0.5)),
        ("/cameras/0/perspective/znear", json!(2)),
        ("/cameras/0/perspective/zfar", json!(50)),
    ] {
        assert_plays(&fixture, pointer, value);
    }
    assert_plays(&fixture.clone().set("/nodes/0/weights", json!([0.25, 0])), "/nodes/0/weights/1", json!(0.5));
    let hidden = "/nodes/0/extensions/KHR_node_visibility/visible";
    assert_plays(&fixture.clone().set(hidden, false), hidden, json!(1));
    let plan = json!([{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9}}]);
    assert_plays(&fixture.clone().set("/cameras", plan), "/cameras/0/orthographic/ymag", json!(3));

    for pointer in ["/nodes/0/weights", "/meshes/0/weights"] {
        let model = fixture.clone().pointing(pointer, &[[0.0], [1.0], [1.0], [1.0]]).load_cleanly();
        assert_eq!(crate::motion::posed(&model, 0, 2.0).nodes[0].morph_weights, [0.5, 1.0]);
    }
}

#[test]
fn each_copy_of_a_model_animates_a_material_of_its_own() {
    let model = Fixture::quad().pointing(BASE_COLOR, &[[0.0; 4], [1.0; 4]]).load_cleanly();
    let original = &model.nodes[0].materials[0];
    let mut world = World::new();
    let copies = [(); 3].map(|()| Spawned::new(&mut world, &model));
    copies[0].show(&mut world, 1.5);
    copies[1].show(&mut world, 2.0);
    assert_eq!(copies.each_ref().map(|copy| copy.material(&world).get().alpha), [0.25, 0.5, 1.0]);
    assert_eq!(original.get().alpha, 1.0);

    let held = copies[0].material(&world).get();
    advance_animations(&mut world, 0.0);
    assert!(std::sync::Arc::ptr_eq(&held, &copies[0].material(&world).get()), "a held pose is not written again");
    original.edit(|material| material.roughness = 0.5);
    advance_animations(&mut world, 0.0);
    assert_eq!(copies[0].material(&world).get().roughness, 0.5);
    copies[0].player(&mut world).stop();
    advance_animations(&mut world, 0.0);
    assert_eq!(copies[0].material(&world), *original);
}

#[test]
fn materials_cross_fade_and_stay_in_range() {
    let model = Fixture::quad()
        .pointing(BASE_COLOR, &[[-3.0; 4]; 2])
        .pointing("/materials/0/emissiveFactor", &[[1.0; 3]; 2])
        .set("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", 8)
        .load_cleanly();
    let mut world = World::new();
    let copy = Spawned::new(&mut world, &model);
    copy.show(&mut world, 0.0);
    copy.player(&mut world).cross_fade(1, 1.0).unwrap();
    advance_animations(&mut world, 0.25);
    let material = copy.material(&world).get();
    assert_eq!((material.base_color, material.emission), (Vec3::splat(0.25), Vec3::splat(2.0)));
}

#[test]
fn a_pointer_to_something_removed_is_skipped() {
    for (pointer, words) in [
        ("/materials/4/alphaCutoff", "material 4 does not exist"),
        ("/cameras/0/perspective/yfov", "camera 0 does not exist"),
        ("/nodes/0/weights/4000000000", "no morph target 4000000000"),
    ] {
        assert_eq!(Fixture::quad().pointing(pointer, &[[0.0]; 2]).load_warning(words).animations[0].duration(), 0.0);
    }
}

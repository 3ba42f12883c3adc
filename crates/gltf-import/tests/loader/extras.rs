use bevy_ecs::prelude::*;
use serde::Deserialize;
use serde_json::json;
use sunlit_scene::{Extras, MeshExtras, find_named};

use crate::fixture::*;

#[test]
fn extras_reach_the_world_as_the_file_has_them() {
    // The loader would drop or rewrite each of these outside `extras`.
    let untidy = json!({"mesh": -1, "owner": null, "speed": 2.0, "extensions": {"ACME": {}}, "extras": 1});
    let model = Fixture::quad()
        .set("/nodes/0", json!({"name": "door", "mesh": 0, "children": [1], "extras": untidy}))
        .set("/nodes/1", json!({"name": "plain", "extras": {}}))
        .set("/meshes/0/extras", json!({"targetNames": ["open"]}))
        .set("/materials/0/extras", "any JSON value")
        .set("/scenes/0/extras", json!({"gravity": 9.5}))
        .load_cleanly();
    let mut world = World::new();
    let root = model.spawn(&mut world);
    let [door, plain] = ["door", "plain"].map(|name| find_named(&world, root, name).unwrap());
    assert_eq!(world.get::<Extras>(door).unwrap().to_string(), untidy.to_string());
    assert_eq!(world.get::<MeshExtras>(door).unwrap().0.get("targetNames"), Some(["open".to_owned()]));
    assert_eq!(world.get::<Extras>(root).unwrap().get("gravity"), Some(9.5f32));
    assert_eq!(material(&model).extras.parse::<String>().unwrap(), "any JSON value");
    assert!(world.get::<Extras>(plain).is_none() && world.get::<MeshExtras>(plain).is_none());
}

#[test]
fn extras_are_read_by_key_or_as_a_whole() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Enemy {
        health: u32,
    }
    let extras = Extras::from_json(r#"{"health": 30}"#).unwrap();
    assert_eq!(Vec::from_iter(extras.keys()), ["health"]);
    assert_eq!(
        (extras.get("health"), extras.get::<bool>("health"), extras.get::<f32>("mana")),
        (Some(30f32), None, None)
    );
    assert_eq!(extras.parse::<Enemy>().unwrap(), Enemy { health: 30 });
    assert!(Extras::default().parse::<Enemy>().unwrap_err().to_string().contains("missing field `health`"));
}

#[test]
fn extras_make_a_node_a_box_of_fog() {
    let fog = json!({"sunlit_fog_density": 0.5, "sunlit_fog_albedo": [0.2, 0.4, 0.6, 1], "sunlit_fog_anisotropy": 0.3});
    let model = Fixture::quad().set("/nodes/0", json!({"name": "mist", "extras": fog})).load_cleanly();
    let mut world = World::new();
    let root = model.spawn(&mut world);
    let fog = world.get::<sunlit_scene::FogVolume>(find_named(&world, root, "mist").unwrap()).unwrap();
    assert_eq!((fog.density, fog.color.to_array(), fog.anisotropy), (0.5, [0.2, 0.4, 0.6], 0.3));
}

//! `sunlit bake`.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn a_baked_file_shows_its_light_with_no_lamps_and_never_replaces_its_input() {
    let sandbox = Sandbox::new();
    sandbox.edit_scene(|scene| {
        let grey = json!({ "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 });
        scene["materials"][0] = json!({ "pbrMetallicRoughness": grey });
    });
    sandbox.run("bake square.gltf -o lit.glb --env=0,0.4,0 --size=8 --spp=16", 0);
    sandbox.run("render lit.glb -o lit.png --env=0,0,0 --size=8x8 --spp=1 --tonemap=none", 0);
    let [red, green, _] = sandbox.center_of("lit.png");
    // 0.4 of a grey whose gloss adds a little.
    assert!(red == 0 && (123..=128).contains(&green), "{red}, {green}");
    let scaled = sandbox.run("bake square.gltf -o bright.glb --env=0,102.4,0 --size=8 --spp=16", 0);
    assert!(scaled.stderr.contains("-8 stops"), "{}", scaled.stderr);

    let before = sandbox.snapshot();
    for (arguments, cause) in [
        ("lit.glb -o lit.glb", "which this command reads"),
        ("square.gltf -o lit.glb --env=lit.lightmap.exr", "which this command reads"),
        ("square.gltf -o lit.png", "must end in .glb"),
        ("square.gltf -o lit.glb --size=100000", "from 8 to 8192"),
    ] {
        let message = sandbox.run(&format!("bake {arguments}"), 1).stderr;
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(sandbox.snapshot(), before);
}

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Shows `square.gltf` pure red on pure blue, head-on, and a quarter as high as the picture.
pub const RED_ON_BLUE: &str = "--env=0,0,1 --eye=0,0,2 --target=0,0,0 --fov=90 --bounces=0 --exposure=0 --tonemap=none";

/// A folder to run the command in. It starts with `square.gltf`: a glowing red square, one metre wide.
pub struct Sandbox(TempDir);

/// What a finished command printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let corners: [[f32; 3]; 4] = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [-0.5, 0.5, 0.0], [0.5, 0.5, 0.0]];
        let bytes: Vec<u8> = corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        let scene = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": 0 }] }],
            "materials": [{ "emissiveFactor": [1, 0, 0] }],
            "accessors": [{
                "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": corners[0], "max": corners[3],
            }],
            "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
            "buffers": [{ "uri": "square.bin", "byteLength": bytes.len() }],
        });
        let sandbox = Self(TempDir::new().unwrap());
        std::fs::write(sandbox.path("square.bin"), bytes).unwrap();
        std::fs::write(sandbox.path("square.gltf"), scene.to_string()).unwrap();
        sandbox
    }

    /// Between 1 and 2 seconds, `slide` moves the square's node by 1 along X, and `shift` morphs it by half as much.
    pub fn add_animations(&self) {
        let [times, weights]: [[f32; 2]; 2] = [[1.0, 2.0], [0.0, 0.5]];
        let vectors: [[f32; 3]; 5] = [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
        let floats = [&times, &weights, vectors.as_flattened()].concat();
        let bytes: Vec<u8> = floats.iter().flat_map(|value| value.to_le_bytes()).collect();
        std::fs::write(self.path("motion.bin"), &bytes).unwrap();
        self.edit_scene(|scene| {
            let mut push = |list: &str, item: Value| scene[list].as_array_mut().unwrap().push(item);
            push("buffers", json!({ "uri": "motion.bin", "byteLength": bytes.len() }));
            push("bufferViews", json!({ "buffer": 1, "byteLength": bytes.len() }));
            for (offset, count, kind) in [(0, 2, "SCALAR"), (8, 2, "SCALAR"), (16, 2, "VEC3"), (28, 4, "VEC3")] {
                push("accessors", json!({ "bufferView": 1, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind }));
            }
            let animation = |(name, path, output): (&str, &str, u32)| {
                let channel = json!({ "sampler": 0, "target": { "node": 0, "path": path } });
                json!({ "name": name, "channels": [channel], "samplers": [{ "input": 1, "output": output }] })
            };
            scene["animations"] = [("slide", "translation", 3), ("shift", "weights", 2)].map(animation).into();
            scene["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 4 }]);
        });
    }

    /// Multiplies the square's emission by the image at `uri`.
    pub fn add_texture(&self, uri: &str) {
        self.edit_scene(|scene| {
            scene["images"] = json!([{ "uri": uri }]);
            scene["textures"] = json!([{ "source": 0 }]);
            scene["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
        });
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// The colour in the middle of a picture.
    pub fn center_of(&self, name: &str) -> [u8; 3] {
        let picture = image::open(self.path(name)).unwrap().into_rgb8();
        picture[(picture.width() / 2, picture.height() / 2)].0
    }

    /// The name and content of every file.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = self.0.path().read_dir().unwrap().map(|file| file.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
    }

    pub fn edit_scene(&self, change: impl FnOnce(&mut Value)) {
        let mut scene = self.read_json("square.gltf");
        change(&mut scene);
        std::fs::write(self.path("square.gltf"), scene.to_string()).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The names of the files that commands have left.
    pub fn outputs(&self) -> Vec<String> {
        let names = self.0.path().read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        names.filter(|name| !["square.bin", "square.gltf"].contains(&name.as_str())).collect()
    }

    /// The command, with no display. Any validation message makes it exit with 1.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sunlit"));
        command.args(arguments.split_whitespace()).arg("--validate").current_dir(&self.0);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "sunlit {arguments}\n{stderr}");
        Printed { stdout, stderr }
    }
}

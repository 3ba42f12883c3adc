//! A textured quad, and ways to change it.

use std::io::Cursor;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};
use sunlit_gltf_import::{GltfError, GltfOptions, load_gltf_with};
use sunlit_scene::{Geometry, Material, Model, TextureSlot};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

pub const ORANGE: [u8; 4] = [200, 100, 50, 255];
pub const POSITIONS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// The image stands upright on the quad.
pub const UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
pub const PRIMITIVE: &str = "/meshes/0/primitives/0";

#[derive(Clone)]
pub struct Fixture {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Fixture {
    /// Accessors and views 0, 1 and 2 are the positions, UVs and indices. View 3 is the image.
    pub fn quad() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "buffers": [{"byteLength": 0}],
            "bufferViews": [],
            "accessors": [],
        });
        Self { json, binary: Vec::new() }
            .attribute("POSITION", F32, &POSITIONS)
            .attribute("TEXCOORD_0", F32, &UVS)
            .indices(U16, &[0u16, 1, 2, 0, 2, 3])
            .image(&encode(orange(), ImageFormat::Png))
    }

    /// Sets the value at a JSON pointer, making the objects on the way. An index past the end appends.
    pub fn set(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let mut place = &mut self.json;
        for step in pointer.split('/').skip(1) {
            place = match (step.parse::<usize>(), place) {
                (Ok(index), Value::Array(items)) => {
                    items.resize(items.len().max(index + 1), Value::Null);
                    &mut items[index]
                }
                (_, object) => &mut object[step],
            };
        }
        *place = value.into();
        self
    }

    pub fn without(mut self, pointer: &str) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key).unwrap();
        self
    }

    pub fn add_view(&mut self, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        views.push(json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()}));
        let index = views.len() - 1;
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        index
    }

    /// Integer vectors are normalized.
    pub fn add_accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, values: &[[T; N]]) -> usize {
        let view = self.add_view(bytemuck::cast_slice(values.as_flattened()));
        let accessors = self.json["accessors"].as_array_mut().unwrap();
        accessors.push(json!({
            "bufferView": view,
            "componentType": component,
            "count": values.len(),
            "type": if N == 1 { "SCALAR".into() } else { format!("VEC{N}") },
            "normalized": N > 1 && component != F32,
        }));
        accessors.len() - 1
    }

    pub fn attribute<T: bytemuck::Pod, const N: usize>(
        mut self,
        name: &str,
        component: u32,
        values: &[[T; N]],
    ) -> Self {
        let accessor = self.add_accessor(component, values);
        self.set(&format!("{PRIMITIVE}/attributes/{name}"), accessor)
    }

    pub fn indices<T: bytemuck::Pod>(mut self, component: u32, values: &[T]) -> Self {
        let accessor = self.add_accessor(component, values.as_chunks::<1>().0);
        self.set(&format!("{PRIMITIVE}/indices"), accessor)
    }

    pub fn image(mut self, bytes: &[u8]) -> Self {
        let view = self.add_view(bytes);
        self.set("/images", json!([{"bufferView": view}]))
    }

    pub fn requiring(self, extension: &str) -> Self {
        self.set("/extensionsUsed", json!([extension])).set("/extensionsRequired", json!([extension]))
    }

    /// Embeds the buffer, unless it has a URI.
    pub fn gltf(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if let Some(buffer) = json.pointer_mut("/buffers/0").and_then(Value::as_object_mut) {
            let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.binary));
            buffer.entry("uri").or_insert(uri.into());
        }
        serde_json::to_vec_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.binary.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    #[track_caller]
    pub fn load(&self) -> Model {
        load_bytes(&self.gltf()).unwrap()
    }

    /// Loads it, and expects no warnings.
    #[track_caller]
    pub fn load_cleanly(&self) -> Model {
        let model = self.load();
        assert_eq!(model.warnings, [""; 0]);
        model
    }

    /// Loads it, and expects exactly one warning to hold `words`.
    #[track_caller]
    pub fn load_warning(&self, words: &str) -> Model {
        let model = self.load();
        assert_warns(&model, words);
        model
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert_refused(load_bytes(&self.gltf()), words);
    }
}

pub fn load_bytes(bytes: &[u8]) -> Result<Model, GltfError> {
    load_bytes_with(bytes, &GltfOptions::default())
}

pub fn load_bytes_with(bytes: &[u8], options: &GltfOptions) -> Result<Model, GltfError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.gltf");
    std::fs::write(&path, bytes).unwrap();
    load_gltf_with(path, options)
}

#[track_caller]
pub fn assert_refused(result: Result<Model, GltfError>, words: &str) {
    let message = result.map(|model| model.warnings).unwrap_err().to_string();
    assert!(message.contains(words) && message.contains("scene.gltf") && !message.contains('\n'), "{message}");
}

#[track_caller]
pub fn assert_warns(model: &Model, words: &str) {
    assert_eq!(model.warnings.iter().filter(|line| line.contains(words)).count(), 1, "{:#?}", model.warnings);
}

pub fn orange() -> RgbaImage {
    RgbaImage::from_pixel(3, 5, Rgba(ORANGE))
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn geometry(model: &Model) -> Geometry {
    model.nodes[0].mesh.as_ref().unwrap().get().geometries[0].clone()
}

pub fn material(model: &Model) -> Arc<Material> {
    model.nodes[0].materials[0].get()
}

/// The first texel of the base colour texture, if there is one.
pub fn texel(model: &Model) -> Option<[u8; 4]> {
    material(model).textures.get(&TextureSlot::BaseColor)?.texture.get().rgba8().first_chunk().copied()
}

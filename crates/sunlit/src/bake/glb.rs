//! Writes the baked meshes as binary glTF, with `KHR_materials_unlit`.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::atlas::Atlas;
use super::parts::Scene;
use crate::{AlphaMode, Bounds, Camera, GlobalTransform, Material, Projection};

const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const LINEAR: u32 = 9729;
const CLAMP_TO_EDGE: u32 = 33071;
const ALPHA_MODES: [&str; 3] = ["OPAQUE", "MASK", "BLEND"];
/// glTF needs a near plane, and for parallel rays a far one.
const STAND_IN_RANGE: [f32; 2] = [0.01, 1000.0];

#[derive(Default)]
struct Primitive {
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
    /// By the part's vertex and the UV's bits.
    vertices: HashMap<(u32, [u32; 2]), u32>,
    /// From the file's own second UV set to the atlas.
    given_transform: Option<Value>,
}

#[derive(Default)]
struct Binary {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Binary {
    fn add_view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn add_accessor<T: bytemuck::Pod>(&mut self, values: &[T], target: u32, mut accessor: Value) -> usize {
        let view = self.add_view(bytemuck::cast_slice(values));
        self.views[view]["target"] = target.into();
        (accessor["bufferView"], accessor["count"]) = (view.into(), values.len().into());
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn add_primitive(&mut self, primitive: &Primitive, material: &Material) -> Value {
        let Bounds { min, max } = Bounds::around(primitive.positions.iter().copied());
        let positions = json!({ "componentType": FLOAT, "type": "VEC3", "min": min.to_array(), "max": max.to_array() });
        let alpha_mode = match material.alpha_mode {
            AlphaMode::Opaque if material.transmission == 0.0 => 0,
            AlphaMode::Mask(_) if material.transmission == 0.0 => 1,
            _ => 2,
        };
        let mut written = json!({
            "attributes": {
                "POSITION": self.add_accessor(&primitive.positions, ARRAY_BUFFER, positions),
                "TEXCOORD_0": self.add_accessor(&primitive.uvs, ARRAY_BUFFER, json!({ "componentType": FLOAT, "type": "VEC2" })),
            },
            "indices": self.add_accessor(&primitive.indices, ELEMENT_ARRAY_BUFFER, json!({ "componentType": UNSIGNED_INT, "type": "SCALAR" })),
            "material": alpha_mode,
        });
        if let Some(transform) = &primitive.given_transform {
            written["extras"] = json!({ "sunlit_lightmap": transform });
        }
        written
    }
}

pub(super) fn encode(world: &mut World, scene: &Scene, atlas: &Atlas, png: &[u8], exposure: f32) -> Vec<u8> {
    let mut binary = Binary::default();
    let (mut nodes, mut meshes, mut cameras) = (Vec::new(), Vec::new(), Vec::new());
    let sides: Vec<(u32, Primitive)> =
        (0..).zip(primitives(scene, atlas)).filter(|(_, primitive)| !primitive.indices.is_empty()).collect();
    for sides in sides.chunk_by(|first, second| scene.part_of(first.0).entity == scene.part_of(second.0).entity) {
        let name = world.get::<Name>(scene.part_of(sides[0].0).entity).map_or("", Name::as_str);
        let written =
            sides.iter().map(|(side, primitive)| binary.add_primitive(primitive, &scene.part_of(*side).material));
        nodes.push(json!({ "name": name, "mesh": meshes.len() }));
        meshes.push(json!({ "primitives": written.collect::<Vec<Value>>() }));
    }
    let mut query = world.query::<(Entity, &Camera, &GlobalTransform, Option<&Name>)>();
    for (_, camera, placement, name) in query.iter(world).sort_by_key::<Entity, _>(|entity| entity.index()) {
        let (_, rotation, translation) = placement.to_scale_rotation_translation();
        if rotation.is_finite() && translation.is_finite() {
            let name = name.map_or("", Name::as_str);
            nodes.push(json!({ "name": name, "camera": cameras.len(), "translation": translation.to_array(), "rotation": rotation.normalize().to_array() }));
            cameras.push(camera_json(camera));
        }
    }
    let material = |alpha_mode: &str| {
        let surface = json!({ "baseColorTexture": { "index": 0 }, "metallicFactor": 0 });
        json!({ "alphaMode": alpha_mode, "pbrMetallicRoughness": surface, "extensions": { "KHR_materials_unlit": {} } })
    };
    let image = binary.add_view(png);
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Sunlit", "extras": { "sunlit_exposure": exposure } },
        "extensionsUsed": ["KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<usize>>() }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": ALPHA_MODES.map(material),
        "textures": [{ "source": 0, "sampler": 0 }],
        // Mips would mix the charts.
        "samplers": [{ "magFilter": LINEAR, "minFilter": LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }],
        "images": [{ "bufferView": image, "mimeType": "image/png" }],
        "accessors": binary.accessors,
        "bufferViews": binary.views,
        "buffers": [{ "byteLength": binary.bytes.len() }],
    });
    if !cameras.is_empty() {
        document["cameras"] = cameras.into();
    }
    container(document.to_string().into_bytes(), &binary.bytes)
}

/// One for each side.
fn primitives(scene: &Scene, atlas: &Atlas) -> Vec<Primitive> {
    let mut primitives: Vec<Primitive> = scene.sides.iter().map(|_| Primitive::default()).collect();
    let size = atlas.size as f32;
    for (chart, placement) in &atlas.charts {
        for face in &chart.faces {
            let Primitive { positions, uvs, indices, vertices, given_transform } = &mut primitives[face.side as usize];
            let (part, placed) = (scene.part_of(face.side), placement.in_texels(face.uvs));
            for corner in if scene.is_reversed(face.side) { [0, 2, 1] } else { [0, 1, 2] } {
                let (vertex, uv) = (part.triangles()[face.triangle as usize][corner], placed[corner] / size);
                indices.push(*vertices.entry((vertex, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
                    positions.push(part.positions[vertex as usize]);
                    uvs.push(uv);
                    uvs.len() as u32 - 1
                }));
            }
            if chart.is_given && given_transform.is_none() {
                let [scale, offset] = [placement.scale, placement.offset].map(|texels| (texels / size).to_array());
                *given_transform = Some(json!({ "scale": scale, "offset": offset }));
            }
        }
    }
    primitives
}

fn camera_json(camera: &Camera) -> Value {
    let near = if camera.near > 0.0 { camera.near } else { STAND_IN_RANGE[0] };
    match camera.projection {
        Projection::Orthographic { height } => {
            let far = if camera.far.is_finite() { camera.far } else { near + STAND_IN_RANGE[1] };
            json!({ "type": "orthographic", "orthographic": { "xmag": 0.5 * height, "ymag": 0.5 * height, "znear": camera.near, "zfar": far } })
        }
        Projection::Perspective { vertical_fov } => {
            json!({ "type": "perspective", "perspective": { "yfov": vertical_fov, "znear": near } })
        }
        _ => unreachable!("there are two projections"),
    }
}

fn container(mut json: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(binary.len()), b"BIN\0", binary].concat()
}

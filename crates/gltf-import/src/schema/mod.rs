//! The JSON that is not read through the gltf crate: extensions, and the materials, skins and animations that they
//! run through.
//!
//! That crate's extension fields come and go with its Cargo features, which any other crate in a game may turn on.

pub(crate) mod material;
pub(crate) mod motion;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Root {
    pub animations: Vec<motion::Animation>,
    pub buffer_views: Vec<Extended<ViewExtensions>>,
    pub extensions_required: Vec<String>,
    pub extensions_used: Vec<String>,
    pub materials: Vec<material::Material>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Extended<NodeExtensions>>,
    pub skins: Vec<motion::Skin>,
    pub textures: Vec<Texture>,
    extensions: RootExtensions,
}

impl Root {
    pub fn lights(&self) -> &[Light] {
        &self.extensions.lights.lights
    }

    pub fn variants(&self) -> &[Variant] {
        &self.extensions.variants.variants
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Extended<T: Default> {
    pub extensions: T,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RootExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    lights: Lights,
    #[serde(rename = "KHR_materials_variants")]
    variants: Variants,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lights {
    lights: Vec<Light>,
}

#[derive(Deserialize)]
pub(crate) struct Light {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub color: Option<[f32; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f32>,
    #[serde(default)]
    pub spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Spot {
    pub inner_cone_angle: Option<f32>,
    pub outer_cone_angle: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variants {
    variants: Vec<Variant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Variant {
    pub name: String,
}

#[derive(Default, Deserialize)]
pub(crate) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression")]
    ext_meshopt: Option<Value>,
    #[serde(rename = "KHR_meshopt_compression")]
    khr_meshopt: Option<Value>,
}

impl ViewExtensions {
    /// Its decoder parses it.
    pub fn meshopt(&self) -> Option<&Value> {
        self.khr_meshopt.as_ref().or(self.ext_meshopt.as_ref())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Mesh {
    pub primitives: Vec<Primitive>,
}

/// Accessors by attribute name.
pub(crate) type Attributes = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Primitive {
    pub attributes: Attributes,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct PrimitiveExtensions {
    /// Its decoder parses it.
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Value>,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: Mappings,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Mappings {
    pub mappings: Vec<Mapping>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Mapping {
    pub material: Option<usize>,
    pub variants: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Instancing,
    #[serde(rename = "KHR_lights_punctual")]
    pub light: NodeLight,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Visibility,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
pub(crate) struct NodeLight {
    pub light: Option<usize>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Texture {
    pub source: Option<usize>,
    pub extensions: TextureExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct TextureExtensions {
    #[serde(rename = "KHR_texture_basisu")]
    pub basisu: Source,
    #[serde(rename = "EXT_texture_webp")]
    pub webp: Source,
    #[serde(rename = "MSFT_texture_dds")]
    pub dds: Source,
}

#[derive(Default, Deserialize)]
pub(crate) struct Source {
    pub source: Option<usize>,
}

//! From text to typed JSON. Indices are checked where they are used, not here.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use sunlit_scene::Extras;

use crate::error::{Fallible, Within, label};
use crate::limits::Budget;
use crate::warnings::Warnings;
use crate::{extensions, schema, tidy};

/// Two views of the same JSON, so an index that is good for a list in one is good for that list in the other.
pub(crate) struct Document {
    pub core: gltf::json::Root,
    pub extended: schema::Root,
    pub extras: AllExtras,
}

/// One for each object of these lists.
pub(crate) struct AllExtras {
    pub scenes: Vec<Extras>,
    pub nodes: Vec<Extras>,
    pub meshes: Vec<Extras>,
    pub materials: Vec<Extras>,
}

impl AllExtras {
    fn take_from(json: &mut Value) -> Self {
        let take = |item: &mut Value| Extras::from_value(item.get_mut("extras").map(Value::take).unwrap_or_default());
        let mut of_list = |list: &str| -> Vec<Extras> { tidy::items(json, list).iter_mut().map(take).collect() };
        Self {
            scenes: of_list("scenes"),
            nodes: of_list("nodes"),
            meshes: of_list("meshes"),
            materials: of_list("materials"),
        }
    }
}

impl Document {
    pub fn parse(bytes: &[u8], warnings: &mut Warnings) -> Fallible<Self> {
        let mut json = parse_json(bytes, warnings)?;
        let extras = AllExtras::take_from(&mut json);
        let mentioned_extensions = tidy::tidy(&mut json, warnings);
        check_version(&json)?;
        let extended: schema::Root = typed(&json)?;
        extensions::check(&extended, mentioned_extensions, warnings)?;
        tidy::fit_core_schema(&mut json);
        Ok(Self { core: typed(json)?, extended, extras })
    }

    /// A scene without a name has an empty one.
    pub fn scene_names(&self) -> Vec<String> {
        self.core.scenes.iter().map(|scene| scene.name.clone().unwrap_or_default()).collect()
    }

    /// The URIs of all buffers and images.
    pub fn uris(&self) -> impl Iterator<Item = &str> {
        let buffers = self.core.buffers.iter().map(|buffer| &buffer.uri);
        buffers.chain(self.core.images.iter().map(|image| &image.uri)).filter_map(Option::as_deref)
    }

    /// Names a node that exists.
    pub fn node_label(&self, index: usize) -> String {
        label("node", index, self.core.nodes[index].name.as_deref())
    }

    /// Names a skin that exists.
    pub fn skin_label(&self, index: usize) -> String {
        label("skin", index, self.extended.skins[index].name.as_deref())
    }
}

/// An error names the property, as in `accessors[5].count`.
pub(crate) fn typed<'de, T: Deserialize<'de>>(json: impl Deserializer<'de>) -> Fallible<T> {
    serde_path_to_error::deserialize(json).map_err(|error| error.to_string())
}

fn parse_json(bytes: &[u8], warnings: &mut Warnings) -> Fallible<Value> {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    if is_lossy {
        warnings.add("the JSON is not valid UTF-8, so some letters in names and URIs were replaced");
    }
    // Some exporters pad a GLB's JSON with zeros instead of spaces.
    let text = text.trim_end_matches('\0');
    if text.trim().is_empty() {
        return Err("the file is empty".into());
    }
    let parsed_bytes = |byte| match byte {
        b'{' => 1024,
        b',' | b'[' => 64,
        _ => 1,
    };
    Budget::json().spend(text.bytes().map(parsed_bytes).sum())?;
    serde_json::from_str(text).map_err(|error| {
        if error.is_eof() {
            return format!("the JSON is truncated: {error}");
        }
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let culprit = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
        format!("it is not a GLB or valid glTF JSON: {error}, at `{culprit:.40}`")
    })
}

fn check_version(json: &Value) -> Fallible<()> {
    let version = match &json["asset"]["version"] {
        Value::Null => return Err("it is not glTF: the JSON has no asset.version".into()),
        version => String::deserialize(version).within("asset.version")?,
    };
    if version.split('.').next() != Some("2") {
        return Err(format!("glTF version {version} is not supported, only version 2"));
    }
    match json["asset"]["minVersion"].as_str() {
        None | Some("2.0") => Ok(()),
        Some(least) => Err(format!("asset.minVersion asks for glTF version {least}, but only 2.0 is supported")),
    }
}

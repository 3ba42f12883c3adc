//! From text to typed JSON. No index is checked here: whoever follows one checks it.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::error::{Fallible, Within, label};
use crate::limits::Budget;
use crate::warnings::Warnings;
use crate::{extensions, schema};

/// Two views of the same JSON, so an index that is good for a list in one is good for that list in the other.
pub(crate) struct Document {
    pub core: gltf::json::Root,
    pub extended: schema::Root,
}

impl Document {
    pub fn parse(bytes: &[u8], warnings: &mut Warnings) -> Fallible<Self> {
        let mut json = parse_json(bytes, warnings)?;
        let mentioned_extensions = tidy(&mut json);
        check_version(&json)?;
        let extended: schema::Root = typed(&json)?;
        extensions::check(&extended, mentioned_extensions, warnings)?;
        fit_core_schema(&mut json);
        Ok(Self { core: typed(json)?, extended })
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

/// Drops nulls and `extras`, and turns `1.0` into `1`. Returns the name of every extension that it meets.
fn tidy(json: &mut Value) -> BTreeSet<String> {
    let mut extensions = BTreeSet::new();
    let mut pending = vec![("", json)];
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(members) => {
                members.retain(|key, member| !member.is_null() && key != "extras");
                if key == "extensions" {
                    extensions.extend(members.keys().cloned());
                }
                pending.extend(members.iter_mut().map(|(key, member)| (key.as_str(), member)));
            }
            Value::Array(items) => pending.extend(items.iter_mut().map(|item| ("", item))),
            Value::Number(number) => {
                // The gltf crate cuts indices and enums to 32 bits, but it refuses a float in their place.
                let is_size = matches!(key, "count" | "byteLength" | "byteOffset");
                let largest = if is_size { u64::MAX as f64 } else { f64::from(u32::MAX) };
                match number.as_f64() {
                    Some(real) if real > largest => *number = serde_json::Number::from_f64(real).unwrap_or(0.into()),
                    Some(real) if real >= 0.0 && real.fract() == 0.0 => *number = (real as u64).into(),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    extensions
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

/// The gltf crate's schema refuses empty scenes, empty meshes and animation pointers.
fn fit_core_schema(json: &mut Value) {
    let Some(root) = json.as_object_mut() else { return };
    root.retain(|list, _| !matches!(list.as_str(), "animations" | "materials" | "skins"));
    for (list, member) in [("scenes", "nodes"), ("meshes", "primitives")] {
        let items = root.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for item in items.filter_map(Value::as_object_mut) {
            item.entry(member).or_insert(json!([]));
        }
    }
}

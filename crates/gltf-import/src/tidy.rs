//! Rewrites what exporters spell loosely, so that the typed schemas accept it.

use std::collections::BTreeSet;

use serde_json::{Number, Value, json};

use crate::warnings::Warnings;

/// The optional indices and enums. Some exporters write -1 where they should leave one out.
const OPTIONAL_INTEGERS: &[&str] = &[
    "bufferView",
    "byteStride",
    "camera",
    "index",
    "indices",
    "inverseBindMatrices",
    "light",
    "magFilter",
    "material",
    "mesh",
    "minFilter",
    "mode",
    "node",
    "sampler",
    "scene",
    "skeleton",
    "skin",
    "source",
    "target",
    "texCoord",
    "wrapS",
    "wrapT",
];

/// Drops `extras`, nulls and -1 for "none", and turns `1.0` into `1`. Returns the name of every extension it meets.
pub(crate) fn tidy(json: &mut Value, warnings: &mut Warnings) -> BTreeSet<String> {
    let mut extensions = BTreeSet::new();
    let mut is_none = |key: &str, value: &Value| {
        let is_none = value.as_f64() == Some(-1.0);
        if is_none {
            warnings.add(format_args!("-1 in \"{key}\" is read as none"));
        }
        is_none
    };
    // An array's items have its key.
    let mut pending = vec![("", json)];
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(members) => {
                members.retain(|name, member| {
                    let is_optional =
                        matches!(key, "attributes" | "targets") || OPTIONAL_INTEGERS.contains(&name.as_str());
                    !(name == "extras" || member.is_null() || (is_optional && is_none(name, member)))
                });
                if key == "extensions" {
                    extensions.extend(members.keys().cloned());
                }
                pending.extend(members.iter_mut().map(|(key, member)| (key.as_str(), member)));
            }
            Value::Array(items) => {
                // The file's own list of nodes has the same key as a scene's, and must keep its numbering.
                if matches!(key, "children" | "nodes" | "variants") && items.iter().all(Value::is_number) {
                    items.retain(|item| !is_none(key, item));
                }
                pending.extend(items.iter_mut().map(|item| (key, item)));
            }
            Value::Number(number) => tidy_number(key, number),
            _ => {}
        }
    }
    extensions
}

fn tidy_number(key: &str, number: &mut Number) {
    // The gltf crate cuts indices and enums to 32 bits, but it refuses a float in their place.
    let is_size = matches!(key, "count" | "byteLength" | "byteOffset");
    let largest = if is_size { u64::MAX as f64 } else { f64::from(u32::MAX) };
    match number.as_f64() {
        Some(real) if real > largest => *number = Number::from_f64(real).unwrap_or(0.into()),
        Some(real) if real >= 0.0 && real.fract() == 0.0 => *number = (real as u64).into(),
        _ => {}
    }
}

/// The gltf crate's schema refuses animation pointers, empty scenes, meshes and primitives, and incomplete cameras.
pub(crate) fn fit_core_schema(json: &mut Value) {
    if let Some(root) = json.as_object_mut() {
        root.retain(|list, _| !matches!(list.as_str(), "animations" | "materials" | "skins"));
    }
    for scene in items(json, "scenes") {
        add_if_absent(scene, "nodes", json!([]));
    }
    for camera in items(json, "cameras") {
        let kind = if camera.get("orthographic").is_some() { "orthographic" } else { "perspective" };
        add_if_absent(camera, "type", json!(kind));
        for (projection, fields) in
            [("perspective", &["yfov", "znear"][..]), ("orthographic", &["xmag", "ymag", "znear", "zfar"])]
        {
            if let Some(projection) = camera.get_mut(projection) {
                fields.iter().for_each(|field| add_if_absent(projection, field, json!(0)));
            }
        }
    }
    for mesh in items(json, "meshes") {
        add_if_absent(mesh, "primitives", json!([]));
        for primitive in items(mesh, "primitives") {
            add_if_absent(primitive, "attributes", json!({}));
        }
    }
}

/// The items of an object's array, if it has one.
pub(crate) fn items<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map(Vec::as_mut_slice).unwrap_or_default()
}

fn add_if_absent(object: &mut Value, key: &str, default: Value) {
    if let Some(members) = object.as_object_mut() {
        members.entry(key).or_insert(default);
    }
}

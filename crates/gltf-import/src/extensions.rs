//! Which extensions are understood.

use std::collections::BTreeSet;

use crate::error::Fallible;
use crate::schema;
use crate::warnings::Warnings;

const BUILT_IN: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "MSFT_texture_dds",
];

/// An extension, its Cargo feature, and whether that is on.
const OPTIONAL: &[(&str, &str, bool)] = &[
    ("EXT_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("EXT_texture_webp", "webp", cfg!(feature = "webp")),
    ("KHR_draco_mesh_compression", "draco", cfg!(feature = "draco")),
    ("KHR_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("KHR_texture_basisu", "ktx2", cfg!(feature = "ktx2")),
];

/// Refuses a required extension that is not understood, and warns of any other, declared or only `mentioned`.
pub(crate) fn check(root: &schema::Root, mut mentioned: BTreeSet<String>, warnings: &mut Warnings) -> Fallible<()> {
    let refusal = |name: &String| Some(format!("the required extension {name} {}", obstacle(name)?));
    let refusals: Vec<String> = root.extensions_required.iter().filter_map(refusal).collect();
    if !refusals.is_empty() {
        return Err(refusals.join("; "));
    }
    mentioned.extend(root.extensions_used.iter().cloned());
    for name in mentioned {
        if let Some(obstacle) = obstacle(&name) {
            warnings.add(format_args!("the optional extension {name} {obstacle}, so it is ignored"));
        }
    }
    Ok(())
}

/// Ends a sentence about something that this build cannot decode.
pub(crate) fn needs_feature(feature: &str) -> String {
    format!("needs Sunlit's Cargo feature `{feature}`, which is off")
}

fn obstacle(name: &str) -> Option<String> {
    match OPTIONAL.iter().find(|(extension, ..)| *extension == name) {
        Some((_, feature, is_on)) => (!is_on).then(|| needs_feature(feature)),
        None => (!BUILT_IN.contains(&name)).then(|| "is not supported".into()),
    }
}

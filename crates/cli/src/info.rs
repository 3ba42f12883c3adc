use std::collections::HashSet;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use sunlit::prelude::*;

use crate::args::Loading;
use crate::device::DeviceChoice;

pub fn describe_devices(choice: &DeviceChoice) -> Result<()> {
    let mut out = std::io::stdout().lock();
    writeln!(out, "Sunlit needs Vulkan 1.3 with: {}.\n", Gpu::requirements().join(", "))?;
    for (index, device) in Gpu::list()?.iter().enumerate() {
        writeln!(out, "device {index}: {} ({})", device.name, device.driver)?;
        match &device.unusable {
            Some(reason) => writeln!(out, "  unusable: {reason}")?,
            None => {
                writeln!(out, "  tracers: {}", join(device.tracers.iter().map(ToString::to_string)))?;
                writeln!(out, "  auto: {}", device.default_tracer())?;
            }
        }
    }
    let gpu = choice.open()?;
    writeln!(out, "\nchosen: {}, with room for {} textures", gpu.info().name, gpu.texture_capacity())?;
    Ok(())
}

pub fn describe_scene(path: &Path, loading: &Loading) -> Result<()> {
    let model = sunlit::load_gltf_with(path, &loading.gltf_options())?;
    let instances: Vec<Arc<Mesh>> = model.nodes.iter().filter_map(|node| Some(node.mesh.as_ref()?.get())).collect();
    let meshes = distinct(instances.iter().cloned());
    let materials = distinct(model.materials().iter().map(Handle::get));
    let textures =
        distinct(materials.iter().flat_map(|material| material.textures.values()).map(|binding| binding.texture.get()));
    let triangles = |meshes: &[Arc<Mesh>]| meshes.iter().map(|mesh| mesh.triangle_count()).sum::<usize>();
    let megapixels = textures.iter().map(|texture| texture.rgba8().len()).sum::<usize>() as f64 / 4e6;
    let cameras =
        model.nodes.iter().filter_map(|node| node.camera_id.as_ref()).map(|(index, name)| format!("{index} {name:?}"));
    let clips = model.animations.iter().enumerate();
    let clips = clips.map(|(index, clip)| format!("{index} {:?} ({:.2} s)", clip.name(), clip.duration()));
    let skins: HashSet<usize> = model.nodes.iter().filter_map(|node| node.skin_id).collect();
    let joints: HashSet<&usize> = model.nodes.iter().flat_map(|node| node.joints.iter()).collect();
    let target_count =
        |mesh: &Arc<Mesh>| mesh.geometries.iter().map(|geometry| geometry.sparse_morph_targets().len()).max();
    let morphed: Vec<usize> = meshes.iter().filter_map(target_count).filter(|&count| count > 0).collect();
    let bounds = model.bounds();

    let mut out = std::io::stdout().lock();
    writeln!(out, "{}", path.display())?;
    let scenes = model.scenes.iter().enumerate().map(|(index, name)| format!("{index} {name:?}"));
    writeln!(out, "  scenes: {}", join(scenes))?;
    if let Some(index) = model.scene.filter(|_| model.scenes.len() > 1) {
        writeln!(out, "  described here: scene {index}")?;
    }
    writeln!(out, "  nodes: {}", model.nodes.len())?;
    writeln!(out, "  meshes: {}, with {} triangles", meshes.len(), triangles(&meshes))?;
    writeln!(out, "  instances: {}, with {} triangles", instances.len(), triangles(&instances))?;
    writeln!(
        out,
        "  materials: {}, of which {} emit",
        materials.len(),
        materials.iter().filter(|material| material.emission != Vec3::ZERO).count()
    )?;
    writeln!(out, "  textures: {}, with {megapixels:.1} megapixels", textures.len())?;
    writeln!(out, "  lights: {}", model.nodes.iter().filter(|node| node.light.is_some()).count())?;
    writeln!(out, "  cameras: {}", join(cameras))?;
    writeln!(out, "  animations: {}", join(clips))?;
    writeln!(out, "  skins: {}, with {} joints", skins.len(), joints.len())?;
    writeln!(out, "  morphed meshes: {}, with {} targets", morphed.len(), morphed.iter().sum::<usize>())?;
    writeln!(out, "  variants: {}", join(model.variants.iter().map(|name| format!("{name:?}"))))?;
    writeln!(out, "  extensions: {}", join(model.extensions.iter().map(|name| name.escape_debug().to_string())))?;
    if !bounds.is_empty() {
        writeln!(out, "  bounds: {} to {}", bounds.min, bounds.max)?;
    }
    writeln!(out, "  skipped or repaired: {}", model.warnings.len())?;
    for warning in &model.warnings {
        writeln!(out, "    {warning}")?;
    }
    Ok(())
}

fn distinct<T>(assets: impl Iterator<Item = Arc<T>>) -> Vec<Arc<T>> {
    let mut seen = HashSet::new();
    assets.filter(|asset| seen.insert(Arc::as_ptr(asset))).collect()
}

fn join(items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

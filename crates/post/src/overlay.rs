use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ash::vk;
use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive};
use egui::{ColorImage, ImageData, TextureFilter, TextureId, TextureOptions};
use glam::Vec2;
use sunlit_pipelines::{Graphics, Pipelines, Program};
use sunlit_shaders::layout::OverlayJob;
use sunlit_vulkan_core::{Image, ImageDesc, ImageUsage, Load, Recorder, Result, SamplerDesc};

use crate::DISPLAY_FORMAT;

pub(crate) const OVERLAY: Program = Program::Graphics(Graphics {
    vertex: "post/overlay.vert",
    fragment: "post/overlay.frag",
    color: DISPLAY_FORMAT,
    depth: None,
    cull_back: false,
    blend: true,
});

/// Paints egui's output, with the same uploads and deferred frees as the scene, so it never stalls the queue.
#[derive(Default)]
pub struct Overlay {
    /// egui sends each texture only once, so a copy is kept to upload to another device or after a failure.
    sources: HashMap<TextureId, (ColorImage, TextureOptions)>,
    /// Each with its sampler.
    uploaded: HashMap<TextureId, (Image, u32)>,
    frees: Vec<TextureId>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    has_changed: bool,
}

impl Overlay {
    /// Sets what is painted from now on.
    pub fn set(&mut self, context: &egui::Context, output: egui::FullOutput) {
        let egui::FullOutput { textures_delta: mut textures, shapes, pixels_per_point, .. } = output;
        for id in self.frees.drain(..) {
            self.sources.remove(&id);
            self.uploaded.remove(&id);
        }
        for (id, deltas) in textures.set.drain() {
            for delta in &deltas {
                self.change_source(id, delta);
            }
        }
        self.frees.extend(textures.free.drain());
        let old = std::mem::replace(&mut self.primitives, context.tessellate(shapes, pixels_per_point));
        self.has_changed |= !old.iter().map(mesh_of).eq(self.primitives.iter().map(mesh_of));
        self.pixels_per_point = pixels_per_point;
    }

    /// Whether it paints something else than at the last call.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    /// Drops the GPU textures, so that they are uploaded again when next needed.
    pub fn forget_uploads(&mut self) {
        self.uploaded.clear();
    }

    /// Paints over `target`.
    pub fn paint(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines, target: &Image) -> Result<()> {
        if self.primitives.is_empty() {
            return Ok(());
        }
        recorder.pass("overlay");
        let sides = 1..=recorder.device().limits().max_image_dimension2_d as usize;
        self.sources.retain(|id, (ColorImage { size, pixels, .. }, _)| {
            let is_valid = size.iter().all(|side| sides.contains(side)) && pixels.len() == size[0] * size[1];
            if !is_valid {
                tracing::warn!(
                    "the overlay's texture {id:?} is left out: it is {size:?}, with {} pixels",
                    pixels.len()
                );
            }
            is_valid
        });
        for (&id, (pixels, options)) in &self.sources {
            if let Entry::Vacant(missing) = self.uploaded.entry(id) {
                missing.insert(upload(recorder, pixels, *options)?);
            }
        }
        let size = Vec2::from(target.size().map(|side| side as f32));
        let mut draws = Vec::new();
        for ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some((image, sampler_index)) = self.uploaded.get(&mesh.texture_id).filter(|_| mesh.is_valid()) else {
                continue;
            };
            let in_pixels = |corner: egui::Pos2| {
                (Vec2::new(corner.x, corner.y) * self.pixels_per_point).round().clamp(Vec2::ZERO, size).as_uvec2()
            };
            let corner = in_pixels(clip_rect.min);
            let extent = in_pixels(clip_rect.max).saturating_sub(in_pixels(clip_rect.min));
            let clip = vk::Rect2D {
                offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
                extent: vk::Extent2D { width: extent.x, height: extent.y },
            };
            let vertices = recorder.upload("overlay vertices", &mesh.vertices)?;
            let indices = recorder.upload("overlay indices", &mesh.indices)?;
            let size = size / self.pixels_per_point;
            let job = OverlayJob {
                vertices: vertices.address(),
                size,
                image: image.texture_index(),
                sampler_index: *sampler_index,
            };
            draws.push((job, vertices, indices, clip));
        }
        let pipeline = pipelines.get(OVERLAY)?;
        let mut canvas = recorder.barrier().canvas(target, Load::Keep, None);
        for (job, _vertices, indices, clip) in &draws {
            canvas.draw_indexed(&pipeline, job, indices, *clip);
        }
        Ok(())
    }

    fn change_source(&mut self, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(patch) = &delta.image;
        self.uploaded.remove(&id);
        self.has_changed = true;
        match (delta.pos, self.sources.get_mut(&id)) {
            (None, _) => {
                self.sources.insert(id, (ColorImage::clone(patch), delta.options));
            }
            (Some([left, top]), Some((whole, _))) => {
                let rows = whole.pixels.chunks_mut(whole.size[0].max(1)).skip(top);
                for (row, patch) in rows.zip(patch.pixels.chunks(patch.size[0].max(1))) {
                    row.iter_mut().skip(left).zip(patch).for_each(|(pixel, patch)| *pixel = *patch);
                }
            }
            (Some(_), None) => {}
        }
    }
}

fn mesh_of(clipped: &ClippedPrimitive) -> Option<(egui::Rect, &egui::Mesh)> {
    if let Primitive::Mesh(mesh) = &clipped.primitive { Some((clipped.clip_rect, mesh)) } else { None }
}

fn upload(recorder: &mut Recorder, pixels: &ColorImage, options: TextureOptions) -> Result<(Image, u32)> {
    let filter =
        |filter: TextureFilter| if filter == TextureFilter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let magnify = filter(options.magnification);
    let minify = filter(options.minification);
    let (wrap, size) = ([vk::SamplerAddressMode::CLAMP_TO_EDGE; 2], pixels.size.map(|side| side as u32));
    let sampler =
        recorder.device().sampler(SamplerDesc { magnify, minify, mipmaps: None, wrap, anisotropic: false })?;
    let image = Image::new(recorder, ImageDesc::new("overlay texture", size, DISPLAY_FORMAT, ImageUsage::SAMPLED))?;
    recorder.write_image(&image, 0, bytemuck::cast_slice(&pixels.pixels))?;
    Ok((image, sampler))
}

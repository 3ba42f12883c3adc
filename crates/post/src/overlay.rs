use std::collections::HashMap;

use ash::vk;
use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive};
use egui::{ImageData, TextureFilter, TextureId};
use glam::Vec2;
use sunlit_pipelines::{DISPLAY_FORMAT, Pipelines, Program};
use sunlit_shaders::Features;
use sunlit_shaders::layout::OverlayJob;
use sunlit_vulkan_core::{Image, ImageDesc, ImageRole, Load, Recorder, Result, SamplerDesc};

/// Paints egui's output, with the same uploads and deferred frees as the scene, so it never stalls the queue.
#[derive(Default)]
pub struct Overlay {
    /// Each with its sampler.
    textures: HashMap<TextureId, (Image, u32)>,
    updates: Vec<(TextureId, ImageDelta)>,
    frees: Vec<TextureId>,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Overlay {
    /// Sets what is painted from now on. Texture changes pile up until a frame is drawn.
    pub fn set(&mut self, context: &egui::Context, output: egui::FullOutput) {
        let egui::FullOutput { textures_delta: mut textures, shapes, pixels_per_point, .. } = output;
        for (id, deltas) in textures.set.drain() {
            self.updates.extend(deltas.into_iter().map(|delta| (id, delta)));
        }
        self.frees.extend(textures.free.drain());
        (self.primitives, self.pixels_per_point) = (context.tessellate(shapes, pixels_per_point), pixels_per_point);
    }

    /// Paints over `target`.
    pub fn paint(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines, target: &Image) -> Result<()> {
        if self.primitives.is_empty() && self.updates.is_empty() {
            return Ok(());
        }
        recorder.pass("overlay");
        for (id, delta) in std::mem::take(&mut self.updates) {
            self.update_texture(recorder.barrier(), id, &delta)?;
        }
        let size = Vec2::from(target.size().map(|side| side as f32));
        let mut draws = Vec::new();
        for ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some((image, sampler_index)) = self.textures.get(&mesh.texture_id).filter(|_| mesh.is_valid()) else {
                continue;
            };
            let in_pixels = |corner: egui::Pos2| {
                (Vec2::new(corner.x, corner.y) * self.pixels_per_point).round().clamp(Vec2::ZERO, size).as_uvec2()
            };
            let (corner, extent) =
                (in_pixels(clip_rect.min), in_pixels(clip_rect.max).saturating_sub(in_pixels(clip_rect.min)));
            let clip = vk::Rect2D {
                offset: vk::Offset2D { x: corner.x as i32, y: corner.y as i32 },
                extent: vk::Extent2D { width: extent.x, height: extent.y },
            };
            let (vertices, indices) = (
                recorder.upload("overlay vertices", &mesh.vertices)?,
                recorder.upload("overlay indices", &mesh.indices)?,
            );
            let size = size / self.pixels_per_point;
            let job =
                OverlayJob { vertices: vertices.address(), size, image: image.index(), sampler_index: *sampler_index };
            draws.push((job, vertices, indices, clip));
        }
        let pipeline = pipelines.get(Program::Overlay, Features::NONE)?;
        let mut canvas = recorder.barrier().canvas(target, Load::Keep, None);
        for (job, _vertices, indices, clip) in &draws {
            canvas.draw_indexed(&pipeline, job, indices, *clip);
        }
        self.frees.drain(..).for_each(|id| _ = self.textures.remove(&id));
        Ok(())
    }

    fn update_texture(&mut self, recorder: &mut Recorder, id: TextureId, delta: &ImageDelta) -> Result<()> {
        let ImageData::Color(pixels) = &delta.image;
        let size = pixels.size.map(|side| side as u32);
        if delta.pos.is_none() {
            let filter = |filter: TextureFilter| {
                if filter == TextureFilter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST }
            };
            let (magnify, minify) = (filter(delta.options.magnification), filter(delta.options.minification));
            let wrap = [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2];
            let sampler = recorder.device().sampler(SamplerDesc { magnify, minify, mipmaps: None, wrap })?;
            let desc = ImageDesc { name: "overlay texture", size, format: DISPLAY_FORMAT, role: ImageRole::Texture };
            self.textures.insert(id, (Image::new(recorder, desc)?, sampler));
        }
        let Some((image, _)) = self.textures.get(&id) else { return Ok(()) };
        let corner = delta.pos.unwrap_or_default().map(|offset| offset as u32);
        recorder.write_image(image, corner, size, bytemuck::cast_slice(&pixels.pixels))
    }
}

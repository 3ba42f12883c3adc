//! Views that draw only egui, into a texture.

use sunlit_pipelines::Pipelines;
use sunlit_vulkan_core::{Image, Recorder, Result};

use crate::View;
use crate::gpu_scene::GpuScene;

#[derive(Default)]
pub(crate) struct Canvas {
    image: Option<Image>,
}

impl View {
    /// A view for a sign, and the [`texture`](Self::texture) that it draws into. It needs no camera, and shows what
    /// [`paint`](Self::paint) last painted, on a transparent black.
    ///
    /// ```
    /// # use sunlit::prelude::*;
    /// # let mut world = World::new();
    /// let (mut sign, picture) = View::canvas([256, 64]);
    /// sign.paint(|ui| _ = ui.heading("Open all night"));
    /// world.spawn(sign);
    /// let neon = Material::emissive([5.0; 3]).with_texture(TextureSlot::Emission, picture);
    /// ```
    pub fn canvas(size: [u32; 2]) -> (Self, crate::Handle<crate::Texture>) {
        let (view, texture) = Self::monitor(size);
        (Self { canvas: Some(Canvas::default()), ..view }, texture)
    }

    /// Sets the overlay to what `add_contents` lays out over the whole view, at a pixel for each of egui's points.
    pub fn paint(&mut self, add_contents: impl FnMut(&mut egui::Ui)) {
        let context = self.painter.get_or_insert_default().clone();
        let [width, height] = self.settings.size.map(|side| side as f32);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, height)));
        let output = context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, add_contents);
        self.set_overlay(&context, output);
    }
}

/// Paints a canvas into its texture.
pub(crate) fn draw(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    scene: &mut GpuScene,
    view: &mut View,
) -> Result<()> {
    let (Some(canvas), Some(texture)) = (&mut view.canvas, &view.texture) else { return Ok(()) };
    let kept =
        canvas.image.take().filter(|image| image.size() == view.settings.size && image.device() == recorder.device());
    if kept.is_none() {
        view.overlay.forget_uploads();
    }
    let is_new = view.overlay.take_change() || kept.is_none();
    let image = kept.map_or_else(|| sunlit_post::display_image(recorder, "canvas", view.settings.size), Ok)?;
    recorder.pass("canvas").fill_image(&image, [0.0; 4]);
    view.overlay.paint(recorder, pipelines, &image)?;
    scene.draw_into(recorder, texture, canvas.image.insert(image), is_new);
    scene.note_canvas(is_new);
    Ok(())
}

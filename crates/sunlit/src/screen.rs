//! Puts views side by side, with the user interface on top.

use bevy_ecs::world::World;
use glam::{UVec2, Vec2};
use sunlit_vulkan_core::{Image, Recorder};

use crate::{Error, GpuError, Renderer, View};

/// What a window shows.
#[derive(Default)]
pub(crate) struct Screen {
    pub image: Option<Image>,
    #[cfg(feature = "egui")]
    pub overlay: sunlit_post::Overlay,
}

impl Screen {
    /// Draws each view at the size of its area. `submit` gets the screen's image, and the recording that completes it.
    pub fn compose<'a, T>(
        &mut self,
        (renderer, world): (&mut Renderer, &mut World),
        views: impl IntoIterator<Item = &'a mut View>,
        (size, streams): ([u32; 2], bool),
        submit: impl FnOnce(Recorder, &Image) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        let mut shown = Vec::new();
        let mut corners = Vec::new();
        let mut off_screen = Vec::new();
        for view in views {
            if view.texture.is_some() {
                off_screen.push(view);
                continue;
            }
            let Some((corner, size)) = in_pixels(view.settings.area, size) else { continue };
            view.settings.size = size;
            shown.push(view);
            corners.push(corner);
        }
        // They have no corner.
        shown.extend(off_screen);
        renderer.frame(world, &mut shown, streams)?;

        let mut recorder = Recorder::new(&renderer.gpu().device)?;
        // The image is put back only once the frame is submitted, so after a failure everything is created again.
        let kept = self.image.take().filter(|image| image.size() == size && image.device() == recorder.device());
        #[cfg(feature = "egui")]
        if kept.is_none() {
            self.overlay.forget_uploads();
        }
        let image = kept.map_or_else(|| sunlit_post::display_image(&mut recorder, "the screen", size), Ok)?;
        recorder.pass("compose").clear_image(&image);
        for (view, corner) in shown.iter().zip(corners) {
            recorder.barrier().copy_image(&view.targets_on(renderer.gpu())?.display.image, &image, corner);
        }
        #[cfg(feature = "egui")]
        self.overlay.paint(&mut recorder, &mut renderer.pipelines, &image)?;
        let submitted = submit(recorder, &image)?;
        self.image = Some(image);
        Ok(submitted)
    }

    /// Writes what it last showed.
    #[cfg(feature = "window")]
    pub fn save(&self, path: &std::path::Path) -> Result<(), Error> {
        let image = self.image.as_ref().ok_or_else(|| Error::InvalidView("no frame has been drawn".into()))?;
        let mut recorder = Recorder::new(image.device())?;
        let pixels = recorder.pass("read back").read_image(image, 0)?;
        recorder.submit()?.wait()?;
        crate::picture_files::save_srgb(path, image.size(), &pixels.read()?)
    }
}

/// The corner and size of an area in pixels, or `None` if it covers none. Adjacent areas leave no gap.
fn in_pixels([left, top, width, height]: [f32; 4], screen: [u32; 2]) -> Option<([u32; 2], [u32; 2])> {
    let place =
        |x: f32, y: f32| (Vec2::new(x, y) * UVec2::from(screen).as_vec2()).round().as_uvec2().min(screen.into());
    let corner = place(left, top);
    let end = place(left + width, top + height);
    end.cmpgt(corner).all().then(|| (corner.into(), (end - corner).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_tile_an_odd_screen_and_are_cut_to_it() {
        let place = |area| in_pixels(area, [801, 599]);
        assert_eq!(place([0.0, 0.0, 0.5, 1.0]), Some(([0, 0], [401, 599])));
        assert_eq!(place([0.5, -1.0, 7.0, 2.0]), Some(([401, 0], [400, 599])));
        assert_eq!([place([1.0, 0.0, 1.0, 1.0]), place([0.0, 0.0, f32::NAN, 1.0])], [None, None]);
    }
}

//! Hands a view's images to the game: as bytes, or in its own Vulkan images.

use std::sync::Arc;

use ash::vk;
use bevy_ecs::world::World;
use sunlit_pipelines::Program;
use sunlit_shaders::layout::{self, ExportJob};
use sunlit_vulkan_core::{Buffer, ForeignRegion, Memory, Recorder};

use crate::{Error, Pending, Renderer, View, camera};

const EXPORT: Program = Program::per_pixel("post/export.comp");

/// One of a view's images, and how its pixels are stored. Rows run from the top, with no padding.
///
/// ```no_run
/// # use sunlit::{PixelFormat, prelude::*};
/// # let (mut world, mut view) = (World::new(), View::new([640, 360]));
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// renderer.draw(&mut world, &mut view)?;
/// let bytes = renderer.read_pixels(&view, PixelFormat::Bgra8)?.wait()?;
/// assert_eq!(bytes.len(), 640 * 360 * PixelFormat::Bgra8.bytes_per_pixel());
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelFormat {
    /// The finished picture, sRGB-encoded, as in `R8G8B8A8_UNORM` or `R8G8B8A8_SRGB`.
    Rgba8,
    /// The same, as in `B8G8R8A8_UNORM` or `B8G8R8A8_SRGB`.
    Bgra8,
    /// Linear radiance before exposure, as in `R16G16B16A16_SFLOAT`.
    Radiance16,
    /// The depth that [`View::clip_from_world`] gives, behind any glass or blending, as in `D32_SFLOAT`.
    Depth32,
    /// The pixels that each surface has moved right and down since the view's last frame, as in `R16G16_SFLOAT`.
    Motion16,
}

impl PixelFormat {
    /// The size of a pixel.
    pub fn bytes_per_pixel(self) -> usize {
        if self == Self::Radiance16 { 8 } else { 4 }
    }

    fn needs_depth(self) -> bool {
        matches!(self, Self::Depth32 | Self::Motion16)
    }
}

/// One of the game's images, for [`Renderer::record`] to write to.
///
/// ```
/// # use sunlit::{PixelFormat, Target, ash::vk};
/// # let image = vk::Image::null();
/// let whole = Target::new(image, PixelFormat::Bgra8, vk::ImageLayout::PRESENT_SRC_KHR);
/// let inset = whole.at([20, 20], vk::ImageLayout::PRESENT_SRC_KHR);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    image: vk::Image,
    format: PixelFormat,
    corner: [u32; 2],
    layouts: [vk::ImageLayout; 2],
}

impl Target {
    /// Discards what `image` holds, writes from its top left, and leaves it in `final_layout`.
    pub fn new(image: vk::Image, format: PixelFormat, final_layout: vk::ImageLayout) -> Self {
        Self { image, format, corner: [0, 0], layouts: [vk::ImageLayout::UNDEFINED, final_layout] }
    }

    /// Writes from this `corner` instead, and keeps the rest of the image, which is in `initial_layout`.
    pub fn at(self, corner: [u32; 2], initial_layout: vk::ImageLayout) -> Self {
        Self { corner, layouts: [initial_layout, self.layouts[1]], ..self }
    }
}

/// A buffer that a view's frames are written to, for another renderer on the same queue to read.
#[doc(hidden)]
#[derive(Clone)]
pub struct SharedPixels(Arc<Buffer>);

impl SharedPixels {
    /// It has the usage `STORAGE_BUFFER`, and lives as long as any clone of `self`.
    pub fn raw(&self) -> vk::Buffer {
        self.0.raw()
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.size()
    }
}

impl Renderer {
    /// Writes the view's last frame in these formats, with the radiance times `exposure`. Later work on the queue sees it.
    ///
    /// The next call writes to the same buffers if they fit, after all earlier work on the queue.
    #[doc(hidden)]
    pub fn share_pixels(
        &mut self,
        view: &mut View,
        formats: &[PixelFormat],
        exposure: f32,
    ) -> Result<Vec<SharedPixels>, Error> {
        let mut recorder = Recorder::new(&self.gpu().device)?;
        let mut old = std::mem::take(&mut view.shared_pixels).into_iter();
        for &format in formats {
            let bytes = self.bytes_of(view, format)?;
            let pixels = match old.next().filter(|old| old.size() == bytes) {
                Some(pixels) => pixels,
                None => SharedPixels(Arc::new(Buffer::new(recorder.device(), "pixels", bytes, Memory::Gpu)?)),
            };
            self.write_pixels(&mut recorder, view, format, exposure, &pixels.0)?;
            view.shared_pixels.push(pixels);
        }
        recorder.barrier();
        if let Some(last) = view.sharing.replace(recorder.submit()?)
            && last.is_finished()?
        {
            view.sharing_times = last.wait()?;
        }
        Ok(view.shared_pixels.clone())
    }

    /// Starts to read the view's last frame back, and returns at once. Further frames can be drawn meanwhile.
    ///
    /// Depth and motion need [`Settings::depth`](crate::Settings::depth).
    pub fn read_pixels(&mut self, view: &View, format: PixelFormat) -> Result<Pending<Vec<u8>>, Error> {
        let mut recorder = Recorder::new(&self.gpu().device)?;
        let pixels = self.export(&mut recorder, view, format, Memory::Readback)?;
        Ok(Pending::new(recorder.submit()?, pixels, Buffer::read))
    }

    /// Submits a frame as [`draw`](Self::draw) does, and records its copy to `targets` into `commands`.
    ///
    /// Those commands wait for all that came before them on the queue, and all that follows waits for them.
    ///
    /// # Safety
    ///
    /// - The renderer's device came from [`Gpu::from_vulkan`](crate::Gpu::from_vulkan).
    /// - `commands` is recording, outside any render pass. If it is submitted, that is once, to the queue that Sunlit
    ///   has, and before the next `record` of this view. The view is not dropped while it is pending.
    /// - Each image has the format that its [`PixelFormat`] names, one sample and the usage `TRANSFER_DST`, belongs to
    ///   that queue's family, and has room for the view at the target's corner.
    pub unsafe fn record(
        &mut self,
        world: &mut World,
        view: &mut View,
        commands: vk::CommandBuffer,
        targets: &[Target],
    ) -> Result<(), Error> {
        let depth = view.settings.depth;
        view.settings.depth |= targets.iter().any(|target| target.format.needs_depth());
        let drawn = self.draw(world, view);
        view.settings.depth = depth;
        drawn?;

        let mut recorder = Recorder::new(&self.gpu().device)?;
        let export = |target: &Target| self.export(&mut recorder, view, target.format, Memory::Gpu);
        let exports: Vec<Buffer> = targets.iter().map(export).collect::<Result<_, _>>()?;
        recorder.submit()?;
        // The last frame's buffers are freed once this submission has finished, which is after the game has copied
        // them.
        view.exports = exports;
        for (&Target { image, format, corner, layouts }, pixels) in targets.iter().zip(&view.exports) {
            let aspect =
                if format == PixelFormat::Depth32 { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
            let region = ForeignRegion { image, aspect, layouts, corner, size: view.settings.size };
            // SAFETY: the caller's promises, and the buffer holds the whole view in this format.
            unsafe { self.gpu().device.copy_to_foreign(commands, pixels, region) };
        }
        Ok(())
    }

    fn export(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        format: PixelFormat,
        memory: Memory,
    ) -> Result<Buffer, Error> {
        let pixels = Buffer::new(recorder.device(), "pixels", self.bytes_of(view, format)?, memory)?;
        self.write_pixels(recorder, view, format, 1.0, &pixels)?;
        Ok(pixels)
    }

    fn bytes_of(&self, view: &View, format: PixelFormat) -> Result<usize, Error> {
        let [width, height] = view.targets_on(self.gpu())?.technique.film().size();
        Ok(width as usize * height as usize * format.bytes_per_pixel())
    }

    /// `scale` multiplies radiance.
    fn write_pixels(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        format: PixelFormat,
        scale: f32,
        pixels: &Buffer,
    ) -> Result<(), Error> {
        let targets = view.targets_on(self.gpu())?;
        let no_depth = || Error::InvalidView("the view's last frame was drawn without `Settings::depth`".into());
        let (kind, source) = match format {
            PixelFormat::Rgba8 => (layout::EXPORT_RGBA, &targets.display.image),
            PixelFormat::Bgra8 => (layout::EXPORT_BGRA, &targets.display.image),
            PixelFormat::Radiance16 => (layout::EXPORT_RADIANCE, &targets.technique.film().radiance),
            PixelFormat::Depth32 => (layout::EXPORT_DEPTH, &targets.depth.as_ref().ok_or_else(no_depth)?.image),
            PixelFormat::Motion16 => (layout::EXPORT_MOTION, &targets.depth.as_ref().ok_or_else(no_depth)?.image),
        };
        let depth_range = camera::depth_range(&targets.camera);
        let is_orthographic = targets.camera.is_orthographic;
        let job = ExportJob {
            words: pixels.address(),
            kind,
            source: source.storage_index(),
            depth_range,
            is_orthographic,
            unlit: targets.technique.film().unlit_index(),
            alpha: targets.technique.film().alpha_index(),
            scale,
        };
        Ok(self.pipelines.launch(recorder.pass("export"), EXPORT, &job, source.size())?)
    }
}

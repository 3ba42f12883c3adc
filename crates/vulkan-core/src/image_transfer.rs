//! Commands that fill, copy and read images.

use ash::vk;

use crate::layout_transition::whole;
use crate::{Buffer, Image, Memory, Recorder, Result};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// One end of a blit.
#[derive(Clone, Copy)]
pub(crate) struct BlitRegion {
    pub image: vk::Image,
    pub level: u32,
    pub extent: vk::Extent3D,
}

impl BlitRegion {
    pub fn of(image: &Image, level: u32) -> Self {
        Self { image: image.raw, level, extent: image.level_extent(level) }
    }

    fn corners(self) -> [vk::Offset3D; 2] {
        let vk::Extent3D { width, height, depth } = self.extent;
        [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: depth as i32 }]
    }
}

impl Recorder {
    /// Copies tightly packed texels, or compressed blocks, into a level. They must cover it exactly.
    pub fn write_image(&mut self, image: &Image, level: u32, texels: &[u8]) -> Result<()> {
        let region = level_region(image, level);
        assert_eq!(texels.len(), image.block.bytes_in(region.image_extent), "the texels do not cover the level");
        let (source, offset) = self.stage(texels)?;
        let regions = [region.buffer_offset(offset)];
        // SAFETY: the texels cover the level.
        unsafe { self.raw().cmd_copy_buffer_to_image(self.commands(), source, image.raw, GENERAL, &regions) };
        Ok(())
    }

    /// Copies a level into a buffer that can be read once this recording has finished.
    pub fn read_image(&mut self, image: &Image, level: u32) -> Result<Buffer> {
        let region = level_region(image, level);
        let bytes = image.block.bytes_in(region.image_extent);
        let buffer = Buffer::new(self.device(), "image read-back", bytes, Memory::Readback)?;
        // SAFETY: the buffer holds the whole level.
        unsafe { self.raw().cmd_copy_image_to_buffer(self.commands(), image.raw, GENERAL, buffer.raw(), &[region]) };
        Ok(buffer)
    }

    /// Fills the mip chains of 8-bit or 16-bit `images` from their level 0, with one barrier for each level.
    pub fn build_mips(&mut self, images: &[&Image]) {
        assert!(images.iter().all(|image| image.block.side == 1), "a compressed image brings its own mips");
        for level in 1..images.iter().map(|image| image.levels()).max().unwrap_or(0) {
            self.barrier();
            for image in images.iter().filter(|image| level < image.levels()) {
                self.blit(BlitRegion::of(image, level - 1), BlitRegion::of(image, level));
            }
        }
    }

    /// Copies all of `from` to this corner of `to`, whose texels have the same size. Their bits stay as they are.
    pub fn copy_image(&mut self, from: &Image, to: &Image, corner: [u32; 2]) {
        assert!(from.block.side == 1 && from.block == to.block);
        assert!((0..2).all(|axis| corner[axis] + from.size()[axis] <= to.size()[axis]));
        let target = copy_region(corner, from.size());
        let region = vk::ImageCopy::default()
            .src_subresource(color_level(0))
            .dst_subresource(color_level(0))
            .dst_offset(target.image_offset)
            .extent(target.image_extent);
        // SAFETY: the rectangle is inside both images.
        unsafe { self.raw().cmd_copy_image(self.commands(), from.raw, GENERAL, to.raw, GENERAL, &[region]) };
    }

    /// Fills a colour image with opaque black.
    pub fn clear_image(&mut self, image: &Image) -> &mut Self {
        self.fill_image(image, [0.0, 0.0, 0.0, 1.0])
    }

    /// Fills a colour image with one colour.
    pub fn fill_image(&mut self, image: &Image, color: [f32; 4]) -> &mut Self {
        let color = vk::ClearColorValue { float32: color };
        let ranges = [whole(vk::ImageAspectFlags::COLOR)];
        // SAFETY: every colour image is a transfer destination.
        unsafe { self.raw().cmd_clear_color_image(self.commands(), image.raw, GENERAL, &color, &ranges) };
        self
    }

    pub(crate) fn blit(&mut self, from: BlitRegion, to: BlitRegion) {
        let regions = [vk::ImageBlit::default()
            .src_subresource(color_level(from.level))
            .src_offsets(from.corners())
            .dst_subresource(color_level(to.level))
            .dst_offsets(to.corners())];
        let filter = vk::Filter::LINEAR;
        // SAFETY: Vulkan guarantees filtered blits for the formats that come here.
        unsafe { self.raw().cmd_blit_image(self.commands(), from.image, GENERAL, to.image, GENERAL, &regions, filter) };
    }
}

fn color_level(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(1)
}

fn level_region(image: &Image, level: u32) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default().image_subresource(color_level(level)).image_extent(image.level_extent(level))
}

/// A rectangle of level 0.
pub(crate) fn copy_region([x, y]: [u32; 2], [width, height]: [u32; 2]) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(color_level(0))
        .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .image_extent(vk::Extent3D { width, height, depth: 1 })
}

use sunlit_pipelines::{Encoder, Program};
use sunlit_shaders::layout::BloomJob;
use sunlit_vulkan_core::{Format, Image, Recorder, Result};

const BLOOM: Program = Program::per_pixel("post/bloom.comp");
/// The pyramid ends at about this many rows, so that glare covers the same part of a picture of any size.
const MIN_ROWS: u32 = 12;

/// The glare around bright things.
pub(crate) struct Bloom {
    /// Each half the size of the one before. Sizes round up, which those of a mip chain do not.
    levels: Vec<Image>,
}

impl Bloom {
    pub fn new(recorder: &mut Recorder, mut size: [u32; 2]) -> Result<Self> {
        let mut levels = Vec::new();
        while levels.is_empty() || size[1] >= 2 * MIN_ROWS {
            size = size.map(|side| side.div_ceil(2));
            levels.push(Image::storage(recorder, "bloom", size, Format::R32G32B32A32_SFLOAT)?);
        }
        Ok(Self { levels })
    }

    /// Returns the mean of ever wider blurs of `source`, at half its size.
    pub fn blur(&self, encoder: &mut Encoder<'_>, source: &Image) -> Result<&Image> {
        encoder.pass("bloom");
        let mut previous = source;
        for level in &self.levels {
            resample(encoder, previous, level, 0.0)?;
            previous = level;
        }
        for (coarser_levels, level) in (1u8..).zip(self.levels.iter().rev().skip(1)) {
            resample(encoder, previous, level, f32::from(coarser_levels) / f32::from(coarser_levels + 1))?;
            previous = level;
        }
        Ok(&self.levels[0])
    }
}

fn resample(encoder: &mut Encoder<'_>, from: &Image, to: &Image, coarse_weight: f32) -> Result<()> {
    let job = BloomJob { source: from.storage_index(), target: to.storage_index(), coarse_weight };
    encoder.barrier().launch(BLOOM, &job, to.size())
}

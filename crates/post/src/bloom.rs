use sunlit_pipelines::Pipelines;
use sunlit_shaders::PostShader;
use sunlit_shaders::layout::BloomJob;
use sunlit_vulkan_core::{Image, Recorder, Result};

use crate::pass::{FLOATS, launch, storage_image};

/// The pyramid ends at about this many rows, so that glare covers the same share of a picture of any size.
const MIN_ROWS: u32 = 12;

/// The glare around bright things.
pub(crate) struct Bloom {
    /// Each half the size of the one before.
    levels: Vec<Image>,
}

impl Bloom {
    pub fn new(recorder: &mut Recorder, mut size: [u32; 2]) -> Result<Self> {
        let mut levels = Vec::new();
        while levels.is_empty() || size[1] >= 2 * MIN_ROWS {
            size = size.map(|side| side.div_ceil(2));
            levels.push(storage_image(recorder, "bloom", size, FLOATS)?);
        }
        Ok(Self { levels })
    }

    /// Returns the mean of ever wider blurs of `source`, at half its size.
    pub fn blur(&self, recorder: &mut Recorder, pipelines: &mut Pipelines, source: &Image) -> Result<&Image> {
        recorder.pass("bloom");
        let down = [source].into_iter().chain(&self.levels).zip(&self.levels).map(|(from, to)| (from, to, 0.0));
        let pairs_upwards = self.levels.windows(2).rev().zip(1u8..);
        let up = pairs_upwards.map(|(pair, summed)| (&pair[1], &pair[0], f32::from(summed) / f32::from(summed + 1)));
        for (from, to, coarse_weight) in down.chain(up) {
            let job = BloomJob { source: from.index(), target: to.index(), coarse_weight };
            launch(recorder.barrier(), pipelines, PostShader::Bloom, &job, to.size())?;
        }
        Ok(&self.levels[0])
    }
}

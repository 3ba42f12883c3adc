use glam::{DVec2, Vec2};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{Launch, NONE};
use sunlit_vulkan_core::{Format, Image, Recorder, Result};

const FORMAT: Format = Format::R32G32B32A32_SFLOAT;

/// What a mode draws into, and post-processing reads.
pub struct Film {
    /// Scene-linear radiance: the running mean of the samples, or in `realtime` the last frame.
    pub radiance: Image,
    /// The colour of unlit surfaces, if the scene has any. It adds to the radiance, but after exposure.
    pub unlit: Option<Image>,
    /// How much of each pixel of a transparent view is covered. It is 0 where the radiance is, so TAA treats both alike.
    pub alpha: Option<Image>,
}

impl Film {
    /// With undefined content, which the first sample overwrites.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self { radiance: Image::storage(recorder, "radiance", size, FORMAT)?, unlit: None, alpha: None })
    }

    /// Makes or drops the images that a kernel with these features needs beside the radiance.
    pub fn prepare(&mut self, recorder: &mut Recorder, features: Features) -> Result<()> {
        let optional =
            [(&mut self.unlit, Features::UNLIT, "unlit colour"), (&mut self.alpha, Features::TRANSPARENT, "alpha")];
        for (image, feature, name) in optional {
            if !features.has(feature) {
                *image = None;
            } else if image.is_none() {
                let new = Image::storage(recorder, name, self.radiance.size(), FORMAT)?;
                recorder.clear_image(image.insert(new));
            }
        }
        Ok(())
    }

    /// Those that it has been prepared for.
    pub fn features(&self) -> Features {
        Features::UNLIT.when(self.unlit.is_some()) | Features::TRANSPARENT.when(self.alpha.is_some())
    }

    /// The radiance, the unlit colour and the alpha.
    pub fn images(&self) -> [Option<&Image>; 3] {
        [Some(&self.radiance), self.unlit.as_ref(), self.alpha.as_ref()]
    }

    /// The storage index of the alpha, or `NONE`.
    pub fn alpha_index(&self) -> u32 {
        self.alpha.as_ref().map_or(NONE, Image::storage_index)
    }

    /// The storage index of the unlit colour, or `NONE`.
    pub fn unlit_index(&self) -> u32 {
        self.unlit.as_ref().map_or(NONE, Image::storage_index)
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.radiance.size()
    }

    /// The parameters with which a kernel adds this sample to the running mean.
    pub fn launch(&self, sample_index: u32) -> Launch {
        Launch {
            jitter: jitter(sample_index),
            target: self.radiance.storage_index(),
            unlit_target: self.unlit_index(),
            alpha_target: self.alpha_index(),
            sample_index,
            ..Launch::default()
        }
    }
}

/// Where in the pixel every mode but `path` samples: the centre first, then Roberts's R2 sequence.
pub fn jitter(sample_index: u32) -> Vec2 {
    const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    // Stepping to either side in turn keeps the mean at the centre.
    let steps = f64::from(sample_index.div_ceil(2)) * if sample_index.is_multiple_of(2) { -1.0 } else { 1.0 };
    (0.5 + steps * STEP).fract_gl().as_vec2().min(Vec2::splat(1.0 - f32::EPSILON))
}

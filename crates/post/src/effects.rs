use std::collections::HashSet;

use glam::Vec4;
use sunlit_pipelines::{DISPLAY_FORMAT, Pipelines, Program};
use sunlit_shaders::layout::EffectJob;
use sunlit_shaders::{Features, Module};
use sunlit_vulkan_core::{Image, ImageDesc, ImageRole, Recorder, Result};

use crate::pass::WORKGROUP;

/// Hands a view's tone-mapped picture to a GLSL function.
///
/// ```
/// # use sunlit::{PostEffect, prelude::*};
/// let mut view = View::realtime();
/// view.post_effects = vec![PostEffect::new("underwater", [Vec4::ZERO; 4]), PostEffect::vignette(0.5)];
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PostEffect {
    /// The name of the shader's file without `.glsl`. `vignette` is built in.
    pub shader: String,
    /// The shader reads these as `at.params`.
    pub params: [Vec4; 4],
}

impl PostEffect {
    /// Runs the shader of this name.
    pub fn new(shader: impl Into<String>, params: [Vec4; 4]) -> Self {
        Self { shader: shader.into(), params }
    }

    /// Darkens the corners by this share.
    pub fn vignette(strength: f32) -> Self {
        Self::new("vignette", [Vec4::W * strength, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO])
    }
}

/// Runs the effects of one view.
#[derive(Default)]
pub struct EffectChain {
    /// An effect reads one image and writes the other.
    spare: Option<Image>,
    missing: HashSet<String>,
}

impl EffectChain {
    /// Whether any of `effects` reads depth.
    pub fn needs_depth(effects: &[PostEffect], pipelines: &Pipelines) -> bool {
        let mut readers = pipelines.shaders().effects.iter().filter(|shader| shader.reads_depth);
        readers.any(|shader| effects.iter().any(|effect| effect.shader == shader.name))
    }

    /// Replaces `picture` with what `effects` make of it. `inputs` has the radiance, the depth and the time.
    pub fn apply(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        effects: &[PostEffect],
        inputs: EffectJob,
        picture: &mut Image,
    ) -> Result<()> {
        for PostEffect { shader, params } in effects {
            let Some(index) = pipelines.shaders().effects.iter().position(|loaded| loaded.name == *shader) else {
                if self.missing.insert(shader.clone()) {
                    tracing::warn!("the post effect {shader:?} is not loaded, and is left out");
                }
                continue;
            };
            let pipeline = pipelines.get(Program::Compute(Module::Effect(index), WORKGROUP), Features::NONE)?;
            let desc =
                ImageDesc { name: "effect", size: picture.size(), format: DISPLAY_FORMAT, role: ImageRole::Canvas };
            let target = self.spare.take().map_or_else(|| Image::new(recorder, desc), Ok)?;
            let job =
                EffectJob { params: params.map(Into::into), source: picture.index(), target: target.index(), ..inputs };
            recorder.pass("effect").launch(&pipeline, &job, desc.size);
            self.spare = Some(std::mem::replace(picture, target));
        }
        Ok(())
    }
}

use std::collections::HashSet;

use glam::Vec4;
use sunlit_pipelines::{Encoder, Film, Pipelines, Program};
use sunlit_shaders::Module;
use sunlit_shaders::layout::{Clock, EffectJob};
use sunlit_vulkan_core::{Image, Result};

use crate::{DepthBuffer, display_image};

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

    /// Darkens the corners by this fraction.
    pub fn vignette(strength: f32) -> Self {
        Self::new("vignette", [Vec4::W * strength, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO])
    }
}

/// What an effect can read beside the picture.
#[derive(Clone, Copy)]
pub struct EffectInputs<'a> {
    /// The radiance.
    pub film: &'a Film,
    /// Present if [`EffectChain::reads`] says that it is read.
    pub depth: Option<&'a DepthBuffer>,
    /// In seconds.
    pub time: Clock,
}

/// Runs the effects of one view.
#[derive(Default)]
pub struct EffectChain {
    /// An effect reads one image and writes the other.
    spare: Option<Image>,
    missing: HashSet<String>,
}

impl EffectChain {
    /// Whether any of `effects` reads depth, and whether any reads normals or entities.
    pub fn reads(effects: &[PostEffect], pipelines: &Pipelines) -> (bool, bool) {
        let used = || {
            pipelines
                .shaders()
                .effects
                .iter()
                .filter(|shader| effects.iter().any(|effect| effect.shader == shader.name))
        };
        (used().any(|shader| shader.reads_depth), used().any(|shader| shader.reads_surfaces))
    }

    /// Replaces `picture` with what `effects` make of it.
    pub fn apply(
        &mut self,
        encoder: &mut Encoder<'_>,
        effects: &[PostEffect],
        inputs: EffectInputs<'_>,
        picture: &mut Image,
    ) -> Result<()> {
        for PostEffect { shader, params } in effects {
            let Some(index) = encoder.pipelines.shaders().effects.iter().position(|loaded| loaded.name == *shader)
            else {
                if self.missing.insert(shader.clone()) {
                    tracing::warn!("the post effect {shader:?} is not loaded, and is left out");
                }
                continue;
            };
            let target = match self.spare.take() {
                Some(spare) => spare,
                None => display_image(&mut encoder.recorder, "effect", picture.size())?,
            };
            let radiance = inputs.film.radiance.storage_index();
            let job = EffectJob {
                params: params.map(Into::into),
                source: picture.storage_index(),
                target: target.storage_index(),
                radiance,
                depth: inputs.depth.map_or(radiance, |depth| depth.image.storage_index()),
                time: inputs.time,
                unlit: inputs.film.unlit_index(),
                surfaces: inputs.depth.and_then(|depth| depth.surfaces.as_ref()).map_or(radiance, Image::storage_index),
            };
            let program = Program::Launched { module: Module::effect(index), workgroup: Program::PIXEL_WORKGROUP };
            encoder.pass("effect").launch(program, &job, picture.size())?;
            self.spare = Some(std::mem::replace(picture, target));
        }
        Ok(())
    }
}

//! One view's frame, as the list of its techniques. The GPU scene has been updated before.

use std::ops::Range;

use sunlit_lighting::{AirFrame, AirLight, AmbientGrid};
use sunlit_pipelines::{Dispatch, Encoder, Pipelines};
use sunlit_post::{DepthBuffer, EffectInputs};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{Clock, DebugLine};
use sunlit_vulkan_core::{Device, Recorder, Result};

use crate::frame_plan::FramePlan;
use crate::gpu_scene::GpuScene;
use crate::technique::{self, Technique};
use crate::view_setup::ViewSetup;
use crate::{Handle, Mode, View, camera, view_textures};

/// What all the views of a frame draw with.
pub(crate) struct Frame<'a> {
    pub pipelines: &'a mut Pipelines,
    pub scene: &'a mut GpuScene,
    pub lines: &'a [DebugLine],
    /// Whether a clock paces the frames.
    pub is_live: bool,
}

impl Frame<'_> {
    /// A live view whose fog has been turned on or off keeps its kernel until the other one has been compiled.
    pub fn without_waiting(&mut self, device: &Device, view: &View, setup: ViewSetup) -> Result<ViewSetup> {
        let Some(last) = view.key.as_ref().filter(|_| self.is_live) else { return Ok(setup) };
        let (had_fog, features) = (last.kernel.features.has(Features::FOG), self.scene.features());
        let as_before = ViewSetup { has_fog_kernel: had_fog, ..setup };
        let can_wait =
            had_fog != setup.has_fog_kernel && technique::kernel(device, &as_before, features) == last.kernel;
        let is_coming = can_wait && !self.pipelines.prepare(&technique::pipelines(device, &setup, features))?;
        Ok(if is_coming { as_before } else { setup })
    }

    pub fn draw(&mut self, mut recorder: Recorder, view: &mut View, setup: &ViewSetup) -> Result<()> {
        let (scene, settings) = (&mut *self.scene, &setup.settings);
        self.pipelines.build(&technique::pipelines(recorder.device(), setup, scene.features()))?;
        scene.prepare_view(
            &mut recorder,
            self.pipelines,
            camera::axes(&setup.camera),
            settings.needs_ambient_light(),
        )?;
        let (plan, mut targets) = FramePlan::new(&mut recorder, view, scene, setup, self.is_live)?;
        let FramePlan { kernel, samples, .. } = plan.clone();
        self.pipelines.mark_used(kernel);
        let mut frame_encoder = Encoder::new(recorder, self.pipelines, &mut view.pacer, plan.constants);
        let encoder = &mut frame_encoder;

        // Radiance.
        let mut air_paths = Vec::new();
        if !samples.is_empty() {
            targets.camera_media.find(encoder, setup.tracer, kernel.features)?;
            air_paths = light_air(encoder, &mut targets.air, scene, &plan, setup, self.is_live)?;
        }
        match &mut targets.technique {
            Technique::Path(path) if settings.aov.is_exact() => {
                path.film.prepare(&mut encoder.recorder, Features::NONE)?;
                let entities = scene.entity_table(&mut encoder.recorder)?;
                DepthBuffer::trace_aov(encoder, kernel, plan.previous_camera, entities, &path.film.radiance)?;
            }
            Technique::Path(path) => path.draw(encoder, kernel, samples)?,
            Technique::Realtime(realtime) => {
                let cache = &mut scene.light_cache;
                // Outside a running game, a picture depends on nothing that was drawn before its view was reset.
                if plan.is_first && !self.is_live {
                    cache.clear(&mut encoder.recorder);
                } else if plan.is_first || plan.has_new_light {
                    cache.note_change();
                }
                realtime.draw(encoder, cache, plan.realtime, samples, air_paths)?;
            }
            Technique::Reflect(reflect) => {
                let draw = |encoder: &mut Encoder<'_>, samples| reflect.draw(encoder, kernel, samples);
                with_ambient_light(encoder, &mut targets.ambient, &plan, setup, self.is_live, draw)?;
            }
            Technique::Raster(rasterizer) => {
                let instance_count = scene.slot_count();
                let draws = scene.draw_list(&mut encoder.recorder)?;
                let draw = |encoder: &mut Encoder<'_>, samples| {
                    rasterizer.draw(encoder, kernel, samples, draws, instance_count)
                };
                with_ambient_light(encoder, &mut targets.ambient, &plan, setup, self.is_live, draw)?;
            }
        }
        encoder.end_sampling();

        // Exposure, bloom, tone mapping and grading.
        let film = targets.technique.film();
        let denoised = film.images().into_iter().zip(std::mem::take(&mut view.denoised));
        for (image, texels) in denoised.filter_map(|(image, texels)| image.zip(texels)) {
            encoder.pass("denoised").recorder.write_image(image, 0, bytemuck::cast_slice(&texels))?;
        }
        targets.display.show(
            encoder,
            film,
            plan.display_mode,
            plan.metering,
            view.color_grade.as_ref().map(Handle::get),
        )?;

        // Depth and motion, if anything reads them.
        let old_depth = targets.depth.take();
        if setup.needs_depth {
            let mut depth = old_depth.map_or_else(|| DepthBuffer::new(&mut encoder.recorder, settings.size), Ok)?;
            encoder.set_constants(plan.constants);
            let entities = setup.needs_surfaces.then(|| scene.entity_table(&mut encoder.recorder)).transpose()?;
            depth.trace(encoder, setup.tracer, kernel.features, plan.previous_camera, entities)?;
            targets.depth = Some(depth);
        }

        // What is drawn over the tone-mapped picture.
        let picture = &mut targets.display.image;
        let inputs = EffectInputs { film, depth: targets.depth.as_ref(), time: Clock::at(setup.time) };
        targets.effects.apply(encoder, &view.post_effects, inputs, picture)?;
        if let Some(depth) = &targets.depth {
            sunlit_post::draw_outlines(encoder, setup.outline_pixels, depth, picture)?;
            sunlit_post::draw_lines(encoder, self.lines, depth, picture)?;
        }
        #[cfg(feature = "egui")]
        view.overlay.paint(&mut encoder.recorder, encoder.pipelines, picture)?;
        if let Some(texture) = &view.texture {
            let is_new = plan.samples.start == 0;
            #[cfg(feature = "egui")]
            let is_new = is_new | view.overlay.take_change();
            scene.draw_into(&mut encoder.recorder, texture, picture, is_new);
        }

        frame_encoder.submit()?;
        view.targets = Some(targets);
        view_textures::warn_if_it_sees_itself(view, scene, &setup.camera);
        Ok(())
    }
}

/// Lights fog and smoke, unless the mode's own paths do that. Returns what `realtime` is to trace alongside its own.
fn light_air(
    encoder: &mut Encoder<'_>,
    air: &mut AirLight,
    scene: &GpuScene,
    plan: &FramePlan,
    ViewSetup { settings, tracer, .. }: &ViewSetup,
    is_live: bool,
) -> Result<Vec<Dispatch>> {
    if settings.drawn_mode() == Mode::Path {
        return Ok(Vec::new());
    }
    // Only a running game lets old light fade, and `realtime`, whose frames always follow each other.
    if plan.is_first || (plan.has_new_light && !is_live && settings.mode != Mode::Realtime) {
        air.clear();
    }
    let frame = AirFrame {
        tracer: *tracer,
        features: plan.kernel.features,
        size: settings.size,
        fog: scene.fog_extents(),
        may_defer: settings.drawn_mode() == Mode::Realtime,
        samples: plan.samples.len() as u32,
        has_changed: plan.samples.start == 0,
    };
    air.update(encoder, frame)
}

/// Has `draw` add the plan's samples, with the ambient light refined between the first ones.
fn with_ambient_light(
    encoder: &mut Encoder<'_>,
    ambient: &mut Option<AmbientGrid>,
    plan: &FramePlan,
    setup: &ViewSetup,
    is_live: bool,
    mut draw: impl FnMut(&mut Encoder<'_>, Range<u32>) -> Result<()>,
) -> Result<()> {
    let mut samples = plan.samples.clone();
    if !setup.settings.needs_ambient_light() {
        *ambient = None;
        return draw(encoder, samples);
    }
    let grid = ambient.take().map_or_else(|| AmbientGrid::new(encoder.recorder.device(), setup.settings.size), Ok)?;
    let grid = ambient.insert(grid);
    // Only a running game lets old light fade.
    if plan.is_first || (plan.has_new_light && !is_live) {
        grid.clear();
    } else if plan.has_new_light {
        grid.note_change();
    }
    encoder.set_constants(grid.join(*encoder.constants()));
    while samples.start < AmbientGrid::REFINED_SAMPLES
        && let Some(sample) = samples.next()
    {
        grid.refine(encoder, setup.tracer, plan.kernel.features)?;
        draw(encoder, sample..sample + 1)?;
    }
    draw(encoder, samples)
}

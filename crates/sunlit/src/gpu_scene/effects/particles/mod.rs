//! The emitters, and their particles. Those are state that the world does not hold, and start over with a new GPU scene.

mod births;
mod encode;
mod passes;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bevy_ecs::entity::Entity;
use births::{Births, Pool};
use encode::TextureMeans;
use glam::{Affine3A, Vec3};
pub(crate) use passes::pipelines;
use passes::{ParticleBuffers, Step};
use sunlit_lighting::PlacedLight;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::{self, MAX_PARTICLES, NONE, PAGE_PARTICLES, ParticleLamp, ParticlePage, ParticleScene};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Recorder, Result};

use super::placed::{Item, Placed};
use crate::gpu_scene::material_rows::{MaterialRows, TextureRow};
use crate::{Light, ParticleEmitter, Texture};

/// Glowing particles that get further than this many metres have a lamp for each quadrant, and not one for all.
const MAX_ONE_LAMP_REACH: f32 = 1.5;

/// The view that particles take their time from, and that their sprites are sized for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ParticleView {
    pub camera: layout::Camera,
    pub size: [u32; 2],
    pub time: f64,
    /// Whether it had the same time in its last frame, or is new and at 0.
    pub is_paused: bool,
}

struct EmitterTexture {
    row: TextureRow,
    means: TextureMeans,
    /// The content that the means are of.
    measured: Arc<Texture>,
}

impl EmitterTexture {
    fn new(row: TextureRow) -> Self {
        let measured = row.texture.get();
        Self { row, means: TextureMeans::of(&measured), measured }
    }
}

#[derive(Default)]
pub(in crate::gpu_scene) struct Particles {
    pub(super) placed: Placed<ParticleEmitter>,
    births: BTreeMap<Entity, Births>,
    /// The particles that `ParticleEmitter::burst` has asked for since the last step.
    requested: BTreeMap<Entity, u64>,
    textures: BTreeMap<Entity, EmitterTexture>,
    /// Gameplay rays meet the sprites of the last step, whose emitters may be gone.
    _stepped_textures: Vec<TextureRow>,
    features: Features,
    has_changed: bool,
    pool: Pool,
    has_overflowed: bool,
    last_view: Option<ParticleView>,
    step: Option<Step>,
    lamps: Vec<(PlacedLight, ParticleLamp)>,
    buffers: ParticleBuffers,
}

impl Particles {
    pub(super) fn replace(&mut self, entity: Entity, mut emitter: Option<ParticleEmitter>, transform: Affine3A) {
        match emitter.as_mut().map(ParticleEmitter::take_burst) {
            None => _ = self.requested.remove(&entity),
            Some(0) => {}
            Some(count) => *self.requested.entry(entity).or_default() += count,
        }
        self.placed.replace(entity, emitter, transform);
    }

    pub(super) fn request_textures(&mut self, rows: &mut MaterialRows<'_>) -> Result<()> {
        for edited in self.textures.values_mut().filter(|own| !Arc::ptr_eq(&own.measured, &own.row.texture.get())) {
            *edited = EmitterTexture::new(edited.row.clone());
            self.has_changed = true;
        }
        if !self.placed.take_change() {
            return Ok(());
        }
        self.has_changed = true;
        let mut old = std::mem::take(&mut self.textures);
        for Item { entity, component: emitter, .. } in self.placed.items() {
            self.features |= Features::PARTICLES | Features::LAMPS | Features::TEXTURES.when(emitter.texture.is_some());
            let Some(texture) = &emitter.texture else { continue };
            let own = match old.remove(entity).filter(|own| own.row.texture == *texture) {
                Some(own) => own,
                None => EmitterTexture::new(TextureRow::new(rows, texture)?),
            };
            self.textures.insert(*entity, own);
        }
        Ok(())
    }

    pub(super) fn features(&self) -> Features {
        self.features
    }

    /// Works out the step up to the `view`'s time. Returns whether the particles or their lamps then differ.
    pub fn plan(&mut self, mut view: ParticleView) -> bool {
        // A view whose time nobody advances, such as a minimap's, does not turn the clock back.
        if let Some(last) = self.last_view.filter(|_| view.is_paused) {
            view.time = view.time.max(last.time);
        }
        view.is_paused = false;
        let last = self.last_view.replace(view);
        let seconds = last.map_or(0.0, |last| view.time - last.time) as f32;
        let requested = std::mem::take(&mut self.requested);
        let has_changed = std::mem::take(&mut self.has_changed) || seconds != 0.0 || !requested.is_empty();
        if !has_changed && last == Some(view) {
            return false;
        }
        let mut old = std::mem::take(&mut self.births);
        // Time that runs backwards starts every emitter over.
        if seconds < 0.0 {
            std::mem::take(&mut old).into_values().for_each(|births| births.end(&mut self.pool));
        }

        let mut step = Step { seconds: seconds.clamp(0.0, f32::MAX), ..Step::default() };
        let mut fits = true;
        self.lamps.clear();
        self._stepped_textures = self.textures.values().map(|own| own.row.clone()).collect();
        self.placed.encode("particle emitter", |Item { entity, component: emitter, transform, .. }| {
            let mut row = encode::encode(emitter, transform)?;
            if let Some(texture) = self.textures.get(entity) {
                row = layout::ParticleEmitter { material: texture.row.row, ..texture.means.apply(row) };
            }
            let births = self.births.entry(*entity).or_insert(old.remove(entity).unwrap_or_default());
            let burst = requested.get(entity).copied().unwrap_or(0);
            fits &= births.step(emitter, burst, &mut row, step.seconds, &mut self.pool);

            let first_page = step.pages.len();
            step.pages.extend(births.pages().map(|page| ParticlePage { emitter: step.emitters.len() as u32, ..page }));
            let pages = &step.pages[first_page..];
            row.particle_count = pages.iter().map(|page| page.count).sum();
            if row.flags & layout::SPRITE_GLOWS != 0 && !pages.is_empty() {
                let own_pages = step.glowing_pages..step.glowing_pages + pages.len() as u32;
                step.glowing_pages = own_pages.end;
                self.lamps.extend(lamps_for(*entity, &row, births, own_pages));
            }
            step.emitters.extend((!pages.is_empty()).then_some(row));
            Ok(())
        });
        old.into_values().for_each(|births| births.end(&mut self.pool));
        if !fits && !std::mem::replace(&mut self.has_overflowed, true) {
            tracing::warn!("a world has room for {MAX_PARTICLES} particles, and those beyond are not emitted");
        }

        let has_any = !step.pages.is_empty() || self.constants().bvhs.iter().any(|bvh| bvh.sprite_count > 0);
        self.step = Some(Step { page_count: self.pool.page_count, ..step });
        has_changed && has_any
    }

    /// They must be the last of the scene's lamps.
    pub fn lamps(&self) -> impl Iterator<Item = PlacedLight> {
        self.lamps.iter().map(|(light, _)| *light)
    }

    /// Takes the planned step, in a `frame` whose TLAS is up to date. With `has_new_lamps`, the list of lamps is new.
    pub fn advance(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        kernels: (Tracer, Features),
        mut frame: layout::Frame,
        has_new_lamps: bool,
    ) -> Result<()> {
        if let Some((step, ParticleView { camera, size, time, .. })) = self.step.take().zip(self.last_view) {
            let time = layout::Clock::at(time);
            self.buffers.advance(recorder, pipelines, kernels, layout::Frame { camera, size, time, ..frame }, &step)?;
        }
        if self.lamps.is_empty() || !has_new_lamps {
            return Ok(());
        }
        frame.effects.particles = self.constants();
        let indices = frame.lights.lamp_count - self.lamps.len() as u32..;
        let lamps: Vec<ParticleLamp> =
            indices.zip(&self.lamps).map(|(lamp, (_, row))| ParticleLamp { lamp, ..*row }).collect();
        passes::place_lamps(recorder, pipelines, &frame, &lamps)
    }

    pub fn constants(&self) -> ParticleScene {
        self.buffers.constants
    }
}

/// The lamps for an emitter's glow. Their values here only steer light sampling, and the GPU puts in the real ones.
fn lamps_for(
    entity: Entity,
    emitter: &layout::ParticleEmitter,
    births: &Births,
    pages: Range<u32>,
) -> impl Iterator<Item = (PlacedLight, ParticleLamp)> + use<> {
    let origins = births.origins();
    let (center, radius) = (origins.center(), origins.radius() + emitter.reach);
    let quadrants: &[u32] = if emitter.reach > MAX_ONE_LAMP_REACH { &[0, 1, 2, 3] } else { &[NONE] };
    let candela =
        (encode::mean_intensity(emitter) * emitter.particle_count as f32 / quadrants.len() as f32).clamp(1e-12, 1e24);
    let (first_sprite, sprite_count) = (pages.start * PAGE_PARTICLES, pages.len() as u32 * PAGE_PARTICLES);
    quadrants.iter().map(move |&quadrant| {
        let id = entity.to_bits() ^ u64::from(quadrant).wrapping_add(1) << 60;
        let light = PlacedLight { spread: radius, ..PlacedLight::new(id, Light::point(candela), center, Vec3::NEG_Z) };
        (light, ParticleLamp { center, radius, first_sprite, sprite_count, quadrant, lamp: 0 })
    })
}

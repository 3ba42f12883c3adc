//! Depth of field and motion blur. They work on a copy, since the film is TAA's history.

use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::layout::{LensJob, RealtimeJob, SIGNAL_DIRECT};
use sunlit_vulkan_core::{Address, Result};

use crate::resizable::Resizable;

const TILES: Program = Program::per_pixel("realtime/lens_tiles.comp");
const HALVE: Program = Program::per_pixel("realtime/lens_halve.comp");
const DEPTH_OF_FIELD: Program = Program::per_pixel("realtime/depth_of_field.comp");
const MOTION_BLUR: Program = Program::per_pixel("realtime/motion_blur.comp");
pub(super) const PROGRAMS: [Program; 4] = [TILES, HALVE, DEPTH_OF_FIELD, MOTION_BLUR];
/// A blur reaches at most two tiles, which is about 3% of the picture's height.
const TILES_DOWN: u32 = 68;
const MIN_TILE_SIZE: u32 = 4;

pub(super) struct Lens {
    /// One for each blur, in turn.
    films: Vec<Film>,
    /// How many of them the last frame used.
    used: usize,
    tiles: Resizable,
}

impl Lens {
    pub const fn new() -> Self {
        Self { films: Vec::new(), used: 0, tiles: Resizable::new("lens tiles") }
    }

    /// `None` if the last frame was not blurred.
    pub fn film(&self) -> Option<&Film> {
        self.films[..self.used].last()
    }

    /// Blurs `film` by the camera's aperture, and by its motion during this `shutter`. `scratch` has a texel for each pixel.
    pub fn apply(
        &mut self,
        encoder: &mut Encoder<'_>,
        job: &RealtimeJob,
        scratch: Address,
        film: &Film,
        shutter: f32,
    ) -> Result<()> {
        let is_picture = job.debug_view == sunlit_shaders::layout::DEBUG_NONE;
        let has_aperture = encoder.constants().camera.aperture > 0.0;
        // A film is kept while the picture stands still, since it will move again.
        self.films.truncate(usize::from(has_aperture) + usize::from(shutter > 0.0));
        let wanted = [(DEPTH_OF_FIELD, has_aperture), (MOTION_BLUR, shutter > 0.0 && job.still_frames == 0)];
        let blurs: Vec<Program> = wanted.into_iter().filter(|blur| blur.1 && is_picture).map(|blur| blur.0).collect();
        self.used = blurs.len();
        if blurs.is_empty() {
            return Ok(());
        }
        while self.films.len() < blurs.len() {
            self.films.push(Film::new(&mut encoder.recorder, film.size())?);
        }
        for own in &mut self.films {
            own.prepare(&mut encoder.recorder, film.features())?;
        }

        let size = film.size();
        let tile_size = (size[1] / TILES_DOWN).max(MIN_TILE_SIZE);
        let tiles = size.map(|side| side.div_ceil(tile_size));
        let job = LensJob {
            motion: job.signals[SIGNAL_DIRECT as usize].motion,
            tiles: self
                .tiles
                .resize(encoder.recorder.device(), (tiles[0] * tiles[1]) as usize * size_of::<[f32; 4]>())?,
            halved: scratch,
            source: film.radiance.storage_index(),
            target: 0,
            tile_size,
            shutter,
        };
        encoder.pass("lens").launch(TILES, &job, tiles)?;
        let sources = std::iter::once(film).chain(&self.films);
        for ((blur, source), target) in blurs.into_iter().zip(sources).zip(&self.films) {
            for (source, target) in source.images().into_iter().flatten().zip(target.images().into_iter().flatten()) {
                let job = LensJob { source: source.storage_index(), target: target.storage_index(), ..job };
                if blur == DEPTH_OF_FIELD {
                    encoder.barrier().launch(HALVE, &job, size.map(|side| side.div_ceil(2)))?;
                }
                encoder.barrier().launch(blur, &job, size)?;
            }
        }
        Ok(())
    }
}

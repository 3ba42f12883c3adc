use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::layout::{DEBUG_NONE, RealtimeJob, TaaJob};
use sunlit_vulkan_core::{Address, Result};

use super::ROW_WORKGROUP;

const COPY_HISTORY: Program = Program::compute("realtime/taa_history.comp", ROW_WORKGROUP);
const RESOLVE: Program = Program::compute("realtime/taa.comp", ROW_WORKGROUP);
pub(super) const PROGRAMS: [Program; 2] = [COPY_HISTORY, RESOLVE];

/// Temporal anti-aliasing (TAA), which also upscales: blends the composed frame of the `job` into the `film`.
pub(super) fn resolve(
    encoder: &mut Encoder<'_>,
    job: &RealtimeJob,
    address: Address,
    scratch: Address,
    film: &Film,
) -> Result<()> {
    // In a still picture, each pixel reads only itself.
    let is_resampled = job.still_frames == 0 && job.max_taa_frames > 0.0 && job.debug_view == DEBUG_NONE;
    for (colors, image) in [job.emission, job.unlit, job.alpha].into_iter().zip(film.images()) {
        let Some(image) = image else { continue };
        let is_sparse = (is_resampled && colors != job.emission).into();
        let job = TaaJob { realtime: address, colors, history: scratch, film: image.storage_index(), is_sparse };
        if is_resampled {
            encoder.launch(COPY_HISTORY, &job, film.size())?;
            encoder.barrier();
        }
        encoder.launch(RESOLVE, &job, film.size())?;
        encoder.barrier();
    }
    Ok(())
}

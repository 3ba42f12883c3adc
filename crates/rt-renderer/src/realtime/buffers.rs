//! The memory of a view's signals. `realtime/signals.glsl` says what each array holds.

use sunlit_shaders::Features;
use sunlit_shaders::layout::{
    ANTI_LAG_BLOCK, ANTI_LAG_TILE, BounceRay, Grid, RealtimeJob, SIGNAL_COUNT, SIGNAL_DIFFUSE, SIGNAL_DIRECT,
    SIGNAL_GLOSS, SIGNAL_UNLIT, Signal, TileStats,
};
use sunlit_vulkan_core::{Address, Device, Result};

use crate::resizable::Resizable;

type Texel = [u32; 2];

/// Hands out the parts of a buffer in turn.
pub(super) struct Arena {
    start: Address,
    used: usize,
}

impl Arena {
    pub fn at(start: Address) -> Self {
        Self { start, used: 0 }
    }

    pub fn take<T>(&mut self, count: usize) -> Address {
        let address = self.start + self.used as Address;
        self.used += (count * size_of::<T>()).next_multiple_of(256);
        address
    }

    pub fn used(&self) -> usize {
        self.used
    }
}

/// What decides the sizes of the arrays.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The most pixels that a frame may trace. A smaller render scale uses the start of each array.
    pub max_pixels: [u32; 2],
    pub view_size: [u32; 2],
    pub coarse_shift: u32,
    pub features: Features,
}

impl Extent {
    /// Where the signal's texels lie among these `pixels`, in the frame of this index.
    pub fn grid(&self, signal: u32, pixels: [u32; 2], frame_index: u32) -> Grid {
        let shift = if signal == SIGNAL_DIRECT { 0 } else { self.coarse_shift };
        let has_signal = signal != SIGNAL_UNLIT || self.features.has(Features::UNLIT);
        let size = pixels.map(|side| if has_signal { side.div_ceil(1 << shift) } else { 0 });
        // In Bayer's order, so that each turn is far from the last.
        let bayer = |turn: u32| [(turn ^ turn >> 1) & 1, turn & 1];
        let (first, second) = (bayer(frame_index), bayer(frame_index >> 2));
        let phase = [0, 1].map(|axis| if shift == 2 { 2 * first[axis] + second[axis] } else { first[axis] });
        Grid { pixels, size, phase, shift, signal }
    }

    fn texels(&self, signal: u32) -> usize {
        area(self.grid(signal, self.max_pixels, 0).size)
    }

    /// Diffuse light has its gradients too.
    fn light_texels(&self, signal: u32) -> usize {
        self.texels(signal) * if signal == SIGNAL_DIFFUSE { 2 } else { 1 }
    }
}

/// A signal's surfaces.
struct Geometry {
    gbuffer: Resizable,
    previous_gbuffer: Resizable,
    motion: Resizable,
}

impl Geometry {
    const fn new() -> Self {
        Self {
            gbuffer: Resizable::new("G-buffer"),
            previous_gbuffer: Resizable::new("G-buffer"),
            motion: Resizable::new("motion"),
        }
    }

    /// Makes the G-buffer the previous one.
    fn advance(&mut self, device: &Device, texels: usize) -> Result<Signal> {
        std::mem::swap(&mut self.gbuffer, &mut self.previous_gbuffer);
        Ok(Signal {
            gbuffer: self.gbuffer.resize(device, texels * size_of::<Texel>())?,
            previous_gbuffer: self.previous_gbuffer.address(),
            motion: self.motion.resize(device, texels * size_of::<Texel>())?,
            ..Signal::default()
        })
    }
}

pub(super) struct Buffers {
    of_pixels: Geometry,
    of_gloss: Geometry,
    lights: [Resizable; SIGNAL_COUNT as usize],
    histories: [Resizable; SIGNAL_COUNT as usize],
    albedos: Resizable,
    emission: Resizable,
    unlit: Resizable,
    alpha: Resizable,
    /// It holds the bounce rays, then what the denoiser works in, and then TAA's copy of its history.
    scratch: Resizable,
}

impl Buffers {
    pub const fn new() -> Self {
        Self {
            of_pixels: Geometry::new(),
            of_gloss: Geometry::new(),
            lights: [const { Resizable::new("light") }; SIGNAL_COUNT as usize],
            histories: [const { Resizable::new("history") }; SIGNAL_COUNT as usize],
            albedos: Resizable::new("albedos"),
            emission: Resizable::new("emission"),
            unlit: Resizable::new("unlit colour"),
            alpha: Resizable::new("alpha"),
            scratch: Resizable::new("realtime's scratch"),
        }
    }

    /// Returns a job that names the arrays. Where a size has changed, the previous arrays are still those of the last frame.
    pub fn begin_frame(&mut self, device: &Device, extent: &Extent) -> Result<RealtimeJob> {
        let pixels = area(extent.max_pixels);
        let of_pixels = self.of_pixels.advance(device, pixels)?;
        let of_gloss = self.of_gloss.advance(device, extent.texels(SIGNAL_GLOSS))?;
        let pixel_bytes = pixels * size_of::<Texel>();
        let bytes_with = |feature: Features| if extent.features.has(feature) { pixel_bytes } else { 0 };
        let mut job = RealtimeJob {
            signals: [of_pixels, of_pixels, of_gloss, of_gloss],
            albedos: self.albedos.resize(device, pixel_bytes)?,
            emission: self.emission.resize(device, pixel_bytes)?,
            unlit: self.unlit.resize(device, bytes_with(Features::UNLIT))?,
            alpha: self.alpha.resize(device, bytes_with(Features::TRANSPARENT))?,
            ..RealtimeJob::default()
        };
        for (index, signal) in job.signals.iter_mut().enumerate() {
            let bytes = extent.light_texels(index as u32) * size_of::<Texel>();
            signal.light = self.lights[index].resize(device, bytes)?;
            signal.previous_history = self.histories[index].address();
            signal.history = self.histories[index].resize(device, bytes)?;
        }
        let bytes = lay_out_scratch(&mut job, 0, extent);
        lay_out_scratch(&mut job, self.scratch.resize(device, bytes)?, extent);
        Ok(job)
    }

    /// Room for a texel for each pixel of the view, once the signals have been composed.
    pub fn taa_scratch(&self) -> Address {
        self.scratch.address()
    }
}

/// Returns the bytes that it needs.
fn lay_out_scratch(job: &mut RealtimeJob, start: Address, extent: &Extent) -> usize {
    let mut tracing = Arena::at(start);
    let rays = extent.texels(SIGNAL_DIFFUSE) + extent.texels(SIGNAL_GLOSS);
    job.rays = tracing.take::<BounceRay>(rays);
    job.ray_media = tracing.take::<Texel>(if extent.features.has(Features::VOLUMES) { rays } else { 0 });
    let has_particles = extent.features.has(Features::PARTICLES);
    job.first_distances = tracing.take::<f32>(if has_particles { area(extent.max_pixels) } else { 0 });

    let mut denoising = Arena::at(start);
    for (index, signal) in (0..).zip(&mut job.signals) {
        let size = extent.grid(index, extent.max_pixels, 0).size;
        signal.scratch = denoising.take::<Texel>(extent.light_texels(index));
        signal.tiles = denoising.take::<TileStats>(area(tiles(size)));
        signal.blocks = denoising.take::<TileStats>(area(blocks(size)));
        signal.anti_lag = denoising.take::<[f32; 2]>(area(tiles(size)));
    }
    tracing.used().max(denoising.used()).max(area(extent.view_size) * size_of::<Texel>())
}

fn area([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize
}

pub(super) fn tiles(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(ANTI_LAG_TILE))
}

pub(super) fn blocks(size: [u32; 2]) -> [u32; 2] {
    tiles(size).map(|side| side.div_ceil(ANTI_LAG_BLOCK))
}

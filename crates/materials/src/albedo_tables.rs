use std::ops::Range;

use sunlit_pipelines::{Pipelines, Program};
use sunlit_shaders::layout::TableJob;
use sunlit_shaders::{Features, Module};
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Recorder, Result};

const FINE_SLICE: u32 = 32 * 32;
const COARSE_SLICE: u32 = 16 * 16;
const GLASS_START: u32 = 2 * FINE_SLICE;
const ANISOTROPY_START: u32 = GLASS_START + 32 * COARSE_SLICE;
const END: u32 = ANISOTROPY_START + 64 * COARSE_SLICE;

/// The entries that each lobe reads, as `bsdf/table_layout.glsl` lays them out.
const TABLES: [(Features, Range<u32>); 4] = [
    (Features::SPECULAR, 0..FINE_SLICE),
    (Features::SHEEN, FINE_SLICE..GLASS_START),
    (Features::GLASS, GLASS_START..ANISOTROPY_START),
    (Features::ANISOTROPY, ANISOTROPY_START..END),
];

const PROGRAM: Program = Program::Compute(Module::AlbedoTables, [64, 1]);

/// How much light each lobe returns. The GPU integrates a table when a scene first uses its lobe.
pub struct AlbedoTables {
    buffer: Buffer,
    filled: Features,
}

impl AlbedoTables {
    /// With nothing filled in.
    pub fn new(device: &Device) -> Result<Self> {
        let buffer = Buffer::new(device, "albedo tables", END as usize * size_of::<[f32; 2]>(), Memory::Gpu)?;
        Ok(Self { buffer, filled: Features::NONE })
    }

    /// Has the tables filled afresh, as after a change to their shader.
    pub fn forget(&mut self) {
        self.filled = Features::NONE;
    }

    /// Whether [`prepare`](Self::prepare) would not wait for the driver's compiler, which is set to work if it would.
    pub fn is_compiled(pipelines: &mut Pipelines) -> Result<bool> {
        pipelines.prepare(PROGRAM, Features::NONE)
    }

    /// Fills what `features` needs, and returns the tables' address.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        features: Features,
    ) -> Result<Address> {
        for (lobe, entries) in TABLES {
            if features.has(lobe) && !self.filled.has(lobe) {
                let pipeline = pipelines.get(PROGRAM, Features::NONE)?;
                let job =
                    TableJob { entries: self.buffer.address(), first: entries.start, count: entries.len() as u32 };
                recorder.pass("albedo tables").launch(&pipeline, &job, [job.count, 1]);
                self.filled |= lobe;
            }
        }
        Ok(self.buffer.address())
    }
}

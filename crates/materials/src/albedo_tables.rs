use std::ops::Range;

use sunlit_pipelines::{Pipelines, Program};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{ANISOTROPY_TABLE, GGX_TABLE, GLASS_TABLE, SHEEN_TABLE, TABLES_END, TableJob};
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Recorder, Result};

/// The entries that each lobe reads.
const TABLES: [(Features, Range<u32>); 4] = [
    (Features::SPECULAR, GGX_TABLE..SHEEN_TABLE),
    (Features::SHEEN, SHEEN_TABLE..GLASS_TABLE),
    (Features::GLASS, GLASS_TABLE..ANISOTROPY_TABLE),
    (Features::ANISOTROPY, ANISOTROPY_TABLE..TABLES_END),
];

/// The directional albedo of each lobe. The GPU integrates a table when a scene first uses its lobe.
pub struct AlbedoTables {
    buffer: Buffer,
    filled: Features,
}

impl AlbedoTables {
    /// The pipeline that fills them.
    pub const PROGRAM: Program = Program::compute("bsdf/tables.comp", [64, 1]);

    /// Allocates the tables, without filling them.
    pub fn new(device: &Device) -> Result<Self> {
        let buffer = Buffer::new(device, "albedo tables", TABLES_END as usize * size_of::<[f32; 2]>(), Memory::Gpu)?;
        Ok(Self { buffer, filled: Features::NONE })
    }

    /// Marks the tables to be filled again, for example after their shader has changed.
    pub fn forget(&mut self) {
        self.filled = Features::NONE;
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
                let pipeline = pipelines.get(Self::PROGRAM)?;
                let job =
                    TableJob { entries: self.buffer.address(), first: entries.start, count: entries.len() as u32 };
                recorder.pass("albedo tables").launch(&pipeline, &job, [job.count, 1]);
                self.filled |= lobe;
            }
        }
        Ok(self.buffer.address())
    }
}

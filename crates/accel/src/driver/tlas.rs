//! The TLAS. A shader writes the driver's record of each instance that is shown.

use ash::vk;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::JobList;
use sunlit_vulkan_core::{Address, Buffer, Device, GpuError, Memory, Recorder, Result};

use super::build::{Input, record};
use super::structure::AccelerationStructure;
use crate::policy::Update;
use crate::{InstanceTable, jobs};

pub(super) struct Tlas {
    max_instances: u64,
    built: Option<Built>,
}

struct Built {
    count: u32,
    records: Buffer,
    input: Input,
    structure: AccelerationStructure,
}

impl Tlas {
    pub fn new(device: &Device) -> Self {
        let limits: vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'_> = device.properties();
        Self { max_instances: limits.max_instance_count, built: None }
    }

    pub fn build(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
        shapes: Address,
        update: Update,
    ) -> Result<Address> {
        let count = instances.tlas_count();
        let max = self.max_instances;
        if u64::from(count) > max {
            return Err(GpuError::Limit(format!("there are {count} instances, and the driver's limit is {max}")));
        }
        let (built, update) = match self.built.take().filter(|built| built.count == count) {
            Some(built) => (built, update),
            None => (Built::new(recorder.device(), count)?, Update::Rebuild),
        };
        let list = JobList { jobs: built.records.address(), step: count, ..instances.job_list(shapes) };
        jobs::launch(recorder.barrier(), pipelines, "geometry/driver_instances.comp", list, [count, 1])?;
        record(recorder, &[(&built.input, &built.structure, update)])?;
        Ok(self.built.insert(built).structure.address)
    }
}

impl Built {
    fn new(device: &Device, count: u32) -> Result<Self> {
        let bytes = count as usize * size_of::<vk::AccelerationStructureInstanceKHR>();
        let records = Buffer::new(device, "driver's instances", bytes, Memory::Gpu)?;
        let input = Input::instances(device, records.address(), count);
        Ok(Self { count, records, structure: input.allocate(device)?, input })
    }
}

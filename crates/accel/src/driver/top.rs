//! The top-level structure. Instances keep their slots, and a shader writes the driver's record of each.

use ash::vk;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::GeometryShader;
use sunlit_shaders::layout::JobList;
use sunlit_vulkan_core::{Address, Buffer, Device, GpuError, Memory, Recorder, Result};

use super::build::{Input, record};
use super::structure::Structure;
use crate::policy::Update;
use crate::{InstanceTable, jobs};

pub(super) struct TopLevel {
    most_instances: u64,
    built: Option<Built>,
}

struct Built {
    slots: u32,
    records: Buffer,
    input: Input,
    structure: Structure,
}

impl TopLevel {
    pub fn new(device: &Device) -> Self {
        let limits: vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'_> = device.properties();
        Self { most_instances: limits.max_instance_count, built: None }
    }

    pub fn build(
        &mut self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        instances: InstanceTable,
        shapes: Address,
        update: Update,
    ) -> Result<Address> {
        let (slots, most) = (instances.slots, self.most_instances);
        if u64::from(slots) > most {
            return Err(GpuError::Limit(format!("there are {slots} instances, and the driver's limit is {most}")));
        }
        let (built, update) = match self.built.take().filter(|built| built.slots == slots) {
            Some(built) => (built, update),
            None => (Built::new(recorder.device(), slots)?, Update::Rebuild),
        };
        let list =
            JobList { jobs: built.records.address(), instances: instances.address, shapes, step: slots, padding: 0 };
        jobs::launch(recorder.barrier(), pipelines, GeometryShader::DriverInstances, list, [slots, 1])?;
        record(recorder, &[(&built.input, &built.structure, update)])?;
        Ok(self.built.insert(built).structure.address)
    }
}

impl Built {
    fn new(device: &Device, slots: u32) -> Result<Self> {
        let bytes = slots as usize * size_of::<vk::AccelerationStructureInstanceKHR>();
        let records = Buffer::new(device, "driver's instances", bytes, Memory::Gpu)?;
        let input = Input::instances(device, records.address(), slots);
        Ok(Self { slots, records, structure: input.allocate(device)?, input })
    }
}

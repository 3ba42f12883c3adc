//! The top-level structure. Instances keep their slots, and an empty slot is an inactive instance.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use sunlit_vulkan_core::{Address, Buffer, Device, GpuError, Memory, Recorder, Result, Table};

use super::structure::{Structure, build_sizes, input};
use crate::{Instances, Opacity, Placement, TlasUpdate, rows};

/// `VkAccelerationStructureInstanceKHR`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    world_from_object: [[f32; 4]; 3],
    slot_and_mask: u32,
    hit_group_and_flags: u32,
    blas: Address,
}

impl Record {
    /// A mirrored instance sets no flag: rays decide facing in object space.
    fn new(slot: u32, placement: &Placement, blas: Address) -> Self {
        let flags = match placement.opacity {
            Opacity::All => vk::GeometryInstanceFlagsKHR::FORCE_OPAQUE,
            Opacity::AsBuilt => vk::GeometryInstanceFlagsKHR::empty(),
            Opacity::None => vk::GeometryInstanceFlagsKHR::FORCE_NO_OPAQUE,
        };
        Self {
            world_from_object: rows(placement.world_from_object),
            slot_and_mask: slot | u32::from(placement.mask()) << 24,
            hit_group_and_flags: u32::from(placement.is_sphere) | flags.as_raw() << 24,
            blas,
        }
    }
}

pub(super) struct TopLevel {
    records: Table<Record>,
    most_instances: u64,
    /// With its scratch memory.
    structure: Option<(Structure, Buffer)>,
}

impl TopLevel {
    pub fn new(device: &Device) -> Self {
        let limits: vk::PhysicalDeviceAccelerationStructurePropertiesKHR<'_> = device.properties();
        Self { records: Table::new("driver's instances"), most_instances: limits.max_instance_count, structure: None }
    }

    pub fn build(&mut self, recorder: &mut Recorder, instances: &Instances<'_>, update: TlasUpdate) -> Result<Address> {
        for &slot in instances.changed {
            let record = |placement: Placement| Record::new(slot, &placement, instances.addresses[&placement.blas]);
            self.records.set(slot, instances.slots[slot as usize].map(record).unwrap_or_default());
        }
        let count = self.records.rows().len() as u32;
        if u64::from(count) > self.most_instances {
            return Err(GpuError::Limit(format!(
                "there are {count} instances, and the driver's limit is {}",
                self.most_instances
            )));
        }
        let records =
            vk::AccelerationStructureGeometryInstancesDataKHR::default().data(input(self.records.flush(recorder)?));
        let geometry = [vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: records })];
        use vk::BuildAccelerationStructureFlagsKHR as Flags;
        let kind = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
        let mut info = vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(kind)
            .flags(Flags::PREFER_FAST_TRACE | Flags::ALLOW_UPDATE)
            .geometries(&geometry);

        let device = recorder.device().clone();
        let sizes = build_sizes(&device, &info, &[count]);
        let (size, scratch_size) =
            (sizes.acceleration_structure_size, sizes.build_scratch_size.max(sizes.update_scratch_size));
        // The sizes depend only on the count, so a refit always finds its structure here.
        let fits = |(structure, scratch): &(Structure, Buffer)| {
            structure.buffer.size() as u64 >= size && scratch.size() as u64 >= scratch_size
        };
        let (structure, scratch) = match self.structure.take().filter(fits) {
            Some(kept) => kept,
            None => (
                Structure::new(&device, kind, size + size / 2)?,
                Buffer::new(&device, "top-level scratch", (scratch_size + scratch_size / 2) as usize, Memory::Gpu)?,
            ),
        };
        if update == TlasUpdate::Refit {
            info = info.mode(vk::BuildAccelerationStructureModeKHR::UPDATE).src_acceleration_structure(structure.raw);
        }
        info = info
            .dst_acceleration_structure(structure.raw)
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address: scratch.address() });
        let range = [vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count)];
        // SAFETY: the barrier follows the records' upload and the bottom-level builds. The policy refits only
        // while the same slots are active.
        unsafe {
            device.structures().cmd_build_acceleration_structures(recorder.barrier().commands(), &[info], &[&range])
        };
        Ok(self.structure.insert((structure, scratch)).0.address)
    }
}

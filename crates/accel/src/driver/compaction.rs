use ash::vk;
use sunlit_vulkan_core::{Device, Recorder, Result, TimelinePoint, VkContext};

use super::structure::AccelerationStructure;
use crate::BlasId;

const COMPACTED_SIZE: vk::QueryType = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;

/// The compacted sizes of one frame's builds, on their way from the GPU.
pub(super) struct Measurement {
    device: Device,
    pool: vk::QueryPool,
    ids: Vec<BlasId>,
    arrival: TimelinePoint,
}

impl Measurement {
    /// A barrier must have followed the builds.
    pub fn start<'a>(
        recorder: &mut Recorder,
        built: impl Iterator<Item = (BlasId, &'a AccelerationStructure)>,
    ) -> Result<Self> {
        let (ids, structures): (Vec<BlasId>, Vec<_>) = built.map(|(id, structure)| (id, structure.raw)).unzip();
        let device = recorder.device().clone();
        let commands = recorder.commands();
        let count = ids.len() as u32;
        let info = vk::QueryPoolCreateInfo::default().query_type(COMPACTED_SIZE).query_count(count);
        // SAFETY: there is a query for each BLAS, and each was built for compaction.
        let pool = unsafe {
            let pool = device.raw().create_query_pool(&info, None).or_fail_to("create a query pool")?;
            device.raw().cmd_reset_query_pool(commands, pool, 0, count);
            device.structures().cmd_write_acceleration_structures_properties(
                commands,
                &structures,
                COMPACTED_SIZE,
                pool,
                0,
            );
            pool
        };
        Ok(Self { arrival: TimelinePoint::new(&device), device, pool, ids })
    }

    pub fn has_arrived(&self) -> bool {
        self.arrival.is_reached()
    }

    /// Call it only once [`has_arrived`](Self::has_arrived) is true.
    pub fn sizes(&self) -> Result<impl Iterator<Item = (BlasId, u64)>> {
        let mut sizes = vec![0u64; self.ids.len()];
        // SAFETY: there is room for each query, and one that has not arrived is an error.
        unsafe { self.device.raw().get_query_pool_results(self.pool, 0, &mut sizes, vk::QueryResultFlags::TYPE_64) }
            .or_fail_to("read compacted sizes")?;
        Ok(self.ids.iter().copied().zip(sizes))
    }
}

impl Drop for Measurement {
    fn drop(&mut self) {
        let pool = self.pool;
        // SAFETY: retirement runs this once, after the GPU has finished with the pool.
        self.device.retire(move |device, _| unsafe { device.destroy_query_pool(pool, None) });
    }
}

/// Records a compacting copy of `loose` into a new BLAS of its measured `size`.
pub(super) fn compact(
    recorder: &mut Recorder,
    loose: &AccelerationStructure,
    size: u64,
) -> Result<AccelerationStructure> {
    let tight = AccelerationStructure::new(recorder.device(), vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, size)?;
    let mode = vk::CopyAccelerationStructureModeKHR::COMPACT;
    let copy = vk::CopyAccelerationStructureInfoKHR::default().src(loose.raw).dst(tight.raw).mode(mode);
    // SAFETY: the source was built for compaction, and the target has the size that the driver gave.
    unsafe { recorder.device().structures().cmd_copy_acceleration_structure(recorder.commands(), &copy) };
    Ok(tight)
}

//! Bottom-level structures: built in batches, and compacted a few frames later, once their sizes are known.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Recorder, Result, VkContext};

use super::structure::{Structure, build_sizes, input};
use crate::{BlasId, Shape, UNIT_BOUNDS};

const BOTTOM: vk::AccelerationStructureTypeKHR = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
const COMPACTED_SIZE: vk::QueryType = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
/// A batch ends once its builds need this much scratch memory.
const BATCH_SCRATCH_BYTES: u64 = 128 << 20;
const SCRATCH_ALIGNMENT: u64 = 256;

#[derive(Default)]
pub(super) struct BottomLevel {
    waiting: BTreeMap<BlasId, Shape>,
    built: HashMap<BlasId, Structure>,
    measuring: Vec<Measurement>,
}

struct Build {
    id: BlasId,
    geometries: Vec<vk::AccelerationStructureGeometryKHR<'static>>,
    ranges: Vec<vk::AccelerationStructureBuildRangeInfoKHR>,
    structure: Structure,
    scratch_offset: u64,
}

/// The compacted sizes of one batch, on their way from the GPU.
struct Measurement {
    device: Device,
    pool: vk::QueryPool,
    ids: Vec<BlasId>,
    has_arrived: Arc<AtomicBool>,
}

impl BottomLevel {
    pub fn add(&mut self, id: BlasId, shape: Shape) {
        self.waiting.insert(id, shape);
    }

    pub fn remove(&mut self, id: BlasId) {
        self.waiting.remove(&id);
        self.built.remove(&id);
    }

    pub fn build(&mut self, recorder: &mut Recorder) -> Result<Vec<(BlasId, Address)>> {
        let mut addresses = Vec::new();
        if self.waiting.is_empty() {
            return Ok(addresses);
        }
        let unit_box = recorder.upload("sphere's box", &[UNIT_BOUNDS.min, UNIT_BOUNDS.max])?;
        recorder.pass("bottom level");
        while !self.waiting.is_empty() {
            let (mut batch, mut scratch_bytes) = (Vec::new(), 0);
            while scratch_bytes < BATCH_SCRATCH_BYTES
                && let Some((id, shape)) = self.waiting.pop_first()
            {
                let (geometries, counts): (Vec<_>, Vec<u32>) = describe(&shape, unit_box.address()).into_iter().unzip();
                let sizes = build_sizes(recorder.device(), &build_info(&geometries), &counts);
                let structure = Structure::new(recorder.device(), BOTTOM, sizes.acceleration_structure_size)?;
                let ranges = counts
                    .iter()
                    .map(|&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count));
                batch.push(Build {
                    id,
                    geometries,
                    ranges: ranges.collect(),
                    structure,
                    scratch_offset: scratch_bytes,
                });
                scratch_bytes += sizes.build_scratch_size.next_multiple_of(SCRATCH_ALIGNMENT);
            }
            record_batch(recorder, &batch, scratch_bytes)?;
            self.measuring.push(Measurement::start(recorder.barrier(), &batch)?);
            addresses.extend(batch.iter().map(|build| (build.id, build.structure.address)));
            self.built.extend(batch.into_iter().map(|build| (build.id, build.structure)));
        }
        Ok(addresses)
    }

    /// Copies each measured structure into a smaller one, and returns those that moved.
    pub fn compact(&mut self, recorder: &mut Recorder) -> Result<Vec<(BlasId, Address)>> {
        let mut moved = Vec::new();
        for measurement in self.measuring.extract_if(.., |measurement| measurement.has_arrived.load(Ordering::Acquire))
        {
            let mut sizes = vec![0u64; measurement.ids.len()];
            // SAFETY: the recording that wrote these queries has finished.
            unsafe {
                measurement.device.raw().get_query_pool_results(
                    measurement.pool,
                    0,
                    &mut sizes,
                    vk::QueryResultFlags::TYPE_64,
                )
            }
            .or_fail_to("read compacted sizes")?;
            for (id, size) in measurement.ids.iter().zip(sizes) {
                let Some(loose) = self.built.get_mut(id).filter(|loose| size < loose.buffer.size() as u64) else {
                    continue;
                };
                if moved.is_empty() {
                    recorder.pass("compaction");
                }
                let tight = Structure::new(recorder.device(), BOTTOM, size)?;
                let mode = vk::CopyAccelerationStructureModeKHR::COMPACT;
                let copy = vk::CopyAccelerationStructureInfoKHR::default().src(loose.raw).dst(tight.raw).mode(mode);
                // SAFETY: the source was built for compaction, and the target has the size that the driver gave.
                unsafe { recorder.device().structures().cmd_copy_acceleration_structure(recorder.commands(), &copy) };
                moved.push((*id, tight.address));
                *loose = tight;
            }
        }
        Ok(moved)
    }
}

/// Each geometry, with its number of primitives.
fn describe(shape: &Shape, unit_box: Address) -> Vec<(vk::AccelerationStructureGeometryKHR<'static>, u32)> {
    let geometry = vk::AccelerationStructureGeometryKHR::default();
    let Shape::Mesh { mesh, opaque } = shape else {
        let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(input(unit_box)).stride(24);
        let data = vk::AccelerationStructureGeometryDataKHR { aabbs };
        return vec![(geometry.geometry_type(vk::GeometryTypeKHR::AABBS).geometry(data), 1)];
    };
    let parts = mesh.parts().iter().zip(opaque).map(|(part, &is_opaque)| {
        // An empty geometry keeps its index, and borrows an address that is inside the buffer.
        let streams = if part.triangle_count == 0 { &mesh.parts()[0] } else { part };
        let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(input(streams.positions))
            .vertex_stride(12)
            .max_vertex(streams.vertex_count.saturating_sub(1))
            .index_type(vk::IndexType::UINT32)
            .index_data(input(streams.triangles));
        let flags = if is_opaque { vk::GeometryFlagsKHR::OPAQUE } else { vk::GeometryFlagsKHR::empty() };
        let data = vk::AccelerationStructureGeometryDataKHR { triangles };
        (geometry.geometry_type(vk::GeometryTypeKHR::TRIANGLES).geometry(data).flags(flags), part.triangle_count)
    });
    parts.collect()
}

fn build_info<'a>(
    geometries: &'a [vk::AccelerationStructureGeometryKHR<'a>],
) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
    use vk::BuildAccelerationStructureFlagsKHR as Flags;
    vk::AccelerationStructureBuildGeometryInfoKHR::default()
        .ty(BOTTOM)
        .flags(Flags::PREFER_FAST_TRACE | Flags::ALLOW_COMPACTION)
        .geometries(geometries)
}

fn record_batch(recorder: &mut Recorder, batch: &[Build], scratch_bytes: u64) -> Result<()> {
    let scratch = Buffer::new(recorder.device(), "bottom-level scratch", scratch_bytes as usize, Memory::Gpu)?;
    let infos = batch.iter().map(|build| {
        let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.address() + build.scratch_offset };
        build_info(&build.geometries).dst_acceleration_structure(build.structure.raw).scratch_data(scratch)
    });
    let infos: Vec<_> = infos.collect();
    let ranges: Vec<&[_]> = batch.iter().map(|build| build.ranges.as_slice()).collect();
    // SAFETY: `Geometry` has checked the indices, and each build has its own structure and stretch of scratch.
    unsafe { recorder.device().structures().cmd_build_acceleration_structures(recorder.commands(), &infos, &ranges) };
    Ok(())
}

impl Measurement {
    fn start(recorder: &mut Recorder, batch: &[Build]) -> Result<Self> {
        let (device, count) = (recorder.device().clone(), batch.len() as u32);
        let info = vk::QueryPoolCreateInfo::default().query_type(COMPACTED_SIZE).query_count(count);
        let structures: Vec<_> = batch.iter().map(|build| build.structure.raw).collect();
        // SAFETY: there is a query for each structure, and a barrier has followed their builds.
        let pool = unsafe {
            let pool = device.raw().create_query_pool(&info, None).or_fail_to("create a query pool")?;
            device.raw().cmd_reset_query_pool(recorder.commands(), pool, 0, count);
            device.structures().cmd_write_acceleration_structures_properties(
                recorder.commands(),
                &structures,
                COMPACTED_SIZE,
                pool,
                0,
            );
            pool
        };
        let has_arrived = Arc::new(AtomicBool::new(false));
        let signal = has_arrived.clone();
        device.retire(move |_, _| signal.store(true, Ordering::Release));
        Ok(Self { device, pool, ids: batch.iter().map(|build| build.id).collect(), has_arrived })
    }
}

impl Drop for Measurement {
    fn drop(&mut self) {
        let pool = self.pool;
        // SAFETY: retirement runs this once, after the GPU has finished with the pool.
        self.device.retire(move |device, _| unsafe { device.destroy_query_pool(pool, None) });
    }
}

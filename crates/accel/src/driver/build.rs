//! Describes acceleration structures to the driver, and records their builds in batches.

use ash::vk;
use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Recorder, Result};

use super::structure::AccelerationStructure;
use crate::StaticMember;
use crate::policy::Update;

pub(super) use vk::BuildAccelerationStructureFlagsKHR as Flags;

/// A batch ends once its builds need this much scratch memory.
const BATCH_SCRATCH_BYTES: u64 = 128 << 20;
const SCRATCH_ALIGNMENT: u64 = 256;

type Geometry = vk::AccelerationStructureGeometryKHR<'static>;

/// The input of an acceleration structure build, and the memory that the build needs.
pub(super) struct Input {
    kind: vk::AccelerationStructureTypeKHR,
    flags: Flags,
    geometries: Vec<Geometry>,
    ranges: Vec<vk::AccelerationStructureBuildRangeInfoKHR>,
    sizes: vk::AccelerationStructureBuildSizesInfoKHR<'static>,
}

impl Input {
    pub fn triangles(device: &Device, parts: &[Part], opaque: &[bool], flags: Flags) -> Self {
        Self::new(device, vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, flags, geometries(parts, opaque, 0).collect())
    }

    /// `transforms` has a matrix for each member.
    pub fn placed_triangles(device: &Device, members: &[StaticMember], transforms: Address, flags: Flags) -> Self {
        let addresses = (transforms..).step_by(size_of::<vk::TransformMatrixKHR>());
        let all =
            members.iter().zip(addresses).flat_map(|(member, at)| geometries(member.mesh.parts(), &member.opaque, at));
        Self::new(device, vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, flags, all.collect())
    }

    pub fn one_box(device: &Device, corners: Address, flags: Flags) -> Self {
        let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(at(corners)).stride(24);
        let geometry = Geometry::default()
            .geometry_type(vk::GeometryTypeKHR::AABBS)
            .geometry(vk::AccelerationStructureGeometryDataKHR { aabbs });
        Self::new(device, vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, flags, vec![(geometry, 1)])
    }

    pub fn instances(device: &Device, records: Address, count: u32) -> Self {
        let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(at(records));
        let geometry = Geometry::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
        let flags = Flags::PREFER_FAST_TRACE | Flags::ALLOW_UPDATE;
        Self::new(device, vk::AccelerationStructureTypeKHR::TOP_LEVEL, flags, vec![(geometry, count)])
    }

    fn new(device: &Device, kind: vk::AccelerationStructureTypeKHR, flags: Flags, parts: Vec<(Geometry, u32)>) -> Self {
        let (geometries, counts): (Vec<Geometry>, Vec<u32>) = parts.into_iter().unzip();
        let range = |&count: &u32| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        let mut input =
            Self { kind, flags, geometries, ranges: counts.iter().map(range).collect(), sizes: Default::default() };
        let mut sizes = Default::default();
        let on_gpu = vk::AccelerationStructureBuildTypeKHR::DEVICE;
        // SAFETY: there is a count for each geometry.
        unsafe {
            device.structures().get_acceleration_structure_build_sizes(on_gpu, &input.info(), &counts, &mut sizes)
        };
        input.sizes = sizes;
        input
    }

    /// Allocates an acceleration structure that is large enough for this input.
    pub fn allocate(&self, device: &Device) -> Result<AccelerationStructure> {
        AccelerationStructure::new(device, self.kind, self.sizes.acceleration_structure_size)
    }

    fn info(&self) -> vk::AccelerationStructureBuildGeometryInfoKHR<'_> {
        vk::AccelerationStructureBuildGeometryInfoKHR::default()
            .ty(self.kind)
            .flags(self.flags)
            .geometries(&self.geometries)
    }

    fn scratch_bytes(&self, update: Update) -> u64 {
        let bytes =
            if update == Update::Refit { self.sizes.update_scratch_size } else { self.sizes.build_scratch_size };
        bytes.max(1).next_multiple_of(SCRATCH_ALIGNMENT)
    }
}

/// Each acceleration structure comes from its input's [`allocate`](Input::allocate). A refit must follow a build from
/// the same input, in which the same instances were active.
pub(super) fn record(recorder: &mut Recorder, mut builds: &[(&Input, &AccelerationStructure, Update)]) -> Result<()> {
    while !builds.is_empty() {
        let mut offsets = vec![0];
        for (input, _, update) in builds {
            let end = offsets[offsets.len() - 1] + input.scratch_bytes(*update);
            if offsets.len() > 1 && end > BATCH_SCRATCH_BYTES {
                break;
            }
            offsets.push(end);
        }
        let (batch, rest) = builds.split_at(offsets.len() - 1);
        let scratch = Buffer::new(recorder.device(), "build scratch", offsets[batch.len()] as usize, Memory::Gpu)?;
        let infos = batch.iter().zip(offsets).map(|((input, structure, update), offset)| {
            let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.address() + offset };
            let info = input.info().dst_acceleration_structure(structure.raw).scratch_data(scratch);
            match update {
                Update::Rebuild => info,
                Update::Refit => {
                    info.mode(vk::BuildAccelerationStructureModeKHR::UPDATE).src_acceleration_structure(structure.raw)
                }
            }
        });
        let infos: Vec<_> = infos.collect();
        let ranges: Vec<&[_]> = batch.iter().map(|(input, ..)| input.ranges.as_slice()).collect();
        let commands = recorder.barrier().commands();
        // SAFETY: `Geometry` has checked the indices, the barrier follows what writes the input, and each build has
        // its own acceleration structure and range of scratch memory.
        unsafe { recorder.device().structures().cmd_build_acceleration_structures(commands, &infos, &ranges) };
        builds = rest;
    }
    Ok(())
}

/// Each with its number of triangles. A `transform` of 0 is none.
fn geometries(parts: &[Part], opaque: &[bool], transform: Address) -> impl Iterator<Item = (Geometry, u32)> {
    parts.iter().zip(opaque).map(move |(part, &is_opaque)| {
        // An empty geometry keeps its index, and borrows addresses that are inside a buffer.
        let streams = parts.iter().find(|other| part.triangle_count == 0 && other.triangle_count > 0).unwrap_or(part);
        let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(at(streams.positions))
            .vertex_stride(12)
            .max_vertex(streams.vertex_count.saturating_sub(1))
            .index_type(vk::IndexType::UINT32)
            .index_data(at(streams.triangles))
            .transform_data(at(transform));
        let geometry = Geometry::default()
            .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { triangles })
            .flags(if is_opaque { vk::GeometryFlagsKHR::OPAQUE } else { vk::GeometryFlagsKHR::empty() });
        (geometry, part.triangle_count)
    })
}

fn at(device_address: Address) -> vk::DeviceOrHostAddressConstKHR {
    vk::DeviceOrHostAddressConstKHR { device_address }
}

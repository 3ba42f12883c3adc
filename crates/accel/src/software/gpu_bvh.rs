//! BVHs that the GPU builds and refits, many in each dispatch. The GLSL side is `geometry/bvh_job.glsl`.

use sunlit_pipelines::Pipelines;
use sunlit_shaders::layout::MAX_BVH_LEVELS;
use sunlit_shaders::layout::{BvhGeometry, BvhJob, JobList, Part};
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Recorder, Result};

use super::bvh::{BvhNode, check_size};
use crate::jobs::Jobs;
use crate::policy::Update;
use crate::{InstanceTable, MAX_INSTANCES};

const BOX_BYTES: u64 = 24;
const KEY_BYTES: u64 = 16;
const EXTENT_BYTES: u64 = 32;
/// Levels beyond those of a balanced BVH, which let it adapt to the items' distribution. Each costs a dispatch.
const SPARE_LEVELS: u32 = 4;
const _: () = assert!((MAX_INSTANCES + 1).ilog(8) + SPARE_LEVELS <= 12, "the stack in trace/compute.glsl is too small");
/// Kept low to limit contention on the atomics.
const EXTENT_THREADS: u32 = 8192;

/// A BVH, with the data needed to refit it.
pub(super) struct GpuBvh {
    job: BvhJob,
    _buffer: Buffer,
    _geometries: Option<Buffer>,
}

impl GpuBvh {
    pub fn over_instances(device: &Device, instances: InstanceTable) -> Result<Self> {
        Self::new(device, BvhJob { leaf_count: instances.tlas_count(), ..Default::default() }, None)
    }

    pub fn over_triangles(recorder: &mut Recorder, parts: &[Part], opaque: &[bool]) -> Result<Self> {
        let mut geometries = Vec::new();
        let mut count = 0;
        for (part, &is_opaque) in parts.iter().zip(opaque) {
            let Part { positions, triangles, .. } = *part;
            geometries.push(BvhGeometry { positions, triangles, first_item: count, is_opaque: is_opaque.into() });
            count += part.triangle_count;
        }
        let buffer = recorder.upload("posed geometries", &geometries)?;
        let job = BvhJob {
            geometries: buffer.address(),
            geometry_count: geometries.len() as u32,
            leaf_count: count,
            ..Default::default()
        };
        Self::new(recorder.device(), job, Some(buffer))
    }

    fn new(device: &Device, mut job: BvhJob, geometries: Option<Buffer>) -> Result<Self> {
        // A node with an inner child has eight children, and any other node has at least two leaves.
        job.max_nodes = 4 * job.leaf_count.div_ceil(7) + 1;
        job.levels = if job.leaf_count <= 8 { 1 } else { passes(job.leaf_count, 8) + SPARE_LEVELS };
        let nodes = u64::from(job.max_nodes);
        let leaves = u64::from(job.leaf_count);
        check_size((nodes + leaves) as usize)?;
        let mut layout = Layout::default();
        job.words = layout.add((nodes + leaves) * size_of::<BvhNode>() as u64);
        job.counts = layout.add(4 * (u64::from(MAX_BVH_LEVELS) + 1));
        job.inner_nodes = layout.add(4 * nodes);
        job.items = layout.add(4 * (nodes + leaves));
        job.boxes = layout.add((nodes + leaves) * BOX_BYTES);
        let buffer = Buffer::new(device, "changing BVH", layout.bytes as usize, Memory::Gpu)?;
        for offset in [&mut job.words, &mut job.counts, &mut job.inner_nodes, &mut job.items, &mut job.boxes] {
            *offset += buffer.address();
        }
        Ok(Self { job, _buffer: buffer, _geometries: geometries })
    }

    pub fn address(&self) -> Address {
        self.job.words
    }
}

/// Records the rebuilds and refits. For a TLAS, `list` holds the instances.
pub(super) fn update(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    bvhs: &[(&GpuBvh, Update)],
    list: JobList,
) -> Result<()> {
    let rebuilt: Vec<BvhJob> =
        bvhs.iter().filter(|(_, update)| *update == Update::Rebuild).map(|(bvh, _)| bvh.job).collect();
    if !rebuilt.is_empty() {
        build_topology(recorder, pipelines, rebuilt, list)?;
    }
    let all: Vec<BvhJob> = bvhs.iter().map(|(bvh, _)| bvh.job).collect();
    let jobs = Jobs::upload(recorder, &all)?;
    jobs.run(recorder, pipelines, "geometry/bvh_leaves.comp", list, max(&all, |job| job.leaf_count))?;
    for step in (0..max(&all, |job| job.levels)).rev() {
        jobs.run(recorder, pipelines, "geometry/bvh_fit.comp", JobList { step, ..list }, level_threads(&all, step))?;
    }
    Ok(())
}

/// Decides which item goes in which leaf.
fn build_topology(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    mut bvhs: Vec<BvhJob>,
    list: JobList,
) -> Result<()> {
    let items = max(&bvhs, |job| job.leaf_count);
    let sort_passes = passes(items, 4);
    let mut layout = Layout::default();
    for job in &mut bvhs {
        job.keys = layout.add(2 * u64::from(job.leaf_count) * KEY_BYTES);
        job.ranges = layout.add(8 * u64::from(job.max_nodes));
        job.sorted_start = sort_passes % 2 * job.leaf_count;
    }
    let scratch = Buffer::new(recorder.device(), "BVH scratch", layout.bytes as usize, Memory::Gpu)?;
    let extents = Buffer::new(recorder.device(), "BVH extents", bvhs.len() * EXTENT_BYTES as usize, Memory::Gpu)?;
    recorder.clear(&extents);
    for (index, job) in (0..).zip(&mut bvhs) {
        job.keys += scratch.address();
        job.ranges += scratch.address();
        job.extent = extents.address() + index * EXTENT_BYTES;
    }

    let jobs = Jobs::upload(recorder, &bvhs)?;
    jobs.run(recorder, pipelines, "geometry/bvh_extent.comp", list, items.div_ceil(8).min(EXTENT_THREADS))?;
    jobs.run(recorder, pipelines, "geometry/bvh_keys.comp", list, items)?;
    for step in 0..sort_passes {
        jobs.run(recorder, pipelines, "geometry/bvh_sort.comp", JobList { step, ..list }, items)?;
    }
    for step in 0..max(&bvhs, |job| job.levels) {
        jobs.run(recorder, pipelines, "geometry/bvh_split.comp", JobList { step, ..list }, level_threads(&bvhs, step))?;
    }
    Ok(())
}

/// How often `count` must be divided by `ways` to come down to 1.
fn passes(count: u32, ways: u32) -> u32 {
    count.saturating_sub(1).checked_ilog(ways).map_or(0, |passes| passes + 1)
}

fn max(jobs: &[BvhJob], of: impl Fn(&BvhJob) -> u32) -> u32 {
    jobs.iter().map(of).max().unwrap_or(0)
}

/// An estimate of the level's node count. Only the GPU knows the real one.
fn level_threads(jobs: &[BvhJob], level: u32) -> u32 {
    8u32.saturating_pow(level).min(max(jobs, |job| job.max_nodes.div_ceil(2)))
}

/// Hands out offsets in a buffer that is yet to be made.
#[derive(Default)]
struct Layout {
    bytes: u64,
}

impl Layout {
    fn add(&mut self, bytes: u64) -> u64 {
        let end = self.bytes + bytes.next_multiple_of(16);
        std::mem::replace(&mut self.bytes, end)
    }
}

//! The driver's BLASes. Rigid ones are compacted a few frames after their build, once their sizes are known.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use glam::Affine3A;
use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Address, Device, Recorder, Result, Upload, Uploads};

use super::build::{Flags, Input, record};
use super::compaction::{Measurement, compact};
use super::structure::AccelerationStructure;
use crate::policy::Update;
use crate::{BlasId, Content, MAX_PROMPT_TRIANGLES, StaticMember, UNIT_BOUNDS, rows};

type Batch = (Vec<(BlasId, AccelerationStructure)>, Measurement);

#[derive(Default)]
pub(super) struct Blases {
    waiting: BTreeMap<BlasId, Content>,
    building: Option<Upload<Batch>>,
    /// The BLASes in `building` that have not been removed since it started.
    wanted: HashSet<BlasId>,
    rigid: HashMap<BlasId, AccelerationStructure>,
    posed: HashMap<BlasId, (Input, AccelerationStructure)>,
    measuring: Vec<Measurement>,
    /// BLASes that wait for compaction, with their compacted sizes.
    measured: VecDeque<(BlasId, u64)>,
}

impl Blases {
    pub fn add(&mut self, id: BlasId, content: Content) {
        self.waiting.insert(id, content);
    }

    pub fn add_posed(&mut self, device: &Device, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address> {
        let input = Input::triangles(device, parts, opaque, Flags::PREFER_FAST_BUILD | Flags::ALLOW_UPDATE);
        let structure = input.allocate(device)?;
        let address = structure.address;
        self.posed.insert(id, (input, structure));
        Ok(address)
    }

    pub fn remove(&mut self, id: BlasId) {
        self.waiting.remove(&id);
        self.wanted.remove(&id);
        self.rigid.remove(&id);
        self.posed.remove(&id);
    }

    /// Starts building the oldest waiting BLASes, up to `max_triangles`. Returns those whose build has finished.
    pub fn build(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        max_triangles: usize,
    ) -> Result<Vec<(BlasId, Address)>> {
        let mut built = self.take_built(uploads)?;
        let mut batch = Vec::new();
        let mut triangles = 0;
        while self.building.is_none()
            && (batch.is_empty() || triangles < max_triangles)
            && let Some((id, content)) = self.waiting.pop_first()
        {
            triangles += content.triangle_count();
            self.wanted.insert(id);
            batch.push((id, content));
        }
        if !batch.is_empty() {
            // The driver takes milliseconds to allocate and record, so a large batch goes to the upload thread.
            let bytes = if triangles <= MAX_PROMPT_TRIANGLES { 0 } else { triangles * size_of::<[u32; 3]>() };
            self.building = Some(uploads.start(recorder, bytes, move |recorder| build_rigid(recorder, &batch)));
            built.extend(self.take_built(uploads)?);
        }
        Ok(built)
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    fn take_built(&mut self, uploads: &Uploads) -> Result<Vec<(BlasId, Address)>> {
        let Some(result) = self.building.as_ref().and_then(|building| building.take(uploads)) else {
            return Ok(Vec::new());
        };
        let (mut structures, measurement) = result?;
        self.building = None;
        self.measuring.push(measurement);
        structures.retain(|(id, _)| self.wanted.remove(id));
        let addresses = structures.iter().map(|(id, structure)| (*id, structure.address)).collect();
        self.rigid.extend(structures);
        Ok(addresses)
    }

    pub fn update_posed(&mut self, recorder: &mut Recorder, updates: &[(BlasId, Update)]) -> Result<()> {
        // Drivers run builds of one kind in parallel but serialize mixed ones, so each kind gets its own call.
        [Update::Rebuild, Update::Refit].into_iter().try_for_each(|kind| {
            let alike = updates.iter().filter(|(_, update)| *update == kind).map(|(id, _)| &self.posed[id]);
            record(recorder, &alike.map(|(input, structure)| (input, structure, kind)).collect::<Vec<_>>())
        })
    }

    pub fn rigid_bytes(&self) -> usize {
        self.rigid.values().map(|structure| structure.buffer.size()).sum()
    }

    /// Compacts the BLASes whose sizes are known, up to `max_bytes`. Returns those that moved.
    pub fn compact(&mut self, recorder: &mut Recorder, max_bytes: usize) -> Result<Vec<(BlasId, Address)>> {
        for measurement in self.measuring.extract_if(.., |measurement| measurement.has_arrived()) {
            self.measured.extend(measurement.sizes()?);
        }
        let mut moved = Vec::new();
        let mut bytes = 0;
        while (moved.is_empty() || bytes < max_bytes)
            && let Some((id, size)) = self.measured.pop_front()
        {
            let Some(loose) = self.rigid.get_mut(&id).filter(|loose| size < loose.buffer.size() as u64) else {
                continue;
            };
            if moved.is_empty() {
                recorder.pass("compaction");
            }
            *loose = compact(recorder, loose, size)?;
            moved.push((id, loose.address));
            bytes += size as usize;
        }
        Ok(moved)
    }
}

fn build_rigid(recorder: &mut Recorder, batch: &[(BlasId, Content)]) -> Result<Batch> {
    let device = recorder.device().clone();
    let flags = Flags::PREFER_FAST_TRACE | Flags::ALLOW_COMPACTION;
    let unit_box = recorder.upload("sphere's box", &[UNIT_BOUNDS.min, UNIT_BOUNDS.max])?;
    let mut inputs = Vec::new();
    let mut transform_buffers = Vec::new();
    let mut structures = Vec::new();
    for (id, content) in batch {
        let input = match content {
            Content::Mesh { mesh, opaque } => Input::triangles(&device, mesh.parts(), opaque, flags),
            Content::Static { members, origin } => {
                let placed = |member: &StaticMember| rows(Affine3A::from_translation(-*origin) * member.transform);
                let transforms =
                    recorder.upload("static transforms", &members.iter().map(placed).collect::<Vec<_>>())?;
                Input::placed_triangles(&device, members, transform_buffers.push_mut(transforms).address(), flags)
            }
            Content::Sphere => Input::one_box(&device, unit_box.address(), flags),
        };
        structures.push((*id, input.allocate(&device)?));
        inputs.push(input);
    }
    let builds = inputs.iter().zip(&structures).map(|(input, (_, structure))| (input, structure, Update::Rebuild));
    record(recorder.pass("bottom level"), &builds.collect::<Vec<_>>())?;
    let measurement = Measurement::start(recorder.barrier(), structures.iter().map(|(id, built)| (*id, built)))?;
    Ok((structures, measurement))
}

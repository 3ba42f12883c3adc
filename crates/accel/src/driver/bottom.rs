//! Bottom-level structures. Rigid ones are compacted a few frames after their build, once their sizes are known.

use std::collections::{BTreeMap, HashMap, VecDeque};

use sunlit_shaders::layout::Part;
use sunlit_vulkan_core::{Address, Device, Recorder, Result};

use super::build::{Flags, Input, record};
use super::compaction::{Measurement, compact};
use super::structure::Structure;
use crate::policy::Update;
use crate::{BlasId, Content, UNIT_BOUNDS};

#[derive(Default)]
pub(super) struct BottomLevel {
    waiting: BTreeMap<BlasId, Content>,
    rigid: HashMap<BlasId, Structure>,
    posed: HashMap<BlasId, (Input, Structure)>,
    measuring: Vec<Measurement>,
    /// With their compacted sizes.
    measured: VecDeque<(BlasId, u64)>,
}

impl BottomLevel {
    pub fn add(&mut self, id: BlasId, content: Content) {
        self.waiting.insert(id, content);
    }

    pub fn add_posed(&mut self, device: &Device, id: BlasId, parts: &[Part], opaque: &[bool]) -> Result<Address> {
        let input = Input::triangles(device, parts, opaque, Flags::PREFER_FAST_BUILD | Flags::ALLOW_UPDATE);
        let structure = input.allocate(device)?;
        Ok(self.posed.entry(id).or_insert((input, structure)).1.address)
    }

    pub fn remove(&mut self, id: BlasId) {
        self.waiting.remove(&id);
        self.rigid.remove(&id);
        self.posed.remove(&id);
    }

    /// Builds the oldest that wait, until it has done this many triangles.
    pub fn build(&mut self, recorder: &mut Recorder, most_triangles: usize) -> Result<Vec<(BlasId, Address)>> {
        if self.waiting.is_empty() {
            return Ok(Vec::new());
        }
        let (device, flags) = (recorder.device().clone(), Flags::PREFER_FAST_TRACE | Flags::ALLOW_COMPACTION);
        let unit_box = recorder.upload("sphere's box", &[UNIT_BOUNDS.min, UNIT_BOUNDS.max])?;
        let (mut builds, mut triangles) = (Vec::new(), 0);
        while (builds.is_empty() || triangles < most_triangles)
            && let Some((id, content)) = self.waiting.pop_first()
        {
            let input = match &content {
                Content::Mesh { mesh, opaque } => {
                    triangles += mesh.source().triangle_count();
                    Input::triangles(&device, mesh.parts(), opaque, flags)
                }
                Content::Sphere => Input::one_box(&device, unit_box.address(), flags),
            };
            builds.push((id, input.allocate(&device)?, input));
        }
        let batch: Vec<_> = builds.iter().map(|(_, structure, input)| (input, structure, Update::Rebuild)).collect();
        record(recorder.pass("bottom level"), &batch)?;
        self.measuring.push(Measurement::start(recorder.barrier(), builds.iter().map(|(id, built, _)| (*id, built)))?);
        let addresses = builds.iter().map(|(id, structure, _)| (*id, structure.address)).collect();
        self.rigid.extend(builds.into_iter().map(|(id, structure, _)| (id, structure)));
        Ok(addresses)
    }

    pub fn update_posed(&mut self, recorder: &mut Recorder, updates: &[(BlasId, Update)]) -> Result<()> {
        // Drivers run like builds side by side, and unlike ones in turn.
        [Update::Rebuild, Update::Refit].into_iter().try_for_each(|kind| {
            let alike = updates.iter().filter(|(_, update)| *update == kind).map(|(id, _)| &self.posed[id]);
            record(recorder, &alike.map(|(input, structure)| (input, structure, kind)).collect::<Vec<_>>())
        })
    }

    /// Copies measured structures into smaller ones, until it has done this many bytes. Returns those that moved.
    pub fn compact(&mut self, recorder: &mut Recorder, most_bytes: usize) -> Result<Vec<(BlasId, Address)>> {
        for measurement in self.measuring.extract_if(.., |measurement| measurement.has_arrived()) {
            self.measured.extend(measurement.sizes()?);
        }
        let (mut moved, mut bytes) = (Vec::new(), 0);
        while (moved.is_empty() || bytes < most_bytes)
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

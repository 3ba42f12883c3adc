//! Which instances the static BLAS holds.

use sunlit_accel::{Accel, StaticMember, from_rows};
use sunlit_shaders::layout::{self, INSTANCE_OUTLINE, INSTANCE_SHOWN};
use sunlit_vulkan_core::{Recorder, Result, Uploads};

use super::Instances;
use crate::gpu_scene::batches::Batches;
use crate::gpu_scene::static_choice;
use crate::gpu_scene::statics::Occasion;

impl Instances {
    /// Moves instances into and out of the static BLAS. That changes no picture.
    pub fn update_statics(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        batches: &mut Batches,
        accel: &mut Accel,
        occasion: Occasion,
    ) -> Result<()> {
        let mut affected = Vec::new();
        if self.statics.is_due_for_survey(occasion) {
            let slots = static_choice::slots_worth_copying(batches).into_iter();
            let candidates = slots.filter_map(|slot| self.as_static(slot, self.table.rows()[slot as usize], batches));
            let candidates = candidates.collect();
            affected = self.statics.survey(recorder, accel, candidates, occasion)?;
        }
        if occasion.waits && self.statics.is_building() {
            accel.build_blases(recorder, uploads, None)?;
        }
        affected.extend(self.statics.switch(accel));
        for slot in affected {
            if slot < self.slots.count() {
                self.settle(slot, batches, accel);
            }
        }
        Ok(())
    }

    /// What the static BLAS would hold of an instance with this row, if it may hold it.
    pub(super) fn as_static(&self, slot: u32, row: layout::Instance, batches: &Batches) -> Option<StaticMember> {
        let is_turned = self.motions[slot as usize].is_derived;
        if row.flags & (INSTANCE_SHOWN | INSTANCE_OUTLINE) != INSTANCE_SHOWN || is_turned {
            return None;
        }
        let drawn = self.memberships[slot as usize]?.drawn(batches)?;
        let (mergeable, transform) = (drawn.mergeable.as_ref()?, from_rows(row.world_from_object));
        Some(StaticMember {
            slot,
            mesh: drawn.mesh.clone()?,
            transform,
            bounds: drawn.rest_bounds.transformed(transform),
            opaque: mergeable.opaque.clone(),
            escapes_raster: mergeable.escapes_raster,
        })
    }
}

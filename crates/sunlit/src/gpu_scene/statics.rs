//! Finds the instances that stand still, and keeps them in the static BLAS.
//!
//! One that changes leaves at once, and is traced by its own BLAS again. The static BLAS is then rebuilt in the
//! background. Time is counted in updates, so that frames which wait for their builds do not depend on a clock.

use std::collections::HashMap;

use glam::Affine3A;
use sunlit_accel::{Accel, StaticBlas, StaticMember};
use sunlit_vulkan_core::{Recorder, Result};

use super::static_choice::{area, choose, triangles};

/// The updates between surveys. An instance stands still if two surveys find it in the same place.
const SURVEY_INTERVAL: u64 = 30;
/// One that has left must rest for this many updates, and for twice as many the next time, so that doors stay out.
const REST_AFTER_LEAVING: u64 = 300;
/// Newcomers are worth a rebuild once their boxes have this fraction of the whole area.
const MIN_GROWTH: f32 = 0.05;
/// A frame waits for the CPU's build only if this fraction of the triangles is new or gone.
const MIN_CHANGE_TO_WAIT_FOR: f32 = 0.25;

/// What the current update is like.
#[derive(Clone, Copy)]
pub(super) struct Occasion {
    pub has_changed: bool,
    pub has_new_shapes: bool,
    /// Whether it waits for every build.
    pub waits: bool,
    pub builds_on_cpu: bool,
}

/// What a survey knows of an instance.
#[derive(Clone, Copy)]
struct Sighting {
    transform: Affine3A,
    /// The mesh's address, which is only compared.
    mesh: usize,
    /// The update from which it counts as still.
    still_from: u64,
    rest: u64,
}

struct Merged {
    blas: StaticBlas,
    /// Those that have not left.
    members: HashMap<u32, StaticMember>,
    departed_triangles: usize,
}

#[derive(Default)]
pub(super) struct Statics {
    shown: Option<Merged>,
    building: Option<Merged>,
    sightings: HashMap<u32, Sighting>,
    clock: u64,
    next_survey: u64,
    /// Whether another survey could come out differently.
    is_unsettled: bool,
    is_worthless: bool,
}

impl Statics {
    pub fn shown(&self) -> Option<&StaticBlas> {
        self.shown.as_ref().map(|merged| &merged.blas)
    }

    pub fn is_building(&self) -> bool {
        self.building.is_some()
    }

    /// Whether every change to the instance must be told to [`keep_if_unchanged`](Self::keep_if_unchanged).
    pub fn watches(&self, slot: u32) -> bool {
        self.shown.iter().chain(&self.building).any(|merged| merged.members.contains_key(&slot))
    }

    /// Returns whether the instance is still in the BLAS that is shown.
    pub fn keep_if_unchanged(&mut self, slot: u32, now: Option<StaticMember>, accel: &mut Accel) -> bool {
        let mut has_left = false;
        for merged in self.shown.iter_mut().chain(&mut self.building) {
            let has_changed = |member: &StaticMember| !now.as_ref().is_some_and(|now| now.matches(member));
            if merged.members.get(&slot).is_some_and(has_changed)
                && let Some(member) = merged.members.remove(&slot)
            {
                merged.departed_triangles += triangles(&member);
                merged.blas.note_gap(accel);
                has_left = true;
            }
        }
        if has_left && let Some(sighting) = self.sightings.get_mut(&slot) {
            sighting.rest = sighting.rest.saturating_mul(2).max(REST_AFTER_LEAVING);
            sighting.still_from = self.clock.saturating_add(sighting.rest);
        }
        self.shown.as_ref().is_some_and(|merged| merged.members.contains_key(&slot))
    }

    /// The next entity in this slot has a past of its own.
    pub fn forget(&mut self, slot: u32) {
        self.sightings.remove(&slot);
    }

    /// Call it once in each update.
    pub fn is_due_for_survey(&mut self, occasion: Occasion) -> bool {
        self.clock += 1;
        self.is_unsettled |= occasion.has_changed;
        let is_time = self.clock >= self.next_survey || (occasion.waits && occasion.has_new_shapes);
        self.is_unsettled && is_time && self.building.is_none()
    }

    /// Starts a build if that pays. Returns the slots to settle.
    pub fn survey(
        &mut self,
        recorder: &mut Recorder,
        accel: &mut Accel,
        candidates: Vec<StaticMember>,
        occasion: Occasion,
    ) -> Result<Vec<u32>> {
        let is_regular = self.clock >= self.next_survey;
        if is_regular {
            self.next_survey = self.clock + SURVEY_INTERVAL;
        }
        let chosen = choose(self.those_at_rest(candidates, occasion));
        self.is_unsettled |= !is_regular;
        if chosen.is_empty() {
            self.is_worthless = true;
            return Ok(Vec::new());
        }
        if !self.is_worth_building(&chosen, occasion, is_regular) {
            return Ok(Vec::new());
        }
        let blas = StaticBlas::new(recorder, accel, &chosen)?;
        let slots = chosen.iter().map(|member| member.slot).collect();
        let members = chosen.into_iter().map(|member| (member.slot, member)).collect();
        self.building = Some(Merged { blas, members, departed_triangles: 0 });
        Ok(slots)
    }

    fn those_at_rest(&mut self, mut candidates: Vec<StaticMember>, occasion: Occasion) -> Vec<StaticMember> {
        let earlier = std::mem::take(&mut self.sightings);
        // A frame that waits may be the only one, so it takes a new scene to be still.
        let first_rest = if occasion.waits && occasion.has_new_shapes { 0 } else { SURVEY_INTERVAL };
        self.is_unsettled = false;
        candidates.retain(|member| {
            let (transform, mesh) = (member.transform, std::sync::Arc::as_ptr(&member.mesh).addr());
            let sighting = match earlier.get(&member.slot) {
                Some(&old) if old.transform == transform && old.mesh == mesh => old,
                Some(&old) => Sighting { transform, mesh, still_from: self.clock.saturating_add(old.rest), ..old },
                None => Sighting { transform, mesh, still_from: self.clock + first_rest, rest: SURVEY_INTERVAL },
            };
            self.sightings.insert(member.slot, sighting);
            self.is_unsettled |= sighting.still_from > self.clock;
            sighting.still_from <= self.clock
        });
        candidates
    }

    fn is_worth_building(&self, chosen: &[StaticMember], occasion: Occasion, is_regular: bool) -> bool {
        let Some(shown) = &self.shown else { return true };
        let newcomers = || chosen.iter().filter(|member| !shown.members.contains_key(&member.slot));
        if occasion.waits && (occasion.builds_on_cpu || !is_regular) {
            let changed = shown.departed_triangles + newcomers().map(triangles).sum::<usize>();
            return changed as f32 >= MIN_CHANGE_TO_WAIT_FOR * chosen.iter().map(triangles).sum::<usize>() as f32;
        }
        let own_area = |member: &StaticMember| area(member.bounds);
        let growth = newcomers().map(own_area).sum::<f32>() / chosen.iter().map(own_area).sum::<f32>();
        shown.departed_triangles > 0 || growth >= MIN_GROWTH
    }

    /// Shows a finished build, or drops a BLAS that has lost its use. Returns the slots to settle.
    pub fn switch(&mut self, accel: &mut Accel) -> Vec<u32> {
        let mut successor = self.building.take_if(|merged| accel.is_ready(merged.blas.id()));
        let is_empty = self.shown.as_ref().is_some_and(|merged| merged.members.is_empty());
        if !std::mem::take(&mut self.is_worthless) && !is_empty && successor.is_none() {
            return Vec::new();
        }
        let mut slots = Vec::new();
        if let Some(merged) = &mut successor {
            merged.blas.show(accel);
            if merged.departed_triangles > 0 {
                merged.blas.note_gap(accel);
            }
            slots.extend(merged.members.keys());
        }
        if let Some(old) = std::mem::replace(&mut self.shown, successor) {
            slots.extend(old.members.keys());
            old.blas.remove(accel);
        }
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}

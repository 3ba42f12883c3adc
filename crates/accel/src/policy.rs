//! Chooses between refitting and rebuilding the top level, alike for every tracer.

use crate::Placement;

/// A refit keeps the tree's shape, so boxes swell as instances travel. This is how many of their own diameters
/// they may travel on average.
const MOST_MEAN_DRIFT: f32 = 2.0;
/// Turning and scaling wear a tree down too, and are not measured.
const MOST_REFITS: u32 = 240;

/// How the top level is brought up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlasUpdate {
    /// The same instances, in new boxes.
    Refit,
    /// From nothing.
    Rebuild,
}

pub(crate) struct Policy {
    needed: Option<TlasUpdate>,
    instances: u32,
    drift: f32,
    refits: u32,
}

impl Default for Policy {
    fn default() -> Self {
        // An empty world needs a top level too.
        Self { needed: Some(TlasUpdate::Rebuild), instances: 0, drift: 0.0, refits: 0 }
    }
}

impl Policy {
    pub fn demand_rebuild(&mut self) {
        self.needed = Some(TlasUpdate::Rebuild);
    }

    pub fn note(&mut self, before: Option<&Placement>, after: Option<&Placement>) {
        self.instances = self.instances + u32::from(after.is_some()) - u32::from(before.is_some());
        match (before, after) {
            _ if before == after => {}
            (Some(before), Some(after)) if before.blas == after.blas => {
                let diameter = (2.0 * after.bounds.radius()).max(f32::MIN_POSITIVE);
                self.drift += before.bounds.center().distance(after.bounds.center()) / diameter;
                self.needed.get_or_insert(TlasUpdate::Refit);
            }
            // Vulkan forbids a refit that changes which instances are active.
            _ => self.demand_rebuild(),
        }
    }

    /// What this frame needs, if anything.
    pub fn decide(&mut self) -> Option<TlasUpdate> {
        let is_worn = self.refits >= MOST_REFITS || self.drift > MOST_MEAN_DRIFT * self.instances as f32;
        if self.needed.take()? == TlasUpdate::Refit && !is_worn {
            self.refits += 1;
            return Some(TlasUpdate::Refit);
        }
        (self.drift, self.refits) = (0.0, 0);
        Some(TlasUpdate::Rebuild)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::TlasUpdate::*;
    use super::*;
    use crate::{BlasId, Opacity, UNIT_BOUNDS};

    fn at(x: f32) -> Placement {
        let world_from_object = Affine3A::from_translation(Vec3::X * x);
        let bounds = UNIT_BOUNDS.transformed(world_from_object);
        Placement {
            blas: BlasId(1),
            world_from_object,
            bounds,
            opacity: Opacity::All,
            is_sphere: false,
            escapes_raster: false,
        }
    }

    fn after(policy: &mut Policy, before: Option<Placement>, after: Option<Placement>) -> Option<TlasUpdate> {
        policy.note(before.as_ref(), after.as_ref());
        policy.decide()
    }

    #[test]
    fn small_moves_refit_and_anything_else_rebuilds() {
        let policy = &mut Policy::default();
        assert_eq!([policy.decide(), policy.decide()], [Some(Rebuild), None]);
        assert_eq!(after(policy, None, Some(at(0.0))), Some(Rebuild));
        assert_eq!(after(policy, Some(at(0.0)), Some(at(0.0))), None);
        assert_eq!(after(policy, Some(at(0.0)), Some(at(4.0))), Some(Refit));
        assert_eq!(after(policy, Some(at(4.0)), Some(at(8.0))), Some(Rebuild));
        assert_eq!(after(policy, Some(at(8.0)), Some(Placement { blas: BlasId(2), ..at(8.0) })), Some(Rebuild));
        // One leaves and another arrives: the count is the same, but the active slots are not.
        policy.note(Some(&at(8.0)), None);
        assert_eq!(after(policy, None, Some(at(8.0))), Some(Rebuild));
    }

    #[test]
    fn refits_do_not_go_on_for_ever() {
        let policy = &mut Policy::default();
        after(policy, None, Some(at(0.0)));
        let refits = (0..1000).take_while(|_| after(policy, Some(at(0.0)), Some(at(1e-4))) == Some(Refit)).count();
        assert_eq!(refits, MOST_REFITS as usize);
    }
}

//! Chooses between refitting and rebuilding, in the same way for every tracer.

use crate::BlasId;

/// A refit keeps the BVH's topology, so boxes grow as instances move. The TLAS is rebuilt once instances have moved
/// this many of their own diameters on average.
const MAX_MEAN_DRIFT: f32 = 2.0;
/// Rotation and scaling also degrade a BVH but are not measured, so the number of refits is limited too.
const MAX_REFITS: u32 = 240;
/// A posed mesh is due for a rebuild once it has moved this fraction of its radius from the pose it was built in.
const MAX_DEFORMATION: f32 = 0.3;
/// The budget for those rebuilds, in triangles a frame. At least one mesh is always rebuilt.
const MAX_REBUILT_TRIANGLES: usize = 100_000;

/// How an acceleration structure is brought up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    /// Keeps the topology, and recomputes the boxes.
    Refit,
    /// Builds it from scratch.
    Rebuild,
}

/// What has happened to the instances since the TLAS was last built.
pub struct TlasPolicy {
    needed: Option<Update>,
    drift: f64,
    refits: u32,
}

impl Default for TlasPolicy {
    fn default() -> Self {
        // An empty world needs a TLAS too.
        Self { needed: Some(Update::Rebuild), drift: 0.0, refits: 0 }
    }
}

impl TlasPolicy {
    /// An instance came, went or changed its shape. Vulkan forbids a refit that changes which ones are active.
    pub fn demand_rebuild(&mut self) {
        self.needed = Some(Update::Rebuild);
    }

    /// Instances have moved by a total of this many of their own diameters.
    pub fn note_move(&mut self, diameters: f32) {
        self.drift += f64::from(diameters);
        self.needed.get_or_insert(Update::Refit);
    }

    /// What this frame needs, if anything.
    pub(crate) fn decide(&mut self, instances: u32) -> Option<Update> {
        let can_refit = self.refits < MAX_REFITS && self.drift <= f64::from(MAX_MEAN_DRIFT) * f64::from(instances);
        if self.needed.take()? == Update::Refit && can_refit {
            self.refits += 1;
            return Some(Update::Refit);
        }
        self.drift = 0.0;
        self.refits = 0;
        Some(Update::Rebuild)
    }
}

/// A mesh with a new pose.
#[derive(Clone, Copy)]
pub(crate) struct Reposed {
    pub id: BlasId,
    pub triangles: usize,
    /// `None` if it has never been built.
    pub deformation: Option<f32>,
}

/// Builds new meshes, rebuilds the most deformed ones within the budget, and refits the rest.
pub(crate) fn decide_posed(mut meshes: Vec<Reposed>) -> Vec<(BlasId, Update)> {
    let deformation = |mesh: &Reposed| mesh.deformation.unwrap_or(0.0);
    meshes.sort_by(|first, second| deformation(second).total_cmp(&deformation(first)));
    let mut rebuilt = 0;
    let decide = |mesh: Reposed| {
        let is_due =
            deformation(&mesh) > MAX_DEFORMATION && (rebuilt == 0 || rebuilt + mesh.triangles <= MAX_REBUILT_TRIANGLES);
        rebuilt += if is_due { mesh.triangles } else { 0 };
        (mesh.id, if is_due || mesh.deformation.is_none() { Update::Rebuild } else { Update::Refit })
    };
    meshes.into_iter().map(decide).collect()
}

#[cfg(test)]
mod tests {
    use super::Update::*;
    use super::*;

    #[test]
    fn small_moves_refit_and_anything_else_rebuilds() {
        let mut policy = TlasPolicy::default();
        assert_eq!([policy.decide(0), policy.decide(0)], [Some(Rebuild), None]);
        let mut after_moving = |diameters| {
            policy.note_move(diameters);
            policy.decide(10)
        };
        assert_eq!([15.0, 15.0, 15.0].map(&mut after_moving), [Some(Refit), Some(Rebuild), Some(Refit)]);
        assert_eq!(after_moving(f32::NAN), Some(Rebuild));
        policy.demand_rebuild();
        policy.note_move(0.1);
        assert_eq!(policy.decide(10), Some(Rebuild));
    }

    #[test]
    fn refits_do_not_go_on_for_ever() {
        let mut policy = TlasPolicy::default();
        policy.decide(1);
        let refits = (0..1000).take_while(|_| {
            policy.note_move(0.0);
            policy.decide(1) == Some(Refit)
        });
        assert_eq!(refits.count(), MAX_REFITS as usize);
    }

    #[test]
    fn new_meshes_are_built_and_the_most_deformed_rebuilt_within_the_budget() {
        let mesh = |id, triangles, deformation| Reposed { id: BlasId(id), triangles, deformation };
        let rebuilt = |meshes: &[Reposed]| {
            let updates = decide_posed(meshes.to_vec()).into_iter().filter(|(_, update)| *update == Rebuild);
            updates.map(|(id, _)| id.0).collect::<Vec<_>>()
        };
        let fresh = mesh(1, 10, Some(0.1));
        let new = mesh(2, 900_000, None);
        assert_eq!(rebuilt(&[fresh, mesh(3, 60_000, Some(0.5)), mesh(4, 60_000, Some(0.9)), new]), [4, 2]);
        assert_eq!(rebuilt(&[fresh, mesh(5, 900_000, Some(0.5))]), [5]);
    }
}

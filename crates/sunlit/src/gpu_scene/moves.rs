//! The hot path for instances that move. In the usual case, only the instance's row changes.

use glam::{Affine3A, Vec3A};
use sunlit_accel::rows;
use sunlit_shaders::layout::{INSTANCE_MIRRORED, Instance};

use super::placement;

/// The data that a move needs besides the instance's row.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    pub scale: f32,
    /// How far its shape reaches from the origin, and the shape's diameter.
    pub reach: f32,
    pub diameter: f32,
    /// Whether a move changes nothing but its row: it is shown, emits no light, and is not in the static BLAS.
    pub is_plain: bool,
    /// Whether its row comes from a pose or from the camera, and not from its transform alone.
    pub is_derived: bool,
}

/// The work that moves have left for the update.
#[derive(Default)]
pub(super) struct Moves {
    /// The total distance that plain instances have moved, in their own diameters. `None` if none has moved.
    pub drift: Option<f32>,
    /// The slots of the other moved instances, which need a full update.
    pub unsettled: Vec<u32>,
}

impl Moves {
    /// Moves `row`, and returns whether that changed it.
    // Without inlining, `motion` arrives in a vector register, and unpacking it takes most of the time.
    #[inline(always)]
    pub fn note(&mut self, slot: u32, motion: Motion, row: &mut Instance, transform: &Affine3A) -> bool {
        let transform = Affine3A { matrix3: transform.matrix3 * motion.scale, ..*transform };
        let world_from_object = rows(transform);
        if motion.is_derived || world_from_object == row.world_from_object {
            return false;
        }
        let old = std::mem::replace(&mut row.world_from_object, world_from_object);
        match placement::check(&transform, motion.reach) {
            Ok(placed) if motion.is_plain && placed.is_mirrored == (row.flags & INSTANCE_MIRRORED != 0) => {
                let travel = transform.translation - Vec3A::from(old.map(|row| row[3]));
                self.add_drift((travel.length_squared() / placed.scale_squared).sqrt() / motion.diameter);
            }
            _ => self.unsettled.push(slot),
        }
        true
    }

    pub fn append(&mut self, other: Self) {
        if let Some(drift) = other.drift {
            self.add_drift(drift);
        }
        self.unsettled.extend(other.unsettled);
    }

    fn add_drift(&mut self, diameters: f32) {
        self.drift = Some(self.drift.unwrap_or(0.0) + diameters);
    }
}

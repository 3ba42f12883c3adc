use bevy_ecs::component::Component;
use bevy_transform::components::Transform;

use crate::removals::report_removal;

/// Turns an entity's mesh so that its +Z faces whichever camera is drawing, as a particle or a label needs.
///
/// The entity keeps its place and scale, and its own rotation is ignored. Its children do not turn with it, and a
/// skinned or morphed mesh does not turn at all.
///
/// ```
/// # use sunlit::prelude::*;
/// # let mut world = World::new();
/// let puff = Handle::new(Mesh::from(Geometry::quad(0.5, 0.5)?));
/// world.spawn((MeshInstance::new(puff), Billboard::FACING.with_roll(0.3), Transform::from_xyz(0.0, 2.0, 0.0)));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct Billboard {
    /// Whether it turns only about +Y, as a tree or a flame should.
    pub upright: bool,
    /// Spins it anticlockwise in its own plane, in radians.
    pub roll: f32,
}

impl Billboard {
    /// Parallel to the picture.
    pub const FACING: Self = Self { upright: false, roll: 0.0 };
    /// Standing.
    pub const UPRIGHT: Self = Self { upright: true, roll: 0.0 };

    /// Sets [`roll`](Self::roll).
    pub const fn with_roll(self, roll: f32) -> Self {
        Self { roll, ..self }
    }
}

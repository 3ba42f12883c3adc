use bevy_ecs::prelude::*;

use crate::Transform;

/// Shows an entity that the fixed schedule moves between its last two steps, so that it is smooth at any frame rate.
///
/// Fixed systems see its true `Transform`, and the other systems see what is drawn. A translation, rotation or scale
/// that is written outside the fixed schedule takes effect at once.
///
/// ```
/// # use sunlit::{Interpolated, prelude::*};
/// # let mut world = World::new();
/// world.spawn((Sphere::new(0.5), Interpolated::default()));
/// ```
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct Interpolated(Option<Poses>);

#[derive(Clone, Copy, Debug)]
struct Poses {
    previous: Transform,
    latest: Transform,
    /// What was last written here, to tell what the game has written since.
    shown: Transform,
}

impl Interpolated {
    /// Shows this step's move as a jump, as a teleport needs.
    pub fn snap(&mut self) {
        self.0 = None;
    }
}

type Entities<'world, 'state> = Query<'world, 'state, (&'static mut Transform, &'static mut Interpolated)>;

/// Gives each entity its true transform back.
pub(super) fn restore(mut entities: Entities<'_, '_>) {
    for (mut transform, mut interpolated) in &mut entities {
        let Some(Poses { previous, latest, shown }) = &mut interpolated.0 else { continue };
        for pose in [previous, &mut *latest] {
            if transform.translation != shown.translation {
                pose.translation = transform.translation;
            }
            if transform.rotation != shown.rotation {
                pose.rotation = transform.rotation;
            }
            if transform.scale != shown.scale {
                pose.scale = transform.scale;
            }
        }
        transform.set_if_neq(*latest);
    }
}

pub(super) fn begin_step(mut entities: Entities<'_, '_>) {
    for (transform, mut interpolated) in &mut entities {
        interpolated.0 = Some(Poses { previous: *transform, latest: *transform, shown: *transform });
    }
}

/// Shows each entity this `fraction` of the way through its last step.
pub(super) fn show(In(fraction): In<f32>, mut entities: Entities<'_, '_>) {
    for (mut transform, mut interpolated) in &mut entities {
        let Some(poses) = &mut interpolated.0 else { continue };
        let (from, to) = (poses.previous, *transform);
        poses.latest = to;
        // What rests is not written, so that it costs the renderer nothing.
        poses.shown = if from == to {
            to
        } else {
            Transform {
                translation: from.translation + fraction * (to.translation - from.translation),
                rotation: from.rotation.slerp(to.rotation, fraction),
                scale: from.scale + fraction * (to.scale - from.scale),
            }
        };
        transform.set_if_neq(poses.shown);
    }
}

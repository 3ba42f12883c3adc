//! Guards walk their rounds, and see the player only with a clear line of sight and enough light.

use std::f32::consts::PI;

use sunlit::Pending;
use sunlit::prelude::*;

use crate::figure::Figure;
use crate::level::InLevel;
use crate::physics::{Body, Physics};
use crate::player::Player;
use crate::rules::Heist;
use crate::{Outcome, SCENERY};

const SPEED: f32 = 1.2;
const EYES: Vec3 = Vec3::new(0.0, 1.6, 0.0);
const CHEST: Vec3 = Vec3::new(0.0, 1.1, 0.0);
const HALF_FIELD_OF_VIEW: f32 = 1.1;
/// Below this many lux, the player cannot be made out from further than an arm's length.
pub const SHADOW_LUX: f32 = 0.7;
const ARMS_LENGTH: f32 = 1.2;

/// A watchman.
#[derive(Component)]
pub struct Guard {
    /// The next stop is the first.
    round: Vec<Vec3>,
    /// Whether it sees the player now.
    pub sees_player: bool,
}

/// Started on one frame and read on the next, when the GPU has finished them.
#[derive(Resource)]
struct PendingQueries {
    guards: Vec<Entity>,
    is_clear: Pending<Vec<bool>>,
    light: Pending<Vec<Vec3>>,
}

pub fn spawn(world: &mut World, round: Vec<Vec3>) {
    let guard = world.resource::<Figure>().clone().spawn(world, round[0], [0.9, 0.2, 0.15]);
    world.entity_mut(guard).insert((InLevel, Guard { round, sees_player: false }));
    let chest = sunlit::find_named(world, guard, "Chest").expect("a figure has a chest");
    let ahead =
        Transform::from_xyz(0.0, 0.1, 0.3).with_rotation(Quat::from_rotation_y(PI) * Quat::from_rotation_x(-0.1));
    world.spawn((Light::spot(25.0, 0.15, 0.35).with_color([0.8, 0.9, 1.0]).with_range(9.0), ahead, ChildOf(chest)));
}

pub fn patrol(
    (time, mut physics): (Res<Time>, ResMut<Physics>),
    player: Single<&Transform, With<Player>>,
    mut guards: Query<(&mut Guard, &Body, &Transform)>,
) {
    for (mut guard, &body, transform) in &mut guards {
        if transform.translation.distance(guard.round[0]) < 0.3 {
            guard.round.rotate_left(1);
        }
        let goal = if guard.sees_player { player.translation } else { guard.round[0] };
        physics.walk(body, SPEED * (goal - transform.translation).with_y(0.0).normalize_or_zero(), time.delta());
    }
}

pub fn watch(world: &mut World) -> Outcome {
    let chest = world.query_filtered::<&Transform, With<Player>>().single(world)?.translation + CHEST;
    let mut guards = world.query::<(Entity, &mut Guard, &Transform)>();
    if let Some(pending) = world.remove_resource::<PendingQueries>() {
        let lux = pending.light.wait()?[0].element_sum() / 3.0;
        world.resource_mut::<Heist>().lux = lux;
        for (entity, is_clear) in pending.guards.into_iter().zip(pending.is_clear.wait()?) {
            let Ok((_, mut guard, transform)) = guards.get_mut(world, entity) else { continue };
            let towards = (chest - transform.translation).with_y(0.0);
            let is_in_view = transform.back().angle_between(towards) < HALF_FIELD_OF_VIEW;
            guard.sees_player = is_clear && is_in_view && (lux > SHADOW_LUX || towards.length() < ARMS_LENGTH);
        }
    }

    let sight = |transform: &Transform| Ray::between(transform.translation + EYES, chest).with_layers(SCENERY);
    let (guards, rays): (Vec<Entity>, Vec<Ray>) =
        guards.iter(world).map(|(entity, _, transform)| (entity, sight(transform))).unzip();
    world.resource_scope(|world, mut renderer: Mut<'_, Renderer>| {
        let is_clear = renderer.lines_of_sight(world, &rays)?;
        let light = renderer.measure_light(world, &[LightMeter::at(chest).with_layers(SCENERY)])?;
        world.insert_resource(PendingQueries { guards, is_clear, light });
        Ok(())
    })
}

//! Walking and looking.

use sunlit::glam::EulerRot;
use sunlit::prelude::*;

use crate::Outcome;
use crate::figure::{self, Figure};
use crate::level::InLevel;
use crate::physics::{Body, Physics};

/// How far the view turns for each count of the mouse.
pub const RADIANS_PER_COUNT: f32 = 0.0025;
const SPEED: f32 = 3.2;
const AIM_SECONDS: f32 = 0.8;

/// The thief.
#[derive(Component)]
pub struct Player {
    /// Where the camera looks, in radians anticlockwise from −Z.
    pub yaw: f32,
    /// Upwards, in radians.
    pub pitch: f32,
}

impl Player {
    pub(crate) fn gaze(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }
}

pub fn spawn(world: &mut World, feet: Vec3) {
    let player = world.resource::<Figure>().clone().spawn(world, feet, [0.35, 0.6, 0.9]);
    world.entity_mut(player).insert((InLevel, Player { yaw: 3.6, pitch: -0.15 }));
}

pub fn look(input: Res<Input>, window: Res<Window>, mut player: Single<&mut Player>) {
    if window.grabs_cursor {
        player.yaw -= RADIANS_PER_COUNT * input.motion.x;
        player.pitch = (player.pitch - RADIANS_PER_COUNT * input.motion.y).clamp(-1.2, 0.9);
    }
}

pub fn walk(input: Res<Input>, time: Res<Time>, mut physics: ResMut<Physics>, player: Single<(&Player, &Body)>) {
    let (player, &body) = *player;
    let wanted = Vec3::new(input.axis(Key::A, Key::D), 0.0, input.axis(Key::W, Key::S)).normalize_or_zero();
    physics.walk(body, SPEED * (Quat::from_rotation_y(player.yaw) * wanted), time.delta());
}

/// The arms come up for a shot, whatever the legs are doing.
pub fn aim(input: Res<Input>, mut player: Single<&mut AnimationPlayer, With<Player>>) -> Outcome {
    let layer = player.layer(figure::AIM)?;
    if input.was_pressed(PointerButton::Primary) {
        layer.restart();
        layer.weight = 1.0;
    } else if layer.time() >= AIM_SECONDS {
        layer.weight = 0.0;
    }
    Ok(())
}

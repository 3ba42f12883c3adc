//! Walking and looking.

use sunlit::glam::EulerRot;
use sunlit::prelude::*;

use crate::figure::Figure;
use crate::level::InLevel;
use crate::physics::{Body, Physics};

/// How far the view turns for each count of the mouse.
pub const RADIANS_PER_COUNT: f32 = 0.0025;
const SPEED: f32 = 3.2;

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

pub fn steer(
    (input, time, window): (Res<Input>, Res<Time>, Res<Window>),
    mut physics: ResMut<Physics>,
    mut player: Single<(&mut Player, &Body)>,
) {
    let (player, body) = &mut *player;
    if window.grabs_cursor {
        player.yaw -= RADIANS_PER_COUNT * input.motion.x;
        player.pitch = (player.pitch - RADIANS_PER_COUNT * input.motion.y).clamp(-1.2, 0.9);
    }
    let wanted = Vec3::new(input.axis(Key::A, Key::D), 0.0, input.axis(Key::W, Key::S)).normalize_or_zero();
    physics.walk(**body, SPEED * (Quat::from_rotation_y(player.yaw) * wanted), time.delta());
}

//! The camera over the player's shoulder, the minimap, and the keys that change how things are shown.

use rapier3d::prelude::QueryFilter;
use sunlit::prelude::*;
use sunlit::{Exposure, PostEffect};

use crate::guards::Guard;
use crate::level;
use crate::physics::{Body, Physics};
use crate::player::Player;
use crate::rules::Heist;

const HEAD: Vec3 = Vec3::new(0.0, 1.7, 0.0);
const BOOM: Vec3 = Vec3::new(0.6, 0.3, 3.0);
const EXPOSURE: Exposure = Exposure::Manual(1.0);

/// The main camera.
#[derive(Component)]
pub struct Eye;

pub fn spawn(world: &mut World) {
    let mut view = View::realtime();
    view.settings.exposure = EXPOSURE;
    world.spawn((Eye, Camera::perspective(1.0), view));

    let mut minimap = View::default();
    minimap.settings.mode = Mode::Raster;
    minimap.settings.exposure = EXPOSURE;
    minimap.settings.area = [0.8, 0.02, 0.19, 0.26];
    let above = Transform::from_translation(0.5 * level::SIZE + 10.0 * Vec3::Y).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
    world.spawn((Camera::orthographic(level::SIZE.z), above, minimap));
}

pub fn follow(
    (heist, physics): (Res<Heist>, Res<Physics>),
    player: Single<(&Player, &Transform), Without<Eye>>,
    mut eye: Single<(&mut Transform, &mut View), With<Eye>>,
) {
    let (player, feet) = *player;
    let gaze = player.gaze();
    let head = feet.translation + HEAD;
    // The camera stops short of a wall behind the player.
    let wall =
        physics.0.cast_ray(&rapier3d::prelude::Ray::new(head, gaze * BOOM), 1.1, true, QueryFilter::only_fixed());
    let reach = wall.map_or(1.0, |(_, distance)| distance / 1.1);
    let (transform, view) = &mut *eye;
    **transform = Transform::from_translation(head + gaze * BOOM * reach).with_rotation(gaze);
    view.post_effects = vec![PostEffect::vignette(0.4), PostEffect::new("alarm", [Vec4::splat(heist.alarm); 4])];
}

pub fn options(
    (input, mut window, mut lines): (Res<Input>, ResMut<Window>, ResMut<DebugLines>),
    bodies: Query<(&Transform, Option<&Guard>), With<Body>>,
) {
    if input.was_pressed(Key::Escape) {
        window.closes = !window.grabs_cursor;
        window.grabs_cursor = false;
    }
    window.grabs_cursor |= input.was_pressed(PointerButton::Primary);
    window.fullscreen ^= input.was_pressed(Key::F11);
    window.vsync ^= input.was_pressed(Key::V);
    if input.was_pressed(Key::F12) {
        println!("{}", window.take_screenshot().display());
    }
    if !input.is_held(Key::F1) {
        return;
    }
    for (transform, guard) in &bodies {
        let color = if guard.is_some_and(|guard| guard.sees_player) { Vec3::X } else { Vec3::Y };
        lines.sphere(transform.translation, 0.7, color);
        lines.line(transform.translation, transform.translation + 2.0 * transform.back(), color);
    }
}

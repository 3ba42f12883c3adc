//! For the tests of effects: one scene in every mode and on every tracer, seen directly and in a mirror.

use std::f32::consts::FRAC_PI_4;

use sunlit::prelude::*;
use sunlit_tests::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    pub tracer: Tracer,
    pub mode: Mode,
    pub in_mirror: bool,
}

/// A black world whose camera sees about 10 cm around the origin, from +Z. A mirror swaps left and right.
pub fn telescope(in_mirror: bool) -> World {
    let mirror = Vec3::new(0.0, 0.0, 3.2);
    let (eye, target) = if in_mirror { (mirror + 0.2 * Vec3::X, mirror) } else { (3.0 * Vec3::Z, Vec3::ZERO) };
    let mut world = stage(Camera::perspective(0.03), eye, target);
    let place = Transform::from_translation(mirror).with_rotation(Quat::from_rotation_y(3.0 * FRAC_PI_4));
    spawn(&mut world, Geometry::quad(0.05, 0.05), Material::metal(Vec3::ONE, 0.0), place);
    world
}

/// Every mode on `compute`. The other tracers have `path`, and `pipeline` has `reflect` too.
pub fn in_every_case(mut check: impl FnMut(&mut Rig, &mut World, Case)) {
    for tracer in tracers() {
        let modes: &[Mode] = match tracer {
            Tracer::Compute => &[Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster],
            Tracer::Pipeline => &[Mode::Path, Mode::Reflect],
            _ => &[Mode::Path],
        };
        for &mode in modes {
            // `raster` has no mirrors.
            for in_mirror in [false, true].into_iter().filter(|&in_mirror| !(in_mirror && mode == Mode::Raster)) {
                check(&mut Rig::new(tracer, mode, [8, 8]), &mut telescope(in_mirror), Case { tracer, mode, in_mirror });
            }
        }
    }
}

/// The mean of a new picture.
pub fn seen(rig: &mut Rig, world: &mut World) -> Vec3 {
    let samples = if rig.view.settings.mode == Mode::Path { 64 } else { 24 };
    mean(&rig.render(world, samples))
}

/// A white wall through the origin, which faces +Z.
pub fn wall(world: &mut World) -> Entity {
    spawn(world, Geometry::quad(8.0, 8.0), Material::diffuse(Vec3::ONE), Transform::IDENTITY)
}

/// A light at this place that points at the origin.
pub fn aimed(light: Light, place: impl Into<Vec3>) -> (Light, Transform) {
    (light, Transform::from_translation(place.into()).looking_at(Vec3::ZERO, Vec3::X))
}

pub fn plain_texture(color: [u8; 4]) -> Handle<Texture> {
    Texture::from_fn(4, 4, |_, _| color).unwrap().into()
}

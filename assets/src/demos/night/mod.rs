//! A wet street at night: torches, smoke, sparks, a patterned flashlight in fog, decals and a monitor.

mod marks;
mod street;

use std::f32::consts::{FRAC_PI_2, TAU};

use street::HALF_WIDTH;
use sunlit::prelude::*;
use sunlit::{
    EmitterShape, Error, Exposure, FogNoise, FogVolume, LifeCurve, ParticleEmitter, ParticleShading, ProjectedTexture,
    Settings,
};

use crate::craft::assembly::Assembly;
use crate::craft::{at, object, paint, shapes};
use crate::motion::Motion;
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "night",
    about: "A wet street with torches, smoke, sparks, a flashlight in fog, decals and a monitor",
    tracer: None,
    configure,
    spawn,
};

const EYE: Vec3 = Vec3::new(0.5, 1.55, 4.0);
const IRON: Vec3 = Vec3::splat(0.12);
/// The monitor is on this layer, which its own camera leaves out.
const SCREEN_LAYER: u32 = 1;
const EXPOSURE: Exposure = Exposure::Manual(1.2);

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Realtime;
    settings.exposure = EXPOSURE;
    settings.bloom = 0.04;
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    let mut sky = Sky::with_sun([-0.5, -0.45, 0.75]).with_moon([0.06, 0.4, -1.0]).with_clouds(0.3);
    sky.moonlight = 0.015;
    world.insert_resource(Environment::Sky(sky));
    world.spawn(FogVolume::height(0.035, 3.0).with_anisotropy(0.35).with_noise(FogNoise::default()));
    street::spawn(world)?;
    marks::spawn(world)?;
    spawn_fires(world)?;
    spawn_flashlight(world)?;
    spawn_monitor(world)?;
    Ok(Viewpoint { eye: EYE, target: Vec3::new(-0.2, 2.1, -8.0), fov: 55.0 })
}

fn spawn_fires(world: &mut World) -> Result<(), Error> {
    let mut iron = Assembly::default();
    let cup =
        shapes::lathe(&[[0.0, -0.03], [0.07, 0.0], [0.08, -0.02], [0.025, -0.14], [0.015, -0.55], [0.0, -0.56]], 12)?;
    for (seed, (side, z)) in (0..).zip([(-1.0, -1.2), (1.0, -9.0), (-1.0, -14.0), (1.0, -18.5)]) {
        let place = at(side * (HALF_WIDTH - 0.4), 2.45, z);
        let reach = [place.translation.x, side * HALF_WIDTH];
        iron.add(&cup, place, IRON);
        iron.block([reach[0].min(reach[1]), 2.1, z - 0.012], [reach[0].max(reach[1]), 2.13, z + 0.012], IRON);
        world.spawn((
            ParticleEmitter::fire().with(|fire| (fire.seed, fire.shading) = (seed, ParticleShading::Glow(6.0))),
            place,
        ));
    }

    let brazier = at(1.9, 0.85, -6.2);
    let bowl = [[0.0, -0.1], [0.34, -0.02], [0.4, 0.0], [0.3, -0.22], [0.04, -0.3], [0.04, -0.8], [0.25, -0.85]];
    iron.add(&shapes::lathe(&bowl, 20)?, brazier, IRON);
    let blaze = ParticleEmitter::fire().with(|fire| {
        (fire.shape, fire.rate, fire.lifetime) = (EmitterShape::Disc(0.22), 420.0, [0.45, 0.95]);
        fire.size = LifeCurve::new([(0.0, 0.12), (0.25, 0.16), (1.0, 0.03)]);
        fire.shading = ParticleShading::Glow(2.0);
    });
    let smoke = ParticleEmitter::smoke().with(|smoke| {
        (smoke.shape, smoke.rate, smoke.wind) = (EmitterShape::Disc(0.15), 20.0, Vec3::new(-0.35, 0.0, 0.1));
    });
    world.spawn((blaze, brazier));
    world.spawn((smoke, brazier * at(0.0, 0.55, 0.0)));

    // A broken junction box.
    iron.block([-HALF_WIDTH, 2.75, -5.3], [0.2 - HALF_WIDTH, 3.15, -5.0], Vec3::splat(0.25));
    let spout = at(0.25 - HALF_WIDTH, 2.9, -5.15).with_rotation(Quat::from_rotation_z(-0.8 * FRAC_PI_2));
    let sparks = ParticleEmitter::sparks()
        .with(|sparks| (sparks.speed, sparks.lifetime, sparks.size) = ([0.6, 3.0], [1.0, 2.2], 0.006.into()));
    world.spawn((sparks, spout));
    world.spawn(object(iron.finish()?, Material::metal(Vec3::ONE, 0.55)));
    Ok(())
}

/// A flashlight that sweeps the street, with a wheel of spokes before its lens.
fn spawn_flashlight(world: &mut World) -> Result<(), Error> {
    let wheel = paint::color(256, |uv| {
        let offset = 2.0 * uv - 1.0;
        let between_spokes = paint::ramp(-0.5, -0.1, (7.0 * offset.to_angle()).cos());
        let off_ring = paint::ramp(0.03, 0.07, (offset.length() - 0.36).abs());
        Vec3::splat(off_ring * between_spokes.max(paint::ramp(0.36, 0.3, offset.length())))
    })?;
    let aim = at(-1.55, 0.92, -11.0).looking_at(Vec3::new(HALF_WIDTH, 2.3, -2.9), Vec3::Y);
    let body = [[0.0, 0.0], [0.05, 0.0], [0.05, -0.06], [0.025, -0.1], [0.025, -0.28], [0.0, -0.28]];
    let behind = at(0.0, 0.0, 0.02).with_rotation(Quat::from_rotation_x(-TAU / 4.0));
    let beam = Light::spot(520.0, 0.13, 0.15).with_color([0.75, 0.88, 1.0]).with_size(0.01);
    let mut flashlight = world.spawn((Motion::swing(aim, 11.0, 0.03), beam, ProjectedTexture::new(wheel)));
    flashlight.with_child((object(shapes::lathe(&body, 12)?, Material::metal([0.5; 3], 0.4)), behind));
    Ok(())
}

/// A screen on the wall, which shows what a camera over the street sees.
fn spawn_monitor(world: &mut World) -> Result<(), Error> {
    let (mut view, picture) = View::monitor([256, 160]);
    view.settings.exposure = EXPOSURE;
    let camera = Camera::perspective(0.8).with_layers(Layers::ALL.without(SCREEN_LAYER));
    world.spawn((
        view,
        camera,
        Motion::swing(at(-1.5, 3.4, -3.0).looking_at(Vec3::new(1.6, 1.0, -7.0), Vec3::Y), 14.0, 0.25),
    ));

    let place = at(0.42 - HALF_WIDTH, 1.45, 0.2).with_rotation(Quat::from_rotation_y(0.85));
    let screen = Material::emissive([0.8, 1.0, 1.0]).with_texture(TextureSlot::Emission, picture);
    world.spawn((object(Geometry::quad(0.8, 0.5)?, screen), Layers::only(SCREEN_LAYER), place));
    let case = object(Geometry::cuboid([0.88, 0.58, 0.3])?, Material::plastic([0.05; 3], 0.5));
    world.spawn((case, place * at(0.0, 0.0, -0.152)));
    Ok(())
}

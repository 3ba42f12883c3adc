//! A lamp circles among pillars, pierced screens and a tree. Shadows soften with their distance from what casts them.

use std::f32::consts::TAU;

use sunlit::prelude::*;
use sunlit::{AssetError, Error, Exposure, Settings};

use crate::craft::{at, foliage, object, paint};
use crate::motion::Motion;
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "shadows",
    about: "The rasterizer, with soft traced shadows of cut-outs under a moving lamp",
    tracer: Some(Tracer::Query),
    configure,
    spawn,
};

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Raster;
    settings.samples_per_frame = 4;
    settings.exposure = Exposure::Manual(0.0);
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Constant(Vec3::new(0.035, 0.055, 0.11)));
    world.spawn(object(Geometry::plane(400.0, 400.0)?, Material::diffuse([0.7; 3])));

    let arm = world.spawn(Motion::spin(at(0.0, 2.6, 0.0), 10.0)).id();
    let lamp = Light::point(70.0).with_color([1.0, 0.74, 0.45]).with_size(0.08);
    world.spawn((lamp, at(1.0, 0.0, 0.0), ChildOf(arm)));
    // Lights cannot be seen, and a bulb around this one would block it, so its marker rides above it.
    let marker = Material::diffuse([1.0, 0.95, 0.8]).with(|marker| marker.unlit = true);
    world.spawn((Sphere::new(0.07), Materials::new(marker), at(1.0, 0.18, 0.0), ChildOf(arm)));

    let screen = object(Geometry::quad(1.6, 1.6)?, lattice()?);
    let pillar = object(Geometry::cylinder(0.14, 1.6, 32)?, Material::plastic([0.8, 0.76, 0.7], 0.6));
    for step in 0..12 {
        let turned = Transform::from_rotation(Quat::from_rotation_y(TAU * step as f32 / 12.0));
        world.spawn((if step % 3 == 0 { screen.clone() } else { pillar.clone() }, turned * at(0.0, 0.8, 2.6)));
    }
    world.spawn((foliage::tree(2, 0)?, at(-3.7, 0.0, -1.6).with_scale(Vec3::splat(0.75))));
    world.spawn((Sphere::new(0.45), Materials::new(Material::plastic([0.7, 0.08, 0.04], 0.3)), at(0.0, 0.45, 0.0)));
    Ok(Viewpoint { eye: Vec3::new(4.5, 7.0, 9.5), target: Vec3::new(0.0, 0.0, 0.4), fov: 42.0 })
}

/// A panel with rows of four-lobed holes.
fn lattice() -> Result<Material, AssetError> {
    let holes = paint::color_and_alpha(256, |uv| {
        let offset = ((4.0 * uv).fract() - 0.5).abs();
        let to_lobe = offset.distance(0.21 * Vec2::X).min(offset.distance(0.21 * Vec2::Y));
        Vec4::ONE.with_w(paint::ramp(0.19, 0.23, to_lobe))
    })?;
    Ok(Material::plastic([0.04, 0.35, 0.38], 0.5)
        .with_texture(TextureSlot::BaseColor, holes)
        .with(|panel| (panel.alpha_mode, panel.double_sided) = (AlphaMode::Mask(0.5), true)))
}

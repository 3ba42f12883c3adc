//! A curved wall of tiles, each with a texture of its own in the bindless array.

use std::f32::consts::TAU;

use sunlit::prelude::*;
use sunlit::{AssetError, Error, Exposure, Settings};

use crate::craft::{at, object, paint};
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo =
    Demo { name: "textures", about: "1,024 different bindless textures, all in view", tracer: None, configure, spawn };

const TILES: u32 = 1024;
const ROWS: u32 = 24;
const PITCH: f32 = 0.25;
const WALL_RADIUS: f32 = 12.0;

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Reflect;
    settings.samples_per_frame = 4;
    settings.exposure = Exposure::Manual(0.0);
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Constant(Vec3::splat(0.03)));
    world.spawn((Light::directional(3.6), at(-1.0, 2.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y)));
    world.spawn(object(Geometry::plane(400.0, 400.0)?, Material::metal([0.2; 3], 0.0)));

    let tile = Handle::from(Geometry::cuboid([0.92 * PITCH, 0.92 * PITCH, 0.04])?);
    let columns = TILES.div_ceil(ROWS);
    for index in 0..TILES {
        let column = index % columns;
        let row = index / columns;
        // The top row is short, and is centred.
        let in_row = columns.min(TILES - row * columns);
        let angle = (0.5 * (in_row - 1) as f32 - column as f32) * PITCH / WALL_RADIUS;
        let hub = at(0.0, PITCH * (row as f32 + 0.5), WALL_RADIUS).with_rotation(Quat::from_rotation_y(angle));
        let glaze = Material::plastic(Vec3::ONE, 0.6)
            .with_texture(TextureSlot::BaseColor, pattern(index, column as f32 / columns as f32)?);
        world.spawn((object(tile.clone(), glaze), hub * at(0.0, 0.0, -WALL_RADIUS)));
    }
    Ok(Viewpoint { eye: Vec3::new(0.0, 2.7, 11.5), target: Vec3::new(0.0, 2.7, 0.0), fov: 36.0 })
}

/// One of eight motifs, at one of four scales, in a pair of colours that no other tile has.
fn pattern(index: u32, across: f32) -> Result<Texture, AssetError> {
    let motif = index % 8;
    let repeats = (1 + index / 8 % 4) as f32;
    let ground = paint::hue(0.8 * across + 0.3 * index as f32 / TILES as f32);
    let accent = paint::hue(0.618 * index as f32);
    let figure = if index.is_multiple_of(3) { 0.12 * accent } else { accent.lerp(Vec3::ONE, 0.6) };
    paint::color(32, |uv| {
        let centred = uv - 0.5;
        let wave = |turns: f32| (TAU * repeats * turns).cos();
        let field = match motif {
            0 => wave(1.5 * centred.length()),
            1 => wave(centred.x) * wave(centred.y),
            2 => wave(centred.abs().element_sum()),
            3 => ((repeats + 3.0) * centred.to_angle()).cos(),
            4 => wave(centred.x + centred.y),
            5 => wave(centred.x) + wave(centred.y) - 0.6,
            6 => wave(1.5 * centred.abs().max_element()),
            _ => wave(centred.y + centred.x.abs()),
        };
        ground.lerp(figure, paint::ramp(0.0, 0.4, field))
    })
}

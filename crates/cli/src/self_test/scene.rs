//! A world whose radiance is known in closed form: a row of tiles under a sun, and a closed glowing room below it.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use anyhow::Result;
use sunlit::prelude::*;
use sunlit::{AlphaMode, MorphTarget, MorphWeights};

/// The sun stands at 45°, and is just so bright that a white tile has a radiance of 1.
const SUN_LUX: f32 = PI / FRAC_1_SQRT_2;
/// From a tile to what shades it.
const TO_OCCLUDER: Vec3 = Vec3::new(0.0, 4.0, 4.0);
const GREY: [f32; 3] = [0.5; 3];
const GLOW: [f32; 3] = [0.2, 0.4, 0.8];
const ROOM: Vec3 = Vec3::new(0.0, -20.0, 0.0);

pub struct Check {
    pub name: &'static str,
    pub radiance: [f32; 3],
    /// The modes that are meant to show this.
    pub modes: &'static [Mode],
}

const fn in_every_mode(name: &'static str, radiance: [f32; 3]) -> Check {
    Check { name, radiance, modes: &[Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster] }
}

/// From left to right, after [`Scene::change`].
pub const TILES: [Check; 10] = [
    in_every_mode("sunlight", GREY),
    in_every_mode("texture", [1.0, 0.0, 0.216]),
    in_every_mode("another texture", [0.0, 1.0, 0.216]),
    in_every_mode("shadow", [0.0; 3]),
    in_every_mode("cut-out", GREY),
    in_every_mode("sphere's shadow", [0.0; 3]),
    in_every_mode("moved shadow", [0.0; 3]),
    in_every_mode("morphed shadow", [0.0; 3]),
    in_every_mode("spot light", [0.5, 0.5, 1.0]),
    Check { name: "mirror", radiance: GLOW, modes: &[Mode::Path, Mode::Realtime, Mode::Reflect] },
];
/// Walls that emit 1 and reflect a half have a radiance of 1 + 1/2 + 1/4 + ….
pub const IN_ROOM: Check = Check { name: "bounces", radiance: [2.0; 3], modes: &[Mode::Path, Mode::Realtime] };

pub struct Scene {
    pub world: World,
    /// It sees the tiles, each as a square.
    pub above_tiles: Entity,
    pub in_room: Entity,
    mover: Entity,
    morphed: Entity,
}

fn tile_center(index: usize) -> Vec3 {
    Vec3::X * (index as f32 + 0.5 - 0.5 * TILES.len() as f32)
}

impl Scene {
    pub fn new() -> Result<Self> {
        let mut world = World::new();
        world.insert_resource(Environment::BLACK);
        let down = |from: Vec3| Transform::from_translation(from).looking_to(Vec3::NEG_Y, Vec3::NEG_Z);
        let above_tiles = world.spawn((Camera::orthographic(1.0), down(Vec3::Y))).id();
        let in_room = world.spawn((Camera::orthographic(0.1), Transform::from_translation(ROOM))).id();
        world.spawn((Light::directional(SUN_LUX), Transform::IDENTITY.looking_to(-TO_OCCLUDER, Vec3::Y)));

        let mut place = |geometry: Geometry, material: Material, at: Transform| {
            world.spawn((MeshInstance::new(geometry), Materials::new(material), at)).id()
        };
        let painted = |color: [u8; 4]| -> Result<Material> {
            Ok(Material::diffuse([1.0; 3]).with_texture(TextureSlot::BaseColor, Texture::from_fn(4, 4, |_, _| color)?))
        };
        let tile = Geometry::plane(1.0, 1.0)?;
        for index in 0..TILES.len() {
            let material = match index {
                1 => painted([255, 0, 128, 255])?,
                2 => painted([0, 255, 128, 255])?,
                9 => Material::metal([1.0; 3], 0.0),
                _ => Material::diffuse(GREY),
            };
            place(tile.clone(), material, Transform::from_translation(tile_center(index)));
        }

        let black = Material::diffuse([0.0; 3]);
        let over = |index: usize| Transform::from_translation(tile_center(index) + TO_OCCLUDER);
        let mut clear = painted([0; 4])?;
        clear.alpha_mode = AlphaMode::Mask(0.5);
        let away = 9.0 * Vec3::Z;
        let morph = MorphTarget::new(vec![-away; tile.positions().len()]);
        place(tile.clone(), black.clone(), over(3));
        place(tile.clone(), clear, over(4));
        let mover = place(tile.clone(), black.clone(), Transform::from_translation(away));
        let aside = Transform::from_translation(over(7).translation + away);
        let morphed = place(tile.clone().with_morph_target(morph)?, black.clone(), aside);
        // So far up that it lights nothing.
        let facing_down =
            Transform::from_translation(tile_center(9) + 50.0 * Vec3::Y).with_rotation(Quat::from_rotation_x(PI));
        place(tile, glowing(black.clone(), GLOW), facing_down);

        for normal in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]) {
            let wall =
                Transform::from_translation(ROOM - normal).with_rotation(Quat::from_rotation_arc(Vec3::Y, normal));
            place(Geometry::plane(2.0, 2.0)?, glowing(Material::diffuse(GREY), [1.0; 3]), wall);
        }
        world.spawn((Sphere::new(0.45), Materials::new(black), over(5)));
        // From 10 m up, it gives one tile π lux of blue.
        let spot = Light::spot(100.0 * PI, 0.04, 0.05).with_color([0.0, 0.0, 1.0]);
        world.spawn((spot, down(tile_center(8) + 10.0 * Vec3::Y)));
        world.entity_mut(morphed).insert(MorphWeights(vec![0.0]));
        Ok(Self { world, above_tiles, in_room, mover, morphed })
    }

    /// Moves two occluders into place, which the acceleration structures must follow.
    pub fn change(&mut self) {
        self.world.entity_mut(self.mover).insert(Transform::from_translation(tile_center(6) + TO_OCCLUDER));
        self.world.entity_mut(self.morphed).insert(MorphWeights(vec![1.0]));
    }
}

fn glowing(mut material: Material, radiance: [f32; 3]) -> Material {
    material.emission = radiance.into();
    material
}

use sunlit::prelude::*;
use sunlit::{Decal, FogVolume, MorphTarget, MorphWeights, Outline, ParticleEmitter, ProjectedTexture};
use sunlit_tests::*;

pub fn empty() -> World {
    let mut world = stage(Camera::default(), [0.0, 1.0, 4.0], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::splat(0.5)));
    world
}

/// A texture, an emitter, a pose, a sphere, a tint and a lamp, all under one root.
pub fn furnish(world: &mut World) -> Entity {
    let texture = Texture::from_fn(8, 8, |x, y| [32 * x as u8, 32 * y as u8, 0, 255]).unwrap();
    let painted = Material::diffuse([1.0; 3]).with_texture(TextureSlot::BaseColor, texture);
    let floor = spawn(world, Geometry::plane(9.0, 9.0), painted, Transform::from_xyz(0.0, -1.0, 0.0));
    let card = Geometry::quad(1.0, 1.0).unwrap().with_morph_target(MorphTarget::new(vec![Vec3::X; 4]));
    let card = spawn(world, card, Material::emissive([2.0; 3]), Transform::IDENTITY);
    world.entity_mut(card).insert(MorphWeights(vec![1.0]));
    let ball = (Sphere::new(0.5), Materials::new(Material::diffuse([0.8; 3])), Tint::new([1.0, 0.5, 0.5]));
    let mut root = world.spawn((Light::point(3.0), Transform::from_xyz(0.0, 0.0, 0.0)));
    root.add_children(&[floor, card]).with_child((ball, Transform::from_xyz(-1.0, 0.0, 0.0))).id()
}

/// Fog, particles, a decal, a projected texture, water, a cut-out with an outline, and a monitor, all under one root.
pub fn add_effects(world: &mut World) -> Entity {
    let pattern = Handle::from(Texture::from_fn(8, 8, |x, y| [255, 32 * y as u8, 0, 255 * (x % 2) as u8]).unwrap());
    let mut leaf = Material::diffuse([1.0; 3]).with_texture(TextureSlot::BaseColor, pattern.clone());
    leaf.alpha_mode = sunlit::AlphaMode::Mask(0.5);
    let (mut monitor, picture) = View::monitor([8, 6]);
    monitor.settings.bounces = 1;
    let screen = Material::emissive([1.0; 3]).with_texture(TextureSlot::Emission, picture);
    let (high, away) = (Transform::from_xyz(0.0, 2.0, 0.0), Transform::from_xyz(0.0, 0.0, -3.0));
    let sparks = ParticleEmitter::fire().with(|sparks| sparks.bursts = vec![(0.0, 20)]);
    let children = [
        world.spawn((FogVolume::cuboid(0.3), Transform::IDENTITY)).id(),
        world.spawn((sparks, Transform::IDENTITY)).id(),
        world.spawn((Decal::new(leaf.clone(), Vec3::ONE), Transform::IDENTITY)).id(),
        world.spawn((Light::spot(5.0, 0.3, 0.6), ProjectedTexture::new(pattern), high * DOWN)).id(),
        world.spawn((monitor, Camera::default(), away)).id(),
        spawn(world, Geometry::quad(0.5, 0.5), screen, high),
        spawn(world, Geometry::grid(1.0, 1.0, [4, 4]), Material::water(), Transform::from_xyz(1.0, 0.0, 0.0)),
        spawn(world, Geometry::quad(1.0, 1.0), leaf, Transform::IDENTITY),
    ];
    world.entity_mut(children[7]).insert(Outline::new([1.0; 3]));
    world.spawn(Transform::IDENTITY).add_children(&children).id()
}

/// Depth of field, motion blur and a colour grade.
pub fn add_lens(world: &mut World, view: &mut View) {
    let mut cameras = world.query_filtered::<(Entity, &mut Camera), Without<View>>();
    let (entity, mut camera) = cameras.single_mut(world).unwrap();
    *camera = camera.with_depth_of_field(0.01, 4.0);
    (view.settings.camera, view.settings.motion_blur) = (Some(entity), 0.5);
    view.color_grade = Some(sunlit::ColorGrade::from_cube("LUT_1D_SIZE 2\n0 0 0\n1 0.5 1\n").unwrap().into());
}

pub fn furnished() -> World {
    let mut world = empty();
    furnish(&mut world);
    world
}

pub fn view(mode: Mode, size: [u32; 2]) -> View {
    let mut view = View::new(size);
    (view.settings.mode, view.settings.bounces, view.settings.bloom) = (mode, 1, 0.1);
    view
}

use sunlit::prelude::*;
use sunlit::{MorphTarget, MorphWeights};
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

//! What each camera sees, a held weapon, and outlines.

use std::f32::consts::{PI, SQRT_2};

use sunlit::Outline;
use sunlit::prelude::*;
use sunlit_tests::*;

use crate::lines_of_sight::*;

const HELD: Layers = Layers::only(4);

fn change_camera(world: &mut World, change: impl FnOnce(Camera) -> Camera) {
    let mut camera = world.query::<&mut Camera>().single_mut(world).unwrap();
    *camera = change(*camera);
}

fn picked(rig: &mut Rig, world: &mut World) -> Option<Entity> {
    rig.renderer.pick(world, &rig.view, Vec2::splat(4.0), Layers::ALL).unwrap().wait().unwrap().map(|hit| hit.entity)
}

#[test]
fn a_camera_leaves_out_other_layers_whose_shadows_and_reflections_stay() {
    in_every_case(|rig, world, case| {
        let wall = wall(world);
        world.spawn(aimed(Light::directional(PI * SQRT_2), [0.0, 2.0, 2.0]));
        let card = spawn(
            world,
            Geometry::quad(0.5, 0.5),
            Material::diffuse([0.5, 0.0, 0.0]),
            Transform::from_xyz(0.0, 0.0, 2.0),
        );
        world.entity_mut(card).insert(HELD);
        change_camera(world, |camera| camera.with_layers(Layers::only(0)));
        assert_near(seen(rig, world), if case.in_mirror { 0.5 * Vec3::X } else { Vec3::ONE }, 0.03, case);
        assert!(case.in_mirror || picked(rig, world) == Some(wall), "{case:?}");
        world.entity_mut(card).insert(Transform::from_xyz(0.0, 2.0, 2.0));
        assert!(seen(rig, world).y < 0.01, "{case:?}");
    });
}

#[test]
fn a_held_weapon_shows_and_is_lit_inside_a_wall_but_a_mirror_shows_the_wall() {
    in_every_case(|rig, world, case| {
        world.spawn(aimed(Light::directional(PI * SQRT_2), [0.0, 2.0, 2.0]));
        spawn(
            world,
            Geometry::cuboid([8.0, 8.0, 2.0]),
            Material::diffuse([0.0, 0.5, 0.0]),
            Transform::from_xyz(0.0, 0.0, 1.5),
        );
        let weapon = spawn(
            world,
            Geometry::cuboid([0.2; 3]),
            Material::diffuse([0.8, 0.0, 0.0]),
            Transform::from_xyz(0.0, 0.0, 2.0),
        );
        world.entity_mut(weapon).insert(HELD);
        change_camera(world, |camera| camera.with_foreground(HELD));
        assert_near(seen(rig, world), if case.in_mirror { 0.5 * Vec3::Y } else { 0.8 * Vec3::X }, 0.03, case);
        assert!(case.in_mirror || picked(rig, world) == Some(weapon), "{case:?}");
    });
}

#[test]
fn an_outline_surrounds_an_entitys_children_and_its_glass_in_its_colour_and_width() {
    for tracer in tracers() {
        let mut world = stage(Camera::orthographic(16.0), 5.0 * Vec3::Z, Vec3::ZERO);
        let root = world.spawn((Transform::IDENTITY, Outline::new([1.0, 0.0, 0.0]).with_width(2.0))).id();
        for (x, material) in [(-1.0, Material::diffuse(Vec3::ZERO)), (1.0, Material::glass(1.5))] {
            let half = spawn(&mut world, Geometry::quad(2.0, 4.0), material, Transform::from_xyz(x, 0.0, 0.0));
            world.entity_mut(half).insert(ChildOf(root));
        }
        let mut rig = Rig::new(tracer, Mode::Path, [16, 16]).with(|settings| settings.aov = sunlit::Aov::Albedo);
        let mut middle_row = |world: &mut World| {
            let is_line = |pixel: &[u8; 4]| if pixel[0] > 250 && pixel[1] < 5 { '#' } else { '.' };
            rig.render(world, 1).srgb()[8 * 16..9 * 16].iter().map(is_line).collect::<String>()
        };
        assert_eq!(middle_row(&mut world), "....##....##....", "{tracer}");
        spawn(&mut world, Geometry::quad(20.0, 20.0), Material::glass(1.5), Transform::from_xyz(0.0, 0.0, 1.0));
        assert_eq!(middle_row(&mut world), "....##....##....", "{tracer}, behind a pane");
        world.entity_mut(root).remove::<Outline>();
        assert_eq!(middle_row(&mut world), "................", "{tracer}");
    }
}

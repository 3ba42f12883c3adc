//! Views that draw into a texture.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{Exposure, ToneMap};
use sunlit_tests::*;

use crate::lines_of_sight::*;

fn screen(picture: Handle<Texture>) -> Material {
    Material::emissive([2.0; 3]).with_texture(TextureSlot::Emission, picture)
}

/// Far away, a camera that looks at a card of this radiance. Returns the camera and its picture.
fn film_a_card(world: &mut World, radiance: Vec3) -> (Entity, Handle<Texture>) {
    let (mut view, picture) = View::monitor([8, 8]);
    (view.settings.mode, view.settings.exposure, view.settings.tone_map) =
        (Mode::Path, Exposure::Manual(0.0), ToneMap::None);
    spawn(world, Geometry::quad(0.1, 0.1), Material::emissive(radiance), Transform::from_xyz(0.0, 0.0, -500.1));
    (world.spawn((view, Camera::default(), Transform::from_xyz(0.0, 0.0, -500.0))).id(), picture)
}

#[test]
fn a_monitor_shows_what_its_camera_sees_in_the_same_frame_and_gives_light() {
    in_every_case(|rig, world, case| {
        let (_, picture) = film_a_card(world, Vec3::new(0.5, 0.0, 0.25));
        let monitor = spawn(world, Geometry::quad(0.3, 0.3), screen(picture), Transform::IDENTITY);
        assert_near(seen(rig, world), [1.0, 0.0, 0.5], 0.02, case);
        wall(world);
        world
            .entity_mut(monitor)
            .insert(Transform::from_xyz(0.0, 1.5, 1.5).looking_at(Vec3::new(0.0, 3.0, 3.0), Vec3::Y));
        assert_near(seen(rig, world), Vec3::new(1.0, 0.0, 0.5) * 0.09 / (4.5 * 2f32.sqrt() * PI), 0.08, case);
    });
}

#[test]
fn a_monitor_under_a_hidden_parent_or_without_its_camera_is_not_drawn() {
    let (mut rig, mut world) = (Rig::new(Tracer::Compute, Mode::Path, [8, 8]), telescope(false));
    let (camera, _) = film_a_card(&mut world, Vec3::X);
    world.spawn((Transform::IDENTITY, Visibility::Hidden)).add_child(camera);
    let (orphan, _) = film_a_card(&mut world, Vec3::X);
    world.get_mut::<View>(orphan).unwrap().settings.camera = Some(Entity::PLACEHOLDER);
    rig.frame(&mut world);
    assert_eq!(world.get::<View>(camera).unwrap().samples(), 0);
}

#[test]
fn a_monitor_follows_a_canvas_whose_holes_cast_no_shadow() {
    use sunlit::egui::{Color32, Rect};
    let (mut rig, mut world) = (Rig::new(Tracer::Compute, Mode::Path, [8, 8]), telescope(false));
    wall(&mut world);
    world.spawn(aimed(Light::directional(PI * 2f32.sqrt()), [0.0, 2.0, 2.0]));
    let (camera, _) = film_a_card(&mut world, Vec3::X);
    let (sign, picture) = View::canvas([32, 32]);
    let sign = world.spawn(sign).id();
    let cut_out = Material::diffuse(Vec3::ZERO)
        .with_texture(TextureSlot::BaseColor, picture)
        .with(|sign| (sign.alpha_mode, sign.double_sided) = (AlphaMode::Mask(0.5), true));
    spawn(&mut world, Geometry::quad(1.0, 1.0), cut_out, Transform::from_xyz(0.0, 2.0, 2.0));
    for (color, wanted) in [(Color32::TRANSPARENT, 1.0), (Color32::RED, 0.0)] {
        let all = Rect::from_x_y_ranges(0.0..=32.0, 0.0..=32.0);
        world.get_mut::<View>(sign).unwrap().paint(|ui| _ = ui.painter().rect_filled(all, 0.0, color));
        let pictures = [(); 3].map(|()| rig.frame(&mut world));
        assert_near(mean(&pictures[2]), [wanted; 3], 0.02, color);
        assert_eq!(world.get::<View>(camera).unwrap().samples(), 3);
    }
}

#[test]
fn a_view_starts_over_when_a_monitor_changes_and_otherwise_gathers_samples() {
    let (mut rig, mut world) = (Rig::new(Tracer::Compute, Mode::Path, [8, 8]), telescope(false));
    let (camera, picture) = film_a_card(&mut world, Vec3::X);
    spawn(&mut world, Geometry::quad(0.3, 0.3), screen(picture), Transform::IDENTITY);
    for _ in 0..4 {
        rig.frame(&mut world);
    }
    assert_eq!(rig.view.samples(), 4);
    world.get_mut::<View>(camera).unwrap().settings.size = [5, 3];
    world.get_mut::<Camera>(camera).unwrap().projection = Camera::perspective(0.1).projection;
    assert_near(mean(&rig.frame(&mut world)), 2.0 * Vec3::X, 0.01, "resized");
    world.get_mut::<Transform>(camera).unwrap().translation.x = 9.0;
    assert_eq!((mean(&rig.frame(&mut world)), rig.view.samples()), (Vec3::ZERO, 1));
}

#[test]
fn a_canvas_shows_egui_on_a_transparent_ground() {
    use sunlit::egui::{Color32, Rect, pos2};
    let (mut rig, mut world) = (Rig::new(Tracer::Compute, Mode::Path, [8, 8]), telescope(false));
    world.insert_resource(Environment::Constant(Vec3::Z));
    let (sign, picture) = View::canvas([32, 32]);
    let sign = world.spawn(sign).id();
    let cut_out = screen(picture.clone())
        .with_texture(TextureSlot::BaseColor, picture)
        .with(|sign| sign.alpha_mode = AlphaMode::Blend);
    spawn(&mut world, Geometry::quad(0.1, 0.1), cut_out, Transform::IDENTITY);
    for (color, wanted) in [(Color32::RED, Vec3::X), (Color32::GREEN, Vec3::Y)] {
        let upper_half = Rect::from_min_max(pos2(0.0, 0.0), pos2(32.0, 16.0));
        world.get_mut::<View>(sign).unwrap().paint(|ui| _ = ui.painter().rect_filled(upper_half, 0.0, color));
        let picture = rig.frame(&mut world);
        assert_near(pixel(&picture, 4, 1), 2.0 * wanted, 0.01, color);
        assert_near(pixel(&picture, 4, 6), Vec3::Z, 0.01, color);
    }
}

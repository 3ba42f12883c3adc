//! Views that leave out the environment.

use sunlit::PixelFormat;
use sunlit::prelude::*;
use sunlit_tests::*;

use crate::exports::from_half;
use crate::lines_of_sight::*;

#[test]
fn a_transparent_view_has_the_coverage_of_what_it_sees_and_keeps_the_sky_in_mirrors() {
    in_every_case(|rig, world, case| {
        if case.tracer != Tracer::Compute {
            return;
        }
        world.insert_resource(Environment::Constant(Vec3::ONE));
        let veil = Material::diffuse(Vec3::ZERO).with(|veil| (veil.alpha, veil.alpha_mode) = (0.25, AlphaMode::Blend));
        spawn(world, Geometry::quad(1.0, 1.0), veil.with(|veil| veil.emission = 2.0 * Vec3::X), Transform::IDENTITY);
        rig.view.settings.transparent = true;
        let (color, alpha) = if case.in_mirror { ([1.25, 0.75, 0.75], 1.0) } else { ([0.5, 0.0, 0.0], 0.25) };
        assert_near(seen(rig, world), color, 0.06, case);
        let bytes = rig.renderer.read_pixels(&rig.view, PixelFormat::Radiance16).unwrap().wait().unwrap();
        let alphas = bytes.chunks(8).map(|pixel| from_half(u16::from_le_bytes([pixel[6], pixel[7]])));
        assert_near(Vec3::splat(alphas.sum::<f32>() / 64.0), [alpha; 3], 0.06, case);
    });
}

#[test]
fn in_realtime_the_coverage_follows_what_moves_and_leaves_no_trail() {
    let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
    let card =
        spawn(&mut world, Geometry::quad(1.0, 9.0), Material::emissive(Vec3::ONE), Transform::from_xyz(-1.0, 0.0, 0.0));
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [32, 16]).with(|settings| settings.transparent = true);
    rig.render(&mut world, 8);
    for step in 1..=12 {
        // A metre is 8 pixels.
        world.get_mut::<Transform>(card).unwrap().translation.x += 0.17;
        let (picture, center) = (rig.frame(&mut world), 8.0 + 1.36 * step as f32);
        for x in 0..32 {
            let (alpha, inside) =
                (picture.alpha().unwrap()[8 * 32 + x as usize], 4.0 - (x as f32 + 0.5 - center).abs());
            assert!(inside.abs() < 2.0 || (alpha - inside.clamp(0.0, 1.0)).abs() < 0.01, "{step}, {x}: {alpha}");
            // Otherwise a white card would have a fringe on a white background.
            assert!((alpha - pixel(&picture, x, 8).x).abs() < 0.03, "{step}, {x}: {alpha}");
        }
    }
}

//! Depth, entities and motion as AOVs.

use sunlit::Aov;
use sunlit::prelude::*;
use sunlit_tests::*;

#[test]
fn depth_entities_and_motion_are_those_of_the_first_surface_on_every_tracer() {
    for (tracer, mode) in tracers().into_iter().zip([Mode::Raster, Mode::Realtime, Mode::Path]) {
        // At 4 m, a pixel is a metre wide.
        let mut world = stage(Camera::perspective(std::f32::consts::FRAC_PI_2), Vec3::ZERO, Vec3::NEG_Z);
        let wall =
            spawn(&mut world, Geometry::quad(16.0, 12.0), Material::default(), Transform::from_xyz(0.0, 0.0, -8.0));
        let pane =
            spawn(&mut world, Geometry::quad(2.4, 2.4), Material::glass(1.5), Transform::from_xyz(0.0, 0.0, -4.0));
        let mut rig = Rig::new(tracer, mode, [8, 8]).with(|settings| settings.aov = Aov::Depth);
        let depth = rig.render(&mut world, 4);
        for (y, metres) in [(0, 0.0), (1, 8.0), (2, 8.0), (3, 4.0)] {
            assert_near(pixel(&depth, 3, y), [metres; 3], 1e-5, (tracer, y));
        }

        rig.view.settings.aov = Aov::Entity;
        let entities = rig.frame(&mut world).entities(&world);
        assert_eq!([0, 2, 3].map(|y| entities[8 * y + 3]), [None, Some(wall), Some(pane)], "{tracer}");

        rig.view.settings.aov = Aov::Motion;
        world.get_mut::<Transform>(pane).unwrap().translation += Vec3::new(0.25, 0.5, 0.0);
        let motion = rig.frame(&mut world);
        assert_near(pixel(&motion, 4, 3), [0.25, -0.5, 0.0], 1e-3, tracer);
        assert!(pixel(&motion, 0, 3).length() < 1e-4 && mean(&rig.frame(&mut world)).length() < 1e-4, "{tracer}");
    }
}

//! Under an even white sky, a white object vanishes: it neither gains nor loses energy.

use sunlit::prelude::*;
use sunlit_tests::*;

/// The radiance of the middle of a sphere, and of its rim.
fn in_furnace(rig: &mut Rig, material: Material) -> [Vec3; 2] {
    [(0.0, 1.0), (0.93, 0.08)].map(|(offset, width)| {
        let mut world = stage(Camera::orthographic(width), [offset, 0.0, 3.0], [offset, 0.0, 0.0]);
        world.insert_resource(Environment::Constant(Vec3::ONE));
        world.spawn((Sphere::new(1.0), Materials::new(material.clone())));
        mean(&rig.render(&mut world, 128))
    })
}

fn rig() -> Rig {
    Rig::new(Tracer::Compute, Mode::Path, [16, 16]).with(|settings| settings.bounces = 128)
}

fn assert_vanishes(rig: &mut Rig, share: f32, change: impl Fn(&mut Material)) {
    for roughness in [0.0, 0.15, 0.5, 1.0] {
        let material = Material::plastic([1.0; 3], roughness).with(&change);
        in_furnace(rig, material.clone())
            .into_iter()
            .for_each(|radiance| assert_near(radiance, Vec3::ONE, share, &material));
    }
}

#[test]
fn metals_and_dielectrics_vanish() {
    let rig = &mut rig();
    for metallic in [0.0, 0.5, 1.0] {
        assert_vanishes(rig, 0.005, |material| material.metallic = metallic);
    }
    assert_vanishes(rig, 0.005, |material| (material.ior, material.specular) = (2.5, 0.6));
}

#[test]
fn glass_vanishes() {
    let rig = &mut rig();
    for (volume, transmission) in [(true, 1.0), (false, 1.0), (false, 0.5)] {
        assert_vanishes(rig, 0.02, |glass| (glass.volume, glass.transmission) = (volume, transmission));
    }
}

#[test]
fn coats_sheen_and_anisotropy_vanish() {
    let rig = &mut rig();
    assert_vanishes(rig, 0.01, |material| {
        (material.clearcoat, material.clearcoat_roughness) = (1.0, material.roughness)
    });
    assert_vanishes(rig, 0.01, |material| {
        (material.sheen_color, material.sheen_roughness) = (Vec3::ONE, material.roughness)
    });
    assert_vanishes(rig, 0.02, |material| {
        (material.metallic, material.anisotropy, material.anisotropy_rotation) = (1.0, 0.8, 0.4)
    });
}

#[test]
fn a_film_is_coloured_adds_no_light_and_vanishes_with_its_thickness() {
    let rig = &mut rig();
    let film = |thickness| {
        Material::plastic([0.0; 3], 0.0).with(|film| {
            (film.iridescence, film.iridescence_ior, film.iridescence_thickness) = (1.0, 2.0, [thickness; 2])
        })
    };
    // Two faces with amplitudes 1/3 and 1/7 reflect at most this much, when in phase.
    let most = ((1.0f32 / 3.0 + 1.0 / 7.0) / (1.0 + 1.0 / 21.0)).powi(2);
    let [coloured, _] = in_furnace(rig, film(260.0));
    assert!(
        coloured.max_element() > 1.5 * coloured.min_element() && coloured.max_element() < 1.15 * most,
        "{coloured}"
    );
    assert_near(in_furnace(rig, film(0.0))[0], [0.04; 3], 0.1, "no film");
}

#[test]
fn a_lambertian_surface_shows_its_albedo_in_every_mode() {
    for mode in MODES {
        let radiance = in_furnace(&mut Rig::new(Tracer::Compute, mode, [16, 16]), Material::diffuse([0.2, 0.5, 0.9]));
        radiance.into_iter().for_each(|radiance| assert_near(radiance, [0.2, 0.5, 0.9], 0.003, mode));
    }
}

//! Chi-square tests of the real GLSL: each sampler's directions against its own density.

use std::f64::consts::PI;
use std::sync::{Arc, LazyLock};

use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{EnvironmentMap, ValidationLog};
use sunlit_accel::{GpuMesh, rows};
use sunlit_lighting::{EmissionDistribution, EmissionMap, GpuEnvironment, GpuLights, MappedEmission, PlacedLight};
use sunlit_materials::AlbedoTables;
use sunlit_pipelines::Pipelines;
use sunlit_shader_compiler::{Compiler, Sources};
use sunlit_shaders::{Features, ShaderSet, layout};
use sunlit_vulkan_core::{Buffer, Device, DeviceOptions, Memory, Pipeline, Recorder};

/// Bins by height and by angle, each integrated over a grid of this side.
const BINS: [usize; 2] = [16, 32];
const GRID: usize = 40;
const POINTS: usize = BINS[0] * BINS[1] * GRID * GRID;
const SAMPLES: usize = 100_000;

/// A probe defines `vec3 draw(vec3 u)`, which is 0 for no direction, and `float density(vec3 direction)`.
const PROBE: &str = r#"#version 460
#include "lib/extensions.glsl"
#include "bsdf/scatter.glsl"
#include "lib/random.glsl"
#include "light/sampling.glsl"
WRITABLE_ARRAY(Results, vec4, 16);
Vec4s params() { return Vec4s(frame.tlas); }
BODY
void main() {
    uint index = gl_GlobalInvocationID.y * 1280u + gl_GlobalInvocationID.x;
    vec3 u = vec3(to_unit_interval(hash(hash(index), 1u)), to_unit_interval(hash(hash(index), 2u)), to_unit_interval(hash(hash(index), 3u)));
    vec2 cell = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(1280.0, 640.0);
    Results(launch.job).at[index] = vec4(index < 100000u ? draw(u) : vec3(0.0), density(sample_cone(cell, 2.0)));
}"#;

static DEVICE: LazyLock<(Device, ValidationLog)> = LazyLock::new(|| {
    let log = ValidationLog::default();
    (Device::new(&DeviceOptions { validation: Some(log.clone()), ..Default::default() }).unwrap(), log)
});

fn recorder() -> Recorder {
    let mut recorder = Recorder::new(&DEVICE.0).unwrap();
    recorder.pass("set-up");
    recorder
}

fn probe(body: &str, features: Features) -> Pipeline {
    let sources = Sources::new(None, None);
    let spirv = Compiler::new(&sources).unwrap().compile_compute(&PROBE.replace("BODY", body)).unwrap();
    Pipeline::compute(&DEVICE.0, "probe", &spirv, features.bits(), [8, 8]).unwrap()
}

/// How many standard deviations the chi-square statistic lies above its mean (Wilson and Hilferty 1931).
fn surprise(mut recorder: Recorder, probe: &Pipeline, frame: layout::Frame, params: &[[f32; 4]]) -> f64 {
    let (params, results) = (
        recorder.upload("params", params).unwrap(),
        Buffer::new(&DEVICE.0, "results", POINTS * 16, Memory::Readback).unwrap(),
    );
    let launch = layout::Launch { job: results.address(), ..Default::default() };
    recorder.barrier().set_frame_constants(&layout::Frame { tlas: params.address(), ..frame });
    recorder.pass("probe").launch(probe, &launch, [BINS[1] * GRID, BINS[0] * GRID].map(|side| side as u32));
    recorder.submit().unwrap().wait().unwrap();
    assert_eq!(DEVICE.1.messages(), [""; 0]);

    let mut bins = vec![(0.0, 0.0); BINS[0] * BINS[1]];
    for (index, [x, y, z, density]) in
        results.read::<[f32; 4]>().unwrap().into_iter().map(|result| result.map(f64::from)).enumerate()
    {
        let (row, column) = (index / (BINS[1] * GRID) / GRID, index % (BINS[1] * GRID) / GRID);
        bins[row * BINS[1] + column].1 += density * 4.0 * PI / POINTS as f64 * SAMPLES as f64;
        if [x, y, z] != [0.0; 3] {
            let [row, column] = [(0.5 - 0.5 * z, BINS[0]), (0.5 + y.atan2(x) / (2.0 * PI), BINS[1])]
                .map(|(at, count)| ((at * count as f64) as usize).min(count - 1));
            bins[row * BINS[1] + column].0 += 1.0;
        }
    }
    let (mut pooled, mut statistic, mut freedom) = ((0.0, 5.0), 0.0, 1.0);
    pooled.0 = pooled.1;
    for (seen, expected) in bins {
        if expected < 10.0 {
            pooled = (pooled.0 + seen, pooled.1 + expected);
        } else {
            (statistic, freedom) = (statistic + (seen - expected) * (seen - expected) / expected, freedom + 1.0);
        }
    }
    assert!(freedom > 8.0, "the density covers too few bins");
    let (statistic, variance): (f64, f64) =
        (statistic + (pooled.0 - pooled.1) * (pooled.0 - pooled.1) / pooled.1, 2.0 / (9.0 * freedom));
    ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

#[track_caller]
fn assert_fits(surprise: f64, what: impl std::fmt::Debug) {
    assert!(surprise < 4.0, "{what:?} is {surprise:.1} standard deviations off");
}

#[test]
fn the_test_itself_notices_a_wrong_density() {
    let body = "vec3 draw(vec3 u) { return sample_cosine(u.xy); }
        float density(vec3 d) { return mix(max(d.z, 0.0) / PI, d.z > 0.0 ? 0.5 / PI : 0.0, params().at[0].x); }";
    let probe = probe(body, Features::NONE);
    assert_fits(surprise(recorder(), &probe, Default::default(), &[[0.0; 4]]), "cosine");
    assert!(surprise(recorder(), &probe, Default::default(), &[[0.05; 4]]) > 4.0);
}

#[test]
fn every_lobe_samples_its_density() {
    let body = "Bsdf probed() {
            vec4 a = params().at[0], b = params().at[1], c = params().at[2];
            vec3 normal = normalize(vec3(c.y, 0.0, 1.0)), up = vec3(0.0, 0.0, 1.0);
            Surface surface = Surface(vec3(0.8, 0.5, 0.3), a.x, a.y, normal, vec3(0.0), 1.0, 1.5, 1.0, vec3(1.0), a.z, b.x, 0.5, up,
                vec3(b.y), 0.5, b.z, vec3(0.6, 0.8, 0.0), b.w, 1.8, 300.0, c.z, vec3(0.3, 0.9, 0.2), c.w, 0.0, abs(normal.z) < 0.5);
            return make_bsdf(surface, up, vec3(sqrt(1.0 - c.x * c.x) * vec2(0.8, -0.6), c.x), a.w >= 0.0, a.w != 0.0);
        }
        vec3 draw(vec3 u) { BsdfSample s = sample_bsdf(probed(), u.z, u.xy); return s.weight != vec3(0.0) ? s.direction : vec3(0.0); }
        float density(vec3 d) { return evaluate_bsdf(probed(), d, false).pdf; }";
    let all = Features::SPECULAR
        | Features::GLASS
        | Features::CLEARCOAT
        | Features::SHEEN
        | Features::ANISOTROPY
        | Features::IRIDESCENCE
        | Features::DIFFUSE_TRANSMISSION
        | Features::TEXTURES;
    let (probe, mut tables) = (probe(body, all), AlbedoTables::new(&DEVICE.0).unwrap());
    let mut pipelines =
        Pipelines::new(sunlit_pipelines::SharedPipelines::new(&DEVICE.0), Arc::new(ShaderSet::builtin().unwrap()));
    // Metallic, roughness, transmission, and 1 or -1 to enter or leave a volume; coat, sheen, anisotropy, film;
    // the tilt of the normal, diffuse transmission, and the variance of bumps.
    let cases = [
        ("plastic", [0.0, 0.5, 0.0, 0.0], [0.0; 4], [0.0; 3]),
        ("metal", [1.0, 0.45, 0.0, 0.0], [0.0; 4], [0.0; 3]),
        ("tilted normal", [0.5, 0.7, 0.0, 0.0], [0.0; 4], [-0.8, 0.0, 0.0]),
        ("bumpy leaf", [0.0, 0.5, 0.0, 0.0], [0.0; 4], [0.3, 0.4, 0.2]),
        ("grass card", [0.0, 0.7, 0.0, 0.0], [0.0; 4], [4.0, 0.2, 0.0]),
        ("brushed metal", [1.0, 0.5, 0.0, 0.0], [0.0, 0.0, 0.7, 0.0], [0.0; 3]),
        ("thin glass", [0.0, 0.6, 0.8, 0.0], [0.0; 4], [0.0; 3]),
        ("entering glass", [0.0, 0.8, 1.0, 1.0], [0.0; 4], [0.0; 3]),
        ("leaving glass", [0.0, 0.8, 1.0, -1.0], [0.0; 4], [0.0; 3]),
        ("every layer", [0.3, 0.6, 0.4, 1.0], [1.0, 0.5, 0.4, 1.0], [0.2, 0.3, 0.1]),
    ];
    for ((name, base, layers, [tilt, translucency, variance]), cosine) in
        cases.into_iter().flat_map(|case| [(case, 0.85), (case, 0.3)])
    {
        let mut recorder = recorder();
        let frame = layout::Frame {
            albedo_tables: tables.prepare(&mut recorder, &mut pipelines, all).unwrap(),
            ..Default::default()
        };
        assert_fits(
            surprise(recorder, &probe, frame, &[base, layers, [cosine, tilt, translucency, variance]]),
            (name, cosine),
        );
    }
}

#[test]
fn the_environment_suns_and_the_light_bvh_sample_their_density() {
    let body = "Receiver receiver() { return Receiver(vec3(0.0), params().at[0].w > 0.0 ? pack_direction(params().at[0].xyz) : NONE); }
        vec3 draw(vec3 u) { LightSample light = sample_light(receiver(), u.z, u.xy); return light.pdf > 0.0 ? light.direction : vec3(0.0); }
        float density(vec3 d) {
            Lights lights = frame.lights;
            LightChoice choice = choose_lights(receiver());
            float pdf = lights.environment_probability * choice.distant_scale * environment_pdf(frame.environment, d);
            for (uint i = 0u; i < lights.sun_count; i++) {
                if (is_within_sun(lights.lamps.at[i], d)) pdf += sun_probability(lights.lamps.at[i], choice) * cone_pdf(lights.lamps.at[i].size);
            }
            for (uint node = 0u; node < lights.node_count; node++) {
                LightNode leaf = lights.nodes.at[node];
                if (is_leaf(node) && sphere_span(leaf.center, leaf.radius, vec3(0.0), d).y > 0.0) {
                    pdf += local_light_probability(node, receiver()) * cone_pdf(lamp_cone_height(lights.lamps.at[leaf.index], vec3(0.0)));
                }
            }
            return pdf;
        }";
    let probe = probe(body, Features::LAMPS);
    let texels = (0..32 * 16).map(|index| Vec3::splat(if index % 37 == 5 { 20.0 } else { (index % 5) as f32 }));
    let map = Environment::Map {
        map: EnvironmentMap::new(32, 16, texels.collect()).unwrap().into(),
        intensity: 1.0,
        rotation: 0.7,
    };
    let lights = (0..9).map(|index| {
        let direction =
            Quat::from_rotation_z(index as f32) * Vec3::new(0.8, 0.0, 0.6 - 0.15 * index as f32).normalize();
        let light = if index < 2 {
            Light::directional(4.0 + index as f32).with_size(0.4)
        } else if index < 5 {
            Light::spot(index as f32, 1.0, 2.0).with_size(1.0)
        } else {
            Light::point(index as f32).with_size(1.0)
        };
        PlacedLight::new(index as u64, light, direction * (1.5 + 0.2 * index as f32), direction)
    });
    for (environment, count) in [
        (map.clone(), 0),
        (Environment::Constant(Vec3::ONE), 0),
        (Environment::Sky(Sky::with_sun(Vec3::new(1.0, -0.01, 0.0))), 0),
        (Environment::BLACK, 9),
        (map, 9),
    ] {
        for normal in [[0.0; 4], [0.6, 0.8, 0.0, 1.0]] {
            let mut recorder = recorder();
            let on_gpu = GpuEnvironment::new(&mut recorder, &environment).unwrap();
            let (lamps, mut lights) = (lights.clone().take(count), GpuLights::default());
            let changes = sunlit_lighting::LightChanges { distant: true, lamps: true, emitters: None };
            lights.update(&mut recorder, lamps, &on_gpu, changes, true).unwrap();
            let frame =
                layout::Frame { environment: on_gpu.constants(), lights: lights.constants(), ..Default::default() };
            assert_fits(surprise(recorder, &probe, frame, &[normal]), (&environment, count, normal));
        }
    }
}

#[test]
fn stretched_meshes_and_spheres_sample_their_density_as_emitters() {
    let body = "vec3 draw(vec3 u) { LightSample light = sample_emitter(0u, 0u, vec3(0.0), u.xy); return light.pdf > 0.0 ? light.direction : vec3(0.0); }
        float at(Hit hit, vec3 d) { return emitter_pdf(resolve_hit(hit), cell_at(resolve_hit(hit), hit.primitive), point_at(resolve_hit(hit), d), vec3(0.0)); }
        float density(vec3 d) {
            Instance instance = frame.instances.at[0];
            mat3 inverted = inverse(linear_part(instance));
            vec3 origin = inverted * -translation(instance), local = inverted * d;
            vec2 crossings;
            if ((instance.flags & INSTANCE_SPHERE) != 0u) {
                return cross_unit_sphere(origin, local, crossings) && crossings.x > 0.0 ? at(Hit(0.0, 0u, 0u, 0u, crossing_coordinates(origin, local, true)), d) : 0.0;
            }
            float pdf = 0.0;
            for (Hit hit = Hit(0.0, 0u, 0u, 0u, vec2(0.0)); hit.primitive < frame.parts.at[0].triangle_count; hit.primitive++) {
                mat3 v = corner_positions(resolve_hit(hit)) - mat3(origin, origin, origin);
                vec3 shares = inverse(v) * local;
                hit.coordinates = shares.yz / (shares.x + shares.y + shares.z);
                if (min_component(shares) > 0.0) pdf += at(hit, d);
            }
            return pdf;
        }";
    let probe = probe(body, Features::SPHERES | Features::EMITTERS);
    let transform = Affine3A::from_scale_rotation_translation(
        Vec3::new(0.8, 1.5, 1.1),
        Quat::from_rotation_x(0.6),
        Vec3::new(1.3, 0.2, 0.3),
    );
    let texture = Texture::from_fn(4, 4, |x, y| [if x == y { 255 } else { 60 * x as u8 }; 4]).unwrap();
    let (map, binding) = (EmissionMap::new(&texture), sunlit::TextureBinding::from(texture));
    for (flags, is_textured) in [(0, false), (0, true), (layout::INSTANCE_SPHERE, false)] {
        let mut recorder = recorder();
        let mesh = GpuMesh::new(&mut recorder, Arc::new(Geometry::cuboid([1.0, 2.0, 3.0]).unwrap().into())).unwrap();
        let texture = is_textured.then_some(MappedEmission { map: &map, binding: &binding });
        let cells = EmissionDistribution::new(&mut recorder, &mesh.source().geometries[0], texture, false).unwrap();
        assert_eq!(cells.cells_per_edge > 1, is_textured);
        let part = layout::Part {
            emission_cdf: cells.cdf.address(),
            flags: mesh.parts()[0].flags | (cells.cells_per_edge - 1) << layout::PART_SUBDIVISION_SHIFT,
            ..mesh.parts()[0]
        };
        let instance = layout::Instance { world_from_object: rows(transform), flags, ..Default::default() };
        let material = layout::Material::default();
        let tables = [bytemuck::bytes_of(&instance), bytemuck::bytes_of(&part), bytemuck::bytes_of(&material)];
        let tables = tables.map(|row| recorder.upload("table", row).unwrap());
        let [instances, parts, materials] = tables.each_ref().map(Buffer::address);
        assert_fits(
            surprise(
                recorder,
                &probe,
                layout::Frame { instances, parts, materials, ..Default::default() },
                &[[0.0; 4]],
            ),
            flags,
        );
    }
}

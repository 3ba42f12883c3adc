//! From an emitter to its row on the GPU.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3, Vec3, Vec4};
use sunlit_scene::srgb;
use sunlit_shaders::layout::{self, CURVE_SAMPLES, NONE};

use crate::gpu_scene::effects::placed::{Fault, check_range};
use crate::{EmitterShape, ParticleCollision, ParticleEmitter, ParticleShading, Texture};

/// Of a length, a speed, a rate or a time.
const MAX_VALUE: f32 = 1e9;
const MAX_LIFETIME: f32 = 3600.0;

/// Without its texture and its travel.
pub(super) fn encode(emitter: &ParticleEmitter, transform: &Affine3A) -> Result<layout::ParticleEmitter, Fault> {
    let (shape, shape_size) = match emitter.shape {
        EmitterShape::Sphere(radius) => (layout::EMIT_SPHERE, Vec3::splat(radius)),
        EmitterShape::Box(sides) => (layout::EMIT_BOX, 0.5 * sides),
        EmitterShape::Disc(radius) => (layout::EMIT_DISC, Vec3::new(radius, 0.0, radius)),
        _ => (layout::EMIT_POINT, Vec3::ZERO),
    };
    let (collision, bounce, friction) = match emitter.collision {
        ParticleCollision::Bounce { restitution, friction } => (layout::COLLIDE_BOUNCE, restitution, friction),
        ParticleCollision::Die => (layout::COLLIDE_DIE, 0.0, 0.0),
        _ => (layout::COLLIDE_NEVER, 0.0, 0.0),
    };
    let (flags, radiance) = match emitter.shading {
        ParticleShading::Glow(radiance) => (layout::SPRITE_GLOWS, radiance),
        ParticleShading::LitWithoutShadows => (layout::SPRITE_IS_LIT, 1.0),
        _ => (layout::SPRITE_IS_LIT | layout::SPRITE_CASTS_SHADOWS, 1.0),
    };
    let places: [f32; CURVE_SAMPLES as usize] = std::array::from_fn(|index| index as f32 / (CURVE_SAMPLES - 1) as f32);
    let (colors, sizes) = (places.map(|place| emitter.color.at(place)), places.map(|place| emitter.size.at(place)));

    check_range("rate", [emitter.rate], 0.0, MAX_VALUE)?;
    check_range("bursts", emitter.bursts.iter().map(|burst| burst.0), 0.0, MAX_VALUE)?;
    check_range("shape", shape_size.to_array(), 0.0, MAX_VALUE)?;
    check_range("spread", [emitter.spread], 0.0, MAX_VALUE)?;
    check_range("speed", emitter.speed, -MAX_VALUE, MAX_VALUE)?;
    check_range("lifetime", emitter.lifetime, 0.0, MAX_LIFETIME)?;
    check_range("acceleration", emitter.acceleration.to_array(), -MAX_VALUE, MAX_VALUE)?;
    check_range("drag", [emitter.drag], 0.0, MAX_VALUE)?;
    check_range("wind", emitter.wind.to_array(), -MAX_VALUE, MAX_VALUE)?;
    check_range("turbulence", [emitter.turbulence], 0.0, MAX_VALUE)?;
    check_range("turbulence_size", [emitter.turbulence_size], 1e-6, MAX_VALUE)?;
    check_range("restitution", [bounce], 0.0, 1.0)?;
    check_range("friction", [friction], 0.0, MAX_VALUE)?;
    check_range("shading", [radiance], 0.0, MAX_VALUE)?;
    // Interpolation may round a little above 1.
    check_range("color", colors.iter().flat_map(|color| (*color * 0.99999).to_array()), 0.0, 1.0)?;
    check_range("size", sizes, 0.0, MAX_VALUE)?;
    check_range("size_variation", [emitter.size_variation], 0.0, 1.0)?;
    check_range("stretch", [emitter.stretch], 0.0, MAX_LIFETIME)?;
    check_range("spin", [emitter.spin], 0.0, MAX_VALUE)?;
    check_range("flipbook", emitter.flipbook.map(|count| count as f32), 1.0, 256.0)?;
    if !(transform.is_finite() && transform.translation.abs().max_element() <= MAX_VALUE) {
        return Err("its transform is not finite, or further than 1e9 from the origin".into());
    }

    // A scale of 0 only loses an axis.
    let axes = Mat3::from(transform.matrix3);
    let [shortest, longest] = emitter.lifetime;
    Ok(TextureMeans::SOFT_DISC.apply(layout::ParticleEmitter {
        position: transform.translation.into(),
        shape,
        axes: [0, 1, 2].map(|axis| axes.col(axis).normalize_or(Vec3::AXES[axis])),
        spread: 1.0 - emitter.spread.min(PI).cos(),
        speed: emitter.speed.into(),
        shape_size,
        drag: emitter.drag,
        travel: Vec3::ZERO,
        turbulence: emitter.turbulence,
        acceleration: emitter.acceleration,
        turbulence_frequency: 1.0 / emitter.turbulence_size,
        wind: emitter.wind,
        collision,
        lifetime: [shortest.min(longest), shortest.max(longest)].into(),
        bounce,
        friction,
        stretch: emitter.stretch,
        spin: emitter.spin,
        size_variation: emitter.size_variation,
        seed: emitter.seed,
        flipbook: emitter.flipbook,
        material: NONE,
        flags,
        reach: (shape_size.length() + reach(emitter, shortest.max(longest))).max(1e-6),
        colors: colors.map(|color| (color.min(Vec4::ONE) * Vec3::splat(radiance).extend(1.0)).into()),
        sizes,
        ..Default::default()
    }))
}

/// About how far a particle gets in this many `seconds`.
fn reach(emitter: &ParticleEmitter, seconds: f32) -> f32 {
    let coasting = seconds / (1.0 + emitter.drag * seconds);
    let push = (emitter.acceleration + emitter.drag * emitter.wind).length() + 0.5 * emitter.turbulence;
    let speed = emitter.speed[0].abs().max(emitter.speed[1].abs());
    speed * coasting + push * seconds * seconds / (2.0 + emitter.drag * seconds)
}

/// Means over a sprite's square.
#[derive(Clone, Copy)]
pub(super) struct TextureMeans {
    /// Linear, and times alpha.
    color: Vec3,
    alpha: f32,
    alpha_squared: f32,
}

impl TextureMeans {
    /// Of (1 - r²)², which a sprite without a texture has.
    const SOFT_DISC: Self = Self { color: Vec3::splat(PI / 12.0), alpha: PI / 12.0, alpha_squared: PI / 20.0 };

    pub fn of(texture: &Texture) -> Self {
        const SAMPLES: usize = 4093;
        let texels: &[[u8; 4]] = texture.rgba8().as_chunks().0;
        let count = texels.len().min(SAMPLES);
        let mut means = Self { color: Vec3::ZERO, alpha: 0.0, alpha_squared: 0.0 };
        for [red, green, blue, alpha] in (0..count).map(|index| texels[index * texels.len() / count]) {
            let alpha = f32::from(alpha) / 255.0;
            let weight = alpha / count as f32;
            means.color += weight * Vec3::from([red, green, blue].map(|byte| srgb::decode_table()[usize::from(byte)]));
            means.alpha += weight;
            means.alpha_squared += weight * alpha;
        }
        means
    }

    pub fn apply(self, row: layout::ParticleEmitter) -> layout::ParticleEmitter {
        let typical_alpha = if self.alpha > 0.0 { self.alpha_squared / self.alpha } else { 1.0 };
        layout::ParticleEmitter { mean_texel: self.color, mean_alpha: self.alpha, typical_alpha, ..row }
    }
}

/// About the intensity of one glowing particle over its life, in candela.
pub(super) fn mean_intensity(row: &layout::ParticleEmitter) -> f32 {
    let at_key = |(color, size): (&[f32; 4], f32)| {
        let length = size + 0.5 * row.stretch * row.speed.abs().max_element();
        (Vec3::from_slice(color) * row.mean_texel).element_sum() / 3.0 * color[3] * size * length
    };
    row.colors.iter().zip(row.sizes).map(at_key).sum::<f32>() / CURVE_SAMPLES as f32
}

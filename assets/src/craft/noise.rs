//! Repeatable randomness, so that a demo looks the same on every run.

use std::f32::consts::TAU;

use sunlit::prelude::*;

/// A stream of numbers that follows from its seed.
pub(crate) struct Random(pub(crate) u32);

impl Random {
    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        low + (high - low) * scramble(self.0)
    }

    pub(crate) fn direction(&mut self) -> Vec3 {
        let height = self.between(-1.0, 1.0);
        (Vec2::from_angle(self.between(0.0, TAU)) * (1.0 - height * height).sqrt()).extend(height)
    }
}

fn scramble(mut bits: u32) -> f32 {
    for multiplier in [0x85eb_ca6b_u32, 0xc2b2_ae35] {
        bits = (bits ^ (bits >> 15)).wrapping_mul(multiplier);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// A number from 0 to 1 for each cell of a grid.
pub(crate) fn cell_value(column: u32, row: u32) -> f32 {
    scramble(column.wrapping_mul(7919).wrapping_add(row.wrapping_mul(104_729)).wrapping_add(1))
}

/// Smooth noise from 0 to 1 with this many bumps across the unit square, which it tiles.
pub(crate) fn smooth(uv: Vec2, bumps: u32) -> f32 {
    let x = uv.x * bumps as f32;
    let y = uv.y * bumps as f32;
    let [across, down] = [x.fract(), y.fract()].map(|t| t * t * (3.0 - 2.0 * t));
    let corner = |right: u32, below: u32| cell_value((x as u32 + right) % bumps + bumps, (y as u32 + below) % bumps);
    let row = |below: u32| corner(0, below) * (1.0 - across) + corner(1, below) * across;
    row(0) * (1.0 - down) + row(1) * down
}

/// Three scales of [`smooth`] noise.
pub(crate) fn mottled(uv: Vec2, bumps: u32) -> f32 {
    0.5 * smooth(uv, bumps) + 0.3 * smooth(uv, 3 * bumps) + 0.2 * smooth(uv, 8 * bumps)
}

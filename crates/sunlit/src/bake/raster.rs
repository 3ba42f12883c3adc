//! Triangles on a grid of texels, whose centres are at halves.

use glam::{UVec2, Vec2, Vec3};

/// Visits at least the texels whose centres are within `reach` of the triangle, and few others.
pub(super) fn for_each_near(corners: [Vec2; 3], reach: f32, size: u32, mut visit: impl FnMut(UVec2)) {
    let range = |low: f32, high: f32| (low - reach - 0.5).ceil() as u32..((high + reach + 0.5) as u32).min(size);
    let [first, second, third] = corners;
    for y in range(first.y.min(second.y).min(third.y), first.y.max(second.y).max(third.y)) {
        let (top, bottom) = (y as f32 + 0.5 - reach, y as f32 + 0.5 + reach);
        let (mut left, mut right) = (f32::MAX, f32::MIN);
        for (from, to) in [(first, second), (second, third), (third, first)] {
            if from.y.max(to.y) >= top && from.y.min(to.y) <= bottom {
                let x_at = |y: f32| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
                let ends = if from.y == to.y { [from.x, to.x] } else { [x_at(top), x_at(bottom)] };
                (left, right) = (left.min(ends[0]).min(ends[1]), right.max(ends[0]).max(ends[1]));
            }
        }
        range(left, right).for_each(|x| visit(UVec2::new(x, y)));
    }
}

/// The weights of the corners at `point`. They are not finite if the triangle has no area.
pub(super) fn barycentrics([first, second, third]: [Vec2; 3], point: Vec2) -> Vec3 {
    let (along, across, offset) = (second - first, third - first, point - first);
    let weights = Vec2::new(offset.perp_dot(across), along.perp_dot(offset)) / along.perp_dot(across);
    Vec3::new(1.0 - weights.element_sum(), weights.x, weights.y)
}

/// The distance to the triangle's nearest point, and the weights there.
pub(super) fn nearest(corners: [Vec2; 3], point: Vec2) -> (f32, Vec3) {
    let inside = barycentrics(corners, point);
    if inside.cmpge(Vec3::ZERO).all() {
        return (0.0, inside);
    }
    let on_edge = |start: usize| {
        let end = (start + 1) % 3;
        let edge = corners[end] - corners[start];
        let fraction =
            ((point - corners[start]).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (point.distance(corners[start] + fraction * edge), Vec3::AXES[start].lerp(Vec3::AXES[end], fraction))
    };
    [1, 2].map(on_edge).into_iter().fold(on_edge(0), |best, other| if other.0 < best.0 { other } else { best })
}

/// The fraction of the covered texels that two triangles cover, on a grid of this size over the unit square.
pub(super) fn overlap(triangles: impl Iterator<Item = [Vec2; 3]>, size: u32) -> f32 {
    let mut counts = vec![0u8; (size * size) as usize];
    for corners in triangles.map(|corners| corners.map(|corner| corner * size as f32)) {
        for_each_near(corners, 0.01, size, |texel| {
            // A texel on an edge counts for neither side.
            let is_inside = barycentrics(corners, texel.as_vec2() + 0.5).cmpgt(Vec3::splat(1e-3)).all();
            let count = &mut counts[(texel.y * size + texel.x) as usize];
            *count = count.saturating_add(is_inside.into());
        });
    }
    let covered = |times: u8| counts.iter().filter(|&&count| count >= times).count();
    covered(2) as f32 / covered(1).max(1) as f32
}

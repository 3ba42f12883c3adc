//! Shapes beyond Sunlit's primitives.

use std::f32::consts::TAU;

use sunlit::AssetError;
use sunlit::prelude::*;

/// A smooth sheet over the unit square of UVs. Seen from its front, U runs right and V runs down.
pub(crate) fn sheet(columns: u32, rows: u32, position: impl Fn(Vec2) -> Vec3) -> Result<Geometry, AssetError> {
    let row =
        |row: u32| (0..=columns).map(move |column| Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
    let uvs: Vec<Vec2> = (0..=rows).flat_map(row).collect();
    let triangles = (0..rows).flat_map(|row| strip(row * (columns + 1), columns)).collect();
    Geometry::new(uvs.iter().map(|&uv| position(uv)).collect(), triangles)?.with_smooth_normals().with_uvs(uvs)
}

/// Turns a profile of (radius, height) points, listed from the top, around Y. Sharp corners stay sharp.
pub(crate) fn lathe(profile: &[[f32; 2]], segments: u32) -> Result<Geometry, AssetError> {
    let facing: Vec<Vec2> =
        profile.windows(2).map(|edge| (Vec2::from(edge[1]) - Vec2::from(edge[0])).perp().normalize()).collect();
    let mut positions = vec![];
    let mut normals = vec![];
    let mut uvs = vec![];
    let mut triangles = vec![];
    for (edge, &own) in facing.iter().enumerate() {
        triangles.extend(strip(positions.len() as u32, segments));
        for (point, neighbour) in [(edge, edge.saturating_sub(1)), (edge + 1, edge + 1)] {
            let normal = facing.get(neighbour).filter(|other| other.dot(own) > 0.75).map_or(own, |&other| other + own);
            let [radius, height] = profile[point];
            for segment in 0..=segments {
                let (sine, cosine) = (TAU * (segment % segments) as f32 / segments as f32).sin_cos();
                positions.push(Vec3::new(radius * sine, height, radius * cosine));
                normals.push(Vec3::new(normal.x * sine, normal.y, normal.x * cosine));
                uvs.push(Vec2::new(segment as f32 / segments as f32, -height - radius));
            }
        }
    }
    triangles.retain(|triangle| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        a != b && b != c && c != a
    });
    Geometry::new(positions, triangles)?.with_normals(normals)?.with_uvs(uvs)
}

/// A flat-sided ring around Y.
pub(crate) fn band(radius: f32, width: f32, height: f32) -> Result<Geometry, AssetError> {
    let inner = radius - width;
    let top = 0.5 * height;
    lathe(&[[inner, top], [radius, top], [radius, -top], [inner, -top], [inner, top]], 96)
}

/// The triangles between the row of vertices that starts at `first` and the row after it.
fn strip(first: u32, columns: u32) -> impl Iterator<Item = [u32; 3]> {
    (first..first + columns).flat_map(move |above| {
        let below = above + columns + 1;
        [[above, below, below + 1], [above, below + 1, above + 1]]
    })
}

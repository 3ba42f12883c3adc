//! Joins triangles that share an edge. A pair takes a third less memory, and little more time to test than one.

use glam::Vec3;
use sunlit_scene::{Bounds, Geometry};

use super::bvh::BvhNode;

/// Two triangles of one geometry, as `trace/bvh_layout.glsl` describes them.
pub(super) struct Pair {
    corners: [Vec3; 4],
    /// For each triangle, the vertex that is not on the shared edge.
    apexes: [Corner; 2],
    geometry: u32,
}

/// A vertex of a triangle. It also identifies the opposite edge.
#[derive(Clone, Copy)]
struct Corner {
    triangle: u32,
    vertex: u8,
}

impl Pair {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.corners)
    }

    pub fn packed(&self, opaque: &[bool]) -> BvhNode {
        let [first, second] = self.apexes;
        let flags = u32::from(opaque[self.geometry as usize]) << 4 | u32::from(second.vertex << 2 | first.vertex);
        let names = [first.triangle, self.geometry, flags, second.triangle];
        std::array::from_fn(|word| {
            let [x, y, z] = self.corners[word].to_array().map(f32::to_bits);
            [x, y, z, names[word]]
        })
    }
}

/// Puts each triangle of the geometry with this `index` in exactly one pair. The tightest pairs are made first.
pub(super) fn pairs(geometry: &Geometry, index: u32) -> Vec<Pair> {
    let triangles: Vec<[Vec3; 3]> =
        geometry.triangles().iter().map(|triangle| triangle.map(|at| geometry.positions()[at as usize])).collect();
    let mut joins = possible_joins(&triangles);
    joins.sort_unstable_by_key(|(growth, _)| growth.to_bits());

    let (mut pairs, mut is_single) = (Vec::with_capacity(triangles.len() / 2), vec![true; triangles.len()]);
    for (_, apexes) in joins {
        if apexes.iter().all(|apex| is_single[apex.triangle as usize]) {
            for apex in apexes {
                is_single[apex.triangle as usize] = false;
            }
            let [[a, b, c], [d, ..]] = apexes.map(|apex| starting_at(&triangles, apex));
            pairs.push(Pair { corners: [a, b, c, d], apexes, geometry: index });
        }
    }
    let singles = (0..).zip(triangles).filter(|(triangle, _)| is_single[*triangle as usize]);
    pairs.extend(singles.map(|(triangle, [a, b, c])| Pair {
        corners: [a, b, c, c],
        apexes: [Corner { triangle, vertex: 0 }; 2],
        geometry: index,
    }));
    pairs
}

/// The pairs of neighbours whose joint box has less area than their two boxes, each with that ratio. Edges are matched
/// by position, so that UV seams and flat shading do not separate neighbours.
fn possible_joins(triangles: &[[Vec3; 3]]) -> Vec<(f32, [Corner; 2])> {
    let corners =
        (0..triangles.len() as u32).flat_map(|triangle| (0..3).map(move |vertex| Corner { triangle, vertex }));
    let with_hash = |corner: Corner| {
        let [_, from, to] = starting_at(triangles, corner);
        (hash(from).wrapping_add(hash(to)), corner)
    };
    let mut edges: Vec<(u32, Corner)> = corners.map(with_hash).collect();
    edges.sort_unstable_by_key(|(hash, _)| *hash);
    let join = |&[(hash, first), (other_hash, second)]: &[(u32, Corner); 2]| {
        let apexes = (hash == other_hash && first.triangle != second.triangle).then_some([first, second])?;
        let [one, other] = apexes.map(|apex| starting_at(triangles, apex));
        let [own, others] = [one, other].map(Bounds::around);
        let growth = half_area(own.union(others)) / (half_area(own) + half_area(others));
        (one[1] == other[2] && one[2] == other[1] && growth < 1.0).then_some((growth, apexes))
    };
    edges.array_windows().filter_map(join).collect()
}

fn starting_at(triangles: &[[Vec3; 3]], corner: Corner) -> [Vec3; 3] {
    [0, 1, 2].map(|step| triangles[corner.triangle as usize][(usize::from(corner.vertex) + step) % 3])
}

fn hash(point: Vec3) -> u32 {
    let mix =
        |hash: u64, value: f32| (hash.rotate_left(29) ^ u64::from(value.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (point.to_array().into_iter().fold(0, mix) >> 32) as u32
}

fn half_area(bounds: Bounds) -> f32 {
    let size = bounds.max - bounds.min;
    size.x * size.y + size.y * size.z + size.z * size.x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_triangle_comes_back_once_with_its_vertices_in_order() {
        let ball = Geometry::uv_sphere(1.0, 9).unwrap();
        let soup: Vec<Vec3> = ball.triangles().as_flattened().iter().map(|&at| ball.positions()[at as usize]).collect();
        let rows = |count: usize| (0..count as u32).map(|row| [3 * row, 3 * row + 1, 3 * row + 2]).collect();
        let soup = Geometry::new(soup, rows(ball.triangles().len())).unwrap();
        let fins = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_Y];
        let fins = Geometry::new(fins, vec![[0, 1, 2], [0, 1, 3], [4, 1, 0], [0, 1, 2], [0, 0, 1]]).unwrap();
        for (geometry, max_pairs) in [(&ball, 0.6), (&soup, 0.6), (&fins, 1.0)] {
            let (pairs, mut found) = (pairs(geometry, 0), vec![0; geometry.triangles().len()]);
            assert!(pairs.len() as f32 <= max_pairs * found.len() as f32, "{} of {}", pairs.len(), found.len());
            for &Pair { corners: [a, b, c, d], apexes: [first, second], .. } in &pairs {
                let count = if first.triangle == second.triangle { 1 } else { 2 };
                for (apex, mut corners) in [(first, [a, b, c]), (second, [d, c, b])].into_iter().take(count) {
                    corners.rotate_right(apex.vertex.into());
                    let own = geometry.triangles()[apex.triangle as usize].map(|at| geometry.positions()[at as usize]);
                    assert_eq!(corners, own);
                    found[apex.triangle as usize] += 1;
                }
            }
            assert!(found.iter().all(|&times| times == 1));
        }
    }
}

//! Joins triangles that share an edge. A pair takes a third less memory, and little more time to test than one.

use glam::{Vec3, Vec3A};
use sunlit_shaders::layout::{PAIR_MIRRORED, PAIR_OPAQUE, PAIR_SLOT_SHIFT};

use super::aabb::Aabb;
use super::bvh::BvhNode;
use super::split::Primitive;

/// The edges of (a, b, c) and (d, c, b).
const EDGES: [(usize, usize); 5] = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)];

/// What the pairs of one geometry have in common.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub geometry: u32,
    pub is_opaque: bool,
    /// In the static BLAS: whose they are, and whether their winding has been turned over.
    pub slot: u32,
    pub is_mirrored: bool,
}

/// Two triangles of one geometry, as `trace/bvh_layout.glsl` describes them.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    corners: [Vec3; 4],
    names: [u32; 4],
}

/// A vertex of a triangle. It also identifies the opposite edge.
#[derive(Clone, Copy)]
struct Corner {
    triangle: u32,
    vertex: u8,
}

impl Pair {
    /// `apexes` has the vertex of each triangle that is not on the shared edge.
    fn new(corners: [Vec3; 4], [first, second]: [Corner; 2], first_triangle: u32, label: Label) -> Self {
        let flags = label.slot << PAIR_SLOT_SHIFT
            | if label.is_mirrored { PAIR_MIRRORED } else { 0 }
            | if label.is_opaque { PAIR_OPAQUE } else { 0 }
            | u32::from(second.vertex << 2 | first.vertex);
        Self {
            corners,
            names: [first_triangle + first.triangle, label.geometry, flags, first_triangle + second.triangle],
        }
    }

    pub fn packed(&self) -> BvhNode {
        std::array::from_fn(|word| {
            let [x, y, z] = self.corners[word].to_array().map(f32::to_bits);
            [x, y, z, self.names[word]]
        })
    }
}

impl Primitive for Pair {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.corners)
    }

    fn cut(&self, axis: usize, plane: f32) -> [Aabb; 2] {
        // Without `array::map`, which the `dev` profile does not inline.
        let [a, b, c, d] = self.corners;
        let corners = [Vec3A::from(a), Vec3A::from(b), Vec3A::from(c), Vec3A::from(d)];
        let heights = [a[axis] - plane, b[axis] - plane, c[axis] - plane, d[axis] - plane];
        let mut sides = [Aabb::EMPTY; 2];
        for (corner, height) in corners.into_iter().zip(heights) {
            let side = &mut sides[usize::from(height > 0.0)];
            *side = side.including(corner);
        }
        for (from, to) in EDGES.into_iter().filter(|&(from, to)| (heights[from] > 0.0) != (heights[to] > 0.0)) {
            let crossing = corners[from].lerp(corners[to], heights[from] / (heights[from] - heights[to]));
            // It covers the rounding here and in the triangle test, which both grow with the whole triangle.
            let margin = 5e-7 * (corners[from].abs() + corners[to].abs()).max_element();
            let around = Aabb { min: crossing - margin, max: crossing + margin };
            sides = [sides[0].union(around), sides[1].union(around)];
        }
        sides
    }
}

/// Puts each triangle in exactly one pair, the tightest pairs first. They are numbered from `first_triangle` on.
pub(super) fn pairs(triangles: &[[Vec3; 3]], first_triangle: u32, label: Label) -> Vec<Pair> {
    let mut joins = possible_joins(triangles);
    joins.sort_unstable_by_key(|(growth, _)| growth.to_bits());

    let (mut pairs, mut is_single) = (Vec::with_capacity(triangles.len() / 2), vec![true; triangles.len()]);
    for (_, apexes) in joins {
        if apexes.iter().all(|apex| is_single[apex.triangle as usize]) {
            for apex in apexes {
                is_single[apex.triangle as usize] = false;
            }
            let [[a, b, c], [d, ..]] = apexes.map(|apex| starting_at(triangles, apex));
            pairs.push(Pair::new([a, b, c, d], apexes, first_triangle, label));
        }
    }
    for (triangle, &[a, b, c]) in (0..).zip(triangles).filter(|(triangle, _)| is_single[*triangle as usize]) {
        pairs.push(Pair::new([a, b, c, c], [Corner { triangle, vertex: 0 }; 2], first_triangle, label));
    }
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
        let [own, others] = [one, other].map(Aabb::around);
        let growth = own.union(others).half_area() / (own.half_area() + others.half_area());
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

#[cfg(test)]
mod tests {
    use sunlit_scene::Geometry;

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
            let corners = |triangle: &[u32; 3]| triangle.map(|at| geometry.positions()[at as usize]);
            let triangles: Vec<[Vec3; 3]> = geometry.triangles().iter().map(corners).collect();
            let (pairs, mut found) = (pairs(&triangles, 0, Label::default()), vec![0; geometry.triangles().len()]);
            assert!(pairs.len() as f32 <= max_pairs * found.len() as f32, "{} of {}", pairs.len(), found.len());
            for &Pair { corners: [a, b, c, d], names: [first, _, flags, second] } in &pairs {
                let halves = [(first, flags & 3, [a, b, c]), (second, flags >> 2 & 3, [d, c, b])];
                for (triangle, apex, mut corners) in halves.into_iter().take(if first == second { 1 } else { 2 }) {
                    corners.rotate_right(apex as usize);
                    assert_eq!(corners, triangles[triangle as usize]);
                    found[triangle as usize] += 1;
                }
            }
            assert!(found.iter().all(|&times| times == 1));
        }
    }
}

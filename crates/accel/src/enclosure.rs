//! What meshes enclose. It tells a toon outline, which is a copy of a mesh turned inside out, from a room.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3};
use sunlit_scene::{Bounds, Geometry};

/// The rays that test whether a hull hugs something.
const PROBES: usize = 32;
const MIN_HUGGING_PROBES: usize = 18;
/// The widest gap of a hull, as a fraction of its diagonal.
const MAX_GAP: f32 = 0.06;
/// What a hull wraps fills at least this fraction of it.
const MIN_FILL: f64 = 0.1;

/// A hull may be open at a neck or a hem, but a basin is not one. This is a fraction of its area.
const MAX_OPENING: f64 = 0.12;

/// Panes are thinner than this. See [`roundness`].
const MIN_FACETED_ROUNDNESS: f64 = 0.02;

/// Sums over a geometry's triangles, in object space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Enclosure {
    /// Of the cones from the origin to each triangle. It is negative if they face the origin.
    volume: f64,
    area: f64,
    /// The sum of normals times areas, which is 0 for a closed surface.
    opening: DVec3,
}

impl Enclosure {
    /// Measures these triangles of `geometry`.
    pub fn of(geometry: &Geometry, triangles: &[[u32; 3]]) -> Self {
        let mut sums = Self::default();
        for &triangle in triangles {
            let [a, b, c] = corners(geometry, triangle).map(|corner| corner.as_dvec3());
            let normal = 0.5 * (b - a).cross(c - a);
            sums.volume += a.dot(normal) / 3.0;
            sums.area += normal.length();
            sums.opening += normal;
        }
        sums
    }
}

/// Triangles of a geometry, placed in a space that it shares with others.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    /// It has their vertices.
    pub geometry: &'a Geometry,
    /// All of the geometry's, or a run of them.
    pub triangles: &'a [[u32; 3]],
    /// Their sums.
    pub enclosure: Enclosure,
    /// From object space to the shared one.
    pub transform: Affine3A,
}

impl<'a> Solid<'a> {
    /// Measures these triangles, and leaves them in object space.
    pub fn new(geometry: &'a Geometry, triangles: &'a [[u32; 3]]) -> Self {
        Self { geometry, triangles, enclosure: Enclosure::of(geometry, triangles), transform: Affine3A::IDENTITY }
    }

    fn bounds(&self) -> Bounds {
        self.geometry.bounds().transformed(self.transform)
    }

    /// Its signed volume, with any opening closed by a cone to `center`.
    fn volume_about(&self, center: Vec3) -> f64 {
        let center = self.transform.inverse().transform_point3(center).as_dvec3();
        let volume = self.enclosure.volume - center.dot(self.enclosure.opening) / 3.0;
        volume * f64::from(self.transform.matrix3.determinant().abs())
    }

    /// Whether the ray meets the front of any triangle within `reach` (Möller and Trumbore 1997).
    fn faces_ray(&self, origin: Vec3, direction: Vec3, reach: f32) -> bool {
        let inverse = self.transform.inverse();
        let (origin, direction) = (inverse.transform_point3(origin), inverse.transform_vector3(direction));
        let near = Bounds::around([origin, origin + reach * direction]);
        let margin = 1e-3 * near.radius();
        let is_apart = |min: Vec3, max: Vec3| min.cmpgt(near.max + margin).any() || max.cmplt(near.min - margin).any();
        if is_apart(self.geometry.bounds().min, self.geometry.bounds().max) {
            return false;
        }
        self.triangles.iter().any(|&triangle| {
            let [a, b, c] = corners(self.geometry, triangle);
            if is_apart(a.min(b).min(c), a.max(b).max(c)) {
                return false;
            }
            let normal = (b - a).cross(c - a);
            let approach = -direction.dot(normal);
            let moment = (origin - a).cross(direction);
            let (u, v, t) = ((c - a).dot(moment), -(b - a).dot(moment), (origin - a).dot(normal));
            // A probe through a shared edge must not slip between the triangles.
            let slack = 1e-4 * approach;
            approach > 0.0
                && u >= -slack
                && v >= -slack
                && u + v <= approach + slack
                && (0.0..=reach * approach).contains(&t)
        })
    }
}

fn corners(geometry: &Geometry, triangle: [u32; 3]) -> [Vec3; 3] {
    triangle.map(|index| geometry.positions()[index as usize])
}

fn bounds_of(solids: &[Solid<'_>]) -> Bounds {
    solids.iter().map(Solid::bounds).fold(Bounds::EMPTY, Bounds::union)
}

fn volume_of(solids: &[Solid<'_>], center: Vec3) -> f64 {
    solids.iter().map(|solid| solid.volume_about(center)).sum()
}

/// The signed volume of untransformed `solids` against what their area could enclose: about 0.09 for a sphere or a
/// dome, and 0 for a sheet. It is negative if they face inwards.
pub fn roundness(solids: &[Solid<'_>]) -> f64 {
    let area: f64 = solids.iter().map(|solid| solid.enclosure.area).sum();
    if area > 0.0 { volume_of(solids, bounds_of(solids).center()) / area.powf(1.5) } else { 0.0 }
}

/// Whether untransformed `solids` are nearly closed, and face inwards.
pub fn is_inverted(solids: &[Solid<'_>]) -> bool {
    let area: f64 = solids.iter().map(|solid| solid.enclosure.area).sum();
    let opening: DVec3 = solids.iter().map(|solid| solid.enclosure.opening).sum();
    roundness(solids) < -1e-3 && opening.length() < MAX_OPENING * area
}

/// Whether the untransformed `hull` is inverted, and most of it lies just outside some of `others`.
pub fn is_hull_around(hull: &[Solid<'_>], others: &[Solid<'_>]) -> bool {
    if !is_inverted(hull) {
        return false;
    }
    let bounds = bounds_of(hull);
    let gap = MAX_GAP * 2.0 * bounds.radius();
    let is_inside = |solid: &&Solid<'_>| {
        // The box of a turned solid is larger than the solid.
        let own = solid.bounds();
        let slack = Vec3::splat(gap.max(0.5 * own.radius()));
        own.min.cmpge(bounds.min - slack).all()
            && own.max.cmple(bounds.max + slack).all()
            && !is_inverted(&[Solid { transform: Affine3A::IDENTITY, ..**solid }])
    };
    let inner: Vec<Solid<'_>> = others.iter().filter(is_inside).copied().collect();
    if volume_of(&inner, bounds.center()) < -MIN_FILL * volume_of(hull, bounds.center()) {
        return false;
    }
    let hugs = |&(origin, direction): &(Vec3, Vec3)| inner.iter().any(|solid| solid.faces_ray(origin, direction, gap));
    // Most candidates are rooms, so this stops as soon as too many probes have missed.
    let probes = probes(hull);
    let allowed_misses = probes.len().checked_sub(MIN_HUGGING_PROBES);
    allowed_misses.is_some_and(|allowed| probes.iter().filter(|probe| !hugs(probe)).nth(allowed).is_none())
}

/// For each geometry of a mesh, the triangles that are a hull around the rest of it. Most ranges are empty.
pub fn hulls_within(solids: &[Solid<'_>]) -> Vec<Range<usize>> {
    // A hull with several materials is in pieces, which are open on their own.
    let center = bounds_of(solids).center();
    let (inward, outward): (Vec<Solid<'_>>, Vec<Solid<'_>>) =
        solids.iter().partition(|solid| solid.volume_about(center) < 0.0);
    let is_in_pieces = inward.len() > 1 && is_hull_around(&inward, &outward);
    let hull_of = |solid: &Solid<'_>| {
        if (is_in_pieces && solid.volume_about(center) < 0.0) || is_hull_around(&[*solid], solids) {
            0..solid.triangles.len()
        } else {
            hull_within_geometry(solid).unwrap_or_default()
        }
    };
    solids.iter().map(hull_of).collect()
}

/// A hull that shares its body's material comes before or after it. The running volume turns where they meet.
fn hull_within_geometry(solid: &Solid<'_>) -> Option<Range<usize>> {
    let center = solid.geometry.bounds().center();
    // The hull is the larger, so the whole has a negative volume.
    if solid.volume_about(center) >= 0.0 {
        return None;
    }
    let (mut running, mut highest, mut lowest) = (0.0, (0.0, 0), (0.0, 0));
    for (index, &triangle) in solid.triangles.iter().enumerate() {
        let [a, b, c] = corners(solid.geometry, triangle).map(|corner| (corner - center).as_dvec3());
        running += a.dot(b.cross(c));
        if running > highest.0 {
            highest = (running, index + 1);
        } else if running < lowest.0 {
            lowest = (running, index + 1);
        }
    }
    let count = solid.triangles.len();
    let run = |range: &Range<usize>| [Solid::new(solid.geometry, &solid.triangles[range.clone()])];
    // A copy has as many triangles as its body, which tells the place where a concave shape blurs the turn.
    let hull_last = [count / 2, highest.1].map(|split| (split..count, 0..split));
    let hull_first = [count / 2, lowest.1].map(|split| (0..split, split..count));
    hull_last
        .into_iter()
        .chain(hull_first)
        .find(|(hull, body)| is_hull_around(&run(hull), &run(body)))
        .map(|(hull, _)| hull)
}

/// Whether a solid's faces bend light as those of a prism or a gem do. Those of a pane, a pool or a box do not.
pub fn is_faceted(solid: &Solid<'_>) -> bool {
    if roundness(&[*solid]) < MIN_FACETED_ROUNDNESS {
        return false;
    }
    let mut areas_by_axis: HashMap<[i8; 3], f64> = HashMap::new();
    for &triangle in solid.triangles {
        let [a, b, c] = corners(solid.geometry, triangle).map(|corner| corner.as_dvec3());
        let normal = 0.5 * (b - a).cross(c - a);
        let direction = (20.0 * normal.normalize_or_zero()).round().to_array().map(|step| step as i8);
        *areas_by_axis.entry(direction.max(direction.map(|step| -step))).or_default() += normal.length();
    }
    let mut fractions: Vec<f64> = areas_by_axis.into_values().map(|area| area / solid.enclosure.area).collect();
    fractions.sort_by(|first, second| second.total_cmp(first));
    let is_box = fractions.len() == 3 || (fractions.len() > 5 && fractions[..3].iter().sum::<f64>() > 0.9);
    fractions[0] < 0.45 && !is_box
}

/// Rays from points that are spread evenly over the surface, along its normals.
fn probes(hull: &[Solid<'_>]) -> Vec<(Vec3, Vec3)> {
    let spacing = hull.iter().map(|solid| solid.enclosure.area).sum::<f64>() / PROBES as f64;
    let (mut probes, mut covered) = (Vec::new(), 0.5 * spacing);
    for solid in hull {
        for &triangle in solid.triangles {
            let [a, b, c] = corners(solid.geometry, triangle);
            let normal = 0.5 * (b - a).as_dvec3().cross((c - a).as_dvec3());
            covered += normal.length();
            while covered >= spacing {
                covered -= spacing;
                // Roberts's R2 sequence, folded into the triangle.
                let [u, v] = [0.754_877_7, 0.569_840_3].map(|step: f32| (0.5 + step * probes.len() as f32).fract());
                let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
                probes.push((a + u * (b - a) + v * (c - a), normal.normalize().as_vec3()));
            }
        }
    }
    probes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inverted(geometry: Geometry) -> Geometry {
        let triangles = geometry.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect();
        Geometry::new(geometry.positions().to_vec(), triangles).unwrap()
    }

    fn whole(geometry: &Geometry) -> Solid<'_> {
        Solid::new(geometry, geometry.triangles())
    }

    fn joined(first: &Geometry, second: &Geometry) -> Geometry {
        let offset = first.positions().len() as u32;
        let moved = second.triangles().iter().map(|triangle| triangle.map(|index| index + offset));
        Geometry::new(
            [first.positions(), second.positions()].concat(),
            first.triangles().iter().copied().chain(moved).collect(),
        )
        .unwrap()
    }

    #[test]
    fn a_hull_is_found_within_a_geometry_and_in_pieces() {
        let (body, hull) = (Geometry::torus(1.0, 0.3, 16).unwrap(), inverted(Geometry::torus(1.0, 0.33, 16).unwrap()));
        let count = body.triangles().len();
        assert_eq!(hulls_within(&[whole(&joined(&body, &hull))])[0], count..2 * count);
        assert_eq!(hulls_within(&[whole(&joined(&hull, &body))])[0], 0..count);
        assert!(
            hulls_within(&[whole(&joined(&cuboid(1.0, 1.0, 1.0), &inverted(cuboid(5.0, 3.0, 5.0))))])[0].is_empty()
        );

        let (body, hull) = (cuboid(1.0, 1.0, 1.0), inverted(cuboid(1.1, 1.1, 1.1)));
        let [first, second] = [&hull.triangles()[..6], &hull.triangles()[6..]].map(|run| Solid::new(&hull, run));
        assert_eq!(hulls_within(&[first, whole(&body), second]), [0..6, 0..0, 0..6]);
    }

    #[test]
    fn a_prism_is_faceted_and_panes_boxes_and_pools_are_not() {
        assert!(is_faceted(&whole(&Geometry::cylinder(0.5, 2.0, 3).unwrap())));
        for flat in [cuboid(1.0, 1.0, 0.01), cuboid(1.0, 1.0, 1.0), Geometry::cylinder(3.0, 1.5, 32).unwrap()] {
            assert!(!is_faceted(&whole(&flat)));
        }
    }

    fn wraps(hull: Geometry, inner: &[(Geometry, Vec3)]) -> bool {
        let hull = inverted(hull);
        let solid = |geometry, at| Solid { transform: Affine3A::from_translation(at), ..whole(geometry) };
        let inner: Vec<Solid> = inner.iter().map(|(geometry, at)| solid(geometry, *at)).collect();
        is_hull_around(&[solid(&hull, Vec3::ZERO)], &inner)
    }

    fn cuboid(x: f32, y: f32, z: f32) -> Geometry {
        Geometry::cuboid([x, y, z]).unwrap()
    }

    #[test]
    fn hulls_of_round_sharp_thin_and_holed_things_are_found() {
        let sphere = |radius, segments| Geometry::uv_sphere(radius, segments).unwrap();
        assert!(wraps(sphere(1.02, 32), &[(sphere(1.0, 16), Vec3::ZERO)]));
        assert!(wraps(cuboid(2.3, 2.3, 2.3), &[(cuboid(2.0, 2.0, 2.0), Vec3::ZERO)]));
        assert!(wraps(cuboid(1.02, 0.12, 0.03), &[(cuboid(1.0, 0.1, 0.01), Vec3::ZERO)]));
        assert!(wraps(
            Geometry::torus(1.0, 0.23, 24).unwrap(),
            &[(Geometry::torus(1.0, 0.2, 24).unwrap(), Vec3::ZERO)]
        ));
        let halves = [-0.5, 0.5].map(|y| (cuboid(1.0, 1.0, 1.0), y * Vec3::Y));
        assert!(wraps(cuboid(1.1, 2.1, 1.1), &halves));
    }

    #[test]
    fn rooms_are_not_hulls() {
        assert!(!wraps(cuboid(6.0, 3.0, 6.0), &[]));
        assert!(!wraps(cuboid(4.0, 2.5, 4.0), &[(cuboid(2.0, 2.4, 2.0), Vec3::ZERO)]));
        // Behind a wall with a thickness, and in a low hall full of crates.
        assert!(!wraps(cuboid(4.0, 3.0, 4.0), &[(cuboid(4.2, 3.2, 4.2), Vec3::ZERO)]));
        let crates: Vec<_> = (0..25)
            .map(|i| (cuboid(3.0, 2.0, 3.0), Vec3::new((i % 5 - 2) as f32 * 6.0, -0.5, (i / 5 - 2) as f32 * 6.0)))
            .collect();
        assert!(!wraps(cuboid(30.0, 3.0, 30.0), &crates));
    }
}

//! Finds the instances that are inverted hulls around other instances.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use glam::Affine3A;
use sunlit_accel::GpuMesh;
use sunlit_accel::enclosure::{self, Enclosure, Solid};
use sunlit_scene::{Bounds, Geometry};

/// Nothing much smaller than a hull can decide what it is.
const MIN_RELATIVE_SIZE: f32 = 0.1;

const MAX_WAIT_DOUBLINGS: u32 = 8;

/// A shown instance.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    /// Its row in the table of shapes.
    pub shape: u32,
    /// `None` for a sphere.
    pub mesh: Option<&'a GpuMesh>,
    /// The box of the mesh at rest.
    pub rest_bounds: Bounds,
    pub transform: Affine3A,
    /// A tank around water is no outline.
    pub is_see_through: bool,
}

impl<'a> Placed<'a> {
    fn bounds(&self) -> Bounds {
        self.rest_bounds.transformed(self.transform)
    }

    fn solids(&self, transform: Affine3A) -> Vec<Solid<'a>> {
        static SPHERE: LazyLock<(Geometry, Enclosure)> = LazyLock::new(|| {
            let sphere = Geometry::uv_sphere(1.0, 24).expect("these sizes are valid");
            let enclosure = Enclosure::of(&sphere, sphere.triangles());
            (sphere, enclosure)
        });
        match self.mesh {
            Some(mesh) => mesh.solids(transform),
            None => {
                vec![Solid { geometry: &SPHERE.0, triangles: SPHERE.0.triangles(), enclosure: SPHERE.1, transform }]
            }
        }
    }
}

/// An inverted instance that has wrapped nothing so far, such as a room.
#[derive(Default)]
struct Undecided {
    tested_at: Affine3A,
    /// Each test makes it wait twice as many frames after a move, so that a moving room costs little.
    tests: u32,
    frames_since_test: u32,
}

impl Undecided {
    /// Counts a frame, and returns whether a move calls for another test.
    fn has_moved(&mut self, transform: Affine3A) -> bool {
        self.frames_since_test = self.frames_since_test.saturating_add(1);
        transform != self.tested_at && self.frames_since_test >= 1 << self.tests.min(MAX_WAIT_DOUBLINGS) >> 1
    }
}

/// An inverted instance is tested when it appears or moves, and when something appears inside it. An outline stays one.
#[derive(Default)]
pub(super) struct Outlines {
    undecided: BTreeMap<u32, Undecided>,
    /// The instances that have appeared since the last search.
    arrivals: Vec<u32>,
}

impl Outlines {
    pub fn note_shown(&mut self, slot: u32, is_undecided: bool) {
        if is_undecided {
            self.undecided.insert(slot, Undecided::default());
        } else {
            self.undecided.remove(&slot);
        }
        self.arrivals.push(slot);
    }

    pub fn is_undecided(&self, slot: u32) -> bool {
        self.undecided.contains_key(&slot)
    }

    pub fn note_hidden(&mut self, slot: u32) {
        self.undecided.remove(&slot);
    }

    /// Returns the slots that have turned out to be outlines. `placed` gives the instance of a slot, if it is shown.
    pub fn find<'a>(&mut self, slot_count: u32, placed: impl Fn(u32) -> Option<Placed<'a>>) -> Vec<u32> {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        if self.undecided.is_empty() {
            return Vec::new();
        }
        arrivals.sort_unstable();
        let arrived: Vec<Bounds> = arrivals.iter().filter_map(|&slot| Some(placed(slot)?.bounds())).collect();
        let mut due = Vec::new();
        for (&slot, undecided) in &mut self.undecided {
            let Some(hull) = placed(slot) else { continue };
            let bounds = hull.bounds();
            let has_moved = undecided.has_moved(hull.transform);
            if has_moved
                || arrivals.binary_search(&slot).is_ok()
                || arrived.iter().any(|&other| may_fill(bounds, other))
            {
                *undecided = Undecided {
                    tested_at: hull.transform,
                    tests: undecided.tests + u32::from(has_moved),
                    frames_since_test: 0,
                };
                due.push((slot, hull));
            }
        }
        if due.is_empty() {
            return Vec::new();
        }

        let mut all: Vec<(Bounds, Placed<'_>)> = (0..slot_count)
            .filter_map(&placed)
            .filter(|own| !own.is_see_through)
            .map(|own| (own.bounds(), own))
            .collect();
        all.sort_unstable_by(|first, second| first.0.center().x.total_cmp(&second.0.center().x));
        // Many instances of one character need only one test.
        let mut known_outlines: HashSet<Vec<u32>> = HashSet::new();
        let mut found = Vec::new();
        for (slot, hull) in due {
            let bounds = hull.bounds();
            let from = all.partition_point(|(other, _)| other.center().x < bounds.min.x);
            let in_line = all[from..].iter().take_while(|(other, _)| other.center().x <= bounds.max.x);
            let inner: Vec<&Placed<'_>> =
                in_line.filter(|(other, _)| may_fill(bounds, *other)).map(|(_, own)| own).collect();
            let mut shapes: Vec<u32> = inner.iter().map(|own| own.shape).collect();
            shapes.sort_unstable();
            shapes.push(hull.shape);
            if known_outlines.contains(&shapes) || wraps(&hull, &inner) {
                known_outlines.insert(shapes);
                self.undecided.remove(&slot);
                found.push(slot);
            }
        }
        found
    }
}

fn may_fill(hull: Bounds, other: Bounds) -> bool {
    let center = other.center();
    let size = other.radius() / hull.radius();
    center.cmpge(hull.min).all() && center.cmple(hull.max).all() && (MIN_RELATIVE_SIZE..2.0).contains(&size)
}

fn wraps(hull: &Placed<'_>, inner: &[&Placed<'_>]) -> bool {
    let hull_from_world = hull.transform.inverse();
    let others: Vec<Solid<'_>> = inner.iter().flat_map(|own| own.solids(hull_from_world * own.transform)).collect();
    enclosure::is_hull_around(&hull.solids(Affine3A::IDENTITY), &others)
}

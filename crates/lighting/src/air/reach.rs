//! How far from a camera there is fog to be seen.

use sunlit_scene::Bounds;
use sunlit_shaders::layout::Camera;

/// Flatter rays than this may run out of froxels before they are down in height fog. They go on with the last one's light.
const MIN_SLOPE: f32 = 0.2;

/// Where there is fog.
#[derive(Clone, Copy, Debug)]
pub struct FogExtent {
    /// In world space.
    pub bounds: Bounds,
    /// How many metres into height fog one can see. Infinite for a volume.
    pub depth: f32,
}

/// The distances that a grid covers, as in `FroxelGrid`.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub near: f32,
    pub far: f32,
    pub top: f32,
    /// How far the camera is above the top.
    pub lead: f32,
}

impl Reach {
    pub fn in_view(camera: &Camera, fog: &[FogExtent]) -> Self {
        if camera.is_orthographic != 0 {
            // Its columns start beside the camera.
            return Self::new(camera, camera.half_extent.length(), -camera.forward.y, fog);
        }
        let upper_edge = camera.forward + camera.half_extent.y * camera.up;
        Self::new(camera, 0.0, -upper_edge.normalize().y, fog)
    }

    pub fn around(camera: &Camera, fog: &[FogExtent]) -> Self {
        Self::new(camera, 0.0, 0.0, fog)
    }

    /// The rays start up to `beside` the camera, and fall by at least `slope` for each metre.
    fn new(camera: &Camera, beside: f32, slope: f32, fog: &[FogExtent]) -> Self {
        let eye = camera.position;
        // From above, height fog is near for steep rays and far for flat ones, so each counts from the top.
        let has_height_fog = fog.iter().any(|extent| extent.depth.is_finite());
        let highest = fog.iter().map(|extent| extent.bounds.max.y).fold(f32::MIN, f32::max);
        let top = if has_height_fog { highest } else { f32::MAX };
        let (lead, start) = ((eye.y - top).max(0.0), top.min(eye.y + beside));
        let of_extent = |&FogExtent { bounds: Bounds { min, max }, depth }: &FogExtent| {
            let way_in = (min.y - eye.y).max((start - max.y) / slope.max(MIN_SLOPE)).max(0.0);
            let furthest = (eye - min).abs().max((eye - max).abs()).length() - lead;
            [eye.distance(eye.clamp(min, max)) - beside, furthest.min(way_in + depth) + beside]
        };
        let [near, far] =
            fog.iter().map(of_extent).fold([f32::MAX, 0.0], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
        let near = if start < top { near.max(0.0) } else { 0.0 };
        Self { near, far: far.max(1.001 * near + 1e-9), top, lead }
    }
}

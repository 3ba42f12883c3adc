//! Linear RGB colour spaces, and the conversion to the one that Sunlit renders in.

use glam::{Mat3, Vec3};
use image::Rgb32FImage;

const D65: [f32; 2] = [0.3127, 0.3290];
const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];
const REC709: ColorSpace = ColorSpace::new([[0.64, 0.33], [0.30, 0.60], [0.15, 0.06]], D65);

/// By the IDs of the Color Interop Forum, which OpenEXR files may carry in place of chromaticities.
const NAMED: [(&str, ColorSpace); 5] = [
    ("lin_ap0_scene", ColorSpace::new([[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077]], ACES_WHITE)),
    ("lin_ap1_scene", ColorSpace::new([[0.713, 0.293], [0.165, 0.830], [0.128, 0.044]], ACES_WHITE)),
    ("lin_adobergb_scene", ColorSpace::new([[0.64, 0.33], [0.21, 0.71], [0.15, 0.06]], D65)),
    ("lin_p3d65_scene", ColorSpace::new([[0.680, 0.320], [0.265, 0.690], [0.150, 0.060]], D65)),
    ("lin_rec2020_scene", ColorSpace::new([[0.708, 0.292], [0.170, 0.797], [0.131, 0.046]], D65)),
];

/// From XYZ to the cone responses of the Bradford chromatic adaptation, by columns.
const BRADFORD: Mat3 =
    Mat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

/// The CIE xy chromaticities of the red, green and blue primaries, and of white.
#[derive(Clone, Copy)]
pub(super) struct ColorSpace {
    primaries: [[f32; 2]; 3],
    white: [f32; 2],
}

impl ColorSpace {
    pub const fn new(primaries: [[f32; 2]; 3], white: [f32; 2]) -> Self {
        Self { primaries, white }
    }

    pub fn named(id: &str) -> Option<Self> {
        NAMED.iter().find(|(name, _)| *name == id).map(|(_, color_space)| *color_space)
    }

    /// White stays white. Colours outside Rec. 709 get negative components.
    pub fn convert_to_rec709(self, image: &mut Rgb32FImage) {
        let cone_gains = (BRADFORD * REC709.white_xyz()) / (BRADFORD * self.white_xyz());
        let adaptation = BRADFORD.inverse() * Mat3::from_diagonal(cone_gains) * BRADFORD;
        let conversion = REC709.xyz_from_rgb().inverse() * adaptation * self.xyz_from_rgb();
        // Some programs write chromaticities of zero to say that they know none.
        if !conversion.is_finite() || conversion.abs_diff_eq(Mat3::IDENTITY, 1e-3) {
            return;
        }
        for pixel in image.pixels_mut() {
            pixel.0 = (conversion * Vec3::from(pixel.0)).into();
        }
    }

    fn white_xyz(self) -> Vec3 {
        let white = xyz(self.white);
        white / white.y
    }

    fn xyz_from_rgb(self) -> Mat3 {
        let [red, green, blue] = self.primaries.map(xyz);
        let primaries = Mat3::from_cols(red, green, blue);
        primaries * Mat3::from_diagonal(primaries.inverse() * self.white_xyz())
    }
}

fn xyz([x, y]: [f32; 2]) -> Vec3 {
    Vec3::new(x, y, 1.0 - x - y)
}

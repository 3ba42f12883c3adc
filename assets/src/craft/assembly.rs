//! Many tinted pieces, gathered into one geometry.

use sunlit::AssetError;
use sunlit::prelude::*;

/// Pieces that share a material. Each one's tint becomes its vertex colour.
#[derive(Default)]
pub(crate) struct Assembly {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
    triangles: Vec<[u32; 3]>,
}

impl Assembly {
    /// Adds a copy of a geometry that has normals and UVs.
    pub(crate) fn add(&mut self, piece: &Geometry, place: Transform, tint: Vec3) {
        let first = self.positions.len() as u32;
        self.triangles.extend(piece.triangles().iter().map(|triangle| triangle.map(|index| first + index)));
        self.positions.extend(piece.positions().iter().map(|&position| place.transform_point(position)));
        self.normals.extend(piece.normals().iter().map(|&normal| place.rotation * (normal / place.scale)));
        self.uvs.extend(&piece.uv_sets()[0]);
        self.colors.resize(self.positions.len(), tint.extend(1.0));
    }

    /// Adds a box between two corners, with UVs in metres.
    pub(crate) fn block(&mut self, low: [f32; 3], high: [f32; 3], tint: Vec3) {
        let outline = [[low[0], low[1]], [high[0], low[1]], [high[0], high[1]], [low[0], high[1]]];
        self.prism(&outline.map(Vec2::from), [low[2], high[2]], tint);
    }

    /// Adds a convex, counter-clockwise outline in XY, drawn out between two values of Z, with UVs in metres.
    pub(crate) fn prism(&mut self, outline: &[Vec2], [back, front]: [f32; 2], tint: Vec3) {
        self.face(&outline.iter().map(|corner| corner.extend(front)).collect::<Vec<_>>(), tint);
        self.face(&outline.iter().rev().map(|corner| corner.extend(back)).collect::<Vec<_>>(), tint);
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.face(&[from.extend(front), from.extend(back), to.extend(back), to.extend(front)], tint);
        }
    }

    pub(crate) fn finish(self) -> Result<Geometry, AssetError> {
        Geometry::new(self.positions, self.triangles)?
            .with_normals(self.normals)?
            .with_uvs(self.uvs)?
            .with_colors(self.colors)
    }

    fn face(&mut self, corners: &[Vec3], tint: Vec3) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let first = self.positions.len() as u32;
        self.triangles.extend((2..corners.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
        self.positions.extend(corners);
        self.uvs.extend(corners.iter().map(|corner| match normal.abs().max_position() {
            0 => Vec2::new(corner.z, -corner.y),
            1 => Vec2::new(corner.x, corner.z),
            _ => Vec2::new(corner.x, -corner.y),
        }));
        self.normals.resize(self.positions.len(), normal);
        self.colors.resize(self.positions.len(), tint.extend(1.0));
    }
}

use serde::{Deserialize, Serialize};

/// A compute shader that deforms meshes or builds acceleration structures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum GeometryShader {
    Deform,
    DriverInstances,
    Extent,
    Keys,
    Sort,
    Split,
    Leaves,
    Fit,
}

impl GeometryShader {
    pub(crate) const ALL: [Self; 8] = [
        Self::Deform,
        Self::DriverInstances,
        Self::Extent,
        Self::Keys,
        Self::Sort,
        Self::Split,
        Self::Leaves,
        Self::Fit,
    ];

    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::Deform => "geometry/deform.comp",
            Self::DriverInstances => "geometry/driver_instances.comp",
            Self::Extent => "geometry/bvh_extent.comp",
            Self::Keys => "geometry/bvh_keys.comp",
            Self::Sort => "geometry/bvh_sort.comp",
            Self::Split => "geometry/bvh_split.comp",
            Self::Leaves => "geometry/bvh_leaves.comp",
            Self::Fit => "geometry/bvh_fit.comp",
        }
    }
}

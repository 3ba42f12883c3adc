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
            Self::Extent => "geometry/tree_extent.comp",
            Self::Keys => "geometry/tree_keys.comp",
            Self::Sort => "geometry/tree_sort.comp",
            Self::Split => "geometry/tree_split.comp",
            Self::Leaves => "geometry/tree_leaves.comp",
            Self::Fit => "geometry/tree_fit.comp",
        }
    }
}

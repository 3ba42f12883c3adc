use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// What a scene uses. Pipelines are specialised to it, so a scene pays only for that. See `lib/features.glsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Features(u32);

#[allow(missing_docs)]
impl Features {
    pub const NONE: Self = Self(0);
    pub const CUTOUTS: Self = Self(0x1);
    pub const BLENDING: Self = Self(0x2);
    pub const SPHERES: Self = Self(0x4);
    pub const CUSTOM_MATERIALS: Self = Self(0x8);
    pub const TEXTURES: Self = Self(0x10);
    pub const GLASS: Self = Self(0x20);
    pub const SPECULAR: Self = Self(0x40);
    pub const CLEARCOAT: Self = Self(0x80);
    pub const SHEEN: Self = Self(0x100);
    pub const ANISOTROPY: Self = Self(0x200);
    pub const IRIDESCENCE: Self = Self(0x400);
    pub const EMITTERS: Self = Self(0x800);
    pub const AOV: Self = Self(0x1000);
    pub const RAY_QUERIES: Self = Self(0x2000);
    pub const FOG: Self = Self(0x4000);
    pub const SPLIT_VISIBILITY: Self = Self(0x8000);
}

impl Features {
    /// The value of specialisation constant 0.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether any of `others` is set.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Whether all of `others` are set.
    pub fn covers(self, others: Self) -> bool {
        others.only(self) == others
    }

    /// Those that are also in `others`.
    pub fn only(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    /// Itself if `condition` holds, and otherwise none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, others: Self) {
        self.0 |= others.0;
    }
}

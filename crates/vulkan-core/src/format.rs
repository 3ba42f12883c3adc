use ash::vk;

/// The smallest unit that a format stores: one texel, or a block of compressed ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TexelBlock {
    /// Texels along each side.
    pub side: u32,
    pub bytes: usize,
}

impl TexelBlock {
    /// `None` for a format that Sunlit has no use for.
    pub fn of(format: vk::Format) -> Option<Self> {
        use vk::Format as F;
        let (side, bytes) = match format {
            F::R8_UNORM => (1, 1),
            F::R8G8_UNORM | F::R16_SFLOAT => (1, 2),
            F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB | F::R16G16_SFLOAT => (1, 4),
            F::R32_SFLOAT | F::R32_UINT | F::D32_SFLOAT => (1, 4),
            F::R16G16B16A16_SFLOAT | F::R32G32_SFLOAT | F::R32G32_UINT => (1, 8),
            F::R32G32B32A32_SFLOAT | F::R32G32B32A32_UINT => (1, 16),
            F::BC1_RGBA_UNORM_BLOCK | F::BC1_RGBA_SRGB_BLOCK | F::BC4_UNORM_BLOCK => (4, 8),
            F::BC2_UNORM_BLOCK | F::BC2_SRGB_BLOCK => (4, 16),
            F::BC3_UNORM_BLOCK | F::BC3_SRGB_BLOCK | F::BC5_UNORM_BLOCK | F::BC6H_UFLOAT_BLOCK => (4, 16),
            F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK | F::ASTC_4X4_UNORM_BLOCK | F::ASTC_4X4_SRGB_BLOCK => (4, 16),
            _ => return None,
        };
        Some(Self { side, bytes })
    }

    /// The size of tightly packed texels that cover `extent`.
    pub fn bytes_in(self, extent: vk::Extent3D) -> usize {
        let blocks = extent.width.div_ceil(self.side) as usize * extent.height.div_ceil(self.side) as usize;
        blocks * extent.depth as usize * self.bytes
    }
}

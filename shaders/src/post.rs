use serde::{Deserialize, Serialize};

/// A compute shader that works on a picture after it has been traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PostShader {
    Meter,
    ToneMap,
    Bloom,
    Reproject,
    Blocks,
    Judge,
    Accumulate,
    Filter,
    Compose,
    Antialias,
    Export,
}

impl PostShader {
    pub(crate) const ALL: [Self; 11] = [
        Self::Meter,
        Self::ToneMap,
        Self::Bloom,
        Self::Reproject,
        Self::Blocks,
        Self::Judge,
        Self::Accumulate,
        Self::Filter,
        Self::Compose,
        Self::Antialias,
        Self::Export,
    ];

    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::Meter => "post/meter.comp",
            Self::ToneMap => "post/tone_map.comp",
            Self::Bloom => "post/bloom.comp",
            Self::Reproject => "realtime/reproject.comp",
            Self::Blocks => "realtime/blocks.comp",
            Self::Judge => "realtime/anti_lag.comp",
            Self::Accumulate => "realtime/accumulate.comp",
            Self::Filter => "realtime/filter.comp",
            Self::Compose => "realtime/compose.comp",
            Self::Antialias => "realtime/taa.comp",
            Self::Export => "post/export.comp",
        }
    }
}

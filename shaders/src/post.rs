use serde::{Deserialize, Serialize};

/// A compute shader that works on a picture after it has been traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PostShader {
    Meter,
    ToneMap,
}

impl PostShader {
    pub(crate) const ALL: [Self; 2] = [Self::Meter, Self::ToneMap];

    pub(crate) fn file(self) -> &'static str {
        match self {
            Self::Meter => "post/meter.comp",
            Self::ToneMap => "post/tone_map.comp",
        }
    }
}

//! How many frames the denoiser may average, by how long ago the light changed.

/// The frames that are averaged while all the light changes.
const GLOBAL_CHANGE_FRAMES: f32 = 20.0;
/// The same while only part of the scene changes. Anti-lag shortens that further where it sees the change.
const LOCAL_CHANGE_FRAMES: f32 = 64.0;
/// Growing by half a frame on each frame weighs frames by their number, so that the noisy first ones fade.
pub(super) const GROWTH_PER_FRAME: f32 = 0.5;
/// For how many frames after a change anti-lag runs.
const ANTI_LAG_FRAMES: u32 = 48;

/// How far a change to the scene reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightChange {
    /// Something moved, or a lamp or a material changed. Most of the picture may be lit as before.
    Local,
    /// The environment, a sun, the shaders or the view's settings changed.
    Global,
}

/// The frames since each kind of change.
#[derive(Clone, Copy)]
pub(super) struct HistoryAge {
    since_any: u32,
    since_global: u32,
}

impl HistoryAge {
    pub const UNCHANGED: Self = Self { since_any: u32::MAX, since_global: u32::MAX };

    pub fn note(&mut self, change: LightChange) {
        self.since_any = 0;
        if change == LightChange::Global {
            self.since_global = 0;
        }
    }

    pub fn advance(&mut self) {
        self.since_any = self.since_any.saturating_add(1);
        self.since_global = self.since_global.saturating_add(1);
    }

    /// The limit where anti-lag sees no change.
    pub fn max_frames(self) -> f32 {
        let local = LOCAL_CHANGE_FRAMES + GROWTH_PER_FRAME * self.since_any as f32;
        local.min(GLOBAL_CHANGE_FRAMES + GROWTH_PER_FRAME * self.since_global as f32)
    }

    /// The limit from which anti-lag works down where it does see one.
    pub fn max_changed_frames(self) -> f32 {
        GLOBAL_CHANGE_FRAMES + GROWTH_PER_FRAME * self.since_any as f32
    }

    pub fn needs_anti_lag(self) -> bool {
        self.since_any < ANTI_LAG_FRAMES
    }
}

//! The clock of one playing of a clip, or of several that are blended in step.

use super::clip::AnimationClip;

/// A step that loops more often than this is reported as this many laps.
const MAX_LAPS: f32 = 64.0;

/// One of the clips of a playback.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub clip: usize,
    /// Those of a playback add up to 1.
    pub weight: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Playback {
    /// At least one.
    pub parts: Vec<Part>,
    /// The weighted mean of theirs.
    pub duration: f32,
    /// `None` at the start, which is either end, as the speed decides.
    pub time: Option<f32>,
    pub speed: f32,
    pub looping: bool,
    /// What the last step covered.
    pub travel: Option<Travel>,
}

/// A stretch of a clip's time. If the clip loops, `to` may be laps away.
#[derive(Clone, Copy, Debug)]
pub(super) struct Travel {
    pub from: f32,
    pub to: f32,
    /// Whether nothing was played before, so that `from` itself is new.
    pub is_first: bool,
}

impl Playback {
    pub fn new(parts: Vec<Part>, clips: &[AnimationClip]) -> Self {
        let duration = parts.iter().map(|part| part.weight * clips[part.clip].duration()).sum();
        Self { parts, duration, time: None, speed: 1.0, looping: true, travel: None }
    }

    /// With other parts, and as far through them.
    pub fn with_parts(&self, parts: Vec<Part>, clips: &[AnimationClip]) -> Self {
        let new = Self::new(parts, clips);
        let time = self.time.map(|_| self.stretched(self.time(), new.duration));
        Self { time, speed: self.speed, looping: self.looping, ..new }
    }

    pub fn time(&self) -> f32 {
        self.time_with(self.speed, self.looping)
    }

    pub fn time_with(&self, speed: f32, looping: bool) -> f32 {
        match self.time {
            None if speed < 0.0 => self.duration,
            None => 0.0,
            Some(time) if looping && self.duration > 0.0 => time.rem_euclid(self.duration),
            Some(time) => time.clamp(0.0, self.duration),
        }
    }

    /// The same fraction of another duration.
    pub fn stretched(&self, time: f32, duration: f32) -> f32 {
        match self.duration {
            own if own == duration => time,
            own if own > 0.0 => time / own * duration,
            _ => 0.0,
        }
    }

    /// The first clip of those with the most weight.
    pub fn leader(&self) -> usize {
        self.parts.iter().fold(self.parts[0], |best, &part| if part.weight > best.weight { part } else { best }).clip
    }

    pub fn loops(&self) -> bool {
        self.looping && self.duration > 0.0
    }

    pub fn advance(&mut self, seconds: f32) {
        let from = self.time();
        let to = from + self.speed * seconds;
        self.travel = None;
        if seconds != 0.0 && to.is_finite() {
            let reach = MAX_LAPS * self.duration;
            let reported =
                if self.loops() { to.clamp(from - reach, from + reach) } else { to.clamp(0.0, self.duration) };
            self.travel = Some(Travel { from, to: reported, is_first: self.time.is_none() });
            self.time = Some(to);
        }
    }

    /// What the last step covered of `clip`, which is one of its parts.
    pub fn travel_in(&self, clip: &AnimationClip) -> Option<Travel> {
        let Travel { from, to, is_first } = self.travel?;
        Some(Travel { from: self.stretched(from, clip.duration()), to: self.stretched(to, clip.duration()), is_first })
    }
}

/// A playback that fades in over those before it.
#[derive(Clone, Debug)]
pub(super) struct Fading {
    pub playback: Playback,
    pub fade_seconds: f32,
    pub age: f32,
}

impl Fading {
    /// How far it has replaced them.
    pub fn weight(&self) -> f32 {
        if self.age >= self.fade_seconds { 1.0 } else { self.age / self.fade_seconds }
    }

    /// Each part, with how far it replaces all that comes before it, its fellows included.
    pub fn shares(&self) -> impl Iterator<Item = Part> {
        let fade = self.weight();
        self.playback.parts.iter().scan(1.0 - fade, move |total, part| {
            *total += fade * part.weight;
            Some(Part { clip: part.clip, weight: if *total > 0.0 { fade * part.weight / *total } else { 0.0 } })
        })
    }
}

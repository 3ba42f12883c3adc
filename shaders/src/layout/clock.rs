shared_constants! {
    /// How often the looped time starts over.
    CLOCK_LOOP_SECONDS = 3600;
}

shared_structs! {
    Clock {
        seconds: f32,
        looped: f32,
    }
}

impl Clock {
    /// The clock after this many seconds.
    pub fn at(seconds: f64) -> Self {
        Self { seconds: seconds as f32, looped: seconds.rem_euclid(f64::from(CLOCK_LOOP_SECONDS)) as f32 }
    }
}

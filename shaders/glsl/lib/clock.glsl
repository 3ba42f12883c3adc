// The time that effects move by.

struct Clock {
    float seconds;  // coarser than a frame after a few days
    float looped;   // the same modulo CLOCK_LOOP_SECONDS, which stays fine
};

//! Scales baked light to fit a texture of 8 bits.

/// A scene whose median brightness is within this needs no exposure.
const FITTING_MEDIANS: std::ops::RangeInclusive<f32> = 0.02..=0.7;
const MIDDLE_GREY: f32 = 0.18;
/// This fraction of the texels may be clipped.
const HIGHLIGHTS: f32 = 0.1;

/// In whole stops, for texels of this `brightness`.
pub(super) fn fitting(mut brightness: Vec<f32>) -> f32 {
    brightness.retain(|&value| value > 0.0);
    brightness.sort_unstable_by(f32::total_cmp);
    let quantile = |fraction: f32| brightness.get((fraction * brightness.len() as f32) as usize).copied();
    let Some((median, highlight)) = quantile(0.5).zip(quantile(1.0 - HIGHLIGHTS)) else { return 0.0 };
    let for_median = if FITTING_MEDIANS.contains(&median) { 0.0 } else { (MIDDLE_GREY / median).log2().round() };
    let for_both = for_median.min((-highlight.log2()).floor());
    // A room is not made dark for the sake of its sunlit roof.
    if FITTING_MEDIANS.contains(&(median * for_both.exp2())) { for_both } else { for_median }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sunlit_sides_are_not_clipped_unless_the_rest_would_be_dark() {
        let stops =
            |shares: &[(usize, f32)]| fitting(shares.iter().flat_map(|&(count, value)| vec![value; count]).collect());
        assert_eq!(stops(&[(95, 0.1), (5, 30.0)]), 0.0, "a room with a patch of sun");
        assert_eq!(stops(&[(70, 0.2), (30, 3.0)]), -2.0, "a prop in the sun");
        assert_eq!(stops(&[(70, 0.2), (30, 200.0)]), 0.0, "a room with a sunlit roof");
        assert_eq!(stops(&[(60, 0.0), (40, 0.01)]), 4.0, "a dim room with hidden faces");
        assert_eq!(stops(&[(9, 0.0)]), 0.0);
    }
}

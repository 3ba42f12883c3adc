use sunlit_shaders::layout;

/// What `realtime` shows in place of the finished picture. A picture's radiance holds the plain numbers.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// view.settings.debug_view = Some(DebugView::Motion);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugView {
    /// The frame's own samples, before denoising.
    Noisy = layout::DEBUG_NOISY as isize,
    /// How many pixels each surface has moved since the last frame: to the right in red, and down in green.
    Motion = layout::DEBUG_MOTION as isize,
    /// How many frames of light each pixel has gathered. It is shown from black, through red, to white at 32.
    HistoryLength = layout::DEBUG_HISTORY_LENGTH as isize,
    /// How many nodes the pixel's rays visited, shown as white at 256. On a driver's tracer, each ray counts as 16.
    TraversalCost = layout::DEBUG_TRAVERSAL_COST as isize,
}

//! A game for `cargo xtask check-platforms`. It resizes its window, prints a line for each step that it has seen on
//! screen, and closes.

use std::path::Path;

use sunlit::prelude::*;

const SCREENSHOT: &str = "screenshot.png";
const FIRST_SIZE: [u32; 2] = [320, 180];
const SECOND_SIZE: [u32; 2] = [241, 135];
/// More than a swapchain could hold.
const HIDDEN_FRAMES: u32 = 20;

fn main() -> Result<(), sunlit::Error> {
    let mut game = GameLoop::new("Cycle")?;
    game.world.resource_mut::<Window>().size = FIRST_SIZE;
    game.world.insert_resource(Environment::BLACK);
    game.world.spawn((Sphere::new(1.0), Materials::new(Material::emissive([1.0, 0.0, 0.0]))));
    let mut view = View::default();
    view.settings.mode = Mode::Raster;
    game.world.spawn((Camera::default(), view, Transform::from_xyz(0.0, 0.0, 5.0)));
    game.schedule.add_systems(advance);
    game.run()
}

fn advance(mut window: ResMut<Window>, mut step: Local<u32>, mut hidden_frames: Local<u32>) {
    // A screenshot waits until a frame is shown.
    let is_hidden = window.screenshot.replace(SCREENSHOT.into()).is_some();
    *hidden_frames = if is_hidden { *hidden_frames + 1 } else { 0 };
    let shown = size_with_ball(Path::new(SCREENSHOT)).filter(|_| !is_hidden);
    let reached = match (*step, shown) {
        (0, Some(FIRST_SIZE)) => {
            window.size = SECOND_SIZE;
            "opened"
        }
        (1, Some(SECOND_SIZE)) => {
            window.fullscreen = true;
            "resized"
        }
        (2, Some([width, _])) if width > FIRST_SIZE[0] => "fullscreen",
        (3, _) if *hidden_frames == HIDDEN_FRAMES => "ticked",
        (4, Some(_)) => {
            window.closes = true;
            "shown again"
        }
        _ => return,
    };
    println!("{reached}");
    *step += 1;
}

fn size_with_ball(screenshot: &Path) -> Option<[u32; 2]> {
    let picture = Texture::open(screenshot).ok()?;
    let [width, height] = picture.size();
    let [red, green, ..] = picture.rgba8().as_chunks::<4>().0[(height / 2 * width + width / 2) as usize];
    (red.saturating_sub(green) > 50).then_some([width, height])
}

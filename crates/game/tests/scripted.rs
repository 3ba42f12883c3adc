//! Plays the game by its keys and mouse, under the validation layer.

use std::path::Path;

use sunlit::ValidationLog;
use sunlit::prelude::*;
use sunlit_game::*;
use tempfile::TempDir;

const FRAME: f32 = 0.1;
/// The rules need no picture, and drawing takes most of the time.
const FRAMES_PER_PICTURE: u32 = 16;

struct Script {
    game: GameLoop,
    folder: TempDir,
    frame: u32,
}

impl Script {
    fn heist(&self) -> &Heist {
        self.game.world.resource()
    }

    fn input(&mut self) -> Mut<'_, Input> {
        self.game.world.resource_mut()
    }

    fn places<T: Component>(&mut self) -> Vec<Vec3> {
        let world = &mut self.game.world;
        // A mark on a crate would otherwise change their order.
        let mut query = world.query_filtered::<(Entity, &Transform), With<T>>();
        query.iter(world).sort::<Entity>().map(|(_, transform)| transform.translation).collect()
    }

    fn wait(&mut self, frames: u32) {
        for _ in 0..frames {
            self.step(self.frame.is_multiple_of(FRAMES_PER_PICTURE));
        }
    }

    fn step(&mut self, draws: bool) {
        // A view whose area has a negative width is not drawn.
        for mut view in self.game.world.query::<&mut View>().iter_mut(&mut self.game.world) {
            view.settings.area[2] = view.settings.area[2].copysign(if draws { 1.0 } else { -1.0 });
        }
        self.frame += 1;
        self.game.step(FRAME).unwrap();
    }

    fn tap(&mut self, button: impl Into<sunlit::Button> + Copy) {
        self.input().press(button);
        self.wait(1);
        self.input().release(button);
    }

    fn look_along(&mut self, direction: Vec3) {
        let world = &mut self.game.world;
        let player = world.query::<&Player>().single(world).unwrap();
        let wanted = Vec2::new((-direction.x).atan2(-direction.z), direction.normalize().y.asin());
        self.input().motion = (Vec2::new(player.yaw, player.pitch) - wanted) / RADIANS_PER_COUNT;
        self.wait(1);
    }

    /// The camera swings as it turns, so this takes a few tries.
    fn aim_at(&mut self, target: Vec3) {
        for _ in 0..8 {
            let eye = self.places::<Camera>().into_iter().find(|camera| camera.y < 9.0).unwrap();
            self.look_along(target - eye);
        }
    }

    fn shoot(&mut self, target: Vec3) {
        self.aim_at(target);
        self.tap(PointerButton::Primary);
    }

    fn walk(&mut self, route: &[(usize, usize)]) {
        self.input().press(Key::W);
        for &(column, row) in route {
            for step in 0.. {
                let way = cell(column, row) - self.places::<Player>()[0];
                if way.length() < 0.3 || matches!(self.heist().phase, Phase::Won | Phase::Caught) {
                    break;
                }
                assert!(step < 100, "stuck on the way to {column}, {row}");
                self.look_along(way);
            }
        }
        self.input().release(Key::W);
    }

    fn middle_pixel(&mut self) -> [u8; 3] {
        (0..8).for_each(|_| self.step(true));
        let file = self.folder.path().join("screenshot.png");
        self.game.save_screenshot(&file).unwrap();
        let picture = image::open(file).unwrap().into_rgb8();
        picture[(picture.width() / 2, picture.height() / 2)].0
    }
}

#[test]
fn the_thief_is_caught_in_the_light_and_gets_away_in_the_dark() {
    let mut options = GpuOptions::default();
    let log = ValidationLog::default();
    let folder = TempDir::new().unwrap();
    options.validation = Some(log.clone());
    for shader in Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders").read_dir().unwrap().flatten() {
        std::fs::copy(shader.path(), folder.path().join(shader.file_name())).unwrap();
    }
    let mut game = GameLoop::on(&Gpu::new(&options).unwrap(), "Test").unwrap();
    game.world.resource_mut::<Window>().size = [48, 27];
    // At this size the HUD would hide everything.
    game.world.resource::<Ui>().set_zoom_factor(0.05);
    set_up(&mut game, folder.path()).unwrap();
    let mut script = Script { game, folder, frame: 0 };
    script.tap(PointerButton::Primary);

    script.walk(&[(1, 5), (1, 8), (4, 8), (4, 7)]);
    let thief = script.places::<Player>()[0];
    let prints = script.places::<Footprint>().iter().filter(|print| print.distance(thief) < 2.0).count();
    assert!((2..=4).contains(&prints), "{prints} footprints in the last two metres");
    for _ in 0..150 {
        script.wait((script.heist().phase != Phase::Caught).into());
    }
    assert_eq!((script.heist().phase, script.heist().lux > SHADOW_LUX), (Phase::Caught, true));

    script.tap(Key::R);
    script.wait(10);
    assert_eq!((script.heist().phase, script.heist().alarm), (Phase::Breaking, 0.0));
    let stacked = script.places::<Crate>();
    script.shoot(cell(3, 3) + 1.4 * Vec3::Y);
    script.wait(15);
    let moved =
        script.places::<Crate>().iter().zip(stacked).filter(|(now, before)| now.distance(*before) > 0.5).count();
    assert!((1..=3).contains(&moved), "{moved} crates have moved");

    script.shoot(cell(4, 6) + 2.9 * Vec3::Y);
    // A step further, the second lamp would show the thief to the guard while he aims.
    script.walk(&[(1, 5), (1, 8), (3, 8)]);
    script.shoot(cell(8, 6) + 2.9 * Vec3::Y);
    assert_eq!(script.places::<Emission>().len(), 1, "two of the three lamps are out");
    script.walk(&[(4, 8), (4, 7)]);
    script.wait(150);
    assert_eq!((script.heist().phase, script.heist().lux < SHADOW_LUX), (Phase::Breaking, true));

    script.walk(&[(4, 8), (10, 8)]);
    #[cfg(feature = "hot-reload")]
    recolor_the_gem(&mut script);
    script.walk(&[(11, 8)]);
    assert_eq!(script.heist().phase, Phase::Escaping);
    script.walk(&[(1, 8), (1, 3), (2, 2)]);
    assert_eq!(script.heist().phase, Phase::Won);
    assert_ne!(script.middle_pixel(), [0; 3]);
    drop(script);
    assert_eq!(log.messages(), [""; 0]);
}

#[cfg(feature = "hot-reload")]
fn recolor_the_gem(script: &mut Script) {
    script.aim_at(cell(11, 8) + Vec3::Y);
    let [red, green, _] = script.middle_pixel();
    assert!(green > red + 20, "{red}, {green}");
    let file = script.folder.path().join("gem.glsl");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("0.05, 1.0, 0.6", "1.0, 0.0, 0.0")).unwrap();
    // The game's clock stands still meanwhile, so the guards are where the script expects them.
    let started = std::time::Instant::now();
    while script.game.world.resource::<Renderer>().shader_reloads() < 2 {
        assert!(started.elapsed().as_secs() < 300, "{:?}", script.game.world.resource::<Renderer>().shader_error());
        script.game.step(0.0).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    let [red, green, _] = script.middle_pixel();
    assert!(red > green + 20, "{red}, {green}");
}

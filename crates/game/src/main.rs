//! Starts Lamps Out.

fn main() -> Result<(), sunlit::Error> {
    let mut game = sunlit::GameLoop::new("Lamps Out")?;
    sunlit_game::set_up(&mut game, concat!(env!("CARGO_MANIFEST_DIR"), "/shaders").as_ref())?;
    game.run()
}

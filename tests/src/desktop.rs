//! An X server of the test's own with one Sunlit window, for which the test is both user and window manager.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt as _};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

/// A CPU device on a busy machine compiles its first kernels slowly.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(20);

/// Ends with the test, even one that fails.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The server, and the program whose window it shows.
pub struct Desktop {
    sunlit: Process,
    x11: RustConnection,
    window: xproto::Window,
    _server: Process,
}

impl Desktop {
    /// Runs `sunlit` on a new server, and waits for its window.
    pub fn open(mut sunlit: Command) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map(Process)
            .expect("the window tests need Xvfb, which `cargo xtask test` provides");
        let Some(number) = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next() else {
            panic!("Xvfb did not start: {}", std::io::read_to_string(server.0.stderr.take().unwrap()).unwrap());
        };
        let display = format!(":{}", number.unwrap());
        let (x11, _) = RustConnection::connect(Some(&display)).unwrap();
        // Mesa's GPU drivers need DRI3 to present, which Xvfb lacks, unless they are told to copy.
        sunlit.env("DISPLAY", display).env("MESA_VK_WSI_DEBUG", "sw").env("WINIT_X11_SCALE_FACTOR", "1");
        let mut desktop = Self { sunlit: Process(sunlit.spawn().unwrap()), x11, window: NONE, _server: server };
        desktop.window = desktop.wait_for("a window", Self::visible_window);
        desktop
    }

    fn root(&self) -> xproto::Window {
        self.x11.setup().roots[0].root
    }

    fn visible_window(&self) -> Option<xproto::Window> {
        self.x11.query_tree(self.root()).unwrap().reply().unwrap().children.into_iter().find(|&window| {
            let attributes = self.x11.get_window_attributes(window).unwrap().reply();
            attributes.is_ok_and(|attributes| attributes.map_state == xproto::MapState::VIEWABLE)
        })
    }

    /// Fails as soon as `sunlit` exits.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        poll(what, || {
            assert_eq!(self.sunlit.0.try_wait().unwrap(), None, "sunlit exited before there was {what}");
            look(self)
        })
    }

    /// Scribbles on the window until it has been drawn over often enough to drain the frames in flight.
    pub fn wait_for_new_frames(&mut self) {
        let (pen, corner) = (self.x11.generate_id().unwrap(), xproto::Point { x: 0, y: 0 });
        self.x11.create_gc(pen, self.window, &xproto::CreateGCAux::new().foreground(0x12_fe_34)).unwrap();
        for _ in 0..4 {
            self.x11.poly_point(xproto::CoordMode::ORIGIN, self.window, pen, &[corner]).unwrap().check().unwrap();
            self.wait_for("a new frame", |desktop| (desktop.picture()[(0, 0)].0 != [0x12, 0xfe, 0x34]).then_some(()));
        }
    }

    /// What the window shows now.
    pub fn picture(&self) -> RgbImage {
        let size = self.x11.get_geometry(self.window).unwrap().reply().unwrap();
        let request = self.x11.get_image(xproto::ImageFormat::Z_PIXMAP, self.window, 0, 0, size.width, size.height, !0);
        let (bgrx, width) = (request.unwrap().reply().unwrap().data, u32::from(size.width));
        RgbImage::from_fn(width, size.height.into(), |x, y| {
            Rgb([2, 1, 0].map(|channel| bgrx[4 * (y * width + x) as usize + channel]))
        })
    }

    /// Moves the window to the top left, at this size.
    pub fn resize(&self, [width, height]: [u32; 2]) {
        let place = xproto::ConfigureWindowAux::new().x(0).y(0).width(width).height(height);
        self.x11.configure_window(self.window, &place).unwrap().check().unwrap();
    }

    /// Unmaps the window, as minimising does. The server forgets what it showed.
    pub fn hide(&self) {
        self.x11.unmap_window(self.window).unwrap().check().unwrap();
    }

    /// Maps it again.
    pub fn show(&self) {
        self.x11.map_window(self.window).unwrap().check().unwrap();
    }

    /// Focuses the window, and presses and releases a key.
    pub fn type_letter(&self, letter: char) {
        self.set_key(letter.into(), true);
        self.set_key(letter.into(), false);
    }

    /// Focuses the window, and presses or releases the key of an X keysym.
    pub fn set_key(&self, symbol: u32, is_down: bool) {
        self.x11.set_input_focus(xproto::InputFocus::PARENT, self.window, CURRENT_TIME).unwrap().check().unwrap();
        let (first, last) = (self.x11.setup().min_keycode, self.x11.setup().max_keycode);
        let keyboard = self.x11.get_keyboard_mapping(first, last - first + 1).unwrap().reply().unwrap();
        let mut keys = (first..=last).zip(keyboard.keysyms.chunks(keyboard.keysyms_per_keycode.into()));
        let (key, _) = keys.find(|(_, symbols)| symbols[0] == symbol).unwrap();
        self.input(if is_down { xproto::KEY_PRESS_EVENT } else { xproto::KEY_RELEASE_EVENT }, key, [0, 0]);
    }

    /// Where the pointer is on the screen.
    pub fn pointer(&self) -> [i16; 2] {
        let pointer = self.x11.query_pointer(self.root()).unwrap().reply().unwrap();
        [pointer.root_x, pointer.root_y]
    }

    /// To this place on the screen.
    pub fn move_pointer(&self, position: [i16; 2]) {
        self.input(xproto::MOTION_NOTIFY_EVENT, 0, position);
    }

    /// Moves it as a mouse does, by this many counts.
    pub fn move_pointer_by(&self, motion: [i16; 2]) {
        self.input(xproto::MOTION_NOTIFY_EVENT, 1, motion);
    }

    /// Presses it for good.
    pub fn hold_left_button(&self) {
        self.input(xproto::BUTTON_PRESS_EVENT, 1, [0, 0]);
    }

    fn input(&self, event: u8, detail: u8, [x, y]: [i16; 2]) {
        self.x11.xtest_fake_input(event, detail, CURRENT_TIME, self.root(), x, y, 0).unwrap().check().unwrap();
    }

    /// Asks as a close button does, and returns the exit status.
    pub fn close(self) -> Option<i32> {
        let atom = |name: &str| self.x11.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let data = [atom("WM_DELETE_WINDOW"), CURRENT_TIME, 0, 0, 0];
        let request = xproto::ClientMessageEvent::new(32, self.window, atom("WM_PROTOCOLS"), data);
        self.x11.send_event(false, self.window, xproto::EventMask::NO_EVENT, request).unwrap().check().unwrap();
        self.wait_for_exit()
    }

    /// Returns the exit status.
    pub fn wait_for_exit(mut self) -> Option<i32> {
        poll("an exit", || self.sunlit.0.try_wait().unwrap()).code()
    }
}

#[track_caller]
fn poll<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(POLL);
    }
}

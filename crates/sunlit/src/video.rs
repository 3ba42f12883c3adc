//! Pipes pictures to `ffmpeg`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::{Error, Picture, files};

const MISSING: &str = "a video needs `ffmpeg` on the PATH. Install it from ffmpeg.org or your system's packages, or write \
                       numbered pictures instead";
/// Chroma at half the size needs even sides. Players take an HD video for Rec. 709, whatever its tags say.
const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0,scale=out_color_matrix=bt709:out_range=tv";
const COLOR_TAGS: [&str; 6] = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"];

/// An `.mp4` or `.webm` file that `ffmpeg` encodes.
///
/// It takes its name once it is [`finish`](Self::finish)ed. Until then the frames are in `NAME-unfinished` beside it, which plays
/// up to wherever it breaks off. That file stays if the video is dropped, `ffmpeg` fails or the program is killed.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let (mut world, mut view) = (World::new(), View::default());
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let mut video = Video::create("walk.mp4", 30.0)?;
/// for _ in 0..90 {
///     video.add(&renderer.render(&mut world, &mut view, 64)?)?;
///     advance_animations(&mut world, 1.0 / 30.0);
/// }
/// video.finish()?;
/// # Ok::<(), sunlit::Error>(())
/// ```
pub struct Video {
    path: PathBuf,
    container: &'static str,
    frames_per_second: f32,
    /// Started by the first picture, which has the size.
    encoding: Option<Encoding>,
}

struct Encoding {
    ffmpeg: Ffmpeg,
    unfinished: PathBuf,
    size: [u32; 2],
}

impl Encoding {
    fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let mut input = self.ffmpeg.child.stdin.as_ref().ok_or_else(|| io::Error::other("ffmpeg has failed before"))?;
        // Its own message says more than a broken pipe does.
        input.write_all(picture.srgb().as_flattened()).map_err(|cause| self.ffmpeg.wait().err().unwrap_or(cause))
    }

    /// The error for the video at `path`. It names the frames so far, if there are any.
    fn salvage(&self, path: &Path, cause: &io::Error) -> Error {
        if self.unfinished.metadata().is_ok_and(|file| file.len() > 0) {
            return Error::saving(path, format!("{cause}. What was encoded is in {}", self.unfinished.display()));
        }
        let _ = fs::remove_file(&self.unfinished);
        Error::saving(path, cause)
    }
}

impl Video {
    /// Whether this is the name of one.
    pub fn is_named(path: &Path) -> bool {
        container_of(path).is_some()
    }

    /// Checks that it can be written. Only WebM keeps the alpha of a transparent view.
    pub fn create(path: impl Into<PathBuf>, frames_per_second: f32) -> Result<Self, Error> {
        let path = path.into();
        let container =
            container_of(&path).ok_or_else(|| Error::saving(&path, "a video's name must end in .mp4 or .webm"))?;
        if !(frames_per_second.is_normal() && frames_per_second > 0.0) {
            return Err(Error::saving(&path, "the frames per second must be above 0"));
        }
        if path.exists() && !path.is_file() {
            return Err(Error::saving(&path, "a video must be a regular file"));
        }
        let checked = files::check_writable(&path).and_then(|()| Ffmpeg::start(ffmpeg().arg("-version"))?.wait());
        checked.map_err(|cause| Error::saving(&path, cause))?;
        Ok(Self { path, container, frames_per_second, encoding: None })
    }

    /// Adds a frame, of the first one's size. If `ffmpeg` fails, the error says where the frames so far are kept.
    pub fn add(&mut self, picture: &Picture) -> Result<(), Error> {
        let encoding = match &mut self.encoding {
            Some(encoding) => encoding,
            None => self.encoding.insert(self.start(picture).map_err(|cause| Error::saving(&self.path, cause))?),
        };
        if encoding.size != picture.size() {
            return Err(Error::saving(&self.path, "all frames must have one size"));
        }
        encoding.add(picture).map_err(|cause| encoding.salvage(&self.path, &cause))
    }

    /// Waits for the encoder, and puts the file in place. Without any frame, nothing is written.
    pub fn finish(mut self) -> Result<(), Error> {
        let Some(mut encoding) = self.encoding.take() else { return Ok(()) };
        let outcome = encoding.ffmpeg.wait().and_then(|()| self.add_index(&encoding.unfinished));
        outcome.map_err(|cause| encoding.salvage(&self.path, &cause))
    }

    /// Waits for the encoder, and leaves an earlier video as it is. Returns the file that has the frames, if there are any.
    pub fn abandon(self) -> Option<PathBuf> {
        self.encoding.map(|encoding| encoding.unfinished).filter(|unfinished| unfinished.exists())
    }

    fn start(&self, first: &Picture) -> io::Result<Encoding> {
        let size @ [width, height] = first.size();
        let mut command = ffmpeg();
        command.args(["-f", "rawvideo", "-pixel_format", "rgba", "-video_size", &format!("{width}x{height}")]);
        command
            .args(["-framerate", &self.frames_per_second.to_string(), "-i", "pipe:0", "-vf", FILTERS])
            .args(COLOR_TAGS);
        command.args(match (self.container, first.alpha()) {
            ("mp4", Some(_)) => return Err(io::Error::other("MP4 cannot be transparent; WebM can")),
            ("mp4", None) => ["-pix_fmt", "yuv420p", "-crf", "17", "-movflags", "frag_keyframe+delay_moov"],
            (_, Some(_)) => ["-pix_fmt", "yuva420p", "-crf", "22", "-b:v", "0"],
            (_, None) => ["-pix_fmt", "yuv420p", "-crf", "22", "-b:v", "0"],
        });
        let mut stem = files::destination(&self.path)?.with_extension("");
        stem.as_mut_os_string().push("-unfinished");
        let (file, unfinished) = (files::partial_file(&self.path)?, files::unused_path(&stem, self.container));
        file.persist_noclobber(&unfinished)?;
        command.args(["-g", "60", "-f", self.container]).arg(file_url(&unfinished));
        Ok(Encoding { ffmpeg: Ffmpeg::start(&mut command)?, unfinished, size })
    }

    /// Copies the frames into the kind of file that every player and editor can seek in.
    fn add_index(&self, encoded: &Path) -> io::Result<()> {
        let whole = files::partial_file(&self.path)?;
        let mut command = ffmpeg();
        command.arg("-i").arg(file_url(encoded)).args(["-c", "copy", "-movflags", "faststart", "-f", self.container]);
        Ffmpeg::start(command.arg(file_url(whole.path())))?.wait()?;
        files::commit(whole, &self.path)?;
        fs::remove_file(encoded)
    }
}

fn container_of(path: &Path) -> Option<&'static str> {
    ["mp4", "webm"].into_iter().find(|known| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(known)))
}

/// So that no name is taken for an option or a protocol.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error", "-xerror", "-y"]).stdin(Stdio::piped()).stdout(Stdio::null());
    // Ctrl-C is for its parent, which may still finish the video.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

struct Ffmpeg {
    child: Child,
    log: File,
}

impl Ffmpeg {
    fn start(command: &mut Command) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        match command.stderr(log.try_clone()?).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(io::Error::other(MISSING)),
            child => Ok(Self { child: child?, log }),
        }
    }

    fn wait(&mut self) -> io::Result<()> {
        let status = self.child.wait()?;
        if status.success() {
            return Ok(());
        }
        self.log.rewind()?;
        let log = io::read_to_string(&self.log).unwrap_or_default();
        Err(io::Error::other(format!("ffmpeg failed ({status}): {}", log.lines().next().unwrap_or_default())))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

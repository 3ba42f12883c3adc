//! What a render is asked to write. Whatever can be refused is, before any time is spent.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use sunlit::{Aov, Denoiser, Mode, Video};

use super::numbering::Numbering;
use crate::args::{FilmOptions, MAX_FRAMES, Options};
use crate::outputs::Outputs;
use crate::stage::{Filming, Stage};
use crate::values::has_extension;

const DEFAULT_FPS: f32 = 30.0;
/// Of a sequence that has no animation to go by.
const DEFAULT_SECONDS: f32 = 5.0;

pub struct Job {
    output: PathBuf,
    numbering: Option<Numbering>,
    pub video: Option<Video>,
    pub stats: Option<PathBuf>,
    pub film: FilmOptions,
    pub fps: f32,
    pub is_sequence: bool,
    /// At least one. Colour comes last, since it is what an interruption cuts short.
    pub aovs: Vec<Aov>,
    pub denoiser: Option<Denoiser>,
    /// Whether a CPU device gets a smaller picture and a time limit, where the options leave those open.
    pub scales_to_device: bool,
    /// When the process began.
    pub started: Instant,
}

impl Job {
    pub fn new(
        output: PathBuf,
        stats: Option<PathBuf>,
        options: &Options,
        film: FilmOptions,
        started: Instant,
    ) -> Result<Self> {
        let mut aovs = if options.aov.is_empty() { vec![Aov::Color] } else { options.aov.clone() };
        aovs.sort_by_key(|&aov| std::cmp::Reverse(aov as u32));
        aovs.dedup();
        let (name, is_video, numbering) = (output.display(), Video::is_named(&output), Numbering::of(&output));
        let numbering = numbering.filter(|_| !is_video);
        let is_sequence = is_video
            || film.frames.is_some()
            || film.turntable
            || (numbering.is_some() && (film.fps.is_some() || film.resume));
        ensure!(
            !is_sequence || is_video || numbering.is_some() || film.frames == Some(1),
            "several frames need a # in the name for their numbers, as in shot-####.png, or a video; {name} has none"
        );
        if numbering.is_some() && !is_sequence {
            tracing::warn!("{name} is the name of one picture; add --frames for a sequence");
        }
        ensure!(!film.resume || numbering.is_some(), "--resume needs numbered pictures, as in shot-####.png");
        ensure!(
            aovs.len() == 1 || has_extension(&output, &["exr"]),
            "several AOVs need an .exr file, and {name} is none"
        );
        ensure!(
            !film.transparent || !has_extension(&output, &["jpg", "jpeg", "mp4"]),
            "{name} cannot be transparent; PNG, EXR and WebM can"
        );
        let has_color = aovs.contains(&Aov::Color);
        ensure!(has_color || !(film.transparent || film.denoise), "--transparent and --denoise need --aov=color");
        ensure!(!film.denoise || options.mode.is_none_or(|mode| mode == Mode::Path), "--denoise needs --mode=path");

        let fps = film.fps.unwrap_or(DEFAULT_FPS);
        Ok(Self {
            numbering: numbering.filter(|_| is_sequence),
            video: is_video.then(|| Video::create(&output, fps)).transpose()?,
            denoiser: film.denoise.then(Denoiser::load).transpose()?,
            output,
            stats,
            film,
            fps,
            is_sequence,
            aovs,
            scales_to_device: false,
            started,
        })
    }

    pub fn filming(&self) -> Filming {
        Filming { plays: self.is_sequence, turns: self.film.turntable }
    }

    pub fn frame_count(&self, stage: &Stage) -> u32 {
        // Whole loops, so that a turntable ends as it starts.
        let looped = stage.loop_seconds().map(|period| period * (DEFAULT_SECONDS / period).ceil());
        let seconds = looped.or(stage.seconds_left()).unwrap_or(DEFAULT_SECONDS);
        let default = if self.is_sequence { ((seconds * self.fps).round() as u32).clamp(1, MAX_FRAMES) } else { 1 };
        self.film.frames.unwrap_or(default)
    }

    pub fn path_of(&self, frame: u32) -> PathBuf {
        self.numbering.as_ref().map_or_else(|| self.output.clone(), |numbering| numbering.path(frame))
    }

    pub fn entities_path(&self) -> PathBuf {
        self.numbering
            .as_ref()
            .map_or_else(|| self.output.clone(), Numbering::without_number)
            .with_extension("entities.json")
    }

    /// Whether exposure shows in the output.
    pub fn is_tone_mapped(&self) -> bool {
        self.aovs == [Aov::Color] && !has_extension(&self.output, &["exr"])
    }

    pub fn check_outputs(&self, stage: &Stage, options: &Options) -> Result<()> {
        let files = stage.files();
        self.check_frames(
            self.frame_count(stage),
            &files.iter().map(PathBuf::as_path).chain(options.files()).collect::<Vec<_>>(),
        )
    }

    pub fn check_frames(&self, count: u32, inputs: &[&Path]) -> Result<()> {
        let entities = self.aovs.contains(&Aov::Entity).then(|| self.entities_path());
        let pictures = (0..if self.numbering.is_some() { count } else { 1 }).map(|frame| self.path_of(frame));
        for path in pictures.chain(entities) {
            Outputs { picture: Some(&path), report: self.stats.as_deref() }.check(inputs.iter().copied())?;
        }
        Ok(())
    }

    /// For a failure after this many frames.
    pub fn with_advice(&self, error: anyhow::Error, frames: usize) -> anyhow::Error {
        match self.numbering {
            Some(_) if frames > 0 => {
                anyhow!("{error:#}. The frames before are kept, and --resume carries on from them")
            }
            _ => error,
        }
    }
}

use std::time::Duration;

use sunlit::egui::{self, Key, Slider, Ui};
use sunlit::prelude::*;
use sunlit::{AnimationPlayer, Exposure, LoadState, Settings};

use super::controls;
use crate::args::{AOVS, DEBUG_VIEWS, MODES, QUALITIES, TONE_MAPS, TRACERS, TracerChoice};
use crate::stage::Stage;

/// About what the controls need: the separator would stretch the panel over half of a small window.
const WIDTH: f32 = 240.0;
const FADE_SECONDS: f32 = 0.3;

/// The settings and figures beside the picture.
pub struct Panel {
    pub tracer: TracerChoice,
    /// Whether the scene is moving, if it can.
    pub playing: bool,
    pub message: String,
}

impl Panel {
    pub fn new(tracer: TracerChoice) -> Self {
        Self { tracer, playing: true, message: String::new() }
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        renderer: &Renderer,
        view: &mut View,
        stage: &mut Stage,
        frame_seconds: f32,
    ) {
        if !context.egui_wants_keyboard_input() && context.input(|input| input.key_pressed(Key::Space)) {
            self.playing = !self.playing;
        }
        egui::Window::new("Sunlit").resizable(false).default_width(WIDTH).default_pos([8.0, 8.0]).show(context, |ui| {
            self.settings(ui, renderer, view);
            self.motion(ui, stage);
            ui.separator();
            ui.label(format!("{} samples, {:.1} ms a frame", view.samples(), 1e3 * frame_seconds));
            egui::Grid::new("passes").show(ui, |ui| {
                for pass in view.pass_times() {
                    ui.label(pass.name);
                    ui.monospace(format!("{:8.2} ms", pass.milliseconds));
                    ui.end_row();
                }
            });
            ui.collapsing("Help", |ui| {
                ui.label(controls::HELP);
                ui.label(&renderer.gpu().info().name);
            });
            if !self.message.is_empty() {
                ui.label(&self.message);
            }
            if let Some(LoadState::Failed(error)) = stage.file.as_ref().map(|file| file.model.state()) {
                ui.colored_label(egui::Color32::LIGHT_RED, error.to_string());
            }
        });
        #[cfg(feature = "hot-reload")]
        if let Some(error) = renderer.shader_error() {
            let window = egui::Window::new("Shader error").anchor(egui::Align2::LEFT_BOTTOM, [8.0, -8.0]);
            window
                .show(context, |ui| ui.colored_label(egui::Color32::LIGHT_RED, egui::RichText::new(error).monospace()));
        }
    }

    fn settings(&mut self, ui: &mut Ui, renderer: &Renderer, view: &mut View) {
        let workload = format!("scale {:.2}, {}", view.render_scale(), view.quality());
        let settings = &mut view.settings;
        let offered = &renderer.gpu().info().tracers;
        choose(ui, &mut settings.mode, &MODES, |_| true);
        choose(ui, &mut self.tracer, &TRACERS, |tracer| tracer.is_none_or(|tracer| offered.contains(&tracer)));
        if settings.mode == Mode::Realtime {
            realtime_settings(ui, settings, &workload);
        } else {
            ui.add(Slider::new(&mut settings.samples_per_frame, 1..=64).logarithmic(true).text("samples a frame"));
        }
        ui.collapsing("More", |ui| {
            ui.label(format!("Running on {}", renderer.tracer()));
            ui.add(
                Slider::new(&mut settings.bounces, 0..=sunlit::Settings::UNLIMITED_BOUNCES)
                    .logarithmic(true)
                    .clamping(egui::SliderClamping::Edits)
                    .text("bounces"),
            );
            if let Exposure::Auto(stops) | Exposure::Manual(stops) = &mut settings.exposure {
                ui.add(Slider::new(stops, -8.0..=8.0).clamping(egui::SliderClamping::Edits).text("exposure"));
            }
            ui.add(Slider::new(&mut settings.bloom, 0.0..=0.2).clamping(egui::SliderClamping::Edits).text("bloom"));
            choose(ui, &mut settings.tone_map, &TONE_MAPS, |_| true);
            choose(ui, &mut settings.aov, &AOVS, |_| true);
        });
    }

    fn motion(&mut self, ui: &mut Ui, stage: &mut Stage) {
        if stage.demo.is_some() || stage.player().is_some() {
            ui.checkbox(&mut self.playing, "moving (Space)");
        }
        if let Some(player) = stage.player() {
            choose_clip(ui, player, if self.playing { FADE_SECONDS } else { 0.0 });
        }
    }
}

fn realtime_settings(ui: &mut Ui, settings: &mut Settings, workload: &str) {
    settings.samples_per_frame = 1;
    match &mut settings.target_frame_time {
        Some(target) => {
            let mut milliseconds = 1e3 * target.as_secs_f32();
            let slider = Slider::new(&mut milliseconds, 2.0..=1000.0).clamping(egui::SliderClamping::Edits);
            if ui.add(slider.logarithmic(true).text(format!("ms, at {workload}"))).changed() {
                *target = Duration::from_secs_f32(milliseconds / 1e3);
            }
        }
        None => {
            ui.add(Slider::new(&mut settings.render_scale, 0.25..=1.0).text("render scale"));
        }
    }
    choose(ui, &mut settings.quality, &QUALITIES, |_| true);
    choose(ui, &mut settings.debug_view, &DEBUG_VIEWS, |_| true);
}

fn choose_clip(ui: &mut Ui, player: &mut AnimationPlayer, fade_seconds: f32) {
    let title = |clip: Option<usize>| match clip {
        Some(index) => format!("{index} {:.24}", player.clips()[index].name()),
        None => "rest pose".into(),
    };
    let mut chosen = player.current();
    egui::ComboBox::from_label("animation").selected_text(title(chosen)).show_ui(ui, |ui| {
        for clip in [None].into_iter().chain((0..player.clips().len()).map(Some)) {
            ui.selectable_value(&mut chosen, clip, title(clip));
        }
    });
    match chosen {
        _ if chosen == player.current() => {}
        Some(clip) => player.cross_fade(clip, fade_seconds).expect("the choices are the player's own clips"),
        None => player.stop(),
    }
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(&str, T)], is_offered: impl Fn(T) -> bool) {
    ui.horizontal(|ui| {
        for &(name, choice) in choices {
            ui.add_enabled_ui(is_offered(choice), |ui| ui.selectable_value(value, choice, name));
        }
    });
}

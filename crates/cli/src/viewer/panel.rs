use sunlit::Exposure;
use sunlit::egui::{self, Key, Slider, Ui};
use sunlit::prelude::*;

use super::controls;
use crate::args::{AOVS, MODES, TONE_MAPS, TRACERS, TracerChoice};

/// About what the controls need: the separator would stretch the panel over half of a small window.
const WIDTH: f32 = 240.0;

/// The settings and figures beside the picture.
pub struct Panel {
    pub tracer: TracerChoice,
    /// Whether the scene is moving, if it can.
    pub playing: Option<bool>,
    pub message: String,
}

impl Panel {
    pub fn new(tracer: TracerChoice, can_move: bool) -> Self {
        Self { tracer, playing: can_move.then_some(true), message: String::new() }
    }

    pub fn show(&mut self, context: &egui::Context, renderer: &Renderer, view: &mut View, frame_seconds: f32) {
        if let Some(playing) = &mut self.playing {
            *playing ^= !context.egui_wants_keyboard_input() && context.input(|input| input.key_pressed(Key::Space));
        }
        egui::Window::new("Sunlit").resizable(false).default_width(WIDTH).default_pos([8.0, 8.0]).show(context, |ui| {
            self.settings(ui, renderer, view);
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
        });
        #[cfg(feature = "hot-reload")]
        if let Some(error) = renderer.shader_error() {
            let window = egui::Window::new("Shader error").anchor(egui::Align2::LEFT_BOTTOM, [8.0, -8.0]);
            window
                .show(context, |ui| ui.colored_label(egui::Color32::LIGHT_RED, egui::RichText::new(error).monospace()));
        }
    }

    fn settings(&mut self, ui: &mut Ui, renderer: &Renderer, view: &mut View) {
        let (settings, offered) = (&mut view.settings, &renderer.gpu().info().tracers);
        choose(ui, &mut settings.mode, &MODES, |_| true);
        choose(ui, &mut self.tracer, &TRACERS, |tracer| tracer.is_none_or(|tracer| offered.contains(&tracer)));
        ui.add(Slider::new(&mut settings.samples_per_frame, 1..=64).logarithmic(true).text("samples a frame"));
        ui.collapsing("More", |ui| {
            ui.label(format!("Running on {}", renderer.tracer(settings.mode)));
            ui.add(Slider::new(&mut settings.bounces, 0..=32).clamping(egui::SliderClamping::Edits).text("bounces"));
            if let Exposure::Auto(stops) | Exposure::Manual(stops) = &mut settings.exposure {
                ui.add(Slider::new(stops, -8.0..=8.0).clamping(egui::SliderClamping::Edits).text("exposure"));
            }
            choose(ui, &mut settings.tone_map, &TONE_MAPS, |_| true);
            choose(ui, &mut settings.aov, &AOVS, |_| true);
        });
        if let Some(playing) = &mut self.playing {
            ui.checkbox(playing, "moving (Space)");
        }
    }
}

fn choose<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(&str, T)], is_offered: impl Fn(T) -> bool) {
    ui.horizontal(|ui| {
        for &(name, choice) in choices {
            ui.add_enabled_ui(is_offered(choice), |ui| ui.selectable_value(value, choice, name));
        }
    });
}

//! What is written over the picture.

use sunlit::egui::{self, Align2, Color32, ProgressBar, RichText};
use sunlit::prelude::*;

use crate::guards::SHADOW_LUX;
use crate::rules::{Heist, Phase};

const KEYS: &str = "Click: take the mouse, then shoot. W A S D: walk. R: restart.\n\
                    F1: show bodies. F11: fullscreen. F12: screenshot. V: vsync. Esc: free the mouse, then quit.";

pub fn show(context: Res<Ui>, heist: Res<Heist>, window: Res<Window>) {
    let area = |name: &str, corner: Align2| {
        egui::Area::new(egui::Id::new(name)).anchor(corner, -10.0 * corner.to_sign()).interactable(false)
    };
    let text = |text: &str, size: f32| egui::Label::new(RichText::new(text).size(size).color(Color32::WHITE)).extend();
    let (goal, verdict) = match heist.phase {
        Phase::Breaking => ("Take the gem. Stay out of the light.", "+"),
        Phase::Escaping => ("Get back to the blue hatch.", "+"),
        Phase::Won => ("R: play again", "You got away"),
        Phase::Caught => ("R: try again", "Caught"),
    };
    area("meters", Align2::LEFT_TOP).show(&context, |ui| {
        ui.add(text(goal, 16.0));
        let (state, color) =
            if heist.lux > SHADOW_LUX { ("Lit", Color32::ORANGE) } else { ("Hidden", Color32::DARK_BLUE) };
        ui.add(ProgressBar::new(0.25 * heist.lux / SHADOW_LUX).desired_width(180.0).fill(color).text(state));
        ui.add(ProgressBar::new(heist.alarm).desired_width(180.0).fill(Color32::DARK_RED).text("Alarm"));
    });
    area("middle", Align2::CENTER_CENTER).show(&context, |ui| ui.add(text(verdict, 26.0)));
    if !window.grabs_cursor {
        area("keys", Align2::LEFT_BOTTOM).show(&context, |ui| ui.add(text(KEYS, 12.0)));
    }
}

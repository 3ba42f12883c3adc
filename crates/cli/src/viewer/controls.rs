use std::f32::consts::FRAC_PI_2;

use sunlit::Projection;
use sunlit::egui::{self, Key, PointerButton, Sense};
use sunlit::prelude::*;

use crate::stage::Stage;

pub const HELP: &str = "Drag: orbit. Right-drag: look. Middle-drag: pan. Wheel: zoom.\n\
                        W A S D Q E: fly, with Shift faster. P: screenshot. Esc: quit.\n\
                        Drop a glTF file here to open it.";

const RADIANS_PER_POINT: f32 = 0.005;
const ZOOM_PER_POINT: f32 = 0.003;

/// Orbits and flies the camera by the input that no panel has taken.
pub fn steer(ui: &mut egui::Ui, stage: &mut Stage, seconds: f32) {
    let backdrop = ui.interact(ui.max_rect(), ui.id().with("backdrop"), Sense::drag());
    let moved = match (backdrop.interact_pointer_pos(), ui.input(|input| input.pointer.press_origin())) {
        // In a slow frame, the delta includes motion from before the button was pressed.
        (Some(now), Some(origin)) if backdrop.drag_started() => now - origin,
        _ => backdrop.drag_delta(),
    };
    let drag =
        |button: PointerButton| if backdrop.dragged_by(button) { Vec2::new(moved.x, moved.y) } else { Vec2::ZERO };
    let [orbit, look, pan] = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle].map(drag);
    let scroll = if backdrop.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    let flight = if ui.ctx().egui_wants_keyboard_input() { Vec3::ZERO } else { ui.input(flight) };
    // Rewriting an unmoved transform would round it, and restart accumulation.
    if [orbit, look, pan] == [Vec2::ZERO; 3] && scroll == 0.0 && flight == Vec3::ZERO {
        return;
    }

    let mut entity = stage.world.entity_mut(stage.camera);
    let zoom = (-ZOOM_PER_POINT * scroll).exp();
    if let Some(mut camera) = entity.get_mut::<Camera>()
        && let Projection::Orthographic { height } = &mut camera.projection
    {
        *height *= zoom;
    }
    let Some(mut transform) = entity.get_mut::<Transform>() else { return };
    turn(&mut transform, look);
    let target = transform.translation + transform.forward() * stage.target_distance;
    turn(&mut transform, orbit);
    stage.target_distance = (stage.target_distance * zoom).clamp(1e-6, 1e9);
    let shift = 0.5 * seconds * flight + Vec3::new(-pan.x, pan.y, 0.0) / ui.max_rect().height();
    transform.translation = target + transform.rotation * (shift + Vec3::Z) * stage.target_distance;
}

fn flight(input: &egui::InputState) -> Vec3 {
    let axis = |more: Key, less: Key| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
    Vec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::S, Key::W))
        * if input.modifiers.shift { 4.0 } else { 1.0 }
}

fn turn(transform: &mut Transform, drag: Vec2) {
    if drag != Vec2::ZERO {
        let order = sunlit::glam::EulerRot::YXZ;
        let (yaw, pitch, _) = transform.rotation.to_euler(order);
        let pitch = (pitch - RADIANS_PER_POINT * drag.y).clamp(0.01 - FRAC_PI_2, FRAC_PI_2 - 0.01);
        transform.rotation = Quat::from_euler(order, yaw - RADIANS_PER_POINT * drag.x, pitch, 0.0);
    }
}

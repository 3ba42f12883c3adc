//! Each footfall of the walk leaves a print, which shows where the guards go.

use std::collections::VecDeque;

use sunlit::prelude::*;

use crate::figure::STEPS;
use crate::impacts::Impacts;
use crate::level::InLevel;

const MAX_PRINTS: usize = 48;
const SIZE: Vec3 = Vec3::new(0.6, 1.3, 1.0);

/// Where a foot has been.
#[derive(Component)]
pub struct Footprint;

pub fn leave(
    mut commands: Commands,
    impacts: Res<Impacts>,
    people: Query<(&Transform, &AnimationPlayer)>,
    mut prints: Local<VecDeque<Entity>>,
) {
    for (feet, player) in &people {
        for (.., foot) in
            STEPS.into_iter().filter(|&(name, ..)| player.events().iter().any(|event| &*event.name == name))
        {
            let place = *feet * Transform::from_translation(foot).looking_to(Vec3::NEG_Y, Vec3::Z).with_scale(SIZE);
            prints.push_back(commands.spawn((InLevel, Footprint, impacts.mark.clone(), place)).id());
        }
    }
    let surplus = prints.len().saturating_sub(MAX_PRINTS);
    for oldest in prints.drain(..surplus) {
        commands.entity(oldest).try_despawn();
    }
}

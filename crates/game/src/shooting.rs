//! The player's catapult puts lamps out and knocks crates over.

use sunlit::prelude::*;

use crate::impacts::Impacts;
use crate::level::{Crate, Lamp};
use crate::physics::{Body, Physics};
use crate::views::Eye;
use crate::{Outcome, SCENERY};

const IMPULSE: f32 = 90.0;

pub fn shoot(world: &mut World) -> Outcome {
    if !(world.resource::<Input>().was_pressed(PointerButton::Primary) && world.resource::<Window>().grabs_cursor) {
        return Ok(());
    }
    let eye = world.query_filtered::<&Transform, With<Eye>>().single(world)?;
    let aim = Ray::new(eye.translation, *eye.forward()).with_layers(SCENERY);
    let shot = world.resource_scope(|world, mut renderer: Mut<'_, Renderer>| renderer.cast_rays(world, &[aim]))?;
    let Some(hit) = shot.wait()?[0] else { return Ok(()) };

    let mut target = world.entity_mut(hit.entity);
    let was_lit = target.contains::<Lamp>() && target.take::<(Light, Emission)>().is_some();
    if let Some(&Body(body)) = target.get::<Body>().filter(|_| target.contains::<Crate>()) {
        world.resource_mut::<Physics>().0.bodies[body].apply_impulse_at_point(
            IMPULSE * aim.direction,
            hit.position,
            true,
        );
    }
    world.resource_scope(|world, mut impacts: Mut<'_, Impacts>| {
        impacts.add(world, &hit, if was_lit { 120 } else { 20 })
    });
    Ok(())
}

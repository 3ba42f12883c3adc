//! Gameplay rays for Bevy's systems, which run while the render thread has the queue. So they leave requests.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use sunlit::{Error, LightMeter, Pending, Ray, RayHit, Renderer};

use crate::SunlitStatus;
use crate::units::per_nit;

/// Returns whether the answer has been given.
pub(crate) type Poll = Box<dyn Fn() -> bool + Send + Sync>;
type Request = Box<dyn FnOnce(&mut Renderer, &mut World) -> Poll + Send + Sync>;

/// Traces rays through the world as it is at the end of this frame. The answers come a frame or two later.
///
/// Rays meet what Sunlit draws. Their `layers` are the first 32 `RenderLayers`.
#[derive(Resource, Default)]
pub struct SunlitRays {
    requests: Vec<Request>,
}

/// The answer to a request of [`SunlitRays`]. Keep it in a component, a resource or a `Local`.
#[derive(Component, Debug)]
pub struct RayAnswer<T: Send + Sync + 'static>(Arc<OnceLock<Result<Vec<T>, String>>>);

impl<T: Send + Sync + 'static> RayAnswer<T> {
    /// `None` until it has come. Then a value for each ray or meter, or why there are none.
    pub fn get(&self) -> Option<Result<&[T], &str>> {
        self.0.get().map(|answer| answer.as_deref().map_err(String::as_str))
    }
}

/// The other end of a [`RayAnswer`]. If it is dropped unused, the answer is an error.
struct Reply<T>(Arc<OnceLock<Result<Vec<T>, String>>>);

impl<T> Drop for Reply<T> {
    fn drop(&mut self) {
        self.0.get_or_init(|| Err("Sunlit is off".into()));
    }
}

impl SunlitRays {
    /// The nearest surface along each ray.
    pub fn cast(&mut self, rays: impl Into<Vec<Ray>>) -> RayAnswer<Option<RayHit>> {
        self.ask(rays.into(), Renderer::cast_rays, |hit| hit)
    }

    /// Whether the end of each ray can be seen from its start.
    pub fn lines_of_sight(&mut self, rays: impl Into<Vec<Ray>>) -> RayAnswer<bool> {
        self.ask(rays.into(), Renderer::lines_of_sight, |is_clear| is_clear)
    }

    /// The red, green and blue lux that reach each meter, with bounce light.
    pub fn measure_light(&mut self, meters: impl Into<Vec<LightMeter>>) -> RayAnswer<Vec3> {
        self.ask(meters.into(), Renderer::measure_light, |light| light / per_nit())
    }

    pub(crate) fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    fn ask<Q: Send + Sync + 'static, T: Send + Sync + 'static>(
        &mut self,
        queries: Vec<Q>,
        trace: fn(&mut Renderer, &mut World, &[Q]) -> Result<Pending<Vec<T>>, Error>,
        convert: fn(T) -> T,
    ) -> RayAnswer<T> {
        let answer = Arc::new(OnceLock::new());
        let reply = Reply(answer.clone());
        self.requests.push(Box::new(move |renderer, world| {
            let pending = trace(renderer, world, &queries).map_err(|error| error.to_string());
            Box::new(move || {
                let polled = pending.as_ref().map_err(String::clone);
                let polled = polled.and_then(|pending| pending.poll().map_err(|error| error.to_string()));
                let Some(result) = polled.transpose() else { return false };
                reply.0.get_or_init(|| result.map(|values| values.into_iter().map(convert).collect()));
                true
            })
        }));
        RayAnswer(answer)
    }
}

/// Starts this frame's requests, and answers those that have finished.
pub(crate) fn serve(renderer: &mut Renderer, world: &mut World, polls: &mut Vec<Poll>) {
    if world.resource::<crate::scene::Stale>().is_followed {
        let requests = std::mem::take(&mut world.resource_mut::<SunlitRays>().requests);
        polls.extend(requests.into_iter().map(|request| request(renderer, world)));
    }
    polls.retain(|poll| !poll());
}

pub(crate) fn refuse_if_off(status: Res<SunlitStatus>, mut rays: ResMut<SunlitRays>) {
    if status.failure.is_some() {
        rays.requests.clear();
    }
}

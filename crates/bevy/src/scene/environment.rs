//! The first camera's ambient light and environment map, as one environment that walls and roofs block.

use bevy::light::GeneratedEnvironmentMapLight;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use sunlit::{Environment, EnvironmentMap};

use crate::assets::{Absence, Library, cubemap};
use crate::camera::Cameras;
use crate::units::{linear, per_nit};
use crate::warnings::Warnings;

/// Bevy gives a matte surface only about this much of its ambient light, since it takes that for rough metal.
const AMBIENT_SCALE: f32 = 0.37;

/// What a panorama is made from. Its intensity and its turn about Y cost nothing to change, and are not here.
#[derive(Clone, Copy)]
struct Recipe {
    cubemap: AssetId<Image>,
    tilt: Quat,
    /// Relative to the cubemap's intensity.
    ambient: Vec3,
}

impl Recipe {
    fn is_like(&self, other: &Self) -> bool {
        let has_same_ambient = self.ambient.abs_diff_eq(other.ambient, 0.01 * self.ambient.max_element());
        self.cubemap == other.cubemap && self.tilt.dot(other.tilt).abs() > 0.999_999 && has_same_ambient
    }
}

#[derive(Resource, Default)]
pub struct Sky {
    recipe: Option<Recipe>,
    baking: Option<Task<Result<EnvironmentMap, Absence>>>,
    panorama: Option<sunlit::Handle<EnvironmentMap>>,
}

impl Sky {
    pub fn is_baking(&self) -> bool {
        self.baking.is_some()
    }

    /// The last panorama stays until the next one is ready.
    fn bake(&mut self, recipe: Recipe, library: &Library<'_>, warnings: &mut Warnings) {
        if let Some(baked) = self.baking.as_mut().and_then(check_ready) {
            if let Err(Absence::Unsupported(cause)) = &baked {
                warnings.give(format!("the environment map gives no light in Sunlit, because {cause}"));
            }
            (self.baking, self.panorama) = (None, baked.ok().map(sunlit::Handle::new));
        }
        if self.baking.is_none()
            && self.recipe.is_none_or(|old| !old.is_like(&recipe))
            && let Ok(image) = library.image(recipe.cubemap).cloned()
        {
            let bake = async move { cubemap::to_panorama(&image, recipe.tilt, recipe.ambient) };
            (self.recipe, self.baking) = (Some(recipe), Some(AsyncComputeTaskPool::get().spawn(bake)));
        }
    }
}

pub(super) fn follow(
    mut commands: Commands,
    (mut sky, mut warnings, library): (ResMut<Sky>, ResMut<Warnings>, Library),
    (cameras, global, old): (Res<Cameras>, Option<Res<GlobalAmbientLight>>, Option<Res<Environment>>),
    lights: Query<(Option<&AmbientLight>, Option<&EnvironmentMapLight>, Option<&GeneratedEnvironmentMapLight>)>,
    mut events: MessageReader<AssetEvent<Image>>,
) {
    if events.read().any(|event| sky.recipe.is_some_and(|recipe| event.is_modified(recipe.cubemap))) {
        sky.recipe = None;
    }
    // Gameplay rays may want the world's ambient light before there is any camera.
    let Some((own, map, generated)) =
        cameras.drawn.first().and_then(|camera| lights.get(camera.entity).ok()).or(old.is_none().then(default))
    else {
        return;
    };
    let ambient = own.map(|own| linear(own.color) * own.brightness);
    let ambient =
        ambient.or(global.map(|global| linear(global.color) * global.brightness)).unwrap_or_default() * AMBIENT_SCALE;
    let map = map.map(|map| (map.specular_map.id(), map.intensity, map.rotation));
    let map = generated.map(|map| (map.environment_map.id(), map.intensity, map.rotation)).or(map);

    let mut environment = Environment::Constant(ambient * per_nit());
    if let Some((cubemap, intensity, rotation)) = map.filter(|&(_, intensity, _)| intensity > 0.0) {
        let turn = 2.0 * rotation.y.atan2(rotation.w);
        let recipe = Recipe { cubemap, tilt: Quat::from_rotation_y(-turn) * rotation, ambient: ambient / intensity };
        sky.bake(recipe, &library, &mut warnings);
        if let Some(map) = sky.panorama.clone() {
            environment = Environment::Map { map, intensity: intensity * per_nit(), rotation: turn };
        }
    } else {
        *sky = Sky::default();
    }
    if old.as_deref() != Some(&environment) {
        commands.insert_resource(environment);
    }
}

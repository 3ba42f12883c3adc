use std::f32::consts::PI;

use bevy_ecs::component::Component;
use bevy_transform::components::Transform;
use glam::{Vec3, Vec4};

use crate::removals::report_removal;
use crate::{Handle, LifeCurve, Texture};

/// Throws particles along its entity's +Y. They move on the GPU, in world space, by the `time` of a frame's first view.
///
/// The entity's scale is ignored. Its particles vanish with it, so set the `rate` to 0 to let them die out.
///
/// ```
/// # use sunlit::{ParticleEmitter, prelude::*};
/// # let mut world = World::new();
/// world.spawn((ParticleEmitter::fire(), Transform::from_xyz(0.0, 0.2, 0.0)));
/// let anvil = world.spawn(ParticleEmitter::sparks().with(|sparks| sparks.rate = 0.0)).id();
/// world.get_mut::<ParticleEmitter>(anvil).unwrap().burst(40);
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct ParticleEmitter {
    /// Particles a second.
    pub rate: f32,
    /// Particles that come all at once: the seconds after the emitter is first drawn, and how many.
    pub bursts: Vec<(f32, u32)>,
    /// Whether it starts as if it had been running at its `rate` for a while. True by default.
    pub prewarm: bool,
    /// Picks the random numbers. Emitters with the same seed move alike.
    pub seed: u32,
    /// Where particles start.
    pub shape: EmitterShape,
    /// How far from +Y they may go, in radians. At π they go every way.
    pub spread: f32,
    /// The lowest and the highest speed at the start, in metres a second.
    pub speed: [f32; 2],
    /// The shortest and the longest life, in seconds.
    pub lifetime: [f32; 2],
    /// Gravity or buoyancy, in metres a second squared.
    pub acceleration: Vec3,
    /// How fast they take on the velocity of the `wind`, per second.
    pub drag: f32,
    /// In metres a second.
    pub wind: Vec3,
    /// The strength of a swirling force, in metres a second squared.
    pub turbulence: f32,
    /// The width of its swirls, in metres.
    pub turbulence_size: f32,
    /// What they do at a surface.
    pub collision: ParticleCollision,
    /// How they take and give light.
    pub shading: ParticleShading,
    /// Their linear colour and their alpha, each from 0 to 1.
    pub color: LifeCurve<Vec4>,
    /// Their diameter in metres.
    pub size: LifeCurve<f32>,
    /// Each is larger or smaller by up to this fraction.
    pub size_variation: f32,
    /// Each is drawn out by the way that it goes in this many seconds.
    pub stretch: f32,
    /// Above 0, each starts at a random angle and turns by up to this many radians a second.
    pub spin: f32,
    /// Multiplies the colour and the alpha. Without one, a particle is a soft disc.
    pub texture: Option<Handle<Texture>>,
    /// The columns and rows of pictures in the texture, which are shown in reading order over a life.
    pub flipbook: [u32; 2],
    pending: u64,
}

/// Where an emitter's particles start, evenly spread.
///
/// ```
/// # use sunlit::{EmitterShape, ParticleEmitter};
/// let bonfire = ParticleEmitter::fire().with(|fire| fire.shape = EmitterShape::Disc(0.6));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EmitterShape {
    /// At the entity.
    Point,
    /// In a ball of this radius.
    Sphere(f32),
    /// In a box with these sides.
    Box(Vec3),
    /// On a disc of this radius, which faces +Y.
    Disc(f32),
}

/// What a particle does where its centre meets a surface that mirrors can see.
///
/// ```
/// # use sunlit::{ParticleCollision, ParticleEmitter};
/// let rain = ParticleEmitter::default().with(|rain| rain.collision = ParticleCollision::Die);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParticleCollision {
    /// It passes through.
    None,
    /// It bounces and slides.
    Bounce {
        /// The fraction of its speed towards the surface that it keeps, from 0 to 1.
        restitution: f32,
        /// The coefficient of friction, 0 or more.
        friction: f32,
    },
    /// It vanishes.
    Die,
}

/// How particles take and give light.
///
/// ```
/// # use sunlit::{ParticleEmitter, ParticleShading};
/// let magic = ParticleEmitter::default().with(|magic| magic.shading = ParticleShading::Glow(5.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParticleShading {
    /// They scatter light evenly and cast shadows, as smoke does.
    Lit,
    /// The same without shadows, which is cheaper. It suits rain and dust.
    LitWithoutShadows,
    /// They add this radiance, times their colour and alpha, and hide nothing. They light their surroundings.
    Glow(f32),
}

impl ParticleEmitter {
    /// A column of grey smoke, a few metres high.
    pub fn smoke() -> Self {
        let grey = |alpha: f32| Vec4::new(0.6, 0.6, 0.6, alpha);
        Self {
            rate: 14.0,
            shape: EmitterShape::Disc(0.08),
            speed: [0.5, 0.8],
            lifetime: [3.5, 5.0],
            acceleration: 0.4 * Vec3::Y,
            drag: 0.6,
            turbulence: 0.35,
            collision: ParticleCollision::Bounce { restitution: 0.0, friction: 0.0 },
            color: LifeCurve::new([(0.0, grey(0.0)), (0.08, grey(0.45)), (0.45, grey(0.16)), (1.0, grey(0.0))]),
            size: LifeCurve::between(0.25, 1.6),
            spin: 0.6,
            ..Self::default()
        }
    }

    /// A flame about half a metre high, as of a torch.
    pub fn fire() -> Self {
        let colors = [[1.0, 0.55, 0.2, 0.0], [1.0, 0.48, 0.12, 1.0], [1.0, 0.22, 0.03, 0.6], [0.7, 0.07, 0.01, 0.0]];
        Self {
            rate: 160.0,
            shape: EmitterShape::Disc(0.06),
            spread: 0.2,
            speed: [0.2, 0.45],
            lifetime: [0.35, 0.7],
            acceleration: 2.4 * Vec3::Y,
            drag: 1.5,
            turbulence: 1.6,
            turbulence_size: 0.2,
            shading: ParticleShading::Glow(12.0),
            color: LifeCurve::new([0.0, 0.12, 0.55, 1.0].into_iter().zip(colors.map(Vec4::from))),
            size: LifeCurve::new([(0.0, 0.08), (0.25, 0.11), (1.0, 0.02)]),
            stretch: 0.1,
            ..Self::default()
        }
    }

    /// A fountain of sparks that fall and bounce.
    pub fn sparks() -> Self {
        let colors = [[1.0, 0.7, 0.35, 1.0], [1.0, 0.35, 0.06, 0.6], [0.8, 0.1, 0.01, 0.0]];
        Self {
            rate: 120.0,
            spread: 0.25 * PI,
            speed: [1.5, 4.5],
            lifetime: [0.6, 1.6],
            acceleration: -9.81 * Vec3::Y,
            drag: 0.4,
            collision: ParticleCollision::Bounce { restitution: 0.4, friction: 0.2 },
            shading: ParticleShading::Glow(80.0),
            color: LifeCurve::new([0.0, 0.5, 1.0].into_iter().zip(colors.map(Vec4::from))),
            size: 0.01.into(),
            stretch: 0.02,
            ..Self::default()
        }
    }

    /// Emits this many particles on top of the rest, once, in the next frame that is drawn. A hidden emitter drops them.
    pub fn burst(&mut self, count: u32) {
        self.pending = self.pending.saturating_add(count.into());
    }

    /// The sum of the calls to [`burst`](Self::burst) since this was last called.
    #[doc(hidden)]
    pub fn take_burst(&mut self) -> u64 {
        std::mem::take(&mut self.pending)
    }

    /// Changes any fields within an expression.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

impl Default for ParticleEmitter {
    /// Small white puffs that drift upwards and fade.
    fn default() -> Self {
        Self {
            rate: 20.0,
            bursts: Vec::new(),
            prewarm: true,
            seed: 0,
            shape: EmitterShape::Point,
            spread: 0.3,
            speed: [0.8, 1.2],
            lifetime: [1.5, 2.0],
            acceleration: Vec3::ZERO,
            drag: 0.0,
            wind: Vec3::ZERO,
            turbulence: 0.0,
            turbulence_size: 0.8,
            collision: ParticleCollision::None,
            shading: ParticleShading::Lit,
            color: LifeCurve::between(Vec4::ONE, Vec4::ONE.with_w(0.0)),
            size: 0.1.into(),
            size_variation: 0.3,
            stretch: 0.0,
            spin: 0.0,
            texture: None,
            flipbook: [1, 1],
            pending: 0,
        }
    }
}

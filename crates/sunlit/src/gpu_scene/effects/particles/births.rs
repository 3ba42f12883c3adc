//! When an emitter's particles are born, and which pages of the pool hold them. The CPU knows no more of them.

use glam::Vec3;
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{self, MAX_PARTICLES, PAGE_PARTICLES, ParticlePage};

use crate::ParticleEmitter;

/// Hands out pages of particles.
#[derive(Default)]
pub(super) struct Pool {
    free: Vec<u32>,
    /// Of the pages that it has ever handed out.
    pub page_count: u32,
}

impl Pool {
    fn take(&mut self) -> Option<u32> {
        self.free.pop().or_else(|| {
            let page = Some(self.page_count).filter(|&page| page < MAX_PARTICLES / PAGE_PARTICLES)?;
            self.page_count += 1;
            Some(page)
        })
    }
}

struct Page {
    row: ParticlePage,
    /// Until its last particle must have died.
    seconds_left: f32,
    /// Around where the emitter was when they were born.
    origins: Bounds,
}

/// One emitter's history.
#[derive(Default)]
pub(super) struct Births {
    pages: Vec<Page>,
    /// Since its first step; `None` before that.
    clock: Option<f64>,
    /// The fraction of a particle that its rate has gathered.
    owed: f64,
    serial: u32,
    position: Vec3,
}

/// Particles that are born at even intervals, the oldest first.
struct Batch {
    count: u64,
    first_age: f64,
    age_step: f64,
}

impl Births {
    /// Moves on by `seconds`, with `burst` more particles at their end, and gives `row` its travel. Returns whether the pool
    /// had room for all the newborn.
    pub fn step(
        &mut self,
        emitter: &ParticleEmitter,
        burst: u64,
        row: &mut layout::ParticleEmitter,
        seconds: f32,
        pool: &mut Pool,
    ) -> bool {
        for page in &mut self.pages {
            page.row.old_count = page.row.count;
            page.seconds_left -= seconds;
        }
        let dead = self.pages.extract_if(.., |page| page.seconds_left <= 0.0);
        pool.free.extend(dead.map(|page| page.row.first_particle / PAGE_PARTICLES));

        let old_position = std::mem::replace(&mut self.position, row.position);
        row.travel = if self.clock.is_some() { row.position - old_position } else { Vec3::ZERO };
        let batches = self.batches(emitter, burst, seconds.into(), row.lifetime.y.into());
        let mut fits = true;
        for batch in batches {
            fits &= self.place(batch, row, pool);
        }
        fits
    }

    /// Those that are born in this step, and may still be alive at its end.
    fn batches(&mut self, emitter: &ParticleEmitter, burst: u64, seconds: f64, lifetime: f64) -> Vec<Batch> {
        let (start, end) = self.clock.map_or((-1.0, 0.0), |clock| (clock, clock + seconds));
        let running = match self.clock.replace(end) {
            Some(_) => seconds.min(lifetime),
            None if emitter.prewarm => lifetime,
            None => 0.0,
        };
        let rate = f64::from(emitter.rate);
        let gathered = self.owed + rate * running;
        let steady =
            Batch { count: gathered as u64, first_age: running - (1.0 - self.owed) / rate, age_step: -1.0 / rate };
        self.owed = gathered.fract();

        let timed = emitter.bursts.iter().map(|&(time, count)| (f64::from(time), u64::from(count)));
        let due = timed.filter(|&(time, _)| time > start && time <= end).chain([(end, burst)]);
        let bursts = due.map(|(time, count)| Batch { count, first_age: end - time, age_step: 0.0 });
        [steady].into_iter().chain(bursts).filter(|batch| batch.count > 0 && batch.first_age < lifetime).collect()
    }

    fn place(&mut self, mut batch: Batch, emitter: &layout::ParticleEmitter, pool: &mut Pool) -> bool {
        while batch.count > 0 {
            // A page has one run of newborn in each step.
            let is_open = |page: &Page| page.row.count < PAGE_PARTICLES && page.row.old_count == page.row.count;
            if !self.pages.last().is_some_and(is_open) {
                let Some(index) = pool.take() else { return false };
                let row = ParticlePage { first_particle: index * PAGE_PARTICLES, ..Default::default() };
                self.pages.push(Page { row, seconds_left: 0.0, origins: Bounds::EMPTY });
            }
            let Some(page) = self.pages.last_mut() else { break };
            let count = batch.count.min((PAGE_PARTICLES - page.row.count).into()) as u32;
            let last_age = batch.first_age + f64::from(count - 1) * batch.age_step;
            page.row.count += count;
            page.row.first_serial = self.serial;
            page.row.first_age = batch.first_age as f32;
            page.row.age_step = (batch.age_step as f32).max(f32::MIN);
            page.seconds_left = page.seconds_left.max(emitter.lifetime.y - last_age as f32);
            page.origins = page.origins.union(Bounds::around([emitter.position, emitter.position - emitter.travel]));
            self.serial = self.serial.wrapping_add(count);
            batch.count -= u64::from(count);
            batch.first_age = last_age + batch.age_step;
        }
        true
    }

    /// Returns its pages to the pool.
    pub fn end(self, pool: &mut Pool) {
        pool.free.extend(self.pages.iter().map(|page| page.row.first_particle / PAGE_PARTICLES));
    }

    pub fn pages(&self) -> impl Iterator<Item = ParticlePage> {
        self.pages.iter().map(|page| page.row)
    }

    /// Around where its particles were born.
    pub fn origins(&self) -> Bounds {
        self.pages.iter().map(|page| page.origins).fold(Bounds::EMPTY, Bounds::union)
    }
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;

    use super::*;
    use crate::gpu_scene::effects::particles::encode::encode;

    fn born_in_steps(emitter: &ParticleEmitter, steps: &[f32], pool: &mut Pool) -> (u32, bool) {
        let (mut births, mut row) = (Births::default(), encode(emitter, &Affine3A::IDENTITY).unwrap());
        let overflows = steps.iter().filter(|&&seconds| !births.step(emitter, 0, &mut row, seconds, pool)).count();
        (births.serial, overflows == 0)
    }

    #[test]
    fn a_rate_and_its_bursts_give_the_same_number_in_any_steps_and_reuse_their_pages() {
        let emitter = ParticleEmitter::default().with(|emitter| {
            (emitter.rate, emitter.prewarm, emitter.bursts) = (100.25, false, vec![(0.0, 7), (3.1, 200)]);
        });
        for (count, seconds) in [(21, 0.5), (641, 1.0 / 64.0)] {
            let mut pool = Pool::default();
            assert_eq!(born_in_steps(&emitter, &vec![seconds; count], &mut pool), (1002 + 207, true));
            assert!(pool.page_count <= 10, "{} pages", pool.page_count);
        }
    }

    #[test]
    fn a_flood_ends_when_the_pool_is_full() {
        let flood = ParticleEmitter::default().with(|emitter| emitter.rate = 1e9);
        assert_eq!(born_in_steps(&flood, &[0.0], &mut Pool::default()), (MAX_PARTICLES, false));
    }
}

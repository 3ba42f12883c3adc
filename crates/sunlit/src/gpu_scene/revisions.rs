use std::sync::Arc;

/// Stands for one state of part of one GPU scene. Each new one differs from all others.
#[derive(Clone, Default)]
pub(crate) struct Revision(Arc<()>);

impl Revision {
    pub fn bump_if(&mut self, has_changed: bool) {
        if has_changed {
            *self = Self::default();
        }
    }
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A view compares these with those of its last frame, to learn what has changed.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Revisions {
    /// Instances, with their transforms, poses and tints.
    pub geometry: Revision,
    /// Materials and their textures.
    pub materials: Revision,
    /// The pictures that views have drawn into textures.
    pub pictures: Revision,
    /// Those of canvases alone, which depend on no other.
    pub canvases: Revision,
    /// Fog volumes, decals and particles.
    pub effects: Revision,
    /// Lamps and emitters.
    pub local_lights: Revision,
    /// Suns and the environment.
    pub distant_lights: Revision,
}

impl Revisions {
    /// As a view that draws into a texture follows them. With `pictures`, one that saw itself would never come to rest.
    pub fn without_pictures(&self) -> Self {
        Self { pictures: self.canvases.clone(), ..self.clone() }
    }
}

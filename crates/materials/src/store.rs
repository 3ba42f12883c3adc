use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use sunlit_scene::watch::{AssetEvent, AssetId, Watched, Watcher};
use sunlit_scene::{Handle, Material, Texture};
use sunlit_shaders::{Features, MaterialShader, layout};
use sunlit_vulkan_core::{Address, Image, Recorder, Result, Table, Uploads};

use crate::MaterialTraits;
use crate::encode::{encode_factors, encode_slot, link, role};
use crate::encoding::Encoding;
use crate::samplers::samplers;
use crate::textures::{Availability, Fidelity, TextureLoad, Textures};

/// Where shaders find the materials.
#[derive(Clone, Copy, Debug)]
pub struct MaterialTables {
    /// The material table.
    pub materials: Address,
    /// The table of texture slots.
    pub slots: Address,
}

/// The materials and textures on the GPU. Each is updated when its asset changes, and freed when that is dropped.
pub struct MaterialStore {
    watcher: Watcher,
    entries: HashMap<AssetId, Entry>,
    textures: Textures,
    rows: Table<layout::Material>,
    slots: Table<layout::Slot>,
    shaders: Vec<MaterialShader>,
    warned: HashSet<String>,
}

struct Entry {
    watched: Watched<Material>,
    /// Keeps its textures alive for as long as the row points at them.
    source: Arc<Material>,
    index: u32,
    slots: Range<u32>,
    traits: MaterialTraits,
}

impl Default for MaterialStore {
    fn default() -> Self {
        Self {
            watcher: Watcher::default(),
            entries: HashMap::new(),
            textures: Textures::default(),
            rows: Table::new("materials"),
            slots: Table::new("texture slots"),
            shaders: Vec::new(),
            warned: HashSet::new(),
        }
    }
}

impl MaterialStore {
    /// The material's row and traits. A new one is uploaded with its textures.
    pub fn get(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        handle: &Handle<Material>,
    ) -> Result<(u32, MaterialTraits)> {
        let id = AssetId::of(handle);
        if !self.entries.contains_key(&id) {
            let watched = self.watcher.watch(handle);
            let index = self.rows.insert(&[Default::default()]).start;
            let entry = self.encode(recorder, uploads, watched, handle.get(), index)?;
            self.entries.insert(id, entry);
        }
        Ok((self.entries[&id].index, self.entries[&id].traits))
    }

    /// Applies changes, drops, and the list of custom `shaders`. Returns each material that changed, and whether
    /// its traits did.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        shaders: &[MaterialShader],
    ) -> Result<HashMap<AssetId, bool>> {
        let mut stale = HashSet::new();
        if self.shaders != shaders {
            self.shaders = shaders.to_vec();
            stale.extend(self.entries.iter().filter(|(_, entry)| entry.source.custom.is_some()).map(|(id, _)| *id));
        }
        // Dropping a material can drop its textures, which reports more events.
        while let events @ [_, ..] = self.watcher.events().as_slice() {
            for &event in events {
                match event {
                    AssetEvent::Changed(id) if self.textures.note_edit(id) => {}
                    AssetEvent::Changed(id) => {
                        stale.insert(id);
                    }
                    AssetEvent::Dropped(id) => self.free(id),
                }
            }
            if events.iter().all(|event| matches!(event, AssetEvent::Changed(_))) {
                break;
            }
        }
        let stale_textures = self.textures.update(recorder, uploads)?;
        if !stale_textures.is_empty() {
            let is_stale = |entry: &Entry| {
                entry.source.textures.values().any(|binding| stale_textures.contains(&AssetId::of(&binding.texture)))
            };
            stale.extend(self.entries.iter().filter(|(_, entry)| is_stale(entry)).map(|(id, _)| *id));
        }
        let mut changed = HashMap::new();
        for id in stale {
            let Some(old) = self.entries.remove(&id) else { continue };
            self.slots.remove(old.slots);
            let source = old.watched.get().unwrap_or(old.source);
            let entry = self.encode(recorder, uploads, old.watched, source, old.index)?;
            changed.insert(id, entry.traits != old.traits);
            self.entries.insert(id, entry);
        }
        Ok(changed)
    }

    /// Whether any texture is still being uploaded.
    pub fn is_streaming(&self) -> bool {
        self.textures.is_streaming()
    }

    /// Whether a texture may yet be replaced by a compressed one.
    pub fn is_compressing(&self) -> bool {
        self.textures.is_compressing()
    }

    /// It takes effect with the next update.
    pub fn set_fidelity(&mut self, fidelity: Fidelity) {
        self.textures.set_fidelity(fidelity);
    }

    /// Textures with a longer side lose their largest levels.
    pub fn set_max_texture_side(&mut self, max_side: Option<u32>) {
        self.textures.set_max_side(max_side);
    }

    /// What dropping levels could save. It visits every texture.
    pub fn texture_load(&self) -> TextureLoad {
        self.textures.load()
    }

    /// Copies `picture`, which holds encoded sRGB, into the images that `texture` has of that size.
    pub fn draw_into(&mut self, recorder: &mut Recorder, texture: &Handle<Texture>, picture: &Image) {
        self.textures.draw_into(recorder, AssetId::of(texture), picture);
    }

    /// Uploads what changed.
    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<MaterialTables> {
        self.textures.build_mips(recorder);
        Ok(MaterialTables { materials: self.rows.flush(recorder)?, slots: self.slots.flush(recorder)? })
    }

    fn free(&mut self, id: AssetId) {
        self.textures.forget(id);
        if let Some(entry) = self.entries.remove(&id) {
            self.rows.remove(entry.index..entry.index + 1);
            self.slots.remove(entry.slots);
        }
    }

    fn encode(
        &mut self,
        recorder: &mut Recorder,
        uploads: &mut Uploads,
        watched: Watched<Material>,
        source: Arc<Material>,
        index: u32,
    ) -> Result<Entry> {
        let mut slots = Vec::new();
        let mut is_loading = false;
        for (&slot, binding) in &source.textures {
            let (role, encoding) = (role(slot).0, Encoding::of(&source, slot));
            match self.textures.image(recorder, uploads, &self.watcher, &binding.texture, encoding)? {
                Availability::Ready(image) => {
                    let samplers = samplers(recorder.device(), binding.sampler)?;
                    slots.push(encode_slot(role, binding, image.texture_index(), image.size(), samplers));
                }
                Availability::Coming => is_loading = true,
                Availability::LeftOut => {}
            }
        }
        slots.sort_by_key(|slot| slot.role);

        let (mut row, clamped) = encode_factors(&source);
        let mut faults: Vec<String> =
            clamped.iter().map(|field| format!("{field} is out of range, and was clamped")).collect();
        let wanted = source.custom.as_ref().map(|custom| &custom.shader);
        let custom = self.shaders.iter().enumerate().find(|(_, shader)| Some(&shader.name) == wanted);
        if let (Some(wanted), None) = (wanted, custom) {
            let known: Vec<&String> = self.shaders.iter().map(|shader| &shader.name).collect();
            faults.push(format!("it is drawn without its shader {wanted:?}, since only {known:?} are loaded"));
        }
        let name = if source.name.is_empty() { "a material".into() } else { format!("material {:?}", source.name) };
        for message in faults.iter().map(|fault| format!("{name}: {fault}")) {
            if self.warned.insert(message.clone()) {
                tracing::warn!("{message}");
            }
        }

        let run = self.slots.insert(&slots);
        row.first_slot = run.start;
        row.opacity_key = crate::opacity_key(&source).unwrap_or_default();
        let traits = link(&mut row, &source, &slots, custom);
        let traits =
            MaterialTraits { features: traits.features | Features::TEXTURES.when(is_loading), is_loading, ..traits };
        self.rows.set(index, row);
        Ok(Entry { watched, source, index, slots: run, traits })
    }
}

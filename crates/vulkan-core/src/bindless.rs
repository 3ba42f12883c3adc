//! The one descriptor set and the one pipeline layout that every shader uses. Its GLSL side is `lib/bindless.glsl`.

use std::collections::HashMap;
use std::sync::Mutex;

use ash::vk;
use vk_mem::Alloc;

use crate::sync::lock;
use crate::{GpuError, Memory, Result, VkContext};

pub(crate) const PUSH_CONSTANT_BYTES: usize = 128;
pub(crate) const FRAME_CONSTANT_BYTES: usize = 1024;
const MAX_TEXTURES: u32 = 65_536;
const MAX_STORAGE_IMAGES: u32 = 1024;
/// Above the number of different [`SamplerDesc`]s.
const MAX_SAMPLERS: u32 = 128;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Binding {
    Textures = 0,
    StorageImages = 1,
    Samplers = 2,
    FrameConstants = 3,
}

impl Binding {
    fn kind(self) -> vk::DescriptorType {
        match self {
            Self::Textures => vk::DescriptorType::SAMPLED_IMAGE,
            Self::StorageImages => vk::DescriptorType::STORAGE_IMAGE,
            Self::Samplers => vk::DescriptorType::SAMPLER,
            Self::FrameConstants => vk::DescriptorType::UNIFORM_BUFFER,
        }
    }
}

/// A sampler. Equal ones are shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerDesc {
    /// The magnification filter.
    pub magnify: vk::Filter,
    /// The minification filter.
    pub minify: vk::Filter,
    /// `None` reads only level 0.
    pub mipmaps: Option<vk::SamplerMipmapMode>,
    /// Along U and along V.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// Whether it filters anisotropically, where the device can. Its filters must all be linear.
    pub anisotropic: bool,
}

#[derive(Default)]
pub(crate) struct Bindless {
    pub pipeline_layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
    pub frame_constants: Option<(vk::Buffer, vk_mem::Allocation)>,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    /// Also serialises writes to the set.
    slots: Mutex<Slots>,
}

#[derive(Default)]
struct Slots {
    /// Indexed by `Binding::Textures` and `Binding::StorageImages`.
    images: [ImageSlots; 2],
    samplers: HashMap<SamplerDesc, (u32, vk::Sampler)>,
}

#[derive(Default)]
struct ImageSlots {
    capacity: u32,
    used: u32,
    free: Vec<u32>,
}

impl Bindless {
    pub fn create(
        &mut self,
        device: &ash::Device,
        allocator: &vk_mem::Allocator,
        limits: &vk::PhysicalDeviceVulkan12Properties<'_>,
    ) -> Result<()> {
        let storage_images = MAX_STORAGE_IMAGES
            .min(limits.max_per_stage_descriptor_update_after_bind_storage_images)
            .min(limits.max_descriptor_set_update_after_bind_storage_images);
        let textures = MAX_TEXTURES
            .min(limits.max_per_stage_descriptor_update_after_bind_sampled_images)
            .min(limits.max_descriptor_set_update_after_bind_sampled_images)
            .min(limits.max_per_stage_update_after_bind_resources.saturating_sub(2 * storage_images));
        lock(&self.slots).images =
            [textures, storage_images].map(|capacity| ImageSlots { capacity, ..Default::default() });

        let counts = [
            (Binding::Textures, textures),
            (Binding::StorageImages, storage_images),
            (Binding::Samplers, MAX_SAMPLERS),
            (Binding::FrameConstants, 1),
        ];
        let bindings = counts.map(|(binding, count)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding as u32)
                .descriptor_type(binding.kind())
                .descriptor_count(count)
                .stage_flags(vk::ShaderStageFlags::ALL)
        });
        let array = vk::DescriptorBindingFlags::PARTIALLY_BOUND
            | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND
            | vk::DescriptorBindingFlags::UPDATE_UNUSED_WHILE_PENDING;
        let flags = [array, array, array, vk::DescriptorBindingFlags::empty()];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let layout = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&bindings)
            .push_next(&mut flags);
        let sizes =
            counts.map(|(binding, descriptor_count)| vk::DescriptorPoolSize { ty: binding.kind(), descriptor_count });
        let pool = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        let push =
            [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(PUSH_CONSTANT_BYTES as u32)];
        let constants = vk::BufferCreateInfo::default()
            .size(FRAME_CONSTANT_BYTES as u64)
            .usage(vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::TRANSFER_DST);

        // SAFETY: the counts are within the limits, and the features behind the flags are enabled.
        unsafe {
            self.set_layout = device.create_descriptor_set_layout(&layout, None).or_fail_to("create the set layout")?;
            self.pool = device.create_descriptor_pool(&pool, None).or_fail_to("create the descriptor pool")?;
            let layouts = [self.set_layout];
            let set = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool).set_layouts(&layouts);
            self.set = device.allocate_descriptor_sets(&set).or_fail_to("allocate the descriptor set")?[0];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&push);
            self.pipeline_layout = device.create_pipeline_layout(&layout, None).or_fail_to("create the layout")?;
            let memory = Memory::Gpu.allocation_info();
            let created = allocator.create_buffer(&constants, &memory).or_fail_to("allocate the frame constants")?;
            let buffer = [vk::DescriptorBufferInfo::default().buffer(created.0).range(vk::WHOLE_SIZE)];
            self.frame_constants = Some(created);
            device.update_descriptor_sets(&[self.write(Binding::FrameConstants, 0).buffer_info(&buffer)], &[]);
        }
        Ok(())
    }

    pub fn add_image(&self, device: &ash::Device, binding: Binding, view: vk::ImageView) -> Result<u32> {
        let slots = &mut lock(&self.slots).images[binding as usize];
        let index = match slots.free.pop() {
            Some(index) => index,
            None if slots.used < slots.capacity => {
                slots.used += 1;
                slots.used - 1
            }
            None => return Err(GpuError::Limit(format!("all {} slots for {binding:?} are in use", slots.capacity))),
        };
        let image = [vk::DescriptorImageInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL)];
        // SAFETY: no pending command reads this slot, and the lock keeps other writers out.
        unsafe { device.update_descriptor_sets(&[self.write(binding, index).image_info(&image)], &[]) };
        Ok(index)
    }

    /// Call it only once the GPU has finished with the slot.
    pub fn release_image(&self, binding: Binding, index: u32) {
        lock(&self.slots).images[binding as usize].free.push(index);
    }

    fn write(&self, binding: Binding, index: u32) -> vk::WriteDescriptorSet<'static> {
        vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .dst_binding(binding as u32)
            .dst_array_element(index)
            .descriptor_type(binding.kind())
    }

    /// # Safety
    /// The device must be idle.
    pub unsafe fn destroy(&mut self, device: &ash::Device, allocator: &vk_mem::Allocator) {
        // SAFETY: the caller has waited for the device.
        unsafe {
            lock(&self.slots).samplers.drain().for_each(|(_, (_, sampler))| device.destroy_sampler(sampler, None));
            device.destroy_pipeline_layout(self.pipeline_layout, None);
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
            if let Some((buffer, mut allocation)) = self.frame_constants.take() {
                allocator.destroy_buffer(buffer, &mut allocation);
            }
        }
    }

    pub fn texture_capacity(&self) -> u32 {
        lock(&self.slots).images[Binding::Textures as usize].capacity
    }

    pub fn sampler(&self, device: &ash::Device, desc: SamplerDesc, max_anisotropy: f32) -> Result<u32> {
        let samplers = &mut lock(&self.slots).samplers;
        if let Some(&(index, _)) = samplers.get(&desc) {
            return Ok(index);
        }
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(desc.magnify)
            .min_filter(desc.minify)
            .mipmap_mode(desc.mipmaps.unwrap_or(vk::SamplerMipmapMode::NEAREST))
            .address_mode_u(desc.wrap[0])
            .address_mode_v(desc.wrap[1])
            .anisotropy_enable(desc.anisotropic && max_anisotropy > 1.0)
            .max_anisotropy(max_anisotropy)
            // The specification's way to keep the minification filter without mip levels.
            .max_lod(if desc.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 });
        // SAFETY: anisotropy is above 1 only with its feature enabled.
        let sampler = unsafe { device.create_sampler(&info, None) }.or_fail_to("create a sampler")?;
        let index = samplers.len() as u32;
        samplers.insert(desc, (index, sampler));
        let image = [vk::DescriptorImageInfo::default().sampler(sampler)];
        // SAFETY: the slot is new, and the lock keeps other writers out.
        unsafe { device.update_descriptor_sets(&[self.write(Binding::Samplers, index).image_info(&image)], &[]) };
        Ok(index)
    }
}

//! What Sunlit needs from a device, stated once for checking, enabling and listing.

use std::ffi::CStr;

use ash::{khr, vk};

use crate::instance::has_extension;

/// The driver's ray tracing. Pipelines and queries are independent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayTracing {
    /// `VK_KHR_ray_tracing_pipeline`.
    pub pipelines: bool,
    /// `VK_KHR_ray_query`.
    pub queries: bool,
}

impl RayTracing {
    /// Whether the driver builds acceleration structures.
    pub fn any(self) -> bool {
        self.pipelines || self.queries
    }

    pub(crate) fn extensions(self) -> impl Iterator<Item = &'static CStr> {
        let wanted = [
            (self.any(), khr::acceleration_structure::NAME),
            (self.any(), khr::deferred_host_operations::NAME),
            (self.pipelines, khr::ray_tracing_pipeline::NAME),
            (self.queries, khr::ray_query::NAME),
        ];
        wanted.into_iter().filter_map(|(wanted, name)| wanted.then_some(name))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Features {
    pub v10: vk::PhysicalDeviceFeatures,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    structures: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    pipelines: vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>,
    queries: vk::PhysicalDeviceRayQueryFeaturesKHR<'static>,
}

type Field = fn(&mut Features) -> &mut vk::Bool32;

const REQUIRED: [(&str, Field); 17] = [
    ("multiDrawIndirect", |f| &mut f.v10.multi_draw_indirect),
    ("drawIndirectFirstInstance", |f| &mut f.v10.draw_indirect_first_instance),
    ("shaderSampledImageArrayDynamicIndexing", |f| &mut f.v10.shader_sampled_image_array_dynamic_indexing),
    ("shaderStorageImageArrayDynamicIndexing", |f| &mut f.v10.shader_storage_image_array_dynamic_indexing),
    ("shaderSampledImageArrayNonUniformIndexing", |f| &mut f.v12.shader_sampled_image_array_non_uniform_indexing),
    ("runtimeDescriptorArray", |f| &mut f.v12.runtime_descriptor_array),
    ("descriptorBindingPartiallyBound", |f| &mut f.v12.descriptor_binding_partially_bound),
    ("descriptorBindingSampledImageUpdateAfterBind", |f| &mut f.v12.descriptor_binding_sampled_image_update_after_bind),
    ("descriptorBindingStorageImageUpdateAfterBind", |f| &mut f.v12.descriptor_binding_storage_image_update_after_bind),
    ("descriptorBindingUpdateUnusedWhilePending", |f| &mut f.v12.descriptor_binding_update_unused_while_pending),
    ("scalarBlockLayout", |f| &mut f.v12.scalar_block_layout),
    ("bufferDeviceAddress", |f| &mut f.v12.buffer_device_address),
    ("timelineSemaphore", |f| &mut f.v12.timeline_semaphore),
    ("synchronization2", |f| &mut f.v13.synchronization2),
    ("dynamicRendering", |f| &mut f.v13.dynamic_rendering),
    ("maintenance4", |f| &mut f.v13.maintenance4),
    ("shaderDemoteToHelperInvocation", |f| &mut f.v13.shader_demote_to_helper_invocation),
];

/// The features that a Vulkan 1.3 device must have, by their names in the specification.
pub fn requirements() -> impl Iterator<Item = &'static str> {
    REQUIRED.iter().map(|(name, _)| *name)
}

impl Features {
    /// What a Vulkan 1.3 device offers.
    pub fn query(instance: &ash::Instance, device: vk::PhysicalDevice, offered: &[vk::ExtensionProperties]) -> Self {
        let has_all = |wanted: RayTracing| wanted.extensions().all(|name| has_extension(offered, name));
        let advertised = RayTracing {
            pipelines: has_all(RayTracing { pipelines: true, queries: false }),
            queries: has_all(RayTracing { pipelines: false, queries: true }),
        };
        let mut features = Self::default();
        let mut chain = features.chain(advertised);
        // SAFETY: the chain holds only structures of the device's version and extensions.
        unsafe { instance.get_physical_device_features2(device, &mut chain) };
        features.v10 = chain.features;
        features
    }

    /// What Sunlit enables.
    pub fn wanted(ray_tracing: RayTracing) -> Self {
        let mut features = Self::default();
        for (_, field) in REQUIRED {
            *field(&mut features) = vk::TRUE;
        }
        features.structures.acceleration_structure = ray_tracing.any().into();
        features.pipelines.ray_tracing_pipeline = ray_tracing.pipelines.into();
        features.queries.ray_query = ray_tracing.queries.into();
        features
    }

    pub fn missing(&mut self) -> Vec<&'static str> {
        REQUIRED.iter().filter(|(_, field)| *field(self) == vk::FALSE).map(|(name, _)| *name).collect()
    }

    pub fn ray_tracing(&self) -> RayTracing {
        let has_structures = self.structures.acceleration_structure == vk::TRUE;
        RayTracing {
            pipelines: has_structures && self.pipelines.ray_tracing_pipeline == vk::TRUE,
            queries: has_structures && self.queries.ray_query == vk::TRUE,
        }
    }

    /// Links the structures. Call it once for each `Features`.
    pub fn chain(&mut self, ray_tracing: RayTracing) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain =
            vk::PhysicalDeviceFeatures2::default().features(self.v10).push_next(&mut self.v12).push_next(&mut self.v13);
        if ray_tracing.any() {
            chain = chain.push_next(&mut self.structures);
        }
        if ray_tracing.pipelines {
            chain = chain.push_next(&mut self.pipelines);
        }
        if ray_tracing.queries {
            chain = chain.push_next(&mut self.queries);
        }
        chain
    }
}

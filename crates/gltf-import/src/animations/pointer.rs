//! What an animation channel names: a node and a path, or the JSON pointer of `KHR_animation_pointer`.

use gltf::json::accessor::Type;
use sunlit_scene::{MaterialProperty, NodeProperty, TextureSlot};

/// Each index is the file's, and is not checked yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pointer {
    Transform(usize, TransformPart),
    NodeWeights(usize),
    MeshWeights(usize),
    Node(usize, NodeProperty),
    Light(usize, NodeProperty),
    Camera(usize, NodeProperty),
    Material {
        index: usize,
        property: MaterialProperty,
        /// Whether specular-glossiness replaces it, in a material that has both.
        is_metallic_roughness: bool,
    },
    /// A camera's aspect ratio or width, which the picture's size decides.
    Ignored,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum TransformPart {
    Translation,
    Rotation,
    Scale,
}

impl Pointer {
    /// `None` for anything that Sunlit cannot animate.
    pub fn parse(pointer: &str) -> Option<Self> {
        let pointer = pointer.strip_prefix("/extensions/KHR_lights_punctual").unwrap_or(pointer);
        let (list, rest) = pointer.strip_prefix('/')?.split_once('/')?;
        let (index, path) = rest.split_once('/')?;
        let index = index.parse().ok()?;
        match list {
            "nodes" => Self::of_node(index, path),
            "meshes" if path == "weights" => Some(Self::MeshWeights(index)),
            "lights" => Some(Self::Light(index, light_property(path)?)),
            "cameras" if matches!(path, "perspective/aspectRatio" | "orthographic/xmag") => Some(Self::Ignored),
            "cameras" => Some(Self::Camera(index, camera_property(path)?)),
            "materials" => {
                let replaced =
                    ["pbrMetallicRoughness/", "extensions/KHR_materials_ior/", "extensions/KHR_materials_specular/"];
                let is_metallic_roughness = replaced.iter().any(|prefix| path.starts_with(prefix));
                Some(Self::Material { index, property: material_property(path)?, is_metallic_roughness })
            }
            _ => None,
        }
    }

    pub fn of_node(node: usize, path: &str) -> Option<Self> {
        Some(match path {
            "translation" => Self::Transform(node, TransformPart::Translation),
            "rotation" => Self::Transform(node, TransformPart::Rotation),
            "scale" => Self::Transform(node, TransformPart::Scale),
            "weights" => Self::NodeWeights(node),
            "extensions/KHR_node_visibility/visible" => Self::Node(node, NodeProperty::Visible),
            _ => Self::Node(node, NodeProperty::MorphWeight(path.strip_prefix("weights/")?.parse().ok()?)),
        })
    }

    /// The type of the accessor that holds its values.
    pub fn value_type(self) -> Type {
        use MaterialProperty::*;
        match self {
            Self::Transform(_, TransformPart::Rotation) => Type::Vec4,
            Self::Transform(..) | Self::Light(_, NodeProperty::LightColor) => Type::Vec3,
            Self::Material { property, .. } => match property {
                BaseColor => Type::Vec4,
                Emission | SpecularColor | AttenuationColor | DiffuseTransmissionColor | SheenColor => Type::Vec3,
                UvScale(_) | UvOffset(_) => Type::Vec2,
                _ => Type::Scalar,
            },
            _ => Type::Scalar,
        }
    }
}

fn light_property(path: &str) -> Option<NodeProperty> {
    Some(match path {
        "color" => NodeProperty::LightColor,
        "intensity" => NodeProperty::LightIntensity,
        "range" => NodeProperty::LightRange,
        "spot/innerConeAngle" => NodeProperty::SpotInnerAngle,
        "spot/outerConeAngle" => NodeProperty::SpotOuterAngle,
        _ => return None,
    })
}

fn camera_property(path: &str) -> Option<NodeProperty> {
    Some(match path {
        "perspective/yfov" => NodeProperty::VerticalFov,
        "orthographic/ymag" => NodeProperty::OrthographicHeight,
        "perspective/znear" | "orthographic/znear" => NodeProperty::Near,
        "perspective/zfar" | "orthographic/zfar" => NodeProperty::Far,
        _ => return None,
    })
}

fn material_property(path: &str) -> Option<MaterialProperty> {
    use MaterialProperty::*;
    let path = path.strip_prefix("extensions/KHR_materials_").unwrap_or(path);
    if let Some((texture, part)) = path.split_once("/extensions/KHR_texture_transform/") {
        let slot = texture_slot(texture)?;
        return match part {
            "offset" => Some(UvOffset(slot)),
            "rotation" => Some(UvRotation(slot)),
            "scale" => Some(UvScale(slot)),
            _ => None,
        };
    }
    Some(match path {
        "pbrMetallicRoughness/baseColorFactor" | "pbrSpecularGlossiness/diffuseFactor" => BaseColor,
        "pbrMetallicRoughness/metallicFactor" => Metallic,
        "pbrMetallicRoughness/roughnessFactor" => Roughness,
        "pbrSpecularGlossiness/glossinessFactor" => Glossiness,
        "alphaCutoff" => AlphaCutoff,
        "emissiveFactor" => Emission,
        "emissive_strength/emissiveStrength" => EmissionStrength,
        "normalTexture/scale" => NormalScale,
        "occlusionTexture/strength" => OcclusionStrength,
        "ior/ior" => Ior,
        "specular/specularFactor" => Specular,
        "specular/specularColorFactor" | "pbrSpecularGlossiness/specularFactor" => SpecularColor,
        "transmission/transmissionFactor" => Transmission,
        "volume/thicknessFactor" => Thickness,
        "volume/attenuationColor" => AttenuationColor,
        "volume/attenuationDistance" => AttenuationDistance,
        "dispersion/dispersion" => Dispersion,
        "diffuse_transmission/diffuseTransmissionFactor" => DiffuseTransmission,
        "diffuse_transmission/diffuseTransmissionColorFactor" => DiffuseTransmissionColor,
        "clearcoat/clearcoatFactor" => Clearcoat,
        "clearcoat/clearcoatRoughnessFactor" => ClearcoatRoughness,
        "clearcoat/clearcoatNormalTexture/scale" => ClearcoatNormalScale,
        "sheen/sheenColorFactor" => SheenColor,
        "sheen/sheenRoughnessFactor" => SheenRoughness,
        "anisotropy/anisotropyStrength" => Anisotropy,
        "anisotropy/anisotropyRotation" => AnisotropyRotation,
        "iridescence/iridescenceFactor" => Iridescence,
        "iridescence/iridescenceIor" => IridescenceIor,
        "iridescence/iridescenceThicknessMinimum" => IridescenceThicknessMin,
        "iridescence/iridescenceThicknessMaximum" => IridescenceThicknessMax,
        _ => return None,
    })
}

fn texture_slot(path: &str) -> Option<TextureSlot> {
    use TextureSlot::*;
    Some(match path {
        "pbrMetallicRoughness/baseColorTexture" | "pbrSpecularGlossiness/diffuseTexture" => BaseColor,
        "pbrMetallicRoughness/metallicRoughnessTexture" => MetallicRoughness,
        "pbrSpecularGlossiness/specularGlossinessTexture" => SpecularGlossiness,
        "normalTexture" => Normal,
        "emissiveTexture" => Emission,
        "occlusionTexture" => Occlusion,
        "specular/specularTexture" => Specular,
        "specular/specularColorTexture" => SpecularColor,
        "transmission/transmissionTexture" => Transmission,
        "diffuse_transmission/diffuseTransmissionTexture" => DiffuseTransmission,
        "diffuse_transmission/diffuseTransmissionColorTexture" => DiffuseTransmissionColor,
        "clearcoat/clearcoatTexture" => Clearcoat,
        "clearcoat/clearcoatRoughnessTexture" => ClearcoatRoughness,
        "clearcoat/clearcoatNormalTexture" => ClearcoatNormal,
        "sheen/sheenColorTexture" => SheenColor,
        "sheen/sheenRoughnessTexture" => SheenRoughness,
        "anisotropy/anisotropyTexture" => Anisotropy,
        "iridescence/iridescenceTexture" => Iridescence,
        "iridescence/iridescenceThicknessTexture" => IridescenceThickness,
        _ => return None,
    })
}

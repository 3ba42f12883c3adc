// The volumes that a ray is inside, as a stack of materials. The one that it entered last fills any overlap.
#include "material/point.glsl"

struct Media {
    uvec4 materials;  // the innermost first, and then NONE
};

const Media IN_AIR = Media(uvec4(NONE));

Media camera_media() {
    return HAS_VOLUMES ? Media(frame.camera_media.at[0]) : IN_AIR;
}

uint innermost(Media media) {
    return HAS_VOLUMES ? media.materials.x : NONE;
}

bool contains(Media media, uint material) {
    return any(equal(media.materials, uvec4(material)));
}

Media entering(Media media, uint material) {
    return Media(uvec4(material, media.materials.xyz));
}

Media leaving(Media media, uint material) {
    uvec4 stack = media.materials;
    if (stack.x == material) return Media(uvec4(stack.yzw, NONE));
    if (stack.y == material) return Media(uvec4(stack.xzw, NONE));
    if (stack.z == material) return Media(uvec4(stack.xyw, NONE));
    return Media(uvec4(stack.xyz, stack.w == material ? NONE : stack.w));
}

// The media on the other side of a surface. `beaten` is a material whose back lies in the same place, or NONE.
Media media_beyond(Media media, Intersection isect, bool is_front, uint beaten) {
    if (!HAS_VOLUMES) return media;
    media = leaving(media, beaten);
    if (!has_flag(isect, MATERIAL_VOLUME)) return media;
    return is_front ? entering(media, isect.material) : leaving(media, isect.material);
}

// Beer's law.
vec3 medium_transmittance(uint medium, float distance) {
    return HAS_VOLUMES && medium != NONE ? exp(-frame.materials.at[medium].absorption * distance) : vec3(1.0);
}

// For a line of sight that meets nothing. Only the camera's own medium is taken to go on for ever, as a sea without banks does.
vec3 endless_transmittance(Media media) {
    return innermost(media) == innermost(camera_media()) ? medium_transmittance(innermost(media), 1e6) : vec3(1.0);
}

// A surface's index of refraction, relative to what lies outside it.
float relative_ior(float ior, Media media, Intersection isect, bool is_front) {
    if (!HAS_VOLUMES || !has_flag(isect, MATERIAL_VOLUME)) return ior;
    uint outer = innermost(media);
    if (!is_front && outer == isect.material) outer = media.materials.y;
    // Where a later volume overlaps this one, its boundary is no interface.
    else if (!is_front && contains(media, isect.material)) return 1.0;
    return outer == NONE ? ior : ior / frame.materials.at[outer].ior;
}

// What the camera gets of radiance that sets out in these media, since it is squeezed by η² on entering a denser one.
float radiance_scale_to_camera(Media media) {
    uint here = innermost(media), there = innermost(camera_media());
    return square((there == NONE ? 1.0 : frame.materials.at[there].ior) / (here == NONE ? 1.0 : frame.materials.at[here].ior));
}

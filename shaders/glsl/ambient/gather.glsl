// Blends the corners of the ambient grid around a point, each with the light of the point's side of any wall.
#include "ambient/sides.glsl"

// What is left of a corner's weight for a point that sees both its sides, and for one that sees neither or is outvoted.
const float DOORWAY_WEIGHT = 0.03;
const float HIDDEN_WEIGHT = 1e-3;
// A point minds walls fully once parted corners have this much of its weight.
const float MIN_PARTED_WEIGHT = 0.03;

// In RGB, the bounce light that a white surface would reflect. In alpha, the fraction of its sky light that it gets.
struct Ambient {
    vec4 front;
    vec4 back;  // only with HAS_DIFFUSE_TRANSMISSION
};

struct Blend {
    Ambient sum;
    vec2 totals;  // of the weights, for the front and the back
};

void add_faces(uint slot, float corner_weight, vec3 normal, inout vec4 sum, inout float total) {
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        AmbientFace face = frame.ambient.faces.at[ambient_face(slot, axis, normal)];
        float weight = corner_weight * square(normal[axis]) * face.confidence;
        sum += weight * unpack_light(face.light);
        total += weight;
    }
}

void add_corner(uint slot, float weight, vec3 normal, vec3 back_normal, inout Blend blend) {
    if (slot == NONE || weight == 0.0) return;
    add_faces(slot, weight, normal, blend.sum.front, blend.totals.x);
    if (HAS_DIFFUSE_TRANSMISSION) add_faces(slot, weight, back_normal, blend.sum.back, blend.totals.y);
}

// What a point sees of the lookouts around it.
struct Survey {
    uvec2 seen;  // a byte for each corner
    float bright_share;  // of the parted corners, those that put it on their brightest side
    float parting;  // how much it minds walls, from 0 to 1
};

bool is_on_brightest_side(uint slot, uint seen) {
    return are_on_one_side(slot, seen | 1u << frame.ambient.sides.at[slot].brightest);
}

Survey survey_around(vec3 position, vec3 normal, float level, float parting) {
    Vantage vantage = vantage_on(position, normal, level);
    uvec2 all_seen = uvec2(0u);
    float votes = 1e-6, bright_votes = 1e-6;
    [[dont_unroll]] for (uint index = 0u; index < AMBIENT_CORNERS; index++) {
        Corner corner = corner_around(position, level, index);
        uint slot = find_corner(corner.key);
        if (slot == NONE) continue;
        uint seen = seen_lookouts(slot, frame.ambient.sides.at[slot].used, vantage);
        all_seen[index / 4u] |= seen << 8u * (index % 4u);
        float vote = seen != 0u && are_on_one_side(slot, seen) ? sqrt(corner.weight) * frame.ambient.sides.at[slot].parting : 0.0;
        votes += vote;
        if (is_on_brightest_side(slot, seen)) bright_votes += vote;
    }
    return Survey(all_seen, bright_votes / votes, parting);
}

// Adds the light of the point's side of a corner, if it has one. Returns the share that the whole corner keeps.
float add_own_side(uint slot, float weight, uint seen, Survey survey, vec3 normal, vec3 back_normal, inout Blend blend) {
    float parting = frame.ambient.sides.at[slot].parting;
    if (seen != 0u && !are_on_one_side(slot, seen)) return mix(1.0, DOORWAY_WEIGHT, parting);
    // A corner that is not parted may lie behind the wall that parts its neighbours. Without lookouts, it is taken to be bright.
    float apart = frame.ambient.sides.at[slot].used != 0u ? float(seen == 0u) : 1.0 - smoothstep(0.3, 0.5, survey.bright_share);
    float whole = (1.0 - parting) * (1.0 - apart * survey.parting);
    if (parting == 0.0) return whole;

    // One corner can be wrong, as when a chair hides the room's lookout and a door shows another. The rest outvote it.
    float agreeing = is_on_brightest_side(slot, seen) ? survey.bright_share : 1.0 - survey.bright_share;
    float trust = max(seen == 0u ? 0.0 : smoothstep(0.3, 0.5, agreeing), HIDDEN_WEIGHT);
    uint lookout = seen != 0u ? uint(findLSB(seen)) : frame.ambient.sides.at[slot].darkest;
    add_corner(find_corner(lookout_key(slot, lookout)), weight * parting * trust, normal, back_normal, blend);
    return whole;
}

// `parted` is the weight of the corners that are.
Ambient blend_corners(vec3 position, float level, Survey survey, vec3 normal, vec3 back_normal, out float parted) {
    Blend blend = Blend(Ambient(vec4(0.0), vec4(0.0)), vec2(0.0));
    parted = 0.0;
    [[dont_unroll]] for (uint index = 0u; index <= AMBIENT_CORNERS; index++) {
        // The whole view stands in for a speck that no probe has come near.
        Corner corner = index < AMBIENT_CORNERS ? corner_around(position, level, index) : Corner(WHOLE_VIEW, 1e-7);
        uint slot = find_corner(corner.key);
        if (slot == NONE) continue;
        parted += corner.weight * frame.ambient.sides.at[slot].parting;
        if (survey.parting > 0.0 && index < AMBIENT_CORNERS) {
            uint seen = survey.seen[index / 4u] >> 8u * (index % 4u) & 0xffu;
            corner.weight *= add_own_side(slot, corner.weight, seen, survey, normal, back_normal, blend);
        }
        add_corner(slot, corner.weight, normal, back_normal, blend);
    }
    const vec4 open = vec4(0.0, 0.0, 0.0, 1.0);
    return Ambient(blend.totals.x > 0.0 ? blend.sum.front / blend.totals.x : open, blend.totals.y > 0.0 ? blend.sum.back / blend.totals.y : open);
}

// `position` is clear of the surface, whose own normal is `geometric_normal`.
Ambient ambient_at(vec3 position, vec3 geometric_normal, vec3 normal) {
    float level = ambient_level(position), parted;
    Ambient ambient = blend_corners(position, level, Survey(uvec2(0u), 0.0, 0.0), normal, -geometric_normal, parted);
    if (parted == 0.0) return ambient;
    Survey survey = survey_around(position, geometric_normal, level, min(parted / MIN_PARTED_WEIGHT, 1.0));
    return blend_corners(position, level, survey, normal, -geometric_normal, parted);
}

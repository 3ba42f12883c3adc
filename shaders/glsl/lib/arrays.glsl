// Addresses of arrays of the built-in types.

READ_ONLY_ARRAY(Floats, float, 4);
READ_ONLY_ARRAY(Uints, uint, 4);
READ_ONLY_ARRAY(Vec2s, vec2, 8);
READ_ONLY_ARRAY(Vec3s, vec3, 4);
READ_ONLY_ARRAY(Vec4s, vec4, 16);
READ_ONLY_ARRAY(Uvec2s, uvec2, 8);
READ_ONLY_ARRAY(Uvec3s, uvec3, 4);
READ_ONLY_ARRAY(Uvec4s, uvec4, 16);
WRITABLE_ARRAY(Counters, uint, 4);
WRITABLE_ARRAY(WritableVec3s, vec3, 4);
WRITABLE_ARRAY(WritableVec4s, vec4, 16);
WRITABLE_ARRAY(WritableUvec4s, uvec4, 16);

// Bands of light that climb the gem. Save this file while the game runs.
void material(MaterialHit hit, inout Surface surface) {
    const vec3 GLOW = vec3(0.05, 1.0, 0.6);
    float band = 0.5 + 0.5 * sin(30.0 * hit.object_position.y - 4.0 * hit.time);
    float rim = 1.0 - abs(dot(hit.normal, hit.view));
    surface.emission = GLOW * (0.15 + band * band + rim);
}

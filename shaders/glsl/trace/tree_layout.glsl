// A tree of the `compute` tracer is one buffer, in words of 16 bytes: its nodes, and then its leaves.
//
// A node is compressed and 8-wide (Ylitie, Karras and Laine 2017):
//   0  the corner of its grid; the exponent of each axis's step, and which children are nodes
//   1  its first child node; the word at which its leaves start; a byte for each child that says where its hits go
//   2+ for each axis, the children's low planes and then their high planes, a byte each
const uint NODE_WORDS = 5u;
// Three vertices, whose fourth values are the primitive, the geometry and whether it is opaque.
const uint TRIANGLE_WORDS = 3u;
// Three rows of the inverse linear part, each with a coordinate of the translation; then its tree's address, its slot,
// and its shape's flags.
const uint INSTANCE_WORDS = 4u;

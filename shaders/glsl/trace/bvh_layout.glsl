// A BVH of the `compute` tracer is an array of nodes, each of four 16-byte words. Node 0 is the root.
// A single node of zeros is a valid, empty BVH.
//
// An inner node is compressed and 8-wide (after Ylitie, Karras and Laine 2017):
//   0  its grid's corner, where the lowest 9 bits of each float are also the exponent of that axis's step; its link
//   1+ for each axis, the children's low and then their high planes, a byte each. An absent child has low > high
//
// A leaf of a mesh is two triangles, (a, b, c) and (d, c, b). For a single one, d is c.
//   0  a; the first's primitive
//   1  b; the geometry
//   2  c; two bits each for which vertex of its primitive a and d are, then the PAIR_ flags, and a number to add to the slot
//   3  d; the second's primitive
//
// A leaf of the TLAS is an instance:
//   0+ three rows of the inverse linear part, each with a coordinate of the translation
//   3  its BVH's address, its slot or 0 for the static BLAS, and its shape's flags
struct BvhNode {
    uvec4 words[4];
};
READ_ONLY_ARRAY(BvhNodes, BvhNode, 16);

const uint NODE_WORDS = 4u;

// A link locates a node's children. They are contiguous, with inner nodes before leaves.
uint make_link(uint first_child, uint children, uint nodes) {
    return first_child << 7 | (children - 1u) << 4 | nodes;
}

uint first_child(uint link) {
    return link >> 7;
}

uint child_count(uint link) {
    return (link >> 4 & 7u) + 1u;
}

uint node_count(uint link) {
    return link & 15u;
}

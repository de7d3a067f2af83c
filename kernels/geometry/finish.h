/* How a triangle looks. The host and the kernels both include this. */
#ifndef SHOAL_FINISH_H
#define SHOAL_FINISH_H

/* A colour is red + 256 green + 65536 blue. */
enum { SHOAL_PLAIN_GREY = 0xCCCCCC, SHOAL_WHITE = 0xFFFFFF };

/* Arrays of three have an entry for each corner. */
typedef struct {
    float normals[3][3]; /* of any length; zeros leave the triangle flat */
    float uvs[3][2];     /* a texture spans 0 to 1, from its bottom left */
    unsigned colours[3], glow;
    unsigned texture; /* counted from 1, and multiplies the colours; or 0 */
    float crease;     /* if positive, the normals are the mean over the neighbours within this angle */
} shoal_finish;

typedef struct {
    unsigned first_texel, width, height;
    unsigned clamps; /* bit 0 across and bit 1 upwards; otherwise it repeats */
    unsigned is_grey;
} shoal_texture;

#endif

/* Where a scene's surface passes through a leaf. The host and the kernels both include this. */
#ifndef SHOAL_SURFACE_POINT_H
#define SHOAL_SURFACE_POINT_H

typedef struct {
    unsigned short at[3]; /* the leaf's lowest corner */
    unsigned char shift;
    unsigned char solid; /* a bit for each corner that lies behind the surface */
    float offset[3];     /* from that corner, in finest cells */
    float normal[3];     /* towards the cameras' side */
    float probability;
    unsigned char colour[3];
    unsigned char views; /* that saw a surface near here */
} shoal_surface_point;

#endif

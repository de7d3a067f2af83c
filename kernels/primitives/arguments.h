/* What the primitives' kernels are told about their work. The host includes this too. */
#ifndef SHOAL_PRIMITIVES_ARGUMENTS_H
#define SHOAL_PRIMITIVES_ARGUMENTS_H

/* An array as seen along one axis: the lengths before it multiplied, its own, and those after it multiplied.
 */
typedef struct {
    unsigned long outer, along, inner;
} shoal_axis_view;

/* The axis is cut into segments, each a table of depth rows with lanes times inner columns. A work-item goes
 * down a strip of those columns, for each of a few outer indices. */
typedef struct {
    shoal_axis_view view;
    unsigned long first, pitch; /* of the values, and from one outer index to the next */
    unsigned long lanes, depth, segments, strips, outers_an_item;
} shoal_sweep_plan;

enum { SHOAL_MOST_BROADCAST_AXES = 5 };

/* Where the weight of each value lies. The fastest axis comes first, and one that is broadcast has stride 0.
 */
typedef struct {
    unsigned long axes, lengths[SHOAL_MOST_BROADCAST_AXES], strides[SHOAL_MOST_BROADCAST_AXES];
    unsigned long along_stride;
} shoal_broadcast;

#endif

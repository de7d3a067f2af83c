/* The heaviest cluster in a sample of poses of equal weight. Local. */
#ifndef SHOAL_CLUSTERS_H
#define SHOAL_CLUSTERS_H

#include "kernels/localize/arguments.h"

enum { SHOAL_CLUSTER_SAMPLE = 512 };

/* Given all x, then all y, then all theta. The gate holds the cluster with its tails, and no other of weight.
 */
shoal_gate shoal_clusters_find_heaviest(const float *poses);

#endif

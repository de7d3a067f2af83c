/* Casts a data set's primary rays with Embree on all cores, as an oracle and as a peer.
 *
 *   embree-probe MESH DATASET DEPTHS single|packets
 *
 * DEPTHS gets every view's floats, one after another. The times are printed as JSON.
 */
#include "core/clock.h"
#include "core/tasks.h"
#include "io/dataset.h"
#include "io/mesh.h"

#include <stdlib.h>
#include <string.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
typedef struct RTCIntersectArguments query;
#define begin_query rtcInitIntersectArguments
#define COHERENT RTC_RAY_QUERY_FLAG_COHERENT
#define IN_ORDER(query, rays) rays, query
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext query;
#define begin_query rtcInitIntersectContext
#define COHERENT RTC_INTERSECT_CONTEXT_FLAG_COHERENT
#define IN_ORDER(query, rays) query, rays
#endif

enum { SIDE = 4, LANES = SIDE * SIDE };

typedef struct {
    RTCScene scene;
    shoal_eye eye;
    bool uses_packets;
    float *depths;
} shot;

static void cast_singly(const shot *s, query *q, struct RTCRay16 *rays)
{
    for (int i = 0; i < LANES; i++) {
        struct RTCRayHit one = {{rays->org_x[i], rays->org_y[i], rays->org_z[i], 0, rays->dir_x[i],
                                 rays->dir_y[i], rays->dir_z[i], 0, INFINITY, ~0U},
                                {.geomID = RTC_INVALID_GEOMETRY_ID}};
        rtcIntersect1(s->scene, IN_ORDER(q, &one));
        rays->tfar[i] = one.ray.tfar;
    }
}

/* The lens is a pinhole. A ray is one unit long along the camera's axis, so its distance is its depth. */
static shoal_status cast_band(void *context, size_t band, shoal_error *err)
{
    const shot *s = context;
    const shoal_eye eye = s->eye;
    const int top = SIDE * (int)band, width = eye.lens.width;
    const float *r = eye.rotation;
    _Alignas(64) int valid[LANES];
    query q;
    (void)err;
    memset(valid, -1, sizeof valid);
    begin_query(&q);
    q.flags = COHERENT;
    for (int left = 0; left < width; left += SIDE) {
        struct RTCRayHit16 packet;
        struct RTCRay16 *rays = &packet.ray;
        for (int i = 0; i < LANES; i++) {
            const int column = left + i % SIDE, row = top + i / SIDE;
            const float x = ((float)column + 0.5F - eye.lens.cx) / eye.lens.fx,
                        y = ((float)row + 0.5F - eye.lens.cy) / eye.lens.fy;
            rays->org_x[i] = eye.centre[0], rays->org_y[i] = eye.centre[1], rays->org_z[i] = eye.centre[2];
            rays->dir_x[i] = x * r[0] + y * r[3] + r[6], rays->dir_y[i] = x * r[1] + y * r[4] + r[7],
            rays->dir_z[i] = x * r[2] + y * r[5] + r[8];
            rays->tnear[i] = rays->time[i] = 0, rays->tfar[i] = INFINITY, rays->mask[i] = ~0U,
            rays->flags[i] = 0;
            packet.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        }
        if (s->uses_packets)
            rtcIntersect16(valid, s->scene, IN_ORDER(&q, &packet));
        else
            cast_singly(s, &q, rays);
        for (int i = 0; i < LANES; i++)
            if (left + i % SIDE < width && top + i / SIDE < eye.lens.height)
                s->depths[(top + i / SIDE) * width + left + i % SIDE] = rays->tfar[i];
    }
    return SHOAL_OK;
}

static RTCScene build(RTCDevice device, const shoal_mesh *mesh)
{
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *points = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                            3 * sizeof *points, mesh->points.count);
    for (size_t i = 0; i < 3 * mesh->points.count; i++)
        points[i] = (float)((const double *)mesh->points.items)[i];
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->triangles.items, 0,
                               sizeof(shoal_triangle), mesh->triangles.count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST); /* watertight, as shoal is */
    rtcCommitScene(scene);
    return scene;
}

static shoal_status cast_views(shot *s, const shoal_dataset *dataset, FILE *output, double *seconds,
                               shoal_error *err)
{
    shoal_status status = SHOAL_OK;
    for (size_t view = 0; !status && view < dataset->count; view++) {
        s->eye = shoal_camera_eye(&dataset->cameras[view], (shoal_vec3){0}, 1);
        const size_t height = (size_t)s->eye.lens.height,
                     bytes = (size_t)s->eye.lens.width * height * sizeof *s->depths;
        if (!(s->depths = malloc(bytes))) return SHOAL_NO_MEMORY(err, "a picture");
        memset(s->depths, 0xFF, bytes); /* so that no page is first touched while the clock runs */
        *seconds -= shoal_clock_seconds();
        status = shoal_tasks_run(cast_band, s, shoal_divide_up(height, SIDE), err);
        *seconds += shoal_clock_seconds();
        fwrite(s->depths, 1, bytes, output);
        free(s->depths);
    }
    return status;
}

int main(int argc, char **argv)
{
    shoal_error err;
    shoal_mesh mesh = {0};
    shoal_dataset dataset = {0};
    FILE *output = argc == 5 ? fopen(argv[3], "wbe") : NULL;
    shoal_status status =
        output ? SHOAL_OK
               : SHOAL_FAIL(&err, SHOAL_EINPUT, "usage: embree-probe MESH DATASET DEPTHS single|packets");
    if (!status) status = shoal_mesh_read(&(shoal_mesh_request){argv[1]}, &mesh, &err);
    if (!status) status = shoal_dataset_read(&(shoal_dataset_request){argv[2]}, &dataset, &err);
    if (!status) {
        RTCDevice device = rtcNewDevice(NULL);
        const double start = shoal_clock_seconds();
        shot s = {build(device, &mesh), .uses_packets = strcmp(argv[4], "packets") == 0};
        const double build_seconds = shoal_clock_seconds() - start;
        double seconds = 0;
        status = cast_views(&s, &dataset, output, &seconds, &err);
        printf("{\"version\": \"%s\", \"build_seconds\": %g, \"compute_seconds\": %g}\n", RTC_VERSION_STRING,
               build_seconds, seconds);
        rtcReleaseScene(s.scene);
        rtcReleaseDevice(device);
    }
    if (status) fprintf(stderr, "embree-probe: %s\n", err.message);
    if (output) fclose(output);
    shoal_dataset_free(&dataset);
    shoal_mesh_free(&mesh);
    return (int)status;
}

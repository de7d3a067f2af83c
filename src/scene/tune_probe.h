#include "io/photos.h"
#include "run/progress.h"
#include "scene/render.h"
#include "scene/tune.h"
#include <stdlib.h>
static int tune_cmp(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}
static void tune_probe(shoal_scene *scene, const shoal_dataset *d, FILE *out)
{
    shoal_error e;
    shoal_renderer *r;
    const char *probes = tune_env("PROBES"), *pic = tune_env("PIC");
    if (!probes && !pic) return;
    shoal_renderer_open(scene, &r, &e);
    size_t w = (size_t)d->cameras[0].lens.width, h = (size_t)d->cameras[0].lens.height, n = 0, good = 0;
    float *depth = malloc(4 * w * h), *errs = malloc(4000000), x, y, z;
    uint8_t *col = malloc(4 * w * h);
    FILE *f = probes ? fopen(probes, "r") : NULL;
    int v, last = -1;
    while (f && fscanf(f, "%d %f %f %f", &v, &x, &y, &z) == 4) {
        if (v % 6 != 2 && d->count > 2) continue;
        if (v != last)
            shoal_render(r, &(shoal_rendering){.camera = &d->cameras[v], .wants_depth = true, .depth = depth},
                         &e);
        last = v;
        {
            static int once;
            if (!once++) (void)0;
        }
        float err = fabsf(depth[(size_t)y * w + (size_t)x] / z - 1);
        errs[n++] = err == err ? err : 9;
        good += err < 0.01F;
    }
    if (n) {
        qsort(errs, n, 4, tune_cmp);
        fprintf(out, "{\"d1\":%.4f,\"dmed\":%.5f}\n", (double)good / (double)n, errs[n / 2]);
    }
    if (f) fclose(f);
    {
        size_t vv = d->count > 8 ? 8 : 0;
        uint8_t *ph = malloc(4 * w * h);
        double cov = 0, dark = 0, bright = 0, all = (double)(w * h);
        shoal_photos_read(d, &(shoal_photo){vv, 1, SHOAL_SAMPLE_UINT8, ph}, 1, &e);
        shoal_render(r, &(shoal_rendering){.camera = &d->cameras[vv], .wants_depth = true, .depth = depth},
                     &e);
        for (size_t i = 0; i < w * h; i++)
            if (depth[i] == depth[i]) {
                cov++;
                dark += ph[4 * i] < 12;
                bright += ph[4 * i + 2] > 235 && i < w * h / 2;
            }
        fprintf(out, "{\"cov\":%.4f,\"dark\":%.4f,\"bright\":%.4f}\n", cov / all, dark / all, bright / all);
        free(ph);
    }
    if (pic) {
        shoal_render(r,
                     &(shoal_rendering){.camera = &d->cameras[d->count > 8 ? 8 : 0],
                                        .wants_depth = true,
                                        .depth = depth,
                                        .colour = col},
                     &e);
        uint8_t *o = calloc(6 * w * h, 1);
        size_t m = 0;
        for (size_t i = 0; i < w * h; i++)
            if (depth[i] == depth[i]) errs[m++] = depth[i];
        qsort(errs, m, 4, tune_cmp);
        for (size_t i = 0; i < w * h; i++)
            for (size_t c = 0; c < 3; c++) {
                o[3 * (i + i / w * w) + c] = col[4 * i + c];
                float t = (depth[i] - errs[m / 50]) / (errs[m - m / 50 - 1] - errs[m / 50]);
                o[3 * (i + i / w * w + w) + c] =
                    t == t ? (uint8_t)(128 + 120 * cosf(7 * t + 2.1F * (float)c)) : 0;
            }
        shoal_picture_write(pic, &(shoal_picture){2 * (int)w, (int)h, 3, SHOAL_SAMPLE_UINT8, o}, &e);
    }
    free(depth);
    free(errs);
    free(col);
    shoal_renderer_close(&r);
}

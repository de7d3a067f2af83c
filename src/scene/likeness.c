#include "scene/likeness.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW = 7, AREA = WINDOW * WINDOW };

/* Sums over some pixels of the two pictures, a and b. They are integers, so a window can slide exactly. */
typedef struct {
    int32_t a[3], b[3], squares[3], product[3], counted;
} moments;

static double to_decibels(double squared_error, double count)
{
    return count > 0 ? -10 * log10(fmax(1e-10, squared_error / (count * UINT8_MAX * UINT8_MAX))) : NAN;
}

static double grey(const uint8_t *pixel)
{
    return 0.2125 * pixel[0] + 0.7154 * pixel[1] + 0.0721 * pixel[2];
}

static void measure_noise(const uint8_t *a, const uint8_t *b, size_t pixels, shoal_score *score)
{
    double error = 0, count = 0, object_error = 0, object_count = 0;
    for (size_t i = 0; i < pixels; i++, a += 4, b += 4) {
        if (!b[3]) continue;
        for (int c = 0; c < 3; c++) error += (a[c] - b[c]) * (a[c] - b[c]);
        count += 3;
        if (grey(b) <= 0.19 * UINT8_MAX) continue;
        object_error += (grey(a) - grey(b)) * (grey(a) - grey(b));
        object_count++;
    }
    score->psnr = to_decibels(error, count);
    score->object_psnr = to_decibels(object_error, object_count);
}

static void add_row(moments *columns, const uint8_t *a, const uint8_t *b, size_t width, int sign)
{
    for (moments *sum = columns; sum < columns + width; sum++, a += 4, b += 4) {
        for (int c = 0; c < 3; c++) {
            sum->a[c] += sign * a[c];
            sum->b[c] += sign * b[c];
            sum->squares[c] += sign * (a[c] * a[c] + b[c] * b[c]);
            sum->product[c] += sign * a[c] * b[c];
        }
        sum->counted += b[3] ? sign : 0;
    }
}

static void add_column(moments *sum, const moments *column, int sign)
{
    for (int c = 0; c < 3; c++) {
        sum->a[c] += sign * column->a[c];
        sum->b[c] += sign * column->b[c];
        sum->squares[c] += sign * column->squares[c];
        sum->product[c] += sign * column->product[c];
    }
    sum->counted += sign * column->counted;
}

static double similarity(const moments *window)
{
    const double c1 = 1e-4 * UINT8_MAX * UINT8_MAX, c2 = 9 * c1;
    double sum = 0;
    for (int c = 0; c < 3; c++) {
        const double a = window->a[c] * (1.0 / AREA), b = window->b[c] * (1.0 / AREA);
        const double variances = (window->squares[c] - AREA * (a * a + b * b)) * (1.0 / (AREA - 1));
        const double covariance = (window->product[c] - AREA * a * b) * (1.0 / (AREA - 1));
        sum += (2 * a * b + c1) * (2 * covariance + c2) / ((a * a + b * b + c1) * (variances + c2));
    }
    return sum / 3;
}

static double mean_similarity(const uint8_t *a, const uint8_t *b, size_t width, size_t height,
                              moments *columns)
{
    double sum = 0, count = 0;
    for (size_t y = 0; y < height; y++) {
        add_row(columns, a + 4 * width * y, b + 4 * width * y, width, 1);
        if (y >= WINDOW)
            add_row(columns, a + 4 * width * (y - WINDOW), b + 4 * width * (y - WINDOW), width, -1);
        moments window = {0};
        for (size_t x = 0; x < width; x++) {
            add_column(&window, &columns[x], 1);
            if (x >= WINDOW) add_column(&window, &columns[x - WINDOW], -1);
            if (window.counted < AREA) continue;
            sum += similarity(&window);
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

shoal_status shoal_likeness_measure(const uint8_t *rendering, const uint8_t *photograph, int width,
                                    int height, shoal_score *score, shoal_error *err)
{
    moments *columns = calloc((size_t)width, sizeof *columns);
    if (!columns) return SHOAL_NO_MEMORY(err, "comparing pictures");
    measure_noise(rendering, photograph, (size_t)width * (size_t)height, score);
    score->ssim = mean_similarity(rendering, photograph, (size_t)width, (size_t)height, columns);
    free(columns);
    return SHOAL_OK;
}

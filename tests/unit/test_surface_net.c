#include "scene/surface_pieces.h"
#include "unit.h"

#include <stdbool.h>
#include <string.h>

enum { SIDE = 16, MOST_POINTS = 1024 };

typedef struct {
    shoal_net net;
    double centres[MOST_POINTS][3];
} ball;

static bool is_in_ball(int x, int y, int z)
{
    return (x - 8) * (x - 8) + (y - 8) * (y - 8) + (z - 8) * (z - 8) < 30;
}

static void add_leaf(ball *shape, int x, int y, int z, int shift)
{
    shoal_surface_point point = {{(uint16_t)x, (uint16_t)y, (uint16_t)z}, (uint8_t)shift};
    for (int k = 0; k < 8; k++)
        point.solid |=
            (uint8_t)(is_in_ball(x + ((k & 1) << shift), y + ((k >> 1 & 1) << shift), z + ((k >> 2) << shift))
                      << k);
    if (point.solid == 0 || point.solid == UINT8_MAX) return;
    for (int axis = 0; axis < 3; axis++)
        shape->centres[shape->net.count][axis] = point.at[axis] + 0.5 * (1 << shift);
    shoal_net_add(&shape->net, &point);
}

/* Every edge must be walked once each way, and the signed volume must be the ball's. */
static void check_ball(int first_coarse_x)
{
    static uint8_t walks[MOST_POINTS][MOST_POINTS];
    ball shape;
    shoal_error err;
    assert_int_equal(shoal_net_open(MOST_POINTS, &shape.net, &err), SHOAL_OK);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE, shift = x >= first_coarse_x;
        if (!((x | y | z) & shift)) add_leaf(&shape, x, y, z, shift);
    }
    memset(walks, 0, sizeof walks);
    double volume = 0;
    size_t total = 0;
    for (uint32_t point = 0; point < shape.net.count; point++) {
        uint32_t triangles[SHOAL_NET_MOST_TRIANGLES][3];
        const size_t count = shoal_net_triangles(&shape.net, point, triangles);
        for (size_t t = 0; t < count; t++, total++) {
            const double *a = shape.centres[triangles[t][0]], *b = shape.centres[triangles[t][1]],
                         *c = shape.centres[triangles[t][2]];
            for (int i = 0; i < 3; i++) {
                walks[triangles[t][i]][triangles[t][(i + 1) % 3]]++;
                volume += a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]) / 6;
            }
        }
    }
    for (int from = 0; from < MOST_POINTS; from++)
        for (int to = 0; to < MOST_POINTS; to++)
            assert_true(walks[from][to] == walks[to][from] && walks[from][to] <= 1);
    assert_int_equal(total, 2 * shape.net.count - 4);
    assert_near(volume, 4 * M_PI / 3 * pow(30, 1.5), 70);
    shoal_net_free(&shape.net);
}

TEST(a_ball_is_closed_and_faces_outwards)
{
    check_ball(SIDE);
}

TEST(leaves_of_two_sizes_join_without_a_crack)
{
    check_ball(SIDE / 2);
}

/* Adds a level square of points, each seen by so many views. */
static void add_sheet(shoal_net *net, uint8_t *views, int side, int height, uint8_t seen_by)
{
    for (int i = 0; i < side * side; i++) {
        views[net->count] = seen_by;
        shoal_net_add(
            net, &(shoal_surface_point){
                     {(uint16_t)(1 + i % side), (uint16_t)(1 + i / side), (uint16_t)height}, .solid = 0x0F});
    }
}

static void check_pieces(uint8_t usual_views, bool keeps_the_ill_seen)
{
    enum {
        TINY = 2 * 2,
        ILL_SEEN = 30 * 30,
        LARGE = 100 * 100,
        SMALL = 5 * 5,
        ALL = TINY + ILL_SEEN + LARGE + SMALL
    };
    static uint8_t views[ALL];
    static uint32_t numbers[ALL];
    shoal_net net;
    shoal_error err;
    assert_int_equal(shoal_net_open(ALL, &net, &err), SHOAL_OK);
    add_sheet(&net, views, 2, 1, usual_views);
    add_sheet(&net, views, 30, 3, 2);
    add_sheet(&net, views, 100, 5, usual_views);
    add_sheet(&net, views, 5, 7, usual_views);
    assert_int_equal(shoal_pieces_number(&net, views, numbers, &err), SHOAL_OK);
    const uint32_t dropped = TINY + (keeps_the_ill_seen ? 0 : ILL_SEEN);
    for (uint32_t point = 0; point < ALL; point++)
        assert_int_equal(numbers[point], point < dropped ? SHOAL_IN_FRAGMENT : point - dropped);
    shoal_net_free(&net);
}

TEST(tiny_and_ill_seen_pieces_are_fragments)
{
    check_pieces(9, false);
}

TEST(two_views_suffice_where_there_are_no_more)
{
    check_pieces(2, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_ball_is_closed_and_faces_outwards),
                                       cmocka_unit_test(leaves_of_two_sizes_join_without_a_crack),
                                       cmocka_unit_test(tiny_and_ill_seen_pieces_are_fragments),
                                       cmocka_unit_test(two_views_suffice_where_there_are_no_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

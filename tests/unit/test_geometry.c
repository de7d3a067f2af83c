#include "core/numbers.h"
#include "geometry/orbit.h"
#include "unit.h"

static const shoal_lens pinhole = {640, 480, 800, 800, 320, 240};
static const shoal_vec3 up = {{0, 0, 1}}, far_away = {{5e5, 4e6, 300}};

enum { CAMERAS = 12 };

/* Cameras 5 from the axis and 2 above their target, over some part of a circle. */
static void make_ring(shoal_vec3 target, double arc, shoal_camera cameras[CAMERAS])
{
    for (int i = 0; i < CAMERAS; i++) {
        const shoal_vec3 offset = {{5 * cos(arc * i / CAMERAS), 5 * sin(arc * i / CAMERAS), 2}};
        cameras[i] = shoal_camera_look_at(pinhole, shoal_vec3_step(target, 1, offset), target, up);
    }
}

static shoal_box cube_round(shoal_vec3 centre)
{
    const shoal_vec3 ones = {{1, 1, 1}};
    return (shoal_box){shoal_vec3_minus(centre, ones), shoal_vec3_step(centre, 1, ones)};
}

TEST(a_box_is_two_corners_in_either_order)
{
    shoal_box box;
    shoal_error err;
    assert_int_equal(shoal_box_parse("1, -2,3e0 ,-1,2,4", &box, &err), SHOAL_OK);
    assert_memory_equal(&box, (&(shoal_box){{{-1, -2, 3}}, {{1, 2, 4}}}), sizeof box);
    const char *refused[] = {
        "", "0,0,0,1,1", "0,0,0,1,1,1,1", "0,0,0,1,1,0", "0,0,0,1,1,nan", "0,0,0,1,1,1m"};
    for (size_t i = 0; i < SHOAL_LEN(refused); i++)
        assert_int_equal(shoal_box_parse(refused[i], &box, &err), SHOAL_EINPUT);
}

TEST(strays_do_not_stretch_the_box)
{
    shoal_camera cameras[CAMERAS];
    shoal_vec3 points[1050];
    shoal_box box;
    shoal_error err;
    const char *source;
    make_ring(far_away, 2 * M_PI, cameras);
    for (int i = 0; i < 1050; i++)
        points[i] =
            shoal_vec3_step(far_away, i < 1000 ? 1 : 300, (shoal_vec3){{sin(i), sin(2.3 * i), sin(3.7 * i)}});
    assert_int_equal(shoal_box_find(cameras, CAMERAS, points, SHOAL_LEN(points), &box, &source, &err),
                     SHOAL_OK);
    assert_string_equal(source, "sparse points");
    for (int axis = 0; axis < 3; axis++) {
        assert_near(box.low.at[axis], far_away.at[axis] - 1.1, 0.1);
        assert_near(box.high.at[axis], far_away.at[axis] + 1.1, 0.1);
    }
}

TEST(without_points_the_box_is_what_the_cameras_frame)
{
    shoal_camera cameras[CAMERAS];
    shoal_box box;
    shoal_error err;
    const char *source;
    make_ring(far_away, 2, cameras);
    assert_int_equal(shoal_box_find(cameras, CAMERAS, NULL, 0, &box, &source, &err), SHOAL_OK);
    assert_string_equal(source, "cameras");
    for (int axis = 0; axis < 3; axis++) {
        assert_near(box.low.at[axis], far_away.at[axis] - 0.4 * hypot(5, 2), 1e-5);
        assert_near(box.high.at[axis], far_away.at[axis] + 0.4 * hypot(5, 2), 1e-5);
    }
    assert_int_equal(shoal_box_find(cameras, 1, NULL, 0, &box, &source, &err), SHOAL_EINPUT);
}

TEST(a_box_is_seen_from_within_and_from_afar_but_not_from_behind)
{
    const shoal_camera camera = shoal_camera_look_at(pinhole, (shoal_vec3){0}, (shoal_vec3){{1, 0, 0}}, up);
    const struct {
        shoal_box box;
        bool is_seen;
    } cases[] = {{cube_round((shoal_vec3){{0, 0, 0}}), true},
                 {cube_round((shoal_vec3){{1e4, 33, 77}}), true},
                 {{{{5, -1e4, -1e3}}, {{6, 9e3, 7e2}}}, true},
                 {cube_round((shoal_vec3){{-3, 0, 0}}), false},
                 {cube_round((shoal_vec3){{3, 4, 0}}), false}};
    for (size_t i = 0; i < SHOAL_LEN(cases); i++)
        assert_int_equal(shoal_box_is_seen(&cases[i].box, &camera), cases[i].is_seen);
}

TEST(points_past_the_turn_of_a_distortion_do_not_come_back_into_view)
{
    shoal_lens lens = pinhole;
    float pixel[2] = {0};
    lens.radial[0] = -0.15F;
    shoal_lens_prepare(&lens);
    assert_true(shoal_lens_project(&lens, (float[]){0.4F, 0, 1}, pixel));
    assert_near(pixel[0], 320 + 800 * 0.4 * (1 - 0.15 * 0.16), 1e-3);
    assert_false(shoal_lens_project(&lens, (float[]){2.5F, 0, 1}, pixel)); /* the formula gives 445 */
}

TEST(a_fisheye_sees_behind_itself_and_nothing_in_its_corners)
{
    shoal_lens lens = {1000, 1000, 200, 200, 500, 500, .is_fisheye = true};
    float ray[3], pixel[2] = {0};
    shoal_lens_prepare(&lens);
    assert_true(shoal_lens_ray(&lens, 900, 500, ray));
    assert_near(ray[2], cos(2), 1e-6);
    assert_true(shoal_lens_project(&lens, ray, pixel));
    assert_near(pixel[0], 900.0, 1e-3);
    assert_false(shoal_lens_ray(&lens, 0, 0, ray));
}

static void check_orbit(double arc, double expected_step)
{
    shoal_camera cameras[CAMERAS], orbit[8];
    shoal_error err;
    const shoal_box box = cube_round(far_away);
    make_ring(far_away, arc, cameras);
    assert_int_equal(shoal_orbit_make(&box, cameras, CAMERAS, orbit, SHOAL_LEN(orbit), &err), SHOAL_OK);
    for (size_t i = 0; i < SHOAL_LEN(orbit); i++) {
        const shoal_vec3 offset = shoal_vec3_minus(orbit[i].centre, far_away);
        assert_near(shoal_vec3_length(offset), hypot(5, 2), 1e-6);
        assert_near(offset.at[2], 2, 1e-2);
        assert_near(shoal_vec3_dot(orbit[i].axes[2], offset), -hypot(5, 2), 1e-6);
        assert_true(orbit[i].axes[1].at[2] < -0.9);
        if (i > 0)
            assert_near(shoal_vec3_length(shoal_vec3_minus(orbit[i].centre, orbit[i - 1].centre)),
                        10 * sin(expected_step / 2), 1e-2);
    }
}

TEST(an_orbit_goes_as_far_round_as_the_cameras_did)
{
    check_orbit(2 * M_PI, 2 * M_PI / 8);
    check_orbit(3, 3.0 * (CAMERAS - 1) / CAMERAS / 8);
    check_orbit(1, 1.0 * (CAMERAS - 1) / CAMERAS / 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_two_corners_in_either_order),
        cmocka_unit_test(strays_do_not_stretch_the_box),
        cmocka_unit_test(without_points_the_box_is_what_the_cameras_frame),
        cmocka_unit_test(a_box_is_seen_from_within_and_from_afar_but_not_from_behind),
        cmocka_unit_test(points_past_the_turn_of_a_distortion_do_not_come_back_into_view),
        cmocka_unit_test(a_fisheye_sees_behind_itself_and_nothing_in_its_corners),
        cmocka_unit_test(an_orbit_goes_as_far_round_as_the_cameras_did)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

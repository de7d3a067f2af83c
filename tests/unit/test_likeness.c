#include "scene/likeness.h"
#include "unit.h"

enum { WIDTH = 23, HEIGHT = 17 };

typedef struct {
    uint8_t rendering[HEIGHT][WIDTH][4], photograph[HEIGHT][WIDTH][4];
} pair;

static pair make_pair(void)
{
    pair made;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            for (int c = 0; c < 4; c++) {
                made.photograph[y][x][c] = (uint8_t)(c == 3 ? 255 : (x * x + 7 * y + 20 * c) % 200);
                made.rendering[y][x][c] = (uint8_t)(made.photograph[y][x][c] + (x * y + c) % 41);
            }
        }
    }
    return made;
}

static shoal_score measure(const pair *pictures)
{
    shoal_score score;
    shoal_error err;
    assert_int_equal(shoal_likeness_measure((const uint8_t *)pictures->rendering,
                                            (const uint8_t *)pictures->photograph, WIDTH, HEIGHT, &score,
                                            &err),
                     SHOAL_OK);
    return score;
}

TEST(figures_match_scikit_image)
{
    const pair pictures = make_pair();
    const shoal_score score = measure(&pictures);
    assert_near(score.psnr, 21.5479482717, 1e-9);
    assert_near(score.ssim, 0.9449821322, 1e-9);
    assert_near(score.object_psnr, 21.5256965723, 1e-9);
}

TEST(masked_pixels_count_as_if_cropped_away)
{
    pair pictures = make_pair();
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < 5; x++) pictures.photograph[y][x][3] = 0;
    const shoal_score score = measure(&pictures);
    assert_near(score.psnr, 21.0782333212, 1e-9);
    assert_near(score.ssim, 0.9622533524, 1e-9);
}

TEST(nothing_to_compare_is_no_number)
{
    const shoal_score score = measure(&(pair){0});
    assert_true(isnan(score.psnr) && isnan(score.ssim) && isnan(score.object_psnr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(figures_match_scikit_image),
                                       cmocka_unit_test(masked_pixels_count_as_if_cropped_away),
                                       cmocka_unit_test(nothing_to_compare_is_no_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

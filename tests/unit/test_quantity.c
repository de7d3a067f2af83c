#include "core/quantity.h"
#include "unit.h"

TEST(counts_are_whole_and_exact)
{
    uint64_t count;
    assert_true(shoal_parse_count("2.5e3", &count) && count == 2500);
    assert_true(shoal_parse_count("9007199254740993", &count) && count == 9007199254740993);
    const char *refused[] = {"", "-1", "1.5", "1e20", "18446744073709551616", "12x", "nan", " 1"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(shoal_parse_count(refused[i], &count));
}

TEST(durations_add_their_parts)
{
    double seconds;
    assert_true(shoal_parse_duration("1h30m", &seconds) && seconds == 5400);
    assert_true(shoal_parse_duration("0.5s", &seconds) && seconds == 0.5);
    assert_true(shoal_parse_duration("90", &seconds) && seconds == 90);
    assert_false(shoal_parse_duration("1h30", &seconds));
    assert_false(shoal_parse_duration("-1s", &seconds));
    assert_false(shoal_parse_duration("5ms", &seconds));
}

TEST(sizes_are_binary)
{
    uint64_t bytes;
    assert_true(shoal_parse_size("1.5G", &bytes) && bytes == 3ULL << 29);
    assert_true(shoal_parse_size("512MiB", &bytes) && bytes == 1ULL << 29);
    assert_false(shoal_parse_size("0", &bytes));
    assert_false(shoal_parse_size("8Gx", &bytes));
}

TEST(labels_round_to_their_unit)
{
    assert_string_equal(shoal_label_duration(59.7).text, "1m00s");
    assert_string_equal(shoal_label_duration(5400).text, "1h30m");
    assert_string_equal(shoal_label_size(1.5 * 1024 * 1024).text, "1.5 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_whole_and_exact), cmocka_unit_test(durations_add_their_parts),
        cmocka_unit_test(sizes_are_binary), cmocka_unit_test(labels_round_to_their_unit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* cmocka, after the headers that it needs first. */
#ifndef SHOAL_UNIT_H
#define SHOAL_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **unused_state)

#define assert_near(found, expected, tolerance)                                                              \
    do {                                                                                                     \
        if (!(fabs((found) - (expected)) <= (tolerance)))                                                    \
            fail_msg("%s is %.17g, not %.17g", #found, (double)(found), (double)(expected));                 \
    } while (0)

#endif

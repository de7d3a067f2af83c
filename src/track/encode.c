#include "track/encode.h"

#include <math.h>

/* For each kind: the words that its operands fill, and the power of length in each operand. Whatever is
 * added to zeta stays in metres. */
static const struct {
    size_t words;
    int length_power[SHOAL_MOST_OPERANDS];
} layouts[SHOAL_STEP_KINDS] = {
    [SHOAL_STEP_DRIFT] = {1, {0}},
    [SHOAL_STEP_EXACT_DRIFT] = {1, {1}},
    [SHOAL_STEP_BEND] = {1, {0, -1}},
    [SHOAL_STEP_LENS] = {1, {-1, -1}},
    [SHOAL_STEP_SEXTUPOLE] = {1, {-2, -2}},
    [SHOAL_STEP_CURVED_GRADIENT] = {1, {-2}},
    [SHOAL_STEP_MULTIPOLE] = {0, {0}},
    [SHOAL_STEP_SHIFT] = {1, {1, 1}},
    [SHOAL_STEP_ROLL] = {1, {0}},
    [SHOAL_STEP_YAW] = {1, {0}},
    [SHOAL_STEP_DELAY] = {1, {0}},
    [SHOAL_STEP_CENTRED_BOX] = {1, {1, 1}},
    [SHOAL_STEP_BOX] = {2, {1, 1, 1, 1}},
    [SHOAL_STEP_ELLIPSE] = {2, {2, 2, 4}},
    [SHOAL_STEP_CORNERS] = {3, {1, 1, 1, 1, 2, 2}},
    [SHOAL_STEP_POLYGON] = {1, {2}},
    [SHOAL_STEP_SETTLE] = {1, {0}},
    [SHOAL_STEP_CAVITY] = {2, {0}},
    [SHOAL_STEP_ZETA_BOX] = {3, {0}},
    [SHOAL_STEP_VERDICT] = {2, {0, 0, 0, 1}},
};

static void add_word(shoal_code *code, shoal_pair values, int first_power, int second_power, double unit)
{
    const shoal_pair word = {ldexp(values.first, -first_power * ilogb(unit)),
                             ldexp(values.second, -second_power * ilogb(unit))};
    SHOAL_VECTOR_PUSH(&code->words, &word);
}

static void add_words(shoal_code *code, const shoal_step *step, const shoal_pair *tables, double unit)
{
    const double *operands = step->operands;
    const int *powers = layouts[step->kind].length_power;
    /* A bend has no drift in y, and its third operand goes in that place. */
    if (step->kind == SHOAL_STEP_BEND)
        add_word(code, (shoal_pair){step->drift_x, operands[2]}, 1, powers[2], unit);
    else
        add_word(code, (shoal_pair){step->drift_x, step->drift_y}, 1, 1, unit);
    for (size_t i = 0; i < 2 * layouts[step->kind].words; i += 2)
        add_word(code, (shoal_pair){operands[i], operands[i + 1]}, powers[i], powers[i + 1], unit);

    for (uint64_t i = 0; i < step->table.count; i++) {
        const shoal_pair entry = tables[step->table.first + i];
        const int order = (int)(step->table.count - 1 - i);
        if (step->kind == SHOAL_STEP_MULTIPOLE)
            add_word(code, entry, -order, -order, unit);
        else
            add_word(code, entry, i % 2 == 0, 1, unit); /* a polygon's dx/dy is no length */
    }
}

void shoal_encode(const shoal_step *steps, size_t count, const shoal_pair *tables, double unit,
                  shoal_code *code)
{
    shoal_step_run run = {0};
    for (const shoal_step *step = steps; step < steps + count; step++) {
        const uint32_t further_words = (uint32_t)(layouts[step->kind].words + step->table.count - 1);
        const uint32_t shape = (uint32_t)step->kind | further_words << 8;
        if (run.count > 0 && run.shape != shape) {
            SHOAL_VECTOR_PUSH(&code->runs, &run);
            run.count = 0;
        }
        run = (shoal_step_run){shape, run.count + 1};
        code->kinds |= 1U << step->kind;
        add_words(code, step, tables, unit);
    }
    const shoal_step_run last_runs[] = {run, {.shape = SHOAL_STEP_KINDS}};
    const shoal_pair spare_block[SHOAL_BLOCK_WORDS] = {{0}};
    shoal_vector_append(&code->runs, last_runs, SHOAL_LEN(last_runs), sizeof *last_runs);
    shoal_vector_append(&code->words, spare_block, SHOAL_LEN(spare_block), sizeof *spare_block);
    code->step_count = count;
}

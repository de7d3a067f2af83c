#include "track/encode.h"

#include <math.h>

/* For each kind: the words that its operands fill, and the power of length in each operand. Whatever is
 * added to zeta stays in metres, and so does a bunch. A table is either so many polynomials, or entries that
 * repeat the given powers. */
static const struct {
    size_t words;
    int length_power[SHOAL_MOST_OPERANDS];
    size_t polynomials, entry_words;
    int table_power[SHOAL_MOST_OPERANDS]; /* for a polynomial, that of its constant term */
} layouts[SHOAL_STEP_KINDS] = {
    [SHOAL_STEP_DRIFT] = {1, {0}},
    [SHOAL_STEP_EXACT_DRIFT] = {1, {1}},
    [SHOAL_STEP_SECTOR] = {4, {1, -1, 0, -1, -2, -2, -1, -2}, .entry_words = 3, {0, 0, 1, 1}},
    [SHOAL_STEP_GRADIENT] = {3, {1, -1, -1, -2, -2}},
    [SHOAL_STEP_ARC] = {4, {1, -1, 0, 0, 1, 1}},
    [SHOAL_STEP_SOLENOID] = {1, {1, -1}},
    [SHOAL_STEP_BEND] = {1, {0, -1}},
    [SHOAL_STEP_LENS] = {1, {-1, -1}},
    [SHOAL_STEP_BENDS] = {1, {0, -1}, .table_power = {1, 1}},
    [SHOAL_STEP_QUADRUPOLES] = {1, {-1, -1}, .table_power = {1, 1}},
    [SHOAL_STEP_SEXTUPOLE] = {1, {-2, -2}},
    [SHOAL_STEP_CURVED_GRADIENT] = {1, {-2}},
    [SHOAL_STEP_MULTIPOLE] = {0, {0}, .polynomials = 1},
    [SHOAL_STEP_DIPOLE_FRINGE] = {2, {-1, 0, 1, -1}},
    [SHOAL_STEP_MULTIPOLE_FRINGE] = {1, {0}, .polynomials = 4, .table_power = {-1}},
    [SHOAL_STEP_BEAM_LENS] = {1, {0}},
    [SHOAL_STEP_SHIFT] = {1, {1, 1}},
    [SHOAL_STEP_ROLL] = {1, {0}},
    [SHOAL_STEP_YAW] = {1, {0}},
    [SHOAL_STEP_DELAY] = {1, {0}},
    [SHOAL_STEP_CENTRED_BOX] = {1, {1, 1}},
    [SHOAL_STEP_BOX] = {2, {1, 1, 1, 1}},
    [SHOAL_STEP_ELLIPSE] = {2, {2, 2, 4}},
    [SHOAL_STEP_CORNERS] = {3, {1, 1, 1, 1, 2, 2}},
    [SHOAL_STEP_POLYGON] = {1, {2}, .entry_words = 2, {1, 1, 0, 1}},
    [SHOAL_STEP_SETTLE] = {1, {0}},
    [SHOAL_STEP_CAVITY] = {2, {0}},
    [SHOAL_STEP_RF_MULTIPOLE] = {2, {0, 0, 0, -1}, .polynomials = 2},
    [SHOAL_STEP_SPACE_CHARGE] = {1, {0}},
    [SHOAL_STEP_CROSSING] = {1, {0}},
    [SHOAL_STEP_ZETA_BOX] = {3, {0}},
    [SHOAL_STEP_MONITOR] = {1, {0}},
    [SHOAL_STEP_VERDICT] = {2, {0, 0, 0, 1}},
};

static void add_word(shoal_code *code, shoal_pair values, int first_power, int second_power, double unit)
{
    const shoal_pair word = {ldexp(values.first, -first_power * ilogb(unit)),
                             ldexp(values.second, -second_power * ilogb(unit))};
    SHOAL_VECTOR_PUSH(&code->words, &word);
}

static void add_table(shoal_code *code, const shoal_step *step, const shoal_pair *tables, double unit)
{
    const size_t polynomials = layouts[step->kind].polynomials;
    const int *powers = layouts[step->kind].table_power;
    for (uint64_t i = 0; i < step->table.count; i++) {
        if (polynomials) {
            const int order = (int)((step->table.count - 1 - i) % (step->table.count / polynomials));
            add_word(code, tables[step->table.first + i], powers[0] - order, powers[0] - order, unit);
        } else {
            const int *own = powers + 2 * (i % shoal_max(1, layouts[step->kind].entry_words));
            add_word(code, tables[step->table.first + i], own[0], own[1], unit);
        }
    }
}

static void add_words(shoal_code *code, const shoal_step *step, const shoal_pair *tables, double unit)
{
    const double *operands = step->operands;
    const int *powers = layouts[step->kind].length_power;
    /* A bend has no drift in y, and its third operand goes in that place. */
    if (step->kind == SHOAL_STEP_BEND || step->kind == SHOAL_STEP_BENDS)
        add_word(code, (shoal_pair){step->drift_x, operands[2]}, 1, powers[2], unit);
    else
        add_word(code, (shoal_pair){step->drift_x, step->drift_y}, 1, 1, unit);
    for (size_t i = 0; i < 2 * layouts[step->kind].words; i += 2)
        add_word(code, (shoal_pair){operands[i], operands[i + 1]}, powers[i], powers[i + 1], unit);
    add_table(code, step, tables, unit);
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
        code->kinds |= UINT64_C(1) << step->kind;
        add_words(code, step, tables, unit);
    }
    const shoal_step_run last_runs[] = {run, {.shape = SHOAL_STEP_KINDS}};
    const shoal_pair spare_block[SHOAL_BLOCK_WORDS] = {{0}};
    shoal_vector_append(&code->runs, last_runs, SHOAL_LEN(last_runs), sizeof *last_runs);
    shoal_vector_append(&code->words, spare_block, SHOAL_LEN(spare_block), sizeof *spare_block);
    code->step_count = count;
}

#include "track/lattice.h"

#include "io/xsuite_line.h"
#include "track/lower.h"
#include "track/passes.h"

#include <math.h>
#include <stdlib.h>

/* The kernel raises an alarm at two units. A larger unit could overflow coefficients of high order. */
static double choose_unit(double global_limit)
{
    const double largest_unit = 8;
    return ldexp(1, ilogb(fmin(global_limit / 2, largest_unit)));
}

static void finish_code(shoal_step *steps, size_t count, const shoal_pair *tables, double unit,
                        shoal_code *code)
{
    count = shoal_pass_merge(steps, count);
    count = shoal_pass_fuse_drifts(steps, count);
    shoal_encode(steps, count, tables, unit, code);
}

static bool is_whole(const shoal_code *code)
{
    return !code->runs.out_of_memory && !code->words.out_of_memory;
}

static shoal_status compile(const shoal_line *line, shoal_lattice *lattice, shoal_error *err)
{
    shoal_steps steps = {0};
    shoal_vector copy = {0};
    *lattice = (shoal_lattice){.reference = line->reference,
                               .unit = choose_unit(line->global_limit),
                               .has_global_limit = isfinite(line->global_limit),
                               .element_count = line->elements.count,
                               .fingerprint = line->fingerprint};
    shoal_status status = shoal_lower_line(line, &steps, err);
    if (status) goto done;

    size_t count = shoal_pass_drop_idle(steps.list.items, steps.list.count);
    count = shoal_pass_measure(steps.list.items, count);
    shoal_vector_append(&copy, steps.list.items, count, sizeof(shoal_step));
    finish_code(copy.items, copy.count, steps.tables.items, lattice->unit, &lattice->replay);
    count = shoal_pass_drop_verdicts(steps.list.items, count);
    finish_code(steps.list.items, count, steps.tables.items, lattice->unit, &lattice->fast);
    if (copy.out_of_memory || !is_whole(&lattice->fast) || !is_whole(&lattice->replay))
        status = SHOAL_NO_MEMORY(err, "the lattice");
done:
    shoal_vector_free(&copy);
    shoal_vector_free(&steps.list);
    shoal_vector_free(&steps.tables);
    return status;
}

static shoal_status complete_reference(shoal_reference *reference, shoal_reference given, shoal_error *err)
{
    if (given.p0c != 0) reference->p0c = given.p0c;
    if (given.mass0 != 0) reference->mass0 = given.mass0;
    if (given.q0 != 0) reference->q0 = given.q0;
    if (reference->p0c > 0) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT,
                      "the line has no reference particle; save it with a particle_ref, or give --p0c (and "
                      "--mass0 and --q0 unless they are protons)");
}

static shoal_status read_and_compile(const shoal_lattice_source *source, shoal_lattice *lattice,
                                     shoal_error *err)
{
    shoal_line line;
    shoal_status status = shoal_xsuite_read_line(source->path, source->line_name, &line, err);
    if (!status) status = complete_reference(&line.reference, source->reference, err);
    if (!status) status = compile(&line, lattice, err);
    if (status) shoal_error_prefix(err, "%s", source->path);
    shoal_line_free(&line);
    return status;
}

shoal_status shoal_lattice_load(const shoal_team *team, const shoal_lattice_source *source,
                                shoal_lattice *lattice, shoal_error *err)
{
    *lattice = (shoal_lattice){0};
    shoal_status status = team->rank == 0 ? read_and_compile(source, lattice, err) : SHOAL_OK;
    if ((status = shoal_team_agree(team, status, err))) return status;

    const struct {
        shoal_vector *vector;
        size_t item_size;
    } parts[] = {{&lattice->fast.runs, sizeof(shoal_step_run)},
                 {&lattice->fast.words, sizeof(shoal_pair)},
                 {&lattice->replay.runs, sizeof(shoal_step_run)},
                 {&lattice->replay.words, sizeof(shoal_pair)}};
    shoal_team_broadcast(team, lattice, sizeof *lattice);
    for (size_t i = 0; team->rank != 0 && i < SHOAL_LEN(parts); i++) {
        shoal_vector *vector = parts[i].vector; /* its pointer is rank 0's until here */
        vector->capacity = vector->count;
        vector->items = calloc(vector->count, parts[i].item_size);
        if (!vector->items) status = SHOAL_NO_MEMORY(err, "the lattice");
    }
    if ((status = shoal_team_agree(team, status, err))) return status;
    for (size_t i = 0; i < SHOAL_LEN(parts); i++)
        shoal_team_broadcast(team, parts[i].vector->items, parts[i].vector->count * parts[i].item_size);
    return SHOAL_OK;
}

void shoal_lattice_free(shoal_lattice *lattice)
{
    shoal_vector_free(&lattice->fast.runs);
    shoal_vector_free(&lattice->fast.words);
    shoal_vector_free(&lattice->replay.runs);
    shoal_vector_free(&lattice->replay.words);
}

#include "track/lattice.h"

#include "io/xsuite_line.h"
#include "track/passes.h"

#include <math.h>
#include <stdlib.h>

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

shoal_status shoal_lattice_read(const shoal_lattice_source *source, shoal_line *line, shoal_error *err)
{
    const shoal_status status = shoal_xsuite_read_line(source->path, source->line_name, line, err);
    return status ? status : complete_reference(&line->reference, source->reference, err);
}

/* The kernel raises an alarm at two units. A larger unit could overflow coefficients of high order. */
static double choose_unit(double global_limit)
{
    const double largest_unit = 8;
    return ldexp(1, ilogb(fmin(global_limit / 2, largest_unit)));
}

static void finish_code(shoal_step *steps, size_t count, shoal_vector *tables, double unit,
                        bool gathers_repeats, shoal_code *code)
{
    count = shoal_pass_merge(steps, count);
    count = shoal_pass_absorb_kicks(steps, count, tables->items);
    count = shoal_pass_fuse_drifts(steps, count);
    if (gathers_repeats) count = shoal_pass_gather_repeats(steps, count, tables);
    if (!tables->out_of_memory) shoal_encode(steps, count, tables->items, unit, code);
}

static void collect_waves(const shoal_step *steps, size_t count, shoal_vector *waves)
{
    for (const shoal_step *step = steps; step < steps + count; step++) {
        const shoal_wave wave = {step->operands[1], step->operands[2], step->operands[3]};
        if (step->kind == SHOAL_STEP_CAVITY && wave.number != 0) SHOAL_VECTOR_PUSH(waves, &wave);
    }
}

/* Makes the probe if the options ignore losses, and otherwise the other two programs. */
static shoal_status add_codes(const shoal_line *line, shoal_lowering_options options, bool gathers_repeats,
                              shoal_lattice *lattice, shoal_error *err)
{
    shoal_steps steps = {0};
    shoal_vector copy = {0};
    shoal_status status = shoal_lower_line(line, options, &steps, err);
    if (status) goto done;

    size_t count = shoal_pass_drop_idle(steps.list.items, steps.list.count);
    count = shoal_pass_measure(steps.list.items, count);
    if (options.ignores_losses) {
        collect_waves(steps.list.items, count, &lattice->waves);
    } else {
        shoal_vector_append(&copy, steps.list.items, count, sizeof(shoal_step));
        finish_code(copy.items, copy.count, &steps.tables, lattice->unit, gathers_repeats,
                    &lattice->codes[SHOAL_CODE_REPLAY]);
    }
    count = shoal_pass_drop_verdicts(steps.list.items, count);
    finish_code(steps.list.items, count, &steps.tables, lattice->unit, gathers_repeats,
                &lattice->codes[options.ignores_losses ? SHOAL_CODE_PROBE : SHOAL_CODE_FAST]);
    for (size_t i = 0; i < SHOAL_CODES; i++)
        if ((i == SHOAL_CODE_PROBE) == options.ignores_losses)
            lattice->codes[i].samples_start = shoal_lower_samples_start(options);
    if (copy.out_of_memory || steps.tables.out_of_memory) status = SHOAL_NO_MEMORY(err, "the lattice");
done:
    shoal_vector_free(&copy);
    shoal_vector_free(&steps.list);
    shoal_vector_free(&steps.tables);
    return status;
}

static bool has_cavity_voltage(const shoal_line *line)
{
    for (size_t i = 0; i < line->elements.count; i++) {
        const shoal_element *element = shoal_line_element(line, i);
        if (element->kind == SHOAL_ELEMENT_RF && element->rf.voltage != 0 &&
            (element->rf.frequency != 0 || element->rf.harmonic != 0))
            return true;
    }
    return false;
}

static shoal_status add_probe(const shoal_line *line, bool holds_energy, shoal_lattice *lattice,
                              shoal_error *err)
{
    const size_t count = line->elements.count + 1;
    uint64_t *everywhere = calloc(count, sizeof *everywhere);
    if (!everywhere) return SHOAL_NO_MEMORY(err, "the lattice");
    for (size_t i = 0; i < count; i++) everywhere[i] = i;
    const shoal_lowering_options options = {true, holds_energy || !has_cavity_voltage(line), everywhere,
                                            count};
    const shoal_status status = add_codes(line, options, false, lattice, err);
    free(everywhere);
    return status;
}

static void keep_sites(const shoal_line *line, shoal_lattice *lattice)
{
    static const char end_name[] = "_end_point";
    for (size_t i = 0; i < line->elements.count; i++)
        SHOAL_VECTOR_PUSH(&lattice->sites,
                          (&(shoal_site){shoal_line_element(line, i)->name, shoal_line_element(line, i)->s}));
    SHOAL_VECTOR_PUSH(&lattice->sites, (&(shoal_site){line->names.count, line->length}));
    shoal_vector_append(&lattice->names, line->names.items, line->names.count, 1);
    shoal_vector_append(&lattice->names, end_name, sizeof end_name, 1);
}

shoal_status shoal_lattice_compile(const shoal_line *line, shoal_lattice_wish wish, shoal_lattice *lattice,
                                   shoal_error *err)
{
    *lattice = (shoal_lattice){.reference = line->reference,
                               .unit = choose_unit(line->global_limit),
                               .has_global_limit = isfinite(line->global_limit)};
    keep_sites(line, lattice);
    shoal_status status =
        wish.to_track ? add_codes(line, wish.lowering, wish.gathers_repeats, lattice, err) : SHOAL_OK;
    if (!status && wish.to_probe) status = add_probe(line, wish.lowering.holds_energy, lattice, err);
    bool out_of_memory =
        lattice->sites.out_of_memory || lattice->names.out_of_memory || lattice->waves.out_of_memory;
    for (size_t i = 0; i < SHOAL_CODES; i++)
        out_of_memory |= lattice->codes[i].runs.out_of_memory || lattice->codes[i].words.out_of_memory;
    return !status && out_of_memory ? SHOAL_NO_MEMORY(err, "the lattice") : status;
}

void shoal_lattice_free(shoal_lattice *lattice)
{
    for (size_t i = 0; i < SHOAL_CODES; i++) {
        shoal_vector_free(&lattice->codes[i].runs);
        shoal_vector_free(&lattice->codes[i].words);
    }
    shoal_vector_free(&lattice->sites);
    shoal_vector_free(&lattice->names);
    shoal_vector_free(&lattice->waves);
}

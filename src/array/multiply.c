#include "array/operations.h"
#include "kernel_sources.h"
#include "mpi/partition.h"

#include <inttypes.h>

enum { OFFSETS, COLUMNS, ENTRIES, B, C };

/* Each rank has a share of A's rows, in bands. All of them meet one panel of B's columns, and then the next.
 */
typedef struct {
    shoal_product product;
    shoal_shape result;
    uint64_t columns, panel;
    shoal_vector bands; /* the first row of each, and the end of the last, counted within the share */
    uint64_t most_rows, most_entries;
    shoal_program *program;
    unsigned pack, rows_an_item;
} multiplying;

static shoal_status match_shapes(multiplying *m, shoal_error *err)
{
    const shoal_product p = m->product;
    const shoal_shape *b = &p.b->shape;
    if (b->axes < 1 || b->axes > 2)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "B has the shape %s, and must be a matrix or a vector",
                          shoal_label_shape(b).text);
    if (p.a->columns == SHOAL_COLUMNS_UNSTATED) p.a->columns = b->lengths[0];
    if (p.a->columns != b->lengths[0])
        return SHOAL_FAIL(err, SHOAL_EINPUT,
                          "A has the shape (%" PRIu64 ", %" PRIu64 "), so the other factor needs %" PRIu64
                          " rows, but has the shape %s%s",
                          p.a->rows, p.a->columns, p.a->columns, shoal_label_shape(b).text,
                          b->axes == 2 && b->lengths[1] == p.a->columns ? "; see --transposed" : "");
    m->result = *b;
    m->result.lengths[0] = p.a->rows;
    m->columns = b->axes == 2 ? b->lengths[1] : 1;
    if (!p.c || shoal_shapes_match(&p.c->shape, &m->result)) return SHOAL_OK;
    return SHOAL_FAIL(err, SHOAL_EINPUT, "C has the shape %s, but the product has %s",
                      shoal_label_shape(&p.c->shape).text, shoal_label_shape(&m->result).text);
}

static shoal_value_type choose_type(shoal_product p)
{
    const shoal_value_type a = p.a->type, b = p.b->shape.type, c = p.c ? p.c->shape.type : b;
    const bool is_complex = shoal_type_parts(a) + shoal_type_parts(b) + shoal_type_parts(c) > 3 ||
                            p.alpha[1] != 0 || p.beta[1] != 0;
    const bool is_wide = (p.a->has_precision && shoal_type(a)->part == SHOAL_FLOAT64) ||
                         shoal_type(b)->part != SHOAL_FLOAT32 || shoal_type(c)->part != SHOAL_FLOAT32;
    return is_complex ? (is_wide ? SHOAL_COMPLEX128 : SHOAL_COMPLEX64)
           : is_wide  ? SHOAL_FLOAT64
                      : SHOAL_FLOAT32;
}

static shoal_status cut_bands(multiplying *m, uint64_t room, shoal_error *err)
{
    const shoal_sparse_file *a = m->product.a;
    const uint64_t size = shoal_type(m->result.type)->bytes;
    /* Half of the room is for the second of each pair of buffers, and half of the rest for the entries. */
    const uint64_t rows = room / 4 / (sizeof *a->offsets + m->panel * size * (m->product.c ? 2 : 1)),
                   entries = room / 4 / (sizeof(uint32_t) + size);
    uint64_t first = 0;
    SHOAL_VECTOR_PUSH(&m->bands, &first);
    for (uint64_t end = 1; end <= a->own.count; end++) {
        if (end < a->own.count && end - first < rows && a->offsets[end + 1] - a->offsets[first] <= entries)
            continue;
        m->most_rows = shoal_max(m->most_rows, end - first);
        m->most_entries = shoal_max(m->most_entries, a->offsets[end] - a->offsets[first]);
        first = end;
        SHOAL_VECTOR_PUSH(&m->bands, &first);
    }
    if (m->most_entries > UINT32_MAX)
        return SHOAL_FAIL(err, SHOAL_EINPUT, "a row of A has 2^32 entries or more, which is the limit");
    return m->bands.out_of_memory ? SHOAL_NO_MEMORY(err, "a sparse matrix") : SHOAL_OK;
}

static void plan(const void *work, shoal_stream_step *step)
{
    const multiplying *m = work;
    const shoal_sparse_file *a = m->product.a;
    const uint64_t bands = m->bands.count - 1, *band = (const uint64_t *)m->bands.items + step->index % bands;
    const shoal_range columns =
        shoal_overlap((shoal_range){step->index / bands * m->panel, m->panel}, (shoal_range){0, m->columns});
    step->feeds[OFFSETS] = (shoal_slab){{{band[0], band[1] - band[0] + 1}}};
    step->feeds[COLUMNS] = step->feeds[ENTRIES] =
        (shoal_slab){{{a->offsets[band[0]], a->offsets[band[1]] - a->offsets[band[0]]}}};
    step->feeds[B] = (shoal_slab){{{0, a->columns}, columns}};
    step->feeds[C] = step->output = (shoal_slab){{{a->own.first + band[0], band[1] - band[0]}, columns}};
}

static shoal_status compute(void *work, const shoal_stream_step *step, shoal_buffer *const *feeds,
                            shoal_buffer *results, shoal_error *err)
{
    const multiplying *m = work;
    const shoal_product p = m->product;
    const uint64_t rows = step->output.along[0].count,
                   width = step->output.along[1].count * shoal_type_parts(m->result.type);
    const double factors[] = {p.alpha[0], p.alpha[1], p.beta[0], p.beta[1]};
    const bool takes_rows = m->rows_an_item > 1;
    return SHOAL_LAUNCH_GROUPS(
        m->program, "multiply",
        takes_rows ? shoal_divide_up(rows, m->rows_an_item) : rows * shoal_divide_up(width, m->pack),
        takes_rows ? 1 : 0, err, SHOAL_VALUE(uint32_t, (uint32_t)rows),
        SHOAL_VALUE(uint32_t, (uint32_t)width), SHOAL_BUFFER(feeds[OFFSETS]), SHOAL_BUFFER(feeds[COLUMNS]),
        SHOAL_BUFFER(feeds[ENTRIES]), SHOAL_BUFFER(feeds[B]), SHOAL_BUFFER(feeds[C]), SHOAL_STRUCT(factors),
        SHOAL_BUFFER(results));
}

static shoal_status build(multiplying *m, shoal_device *device, shoal_error *err)
{
    const shoal_value_type type = m->result.type;
    const uint64_t parts = shoal_type_parts(type);
    const bool is_gpu = shoal_device_get_traits(device)->is_gpu;
    m->rows_an_item = is_gpu ? 1 : 64;
    m->pack = shoal_pack_for(device, type);
    /* A GPU loads a pack at once only if it is aligned. */
    while (is_gpu ? (m->panel * parts | m->columns * parts) % m->pack : m->pack / 2 >= m->panel * parts)
        m->pack /= 2;
    return shoal_build_for(device, &shoal_source_array_multiply, type, &m->program, err,
                           "-DPARTS=%u -DPACK=%u -DALIGNED=%d -DROWS=%u ", (unsigned)parts, m->pack, is_gpu,
                           m->rows_an_item);
}

static shoal_status multiply(multiplying *m, shoal_array_run *run, shoal_error *err)
{
    enum { PANEL_MULTIPLE = 16, WIDEST_PANEL = 1 << 20 };
    shoal_sparse_file *a = m->product.a;
    const shoal_team *team = shoal_device_team(run->device);
    const shoal_value_type type = m->result.type;
    const uint64_t room = shoal_stream_room(run->device), size = shoal_type(type)->bytes;
    m->panel = shoal_min(shoal_stream_steady_room(run->device) / size / shoal_max(1, a->columns),
                         shoal_min(room / size / 8, WIDEST_PANEL));
    m->panel =
        shoal_max(1, shoal_min(m->columns,
                               m->panel > PANEL_MULTIPLE ? m->panel - m->panel % PANEL_MULTIPLE : m->panel));

    shoal_status status =
        shoal_sparse_file_load(a, shoal_partition_share(a->rows, team->rank, team->size), err);
    if (!status) status = cut_bands(m, room, err);
    if ((status = shoal_team_agree(team, status, err)) || (status = build(m, run->device, err)))
        return status;

    const shoal_slab_source offsets = shoal_source_in_memory(SHOAL_UINT64, a->offsets, a->own.count + 1);
    const shoal_slab_source entries = shoal_source_converted(&a->entries, type),
                            b = shoal_source_converted(m->product.b, type);
    const shoal_slab_source c = m->product.c ? shoal_source_converted(m->product.c, type) : b;
    const shoal_stream stream = {(m->bands.count - 1) * shoal_divide_up(m->columns, m->panel),
                                 {[OFFSETS] = {&offsets, m->most_rows + 1},
                                  [COLUMNS] = {&a->entry_columns, m->most_entries},
                                  [ENTRIES] = {&entries, m->most_entries},
                                  [B] = {&b, a->columns * m->panel, true},
                                  [C] = {m->product.c ? &c : NULL, m->most_rows * m->panel}},
                                 m->most_rows * m->panel,
                                 m,
                                 plan,
                                 compute};
    return shoal_team_agree(team, shoal_stream_run(run, &stream, err), err);
}

shoal_status shoal_array_multiply(shoal_array_run *run, shoal_product product, shoal_error *err)
{
    multiplying m = {product};
    shoal_status status = match_shapes(&m, err);
    m.result.type = choose_type(product);
    if (product.beta[0] == 0 && product.beta[1] == 0) m.product.c = NULL;
    if (!status) status = shoal_array_run_draft(run, &m.result, err);
    if (!status) status = multiply(&m, run, err);
    shoal_vector_free(&m.bands);
    return status;
}

#include "scene/plan.h"

#include "scene/tune.h"

const char *const shoal_quality_names[] = {"draft", "normal", "high", NULL};
const char *const shoal_update_names[] = {"online", "messages", NULL};

typedef struct {
    const shoal_grid *grid;
    const shoal_method *method;
    shoal_plan *plan;
    int witnesses; /* that a cell needs */
} planner;

static void add(planner *p, shoal_stage stage)
{
    stage.first = p->plan->steps;
    p->plan->steps += stage.steps;
    if (stage.steps) p->plan->stages[p->plan->count++] = stage;
}

static void reshape(planner *p, int shift, shoal_reshaping rule)
{
    rule.shift = shift;
    rule.views = p->witnesses;
    add(p, (shoal_stage){SHOAL_RESHAPE, .steps = 1, .shift = shift, .rule = rule});
}

/* Few views are visited more often, since it takes some dozens of updates to move a prior. */
static void infer(planner *p, int shift)
{
    const uint64_t views = p->method->new_views,
                   least_passes = p->method->update == SHOAL_UPDATE_MESSAGES ? 2 : 1;
    const uint64_t passes =
        p->method->continues
            ? 1
            : shoal_min(4, shoal_max(least_passes, shoal_divide_up((uint64_t)T("UPDATES", 40), views)));
    add(p, (shoal_stage){SHOAL_INFER, .steps = T("NOINFER", 0) > 0 ? 0 : passes * views, .shift = shift,
                         .update = p->method->update});
}

/* Splits what is in sight down to the first shift, and from there on where inference finds matter. */
static void infer_coarse_to_fine(planner *p, int first, int last, float probability)
{
    for (int shift = p->grid->depth - 1; shift >= first; shift--)
        reshape(p, shift, (shoal_reshaping){SHOAL_BY_SIGHT});
    infer(p, first);
    for (int shift = first - 1; shift >= last; shift--) {
        reshape(p, shift, (shoal_reshaping){SHOAL_BY_PROBABILITY, .probability = probability});
        infer(p, shift);
    }
}

static shoal_loss make_loss(uint64_t rays, float progress)
{
    return (shoal_loss){.outlier = T("OUTLIER", 0.18),
                        .colour_variance = T("VAR", 0.012) * powf(T("VAR2", 0.7), progress),
                        .depth_spread = T("SPREAD", 0.007) * powf(T("SPREAD2", 1.5), progress),
                        .translucency = T("TRANS", 0.0004) * progress,
                        .inside = T("INSIDE", 0.0001),
                        .outside = T("OUTSIDE", 0.003),
                        .rough_density = T("ROUGHD", 0.0005) * powf(T("ROUGHD2", 0.5), progress),
                        .rough_colour = T("ROUGHC", 0.008) * powf(T("ROUGHC2", 0.8), progress),
                        .slopes = T("SLOPES", 0.0005),
                        .before = T("BEFORE", 0.006),
                        .likeness = T("LIKE", 0.03),
                        .trust = T("TRUST", 0.015),
                        .sky = T("SKY", 0.003),
                        .doubt = T("DOUBT", 0.02),
                        .lessons = T("LESSONS", 24),
                        .witness = T("WITNESS", 0.045),
                        .vertex_scale = 0x1p20F,
                        .shared_scale = 0x1p32F / (float)shoal_max(rays, 1 << 12)};
}

static void fit(planner *p, int shift, float share_of_steps, float first_rate, float last_rate)
{
    static const float efforts[] = {[SHOAL_DRAFT] = 0.125F, [SHOAL_NORMAL] = 1, [SHOAL_HIGH] = 4};
    const shoal_method *method = p->method;
    const float effort = efforts[method->quality],
                cells = ldexpf((float)shoal_grid_resolution(p->grid), -shift);
    /* A surface has cells in proportion to the square of the resolution. */
    const float wanted = fmaxf(T("MINRAYS", 8192), T("RAYS", 0.5) * cells * cells) * sqrtf(effort);
    const uint64_t rays = UINT64_C(1) << lroundf(log2f(wanted));
    const uint64_t steps = (uint64_t)(share_of_steps * sqrtf(effort) * wanted / (float)rays);
    /* Views that are absent cannot defend what they found. */
    const float boldness = (float)method->views / (float)(method->views + method->absent_views);
    const float progress = fminf(1, fmaxf(0, log2f(cells / 64) / 2));
    const shoal_lesson lesson = {steps,
                                 rays,
                                 (uint32_t)(method->seed * SHOAL_LEN(p->plan->stages) + p->plan->count),
                                 shift,
                                 boldness * first_rate,
                                 boldness * last_rate,
                                 (uint64_t)((float)steps * T("WFROM", 0.5)),
                                 make_loss(rays, progress),
                                 method->continues  ? 0
                                 : last_rate < 0.2F ? 1
                                                    : T("DOUBT1", 0.01)};
    add(p, (shoal_stage){SHOAL_FIT, .steps = steps, .shift = shift, .lesson = lesson});
}

/* The sky goes first, alone. Matter then has to explain the photographs better than it does. */
static void fit_sky(planner *p)
{
    shoal_lesson lesson = {100,
                           8192,
                           .first_rate = 10,
                           .last_rate = 1,
                           .witnessed_from = UINT64_MAX,
                           make_loss(8192, 0),
                           T("DOUBT0", 0.01)};
    lesson.loss.outlier = T("SKYOUT", 0.03);
    add(p, (shoal_stage){SHOAL_FIT, .steps = lesson.steps, .shift = p->grid->depth, .lesson = lesson});
}

static int shift_of_level(const shoal_grid *grid, int level)
{
    return grid->depth > level ? grid->depth - level : 0;
}

static void plan_fit(planner *p)
{
    const int first = shift_of_level(p->grid, (int)T("FITLEVEL", 2));
    const float prior = shoal_prior_density(p->grid), prior_chance = ldexpf(prior, first);
    const shoal_reshaping witnessed = {SHOAL_BY_WITNESSES,
                                       .probability = p->method->continues ? 0.1F : INFINITY};
    infer_coarse_to_fine(p, shift_of_level(p->grid, (int)T("INFERLEVEL", 2)), first,
                         T("SPLITP", 0.2) * prior_chance);
    reshape(p, first,
            (shoal_reshaping){SHOAL_SEEDING, .probability = T("SEEDP", 0) * prior_chance,
                              .least_density = T("SEEDLO", 0.1) * prior,
                              .most_density = T("SEEDHI", 25) * prior, .margin_share = T("MARGIN", 0.3)});
    for (int shift = first; shift >= 0; shift--) {
        fit(p, shift, shift == first ? T("STEPS0", 600) : T("STEPS1", 200),
            shift == first ? 1 : T("RATE1", 1.1), T("RATE2", 0.5));
        reshape(p, shift ? shift - 1 : 0, witnessed);
    }
    fit(p, 0, T("STEPS2", 400), T("RATE3", 0.6), T("RATE4", 0.05));

    add(p, (shoal_stage){SHOAL_ADOPT_FIT, .steps = 1});
    add(p,
        (shoal_stage){SHOAL_INFER, .steps = getenv("NOSAVE") && !getenv("TRACE") ? 0 : p->method->new_views,
                      .shift = p->method->quality == SHOAL_DRAFT, .update = SHOAL_UPDATE_APPEARANCE});
}

static void plan_inference(planner *p)
{
    infer_coarse_to_fine(p, shift_of_level(p->grid, (int)T("INFERLEVEL", 2)), 0, T("TAU", 0.05));
    reshape(p, 0,
            (shoal_reshaping){SHOAL_SEEDING, .probability = T("SHOWP", 0.02), .most_density = INFINITY,
                              .margin_share = 1, .replaces = !p->method->continues});
}

void shoal_plan_make(const shoal_grid *grid, const shoal_method *method, shoal_plan *plan)
{
    planner p = {grid, method, plan, (int)shoal_min((uint64_t)T("WITNESSES", 2), method->views)};
    plan->count = plan->steps = 0;
    if (!method->continues) fit_sky(&p);
    if (method->fits)
        plan_fit(&p);
    else
        plan_inference(&p);
}

const shoal_stage *shoal_plan_find(const shoal_plan *plan, uint64_t step)
{
    const shoal_stage *stage = plan->stages + plan->count - 1;
    while (stage->first > step) stage--;
    return stage;
}

uint64_t shoal_plan_resolution(const shoal_box *box, const shoal_camera *cameras, size_t count,
                               shoal_quality quality)
{
    static const double pixels_a_cell[] = {[SHOAL_DRAFT] = 4, [SHOAL_NORMAL] = 2, [SHOAL_HIGH] = 1.25};
    static const double most[] = {[SHOAL_DRAFT] = 256, [SHOAL_NORMAL] = 512, [SHOAL_HIGH] = 1024};
    const shoal_vec3 sides = shoal_vec3_minus(box->high, box->low),
                     middle = shoal_vec3_step(box->low, 0.5, sides);
    const double side = fmax(sides.at[0], fmax(sides.at[1], sides.at[2]));
    double log_pixels = 0;
    for (size_t i = 0; i < count; i++) {
        const double distance = shoal_vec3_length(shoal_vec3_minus(cameras[i].centre, middle));
        log_pixels += log(cameras[i].lens.fx * side / fmax(distance, side / 4)) / (double)count;
    }
    return 32 *
           (uint64_t)lround(fmax(64, fmin(exp(log_pixels) / pixels_a_cell[quality], most[quality])) / 32);
}

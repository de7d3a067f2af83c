#include "scene/plan.h"

const char *const shoal_quality_names[] = {"draft", "normal", "high", NULL};
const char *const shoal_update_names[] = {"online", "messages", NULL};

enum { LEAST_RAYS = 8192 }; /* in a step of a normal fit */

/* Sky with no more doubt than this is taken to be real. */
static const float sound_sky = 0.01F;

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
    enum { ENOUGH_UPDATES = 40, MOST_PASSES = 4 };
    const shoal_method *method = p->method;
    const uint64_t wanted =
        method->continues ? 1 : shoal_min(MOST_PASSES, shoal_divide_up(ENOUGH_UPDATES, method->new_views));
    const uint64_t passes = shoal_max(wanted, method->update == SHOAL_UPDATE_MESSAGES ? 2 : 1);
    add(p, (shoal_stage){SHOAL_INFER, .steps = passes * method->new_views, .shift = shift,
                         .update = method->update});
}

/* Splits what is in sight to between 40 and 80 leaves along the box, and infers there. Returns their shift.
 */
static int infer_coarsely(planner *p)
{
    const int coarse = p->grid->depth > 2 ? p->grid->depth - 2 : 0;
    for (int shift = p->grid->depth - 1; shift >= coarse; shift--)
        reshape(p, shift, (shoal_reshaping){SHOAL_BY_SIGHT});
    infer(p, coarse);
    return coarse;
}

/* Fineness goes from 0, for 64 leaves along the box, to 1 for 256 or more. */
static shoal_loss make_loss(uint64_t rays, float fineness)
{
    return (shoal_loss){.outlier = 0.18F,
                        .colour_variance = 0.012F * powf(0.7F, fineness),
                        .depth_spread = 0.007F * powf(1.5F, fineness),
                        .translucency = 4e-4F * fineness,
                        .inside = 1e-4F,
                        .before = 2e-3F,
                        .outside = 1e-3F,
                        .doubt = 0.02F,
                        .sky = 3e-3F,
                        .rough_density = 5e-4F * powf(0.5F, fineness),
                        .rough_colour = 8e-3F * powf(0.8F, fineness),
                        .slopes = 5e-4F,
                        .draws = 24,
                        .witness = 0.045F,
                        .vertex_scale = 0x1p20F,
                        .shared_scale = 0x1p32F / (float)shoal_max(rays, 1 << 12)};
}

/* The sky goes first and alone, towards the median of the views. Matter then has to do better than that. */
static void fit_sky(planner *p)
{
    shoal_lesson lesson = {100,
                           LEAST_RAYS,
                           .first_rate = 10,
                           .last_rate = 1,
                           .witnessed_from = UINT64_MAX,
                           make_loss(LEAST_RAYS, 0),
                           sound_sky};
    lesson.loss.outlier = 0.03F;
    add(p, (shoal_stage){SHOAL_FIT, .steps = lesson.steps, .shift = p->grid->depth, .lesson = lesson});
}

/* Takes the steps and the rates of a normal run on a new scene. */
static void fit(planner *p, shoal_lesson lesson)
{
    static const float efforts[] = {
        [SHOAL_DRAFT] = 0.34F, [SHOAL_NORMAL] = 1, [SHOAL_HIGH] = 2}; /* on both rays and steps */
    const shoal_method *method = p->method;
    const float effort = efforts[method->quality],
                leaves = ldexpf((float)shoal_grid_resolution(p->grid), -lesson.shift);
    /* A surface has leaves in proportion to the square of their number along the box. */
    const float wanted = effort * fmaxf(LEAST_RAYS, leaves * leaves / 2);
    /* Views that are absent cannot defend what they found. */
    const float boldness = (float)method->views / (float)(method->views + method->absent_views);
    lesson.rays = UINT64_C(1) << lroundf(log2f(wanted));
    lesson.steps = (uint64_t)((float)lesson.steps * effort * wanted / (float)lesson.rays);
    lesson.seed = (uint32_t)(method->seed * SHOAL_LEN(p->plan->stages) + p->plan->count);
    lesson.first_rate *= boldness;
    lesson.last_rate *= boldness;
    lesson.witnessed_from = lesson.steps / 2;
    lesson.loss = make_loss(lesson.rays, fminf(1, fmaxf(0, log2f(leaves / 64) / 2)));
    if (method->continues) lesson.sky_doubt = 0;
    add(p, (shoal_stage){SHOAL_FIT, .steps = lesson.steps, .shift = lesson.shift, .lesson = lesson});
}

static void plan_fit(planner *p)
{
    const int coarse = infer_coarsely(p);
    const float prior = shoal_prior_density(p->grid);
    const shoal_reshaping witnessed = {SHOAL_BY_WITNESSES,
                                       .probability = p->method->continues ? 0.1F : INFINITY};
    reshape(p, coarse,
            (shoal_reshaping){SHOAL_SEEDING, .least_density = prior / 10, .most_density = 25 * prior,
                              .margin_share = 0.3F});
    for (int shift = coarse; shift >= 0; shift--) {
        fit(p, (shoal_lesson){shift == coarse ? 600 : 200, .shift = shift, .first_rate = 1, .last_rate = 0.5F,
                              .sky_doubt = sound_sky});
        reshape(p, shift ? shift - 1 : 0, witnessed);
    }
    fit(p, (shoal_lesson){400, .first_rate = 0.6F, .last_rate = 0.05F, .sky_doubt = INFINITY});
    add(p, (shoal_stage){SHOAL_ADOPT_FIT, .steps = 1});
    /* A draft learns appearances from a quarter of the rays. */
    add(p, (shoal_stage){SHOAL_INFER, .steps = p->method->new_views,
                         .shift = p->method->quality == SHOAL_DRAFT, .update = SHOAL_UPDATE_APPEARANCE});
}

static void plan_inference(planner *p)
{
    const float probable = 0.2F;
    for (int shift = infer_coarsely(p) - 1; shift >= 0; shift--) {
        reshape(p, shift, (shoal_reshaping){SHOAL_BY_PROBABILITY, .probability = probable});
        infer(p, shift);
    }
    reshape(p, 0,
            (shoal_reshaping){SHOAL_SEEDING, .probability = 0.025F, .most_density = INFINITY,
                              .replaces = !p->method->continues});
}

void shoal_plan_make(const shoal_grid *grid, const shoal_method *method, shoal_plan *plan)
{
    planner p = {grid, method, plan, (int)shoal_min(2, method->views)};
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

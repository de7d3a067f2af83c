#include "localize/filter.h"

#include "localize/clusters.h"
#include "localize/resample.h"
#include "localize/sight_lines.h"

#include <xxhash.h>

/* What differs between the two kinds of sensor. */
typedef struct {
    double usual_misfit;  /* of a filter that is on track, so that one that never was knows it too */
    double alarm;         /* how far from the usual misfit towards an outlier's the robot counts as lost */
    double caution;       /* times as many particles must stay in effect while the robot is sought */
    double largest_party; /* one scout on the spot that a scan fits would be lost in the next move's noise */
    double tries, tries_a_square_metre;
    int near_broods;
} sensor_habits;

/* Some beams meet a wall wherever the robot is, while a lost robot's sightings are all outliers. */
static const sensor_habits laser_habits = {0.5, 0.12, 10, 32, 0, 400, 8},
                           beacon_habits = {1.5, 0.55, 4, 1, 2e4, 0, 0};

static const sensor_habits *habits_in(const shoal_world *world)
{
    return world->replay.has_laser ? &laser_habits : &beacon_habits;
}

/* What a random number is for. */
enum { FOR_START, FOR_MOTION, FOR_SAMPLE, FOR_RESAMPLING, FOR_SCOUTS, PURPOSES };

/* One step, while it is taken. */
typedef struct {
    shoal_filter *filter;
    shoal_filter_memory *memory;
    shoal_population *population;
    uint64_t number;
    const shoal_replay_step *plan;
    shoal_motion motion;
    shoal_view view;
    const shoal_gate *expected; /* NULL if the last step's cloud was too wide to be taken whole */
    shoal_survey survey;
} step;

static shoal_dice dice_for(const shoal_localize_model *model, uint64_t number, int purpose)
{
    return (shoal_dice){(long)model->seed, (long)number * PURPOSES + purpose};
}

static uint64_t luck_for(const step *s, int purpose)
{
    const shoal_dice dice = dice_for(s->filter->model, s->number, purpose);
    return XXH3_64bits(&dice, sizeof dice);
}

shoal_status shoal_filter_create(shoal_device *device, const shoal_localize_model *model,
                                 const shoal_world *world, shoal_filter *filter, shoal_error *err)
{
    const double misfit = habits_in(world)->usual_misfit, count = (double)model->particles;
    const float *centre = world->start.centre;
    *filter = (shoal_filter){model, world,
                             .memory = {{{centre[0], centre[1], centre[2]}},
                                        .weight = count,
                                        .prior_effective_size = count,
                                        .recent_misfit = misfit,
                                        .usual_misfit = misfit}};
    if (world->start.kind == SHOAL_FROM_GAUSSIAN) {
        filter->memory.cluster_weight = 1;
        for (int i = 0; i < 3; i++) filter->memory.estimate.covariance[i][i] = pow(world->start.spread[i], 2);
    }
    return shoal_population_create(device, world, model->particles, dice_for(model, 0, FOR_START),
                                   &filter->population, err);
}

static bool is_compact(const shoal_belief *belief, shoal_pose about)
{
    const double widest = 0.2, widest_heading = 0.25;
    const double x = belief->mean.x - about.x, y = belief->mean.y - about.y,
                 theta = shoal_wrap_angle(belief->mean.theta - about.theta);
    return belief->covariance[0][0] + belief->covariance[1][1] + x * x + y * y < widest * widest &&
           belief->covariance[2][2] + theta * theta < widest_heading * widest_heading;
}

/* The misfit above which the robot seems lost. */
static double alarm_level(const step *s)
{
    const double usual = s->memory->usual_misfit;
    return usual + habits_in(s->filter->world)->alarm * (-log2(s->filter->model->outliers) - usual);
}

/* Returns what a reading cost the population as a whole. */
static double note_misfit(step *s, double readings)
{
    const double recent_rate = 0.3, usual_rate = 0.002;
    shoal_filter_memory *memory = s->memory;
    const double cost = s->population->own.least_cost - log2(s->survey.weight / memory->weight);
    const double misfit = fmax(0, cost / readings);
    memory->recent_misfit += recent_rate * (misfit - memory->recent_misfit);
    memory->usual_misfit += usual_rate * (misfit - memory->usual_misfit);
    return misfit;
}

static bool is_settled(const shoal_filter_memory *memory)
{
    return memory->cluster_weight > 0.9 &&
           memory->estimate.covariance[0][0] + memory->estimate.covariance[1][1] < 1;
}

/* The view's weight is halved until this many particles are left in effect. The bound grows more slowly than
 * the population, so a large one is hardly tempered at all. */
static double least_effective_size(const step *s)
{
    const double factor =
        s->filter->model->temper * (is_settled(s->memory) ? 1 : habits_in(s->filter->world)->caution);
    return fmin(factor * sqrt((double)s->population->total), s->memory->prior_effective_size / 4);
}

static shoal_status weigh(step *s, double tempering, shoal_error *err)
{
    const shoal_localize_model *model = s->filter->model;
    const double softest = tempering / 256, count = (double)s->plan->readings.count;
    const bool has_laser = s->filter->world->replay.has_laser;
    /* Neighbouring beams tell much the same, so a scan counts for no more than so many. */
    const double readings = tempering * (has_laser ? fmin(count, model->independent_beams) : count);
    s->view.first = (long)s->plan->readings.first;
    s->view.count = (long)s->plan->readings.count;
    s->view.scale = (float)(readings / fmax(count, 1) * (has_laser ? -log2(model->outliers) / UINT8_MAX : 1));
    shoal_status status = shoal_population_advance(s->population, &s->motion,
                                                   dice_for(model, s->number, FOR_MOTION), s->view, err);
    if (status || (status = shoal_population_survey(s->population, s->expected, &s->survey, err)))
        return status;
    const double misfit = count > 0 ? note_misfit(s, readings) : 0;
    const double least = count > 0 ? least_effective_size(s) : 0, full = tempering;
    while (!status && s->survey.effective_size < least && tempering > softest) {
        tempering /= 2;
        status = shoal_population_soften(s->population, tempering / full, err);
        if (!status) status = shoal_population_survey(s->population, s->expected, &s->survey, err);
    }
    s->memory->tempering = tempering;
    s->memory->absorbed = misfit > alarm_level(s) ? 0 : s->memory->absorbed + tempering;
    return status;
}

/* A cloud that lies close round where it was expected is one cluster. */
static shoal_status estimate(step *s, shoal_error *err)
{
    shoal_survey cluster = s->survey;
    const float *centre = s->expected ? s->expected->centre : NULL;
    if (!centre || !is_compact(&s->survey.belief, (shoal_pose){centre[0], centre[1], centre[2]})) {
        float sample[SHOAL_POSE_PARTS * SHOAL_CLUSTER_SAMPLE];
        shoal_status status =
            shoal_resample_few(s->population, SHOAL_CLUSTER_SAMPLE, luck_for(s, FOR_SAMPLE), sample, err);
        if (status) return status;
        const shoal_gate gate = shoal_clusters_find_heaviest(sample);
        if ((status = shoal_population_survey(s->population, &gate, &cluster, err))) return status;
    }
    s->memory->estimate = cluster.belief;
    s->memory->cluster_weight = fmin(1, cluster.gated_weight / s->survey.weight);
    s->memory->effective_size = s->survey.effective_size;
    s->memory->particles = (double)s->population->total;
    s->memory->particle_steps += s->memory->particles;
    return SHOAL_OK;
}

double shoal_kld_size(double bins, double error)
{
    const double quantile = 2.326, freedom = fmax(bins, 2) - 1, spread = 2 / (9 * freedom);
    return ceil(freedom / (2 * error) * pow(1 - spread + quantile * sqrt(spread), 3));
}

static shoal_status resample(step *s, shoal_error *err)
{
    const shoal_localize_model *model = s->filter->model;
    const double total = (double)s->population->total;
    double slots = total, bins;
    if (model->is_adaptive) {
        const shoal_status status =
            shoal_population_count_bins(s->population, s->survey.weight / total, model->kld_bins, &bins, err);
        if (status) return status;
        slots = fmin(fmax(shoal_kld_size(bins, model->kld_error), model->least_particles),
                     (double)model->particles);
    }
    s->memory->weight = s->survey.weight;
    s->memory->prior_effective_size = s->survey.effective_size;
    if (s->survey.effective_size >= model->resample_below * total && slots > total / 2 && slots < 2 * total)
        return SHOAL_OK;
    s->memory->weight = s->memory->prior_effective_size = slots;
    s->memory->resamplings++;
    return shoal_resample(s->population, (uint64_t)slots, luck_for(s, FOR_RESAMPLING), err);
}

/* Scouts need a range to stand on a circle round a beacon. */
static shoal_pose_source choose_scouts_source(const step *s)
{
    const shoal_world *world = s->filter->world;
    const shoal_beacon_reading *readings = world->replay.readings.items;
    bool has_ranges = !world->replay.has_laser;
    for (long i = 0; has_ranges && i < s->view.count; i++)
        has_ranges = readings[s->view.first + i].range_gain > 0;
    return has_ranges ? (shoal_pose_source){.kind = SHOAL_FROM_CIRCLES} : world->anywhere;
}

/* The fewer the scouts, the more poses each party tries. */
static shoal_scouts plan_scouts(const step *s, double stride)
{
    const double fewest_parties = 32, most_broods = 512, handicap = 10;
    const shoal_world *world = s->filter->world;
    const sensor_habits *habits = habits_in(world);
    const double total = (double)s->population->total, count = total / stride;
    const double party_size = ceil(fmin(habits->largest_party, count / fewest_parties));
    const double tries =
        (habits->tries + habits->tries_a_square_metre * world->free_area) * party_size / count;
    const int broods = tries < 2 ? 0 : (int)fmin(most_broods, ceil(tries / SHOAL_BROOD));
    const double mean_cost = s->population->own.least_cost - log2(s->memory->weight / total);
    return (shoal_scouts){(long)(luck_for(s, FOR_SCOUTS) % (uint64_t)stride),
                          (long)stride,
                          (long)party_size,
                          choose_scouts_source(s),
                          broods,
                          broods ? habits->near_broods : 0,
                          (float)(mean_cost + handicap)};
}

/* People and furniture cut beams short, and a map may lack walls: some other place may then fit a scan better
 * than the true one. But only from a wrong place do many beams pass through the walls that the map has. */
static double weigh_suspicion(const step *s)
{
    const double usual_share = 0.1, telling_excess = 0.18;
    const shoal_world *world = s->filter->world;
    if (!world->replay.has_laser || s->memory->suspicion >= 1) return 1;
    const double share = shoal_share_through_walls(world, s->plan, s->memory->estimate.mean);
    return fmax(0, s->memory->suspicion + (share - usual_share) / telling_excess);
}

/* When the readings fit far worse than usual, scouts replace some particles. They start light, and count only
 * if later readings bear them out. */
static shoal_status recover(step *s, shoal_error *err)
{
    const shoal_localize_model *model = s->filter->model;
    shoal_filter_memory *memory = s->memory;
    const double total = (double)s->population->total;
    const double share = model->recovery * (1 - exp2(2 * (alarm_level(s) - memory->recent_misfit)));
    memory->suspicion = share * total >= 1 ? weigh_suspicion(s) : 0;
    if (memory->suspicion < 1) return SHOAL_OK;
    const double stride = ceil(1 / share);
    const shoal_scouts scouts = plan_scouts(s, stride);
    memory->weight *= 1 - 1 / stride;
    memory->prior_effective_size *= 1 - 1 / stride;
    memory->scouts += round(total / stride);
    memory->absorbed = 0;
    return shoal_population_send_scouts(s->population, &scouts, dice_for(model, s->number, FOR_SCOUTS),
                                        s->view, err);
}

shoal_status shoal_filter_step(shoal_filter *filter, uint64_t number, shoal_error *err)
{
    shoal_filter_memory *memory = &filter->memory;
    const shoal_replay_step *plan = (const shoal_replay_step *)filter->world->replay.steps.items + number;
    /* Scans from one place count for one. While the robot is still sought they count for a few, and the
     * particles are shaken between them: with no motion, resampling would only thin them out. */
    const bool is_annealing = plan->repeats_view && !is_settled(memory);
    const float shake = (float)filter->model->hit_noise / 2, heading_shake = 0.01F;
    const shoal_motion shaking = {.mixture = {{0}, {0, shake}, {0, 0, shake}, {0, 0, 0, heading_shake}},
                                  .is_moving = true};
    if (!plan->repeats_view) memory->absorbed = 0;
    const double tempering = fmin(1, (is_annealing ? 4 : 1) - memory->absorbed);
    if (tempering <= 0) return SHOAL_OK;
    const shoal_pose expected =
        shoal_pose_compose(memory->estimate.mean, shoal_motion_belief(&plan->motion).mean);
    const shoal_gate whole = {{(float)expected.x, (float)expected.y, (float)expected.theta}};
    const bool was_compact =
        memory->cluster_weight > 0.99 && is_compact(&memory->estimate, memory->estimate.mean);
    step s = {filter,
              memory,
              &filter->population,
              number,
              plan,
              is_annealing ? shaking : plan->motion,
              filter->world->view,
              was_compact ? &whole : NULL};
    shoal_status status = weigh(&s, tempering, err);
    if (!status) status = estimate(&s, err);
    if (!status) status = resample(&s, err);
    if (!status && plan->readings.count > 0) status = recover(&s, err);
    memory->least_cost = filter->population.own.least_cost;
    return status;
}

#include "primitives/sweep.h"

unsigned shoal_sweep_strip(const shoal_device *device)
{
    return shoal_device_get_traits(device)->is_gpu ? 1 : 1024;
}

shoal_sweep shoal_sweep_over(const shoal_device *device, shoal_axis_view view, uint64_t lanes, uint64_t depth)
{
    enum { VALUES_A_CPU_ITEM = 1 << 14 };
    const bool is_gpu = shoal_device_get_traits(device)->is_gpu;
    shoal_sweep_plan plan = {view, 0, view.along * view.inner, lanes, shoal_max(1, depth)};
    plan.segments = shoal_max(1, shoal_divide_up(view.along, lanes * plan.depth));
    plan.strips = shoal_divide_up(lanes * view.inner, shoal_sweep_strip(device));
    plan.outers_an_item = is_gpu ? 1 : shoal_divide_up(VALUES_A_CPU_ITEM, shoal_max(1, plan.pitch));
    return (shoal_sweep){plan, shoal_divide_up(view.outer, plan.outers_an_item) * plan.segments * plan.strips,
                         is_gpu ? 128 : 1};
}

#include "primitives/sweep.h"

shoal_axis_view shoal_view_along(const shoal_shape *shape, size_t axis)
{
    shoal_axis_view view = {1, 1, 1};
    for (size_t i = 0; i < shape->axes; i++)
        *(i < axis ? &view.outer : i == axis ? &view.along : &view.inner) *= shape->lengths[i];
    return view;
}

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

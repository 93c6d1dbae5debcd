#include "solver/backend.h"

bool request_has_auxiliary_kernels(const ForceRequest *request)
{
    return request->follower_loads.count || request->nodal_pressure.cell_count || request->contact.contacts.count;
}

static void average_pressure(Backend *backend, const NodalPressure *pressure)
{
    backend_run(backend, KERNEL_measure_growth, pressure->element_count, pressure);
    backend_run(backend, KERNEL_average_nodal_pressure, pressure->cell_count, pressure);
    backend_run(backend, KERNEL_find_pressure_forces, pressure->cell_count, pressure);
}

void update_nodal_conditions(Backend *backend, const FollowerLoads *follower_loads, const NodalPressure *pressure)
{
    backend_run(backend, KERNEL_follow_pressure, follower_loads->count, follower_loads);
    average_pressure(backend, pressure);
}

void request_start_step(Backend *backend, const ForceRequest *request)
{
    update_nodal_conditions(backend, &request->follower_loads, &request->nodal_pressure);
}

void request_end_step(Backend *backend, const ForceRequest *request, const TimeStep *step)
{
    KinematicContact contact = request->contact;
    contact.step = step;
    const int64_t lanes = backend_lanes(backend);
    backend_run(backend, KERNEL_collide, DIVIDE_UP(contact.contacts.count, lanes) * lanes, &contact);
}

void request_add_inner_forces(Backend *backend, const ForceRequest *request, const void *displacement, void *forces)
{
    NodalPressure pressure = request->nodal_pressure;
    pressure.displacement = displacement;
    pressure.forces = forces;
    average_pressure(backend, &pressure);
    backend_run(backend, KERNEL_collect_pressure_forces, pressure.cell_count, &pressure);
}

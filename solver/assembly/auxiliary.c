#include "solver/backend.h"

bool request_has_extras(const ForceRequest *request)
{
    return request->pressures.count || request->nodal_pressure.cell_count || request->collision.contacts.count;
}

static void average_pressure(Backend *backend, const NodalPressure *pressure)
{
    backend_run(backend, KERNEL_measure_growth, pressure->element_count, pressure);
    backend_run(backend, KERNEL_find_tension, pressure->cell_count, pressure);
    backend_run(backend, KERNEL_apply_tension, pressure->cell_count, pressure);
}

void request_start_step(Backend *backend, const ForceRequest *request)
{
    backend_run(backend, KERNEL_follow_pressure, request->pressures.count, &request->pressures);
    average_pressure(backend, &request->nodal_pressure);
}

void request_end_step(Backend *backend, const ForceRequest *request, const Step *step)
{
    Collision collision = request->collision;
    collision.step = step;
    const int64_t lanes = backend_lanes(backend);
    backend_run(backend, KERNEL_collide, DIVIDE_UP(collision.contacts.count, lanes) * lanes, &collision);
}

void request_add_inner_forces(Backend *backend, const ForceRequest *request, const void *displacement, void *forces)
{
    NodalPressure pressure = request->nodal_pressure;
    pressure.displacement = displacement;
    pressure.forces = forces;
    average_pressure(backend, &pressure);
    backend_run(backend, KERNEL_collect_tension, pressure.cell_count, &pressure);
}

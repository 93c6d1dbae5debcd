#include "solver/model/steering.h"

static Status add_scaled_curve(Model *model, int32_t *curve, double scale, Error *err)
{
    const Curve given = model->curves.items[*curve];
    Curve own = {"", .count = *curve == CONSTANT_CURVE ? 2 : given.count, .last_corner = given.last_corner};
    ALLOCATE(&model->pool, own.points, MAX(own.count, 2));
    /* What has no curve changes only in a nonlinear static analysis. */
    for (int32_t k = 0; k < own.count; k++) {
        own.points[k][0] = *curve != CONSTANT_CURVE                            ? given.points[k][0]
                           : model->analysis.type == ANALYSIS_NONLINEAR_STATIC ? k * model->analysis.end_time
                                                                               : k - 1;
        own.points[k][1] = scale * model_factor(model, *curve, own.points[k][0]);
    }
    *curve = (int32_t)model->curves.count;
    APPEND(&model->pool, model->curves, own);
    return STATUS_OK;
}

Status model_make_steerable(Model *model, Error *err)
{
    for (int64_t h = 0; h < model->dirichlets.count; h++) {
        Dirichlet *dirichlet = &model->dirichlets.items[h];
        TRY(add_scaled_curve(model, &dirichlet->curve, dirichlet->value, err));
        dirichlet->value = 1;
    }
    for (int64_t o = 0; o < model->obstacles.count; o++)
        TRY(add_scaled_curve(model, &model->obstacles.items[o].curve, 1, err));
    return STATUS_OK;
}

static void set_ramp(Curve *curve, double now, double from, double then, double to)
{
    curve->count = 2;
    curve->steered = true;
    curve->points[0][0] = now;
    curve->points[0][1] = from;
    curve->points[1][0] = then;
    curve->points[1][1] = to;
}

void model_steer_dirichlet(Model *model, int32_t dirichlet, double target, double now, double then)
{
    set_ramp(&model->curves.items[model->dirichlets.items[dirichlet].curve], now,
             model_prescribed_value(model, dirichlet, now), then, target);
}

void model_steer_obstacle(Model *model, int32_t index, const double home[3], const double displacement[3], double now,
                          double then)
{
    Obstacle *obstacle = &model->obstacles.items[index];
    const double factor = model_factor(model, obstacle->curve, now);
    for (int i = 0; i < 3; i++) {
        obstacle->point[i] += factor * obstacle->displacement[i];
        obstacle->displacement[i] = home[i] + displacement[i] - obstacle->point[i];
    }
    set_ramp(&model->curves.items[obstacle->curve], now, 0, then, 1);
}

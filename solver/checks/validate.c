#include "solver/checks/validate.h"

#include "solver/analysis/dynamics.h"
#include "solver/analysis/stiffness.h"
#include "solver/reference/reference.h"

/* Rounding adds up over the steps, so displacements get more room than the forces of one evaluation. */
static const double force_tolerances[PRECISION_COUNT] = {1e-10, 1e-4};
static const double motion_tolerances[PRECISION_COUNT] = {1e-8, 1e-3};

static bool verdict_passes(const Verdict *verdict)
{
    return verdict->difference.relative <= verdict->tolerance;
}

static void conclude(Validation *validation)
{
    const bool displaced_wrongly = !verdict_passes(&validation->displacement);
    validation->passed = !displaced_wrongly && verdict_passes(&validation->force);
    validation->first_step = validation->steps;
    validation->worst_node = (displaced_wrongly ? validation->displacement : validation->force).difference.worst_node;
}

/* Runs both again side by side. */
static Status find_first_step(Dynamics *dynamics, const Schedule *schedule, double found[][3], Validation *validation,
                              Error *err)
{
    const Problem *problem = dynamics->problem;
    SCOPED(reference_motion_release) ReferenceMotion reference = {0};
    TRY(reference_motion_start(problem->model, schedule->time_step, &reference, err));
    TRY(dynamics_start(dynamics, *schedule, err));
    while (reference.step < schedule->steps) {
        dynamics_advance(dynamics, 1);
        TRY(reference_motion_step(&reference, err));
        TRY(problem_download(problem, problem->settings.assembly.precision, dynamics->request.motion.displacement,
                             found, err));
        const Difference difference = difference_between(problem->layout.node_count, found, reference.displacement);
        if (!(difference.relative <= validation->displacement.tolerance)) {
            validation->first_step = reference.step;
            validation->worst_node = difference.worst_node;
            break;
        }
    }
    return STATUS_OK;
}

static Status validate_explicit(const Problem *problem, const Solution *solution, Validation *validation, Error *err)
{
    const int32_t node_count = problem->layout.node_count;
    const Schedule *schedule = &solution->schedule;
    SCOPED(reference_motion_release) ReferenceMotion reference = {0};
    TRY(reference_motion_start(problem->model, schedule->time_step, &reference, err));
    while (reference.step < schedule->steps) {
        TRY(reference_motion_step(&reference, err));
        log_progress(problem->log, "reference: step %lld of %lld", (long long)reference.step,
                     (long long)schedule->steps);
    }
    validation->steps = schedule->steps;
    validation->displacement = (Verdict){difference_between(node_count, solution->displacement, reference.displacement),
                                         motion_tolerances[problem->settings.assembly.precision]};

    SCOPED(dynamics_release) Dynamics dynamics = {0};
    SCOPED(force_trial_release) ForceTrial trial = {0};
    TRY(dynamics_open(problem, &dynamics, err));
    TRY(force_trial_make(problem, reference.displacement, &trial, err));
    TRY(dynamics_forces(&dynamics, trial.displacement, trial.found, err));
    validation->force.difference = difference_between(node_count, trial.found, trial.expected);
    conclude(validation);
    return validation->passed ? STATUS_OK : find_first_step(&dynamics, schedule, trial.found, validation, err);
}

static Status validate_static(const Problem *problem, const Solution *solution, Validation *validation, Error *err)
{
    const int32_t node_count = problem->layout.node_count;
    const double tolerance = problem->settings.solver.tolerance;
    SCRATCH(scratch);
    double(*expected)[3] = NULL;
    ALLOCATE(&scratch, expected, node_count);
    TRY(reference_equilibrium(problem->model, fmin(1e-10, tolerance), expected, err));
    validation->steps = 1;
    validation->displacement =
        (Verdict){difference_between(node_count, solution->displacement, expected), fmax(1e-6, 100 * tolerance)};

    SCOPED(stiffness_release) Stiffness stiffness = {0};
    SCOPED(force_trial_release) ForceTrial trial = {0};
    TRY(stiffness_open(problem, &stiffness, err));
    stiffness.assembly->assemble(stiffness.assembly);
    TRY(force_trial_make(problem, NULL, &trial, err));
    TRY(stiffness_forces(&stiffness, trial.displacement, trial.found, err));
    validation->force.difference = difference_between(node_count, trial.found, trial.expected);
    conclude(validation);
    return STATUS_OK;
}

Status validate(const Problem *problem, Validation *validation, Error *err)
{
    *validation = (Validation){.force.tolerance = force_tolerances[problem->settings.assembly.precision]};
    SCOPED(solution_release) Solution solution = {0};
    TRY(solve(problem, &solution, err));
    return problem->model->analysis.type == ANALYSIS_EXPLICIT ? validate_explicit(problem, &solution, validation, err)
                                                              : validate_static(problem, &solution, validation, err);
}

Status validation_explain(const Problem *problem, const Validation *validation, Error *err)
{
    error_format(err,
                 "the %s differs from the reference: displacements by %.1e (limit %.0e), forces by %.1e (limit "
                 "%.0e); first in step %lld of %lld, and most at ",
                 problem->backend->name, validation->displacement.difference.relative,
                 validation->displacement.tolerance, validation->force.difference.relative, validation->force.tolerance,
                 (long long)validation->first_step, (long long)validation->steps);
    mesh_describe_node(&problem->model->mesh, validation->worst_node, err);
    return STATUS_FAILED;
}

/* Kernels that are written once and run by every back end. Each is a function of its arguments and one
 * index; the calls for different indices are independent. A reduction also returns a value to combine. */
#ifndef SOLVER_KERNELS_TABLE_H
#define SOLVER_KERNELS_TABLE_H

#include "solver/kernels/added_loads.h"
#include "solver/kernels/contact/impulses.h"
#include "solver/kernels/contact/pairing.h"
#include "solver/kernels/contact/tractions.h"
#include "solver/kernels/follower_loads.h"
#include "solver/kernels/halo.h"
#include "solver/kernels/lanczos.h"
#include "solver/kernels/matrix.h"
#include "solver/kernels/multigrid/coarsest.h"
#include "solver/kernels/multigrid/galerkin.h"
#include "solver/kernels/multigrid/prolongation.h"
#include "solver/kernels/multigrid/triples.h"
#include "solver/kernels/nodal_pressure.h"
#include "solver/kernels/pressure_cells.h"
#include "solver/kernels/pressure_skew.h"
#include "solver/kernels/reduction.h"
#include "solver/kernels/residual.h"
#include "solver/kernels/saddle_point.h"
#include "solver/kernels/solids.h"
#include "solver/kernels/subspace.h"
#include "solver/kernels/temperatures.h"
#include "solver/kernels/vectors.h"

/* A GPU compiles each group by itself, side by side with the others. Explicit steps need only the first. */
#define EACH_COMMON_MAP(ROW)                       \
    ROW(combine, Combination)                      \
    ROW(follow_loads, FollowerLoads)               \
    ROW(collide, KinematicContact)                 \
    ROW(note_contact_velocity, KinematicContact)   \
    ROW(raise_contact_peak, KinematicContact)      \
    ROW(set_point_temperatures, PointTemperatures) \
    ROW(find_imbalance, ListedImbalances)          \
    ROW(move_listed, ListedItems)                  \
    ROW(pack_halo, HaloCopy)                       \
    ROW(unpack_halo, HaloCopy)                     \
    ROW(set_added_load, AddedLoads)                \
    ROW(join_cut_cell, NodalPressure)

#define EACH_COMMON_REDUCTION(ROW)                       \
    ROW(dot, VectorPair, REDUCE_SUM)                     \
    ROW(add_up, VectorPair, REDUCE_SUM)                  \
    ROW(kinetic_energy, Velocities, REDUCE_SUM)          \
    ROW(combine_and_square, Combination, REDUCE_SUM)     \
    ROW(find_net_force, ResidualTerms, REDUCE_SUM)       \
    ROW(digest, Words, REDUCE_SUM)                       \
    ROW(perturb, LanczosIteration, REDUCE_SUM)           \
    ROW(difference_forces, LanczosIteration, REDUCE_SUM) \
    ROW(orthogonalize, LanczosIteration, REDUCE_MAX)     \
    ROW(find_damping_force, AddedLoads, REDUCE_SUM)      \
    ROW(largest_real, Reals, REDUCE_MAX)                 \
    ROW(largest_product, VectorPair, REDUCE_MAX)

#define EACH_PATTERN_MAP(ROW)              \
    ROW(scan_chunk, Scan)                  \
    ROW(multiply_patterns, PatternProduct) \
    ROW(mark_columns, MarkedProduct)       \
    ROW(read_marks, MarkedProduct)         \
    ROW(prune_links, Targeting)            \
    ROW(sign_row, SignedPattern)           \
    ROW(claim_place, Transposition)        \
    ROW(take_place, Transposition)         \
    ROW(rank_place, Transposition)         \
    ROW(survey_node, Aggregation)          \
    ROW(judge_links, Aggregation)          \
    ROW(spread_keys, Aggregation)          \
    ROW(join_root, Aggregation)            \
    ROW(join_core, Aggregation)            \
    ROW(centre_aggregate, Centring)        \
    ROW(weigh_links, Targeting)            \
    ROW(find_targets, Targeting)

#define EACH_PATTERN_REDUCTION(ROW)  \
    ROW(sum_chunk, Scan, REDUCE_SUM) \
    ROW(elect_root, Aggregation, REDUCE_SUM)

#define EACH_COARSENING_MAP(ROW)                 \
    ROW(scale_node, Scaling)                     \
    ROW(interpolate_edges, Prolongation)         \
    ROW(smooth_aggregate, Prolongation)          \
    ROW(smooth_aggregate_of_nodes, Prolongation) \
    ROW(multiply_image, Galerkin)                \
    ROW(multiply_coarse, Galerkin)               \
    ROW(multiply_by_map, MatrixReduction)        \
    ROW(add_slave_rows, MatrixReduction)         \
    ROW(mirror_slave_rows, MatrixReduction)      \
    ROW(fill_diagonal, MatrixDiagonal)           \
    ROW(mirror_block, Galerkin)

#define EACH_COARSENING_REDUCTION(ROW) ROW(stiffen_diagonal, MatrixDiagonal, REDUCE_SUM)

#define EACH_ITERATION_MAP(ROW)             \
    ROW(constrain_row, ConstrainedMatrix)   \
    ROW(invert_diagonal, DiagonalInversion) \
    ROW(flag_long_row, Slicing)             \
    ROW(rank_row, Slicing)                  \
    ROW(measure_slice, Slicing)             \
    ROW(fill_lane, Slicing)                 \
    ROW(multiply_lane, SlicedProduct)       \
    ROW(find_dilation_gap, PressureProduct) \
    ROW(smooth_pressure, ChebyshevStep)     \
    ROW(enter_cycle, Passage)               \
    ROW(densify_rows, Densifying)           \
    ROW(eliminate, Elimination)             \
    ROW(multiply_dense, DenseProduct)

#define EACH_ITERATION_REDUCTION(ROW)                     \
    ROW(descend, Descent, REDUCE_SUM)                     \
    ROW(clear_constrained, ConstrainedVector, REDUCE_SUM) \
    ROW(apply_diagonal, DiagonalProduct, REDUCE_SUM)      \
    ROW(excess_residual, RoundedResidual, REDUCE_SUM)     \
    ROW(add_pressure_forces, PressureProduct, REDUCE_SUM) \
    ROW(measure_residual, Passage, REDUCE_SUM)            \
    ROW(leave_cycle, Passage, REDUCE_SUM)                 \
    ROW(dot_triples, TriplePair, REDUCE_SUM)              \
    ROW(add_triples, TriplePair, REDUCE_SUM)              \
    ROW(draw_triples, TriplePair, REDUCE_SUM)

#define EACH_SOLID_MAP(ROW)                    \
    ROW(gather_solid_forces, SolidBlock)       \
    ROW(scatter_solid_row, SolidBlock)         \
    ROW(gather_solid_row, SolidBlock)          \
    ROW(find_cell_pressure, CellPressures)     \
    ROW(add_cell_forces, CellPressures)        \
    ROW(find_cell_vector, CellPressures)       \
    ROW(add_cell_row, CellPressures)           \
    ROW(find_point_masses, SolidBlock)         \
    ROW(gather_mass_row, SolidBlock)           \
    ROW(add_pressure_stiffness, ResidualTerms) \
    ROW(multiply_pressure_skew, SkewProduct)   \
    ROW(prescribe, ResidualTerms)              \
    ROW(take_pressure_row, PressureColumns)    \
    ROW(add_pressure_products, PressureUpdate) \
    ROW(add_mass, MassProduct)                 \
    ROW(sum_gram_tile, Gram)                   \
    ROW(sum_gram_chunks, Gram)                 \
    ROW(interleave_bundle, BundleProduct)      \
    ROW(multiply_bundle, BundleProduct)        \
    ROW(mix_vectors, Mixing)                   \
    ROW(draw_noise, Noise)

#define EACH_SOLID_REDUCTION(ROW)                 \
    ROW(multiply_mass, MassProduct, REDUCE_SUM)   \
    ROW(fill_schur_row, SchurFilling, REDUCE_MAX) \
    ROW(diagonal_ratio, MassProduct, REDUCE_SUM)  \
    ROW(find_prescribed_increment, ResidualTerms, REDUCE_MAX)

/* Only a model that has surfaces in contact loads these. */
#define EACH_PAIRING_MAP(ROW)                 \
    ROW(gather_surface_motion, SurfaceMotion) \
    ROW(fit_branch, Pairing)                  \
    ROW(find_candidates, Pairing)             \
    ROW(clip_candidates, Pairing)             \
    ROW(start_points, Pairing)                \
    ROW(list_origins, Pairing)                \
    ROW(make_points, Pairing)                 \
    ROW(sort_places, Pairing)                 \
    ROW(sum_contact_face, SurfaceContact)     \
    ROW(follow_surface, Impulses)             \
    ROW(find_overclosures, Impulses)          \
    ROW(move_pairing, Impulses)               \
    ROW(weigh_contact_faces, Impulses)        \
    ROW(weigh_contact_node, Impulses)         \
    ROW(find_impulses, Impulses)              \
    ROW(sum_face_impulses, Impulses)          \
    ROW(push_contact_nodes, Impulses)

#define EACH_PAIRING_REDUCTION(ROW) ROW(renew_allowance, Allowances, REDUCE_MAX)

#define EACH_TRACTION_MAP(ROW)             \
    ROW(find_traction, Tractions)          \
    ROW(add_contact_force, Tractions)      \
    ROW(keep_friction, Tractions)          \
    ROW(take_direction, Tractions)         \
    ROW(foresee_direction, Tractions)      \
    ROW(find_arrest, Tractions)            \
    ROW(multiply_friction_skew, Tractions) \
    ROW(add_point_forces, Tractions)       \
    ROW(add_contact_stiffness, Tractions)  \
    ROW(shift_diagonal, DiagonalShift)

#define EACH_TRACTION_REDUCTION(ROW)               \
    ROW(update_multiplier, Tractions, REDUCE_MAX)  \
    ROW(sum_normal_force, Tractions, REDUCE_SUM)   \
    ROW(lacks_blocks, Tractions, REDUCE_MAX)       \
    ROW(find_surface_drift, Tractions, REDUCE_MAX) \
    ROW(find_overrun, Tractions, REDUCE_MAX)

/* These evaluate the law, and a GPU compiles them for each behaviour. */
#define EACH_BLOCK_MAP(ROW) ROW(find_solid_tangents, SolidBlock)
#define EACH_BLOCK_REDUCTION(ROW) ROW(find_solid_forces, SolidBlock, REDUCE_MAX)

#define EACH_GROUP(GROUP_ROW, ROW) \
    GROUP_ROW(COMMON, ROW)         \
    GROUP_ROW(PATTERN, ROW)        \
    GROUP_ROW(COARSENING, ROW)     \
    GROUP_ROW(ITERATION, ROW)      \
    GROUP_ROW(SOLID, ROW) GROUP_ROW(PAIRING, ROW) GROUP_ROW(TRACTION, ROW) GROUP_ROW(BLOCK, ROW)
#define GROUP_ENUMERATOR(group, ROW) KERNELS_##group,
typedef enum { EACH_GROUP(GROUP_ENUMERATOR, ) KERNEL_GROUP_COUNT } KernelGroup;

/* Whether a GPU launches them while the kernel before ends. Only short kernels gain by that. */
PORTABLE bool launches_overlap(KernelGroup group)
{
    return group == KERNELS_COMMON || group == KERNELS_ITERATION || group == KERNELS_PAIRING;
}

#define MAPS_OF_GROUP(group, ROW) EACH_##group##_MAP(ROW)
#define REDUCTIONS_OF_GROUP(group, ROW) EACH_##group##_REDUCTION(ROW)
#define EACH_MAP(ROW) EACH_GROUP(MAPS_OF_GROUP, ROW)
#define EACH_REDUCTION(ROW) EACH_GROUP(REDUCTIONS_OF_GROUP, ROW)

typedef enum { REDUCE_SUM, REDUCE_MAX } Reduction;

/* Both start from 0. */
PORTABLE double reduce_pair(Reduction reduction, double a, double b)
{
    return reduction == REDUCE_SUM ? a + b : MAX(a, b);
}

#define KERNEL_ENUMERATOR(name, ...) KERNEL_##name,
typedef enum { EACH_MAP(KERNEL_ENUMERATOR) EACH_REDUCTION(KERNEL_ENUMERATOR) KERNEL_COUNT } Kernel;

#define KERNEL_ARGUMENTS(name, Arguments, ...) typedef Arguments name##_arguments;
EACH_MAP(KERNEL_ARGUMENTS)
EACH_REDUCTION(KERNEL_ARGUMENTS)

#endif

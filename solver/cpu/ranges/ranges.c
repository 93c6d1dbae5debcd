/* One loop for each row of solver/kernels/table.h. Built once for each set of vector instructions. */
#include "solver/cpu/machine.h"

#define MAP_RANGE(name, Arguments)                                                \
    static double name##_range(const void *arguments, int64_t first, int64_t end) \
    {                                                                             \
        const Arguments own = *(const Arguments *)arguments;                      \
        for (int64_t i = first; i < end; i++)                                     \
            name(own, i);                                                         \
        return 0;                                                                 \
    }
#define REDUCE_RANGE(name, Arguments, reduction)                                  \
    static double name##_range(const void *arguments, int64_t first, int64_t end) \
    {                                                                             \
        const Arguments own = *(const Arguments *)arguments;                      \
        double value = 0;                                                         \
        for (int64_t i = first; i < end; i++)                                     \
            value = reduce_pair(reduction, value, name(own, i));                  \
        return value;                                                             \
    }
EACH_MAP(MAP_RANGE)
EACH_REDUCTION(REDUCE_RANGE)

#define MAP_ROW(name, Arguments) {name##_range, REDUCE_SUM},
#define REDUCTION_ROW(name, Arguments, reduction) {name##_range, reduction},
const KernelRange JOIN(kernel_ranges_, VARIANT)[KERNEL_COUNT] = {EACH_MAP(MAP_ROW) EACH_REDUCTION(REDUCTION_ROW)};

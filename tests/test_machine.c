/* The share of a machine that valence takes. */
#include "base/cgroup.h"
#include "base/threads.h"
#include "tests/support/support.h"

static void put_file(const char *folder, const char *name, const char *text)
{
    OK(folder_create(scratch_path(folder), &test_error));
    scratch_file(format_text("%s/%s", folder, name), text);
}

static Allowance allowance_in(const char *mounts, const char *membership)
{
    return cgroup_read(scratch_file("membership", membership), scratch_path(mounts));
}

TEST(the_tightest_limit_of_a_group_and_its_ancestors_holds)
{
    put_file("v2/job", "memory.max", "4000000000\n");
    put_file("v2/job", "cpu.max", "max 100000\n");
    put_file("v2/job/step", "memory.max", "max\n");
    put_file("v2/job/step", "cpu.max", "250000 100000\n");
    const Allowance second = allowance_in("v2", "0::/job/step\n");
    assert_true(second.bytes == 4e9 && second.cores == 2.5);
    assert_true(isinf(allowance_in("v2", "0::/job\n").cores) && isinf(allowance_in("v2", "0::/\n").bytes));

    /* As in a container, whose mounts start at its own group. */
    put_file("v1/memory", "memory.limit_in_bytes", "1000000\n");
    put_file("v1/cpu,cpuacct", "cpu.cfs_quota_us", "50000\n");
    put_file("v1/cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
    put_file("v1/cpu,cpuacct/free", "cpu.cfs_quota_us", "-1\n");
    put_file("v1/cpu,cpuacct/free", "cpu.cfs_period_us", "100000\n");
    const Allowance first = allowance_in("v1", "5:memory:/docker/abc\n4:cpu,cpuacct:/free\n1:name=systemd:/\n");
    assert_true(first.bytes == 1e6 && first.cores == 0.5);
}

/* A model of 16 cores, some of them busy. Returns the share of the time in which a thread had to share one. */
static double run_team(Team *team, int busy, double from, double to, double *mean_size)
{
    enum { CORES = 16 };
    const int looks = (int)((to - from) / 0.01);
    int stalled = 0;
    *mean_size = 0;
    for (int look = 1; look <= looks; look++) {
        const int size = CORES - team->missing;
        const int sharing = size > 1 ? MAX(0, size - (CORES - busy)) : 0;
        stalled += sharing > 0;
        *mean_size += (double)size / looks;
        team_adapt(team, CORES, (TeamLook){from + 0.01 * look, 0.01, 0.005 * sharing + 1e-4, sharing ? 2 : 500});
    }
    return (double)stalled / looks;
}

TEST(a_team_keeps_to_the_free_cores_and_grows_back)
{
    for (int busy = 0; busy <= 16; busy += 4) {
        Team team = {0};
        double size = 0;
        assert_true(run_team(&team, busy, 1, 21, &size) < 0.03);
        EXPECT_NEAR(size, MAX(1, 16 - busy), busy ? 1 : 1e-9);
        run_team(&team, 0, 21, 25, &size);
        assert_int_equal(team.missing, 0);
    }
}

TEST(long_regions_keep_all_their_threads)
{
    Team team = {0};
    team_adapt(&team, 16, (TeamLook){1, 0.5, 4, 2});
    assert_int_equal(team.missing, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_limit_of_a_group_and_its_ancestors_holds),
        cmocka_unit_test(a_team_keeps_to_the_free_cores_and_grows_back),
        cmocka_unit_test(long_regions_keep_all_their_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

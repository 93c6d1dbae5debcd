#!/bin/sh
# In a copy of the sources, with a stand-in for ctest: only a pass is recorded, and a changed kernel makes it stale.
set -eux
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r base gpu mesh scripts solver "$copy"
cd "$copy"
mkdir tests failing passing
printf '#!/bin/sh\nexit 8\n' >failing/ctest
printf '#!/bin/sh\n' >passing/ctest
chmod +x failing/ctest passing/ctest

if PATH="$copy/failing:$PATH" scripts/test-gpu; then exit 1; fi
scripts/gpu-digest --check | grep '^warning'
PATH="$copy/passing:$PATH" scripts/test-gpu
scripts/gpu-digest --check | grep 'are those that last passed'
echo >>solver/physics/motion.h
scripts/gpu-digest --check | grep '^warning'

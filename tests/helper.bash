# Loaded by every Bats file. TRACEWEIR_BUILD names the build under test.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${TRACEWEIR_BUILD:-$ROOT/build}
export PATH=$BUILD/bin:$BUILD/tests:$PATH LC_ALL=C COLUMNS=100

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

# Sourced by ./test --sanitize. Builds under ASan and UBSan, and points $build and $venv at that.

need_packages clang-22 libclang-rt-22-dev
build=$build/sanitize
say "building under the sanitizers"
quietly cmake -S . -B "$build" -G Ninja -DCMAKE_CXX_COMPILER="${CXX:-clang++-22}" \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DEINLOOM_SANITIZE=ON -DEINLOOM_TESTS=ON \
  -DEINLOOM_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python" ${CMAKE_ARGS:-} ||
  fail "the build failed"
quietly cmake --build "$build" || fail "the build failed"

# A second environment, with its own Python and einloom, and the other packages of the first.
packages_of() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))'; }
others=$(packages_of "$venv")
"$venv/bin/python" -m venv --clear --without-pip "$build/venv"
venv=$build/venv
packages=$(packages_of "$venv")
echo "import site; site.addsitedir(r'''$others''')" >"$packages/others.pth"
cp -R python/einloom "$packages"
cp --remove-destination "$build"/_core.*.so "$packages/einloom"
cp --remove-destination "$build/einloom" "$build/tests/python" "$venv/bin"
ln -sf python "$venv/bin/python3"

# Findings go to files, so that no test can take one for the failure that it expects.
findings=$build/findings
rm -rf "$findings" && mkdir "$findings"
reports="log_path=\"$findings/log\":external_symbolizer_path=\"$(command -v addr2line)\""
export ASAN_OPTIONS=$reports:handle_abort=1 UBSAN_OPTIONS=$reports:print_stacktrace=1
trap 'if cat "$findings"/* >&2 2>/dev/null; then fail "the sanitizers found faults"; fi' EXIT

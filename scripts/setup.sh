# Sourced by ./run, ./test and .ci/run, with $root set. All that it prints goes to standard error.

venv=$root/.venv
build=$root/build
python=${PYTHON:-python3}
cores=$(getconf _NPROCESSORS_ONLN)
unmet_packages=()

say() { echo "einloom: $*" >&2; }

fail() {
  say "$*"
  ((${#unmet_packages[@]} == 0)) ||
    say "packages are missing; as root, run: apt-get install ${unmet_packages[*]}"
  exit 1
}

# Copies its input, while a terminal shows the latest line.
ticker() {
  [[ -t 2 ]] || { cat; return; }
  local line
  while IFS= read -r line || [[ -n $line ]]; do
    printf '%s\n' "$line"
    printf '\r\e[K%.78s' "${line//$'\r'/ }" >&2
  done
  printf '\r\e[K' >&2
}

# Runs a command, and prints its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null | ticker) || { echo "$output" >&2; return 1; }
}

# Installs those of the Debian packages that are missing. Without the right to, it goes on, since
# the user may have the same tools from elsewhere.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  # The first command is there for sudo to ask for the password in plain view.
  if command -v "${as_root[0]}" >/dev/null && "${as_root[@]}" true; then
    quietly "${as_root[@]}" apt-get update || true
    quietly "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}" && return
  fi
  say "could not install them as root; trying without them"
  unmet_packages+=("${missing[@]}")
}

# Makes .venv. It and CMake's caches hold absolute paths, so they are of no use after a move.
need_venv() {
  local made_in=$venv/.checkout options=()
  [[ -e $made_in && $(<"$made_in") == "$root" ]] && "$venv/bin/python" -c 'import pip' 2>/dev/null &&
    return
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
    fail "$python is not Python 3.10 or later; name one that is, as in PYTHON=python3.12 $0"
  if [[ -e $made_in ]]; then
    say "making .venv anew, since the checkout has moved or its Python has gone"
    options=(--clear)
    [[ ! -d $build ]] || find "$build" -maxdepth 2 -name CMakeCache.txt -delete
  fi
  if [[ -e $made_in ]] || ! "$venv/bin/python" -c 'import pip' 2>/dev/null; then
    quietly "$python" -m venv "${options[@]}" "$venv" || fail "could not make .venv"
  fi
  echo "$root" >"$made_in"
}

# Installs a set of Python requirements into .venv, unless that set is there already.
need_python() {
  local stamp
  stamp=$venv/.requirements-$(cksum <<<"$*" | cut -d' ' -f1)
  [[ -e $stamp ]] && return
  say "installing $* into .venv"
  quietly "$venv/bin/python" -m pip install "$@" || fail "pip could not install them"
  touch "$stamp"
}

# The requirements on those lines of pyproject.toml that have one of these keys, as in 'a|b'.
requirements() { grep -E "^($1) = \[" "$root/pyproject.toml" | grep -o '"[^"]*"' | tr -d '"'; }

# All that a build needs. CMake comes from PyPI, since the system's may be too old.
need_tools() {
  need_packages g++ python3-venv python3-dev libfmt-dev libyaml-dev nlohmann-json3-dev libcli11-dev
  [[ -n ${CXX:-} ]] || command -v c++ >/dev/null || fail "there is no C++ compiler"
  need_venv
  need_python "cmake>=3.24" ninja $(requirements 'requires|dependencies')
  export PATH=$venv/bin:$PATH
}

is_built() {
  [[ -x $venv/bin/einloom && -e $venv/.built ]] &&
    [[ -z $(cd "$root" && find CMakeLists.txt pyproject.toml cmake builtins src python \
      -name __pycache__ -prune -o -newer "$venv/.built" -print -quit) ]]
}

# Builds in build/, which the tests share, and installs into .venv.
install_einloom() {
  is_built && return
  # Another run may be at it already. Not every system has flock.
  flock 9 2>/dev/null || true
  is_built && return
  need_tools
  say "building; the first time takes a few minutes"
  touch "$venv/.building"
  quietly "$venv/bin/python" -m pip install --verbose --no-build-isolation --no-deps \
    --force-reinstall --config-settings=build-dir="$build" \
    --config-settings=cmake.define.EINLOOM_TESTS=OFF "$root" || fail "the build failed"
  mv "$venv/.building" "$venv/.built"
} 9<"$root/run"

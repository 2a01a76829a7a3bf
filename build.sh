#!/usr/bin/env bash
# Builds, serves and checks Likeness. Everything it installs goes under target/ or www/node_modules/.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'END'
Usage: ./build.sh [COMMAND]

  build            dist/ (the site), pkg/ (the npm package) and target/release/likeness; the default
  serve            build, then serve dist/ on localhost
  test             build, then run format, lint and type checks and the Rust, Node, Python and browser tests
  models           build the command, then fetch and pack the networks beside it
  web              rebuild only the wasm, the package and the site
  page             rebuild only the package and the site
  cargo ...        run cargo with the settings below, as in: cargo test --release --test rust labels
  lint             run only the format, lint and type checks of the TypeScript and JavaScript
  bench            time every feature beside its peers, on the samples and large inputs made from them
  bench NAME ...   run benches/NAME with the arguments that follow

Settings:
  LIKENESS_QUICK=1      build incrementally, without whole-program optimisation, while developing
  CHROMIUM, FIREFOX     the browsers to test in, if they are not on PATH
END
}

export PATH="$PWD/target/tools/bin:$PWD/www/node_modules/.bin:$PATH"
readonly WASM_TARGET=wasm32-unknown-unknown
# Each network: its name under huggingface.co/facebook, its revision, and the SHA-256 of its model.safetensors.
readonly MODELS=(
  "dinov2-small ed25f3a31f01632728cabb09d1542f84ab7b0056 ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
  "sam2.1-hiera-tiny de431c4043854a71d8101e17995dfe596bf101a5 48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"
)
# Sorted by name and not inlined, copies of a generic function lie side by side, where gzip finds them.
export WASM_OPT_FLAGS="-O2 --one-caller-inline-max-function-size 0 --reorder-functions-by-name"

readonly QUICK=${LIKENESS_QUICK:-0}
if [ "$QUICK" != 0 ]; then
  export CARGO_PROFILE_RELEASE_{LTO=off,INCREMENTAL=true,CODEGEN_UNITS=256,OPT_LEVEL=2}
fi

step() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'build.sh: %s\n' "$*" >&2; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is missing. $2"; }

set_up() {
  need cargo "Install Rust from https://rustup.rs"
  need npm "Install Node.js 20.19 or later from https://nodejs.org"
  node -e 'const [major, minor] = process.versions.node.split("."); const v = major * 100 + +minor; process.exit(+(v < 2019 || (v >= 2100 && v < 2212)))' ||
    fail "Node.js $(node --version) will not do. Install 20.19, or 22.12 or later, from https://nodejs.org"
  if [ ! -d "$(rustc --print target-libdir --target $WASM_TARGET)" ]; then
    need rustup "Install it from https://rustup.rs, or add Rust's $WASM_TARGET target another way"
    rustup target add $WASM_TARGET
  fi
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
    step "Installing wasm-bindgen $version (once; a few minutes)"
    cargo install wasm-bindgen-cli --version "$version" --bin wasm-bindgen --locked --debug --root target/tools
  fi
  if ! cmp -s www/package-lock.json www/node_modules/.installed; then
    step "Installing npm packages"
    npm ci --prefix www
    cp www/package-lock.json www/node_modules/.installed
  fi
}

build_command() {
  step "Building the command"
  cargo build --release
}

has_hash() {
  [ -f "$1" ] && [ "$({ sha256sum "$1" || shasum -a 256 "$1"; } 2>/dev/null | cut -c-64)" = "$2" ]
}

# The packed model goes beside the command, where both the command and the site's build look for it.
build_model() {
  local name=$1 revision=$2 hash=$3
  local url=https://huggingface.co/facebook/$name/resolve/$revision/model.safetensors
  local weights=target/$name.safetensors packed=target/release/$name.bin
  if ! has_hash "$weights" "$hash"; then
    step "Downloading $name (once)"
    need curl "Install it with your system's package manager"
    curl --fail --location --progress-bar --retry 2 --connect-timeout 20 --output "$weights" "$url" || true
  fi
  if has_hash "$weights" "$hash"; then
    target/release/likeness model install "$weights" --out "$packed" >/dev/null
  else
    rm -f "$weights" "$packed"
    step "$name is missing, so this build has all but what needs it (see docs/model.md)."
    echo "Build again when online, or save $url as $weights." >&2
  fi
}

build_models() {
  for model in "${MODELS[@]}"; do build_model $model; done
}

build_wasm() {
  step "Building the wasm"
  cargo rustc --release --lib --no-default-features --target $WASM_TARGET --crate-type cdylib
  wasm-bindgen --target web --omit-default-module-path --out-dir www/lib/wasm target/$WASM_TARGET/release/likeness.wasm
  if [ "$QUICK" = 0 ]; then
    wasm-opt $WASM_OPT_FLAGS www/lib/wasm/likeness_bg.wasm -o www/lib/wasm/likeness_bg.wasm
  fi
}

build_page() {
  step "Building the package and the site"
  rm -rf pkg
  tsc -p www/lib
  mkdir pkg/wasm
  cp www/lib/wasm/likeness{.js,_bg.wasm} pkg/wasm
  # Users' compilers would otherwise need a setting for a feature that the package never uses.
  grep -v Symbol.dispose www/lib/wasm/likeness.d.ts >pkg/wasm/likeness.d.ts
  cp www/lib/{package.json,README.md} LICENSE-* pkg
  vite build www --logLevel warn
  # The wasm holds a font.
  cp src/drawing/inter.LICENSE.txt pkg
  cp src/drawing/inter.LICENSE.txt dist
}

build() {
  build_command
  build_models
  build_wasm
  build_page
}

lint_page() {
  step "Checking the TypeScript and JavaScript"
  biome ci --error-on-warnings
  tsc -p www
}

lint_rust() {
  step "Checking the Rust"
  cargo fmt --version >/dev/null || fail "rustfmt is missing. Run: rustup component add rustfmt"
  cargo clippy --version >/dev/null || fail "clippy is missing. Run: rustup component add clippy"
  cargo fmt --check
  cargo clippy --release --all-targets -- -D warnings
  cargo clippy --release --lib --no-default-features --target $WASM_TARGET -- -D warnings
}

set_up_readers() {
  if ! cat tests/readers/*.txt | cmp -s - target/readers/installed.txt; then
    need python3 "Install Python 3.11 or later from https://python.org"
    python3 -m venv target/readers
    target/readers/bin/pip install --quiet --no-compile -r tests/readers/requirements.txt
    target/readers/bin/pip install --quiet --no-compile --no-deps -r tests/readers/loaders.txt
    cat tests/readers/*.txt >target/readers/installed.txt
  fi
}

run_tests() {
  for model in "${MODELS[@]}"; do
    [ -f "target/release/${model%% *}.bin" ] || fail "the tests need ${model%% *}, which could not be downloaded"
  done
  step "Rust tests"
  cargo test --release
  step "Node tests"
  node --test tests/node/*.test.js
  step "Other tools' readers"
  set_up_readers
  target/readers/bin/python -W ignore -m unittest discover -s tests/readers
  step "Browser tests"
  node --test --test-concurrency=1 tests/browser/*.test.js
}

# The crate as it would be published, installed and run away from the checkout and its model.
test_install() {
  step "Installing the packaged crate"
  local away samples=$PWD/www/public/samples
  away=$(mktemp -d)
  rm -f target/package/likeness-*.crate
  cargo package --quiet --locked --no-verify --allow-dirty
  tar -xzf target/package/likeness-*.crate -C "$away"
  cargo install --locked --path "$away"/likeness-* --root "$away" --target-dir target
  (cd "$away" && bin/likeness locate --example "$samples/coffee.jpg" --box 75,15,482,392 "$samples/scene-1.jpg") |
    grep 'scene-1.jpg: object'
  rm -r "$away"
}

# The peers are large, so only benchmarks install them.
set_up_peers() {
  mkdir -p target/peers
  if ! cmp -s benches/package.json target/peers/installed.json; then
    cp benches/package.json target/peers
    npm install --prefix target/peers
    cp benches/package.json target/peers/installed.json
  fi
  if ! cmp -s benches/requirements.txt target/peers/requirements.txt; then
    need python3 "Install Python 3 from https://python.org"
    python3 -m venv target/peers/python
    target/peers/python/bin/pip install --quiet -r benches/requirements.txt
    cp benches/requirements.txt target/peers
  fi
  export PATH="$PWD/target/peers/python/bin:$PATH"
}

bench() {
  local name=$1
  shift
  step "Benchmark: $name"
  if [ -f "benches/$name.js" ]; then
    node "benches/$name.js" "$@"
  elif [ -f "benches/$name.py" ]; then
    python3 "benches/$name.py" "$@"
  else
    fail "there is no benches/$name.js or benches/$name.py"
  fi
}

bench_all() {
  local samples=www/public/samples made=target/bench
  python3 benches/inputs.py $samples $made
  bench download
  bench decode $samples/coffee.jpg $made/{large-1,turned}.jpg
  bench compare $samples/{cat,coffee}.jpg $made/large-{1,2}.jpg
  bench transport $samples/{coffee,astronaut}.jpg 100 500 2000 20000
  bench transport awkward
  bench recolour $samples
  bench sift $samples/{astronaut,coffee}.jpg
  bench assignment $samples/{coffee,scene-1,scene-3}.jpg
  bench network $samples/{cat,coffee}.jpg
  bench outline $samples/coffee.jpg 512 1024
  bench locate $samples
  bench half_discs $samples/{coffee,grass}.jpg
  bench train $made/classes
  bench convert 100000 20000
  bench page
  bench folder $samples
}

case ${1:-build} in
  build) set_up; build ;;
  serve) set_up; build; exec vite preview www ;;
  test) set_up; build; lint_rust; lint_page; run_tests; test_install ;;
  models) build_command; build_models ;;
  web) set_up; build_wasm; build_page ;;
  page) set_up; build_page ;;
  cargo) "$@" ;;
  lint) set_up; lint_page ;;
  bench) set_up; build; set_up_peers; shift; if [ $# = 0 ]; then bench_all; else bench "$@"; fi ;;
  help | -h | --help) usage ;;
  *) usage >&2; exit 2 ;;
esac

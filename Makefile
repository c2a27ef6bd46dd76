# The front door. Dependencies go into .deps/ and everything built into build/.
ENV := $(CURDIR)/.deps/env
IN_ENV := PATH="$(ENV)/bin:$$PATH"
export CCACHE_DIR ?= $(CURDIR)/.deps/ccache
DATA ?= ../shared/data
# Compiling takes up to 1 GB of memory a job.
JOBS ?= $(shell n=$$(getconf _NPROCESSORS_ONLN); echo $$((n < 8 ? n : 8)))

# Configures for whatever is installed. An install deletes build/cmake, so that this runs again.
define configure
	@test -f build/cmake/build.ninja || $(IN_ENV) cmake -S . -B build/cmake -G Ninja --log-level=WARNING \
	  -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$(ENV)" -DCMAKE_CXX_COMPILER="$(ENV)/bin/c++" \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$(CURDIR)/build/bin" \
	  -DCMAKE_COMPILE_WARNING_AS_ERROR=$(if $(WERROR),ON,OFF) \
	  -DFOVEA_TRAINER=$$(test -f "$(ENV)/.fovea/train.txt" -o -f "$(ENV)/.fovea/cuda.txt" && echo ON || echo OFF) \
	  -DFOVEA_PYTHON=$$(test -f "$(ENV)/.fovea/test.txt" && echo ON || echo OFF) \
	  -DPython_EXECUTABLE="$(ENV)/bin/python" -Wno-unused-cli \
	  -DFOVEA_TESTS=$$(test -f "$(ENV)/.fovea/test.txt" && echo ON || echo OFF)
endef

define build
	$(configure)
	@$(IN_ENV) cmake --build build/cmake --parallel $(JOBS) --target $(1)
endef

# Reports end the program with a status that no test expects.
SANITIZED = ASAN_SYMBOLIZER_PATH="$(ENV)/bin/llvm-symbolizer-22" ASAN_OPTIONS=exitcode=99 \
  UBSAN_OPTIONS=print_stacktrace=1:exitcode=99 \
  LSAN_OPTIONS="print_suppressions=0:suppressions='$(CURDIR)/tests/leaks.supp'"

# A second build, by Clang, in build/sanitize.
define build_sanitized
	@scripts/install-dependencies build train test sanitize
	@test -f build/sanitize/build.ninja || $(IN_ENV) cmake -S . -B build/sanitize -G Ninja --log-level=WARNING \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_PREFIX_PATH="$(ENV)" -DCMAKE_CXX_COMPILER="$(ENV)/bin/clang++-22" \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_FLAGS="-isystem $(ENV)/include" \
	  -DCMAKE_EXE_LINKER_FLAGS="-L$(ENV)/lib -Wl,-rpath,$(ENV)/lib" \
	  -DFOVEA_SANITIZE=ON -DFOVEA_TESTS=ON -DFOVEA_TRAINER=ON
	@$(IN_ENV) cmake --build build/sanitize --parallel $(JOBS) --target $(1)
endef

.NOTPARALLEL:
.PHONY: fovea demo trainer trainer-cuda check test sanitize sanitize-quick fuzz reliability test-device test-ray wheel dist package test-install lint format classical synthetic-data models bench-sharpness compare results calibration bench-all bench bench-interfaces bench-methods bench-metrics bench-importing bench-training bench-profile bench-thumbnails bench-serving bench-start bench-arrays bench-formats bench-runtime bench-scoring bench-adapt bench-accuracy bench-crops bench-supervision bench-networks clean

fovea:
	@scripts/install-dependencies build
	$(call build,fovea-cli)

demo: fovea
	build/bin/fovea predict examples/astronaut.jpg -o build/demo
	@echo "The overlay is $(CURDIR)/build/demo/overlay/astronaut.jpg"

trainer:
	@scripts/install-dependencies build train
	$(call build,fovea-cli fovea-trainer)

trainer-cuda:
	@scripts/install-dependencies build cuda
	$(call build,fovea-cli fovea-trainer)

# Tests run side by side, so LibTorch's threads must not spin. Many of pytest's only wait.
CTEST = $(IN_ENV) OMP_WAIT_POLICY=passive ctest --test-dir build/cmake --output-on-failure --parallel $(JOBS)
PYTEST = $(IN_ENV) python -m pytest -n $$(($(JOBS) + 1)) --dist worksteal

check:
	@scripts/install-dependencies build test
	$(call build,fovea-cli _core example-tour library-tests)
	$(CTEST) --label-regex library --progress
	$(PYTEST) -m "not trainer and not browser"

test:
	@scripts/install-dependencies build train test
	$(call build,all)
	$(CTEST)
	$(PYTEST)

# The command's tests are the library's too: its importers and codecs have no others.
sanitize:
	$(call build_sanitized,fovea-cli library-tests training-tests)
	$(IN_ENV) $(SANITIZED) ctest --test-dir build/sanitize --output-on-failure --parallel $(JOBS) --exclude-regex ^Example
	$(IN_ENV) $(SANITIZED) FOVEA=build/sanitize/bin/fovea python -m pytest -n $(JOBS) -m "not plain_build and not trainer" \
	  --ignore tests/test_python.py --ignore tests/test_ray.py

# The part of that which CI has time for.
sanitize-quick:
	@scripts/install-dependencies build train test
	$(call build,sanitized-tests)
	$(IN_ENV) $(SANITIZED) build/cmake/sanitized-tests --gtest_brief=1

# make fuzz PARSERS=npy FUZZ_SECONDS=60. A finding is left in build/fuzz, to be added to tests/fuzz.
PARSERS ?= model npy picture table tracker
FUZZ_SECONDS ?= 300
fuzz:
	$(call build_sanitized,$(PARSERS:%=fuzz-%))
	@mkdir -p $(PARSERS:%=build/fuzz/%)
	@printf '%s\n' $(PARSERS) | $(SANITIZED) xargs -P $(JOBS) -I % sh -c '\
	  build/sanitize/bin/fuzz-$$0 build/fuzz/$$0 tests/fuzz/$$0 -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -dict=tests/fuzz/words.dict -artifact_prefix=build/fuzz/$$0- 2>build/fuzz/$$0.log; \
	  status=$$?; grep -E "^(Done|SUMMARY)" build/fuzz/$$0.log | sed "s/^/$$0: /"; exit $$status' %

# The full-length versions of the tests of kills, limits and load, and then the benchmarks of scale.
reliability:
	@scripts/install-dependencies build train test
	$(call build,fovea-cli fovea-trainer)
	$(IN_ENV) python -m pytest --full tests/test_kills.py tests/test_limits.py tests/test_load.py
	$(IN_ENV) python bench/scale.py
	$(IN_ENV) python bench/memory.py

# Training on this machine's GPU against its CPU. It takes the PyTorch that PYTHON imports, and the
# machine's own CMake and compiler.
PYTHON ?= python3
test-device:
	cmake -S . -B build/device --log-level=WARNING -DFOVEA_LIBRARY=OFF -DFOVEA_TRAINER=ON \
	  -DFOVEA_TORCH_DIR="$$($(PYTHON) -c 'import torch; print(torch.__path__[0])')"
	cmake --build build/device --parallel $(JOBS) --target device-check
	build/device/bin/device-check $(DEVICE)

# Ray comes from PyPI, on top of the environment.
test-ray:
	@scripts/install-dependencies build train test
	$(call build,fovea-cli _core)
	"$(ENV)/bin/python" -m venv --system-site-packages .deps/ray
	.deps/ray/bin/pip install --quiet "ray[data]"
	.deps/ray/bin/python -m pytest tests/test_ray.py

.deps/bundle/installed: pyproject.toml
	rm -rf .deps/bundle
	MAMBA_ROOT_PREFIX="$${MAMBA_ROOT_PREFIX:-$(CURDIR)/.deps/mamba}" "$$(scripts/find-installer "$(CURDIR)/.deps/bin")" create --yes --quiet \
	  --prefix "$(CURDIR)/.deps/bundle" --override-channels --channel conda-forge python=3.12 pip
	.deps/bundle/bin/python -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["build-system"]["requires"], sep="\n")' \
	  | .deps/bundle/bin/pip install --quiet --requirement /dev/stdin
	@touch $@

wheel dist: .deps/bundle/installed
	PYTHONPATH=packaging .deps/bundle/bin/python -m bundle $@

package:
	@scripts/install-dependencies package
	"$(ENV)/bin/rattler-build" build --recipe packaging/recipe.yaml --channel conda-forge --output-dir build/package

# Each of packaging/checks. `bare` needs root.
WAYS ?= wheel archive bare arm pip cmake conda
test-install: $(if $(filter wheel bare,$(WAYS)),wheel) $(if $(filter archive bare,$(WAYS)),dist)
	@scripts/install-dependencies build test
	$(call build,fovea-cli)
	@for way in $(WAYS); do $(IN_ENV) packaging/checks/$$way && echo "The check $$way has passed." || exit 1; done

CXX_FILES = $(shell find include src apps examples bench python -name '*.h' -o -name '*.cc')

# The analyser gets a small budget for each function, to keep CI under 30 minutes.
lint:
	@scripts/install-dependencies build train test lint
	$(configure)
	@$(IN_ENV) clang-format --dry-run --Werror $(CXX_FILES)
	$(IN_ENV) ruff check
	$(IN_ENV) ruff format --check
	$(IN_ENV) mypy
	$(IN_ENV) run-clang-tidy -quiet -j $(JOBS) -p build/cmake -extra-arg="-isystem$(ENV)/include" \
	  $(addprefix -extra-arg=,-Wno-unknown-warning-option -Xclang -analyzer-config -Xclang max-nodes=20000)

format:
	@scripts/install-dependencies build train test lint
	@$(IN_ENV) clang-format -i $(CXX_FILES)
	$(IN_ENV) ruff format

# The recipe for the classical methods' bundled numbers.
data = $(foreach set,$(1),--data "$(DATA)/$(set)/train")
classical: fovea
	build/bin/fovea fit aim $(call data,mit1003 osie) -o models/aim.safetensors
	build/bin/fovea fit judd $(call data,mit1003) -o models/judd.safetensors
	build/bin/fovea fit centre $(call data,mit1003 osie eyecrowd scene500) -o models/centre.safetensors
	$(call build,fovea-cli)

# DATA's sets and the synthetic ones, for our own recipes. recipes/synthetic/designs names the fonts.
ROOT = $(CURDIR)/build/data
synthetic-data:
	@scripts/install-dependencies build train test
	$(IN_ENV) PYTHONPATH=recipes python -m synthetic "$(DATA)" "$(ROOT)"

# The teacher first. Each build takes in the new file.
models: synthetic-data trainer
	build/bin/fovea train recipes/best.toml -o build/best.safetensors --data-root "$(ROOT)" --resume
	cp build/best.safetensors models/
	$(call build,fovea-cli fovea-trainer)
	build/bin/fovea train recipes/default.toml -o build/default.safetensors --data-root "$(ROOT)" --resume
	cp build/default.safetensors models/
	$(call build,fovea-cli)

# make compare MODEL=dva
compare:
	@scripts/install-dependencies build train test
	$(call build,fovea-cli fovea-trainer)
	$(IN_ENV) python bench/compare.py --data-root "$(DATA)" $(MODEL)

results:
	@scripts/install-dependencies build train test
	$(IN_ENV) python bench/results.py

# The peers run as their users would install them: from PyPI, in an environment of their own.
.deps/bench/installed: bench/requirements.txt
	@scripts/install-dependencies build train test
	"$(ENV)/bin/python" -m venv --clear .deps/bench
	.deps/bench/bin/pip install --quiet --requirement $<
	.deps/bench/bin/pip uninstall --quiet --yes openvino-telemetry
	@touch $@

# PyTorch is large, and only one benchmark needs it.
.deps/pytorch/installed:
	rm -rf .deps/pytorch
	MAMBA_ROOT_PREFIX="$${MAMBA_ROOT_PREFIX:-$(CURDIR)/.deps/mamba}" "$$(scripts/find-installer "$(CURDIR)/.deps/bin")" create --yes --quiet \
	  --prefix "$(CURDIR)/.deps/pytorch" --override-channels --channel conda-forge python=3.12 pytorch-cpu numpy pillow
	@touch $@

# Every comparison in docs/speed.md, and then its profile.
bench-all: bench-start bench bench-arrays bench-thumbnails bench-serving bench-formats bench-interfaces bench-methods bench-runtime \
  bench-networks bench-scoring bench-metrics bench-importing bench-training bench-supervision bench-profile

bench: .deps/bench/installed fovea
	.deps/bench/bin/python bench/folder.py "$(DATA)/mit1003/train/images"

bench-start: .deps/bench/installed
	$(call build,fovea-cli _core)
	$(IN_ENV) "$(CURDIR)/.deps/bench/bin/python" bench/start.py

bench-arrays: .deps/bench/installed
	$(call build,_core)
	PYTHONPATH=build/cmake/python .deps/bench/bin/python bench/arrays.py

bench-formats: .deps/bench/installed fovea
	$(IN_ENV) "$(CURDIR)/.deps/bench/bin/python" bench/formats.py

bench-thumbnails: .deps/bench/installed fovea
	$(IN_ENV) "$(CURDIR)/.deps/bench/bin/python" bench/thumbnails.py "$(DATA)/osie/val/images"
	.deps/bench/bin/python bench/file_sizes.py "$(DATA)/osie/val/images"

bench-serving: .deps/bench/installed fovea
	.deps/bench/bin/python bench/serving.py

bench-interfaces: .deps/bench/installed
	$(call build,fovea-cli _core bench-library)
	$(IN_ENV) PYTHONPATH=build/cmake/python "$(CURDIR)/.deps/bench/bin/python" bench/interfaces.py

bench-methods: .deps/bench/installed fovea
	.deps/bench/bin/python bench/methods.py

bench-metrics: .deps/bench/installed fovea
	.deps/bench/bin/python bench/metrics.py "$(DATA)/mit1003/val"

bench-importing: .deps/bench/installed fovea
	.deps/bench/bin/python bench/importing.py

bench-training: .deps/pytorch/installed trainer
	.deps/pytorch/bin/python bench/training.py

bench-profile: .deps/bench/installed fovea
	.deps/bench/bin/python bench/perf_profile.py "$(DATA)/mit1003/train/images"

calibration: .deps/bench/installed fovea
	.deps/bench/bin/python bench/calibration.py "$(DATA)"

bench-adapt:
	@scripts/install-dependencies build train test
	$(call build,fovea-cli fovea-trainer)
	$(IN_ENV) python bench/adapting.py "$(DATA)"
	$(IN_ENV) python bench/fine_tuning.py "$(DATA)"

bench-runtime: .deps/bench/installed
	$(call build,fovea-cli bench-peak)
	.deps/bench/bin/python bench/runtime.py
	.deps/bench/bin/python bench/runtime.py --model best --rounds 3

bench-scoring: .deps/bench/installed fovea
	.deps/bench/bin/python bench/scoring.py "$(DATA)/mit1003/val"

bench-accuracy:
	@scripts/install-dependencies build test
	$(call build,fovea-cli)
	$(IN_ENV) python bench/accuracy.py "$(DATA)"
	$(IN_ENV) python bench/heads.py "$(DATA)"
	$(IN_ENV) PYTHONPATH=recipes python bench/popout.py
	$(IN_ENV) python bench/resaving.py "$(DATA)/osie/val/images"

bench-sharpness: synthetic-data trainer
	$(IN_ENV) python bench/sharpness.py "$(ROOT)"

bench-crops:
	@scripts/install-dependencies build train test
	$(call build,fovea-cli)
	$(IN_ENV) python bench/crops.py "$(DATA)/osie/val" recipes/heads/osie-val.csv
	$(IN_ENV) python bench/framing.py "$(DATA)/eyecrowd/val"
	$(IN_ENV) python bench/fairness.py "$(DATA)/eyecrowd/val"

bench-supervision:
	@scripts/install-dependencies build test
	$(call build,bench-supervision)
	build/bin/bench-supervision "$(DATA)/mit1003/train/images" > build/supervision.txt
	$(IN_ENV) python bench/pages.py supervision < build/supervision.txt

bench-networks:
	@scripts/install-dependencies build train test
	$(call build,bench-backends)
ifdef MODEL
	build/bin/bench-backends $(MODEL)
else
	build/bin/bench-backends > build/networks.txt
	$(IN_ENV) python bench/pages.py networks < build/networks.txt
	ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 build/bin/bench-backends > build/networks.txt
	$(IN_ENV) python bench/pages.py networks-avx2 < build/networks.txt
endif

clean:
	rm -rf build dist

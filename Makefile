# Every target installs what it needs in .deps/, and nothing else.
#
#   make                        build the command, build/bin/hotgraph
#   make demo                   compile a small trained model, check its answers and time it
#   make test                   run the C++ and Python tests
#   make test-slow PHOTOS=DIR   check Keras's architectures and trained models against TensorFlow, and INT8 and FP16
#   make bench [ARGS='--help']  time hotgraph beside the fastest other runtimes
#   make wheel [PYTHON=PATH]    put a wheel for that Python in dist/; by default for 3.12 and later
#   make install [PREFIX=DIR]   install the command, the C++ library and its CMake package
#   make docs                   write docs/ops.md from the code
#   make lint, make format      check or mend the style
#   make clean, make distclean  remove what was built, or .deps/ too

export PATH := $(CURDIR)/.deps/bin:$(PATH)
export PYTHONNOUSERSITE := 1
unexport PYTHONHOME PYTHONPATH

# A stamp is named after the lists that were installed, as a checkout changes files' times but not their contents.
STAMPS := .deps/stamps
checksum = $(firstword $(shell cat $(1) | cksum))
TOOLCHAIN := $(STAMPS)/toolchain-$(call checksum,tools/packages.txt)
PIP := $(STAMPS)/pip-$(call checksum,tools/packages.txt $(sort $(wildcard tools/requirements/*.txt)))

CXX_FILES = $(shell find include src python tests benchmarks examples -name '*.cpp' -o -name '*.h' -o -name '*.cuh')
PYTHON := python
PREFIX ?= /usr/local
HAS_GPU := $(shell command -v nvidia-smi)

.PHONY: all demo test test-slow test-programs bench wheel install docs lint format clean distclean
.NOTPARALLEL:

all: build/build.ninja
	@cmake --build build --target hotgraph_cli

demo: $(PIP)-base all
	@python examples/digits/demo.py

test: $(PIP)-test test-programs
	ctest --test-dir build --parallel --output-on-failure --no-tests=error
	python -m pytest

test-slow: $(PIP)-slow test-programs
	HOTGRAPH_PHOTOS='$(PHOTOS)' python -m pytest -rP tests/slow

test-programs: build/build.ninja
	cmake --build build --target hotgraph_cli hotgraph_python unit_tests check_layers

bench: $(PIP)-$(if $(HAS_GPU),peers,cpu-peers) all
	@cmake --build build --target hotgraph_python
	@python -m benchmarks $(ARGS)

wheel: $(TOOLCHAIN)
	$(PYTHON) -m pip wheel --no-deps --wheel-dir dist .

install: all
	cmake --install build --prefix '$(PREFIX)'

docs: all
	@python tools/list_ops.py > docs/ops.md

# clang-tidy needs the build's generated headers, and its record of what each file includes.
lint: $(PIP)-lint test-programs
	@echo clang-format --dry-run; clang-format --dry-run --Werror $(CXX_FILES)
	ruff format --check
	ruff check
	mypy
	python tools/tidy.py

format: $(PIP)-lint
	@clang-format -i $(CXX_FILES)
	ruff check --fix-only
	ruff format

clean:
	rm -rf build build-* dist

distclean: clean
	rm -rf .deps

build/build.ninja: | $(TOOLCHAIN)
	cmake --preset default --log-level=WARNING

$(TOOLCHAIN):
	@tools/setup.sh .deps

$(PIP)-%: | $(TOOLCHAIN)
	@echo "Installing the Python packages of tools/requirements/$*.txt"
	@.deps/bin/python -m pip install --quiet --no-compile --root-user-action=ignore -r tools/requirements/$*.txt
	@touch $@

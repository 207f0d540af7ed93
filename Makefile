# Each target sets up the environment that it needs, in a folder named .venv*.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)

define new_environment
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed: make PYTHON=..." >&2; exit 2; }
	@echo "Installing into $(@D), which takes a minute the first time..."
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check $(1)
	@touch $@
endef

.PHONY: demo test test-windows test-lowest lint system-packages

demo: .venv-demo/ready
	@.venv-demo/bin/table-controller demo $(ARGS)

# The tests start hundreds of processes, which this would each slow down.
unexport PYTHONDONTWRITEBYTECODE

test: system-packages .venv/ready .venv/node_modules/ready .venv/mediamtx
	@# Most tests wait for a device, a broker or a page, so each core takes two at a time.
	.venv/bin/pytest --numprocesses $$((2 * $$(getconf _NPROCESSORS_ONLN))) --maxprocesses 8 \
		--dist worksteal $(ARGS)

test-windows: .venv-windows/ready
	@sh .ci/windows test $(ARGS)

test-lowest: .venv-lowest/ready
	.venv-lowest/bin/python .ci/every_driver.py

CHECKED_JS = $(filter-out $(shell cat .ci/unchecked-js),$(shell find table_controller -name '*.js'))

lint: .venv/ready .venv/node_modules/ready
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
ifneq ($(CHECKED_JS),)
	.venv/node_modules/.bin/biome ci $(CHECKED_JS)
	.venv/node_modules/.bin/tsc --allowJs --checkJs --noEmit --strict \
		--target es2022 --module es2022 --moduleResolution bundler $(CHECKED_JS)
endif
	.venv/node_modules/.bin/biome ci examples
	.venv/node_modules/.bin/tsc --allowJs --checkJs --noEmit --strict --target es2022 \
		--module nodenext --typeRoots .venv/node_modules/@types examples/*/*.mjs

system-packages:
	@sh .ci/system-packages

.venv-demo/ready: pyproject.toml
	$(call new_environment,--editable .)

.venv/ready: pyproject.toml
	$(call new_environment,--editable '.[dev]')

# Unlike pip, uv can choose the lowest versions, and the packages of another platform.
.venv-uv/ready:
	$(call new_environment,'uv>=0.5')

.venv-windows/ready: pyproject.toml .ci/windows | .venv-uv/ready
	@sh .ci/system-packages windows
	sh .ci/windows install
	@touch $@

.venv-lowest/ready: pyproject.toml | .venv-uv/ready
	rm -rf $(@D)
	$(PYTHON) -m venv --without-pip $(@D)
	.venv-uv/bin/uv pip install --python $(@D) --resolution lowest-direct \
		--requirement pyproject.toml --editable .
	@touch $@

# A WHEP server, which Debian lacks.
.venv/mediamtx: | .venv/ready
	@if command -v micromamba >/dev/null; then micromamba create -yq -p $(CURDIR)/$@ -c conda-forge mediamtx; \
	else echo "Without micromamba, the test of WHEP needs mediamtx on the PATH, or is skipped."; fi

.venv/node_modules/ready: Makefile | system-packages .venv/ready
	npm install --prefix .venv --no-save --no-package-lock --no-audit --no-fund \
		--ignore-scripts --loglevel error @asyncapi/parser@3 @biomejs/biome@2 typescript@5 @types/node@22
	@touch $@

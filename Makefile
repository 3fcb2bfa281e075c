PYTHON ?= python3
SEED ?= 1
BENCHES ?= peers turn local recovery flood crowd transcript usage search stop council workspaces \
	git tree page orders analyzer security why preview
BIN := .venv/bin
# The locks are complete. Left to resolve, an older pip takes the newest `name[extra]`, and fails.
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --use-pep517 --no-deps
NPM_CI := npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
	--no-annotate --extra cpu pyproject.toml

HELIX := .venv/installed-helix
TOOLS := .venv/installed
WEB_TOOLS := webapp/node_modules/.package-lock.json
PAGE := helix_actors/web/static/index.html
PROGRAMS := tests/programs/node_modules/installed
MODELS := .cache/models
MODEL := HuggingFaceTB/SmolLM2-135M-Instruct
SYSTEM := .cache/system
HERMES := .cache/hermes/installed

export PATH := $(PATH):$(CURDIR)/$(SYSTEM)/bin

.PHONY: run test test-tools system-tools check bench endurance chaos exhaustive lock \
	bubblewrap chromium openssh node

run:
	@$(MAKE) --silent --no-print-directory --jobs=2 $(HELIX) $(PAGE)
	@echo "For the helix command in another terminal: . \"$$PWD/$(BIN)/activate\""
	@exec $(BIN)/helix up

test: test-tools
	$(BIN)/pytest --numprocesses 3 --dist loadfile

test-tools: $(TOOLS) $(PAGE) $(PROGRAMS) $(MODELS)/$(MODEL) system-tools

# apt takes one at a time.
system-tools:
	@$(MAKE) --no-print-directory --jobs=1 bubblewrap chromium openssh

check: $(TOOLS) $(WEB_TOOLS)
	$(BIN)/pip check --disable-pip-version-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd webapp && npm run --silent check

bench: $(TOOLS) $(PAGE) $(PROGRAMS) $(HERMES) bubblewrap openssh chromium
	@for name in $(BENCHES); do \
		echo "== $$name"; $(BIN)/python -m bench.$$name || missed="$$missed $$name"; \
	done; test -z "$$missed" || { echo "Targets missed in:$$missed"; exit 1; }

endurance: $(TOOLS) $(PAGE) $(PROGRAMS) bubblewrap
	$(BIN)/python -m bench.endurance

chaos: $(TOOLS) $(PAGE) $(PROGRAMS) bubblewrap
	$(BIN)/python -m tests.chaos --seed $(SEED)

# The rest of the sweeps and searches of which `make test` runs a part.
exhaustive: $(TOOLS) $(PAGE) $(PROGRAMS) bubblewrap openssh
	$(BIN)/pytest --numprocesses 3 --dist loadfile -m exhaustive
	$(BIN)/python -m tests.protocols.council.search

# Needs uv. The files hold versions and hashes, and no addresses.
lock:
	$(COMPILE) --group dev --output-file requirements.lock
	$(COMPILE) --group build --constraints requirements.lock --output-file requirements-run.lock

$(HELIX): requirements-run.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "Helix needs Python 3.11 or later: name one, as in PYTHON=python3.12."; exit 1; }
	@echo "Installing Helix into .venv"
	@$(PYTHON) -m venv .venv
	@$(PIP) --require-hashes --requirement requirements-run.lock
	@$(PIP) --no-build-isolation --editable .
	@touch $@

$(TOOLS): requirements.lock $(HELIX)
	$(PIP) --require-hashes --requirement requirements.lock
	touch $@

$(WEB_TOOLS): webapp/package-lock.json | node
	@echo "Installing the web page's packages"
	@cd webapp && $(NPM_CI) >/dev/null

$(PAGE): $(WEB_TOOLS) $(shell find webapp -name node_modules -prune -o -type f -print)
	@echo "Building the web page"
	@cd webapp && npm run --silent build -- --logLevel error

# Claude Code's one install script links its binary into place. No other script runs.
$(PROGRAMS): tests/programs/package-lock.json | node
	cd tests/programs && $(NPM_CI)
	cd tests/programs/node_modules/@anthropic-ai/claude-code && node install.cjs
	touch $@

# The tests have only loopback, so their model must be here before they start.
$(MODELS)/$(MODEL): | $(HELIX)
	$(BIN)/python -m helix_actors.cpu.download $(MODELS) $(MODEL)

# The peer that Helix is measured against, in an environment of its own.
$(HERMES): bench/peers/hermes.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

node:
	@command -v npm >/dev/null \
		|| { echo "Helix's web page needs npm: install Node 24 or later."; exit 1; }

bubblewrap:
	@scripts/provide bwrap bubblewrap $(SYSTEM)

chromium:
	@scripts/provide chromium chromium $(SYSTEM)

openssh:
	@scripts/provide ssh openssh-client $(SYSTEM)
	@scripts/provide sshd openssh-server $(SYSTEM)

PYTHON ?= python3
SEED ?= 1
BIN := .venv/bin
TOOLS := .venv/installed
PROGRAMS := tests/programs/node_modules/installed

.PHONY: test check bench chaos lock

test: $(TOOLS) $(PROGRAMS) bubblewrap
	$(BIN)/pytest --numprocesses 3 --dist loadfile

check: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(TOOLS) $(PROGRAMS) bubblewrap
	$(BIN)/python -m bench.recovery
	$(BIN)/python -m bench.turn

chaos: $(TOOLS) $(PROGRAMS) bubblewrap
	$(BIN)/python -m tests.chaos --seed $(SEED)

# Needs uv. The file holds versions and hashes, and no addresses.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
		--no-annotate --group dev pyproject.toml --output-file requirements.lock

$(TOOLS): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# Claude Code's one install script links its binary into place. No other script runs.
$(PROGRAMS): tests/programs/package-lock.json
	cd tests/programs && npm ci --ignore-scripts --no-audit --no-fund
	cd tests/programs/node_modules/@anthropic-ai/claude-code && node install.cjs
	touch $@

.PHONY: bubblewrap
bubblewrap:
	@command -v bwrap >/dev/null || { [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null \
		&& apt-get update -qq && apt-get install -qq --yes bubblewrap; } \
		|| { echo "The tests need bubblewrap: install your system's package of that name."; exit 1; }

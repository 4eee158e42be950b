REPRO := $(or $(CARGO_TARGET_DIR),target)/release/repro
HEADLINE := $(patsubst %,experiments/%.toml,finding finding-normals finding-flat finding-box)
OTHERS := $(filter-out $(HEADLINE),$(sort $(wildcard experiments/*.toml)))
PYTHON := .venv/bin/python

.PHONY: reproduce build test test-slurm lint bench coverage dist

reproduce: build
	@$(REPRO) run --fresh --quiet $(OTHERS)
	@$(REPRO) run --fresh $(HEADLINE)
	@$(REPRO) claims results/* > docs/claims.md.new && mv docs/claims.md.new docs/claims.md

build:
	cargo build --release --locked

# The tests build the command too.
test:
	cargo test --release --locked --workspace --lib --tests
	cargo test --release --locked --workspace --doc
	$(REPRO) check

test-slurm: build
	scripts/test-slurm $(REPRO)

lint: .venv
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	$(PYTHON) -m ruff check bench
	$(PYTHON) -m ruff format --check bench
	$(PYTHON) -m mypy --config-file bench/mypy.ini bench

bench: .venv
	cargo build --release --locked --bins --example library
	$(PYTHON) bench/all.py $(if $(TABLES),--tables $(TABLES))

coverage:
	cargo run --release --locked --example coverage -- 1000 bench/coverage/*.toml

dist:
	scripts/dist

.venv: bench/requirements.txt
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet -r bench/requirements.txt
	touch .venv

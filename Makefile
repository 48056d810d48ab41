# Needs only Python 3.11 and make: uv is installed into .tools/ if it is not on the PATH.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --locked
PROTOC := $(RUN) python -m grpc_tools.protoc -I protos protos/arena/protocol/v1/*.proto
stubs_into = $(PROTOC) --python_out=$(1) --mypy_out=quiet:$(1) --grpc_python_out=$(1) --mypy_grpc_out=quiet:$(1)
PINNED_PROTOCOL := tests/interface/protocol.binpb
BUF_BREAKING := $(RUN) buf breaking --against $(PINNED_PROTOCOL)

.PHONY: demo test quick lint pin stubs check-stubs migration messages

demo: $(UV)
	$(UV) sync --locked --no-dev --inexact
	exec .venv/bin/arena demo $(ARGS)

# Without cached bytecode, each test process would compile the arena and the tests anew.
test quick: export PYTHONDONTWRITEBYTECODE =
# Many of the slow tests wait on other programs, so a third process keeps two cores busy.
test: $(UV)
	$(RUN) pytest -n 3 --dist worksteal $(ARGS)

quick: $(UV)
	$(RUN) pytest -n 2 --dist worksteal -m "not slow" $(ARGS)

lint: $(UV) check-stubs
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports
	$(RUN) buf lint
	$(BUF_BREAKING)

pin: $(UV)
	$(BUF_BREAKING)
	$(RUN) python -m tests.interface.pinning
	$(RUN) buf build --exclude-source-info -o $(PINNED_PROTOCOL)

stubs: $(UV)
	$(call stubs_into,.)

check-stubs: $(UV)
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(call stubs_into,$$fresh) && \
	diff -r -x __pycache__ -x __init__.py "$$fresh/arena/protocol/v1" arena/protocol/v1 || \
	{ echo "The stubs are out of date: run 'make stubs'."; exit 1; }

migration: $(UV)
	$(RUN) python -m arena.store.migrations.draft "$(NAME)"
	$(RUN) ruff format arena/store/migrations

messages: $(UV)
	$(RUN) python -m arena.server.extracting

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv

PYTHON ?= python3
VENV ?= .venv
BIN = $(abspath $(VENV))/bin
PARSER = en_core_web_sm

.PHONY: demo test

demo: $(VENV)/.has-package $(VENV)/.has-parser
	$(BIN)/spacy-kcrf report assets/reviews.jsonl -o results/report.html

test: $(VENV)/.has-tools $(VENV)/.has-parser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile

$(VENV)/.has-package: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.has-tools: $(VENV)/.has-package
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	touch $@

# Where `spacy download` cannot reach GitHub, conda-forge has the same files.
$(VENV)/.has-parser: | $(VENV)/.has-package
	$(BIN)/python -c 'import $(PARSER)' 2>/dev/null \
	|| $(BIN)/python -m spacy download $(PARSER) 2>/dev/null \
	|| { conda=$$(command -v micromamba || command -v mamba || command -v conda) \
	&& $$conda create --quiet --yes --prefix $(BIN)/../parser --channel conda-forge --no-deps spacy-model-$(PARSER) \
	&& find $(VENV)/parser -name '$(PARSER)*' -type d -prune -exec cp -R {} \
	"$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')" ';' \
	&& $(BIN)/python -c 'import $(PARSER)'; } \
	|| { echo "Could not get $(PARSER), by spacy download or with micromamba or conda."; exit 1; }
	touch $@

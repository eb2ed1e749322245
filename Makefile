# Every target builds .venv on first use. `make help` lists them.
PYTHON ?= python3
BIN := .venv/bin
G2LC := $(BIN)/g2lc
PACKAGES := src/g2lc searchers lightning_modules data configs
EXAMPLES := configs/examples

# A variable as an option, quoted so that the shell leaves it alone: $(call option,--data,DATA)
option = $(if $(value $2),$1 '$(subst ','\'',$(value $2))')
SEARCH = $(call option,--method,METHOD) $(call option,--output,OUT) $(value ARGS)
input = $(or $(call option,--input,INPUT),--input $(EXAMPLES)/$1)

.PHONY: help install train-lm search-keywords search-paraphrase search-correct test lint

help:  ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' Makefile

search-keywords: install  ## write a sentence for each row of keywords: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) keywords $(call input,keywords.jsonl) $(SEARCH)

search-paraphrase: install  ## say each sentence in other words: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) paraphrase $(call input,paraphrase.txt) $(SEARCH)

search-correct: install  ## mend each sentence: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) correct $(call input,correct.txt) $(SEARCH)

train-lm: install  ## train the LSTM language model: DATA= OUT= MINUTES= ARGS=
	@$(G2LC) train lm $(call option,--data,DATA) $(call option,--out,OUT) $(call option,--minutes,MINUTES) $(value ARGS)

test: install  ## run the tests: ARGS=
	$(BIN)/pytest $(value ARGS)

lint: install  ## run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p g2lc

# The editable install is a tree of links, so it is made again whenever a file comes, goes or is replaced.
install: .venv/dependencies  ## build the environment, and nothing else
	@files="$$(find $(PACKAGES) -type f ! -name '*.pyc' -exec ls -i {} + | sort | cksum)"; \
	if [ "$$files" != "$$(cat .venv/linked 2>/dev/null)" ] || [ ! -d build ]; then \
	  $(BIN)/pip install -qq -e . --no-deps --no-build-isolation --config-settings editable_mode=strict >&2 && \
	  echo "$$files" > .venv/linked; \
	fi

.venv/dependencies: setup.cfg scripts/setup.sh
	@PYTHON='$(PYTHON)' sh scripts/setup.sh >&2
	@rm -f .venv/linked
	@touch $@

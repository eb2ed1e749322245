# Every target but bench-gpu and wheels builds .venv on first use. `make help` lists them.
ifeq ($(OS),Windows_NT)  # the recipes need a POSIX shell there, such as Git Bash
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
G2LC := $(BIN)/g2lc
PACKAGES := src/g2lc searchers lightning_modules data configs
EXAMPLES := configs/examples
# Make would expand these to export them, and so run what a file's name holds.
unexport INPUT OUT DATA METHOD ARGS TASK STUDY MINUTES
MAKEOVERRIDES =

# A variable as an option, quoted so that the shell leaves it alone: $(call option,--data,DATA)
option = $(if $(value $2),$1 '$(subst ','\'',$(value $2))')
SEARCH = $(call option,--method,METHOD) $(call option,--output,OUT) $(value ARGS)
PLACES = $(call option,--data,DATA) $(call option,--out,OUT)
TRAIN = $(PLACES) $(call option,--minutes,MINUTES) $(value ARGS)
input = $(or $(call option,--input,INPUT),$(if $(filter --input,$(value ARGS)),,--input $(EXAMPLES)/$1))

.PHONY: help install train-lm train-recognizer train-generator train-vae search-keywords search-paraphrase search-correct search-revise search-generate serve data judge compare reproduce quality bench bench-gpu wheels test test-real fuzz lint

help:  ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' Makefile

search-keywords: install  ## write a sentence for each row of keywords: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) keywords $(call input,keywords.jsonl) $(SEARCH)

search-paraphrase: install  ## say each sentence in other words: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) paraphrase $(call input,paraphrase.txt) $(SEARCH)

search-correct: install  ## correct each sentence: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) correct $(call input,correct.txt) $(SEARCH)

search-revise: install  ## make each text obey its rules: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) revise $(call input,revise.jsonl) $(SEARCH)

search-generate: install  ## write to each brief: INPUT= OUT= METHOD= ARGS=
	@$(G2LC) generate $(call input,generate.jsonl) $(SEARCH)

serve: install  ## answer requests over HTTP, with a page to try them: ARGS=
	@$(G2LC) serve $(value ARGS)

data: install  ## fetch the papers' data sets into corpora/: OUT= ARGS=
	@$(G2LC) data $(call option,--out,OUT) $(value ARGS)

train-lm: install  ## train the LSTM language model: DATA= OUT= MINUTES= ARGS=
	@$(G2LC) train lm $(TRAIN)

train-recognizer: install  ## train the multiway attention network on pairs: DATA= OUT= MINUTES= ARGS=
	@$(G2LC) train recognizer $(TRAIN)

train-generator: install  ## train a paraphrase generator on pairs: DATA= OUT= MINUTES= ARGS=
	@$(G2LC) train generator $(TRAIN)

train-vae: install  ## train the sentence VAE, a rival: DATA= OUT= MINUTES= ARGS=
	@$(G2LC) train vae $(TRAIN)

judge: install .venv/kenlm  ## build the trigram judge from text: DATA= OUT=
	@$(G2LC) judge $(PLACES) $(value ARGS)

compare: install  ## run methods side by side, and report: TASK= INPUT= OUT= METHOD='g2lc cgmh' ARGS=
	@$(G2LC) compare $(call option,,TASK) $(call option,--input,INPUT) $(call option,--out,OUT) \
	  $(call option,--methods,METHOD) $(value ARGS)

reproduce: install .venv/kenlm  ## train what is missing, and run a study: DATA= OUT= STUDY=papers|modern ARGS=
	@$(G2LC) reproduce $(PLACES) $(call option,--study,STUDY) $(value ARGS)

quality: install .venv/llama.cpp/native  ## the default recipes' text beside llama.cpp's, with a sheet for blind labels: DATA= OUT= ARGS=
	@PYTHONPATH=benchmarks $(BIN)/python -m quality $(PLACES) $(value ARGS)

bench: install .venv/llama.cpp/native  ## time and memory through each interface, beside llama.cpp's, and on the LSTM: DATA= INPUT= OUT= ARGS=
	@PYTHONPATH=benchmarks $(BIN)/python -m speed $(PLACES) $(call option,--input,INPUT) $(value ARGS)

# It installs nothing, so that it runs on a node with no network. It takes .venv if there is one, unless PYTHON is given.
bench-gpu: BENCH_PYTHON = $(if $(and $(filter file,$(origin PYTHON)),$(wildcard .venv/dependencies)),$(BIN)/python,$(PYTHON))
bench-gpu:  ## the throughput of training and search on a GPU, in ten minutes: DATA= OUT= PYTHON= ARGS=
	@PYTHONPATH="benchmarks$${PYTHONPATH:+:$$PYTHONPATH}" '$(BENCH_PYTHON)' -m gpu $(PLACES) $(value ARGS)

wheels:  ## collect in wheels/ what bench-gpu needs on a bare node: NODE_PYTHON=3.12 NODE_MACHINE=x86_64
	@PYTHON='$(PYTHON)' NODE_PYTHON='$(NODE_PYTHON)' NODE_MACHINE='$(NODE_MACHINE)' sh scripts/wheels.sh

test: install .venv/kenlm  ## run the tests: ARGS=
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(value ARGS)

test-real: install  ## test the default recipes on their real models, after a download of 7 GB: ARGS=
	$(BIN)/pytest tests/real $(value ARGS)

fuzz: install  ## give each reader bad input for ten minutes: ARGS='glossary --minutes 1'
	$(BIN)/python tests/fuzzing.py $(value ARGS)

lint: install  ## run ruff and mypy, and check the style of the docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p g2lc
	$(BIN)/g2lc check .

# The editable install is a tree of links, so it is made again whenever a file comes, goes or is replaced.
install: .venv/dependencies  ## build the environment, and nothing else
	@files="$$(find $(PACKAGES) -type f ! -name '*.pyc' -exec ls -i {} + | sort | cksum)"; \
	if [ "$$files" != "$$(cat .venv/linked 2>/dev/null)" ] || [ ! -d build ]; then \
	  $(BIN)/pip install -qq -e . --no-deps --no-build-isolation --config-settings editable_mode=strict >&2 && \
	  $(BIN)/python -m compileall -q build >&2 && echo "$$files" > .venv/linked; \
	fi

.venv/dependencies: setup.cfg scripts/setup.sh
	@PYTHON='$(PYTHON)' BIN='$(BIN)' sh scripts/setup.sh >&2
	@rm -f .venv/linked
	@touch $@

# It is compiled, so only the targets that can use it wait for it. Without it, a Hugging Face model can be the judge.
.venv/kenlm: | .venv/dependencies
	@echo "Building kenlm (a few minutes, once)" >&2
	@$(BIN)/pip install -qq 'kenlm>=0.3' >&2 && touch $@ || \
	  echo "kenlm needs g++ and Python 3.12 or older; without it, pass --judge distilbert/distilgpt2" >&2

# The peer of quality and bench. It is compiled for this processor, so only they wait for it.
.venv/llama.cpp/native: | .venv/dependencies
	@BIN='$(BIN)' sh scripts/llama-cpp.sh >&2

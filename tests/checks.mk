# The targets that check traceweir. Included by the Makefile.

.PHONY: bench fuzz fuzzers lint screenshot test test-sanitizers test-slurm test-tests test-threads

BATS_FILES   ?= $(wildcard tests/*.bats tests/readers/*.bats)
RUN_BATS      = TRACEWEIR_BUILD=$(abspath $(BUILD)) bats $(BATS_FLAGS)
SANITIZE     := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= $(filter-out harness,$(basename $(notdir $(wildcard tests/fuzz/*.c))))

test: all $(GENTRACE) $(EDGES) ## run the Bats suite
	$(RUN_BATS) $(BATS_FILES)

# A finding must not look like exit status 1, which many tests expect.
test-sanitizers: ## run it under ASan and UBSan
	TRACEWEIR_SANITIZED=1 ASAN_OPTIONS=exitcode=70 UBSAN_OPTIONS=exitcode=70:print_stacktrace=1 \
		$(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' BATS_FILES='$(filter-out tests/install.bats,$(BATS_FILES))'

test-tests: all $(GENTRACE) $(EDGES) ## show that no test passes with tools that do nothing, or that exit 70
	tests/sabotage $(abspath $(BUILD)) $(BATS_FLAGS) $(BATS_FILES)

test-threads: all $(GENTRACE) ## run trace2events' threads under ThreadSanitizer
	$(MAKE) $(BUILD)/threads/bin/trace2events BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread'
	TRACEWEIR_READER=$(abspath $(BUILD))/threads/bin/trace2events $(RUN_BATS) --filter threads tests/speed_paths.bats

test-slurm: all $(GENTRACE) ## run traceweir.mk on a private two-node Slurm (needs root)
	TRACEWEIR_BUILD=$(abspath $(BUILD)) unshare --net --uts bats tests/slurm

bench: all $(GENTRACE) ## time the pipeline beside the peers; TRACES=... names real inputs
	@$(WITH_TOOLS) python3 tests/bench/bench.py $(BUILD)/bench $(TRACES)

screenshot: demo ## renew the README's picture of the demo's page (needs Chromium and pngquant)
	echo 'page.open("$(BUILD)/demo/report.html", 1280, 2400); page.screenshot("$(BUILD)/demo/report.png")' | python3 tests/browser.py
	pngquant --force --nofs --output man/report.png 128 $(BUILD)/demo/report.png

fuzz: all $(GENTRACE) ## run each libFuzzer target for FUZZ_SECONDS
	$(MAKE) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	$(WITH_TOOLS) tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzzers: $(FUZZ_TARGETS:%=$(BUILD)/fuzz-%)

FUZZED := $(filter-out %/main.o,$(call objects,cmd/trace2events)) $(BUILD)/obj/cmd/utilization/models/aiu_log.o
.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/harness.o $(FUZZED) $(call libraries,trace2events)
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer -Wl,--wrap=die -o $@ $^ $(LIBS_trace2events) $(LIBS)

C_FILES     := $(shell find cmd lib tests -name '*.[ch]')
SHELL_FILES := .ci/run .ci/deps .ci/package tests/fuzz/run tests/sabotage $(shell find cmd tests -name '*.bats' -o -name '*.bash')

lint: all $(patsubst %.c,$(BUILD)/tidy/%,$(filter %.c,$(C_FILES))) ## clang-format, clang-tidy, shellcheck, mandoc, pyflakes, eslint, and the layers
	$(Q)tests/structure.py $(BUILD)/obj $(TINY_TOOLS)
	$(Q)clang-format --dry-run --Werror $(C_FILES)
	$(Q)shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)
	$(Q)mandoc -Tlint -Wwarning man/*.[157]
	$(Q)for page in man/*.[157]; do \
		man/to_markdown.py $$page | cmp -s - $$page.md || { echo "$$page.md is stale: run make markdown"; exit 1; }; done
	$(Q)eslint --format unix $(filter %.js,$(ASSETS))
	$(Q)pyflakes3 $(shell find man tests -name '*.py')

$(BUILD)/tidy/%: %.c $(filter %.h,$(C_FILES)) .clang-tidy $(EMBEDDED)
	@mkdir -p $(@D)
	$(Q)clang-tidy --quiet $< -- $(PROJECT_FLAGS) $(CPPFLAGS) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

# traceweir, with GNU make. `make help` lists the targets.

VERSION := 1.2.0

PREFIX         ?= /usr/local
BINDIR         ?= $(PREFIX)/bin
DATADIR        ?= $(PREFIX)/share
MANDIR         ?= $(DATADIR)/man
PROGRAM_PREFIX ?=
BUILD          ?= build
CFLAGS         ?= -O3 -g $(if $(findstring Free Software,$(shell $(CC) --version 2>/dev/null)),-flto=auto)
VECTOR         ?= 1

ifneq ($(filter deps,$(MAKECMDGOALS)),)

# What `deps` installs changes what the build finds, so the other goals get a make of their own.
LATER := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps $(LATER)
.NOTPARALLEL:
deps:
	@sh .ci/deps
$(LATER): deps
	@$(MAKE) --no-print-directory $@

else

TOOLS    := $(notdir $(patsubst %/main.c,%,$(wildcard cmd/*/main.c)))
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)
GENTRACE := $(BUILD)/tests/gentrace
EDGES    := $(BUILD)/tests/edges
ASSETS   := $(wildcard $(foreach folder,lib/table/html cmd/report/html,$(folder)/*.css $(folder)/*.js))
EMBEDDED := $(ASSETS:%=$(BUILD)/gen/%.inc)
objects   = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)/*.c $(1)/*/*.c $(1)/*/*/*.c))

# The tiny library is all that a filter needs. TINY_TOOLS link no more, and `make lint` keeps that list whole.
TINY_LIBRARY     := $(BUILD)/libtraceweir.a
ANALYSIS_LIBRARY := $(BUILD)/libtraceweir-analysis.a
TINY_TOOLS       := traceweir
libraries         = $(if $(filter $(1),$(TINY_TOOLS)),,$(ANALYSIS_LIBRARY)) $(TINY_LIBRARY)

# On Apple Silicon the compiler does not look in Homebrew's folders.
MACOS     := $(filter Darwin,$(shell uname))
HOMEBREW  := $(if $(MACOS),$(shell brew --prefix 2>/dev/null))
has_header = $(shell $(CC) $(HOMEBREW:%=-isystem %/include) $(CPPFLAGS) $(CFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo $(1))
ifneq ($(filter-out clean dist help markdown uninstall,$(or $(MAKECMDGOALS),all)),)
MISSING := $(if $(call has_header,jsmn.h)$(call has_header,jsmn/jsmn.h),,jsmn.h) \
	$(foreach header,csv.h lz4.h sqlite3.h zlib.h zstd.h,$(if $(call has_header,$(header)),,$(header)))
ifneq ($(strip $(MISSING)),)
$(error $(CC) cannot find $(strip $(MISSING)); run `make deps`, or set CPPFLAGS and LDFLAGS)
endif
# ISA-L is used where it is found, unless ISAL=0.
HAS_ISAL := $(filter 1,$(or $(ISAL),$(if $(call has_header,isa-l/igzip_lib.h),1)))
endif

# Contracted multiply-adds would make figures differ between machines in their last digit.
PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTRACEWEIR_VERSION='"$(VERSION)"' \
	-Ilib -Icmd/trace2events -I$(BUILD)/gen/lib -I$(BUILD)/gen/cmd -Wall -Wextra -Wconversion -ffp-contract=off \
	$(HOMEBREW:%=-isystem %/include) -DHAVE_LZ4 $(if $(HAS_ISAL),-DHAVE_ISAL) $(if $(filter 0,$(VECTOR)),-DTRACEWEIR_NO_VECTOR)
COMPILE           := $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS)
LIBS              := $(HOMEBREW:%=-L%/lib) $(if $(HAS_ISAL),-lisal) -lzstd -lz -lm $(if $(MACOS),-liconv)
LIBS_trace2events := -pthread -lcsv -llz4 -lsqlite3

# V=1 shows the commands.
Q    := $(if $(V),,@)
step  = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,@echo '  $(1) $@')

.PHONY: all clean deb demo dist help install markdown uninstall FORCE
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(PROGRAMS) ## build the tools into build/bin

$(PROGRAMS): $(BUILD)/bin/%: $$(call objects,cmd/$$*) $$(call libraries,$$*)
$(GENTRACE): $(call objects,tests/tools) $(call libraries,gentrace)
$(EDGES): $(call objects,tests/edges) $(call libraries,edges)
$(PROGRAMS) $(GENTRACE) $(EDGES):
	$(call step,LINK)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS_$(@F)) $(LIBS)

$(TINY_LIBRARY): $(foreach layer,base io stream,$(call objects,lib/$(layer)))
$(ANALYSIS_LIBRARY): $(foreach layer,spill analysis table,$(call objects,lib/$(layer)))
$(TINY_LIBRARY) $(ANALYSIS_LIBRARY):
	@rm -f $@
	$(Q)$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

# Changes when the compiler or its flags do, and then everything is rebuilt.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo $(COMPILE) $(LDFLAGS) | cmp -s - $@ || echo $(COMPILE) $(LDFLAGS) >$@

# The style and script of the HTML report, as C strings.
$(call objects,lib/table/html) $(call objects,cmd/report/html): $(EMBEDDED)
$(BUILD)/gen/%.inc: %
	@mkdir -p $(@D)
	$(Q)sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

-include $(shell find $(BUILD)/obj -name "*.d" 2>/dev/null)

WITH_TOOLS := export PATH="$(abspath $(BUILD))/bin:$(abspath $(BUILD))/tests:$$PATH";
DEMO       := 'traceweir trace.json.gz' 'traceweir plan trace.json.gz' \
	'trace2events rank*.json.gz | mergedevices | flowlink | utilization | hostopfilter | report ranks' \
	'traceweir -q --format html -o report.html rank*.json.gz'

demo: all $(GENTRACE) ## explain synthetic traces of one GPU and of two ranks
	@mkdir -p $(BUILD)/demo
	@$(WITH_TOOLS) cd $(BUILD)/demo && gentrace --ranks 1 -o trace.json.gz && \
		gentrace --rank 0 -o rank0.json.gz && gentrace --rank 1 -o rank1.json.gz && \
		for command in $(DEMO); do printf '\n$$ %s\n' "$$command" && sh -c "$$command" || exit; done
	@printf '\nThe traces, which are synthetic, and report.html are in $(BUILD)/demo.\n'

markdown: ## write the manual's pages again as Markdown
	$(Q)for page in man/*.[157]; do man/to_markdown.py $$page >$$page.md || exit; done

COMPLETIONS := $(DESTDIR)$(DATADIR)/bash-completion/completions
RULES       := $(DESTDIR)$(DATADIR)/traceweir/traceweir.mk
PAGES       := $(notdir $(wildcard man/*.[157]))
section      = $(subst .,,$(suffix $(1)))
page_path    = $(DESTDIR)$(MANDIR)/man$(call section,$(1))/$(if $(filter %.1,$(1)),$(PROGRAM_PREFIX))$(1)

install: all ## install under PREFIX, with DESTDIR and PROGRAM_PREFIX
	install -d '$(DESTDIR)$(BINDIR)' '$(COMPLETIONS)' '$(DESTDIR)$(DATADIR)/traceweir' $(foreach s,1 5 7,'$(DESTDIR)$(MANDIR)/man$(s)')
	$(Q)$(foreach tool,$(TOOLS),install -m 755 $(BUILD)/bin/$(tool) '$(DESTDIR)$(BINDIR)/$(PROGRAM_PREFIX)$(tool)' && \
		install -m 644 cmd/completion.bash '$(COMPLETIONS)/$(PROGRAM_PREFIX)$(tool)' &&) :
	$(Q)$(foreach page,$(PAGES),install -m 644 man/$(page) '$(call page_path,$(page))' &&) :
	$(Q)sed 's/^TRACEWEIR_PREFIX ?=.*/& $(PROGRAM_PREFIX)/' cmd/traceweir.mk >'$(RULES)' && chmod 644 '$(RULES)'

uninstall: ## remove what install put there
	$(Q)rm -f '$(RULES)' $(foreach page,$(PAGES),'$(call page_path,$(page))') \
		$(foreach tool,$(TOOLS),'$(DESTDIR)$(BINDIR)/$(PROGRAM_PREFIX)$(tool)' '$(COMPLETIONS)/$(PROGRAM_PREFIX)$(tool)')
	$(Q)[ ! -d '$(DESTDIR)$(DATADIR)/traceweir' ] || rmdir '$(DESTDIR)$(DATADIR)/traceweir'

RELEASE := traceweir-$(VERSION)

dist: ## write build/traceweir-VERSION.tar.gz
	rm -rf $(BUILD)/$(RELEASE) && mkdir -p $(BUILD)/$(RELEASE)
	cp -R Makefile README.md LICENSE .ci .clang-format .clang-tidy .eslintrc.json .gitignore cmd lib man tests $(BUILD)/$(RELEASE)
	cd $(BUILD) && tar -czf $(RELEASE).tar.gz $(RELEASE) && rm -r $(RELEASE)

deb: all ## write a Debian package into build
	rm -rf $(BUILD)/deb
	$(MAKE) -o all install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/debian/traceweir
	sh .ci/package $(BUILD)/deb $(VERSION)

clean: ## remove build
	rm -rf $(BUILD)

help: ## list the targets
	@printf '  %-18s%s\n' deps 'install the missing packages'
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-18s%s\n", $$1, $$2 }' Makefile tests/checks.mk

include tests/checks.mk

endif

# traceweir. GNU make; `make help` lists the targets.

VERSION := 1.0.0

PREFIX  ?= /usr/local
BINDIR  ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR  ?= $(DATADIR)/man
BUILD   ?= build
CFLAGS  ?= -O2 -g

TOOLS    := $(notdir $(wildcard cmd/*))
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)
LIBRARY  := $(BUILD)/libtraceweir.a
objects   = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)/*.c $(1)/*/*.c))

has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)
ISAL   ?= $(if $(call has_header,isa-l/igzip_lib.h),1,0)
ISAL   := $(ISAL)
VECTOR ?= 1

PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTRACEWEIR_VERSION='"$(VERSION)"' \
	-Ilib -Icmd/trace2events -I$(BUILD)/gen -Wall -Wextra -Wconversion -ffp-contract=off \
	$(if $(filter 1,$(ISAL)),-DHAVE_ISAL) $(if $(filter 0,$(VECTOR)),-DTRACEWEIR_NO_VECTOR)
LIBS := $(if $(filter 1,$(ISAL)),-lisal) -lz -lm
LIBS_trace2events := -pthread -lcsv -lsqlite3

all: $(PROGRAMS)

.SECONDEXPANSION:
$(PROGRAMS): $(BUILD)/bin/%: $$(call objects,cmd/$$*) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS_$*) $(LIBS)

$(LIBRARY): $(call objects,lib)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)

# The style and script of the HTML report, as C strings.
EMBEDDED := $(BUILD)/gen/page.css.inc $(BUILD)/gen/page.js.inc
$(BUILD)/obj/cmd/report/html/page.o: $(EMBEDDED)
$(BUILD)/gen/%.inc: cmd/report/html/%
	@mkdir -p $(@D)
	sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

GENTRACE := $(BUILD)/tests/gentrace
$(GENTRACE): $(call objects,tests/tools) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

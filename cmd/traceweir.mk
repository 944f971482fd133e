# Rules from traces to reports, for GNU make. See traceweir-make(7).
#
#   TRACES := $(wildcard traces/rank*.json.gz)
#   include /usr/local/share/traceweir/traceweir.mk
#
# `make -j` reduces the ranks on this machine, and `make -j RUN='srun -n1'` on a cluster.

TRACEWEIR_PREFIX ?=
TRACEWEIR_OUT    ?= traceweir-out
FAIL_ABOVE       ?= 5

SHELL       := bash
.SHELLFLAGS := -eo pipefail -c
.DELETE_ON_ERROR:
.PHONY: traceweir traceweir-gate traceweir-clean traceweir-force

# A path is text, never code: it reaches the shell through tw_word, and a rule through tw_target
# or tw_prerequisite. Recipes avoid $@ and $<, which hold make's reading of a name.

tw_space        := $(subst x,,x x)
tw_closing      := )
tw_shell_syntax := \ ! " \# $$ & ' ( ) * ; < > ? [ ^ ` { | } ~

# $(call tw_escape,CHARACTERS,TEXT): a backslash before each of those, and before each space.
tw_escape = $(if $(1),$(call tw_escape,$(wordlist 2,99,$(1)),$(subst $(word 1,$(1)),\$(word 1,$(1)),$(2))),$(subst $(tw_space),\ ,$(2)))
tw_word   = $(if $(filter -%,$(firstword $(1))),./)$(call tw_escape,$(tw_shell_syntax),$(1))
tw_quote  = '$(subst ','\'',$(1))'

# Make takes a name for a pattern. Where that matches nothing it keeps the name, backslashes and all.
tw_glob         = $(wildcard $(call tw_escape,,$(1)))
tw_target       = $(call tw_escape,$(if $(tw_glob),* ? [) : ; %,$(1))
tw_prerequisite = $(call tw_escape,$(if $(tw_glob),* ? [) : ; |,$(1))

# Where it matches, the name comes back bare, and a % in it would make a pattern rule.
tw_without_globs = $(subst *,=2A,$(subst ?,=3F,$(subst [,=5B,$(1))))

# No rule can name these: a(b) is a member of an archive, .SECONDEXPANSION would expand a $, ~ is a
# home folder, and what a backslash means depends on its neighbours.
tw_is_unnamable = $(filter %$(tw_closing) ~%,$(1))$(findstring $$,$(1))$(findstring \,$(1))
tw_if_namable   = $(if $(tw_is_unnamable),,$(tw_prerequisite))

# A leading ~ or ~user is a home folder, as in any rule.
tw_head = $(firstword $(subst /, ,$(filter ~%,$(firstword $(1)))))
tw_home = $(if $(wildcard $(tw_head)),$(subst //$(tw_head),$(wildcard $(tw_head)),//$(1)),$(1))

tw_out      := $(call tw_home,$(TRACEWEIR_OUT))
tw_merged   := $(tw_out)/merged.events.gz
tw_baseline  = $(call tw_home,$(if $(word 2,$(BASELINE)),$(BASELINE),$(strip $(BASELINE))))

ifneq ($(words $(subst $(tw_space),_,$(if $(strip $(tw_out)),$(tw_merged)))),1)
$(error TRACEWEIR_OUT is empty, or holds a tab or a newline, which make cannot express; choose another folder)
endif
ifneq ($(if $(findstring \,$(tw_out)),$(call tw_escape,* ? [ : ; % |,$(tw_out)),$(tw_out)),$(tw_out))
$(error TRACEWEIR_OUT holds a backslash and a space or one of *?[:;%|, which make cannot express; choose another folder)
endif
ifneq ($(if $(findstring %,$(tw_out)),$(call tw_without_globs,$(tw_out)),$(tw_out)),$(tw_out))
$(error TRACEWEIR_OUT holds a % and one of *?[, which make cannot express; choose another folder)
endif

# The traces, each once. A word that names no file may be a pattern, or have a rule that makes it.
tw_traces  :=
tw_seen    :=
tw_identity = $(or $(realpath $(tw_trace)),$(abspath $(tw_trace)))
define tw_add_trace
ifneq ($(if $(realpath $(tw_trace)),,$(call tw_glob,$(call tw_escape,\ * ? [,$(tw_trace)) *)),)
$(error the name of the trace "$(tw_trace) ..." holds a space, which a list in make cannot express; give its folder or a link to it)
else ifneq ($(findstring //$(tw_identity)//,$(tw_seen)),)
$(warning $(tw_trace) is in TRACES twice, and counts once)
else
tw_traces += $(tw_trace)
tw_seen   += //$(tw_identity)//
endif
endef
tw_matches = $(if $(realpath $(1)),$(1),$(or $(wildcard $(1)),$(tw_home)))
$(foreach tw_trace,$(foreach tw_name,$(TRACES),$(call tw_matches,$(tw_name))),$(eval $(value tw_add_trace)))

# A slash becomes +. So that no two traces share a file, + = $ and \ become = and their code.
tw_flat    = $(subst /,+,$(subst +,=2B,$(subst $$,=24,$(subst \,=5C,$(subst =,=3D,$(patsubst %/,%,$(1)))))))
tw_reduced = $(tw_out)/ranks/$(if $(findstring %,$(tw_out)$(1)),$(call tw_without_globs,$(tw_flat)),$(tw_flat)).events.gz

# $(call tw_each_rank,FUNCTION): that function of each reduced file.
tw_each_rank = $(foreach tw_trace,$(tw_traces),$(call $(1),$(call tw_reduced,$(tw_trace))))

# $(call tw_reduce,TRACE,OUTPUT): one rank, through the stages that traceweir(1) gives it. Here
# mergedevices only sorts, and that a lone rank has no partners is nothing to tell.
tw_reduce = $(TRACEWEIR_PREFIX)trace2events $(TRACE2EVENTS_FLAGS) $(1) \
	| $(TRACEWEIR_PREFIX)mergedevices -q \
	| $(TRACEWEIR_PREFIX)flowlink $(FLOWLINK_FLAGS) \
	| $(TRACEWEIR_PREFIX)findsteps --unless-marked $(FINDSTEPS_FLAGS) \
	| $(TRACEWEIR_PREFIX)utilization $(UTILIZATION_FLAGS) \
	| $(TRACEWEIR_PREFIX)hostopfilter $(HOSTOPFILTER_FLAGS) -o $(2)
tw_rank_recipe = $(RUN) bash -o pipefail -c $(call tw_quote,$(call tw_reduce,$(tw_word),$(call tw_word,$(tw_reduced))))

# find compares the times that make cannot: of all that is in a folder, and of an unnamable trace.
tw_newer  = $(shell find -L $(if $(filter /%,$(1)),,./)$(tw_word) -newer $(call tw_word,$(tw_reduced)) -print -quit 2>&1)
tw_inputs = $(tw_if_namable) $(and $(tw_is_unnamable)$(realpath $(1)/.),$(tw_newer),traceweir-force)

traceweir: $(call tw_prerequisite,$(tw_out)/report.txt) $(call tw_prerequisite,$(tw_out)/report.html)

# A recipe is expanded after the loop has ended, so it finds its trace by number.
tw_numbers :=
define tw_rank_rule
tw_numbers += x
$(call tw_target,$(call tw_reduced,$(tw_trace))): $(call tw_inputs,$(tw_trace)) $(call tw_prerequisite,$(tw_out)/ranks/command)
	$(call tw_rank_recipe,$(word NUMBER,$(tw_traces)))
endef
$(foreach tw_trace,$(tw_traces),$(eval $(subst NUMBER,$(words x $(tw_numbers)),$(value tw_rank_rule))))

# Folded work stands for several devices, and has no path.
tw_path = $(if $(filter --fold,$(MERGEDEVICES_FLAGS)),,| $(TRACEWEIR_PREFIX)critpath $(CRITPATH_FLAGS))

$(call tw_target,$(tw_merged)): $(call tw_each_rank,tw_prerequisite) $(call tw_prerequisite,$(tw_out)/command)
	$(if $(tw_traces),,$(error set TRACES before including traceweir.mk))
	$(TRACEWEIR_PREFIX)mergedevices $(MERGEDEVICES_FLAGS) $(call tw_each_rank,tw_word) $(tw_path) -o $(call tw_word,$(tw_merged))

$(call tw_target,$(tw_out)/report.txt): $(call tw_prerequisite,$(tw_merged))
	$(TRACEWEIR_PREFIX)report -o $(call tw_word,$(tw_out)/report.txt) $(call tw_word,$(tw_merged))

$(call tw_target,$(tw_out)/report.html): $(call tw_prerequisite,$(tw_merged))
	$(TRACEWEIR_PREFIX)report --format html -o $(call tw_word,$(tw_out)/report.html) $(call tw_word,$(tw_merged))

traceweir-gate: $(call tw_prerequisite,$(tw_merged)) $(call tw_if_namable,$(tw_baseline))
	$(if $(tw_baseline)$(BUDGET),,$(error set BASELINE to a saved merged.events.gz, or BUDGET to a step's time))
	$(TRACEWEIR_PREFIX)eventdiff $(if $(tw_baseline),--fail-above $(FAIL_ABOVE)) $(addprefix --gate ,$(GATE)) \
		$(addprefix --budget ,$(BUDGET)) $(EVENTDIFF_FLAGS) $(call tw_word,$(tw_baseline)) $(call tw_word,$(tw_merged))

traceweir-clean:
	rm -rf $(foreach tw_name,ranks command merged.events.gz report.txt report.html,$(call tw_word,$(tw_out)/$(tw_name)))

# $(call tw_record,FOLDER,TEXT): the file FOLDER/command changes only when the text does, so that
# new flags redo exactly what they affect.
tw_record = mkdir -p $(tw_word); text=$(call tw_quote,$(2)); cmp -s $(tw_word)/command <<<"$$text" || cat >$(tw_word)/command <<<"$$text"

$(call tw_target,$(tw_out)/ranks/command): traceweir-force
	@$(call tw_record,$(tw_out)/ranks,$(call tw_reduce,TRACE,OUTPUT))

$(call tw_target,$(tw_out)/command): traceweir-force
	@$(call tw_record,$(tw_out),$(MERGEDEVICES_FLAGS) $(tw_path) $(tw_traces))

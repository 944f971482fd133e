# Bash completion for every traceweir tool. It is installed under each tool's name, and reads
# the options, views, keys and formats from that tool's --help, so it cannot fall behind.

# The options that traceweir passes on, as lines of "FILTER OPTION", from its help on standard input.
_traceweir_passed() {
	awk '/^  [a-z0-9]+: / { filter = substr($1, 1, length($1) - 1) } /^$/ { filter = "" }
		filter { for (i = 1; i <= NF; i++) if ($i ~ /^--/) print filter, $i }'
}

_traceweir() {
	local tool=$1 current=$2 previous=$3 words help before='' after=''
	help=$("$tool" --help 2>/dev/null)
	local passed='' filter option
	[[ $tool != *traceweir ]] || passed=$(_traceweir_passed <<<"$help")
	# The filter that has the option knows its values. Of several that have it, report is meant.
	while read -r filter option; do
		if [[ $option && ($previous == "$option" || $previous == "--$filter${option#-}") ]]; then
			_traceweir "${tool%traceweir}$filter" "$current" "$option"
			return
		fi
	done < <(grep '^report ' <<<"$passed"; echo "$passed")
	case $previous in
	--format)
		words=$(sed -n -e '/^Formats:/,/^$/s/^  \([^ ]*\).*/\1/p' -e 's/^  --format FORMAT *//p' <<<"$help")
		;;
	--by | --where | --work)
		words=$(sed -n '/^Keys:/,/^$/s/^  //p' <<<"$help")
		before=${current%"${current##*,}"} current=${current##*,}
		if [[ $previous != --by ]]; then
			after=:
			compopt -o nospace 2>/dev/null
		fi
		;;
	--color | --fences | --collective | --arch | --agent-index | --input-agent-index | --per | --gate)
		# A long option has its description on the next line.
		words=$(sed -n "/^  $previous [A-Z]*\$/N; s/^  $previous [A-Z]*[[:space:]]*\(.*: \)\{0,1\}//p" <<<"$help")
		;;
	--align) words=collectives ;;
	*)
		if [[ $current == -* ]]; then
			words=$(grep -oE '^  (-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--.*'
				cut -d' ' -f2 <<<"$passed" | sort -u
				[[ $current != --*-* ]] || sed -n 's/^\(.*\) -/--\1/p' <<<"$passed")
		elif ((COMP_CWORD == 1)) && [[ $passed ]]; then
			words="diff whatif events $(sed -n '/^Views:/,/^$/s/^  //p' <<<"$help")"
		elif ((COMP_CWORD == 1)); then
			words=$(sed -n '/^Views:/,/^$/s/^  \([^ ]*\).*/\1/p' <<<"$help")
		fi
		;;
	esac
	words=${words// or / }
	mapfile -t COMPREPLY < <(compgen -P "$before" -S "$after" -W "${words//,/}" -- "$current")
}

complete -o default -F _traceweir "${BASH_SOURCE[0]##*/}"

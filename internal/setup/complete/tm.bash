# Completion for tm in bash 3.2 and later. To load it: eval "$(tm completion bash)"

_tm() {
	local word
	COMPREPLY=()
	# $2 is the text that bash will replace, which may be only the end of a word.
	while IFS= read -r word; do
		COMPREPLY[${#COMPREPLY[@]}]=$word
	done < <(command tm completion bash "--line=${COMP_LINE:0:COMP_POINT}" "--replaced=$2" 2>/dev/null)
}

complete -o nospace -o nosort -F _tm tm 2>/dev/null || complete -o nospace -F _tm tm

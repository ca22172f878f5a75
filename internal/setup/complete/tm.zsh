#compdef tm
# Completion for tm in zsh. To load it, after compinit: source <(tm completion zsh)

_tm() {
	local -a reply head whole whole_shown part part_shown layout
	local row
	reply=("${(@f)$(command tm completion zsh "--line=${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
	head=("${(@ps:\t:)reply[1]}")
	[[ -n $head[2] ]] && compset -p $head[2]

	case $head[1] in
	command)
		shift $head[3] words
		((CURRENT -= head[3]))
		_normal
		;;
	files | folders)
		[[ $head[1] == folders ]] && layout=(-/)
		[[ -n $head[3] ]] && part=("$head[3]") && layout+=(-W part)
		_files $layout
		;;
	words)
		for row in "${(@)reply[2,-1]}"; do
			case $row in
			'='*) whole+=("${${row#?}%%$'\t'*}") whole_shown+=("${row#*$'\t'}") ;;
			'+'*) part+=("${${row#?}%%$'\t'*}") part_shown+=("${row#*$'\t'}") ;;
			esac
		done
		[[ -n $head[3] ]] && layout=(-l)
		compadd -V tm $layout -d whole_shown -a whole
		compadd -V tm $layout -S '' -d part_shown -a part
		((compstate[nmatches]))
		;;
	*) return 1 ;;
	esac
}

if [[ $funcstack[1] == _tm ]]; then
	_tm "$@"
else
	(($+functions[compdef])) || { autoload -Uz compinit && compinit -i }
	compdef _tm tm
fi

# shellcheck shell=bash disable=SC2154,SC2164
# Each setting has its effect, both as a key of config.jsonc and as a variable.
config=$HOME/.claude/time-machine/config.jsonc
mkdir -p "${config%/*}"

# with KEY VARIABLE VALUE CHECK runs the check in a new project for each way to give the setting.
with() {
	mkdir "$WORK/$1-file" "$WORK/$1-variable"
	cd "$WORK/$1-file"
	printf '{\n"%s": "%s", // a comment\n}' "$1" "${3/PROJECT/$PWD}" >"$config"
	"$4"
	rm "$config"
	cd "$WORK/$1-variable"
	export "$2=${3/PROJECT/$PWD}"
	"$4"
	unset "$2"
}

two_files() { echo a >a.txt; echo 'more than ten bytes' >b.log; ok snap; }
stored_beside() { ok snap; compgen -G "$PWD.store/*/shadow.git" >/dev/null; }
rooted() { echo a >a.txt; mkdir sub; git init -q sub; cd sub; ok snap; cd ..; ok ls 0; says a.txt; }
keeps_all() {
	local folder
	write a.txt a
	hook SessionEnd
	folder=$(echo "${config%/*}/${PWD##*/}"-*/sessions/s1)
	sed 's/"time":"[0-9]*/"time":"2001/' "$folder/steps.jsonl" >"$WORK/old"
	mv "$WORK/old" "$folder/steps.jsonl"
	rm "$folder/state"
	find "$folder" -exec touch -t 200101010000 {} +
	ok gc --dry-run; says 'delete 0 sessions'
	TM_RETENTION_DAYS=14 ok gc --dry-run; says 'delete 1 session'
}
limited() { ok snap; ok du --json; says 7340032; }
log_left_out() { two_files; ok ls 0; says a.txt; lacks b.log; }
no_snapshot() { write a.txt a; ok log --json; says Write; lacks '"snapshot"'; ok status --json; json status-off '.protected == false'; }
search_skipped() { shell true; begin Bash '{"command": "ls"}'; echo a >a.txt; hook PostToolUse "$call"; ok log -n 1 --json; lacks a.txt; }
reply_kept() { prompt first; write a.txt a; hook Stop '"last_assistant_message": "A reply."'; grep -rq 'A reply' "${config%/*}/${PWD##*/}"-*/sessions; }
scans() { ok snap; exits 1 watch --json; says 'watch setting is off'; }
accepted() { ok snap; ok status; lacks 'config.jsonc|TM_TIMEOUT'; }
not_cleaned() { ok snap; echo a >a.txt; back restore 0 --yes; holds a.txt a; }
one_listed() { ok snap; ok snap; ok chronos --json; json chronos-list '(.checkpoints | length) == 1'; }
diff_cut() { ok snap; seq 1000 >a.txt; ok chronos diff latest WORKTREE --json; json chronos-cut .truncated; }
no_tools() { ask tools/list {}; says '"tools":\[\]'; }

with storeDir TM_STORE_DIR PROJECT.store stored_beside
with workspace TM_WORKSPACE PROJECT rooted
with retentionDays TM_RETENTION_DAYS 0 keeps_all
with maxStoreSize TM_MAX_STORE_SIZE 7MiB limited
with maxFileSize TM_MAX_FILE_SIZE 10 log_left_out
with ignored TM_IGNORED '*.log, tmp/' log_left_out
with autoSnapshot TM_AUTO_SNAPSHOT off no_snapshot
with skipSearchBash TM_SKIP_SEARCH_BASH true search_skipped
with recordModelOutput TM_RECORD_MODEL_OUTPUT yes reply_kept
unset TM_WATCH
with watch TM_WATCH false scans
export TM_WATCH=false
with timeoutSeconds TM_TIMEOUT_SECONDS 20s accepted
with cleanUntracked TM_CLEAN_UNTRACKED false not_cleaned
with maxCheckpoints TM_MAX_CHECKPOINTS 1 one_listed
with maxDiffChars TM_MAX_DIFF_CHARS 500 diff_cut
with modelTools TM_MODEL_TOOLS off no_tools

cd "$WORK/project"
two_files
# A timeout shows only when something hangs, but a bad value shows that the variable is read.
TM_TIMEOUT_SECONDS=never ok status --json; json status-faults; says TM_TIMEOUT_SECONDS
TM_MAX_FILE_SIZE=10 ok snap --json; json snap-skipped
TM_MAX_FILE_SIZE=10 ok status --json; json status-skipped
TM_MAX_FILE_SIZE=10 ok diff 0 --json; json diff-skipped
TM_SESSION=named ok snap
CLAUDE_CODE_SESSION_ID=hosted ok snap
ok sessions; says ^shell; says ^named; says ^hosted
CLAUDE_CONFIG_DIR=$WORK/config ok snap; test -d "$WORK/config/time-machine"
echo '*.log' >.tmignore
TM_SESSION=ignoring log_left_out
CLAUDE_PLUGIN_ROOT=$WORK/plugin CLAUDE_PLUGIN_OPTION_MAXSTORESIZE=7MiB hook SessionStart '"source": "startup"'
limited

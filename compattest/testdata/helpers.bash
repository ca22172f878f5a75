# shellcheck shell=bash
# Read before each script, which starts in an empty project with an empty home.
# Checks are joined by ";", never by "&&", which would hide a failure from set -e.
set -eEuo pipefail
trap 'failed' ERR
# A watcher starts in the background, so the fields that describe it would come and go.
export TM_WATCH=false

failed() {
	local depth=0
	while caller $depth; do depth=$((depth + 1)); done
	tail -n 40 "$OUT/stdout" "$OUT/stderr"
	exit 1
} >&2

# ran WORD... notes a command line of tm that has been checked.
ran() { local IFS=$'\t'; echo "$*" >>"$OUT/calls"; }

# exits STATUS WORD... runs tm, and requires that exit status.
exits() {
	local want=$1 status=0
	shift
	tm "$@" >"$OUT/stdout" 2>"$OUT/stderr" || status=$?
	[[ $status == "$want" ]] || { echo "tm $*: exit status $status, want $want" >&2 && false; }
	# A line that is refused as a whole does not show that its flags work.
	[[ $status == 2 ]] || ran "$@"
}

ok() { exits 0 "$@"; }

# These check the last output.
says() { grep -qE -- "$1" "$OUT/stdout"; }
lacks() { if says "$1"; then false; fi; }
lines() { (($(wc -l <"$OUT/stdout") == $1)); }

# json LABEL [FILTER] keeps the output, whose fields must include those that fields.txt has under
# LABEL. The jq filter must give true; it sees the last value, and all of them as $all.
json() {
	cat "$OUT/stdout" >>"$OUT/$1.json"
	(($# == 1)) || [[ $(jq -s ". as \$all | .[-1] | $2" "$OUT/stdout") == true ]]
}

holds() { [[ $(<"$1") == "$2" ]]; }
absent() { [[ ! -e $1 ]]; }

# await COMMAND... waits for something that happens in the background.
await() { until "$@"; do sleep 0.02; done; }

# still dates the files back, since a restore waits for fresh ones to stop changing.
still() { find . -name .git -prune -o -type f -exec touch -t 200101010000 {} +; }

# back runs a verb that changes the files.
back() { still; ok "$@"; }

# event NAME [MEMBERS] prints one of Claude Code's events.
event() { printf '{"hook_event_name": "%s", "session_id": "%s", "cwd": "%s"%s}' "$1" "${SESSION:-s1}" "$PWD" "${2:+, $2}"; }
hook() { event "$@" | tm-record >"$OUT/stdout"; }
prompt() { hook UserPromptSubmit "\"prompt\": \"$1\", \"prompt_id\": \"$1\""; }

calls=0
begin() {
	call="\"tool_name\": \"$1\", \"tool_use_id\": \"c$((++calls))\", \"tool_input\": $2"
	hook PreToolUse "$call"
}

# write FILE TEXT is the agent's Write.
write() {
	begin Write "{\"file_path\": \"$PWD/$1\", \"content\": \"$2\"}"
	printf '%b' "$2" >"$1"
	hook PostToolUse "$call, \"tool_response\": {\"type\": \"update\"}, \"duration_ms\": 5"
}

# shell LINE is the agent's Bash. Neither the line nor its output may need escapes in JSON.
shell() {
	local output status=0
	begin Bash "{\"command\": \"$1\"}"
	output=$(trap - ERR && sh -c "$1" 2>&1) || status=$?
	output=${output//$'\n'/\\n}
	if ((status == 0)); then
		hook PostToolUse "$call, \"tool_response\": {\"stdout\": \"$output\"}, \"duration_ms\": 5"
	else
		hook PostToolUseFailure "$call, \"error\": \"Exit code $status\\n$output\", \"duration_ms\": 5"
	fi
}

# ask METHOD PARAMS makes one request of the MCP server.
greeting='{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}}
{"jsonrpc": "2.0", "method": "notifications/initialized"}'
ask() { ok mcp -C "$PWD" <<<"$greeting"$'\n'"{\"jsonrpc\": \"2.0\", \"id\": 2, \"method\": \"$1\", \"params\": $2}"; }

# session records five steps in two turns. Step 3 breaks the test, which step 5 runs.
session() {
	printf 'one\ntwo\n' >a.txt
	printf 'deps/\n' >.gitignore
	mkdir deps "$WORK/tools"
	cat >"$WORK/tools/pytest" <<-'END'
		#!/bin/sh
		grep -q two a.txt && echo '===== 1 passed in 0.01s =====' && exit
		echo 'a.txt:2: AssertionError'
		echo '===== short test summary info ====='
		echo 'FAILED test_a.py::test_two - AssertionError: a.txt lacks two'
		echo '===== 1 failed in 0.01s ====='
		exit 1
	END
	chmod +x "$WORK/tools/pytest"
	PATH=$WORK/tools:$PATH
	git init -q
	git add .
	git commit -qm Start
	hook SessionStart '"source": "startup"'
	prompt first
	write b.txt 'bee\n'
	shell pytest
	prompt second
	write a.txt 'one\nbroken\n'
	shell 'mv b.txt c.txt; echo new >d.txt'
	shell pytest
	hook Stop '"last_assistant_message": "Done."'
}

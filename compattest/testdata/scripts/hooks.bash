# shellcheck shell=bash disable=SC2154,SC2164
# The hook lines of the released plugin, and the neutral event.
ok install --prefix "$WORK/prefix"
plugin=$WORK/prefix/share/time-machine/plugin
jq -r '.hooks | to_entries[] | [.key, (.value[0].hooks[0] | .command, .args[])] | join(" ")' "$DATA/hooks.json" >"$WORK/lines"

hook() {
	local line
	read -ra line < <(grep "^$1 " "$WORK/lines")
	event "$@" | CLAUDE_PLUGIN_ROOT=$plugin "${line[1]/'${CLAUDE_PLUGIN_ROOT}'/$plugin}" "${line[@]:2}" >"$OUT/stdout"
	echo "$1" >>"$WORK/sent"
}

session
prompt third
begin Bash '{"command": "rm a.txt"}'
hook PostToolBatch "\"tool_calls\": [{$call, \"tool_response\": \"Permission to use Bash has been denied.\"}]"
begin Agent '{"description": "help"}'
spawn=$call
call='"tool_name": "Read", "tool_use_id": "r1", "agent_id": "a1", "tool_input": {"file_path": "a.txt"}'
hook PostToolUse "$call"
hook SubagentStop '"agent_id": "a1"'
hook PostToolUse "$spawn, \"tool_response\": {\"agentId\": \"a1\"}"
write deps/x 'x'
ok status --json; json status-uncovered
ok log --json; json log-hooks '[$all[1:][] | .status] == ["ok", "ok", "ok", "ok", "error", "denied", "ok", "ok", "ok"]
	and $all[7].agent == "a1" and $all[8].spawned == "a1" and .skipped[0].reason == "ignored"'

still
hook UserPromptExpansion '"command_name": "time-machine:tm", "command_args": "restore 0 --yes", "expansion_type": "slash_command"'
json hook-expansion '.decision == "block"'; absent d.txt
prompt fourth; json hook-note '.hookSpecificOutput.additionalContext | test("d.txt")'
hook SessionEnd '"reason": "other"'
ok sessions; says ended
diff <(cut -d ' ' -f 1 "$WORK/lines" | sort) <(sort -u "$WORK/sent")

neutral() { printf '{"agent": "mine", "session": "today", "root": "%s", "phase": "%s"%s}' "$PWD" "$1" "${2:+, $2}" | tm-record >"$OUT/stdout"; }
export TM_SESSION=today
mkdir sub
neutral prompt '"input": "Do it."'
neutral before '"tool": "shell", "call": "1", "cwd": "sub", "input": ["touch", "x"]'
touch sub/x
neutral after '"tool": "shell", "call": "1", "cwd": "sub", "input": ["touch", "x"], "output": "no", "exit": 2'
neutral before '"tool": "Edit", "input": {"file_path": "a.txt"}'
echo edited >a.txt
neutral after '"tool": "Edit", "input": {"file_path": "a.txt"}, "output": {"done": true}'
touch late
neutral after '"tool": "bash", "input": {"command": "touch late"}'
ok log --json; json log-neutral '[$all[1:][] | [.host, .tool, .status, .turn, .files[0].path]] == [["mine", "Bash", "error", 1, "sub/x"],
	["mine", "Edit", "ok", 1, "a.txt"], ["mine", "Bash", "ok", 1, "late"]] and $all[1].cwd == "sub" and $all[1].exit == 2 and .approximate'
back restore 1 --yes
neutral prompt '"input": "Again."'; says a.txt
neutral end
ok sessions; says '^today.*ended'

# A bad event never fails the agent's call.
echo nonsense | tm-record
ok status --json; json status-failures

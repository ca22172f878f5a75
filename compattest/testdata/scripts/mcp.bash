# shellcheck shell=bash disable=SC2154,SC2164
# The MCP tools, and the same through tm chronos.
session

pick() { jq "select(.id == 2).result | $1" "$OUT/stdout" >"$WORK/picked"; mv "$WORK/picked" "$OUT/stdout"; }
# tool NAME ARGUMENTS FILTER
tool() {
	ask tools/call "{\"name\": \"$1\", \"arguments\": $2}"
	pick '.content[0].text | fromjson'
	json "$1" "$3"
}

ask tools/list {}; says chronos_diff; lacks '"name":"chronos_rollback"'
export TM_MODEL_TOOLS=rollback
# Each tool's arguments, as an object whose field names hold their types.
ask tools/list {}; pick '[.tools[] | {(.name): (.inputSchema.properties | map_values({(.type): true}))}] | add'; json mcp-tools

tool chronos_why '{"step": 5}' '.status == "ok" and .suspects[0].path == "a.txt"'
tool chronos_checkpoint '{"description": "kept"}' '.checkpoint_id == "s1:6"'
tool chronos_list_checkpoints '{"limit": 2}' '.checkpoints[0].description == "kept" and (.checkpoints | length) == 2'
tool chronos_diff '{"checkpoint_id": "s1:3^"}' '.diff | test("\\+broken")'
tool chronos_diff '{"from_checkpoint": "s1:1^", "to_checkpoint": "WORKTREE", "max_chars": 10}' '.truncated and .files_total == 3'
tool chronos_diff '{"checkpoint_id": "s1:99"}' '.status == "error"'
still
tool chronos_rollback '{"checkpoint_id": "s1:3^", "clean": false}' '.status == "ok"'; holds a.txt $'one\ntwo'; holds d.txt new
still
tool chronos_rollback '{"checkpoint_id": "s1:3^"}' '.status == "ok"'; absent d.txt

ok chronos checkpoint --message one --json; json chronos-checkpoint
ok chronos checkpoint -m two
ok chronos list --limit 2; says one; says two
ok chronos -n 1 --json; json chronos-list '[.checkpoints[].description] == ["two"]'
ok chronos diff 's1:3^' --json; json chronos-diff
echo changed >a.txt
touch made
CLAUDECODE=1 exits 3 chronos rollback latest
back chronos rollback latest --no-clean --json; json chronos-rollback; holds a.txt $'one\ntwo'; test -e made

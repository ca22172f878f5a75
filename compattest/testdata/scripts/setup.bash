# shellcheck shell=bash disable=SC2154,SC2164
ok install --prefix "$WORK/prefix" --json; json install '.registered == false'
test -x "$WORK/prefix/bin/tm-record"
# Claude Code is not on PATH, which is a problem.
exits 1 doctor --timeout 20s --json; json doctor '.ok == false'
CLAUDECODE=1 exits 3 uninstall --prefix "$WORK/prefix"
ok snap
ok uninstall --prefix "$WORK/prefix" --json; json uninstall; absent "$WORK/prefix/bin/tm"

ok completion bash; bash -n "$OUT/stdout"
ok completion zsh; says compdef
ok completion fish --json; json completion '.shell == "fish"'
exits 2 completion csh
# A saved completion script asks like this.
ok completion bash '--line=tm resto' --replaced=resto; says restore

ok demo --keep --json; json demo

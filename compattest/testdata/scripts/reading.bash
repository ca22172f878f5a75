# shellcheck shell=bash disable=SC2154,SC2164
# The verbs that only read, and the flags of every verb.
exits 1 show 1
session

ok log --json
json log '[$all[] | [.n, .kind, .tool, .status, .turn]][1:] == [[1, "tool", "Write", "ok", 1], [2, "tool", "Bash", "ok", 1],
	[3, "tool", "Write", "ok", 2], [4, "tool", "Bash", "ok", 2], [5, "tool", "Bash", "error", 2]] and .exit == 1'
ok log; lines 6; says $'^s1:5\t[^\t]+\ttool\tBash\terror\tfail\tpytest$'
ok timeline; lines 6
ok; lines 6
ok log --all; lines 6
ok log -a; lines 6
ok log --limit 2; lines 2
ok log -n 1; lines 1
ok log --branch main; lines 6
ok log --tool write; lines 2
ok log --failed; lines 1; says ^s1:5
ok log --search broken; lines 1; says ^s1:3
ok log -S bee; lines 1; says ^s1:1
ok log -- a.txt; says ^s1:3; lacks ^s1:1
for follow in --follow -f; do
	tm log $follow >"$WORK/followed$follow" &
	await grep -qs ^s1:5 "$WORK/followed$follow"
	kill $!
	ran log $follow
done

ok show 5 --json; json show '.test.verdict == "fail" and .test.failed == 1'
ok show 3 --patch --json; json show-patch
ok show 3 -p; says '^\+broken'
ok show - <<<s1:4; says d.txt
exits 1 show 99 --json; json error '.error | test("99")'
exits 2 show

ok diff 0 4 --json; json diff '[.files[].path] == ["a.txt", "c.txt", "d.txt"] and .added == 3 and .removed == 1'
ok diff 4^ 4 --json; json diff '.files[0].from == "b.txt"'
ok diff t1 now --stat; says a.txt; lacks broken
ok diff s1:0 -- a.txt; git apply --check --reverse "$OUT/stdout"

ok ls 1 --json; json ls '.path == "b.txt"'
ok ls 0 --null; cmp "$OUT/stdout" <(printf '.gitignore\0a.txt\0')
ok ls 0 a.txt -z; cmp "$OUT/stdout" <(printf 'a.txt\0')
ok cat 3^ a.txt; holds "$OUT/stdout" $'one\ntwo'
ok cat 1 b.txt --json; json cat
exits 1 cat 0 b.txt
ok export 1 "$WORK/copy" --json; json export; holds "$WORK/copy/b.txt" bee
exits 3 export 1 "$WORK/copy"

ok blame a.txt:2 --json; json blame '.step == 3 and .text == "broken"'
ok blame c.txt --json; json blame '.step == 1 and .from == "b.txt"'
ok blame a.txt:2; says $'^s1:3\tWrite\tt2\t2\tbroken$'
ok sessions --json; json sessions
ok status --json; json status .protected
ok status --line; says '^tm 5 · '
ok report; says '<html'
ok report --output "$WORK/one.html" --json; json report; grep -q '<html' "$WORK/one.html"
ok report -o -; says '<html'

ok snap --message first --json; json snap
ok snap -m second
ok log -n 2; says first; says second
exits 7 run -- sh -c 'echo through; sleep 0.01; exit 7'; says ^through
ok log -n 1 --json; json log-run '.exit == 7 and .tool == "Bash"'

printf '\xff\n' >latin.txt
printf '\0' >data.bin
ok snap
ok cat 9 latin.txt --json; json cat-bytes '.content_b64 == "/wo="'
ok blame latin.txt --json; json blame-bytes '.text_b64 == "/w=="'
ok diff 8 --json; json diff-bytes '.files[0].binary'

ok log --format tree --color always; says $'\e\\['
ok log --format tree --color never; lacks $'\e\\['; lacks $'\t'
ok log --format tree --no-color --width 40; lacks $'\e\\['
ok log --format plain; says $'\t'
TM_FORMAT=tree TM_COLOR=always TM_WIDTH=60 ok log; says $'\e\\['
project=$PWD
cd "$HOME"
ok log -C "$project" --session s; says ^s1:5
ok log --dir "$project"; says ^s1:5
exits 1 log -C "$project" --session nobody
ok log --help; says --failed
ok log -h; says --failed
ok log --version; lines 1
ok version --json; json version
ok help --json; json help
ok help restore; says --undo
exits 2 frobnicate
exits 2 log --frobnicate

# shellcheck shell=bash disable=SC2154,SC2164
session
hook SessionEnd '"reason": "other"'
SESSION=s2 write e.txt 'e\n'
SESSION=s3 write f.txt 'f\n'

ok du --json; json du
ok verify --json; json verify
if [[ $(uname) == Linux ]]; then
	TM_WATCH=true ok watch
	TM_WATCH=true ok snap
	TM_WATCH=true ok watch --json; json watch '.running and .method == "watch"'
	TM_WATCH=true ok status --json; json status-watched .watcher.running
	ok watch --stop --json; json watch-stop .stopped
fi
ok gc --all --json; json gc-all
ok gc --older-than 1ms --dry-run --json; json gc-preview; says s1
ok log --session s1; lines 6
ok gc --older-than 1ms --json; json gc
exits 1 log --session s1

ok forget --session s2 --json; json forget-preview
CLAUDECODE=1 exits 3 forget --session s2 --yes
ok forget --session s2 --yes --json; json forget
exits 1 log --session s2

rm -r "$STORE"/shadow.git/objects/*
exits 1 verify --json; json verify-damaged
ok forget --all --yes
ok snap
ok verify --repair --json; json verify-repair

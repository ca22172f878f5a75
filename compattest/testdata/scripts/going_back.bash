# shellcheck shell=bash disable=SC2154,SC2164
session

back restore 0 --json; json restore-preview; holds c.txt bee
CLAUDECODE=1 exits 3 restore 0 --yes
exits 2 restore
exits 1 restore 99 --yes
back restore 1 --yes --json; json restore; holds b.txt bee; absent d.txt
ok log -n 1 --json; json log-restore '.kind == "restore"'
back restore --undo -y --json; json restore-undo; holds d.txt new
back restore 0 -y --no-clean --exclude a.txt --json; json restore-some; holds d.txt new; holds a.txt $'one\nbroken'
ok log -n 1 --json; json log-restore
back restore 0 -y -- a.txt; holds a.txt $'one\ntwo'; holds d.txt new
ok log -n 1 --json; json log-restore .restore.partial
back restore 5 -y
exits 1 restore --continue --yes

back revert 3 --json; json revert-preview; holds a.txt $'one\nbroken'
back revert 3 --yes --json; json revert; holds a.txt $'one\ntwo'; holds d.txt new
ok log -n 1 --json; json log-revert
back revert 4 -y --exclude d.txt; holds b.txt bee; holds d.txt new
back restore 5 -y
back undo --json; json undo-preview
back undo --yes --json; json undo; absent d.txt
back restore --undo -y
back undo -y --exclude d.txt; holds a.txt $'one\ntwo'; holds d.txt new

export SESSION=s2 TM_SESSION=s2
prompt third
write a.txt 'second\n'
shell pytest
write a.txt 'third\n'
write e.txt 'e\n'
still
exits 3 revert 1 --yes --json; json revert-conflict '.conflicts[0].path == "a.txt"'
git commit -qm Later --allow-empty
chmod 600 .gitignore
back restore s1:0 --json; json restore-other

echo mine >mine.txt
back branch 1 other --json; json branch-preview '.set_aside != []'
back branch 1 other --yes --json; json branch; holds a.txt second; absent e.txt
shell pytest
ok branch --json; json branches '$all | length == 2'
ok branch; says $'^other\t.*\tcurrent$'
ok compare main other --json; json compare '.a.branch == "main" and .b.branch == "other"'
ok compare session:s1 other --patch; says '^\+second'
back branch --switch main -y; holds e.txt e
back branch 0 -y --no-clean --exclude a.txt; holds e.txt e; holds a.txt third
ok branch; says ^from-0

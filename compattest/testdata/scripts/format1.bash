# shellcheck shell=bash disable=SC2154,SC2164
# A store that the first format wrote opens whole, and every step restores.
export TM_RETENTION_DAYS=0 TM_SESSION=s1
mkdir -p "${STORE%/*}"
mv "$WORK/format1" "$STORE"
marker=$(<"$STORE/project.json")
echo "${marker/\/project/$PWD}" >"$STORE/project.json"

# has ENTRY... requires exactly these entries, each as NAME:MODE:CONTENT.
has() {
	local name mode content
	diff <(printf '%s\n' "$@" | sort) <(find . -mindepth 1 | sort | while read -r name; do
		mode=$(ls -ld "$name") content=
		if [[ -L $name ]]; then
			mode=link content=$(readlink "$name")
		elif [[ -f $name ]]; then
			content=$(tr '\r\n' '<$' <"$name")
		fi
		echo "${name#./}:${mode:0:10}:$content"
	done | sort)
}
private='private:-rw-------:secret<$' script='run.sh:-rwxr-xr-x:true$' empty=empty:drwx------:
first() { has 'a.txt:-rw-r--r--:one$' "$private" "$script" "$empty" link:link:a.txt; }
edited() { has 'a.txt:-rw-r--r--:two$' "$private" "$script" "$empty"; }
moved() { has 'a.txt:-rw-r--r--:two$' "$private" src:drwxr-xr-x: "src/$script"; }
branched() { has 'a.txt:-rw-r--r--:three$' "$private" "$script" "$empty"; }

ok verify; says '^6 steps'
ok branch; says $'other\t'
ok log --json; json log-format1

mkdir src
echo two >a.txt
printf 'secret\r\n' >private
echo true >src/run.sh
chmod 600 private
chmod 755 src/run.sh
back restore --undo --yes; branched
step=0
for files in first edited moved edited branched moved; do
	back restore $((step++)) --yes; $files
done

# git finds the store sound, and its refs keep every snapshot that a step names.
git --git-dir "$STORE/shadow.git" fsck --strict --no-dangling
git --git-dir "$STORE/shadow.git" rev-list --all >"$WORK/kept"
ok log --all --json; json log-format1 '[$all[].n] == [range(0; .n + 1)]'
jq -r '.snapshot, .before | values' "$OUT/stdout" | sort -u >"$WORK/named"
test -s "$WORK/named"
test -z "$(sort "$WORK/kept" | comm -13 - "$WORK/named")"

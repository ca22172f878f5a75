# shellcheck shell=bash disable=SC2154,SC2164
exits 1 why
session

ok why --json; json why '.suspects[0].path == "a.txt"'
ok why 5; says a.txt
ok why --prove --copy --network --json; json prove-preview
exits 2 why --yes
ok why --prove --yes --copy --network --link deps --timeout 1m --json; json prove
ok why --prove --yes --copy --network --link deps --timeout 1m --json; json prove-cached
ok why --run 'test ! -e d.txt' -y --copy --network --no-cache --json; json prove-run
exits 1 why --stop
ok slash --origin sdk -- 'why --run "sleep 60" --copy --network --yes'
ok why --stop --json; json prove-stop

shell 'cat d.txt'
ok rerun 6 --json; json rerun '.verdict == "identical"'
exits 3 rerun 2
ok rerun 2 --write --json; json rerun-changed '.verdict == "changed" and .newly_failing != []'
ok rerun 2 --isolated --copy --network --json; json rerun-preview
ok rerun 2 --isolated --yes --copy --network --link deps --timeout 1m --json; json rerun-isolated '.verdict == "identical"'
ok log -n 1 --json; json log-rerun '.kind == "rerun" and .of == "s1:2" and .isolated'

write a.txt 'one\ntwo\n'
shell pytest
ok why 5 --json; json why-fixed
ok rerun 5 --write --json; json rerun-mended '.no_longer_failing != []'

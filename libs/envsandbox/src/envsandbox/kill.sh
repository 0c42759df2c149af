# Builtins only: this must work when the tools are gone, or no process can be started.
kill_session() {
    local session found=1 stat line
    read -r session <"$call.d/session" || return
    while ((found)); do
        found=0
        for stat in /proc/[0-9]*/stat; do
            line=
            read -r -d '' line <"$stat"
            set -- ${line##*) }
            [[ $4 == "$session" && $1 != Z ]] && kill -KILL "${line%% *}" && found=1
        done
    done
}

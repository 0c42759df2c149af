# Runs one command. It is read from stdin, where the script, its input and $token follow it.
# Set: call, token, script_bytes, stdin_bytes, kept_bytes, seconds, environment.
work=$call.d mark=$'\1'$token
trap 'rm -rf "$work"' EXIT
mkdir -p -m 700 "$work" &&
    head -c "$script_bytes" >"$work/script" &&
    head -c "$stdin_bytes" >"$work/stdin" &&
    read -r end && [[ $end == "$token" ]] || exit
exec </dev/null 2>/dev/null

# Unlike head, cat holds nothing back, so a file size limit is the cap. Past it, writers go on.
keep() {
    trap '' XFSZ
    (ulimit -f $((kept_bytes / 1024 + 1)) && exec cat >>"$1") && exit
    : >"$1.full"
    exec cat
}
: >"$work/out" >"$work/err"
exec 4> >(exec >/dev/null && keep "$work/out")
out_keeper=$!
exec 5> >(exec >/dev/null 4>&- && keep "$work/err")
err_keeper=$!

# The session is on record before the look for a cancellation, so one side sees the other.
exec 6< <(
    setsid env -i "${environment[@]}" bash -c \
        'echo $$ >"$1.d/session" && [[ ! -e $1-cancelled ]] && eval "set --; $(<"$1.d/script")"' \
        bash "$call" <"$work/stdin" >&4 2>&5 4>&- 5>&-
    echo $?
)
timed_out=0
read -r -t "$seconds" -u 6 code || {
    (($? > 128)) || exit
    : >"$call-cancelled"
    kill_session
    code=124 timed_out=1
}

# A background child may hold the pipes for ever, so a mark shows where the output ends.
trap '' PIPE
printf %s "$mark" >&4
printf %s "$mark" >&5
exec 4>&- 5>&-
send() {
    while kill -0 "$2" && [[ ! -e $1.full ]]; do
        grep -qaF "$mark" "$1"
        (($? == 1)) && sleep 0.01 || break
    done
    head -c "$kept_bytes" "$1" && printf '\2%s' "$token"
}
printf '%s %s\2%s' "$code" "$timed_out" "$token"
send "$work/out" "$out_keeper" && send "$work/err" "$err_keeper"

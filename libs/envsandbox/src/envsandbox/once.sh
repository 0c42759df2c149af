# The service may be sent a command twice. The first to claim it runs it, and both print the reply.
# Set: call, inline_bytes, and request unless it was uploaded.
PATH=/usr/bin:/bin
exec 2>/dev/null
mkdir -p "${call%/*}"
if ln -s $$ "$call-claimed"; then
    [[ $request ]] && base64 -d <<<"$request" >"$call.request"
    /bin/bash <"$call.request" >"$call.part"
    rm -f "$call.request"
    mv "$call.part" "$call.reply"
else
    while [[ ! -e $call.reply ]] && kill -0 "$(readlink "$call-claimed")"; do sleep 0.1; done
fi
size=$(wc -c <"$call.reply") && echo "$size" && ((size <= inline_bytes)) && base64 "$call.reply"

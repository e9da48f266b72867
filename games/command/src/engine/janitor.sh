# Ends every process that was started in a scratch folder under $UPHILL_SWEEP. With `watch`, it
# first waits for its input to close, as it does however uphill ends, and then removes the folder.
trap '' HUP INT TERM
if [ "$1" = watch ]; then
    read -r _
    for record in "$UPHILL_SWEEP"*/group; do
        read -r group <"$record" && [ "$group" -gt 1 ] && kill -s KILL -- "-$group"
    done
fi

# A process that has left its group, as `timeout` and `setsid` do, still has the variable or the
# limit that it inherited. One may fork meanwhile, so this looks again.
for _ in 1 2 3 4 5; do
    strays=$({
        grep -lzF "UPHILL_SCRATCH=$UPHILL_SWEEP" /proc/[0-9]*/environ
        grep -l "^Max file locks  *$2 " /proc/[0-9]*/limits
    } | tr -cd '0-9\n')
    [ -n "$strays" ] || break
    kill -s KILL $strays
done

if [ "$1" = watch ]; then
    chmod -R u+rwX "$UPHILL_SWEEP"
    rm -rf "$UPHILL_SWEEP"
fi

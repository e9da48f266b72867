# Watches and plays in a real terminal, and opens games that the framework itself recorded.
source "$(dirname "$0")/../lib.sh"
need_debian tmux

terminal() {
    LC_ALL=C.UTF-8 tmux -S "$SCRATCH/tmux" "$@"
}

await() {
    for _ in {1..1200}; do
        grep -qE "$1" <<<"$(terminal capture-pane -p)" && return
        sleep 0.1
    done
    fail "the terminal never showed '$1': $(terminal capture-pane -p)"
}

at_exit 'terminal kill-server'
terminal -f /dev/null new-session -d -x 100 -y 40 "PATH='$PATH'"'; before=$(stty -g)
    uphill replay pacman --seed 1 --from 101 --to 200
    code=$?; [ "$(stty -g)" = "$before" ] && echo "exit $code, as it was"; sleep 600'
await '▀{50}'
await ' 200/[0-9]+ paused +1x'
terminal send-keys Left
await ' 199/[0-9]+ paused'
terminal send-keys Down
await ' 101/[0-9]+ paused'
terminal send-keys +
await 'paused +2x'
terminal send-keys Space
await ' 200/[0-9]+ paused'
terminal send-keys q
await '^exit 0, as it was'

# A person's game is kept, whichever way it ends. She turns up at the first chance after going left.
for ending in 'q 0' 'C-c 130' 'hang-up'; do
    read -r key code <<<"$ending"
    terminal new-window -c "$SCRATCH" "PATH='$PATH'"'; before=$(stty -g)
        uphill replay pacman ghosts=random --keyboard --speed 2 --out '"$key"'.txt
        code=$?; [ "$(stty -g)" = "$before" ] && echo "exit $code, as it was"; sleep 600'
    await 'press an arrow key'
    terminal send-keys Up
    await 'score ([6-9]|[0-9]{2,})0 '
    terminal send-keys Space
    await 'press an arrow key'
    if [[ $code ]]; then
        terminal send-keys "$key"
        await "^exit $code, as it was"
    else
        terminal kill-window
    fi
    cut -d, -f7 "$key.txt" | uniq | head -2 | paste -s | grep -qxP 'LEFT\tUP'
    uphill replay pacman --out "$key.txt" 2>/dev/null && fail "an agent's game replaced a person's"
    uphill replay "$key.txt" --out - | cmp - "$key.txt"
    uphill model "$key.txt" >/dev/null
done

# The framework's recordings may not be copied here.
recordings=$ROOT/../shared/reference/replays
if [[ -d $recordings ]]; then
    for recording in "$recordings"/*.txt; do
        uphill replay "$recording" --out again.txt
        grep . "$recording" | cmp - again.txt
        uphill replay "$recording" --speed 4 --out game.gif
    done
else
    echo "skipped the framework's recordings: there is no $recordings"
fi

# `uphill launch ssh` against OpenSSH, on a second host that cannot reach this one's loopback.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian openssh-server openssh-client bsdutils
isolate

chmod 755 .
mkdir /run/sshd home noexec
mount -t tmpfs -o noexec tmpfs noexec
at_exit "umount --lazy noexec"
cp "$(command -v uphill)" "home/my uphill"
chown 4242 home
cat /etc/passwd - <<<"student:*:4242:4242::$PWD/home:/bin/sh" >passwd
mount --bind passwd /etc/passwd
ssh-keygen -q -t ed25519 -N '' -f host-key
ssh-keygen -q -t ed25519 -N '' -f key
echo "lab $(cat host-key.pub)" >known-hosts

# Starts a server on the port $1, with more options. Its process is $sshd.
start_sshd() {
    ip netns exec there /usr/sbin/sshd -D -e -f /dev/null -h "$PWD/host-key" -o PidFile=none \
        -o StrictModes=no -p "$@" -o "AuthorizedKeysFile=$PWD/key.pub" 2>"sshd-$1.log" &
    sshd=$!
    await grep listening "sshd-$1.log"
}
start_sshd 2201 -o "SetEnv=$SLOW TMPDIR=$PWD/noexec"
start_sshd 2202 -o "SetEnv=TMPDIR=$PWD/home" -o AllowTcpForwarding=no
start_sshd 2203
kill -STOP "$sshd"
start_sshd 2205 -o "SetEnv=TMPDIR=$PWD/home" -o MaxStartups=100
# Gateways. The first has the default MaxStartups, and is slow to look a key up.
start_sshd 2206 -o AuthorizedKeysFile=none -o AuthorizedKeysCommandUser=root \
    -o "AuthorizedKeysCommand=/bin/sh -c \"sleep 1; cat $PWD/key.pub\""
start_sshd 2207 -o MaxStartups=2
start_sshd 2208
cat >config <<END
Host slow
    Port 2201
Host strict
    Port 2202
Host silent
    Port 2203
Host closed
    Port 2204
Host unknown
    Port 2205
    User stranger
Host lab*
    Port 2205
Host gateway
    Port 2206
Host narrow
    Port 2207
Host prompting
    Port 2208
    PubkeyAuthentication no
    ControlPath $PWD/master
Host *
    HostName $THERE
    User student
    IdentityFile $PWD/key
    IdentityAgent none
    HostKeyAlias lab
    UserKnownHostsFile $PWD/known-hosts
END

launch() {
    uphill launch ssh out/ticket --threads 1 "$@" -- -F config 2>launch.log &
    launcher=$!
}
is_clean() {
    ! pgrep -u student && ! pgrep -x ssh && [[ $(find home noexec -mindepth 1) == "home/my uphill" ]]
}

echo "A copy and a tunnel, past dead hosts; then Ctrl-C"
start_coordinator out
launch silent closed unknown strict slow
await_workers out 1
await grep 'closed: it cannot be reached' launch.log
await grep 'unknown is left out: .* without a prompt' launch.log
await grep 'strict is left out: it allows no tunnel' launch.log
expect_no_token out home noexec
kill -INT "$launcher"
expect_exit 130 "$launcher"
await is_clean
await_workers out 0

echo "kill -9 of the launcher"
launch slow
await_workers out 1
kill -9 "$launcher"
await is_clean
await_workers out 0

echo "An installed binary, a lost connection, and a coordinator that moves to an open address"
launch slow strict --remote-binary '~/my uphill'
await_workers out 1
await grep 'strict is left out' launch.log
kill -9 "$(pgrep -P "$launcher")"
await grep -Pz '(?s)slow: the connection is lost.*slow: the worker has started' launch.log
await_workers out 1
kill -9 "$coordinator"
expect_exit 137 "$coordinator"
uphill coordinator study.toml --out out --listen 0.0.0.0 >out.out 2>moved.log
expect_exit 0 "$launcher"
grep -qPz '(?s)ticket has changed.*strict: the worker has started' launch.log
not grep copying launch.log
await is_clean
expect_undisturbed_tables out

study=program/study.toml
installed=(--threads 2 --remote-binary '~/my uphill')

# Launches on $2 hosts behind the gateway $1, for a study that never ends. All must get a worker.
launch_behind() {
    uphill launch ssh endless/ticket "${installed[@]}" $(seq -f 'lab%g' "$2") -- -F config -J "$1" \
        2>"$1.log" &
    await status_is endless ".workers | length == $2"
    kill -INT $!
    expect_exit 130 $!
    await is_clean
}
cp -r program idle
echo 'exec sleep 1000' >>idle/sim
study=idle/study.toml start_coordinator endless

echo "Forty hosts behind a gateway with the default MaxStartups"
launch_behind gateway 40

echo "A gateway that does drop logins"
launch_behind narrow 6
grep -q MaxStartups sshd-2207.log
kill "$coordinator"

echo "A gateway that prompts on the terminal, and then an outside program by way of its master"
start_coordinator tuned
on_terminal() { timeout 180 script --quiet --return --command "${*@Q}" /dev/null < <(sleep 180); }
launch=(uphill launch ssh tuned/ticket "${installed[@]}" lab1 lab2 -- -F config -J prompting)
not on_terminal "${launch[@]}" >prompted.log
[[ $(grep -c 'is left out: its gateway prompts' prompted.log) == 2 ]] || fail "no word of the prompt"
not grep 'Failed password' sshd-2208.log
ssh -F config -o PubkeyAuthentication=yes -fNM prompting
on_terminal "${launch[@]}" >mastered.log
ssh -F config -O exit prompting
expect_exit 0 "$coordinator"
expect_undisturbed_tables tuned

echo "A host that is down at first joins later"
study=idle/study.toml start_coordinator endless
uphill launch ssh endless/ticket "${installed[@]}" lab1 closed -- -F config 2>late.log &
launcher=$!
await grep 'closed: it cannot be reached; trying again' late.log
start_sshd 2204
await status_is endless '.workers | length == 2'
kill -INT "$launcher"
expect_exit 130 "$launcher"
pass ssh

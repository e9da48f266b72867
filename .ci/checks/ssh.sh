# `uphill launch ssh` against OpenSSH, on a second host that cannot reach this one's loopback.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian openssh-server openssh-client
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
        -o "AuthorizedKeysFile=$PWD/key.pub" -o StrictModes=no -p "$@" 2>"sshd-$1.log" &
    sshd=$!
    await grep listening "sshd-$1.log"
}
start_sshd 2201 -o "SetEnv=$SLOW TMPDIR=$PWD/noexec"
start_sshd 2202 -o "SetEnv=TMPDIR=$PWD/home" -o AllowTcpForwarding=no
start_sshd 2203
kill -STOP "$sshd"
cat >config <<END
Host slow
    Port 2201
Host strict
    Port 2202
Host silent
    Port 2203
Host closed
    Port 2204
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
launch silent closed strict slow
await_workers out 1
await grep 'closed is left out' launch.log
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
pass ssh

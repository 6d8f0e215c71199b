# shellcheck shell=bash
# Runs ibsim, OpenSM and the diagnostic tools in the current folder.

# Either of these would move the simulator's clients from unix sockets to UDP.
unset IBSIM_SERVER_NAME IBSIM_SERVER_PORT

# Without this library the tools would talk to the machine's real adapter.
simulator_library=$(dpkg-query --listfiles libumad2sim0 | grep '/libumad2sim\.so$')

# Fixed so that scenarios can name them, and over 9 so that decimal and hex differ.
declare -rA lid=(
    [alder]=17 [birch]=18 [cedar]=26 [damson]=27 [elm]=35 [leaf-a]=10 [leaf-b]=11 [spine]=12
)
declare -rA port_guid=(
    [alder]=0x0002c903005e1a11 [birch]=0x0002c903005e1b21 [cedar]=0x0002c903005e1c31
    [damson]=0x0002c903005e1d41 [elm]=0x0002c903005e1e51
    [leaf-a]=0x0002c902007f4a00 [leaf-b]=0x0002c902007f4b00 [spine]=0x0002c902007f4c00
)

declare -A sm_pid=()

# await TEXT FILE [COUNT]: waits until that many lines of the file hold the text.
await() {
    local tries found
    for ((tries = 0; tries < 300; tries++)); do
        found=$(grep --count --no-messages --fixed-strings -- "$1" "$2" || true)
        ((${found:-0} < ${3:-1})) || return 0
        sleep 0.1
    done
    echo "'$1' never appeared in $2, which ends:" >&2
    tail "$2" >&2
    return 1
}

stop_process() {
    local tries
    kill "$1" 2>/dev/null || true
    for ((tries = 0; tries < 150; tries++)); do
        kill -0 "$1" 2>/dev/null || return 0
        sleep 0.1
    done
    kill -KILL "$1"
}

# start_fabric TOPOLOGY
start_fabric() {
    export IBSIM_SOCKNAME=hcadiag-lab-$BASHPID
    mkfifo console
    exec {console}<>console
    stdbuf --output=L ibsim -s "$1" <console >ibsim.out 2>&1 &
    simulator_pid=$!
    await 'simulator ready' ibsim.out
}

stop_fabric() {
    local node
    for node in "${!sm_pid[@]}"; do
        stop_sm "$node"
    done
    stop_process "$simulator_pid"
}

# inject COMMAND: one command of ibsim's console.
inject() {
    echo "$1" >&"$console"
    sleep 0.3
}

# launch_sm NODE [OPTION]...: starts OpenSM, which logs to NODE.log.
launch_sm() {
    local node=$1 peer
    shift
    mkdir -p "$node.cache"
    for peer in "${!lid[@]}"; do
        printf '%s 0x%04x 0x%04x\n\n' "${port_guid[$peer]}" "${lid[$peer]}" "${lid[$peer]}"
    done >"$node.cache/guid2lid"
    # Files of our own, so that those of the machine have no say.
    touch "$node.conf"
    echo 'Default=0x7fff,ipoib:ALL=full;' >partitions.conf
    # -d2 flushes each line of the log.
    SIM_HOST=$node OSM_CACHE_DIR=$node.cache OSM_TMP_DIR=$node.cache LD_PRELOAD=$simulator_library \
        opensm -F "$node.conf" -P partitions.conf -d2 -f "$node.log" "$@" \
        </dev/null >"$node.out" 2>&1 &
    sm_pid[$node]=$!
}

# start_sm [OPTION]...: brings the subnet up from alder.
start_sm() {
    launch_sm alder "$@"
    await 'SUBNET UP' alder.log
}

stop_sm() {
    stop_process "${sm_pid[$1]}"
    unset "sm_pid[$1]"
}

force_sweep() {
    kill -HUP "${sm_pid[alder]}"
    sleep 1
}

# on NODE COMMAND...: prints the command and what it said. Many are meant to fail.
on() {
    local node=$1
    shift
    echo "\$ $*"
    # Line buffering keeps the two streams in the order that a terminal shows. The greeting of the
    # simulator's library is left out, as no real fabric prints it.
    SIM_HOST=$node timeout 30 env LD_PRELOAD="$simulator_library" stdbuf --output=L "$@" 2>&1 </dev/null |
        grep --text --invert-match 'sim_connect: attached as client' || true
}

# save NAME: standard input becomes a sample, cut at a line's end if it is too long.
save() {
    cat >whole
    split --line-bytes=24000 --numeric-suffixes --suffix-length=4 whole part
    mv part0000 "captured/$1.log"
}

# save_sm_log NAME [NODE]: the log so far.
save_sm_log() {
    save "$1" <"${2:-alder}.log"
}

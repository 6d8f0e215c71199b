# shellcheck shell=bash disable=SC2154 # simulator.sh sets lid.
# Subnet managers that are absent, replaced or set up wrongly.

scenario_no_sm() {
    {
        on birch ibstat
        on birch sminfo
        on birch saquery
        on birch smpquery -D portinfo 0 1
        on birch iblinkinfo
    } | save no-sm-tools
}

scenario_sm_gone() {
    start_sm
    stop_sm alder
    {
        on birch ibstat
        on birch sminfo
        on birch saquery
    } | save sm-gone-tools
}

scenario_failover() {
    start_sm --priority 12
    echo 'sminfo_polling_timeout 1000' >cedar.conf
    launch_sm cedar --priority 3
    await 'Entering STANDBY state' cedar.log
    sleep 2
    stop_sm alder
    await 'SUBNET UP' cedar.log
    save_sm_log failover-opensm cedar
}

scenario_sm_key_mismatch() {
    start_sm --priority 12 --smkey 0x51
    launch_sm cedar --priority 3 --smkey 0x52
    sleep 3
    save_sm_log sm-key-mismatch-opensm
}

scenario_wrong_port_guid() {
    launch_sm alder --guid 0x0002c903005e1aff
    await 'Exiting SM' alder.log
    save_sm_log wrong-port-guid-opensm
}

# The two traps that ibsim can raise: 144 for a new subnet manager, 128 for a link.
scenario_traps() {
    start_sm --priority 12
    launch_sm elm --priority 3
    await 'Entering STANDBY state' elm.log
    sleep 1
    inject 'Unlink "leaf-a"[8]'
    sleep 1
    inject 'ReLink "leaf-a"[8]'
    sleep 1
    save_sm_log traps-opensm
}

# shellcheck shell=bash disable=SC2154 # simulator.sh sets lid.
# Nodes whose link is up, but that do not answer or answer wrongly.

scenario_silent_node() {
    inject 'Error "damson" 100'
    launch_sm alder --sweep 2
    sleep 5
    save_sm_log silent-node-opensm
    {
        on damson ibstat
        on alder smpquery -D nodeinfo 0,1,11,9,6
        on alder iblinkinfo
        on alder ibnetdiscover
    } | save silent-node-tools
    on alder smpquery -ddd -D nodeinfo 0,1,11,9,6 | save silent-node-dump-directed
}

scenario_silent_node_verbose() {
    inject 'Error "birch" 100'
    launch_sm alder --once -D 0x07
    await 'Exiting SM' alder.log
    save_sm_log silent-node-verbose-opensm
}

# The node has a LID, having answered at first.
scenario_node_falls_silent() {
    start_sm --sweep 0
    inject 'Error "damson" 100'
    on alder smpquery -ddd nodeinfo "${lid[damson]}" | save silent-node-dump-lid-routed
    on alder smpdump -ddd "${lid[damson]}" 0x11 | save silent-node-dump-smpdump
}

scenario_silent_switch() {
    start_sm
    inject 'Error "leaf-b" 100'
    force_sweep
    force_sweep
    save_sm_log silent-switch-opensm
}

scenario_dropped_node_description() {
    inject 'Error "elm" 100 16'
    launch_sm alder --sweep 2
    sleep 3
    save_sm_log dropped-node-description-opensm
}

scenario_duplicate_guid() {
    # ibsim refuses a duplicate in the topology file.
    inject 'Guid "damson" 0x0002c903005e1b20'
    inject 'Guid "damson"[1] 0x0002c903005e1b21'
    launch_sm alder
    sleep 2
    save_sm_log duplicate-guid-opensm
}

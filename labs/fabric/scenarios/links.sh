# shellcheck shell=bash disable=SC2154 # simulator.sh sets lid.
# Cables that are pulled, loose or noisy.

scenario_pulled_host_cable() {
    start_sm
    inject 'Unlink "leaf-b"[6]'
    await 'SUBNET UP' alder.log 2
    save_sm_log pulled-host-cable-opensm
    {
        on damson ibstat
        on alder smpquery nodeinfo "${lid[damson]}"
        on alder iblinkinfo
    } | save pulled-host-cable-tools
}

scenario_pulled_switch_cable() {
    start_sm
    inject 'Unlink "spine"[9]'
    await 'SUBNET UP' alder.log 2
    save_sm_log pulled-switch-cable-opensm
}

scenario_pulled_sm_cable() {
    inject 'Unlink "alder"[1]'
    launch_sm alder --sweep 1
    sleep 3
    save_sm_log pulled-sm-cable-opensm
}

scenario_flapping_link() {
    start_sm
    for _ in {1..8}; do
        inject 'Unlink "leaf-b"[5]'
        inject 'ReLink "leaf-b"[5]'
    done
    sleep 1
    save_sm_log flapping-link-opensm
}

scenario_lossy_switch_link() {
    start_sm
    inject 'Error "leaf-b"[12] 20'
    force_sweep
    inject 'Error "leaf-b"[12] 0'
    force_sweep
    save_sm_log lossy-switch-link-opensm
    on alder ibqueryerrors | save lossy-switch-link-tools
}

raise_error_counters() {
    local counter
    for counter in SymbolErrorCounter=65535 LinkErrorRecoveryCounter=21 LinkDownedCounter=6 PortRcvErrors=1480; do
        inject "PerformanceSet \"spine\"[9] PortCounters.$counter"
    done
}

scenario_perfmgr() {
    start_sm --perfmgr --perfmgr_sweep_time_s 2
    sleep 3
    raise_error_counters
    sleep 4
    save_sm_log error-counters-perfmgr
}

# Apart from the above, because PerfMgr clears a counter that is nearly full.
scenario_error_counters() {
    start_sm
    raise_error_counters
    {
        on birch perfquery "${lid[spine]}" 9
        on birch ibqueryerrors
    } | save error-counters-tools
}

# shellcheck shell=bash disable=SC2154 # simulator.sh sets lid.
# Requests that a healthy fabric refuses or ignores.

scenario_refused_requests() {
    start_sm
    {
        on birch smpquery switchinfo "${lid[cedar]}"
        on birch smpquery portinfo "${lid[spine]}" 40
        on birch perfquery "${lid[spine]}" 40
    } | save refused-status-tools
    {
        on birch smpquery -ddd switchinfo "${lid[cedar]}"
        on birch smpquery -ddd -D switchinfo 0,1,11,2
    } | save refused-attribute-dump
    {
        on birch smpquery -ddd portinfo "${lid[spine]}" 40
        on birch smpdump -ddd -D 0,1,11 0x15 40
    } | save refused-port-number-dump
    on birch vendstat -ddd -N "${lid[spine]}" | save ignored-vendor-class-dump
}

scenario_sa_refusals() {
    start_sm
    {
        on birch saquery -ddd PathRecord --slid "${lid[birch]}" --dlid "${lid[cedar]}" --mtu 0x87
        on birch saquery -ddd PKeyTableRecord "${lid[cedar]}"
        on birch saquery PortInfoRecord 77
        on birch saquery --smkey 0x77 -m
    } | save sa-refusals-dump
    save_sm_log sa-refusals-opensm
}

# OpenSM's own test client sends joins that are wrong in many ways.
scenario_refused_joins() {
    start_sm
    on birch osmtest --flow m --log_file osmtest.log >osmtest.out
    save_sm_log refused-joins-opensm
}

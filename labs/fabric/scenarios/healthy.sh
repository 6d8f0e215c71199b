# shellcheck shell=bash disable=SC2154 # simulator.sh sets lid.
# A fabric with nothing wrong.

scenario_healthy() {
    start_sm
    force_sweep
    {
        on birch ibstat
        on birch sminfo
        on birch smpquery nodedesc "${lid[cedar]}"
        on birch smpquery nodeinfo "${lid[cedar]}"
        on birch smpquery portinfo "${lid[cedar]}" 1
        on birch smpquery switchinfo "${lid[spine]}"
        on birch perfquery "${lid[spine]}" 9
        on birch ibqueryerrors
        on birch iblinkinfo
        on birch ibnetdiscover
    } | save healthy-tools
    {
        on birch smpquery -ddd nodeinfo "${lid[cedar]}"
        on birch smpquery -ddd nodedesc "${lid[cedar]}"
        on birch smpquery -ddd switchinfo "${lid[spine]}"
    } | save healthy-dump-lid-routed
    on birch smpquery -ddd -D portinfo 0,1,11,9 5 | save healthy-dump-directed
    on birch sminfo -ddd | save healthy-dump-sminfo
    on birch perfquery -ddd "${lid[spine]}" 9 | save healthy-dump-perfquery
    on birch saquery -ddd --src-to-dst "${lid[birch]}:${lid[cedar]}" | save healthy-dump-sa-path
    on birch saquery -ddd -g | save healthy-dump-sa-multicast
    on birch smpdump -ddd "${lid[cedar]}" 0x11 | save healthy-dump-smpdump
    stop_sm alder
    save_sm_log healthy-opensm
}

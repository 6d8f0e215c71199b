//! Management datagrams: the bytes as pasted dumps, and as the content of one.
#![no_main]

use hcadiag_fuzz::diagnose;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    diagnose(data);
    let Some((choice, mad)) = data.split_first() else { return };
    let labels = ["", "send buf", "rcv buf", "mad data", "before send:", "SA Response:"];
    let group = |pair: &[u8]| pair.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let rows = mad.chunks(16).take(24).map(|row| row.chunks(2).map(group).collect::<Vec<_>>().join(" ") + "\n");
    let dump: String = rows.collect();
    diagnose(format!("{}\n{dump}", labels[usize::from(*choice) % labels.len()]).as_bytes());
});

//! Orders the filter's anchors so that its vector search is seldom misled.
//!
//! A bucket lets through every mixture of its anchors' keys, so like anchors belong together. No order changes a result.

use super::super::model::{BUCKETS, BYTES_TESTED, KEYS, Str, TESTS, possible_keys};

/// Words that fill ordinary logs. A bucket that lets a piece of one through is misled on many lines.
const COMMON: &str = r#"
Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec 10:00:00 localhost node01 kernel: [ 1234.567890] audit: type=1400
apparmor="DENIED" "STATUS" operation="open" profile="/usr/lib/snap" name="/var/run/common/db.sock" comm="python"
requested_mask="r" denied_mask="wr" fsuid=0 ouid=0 pid=1 /proc/sys/etc/dev/ systemd[1]: Started Starting Stopped
Finished Reached target session service of user root. Deactivated successfully NetworkManager <info> device (eth0):
state change: link becomes ready interface address entered forwarding blocking promiscuous mode port bridge sshd
Accepted connection closed from error: failed to warning: mounted filesystem with memory block driver registered
enabled using new and for the not is on pci 0000:00:1f.0: [mem 0x0000ffff] ACPI: CPU BIOS usb table process reason
compute login node00 systemd node11 systemd node10 kernel node20 sshd physical logical linear remove remote second
number... -------- ======== ******** namespace hostname directory package status installed configure message label
(pid): added (uid=0): allowed (null): access  1  2  4  8  0  00000000 10.0.0.1:22 192.168.1.254 fe80::1/64 x86_64
2020-01-31T23:59:59.123456+00:00 Listening Mounting Created slice Service Socket Timer: Succeeded. request timeout
received sending running loaded module version default network system client server password authentication unknown
"#;
/// How much of a log each piece of `COMMON` is taken to be.
const SHARE_OF_PIECE: f64 = 0.0003;

/// For each test, the keys that are accepted or that a piece has, as `KEYS` bits.
type KeySet = u128;

/// Swaps anchors between buckets for as long as that helps.
pub(super) fn arrange(anchors: &mut [Str]) {
    let common = Sample::of(COMMON);
    let mut sets: Vec<_> = anchors.iter().map(|anchor| key_set(anchor.as_bytes())).collect();
    let cost = |sets: &[KeySet], bucket: usize| {
        common.passing(sets.iter().skip(bucket).step_by(BUCKETS).fold(0, |all, set| all | set))
    };
    let mut costs: Vec<f64> = (0..BUCKETS).map(|bucket| cost(&sets, bucket)).collect();
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for first in 0..anchors.len() {
            for second in (0..first).filter(|second| second % BUCKETS != first % BUCKETS) {
                let (left, right) = (first % BUCKETS, second % BUCKETS);
                sets.swap(first, second);
                let swapped = (cost(&sets, left), cost(&sets, right));
                if swapped.0 + swapped.1 < 0.999 * (costs[left] + costs[right]) {
                    (costs[left], costs[right]) = swapped;
                    anchors.swap(first, second);
                    improved = true;
                } else {
                    sets.swap(first, second);
                }
            }
        }
    }
}

fn key_set(start: &[u8]) -> KeySet {
    possible_keys(start).into_iter().fold(0, |set, keys| set << KEYS | KeySet::from(keys))
}

/// Stands for the text of ordinary logs.
struct Sample {
    pieces: Vec<KeySet>,
    /// For each bit of a set, the share of the pieces that have it.
    shares: Vec<f64>,
}

impl Sample {
    fn of(text: &str) -> Self {
        let pieces: Vec<_> = text.as_bytes().windows(BYTES_TESTED).map(key_set).collect();
        let share = |bit| pieces.iter().filter(|&piece| piece >> bit & 1 == 1).count() as f64 / pieces.len() as f64;
        Sample { shares: (0..KeySet::BITS).map(share).collect(), pieces }
    }

    /// A guess at how much of a log passes: words like the sample's by chance, and its very own.
    fn passing(&self, accepted: KeySet) -> f64 {
        let bits_of = |test: usize| (test * KEYS..(test + 1) * KEYS).filter(|bit| accepted >> bit & 1 == 1);
        let chance: f64 = (0..TESTS).map(|test| bits_of(test).map(|bit| self.shares[bit]).sum::<f64>()).product();
        chance + self.pieces.iter().filter(|&piece| piece & !accepted == 0).count() as f64 * SHARE_OF_PIECE
    }
}

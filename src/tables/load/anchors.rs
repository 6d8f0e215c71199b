//! Orders the filter's anchors so that its vector search is seldom misled.
//!
//! aho-corasick deals the anchors in turn into 16 buckets, and tests the first four bytes of a bucket's anchors all at
//! once, a half-byte at a time. Unlike anchors in one bucket let through every mixture of their letters. In a poor
//! order ordinary text passes so often that a scan takes twenty times as long. The sieve tests whole bytes in the same
//! buckets, and gains from the same order. No order changes a result.

use super::super::model::{BUCKETS, BYTES_TESTED, Str};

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
number...
"#;
/// How much of a log each piece of `COMMON` is taken to be.
const SHARE_OF_PIECE: f64 = 0.0003;

/// Swaps anchors between buckets for as long as that helps.
pub(super) fn arrange(anchors: &mut [Str]) {
    let pieces = Pieces::of(COMMON.as_bytes());
    let cost = |anchors: &[Str], bucket: usize| {
        let tests = tests_of(anchors.iter().skip(bucket).step_by(BUCKETS));
        tests.iter().map(Test::chance).product::<f64>() + f64::from(pieces.passing(&tests)) * SHARE_OF_PIECE
    };
    let mut costs: Vec<f64> = (0..BUCKETS).map(|bucket| cost(anchors, bucket)).collect();
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for first in 0..anchors.len() {
            for second in (0..first).filter(|second| second % BUCKETS != first % BUCKETS) {
                let (left, right) = (first % BUCKETS, second % BUCKETS);
                anchors.swap(first, second);
                let swapped = (cost(anchors, left), cost(anchors, right));
                if swapped.0 + swapped.1 < 0.999 * (costs[left] + costs[right]) {
                    (costs[left], costs[right]) = swapped;
                    improved = true;
                } else {
                    anchors.swap(first, second);
                }
            }
        }
    }
}

/// The half-bytes that a bucket accepts at one place, each as a bit.
#[derive(Clone, Copy, Default)]
struct Test {
    high: u16,
    low: u16,
}

fn tests_of<'a>(anchors: impl Iterator<Item = &'a Str>) -> [Test; BYTES_TESTED] {
    let mut tests = [Test::default(); BYTES_TESTED];
    for (test, byte) in anchors.flat_map(|anchor| anchor.bytes().take(BYTES_TESTED).enumerate()) {
        tests[test].high |= 1 << (byte >> 4);
        tests[test].low |= 1 << (byte & 15);
    }
    tests
}

impl Test {
    fn bytes(&self) -> impl Iterator<Item = u8> {
        let members = |bits: u16| (0..16_u8).filter(move |half| bits >> half & 1 == 1);
        members(self.high).flat_map(move |high| members(self.low).map(move |low| high << 4 | low))
    }

    /// A rough guess at how much of a log passes.
    fn chance(&self) -> f64 {
        let frequency = |byte: u8| match byte {
            b' ' | b'0' | b'e' => 0.08,
            b':' | b'1' | b'2' | b'a' | b'd' | b'i' | b'l' | b'n' | b'o' | b'r' | b's' | b't' => 0.03,
            b'.' | b'-' | b'=' | b'"' | b'/' | b'3'..=b'9' | b'c' | b'f' | b'k' | b'm' | b'p' | b'u' => 0.015,
            b'[' | b']' | b'_' | b'a'..=b'z' => 0.006,
            _ => 0.002,
        };
        self.bytes().map(frequency).sum()
    }
}

/// Every four bytes in a row of a text, by the first of them.
struct Pieces<'a>(Vec<Vec<&'a [u8]>>);

impl<'a> Pieces<'a> {
    fn of(text: &'a [u8]) -> Self {
        let mut pieces = vec![Vec::new(); 256];
        text.windows(BYTES_TESTED).for_each(|piece| pieces[usize::from(piece[0])].push(piece));
        Pieces(pieces)
    }

    fn passing(&self, tests: &[Test]) -> u32 {
        let passes = |(test, byte): (&Test, &u8)| test.high >> (byte >> 4) & test.low >> (byte & 15) & 1 == 1;
        let pieces = tests[0].bytes().flat_map(|first| &self.0[usize::from(first)]);
        pieces.filter(|piece| tests.iter().zip(**piece).all(passes)).count() as u32
    }
}

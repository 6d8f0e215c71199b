//! What a support bundle says of its host outside its logs.

use std::collections::BTreeMap;

use crate::input::names::file_name;

/// The modules whose version is reported.
const MODULES: [&str; 8] =
    ["ib_ehca", "ibmveth", "ibmvnic", "ibmvfc", "ibmvscsi", "ib_mthca", "mlx4_core", "mlx5_core"];

#[derive(Clone, Default)]
pub struct Facts {
    /// The name that the running system gave.
    pub host: Option<String>,
    /// The name in its configuration, which may be out of date.
    pub configured_host: Option<String>,
    pub kernel: Option<String>,
    pub drivers: BTreeMap<String, String>,
}

impl Facts {
    pub fn add(&mut self, other: Facts) {
        self.host = self.host.take().or(other.host);
        self.configured_host = self.configured_host.take().or(other.configured_host);
        self.kernel = other.kernel.or(self.kernel.take());
        self.drivers.extend(other.drivers);
    }
}

/// The facts in a file that starts with `head`, if it is one of those that hold some.
pub fn read(path: &str, head: &[u8]) -> Option<Facts> {
    let text = || String::from_utf8_lossy(head);
    let only_word = || Some(text().trim().to_owned()).filter(|word| is_name(word));
    let mut facts = Facts::default();
    match file_name(path) {
        "hostname" | "HOSTNAME" if path.to_lowercase().ends_with("etc/hostname") => facts.configured_host = only_word(),
        "hostname" => facts.host = only_word(),
        "uname" | "uname_-a" | "basic-environment.txt" => {
            (facts.host, facts.kernel) = text().lines().find_map(uname).unzip();
        }
        "version" if path.ends_with("proc/version") => facts.kernel = uname(&text()).map(|(_, kernel)| kernel),
        "version" => {
            let module = MODULES.into_iter().find(|module| path.ends_with(&format!("sys/module/{module}/version")))?;
            // Under the name that the driver's banner is reported by.
            facts.drivers.insert(module.replace("ib_ehca", "eHCA"), only_word()?);
        }
        _ => return None,
    }
    Some(facts)
}

/// The host and the release in `Linux HOST RELEASE ...`.
fn uname(line: &str) -> Option<(String, String)> {
    let mut words = line.strip_prefix("Linux ")?.split_whitespace();
    let (host, release) = (words.next()?, words.next()?);
    (is_name(host) && release.starts_with(|first: char| first.is_ascii_digit())).then(|| (host.into(), release.into()))
}

fn is_name(word: &str) -> bool {
    (1..256).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

//! Names of hosts, domains, nodes and partitions, and serial numbers.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::vocabulary;
use super::{Context, Edit, pattern, range_in, stands_alone, words};
use crate::line::Prefix;
use crate::tables::Tables;

/// What software calls a machine that has no name.
const NOBODY: [&str; 6] = ["", "localhost", "localhost.localdomain", "<unknown>", "unknown", "(none)"];

/// A name that is met as two sorts is of the earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Host,
    Partition,
    Node,
    Domain,
    Serial,
}

pub struct Names {
    vocabulary: FxHashSet<String>,
    /// All keys are in the form that `normal` gives.
    known: BTreeMap<String, Sort>,
    /// `n1.example.com` and `n1 HCA-1`, as the host and what follows it, so that each keeps the host's stand-in.
    compounds: BTreeMap<String, (String, String)>,
    /// Every path, for what those of known hosts show about the others.
    pub paths: Vec<String>,
    /// What comes before a host's name in some path.
    pub host_folders: FxHashSet<String>,
    stand_ins: BTreeMap<String, String>,
    suspects: FxHashMap<String, usize>,
    /// Finds the keys of `stand_ins`, once learning is over.
    finder: Option<AhoCorasick>,
}

impl Names {
    pub fn new(tables: &Tables) -> Self {
        Names {
            vocabulary: vocabulary(tables),
            known: BTreeMap::new(),
            compounds: BTreeMap::new(),
            paths: Vec::new(),
            host_folders: FxHashSet::default(),
            stand_ins: BTreeMap::new(),
            suspects: FxHashMap::default(),
            finder: None,
        }
    }

    pub fn is_learning(&self) -> bool {
        self.finder.is_none()
    }

    /// Ends the learning. Stand-ins are numbered in the order of the names, so that sorted lists stay sorted.
    pub fn settle(&mut self) {
        for (sort, stem) in [
            (Sort::Host, "host-"),
            (Sort::Partition, "partition-"),
            (Sort::Node, "node-"),
            (Sort::Domain, "domain-"),
            (Sort::Serial, "SERIAL"),
        ] {
            let names: Vec<_> = self.known.iter().filter(|&(_, &own)| own == sort).map(|(name, _)| name).collect();
            let width = names.len().to_string().len();
            let fresh = (1..).map(|number| format!("{stem}{number:0width$}"));
            let fresh = fresh.filter(|stand_in| !self.known.contains_key(&normal(stand_in)));
            self.stand_ins.extend(names.into_iter().cloned().zip(fresh));
        }
        // In the order of the map, a qualified host comes before the description that begins with it.
        for (name, (host, tail)) in &self.compounds {
            let domain = tail.strip_prefix('.').and_then(|domain| self.stand_ins.get(&normal(domain)));
            let tail = domain.map_or(tail.clone(), |domain| format!(".{domain}"));
            let host = self.stand_ins.get(host).unwrap_or(host);
            self.stand_ins.insert(name.clone(), format!("{host}{tail}"));
        }
        let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(self.stand_ins.keys());
        self.finder = Some(finder.expect("the names of one run are far below its limits"));
        for path in std::mem::take(&mut self.paths) {
            let is_host = |range: &Range<usize>| self.known.get(&normal(&path[range.clone()])) == Some(&Sort::Host);
            let hosts: Vec<_> = self.mentions(&path, Context::Path).into_iter().filter(is_host).collect();
            self.host_folders.extend(hosts.into_iter().map(|range| path[..range.start].to_owned()));
        }
    }

    pub fn edits(&mut self, text: &str, context: Context) -> Vec<Edit> {
        let declared = declared(text, context);
        if self.is_learning() {
            declared.into_iter().for_each(|(range, sort)| self.learn(&text[range], sort));
            return Vec::new();
        }
        let places = declared.into_iter().map(|(range, _)| range).chain(self.mentions(text, context));
        places.filter_map(|range| Some((range.clone(), self.stand_ins.get(&normal(&text[range]))?.clone()))).collect()
    }

    /// The stand-in for a word of a path that may be a name, though no log says so.
    pub fn suspect(&mut self, word: &str) -> Option<String> {
        let next = self.suspects.len() + 1;
        (!self.is_ordinary(word)).then(|| format!("name-{}", self.suspects.entry(normal(word)).or_insert(next)))
    }

    fn learn(&mut self, name: &str, sort: Sort) {
        let key = normal(name);
        let adapter =
            pattern!(r"(?i)^(\S*?)(\s*(?-u:\b)(?:HCA-\d+|(?:mlx\d|hfi\d)_\d+|(?:ehca|mthca|qib)\d+|ibp\w+))$");
        let parts = match sort {
            _ if NOBODY.contains(&key.as_str()) || key.parse::<IpAddr>().is_ok() => return,
            // ibnetdiscover's label for a node is its GUID.
            Sort::Node if pattern!("^[hsr]-[0-9a-f]{16}$").is_match(&key) => return,
            Sort::Host if !key.contains([',', '[']) => key.find('.').map(|dot| (&key[..dot], &key[dot..])),
            Sort::Node => adapter.captures(name.trim()).map(|parts| parts.extract().1.into()),
            _ => None,
        };
        let Some((host, tail)) = parts else {
            let known = self.known.entry(key).or_insert(sort);
            return *known = sort.min(*known);
        };
        self.learn(host, Sort::Host);
        tail.strip_prefix('.').into_iter().for_each(|domain| self.learn(domain, Sort::Domain));
        self.compounds.insert(key.clone(), (normal(host), tail.replace('\n', " ")));
    }

    /// Where known names stand in a text. One that could be something else counts only where a name is expected.
    fn mentions(&self, text: &str, context: Context) -> Vec<Range<usize>> {
        let is_meant = |range: &Range<usize>| {
            let (before, name, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
            let is_quoted = before.ends_with('"') && after.starts_with('"');
            let is_heading = (before.is_empty() || before.ends_with('\n')) && after.starts_with("\n---");
            let is_number = name.len() < 6
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || (context == Context::Log && byte.is_ascii_hexdigit()));
            // `r4=`, or a part of `ehca_reg_mr`.
            let is_code = after.starts_with('=')
                || (name.bytes().all(|byte| byte.is_ascii_alphabetic())
                    && (before.ends_with('_') || after.starts_with('_')));
            context == Context::Path || is_quoted || is_heading || !(self.is_ordinary(name) || is_number || is_code)
        };
        let found = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text)).map(|found| found.range());
        found.filter(|range| stands_alone(text, range) && is_meant(range)).collect()
    }

    fn is_ordinary(&self, name: &str) -> bool {
        words(name).next().is_none() || name.len() == 1 || self.vocabulary.contains(&name.to_ascii_lowercase())
    }
}

/// Lower case, with single blanks, and without the quote marks of a line that mail has wrapped.
fn normal(name: &str) -> String {
    let lines = name
        .split('\n')
        .enumerate()
        .map(|(index, line)| if index > 0 { line.trim_start_matches(['>', ' ']) } else { line });
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ").to_ascii_lowercase()
}

/// The places where a text itself shows that a word is a name.
fn declared(text: &str, context: Context) -> Vec<(Range<usize>, Sort)> {
    let mut found = Vec::new();
    let mut find = |pattern: &regex::Regex, sort| {
        let names = pattern.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
        // The boot banner has the shape of `uname -a`.
        found.extend(names.filter(|name| name.as_str() != "version").map(|name| (name.range(), sort)));
    };
    find(
        pattern!(r"[A-Z][0-9A-Z]{0,4}\.[0-9A-Z]{3}\.([0-9A-Z]{7})(?:[^0-9A-Za-z]|$)|IBM,(0\d[0-9A-Z]{7})"),
        Sort::Serial,
    );
    match context {
        Context::Name(sort) => found.push((0..text.len(), sort)),
        Context::Log => {
            find(pattern!(HOSTS), Sort::Host);
            find(pattern!(NODES), Sort::Node);
            find(pattern!(PARTITIONS), Sort::Partition);
            for name in qualified(text) {
                found.push((
                    range_in(text, name),
                    if name.matches('.').count() > 1 { Sort::Host } else { Sort::Domain },
                ));
            }
            for line in text.split(['\n', '\r', '\0']) {
                let prefix = Prefix::peel(line);
                found.extend(
                    Some(prefix.host.of(line))
                        .filter(|host| !host.is_empty())
                        .map(|host| (range_in(text, host), Sort::Host)),
                );
            }
        }
        Context::Prose | Context::Path => {}
    }
    found
}

/// Names that end in a common top-level domain.
pub fn qualified(text: &str) -> impl Iterator<Item = &str> {
    let pattern = pattern!(
        r"(?x-u) (?: [A-Za-z0-9][A-Za-z0-9-]* \. )+
        (?: com|org|net|edu|gov|mil|local|localdomain|lan|internal|intranet|corp|cluster|example|test|invalid
          | at|au|be|br|ca|ch|cn|cz|de|dk|es|eu|fi|fr|il|it|jp|kr|nl|no|ru|se|tw|uk|us ) \b"
    );
    pattern.find_iter(text).map(|name| name.as_str())
}

/// A prompt or a build's signature, `uname -a`, a host name being set, and the headings of parallel shells.
const HOSTS: &str = r"(?xm)
      (?: [\[(] | ^ ) [\w.-]+ @ ([A-Za-z][\w.-]*[A-Za-z0-9]) [\ :)]
    | \[ root\ at\ ([A-Za-z][\w.-]*) \ 
    | (?-u:\b) Linux \ ([A-Za-z][\w.-]*) \ \d+\.\d+\.\d\S*\ \#
    | (?i: hostname (?:\ set)?\ to\ <? | (?-u:\b) hostname= | ^\ * (?:static\ )? hostname \ *:\ * ) ([A-Za-z][\w.-]*[A-Za-z0-9])
    | ^ -{10,} \r?\n ([A-Za-z][\w.,\[\]-]*) (?:\ \(\d+\))? \r?\n -{10,}
    | ^ ([A-Za-z][\w.-]*) \ \|\ [A-Z]+\ \|\ rc=
    | <ConMan>\ Console\ \[ ([\w.-]+) \]";

/// How OpenSM and the diagnostic tools print a node's description.
const NODES: &str = r#"(?xm)
      (?: (?i: (?-u:\b) (?: node | switch | connected\s+to ) ) | \# | \] | lmc\ \d+ | lid\ \d+-\d+ | 0x[[:xdigit:]]{6,16} )
        [\ \t]+ " ([^"]{1,80}) "
    | (?i: port s? | node | switch | guid | and ) [\s>:]+ 0x[[:xdigit:]]{6,16} [\s>]* \( ([^():]{1,80}) \)
    | (?i: node\ ?desc (?:ription)? ) (?: :\.* | \.{2,} ) \ * ([^\r\n]+)
    | (?: Description\ =\  | \ of\ node: ) ([^\r\n]+)
    | ^ [>\ ]* (?: CA: | Switch:\ 0x[[:xdigit:]]+ ) \ ([^\r\n]+) : \r? $"#;

const PARTITIONS: &str = r"(?xi)
      host\ partition \ ([^\s,]+) \ \(\d+\)
    | (?: host\ partition | (?: partition | lpar ) [\ _-]? name ) \ *[:=]\ * ([^\s,]+)";

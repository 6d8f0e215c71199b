//! Turns `dmesg -J` and `journalctl -o json` into the lines that those programs print as text.
//!
//! Each message comes out on the line where its key stood, so line numbers point into the original. What must share
//! a line is set apart by a carriage return, which ends a line for the parser and is not counted as one.

use std::collections::VecDeque;
use std::fmt::Write;
use std::io::{self, BufRead, Read};

use chrono::DateTime;
use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

/// A longer entry is dropped, and counted as damaged.
const LONGEST_ENTRY: usize = 1 << 20;
const MESSAGE_KEYS: [&[u8]; 2] = [b"\"MESSAGE\"", b"\"msg\""];

/// The journal gives a field as a string, an array of bytes, a list of either, or null.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "MESSAGE", alias = "msg")]
    message: Value,
    time: Value,
    #[serde(rename = "__REALTIME_TIMESTAMP")]
    realtime: Value,
    #[serde(rename = "_SOURCE_MONOTONIC_TIMESTAMP")]
    uptime: Value,
    #[serde(rename = "_BOOT_ID")]
    boot: Value,
    #[serde(rename = "_HOSTNAME")]
    host: Value,
    #[serde(rename = "SYSLOG_IDENTIFIER")]
    program: Value,
    #[serde(rename = "_PID")]
    process: Value,
}

/// Entries hold no objects, so each innermost pair of braces is one. All else passes as it is.
pub struct JsonLines<R> {
    reader: R,
    translator: Translator,
}

#[derive(Default)]
struct Translator {
    out: VecDeque<u8>,
    /// From the latest opening brace on.
    entry: Vec<u8>,
    in_string: bool,
    escaped: bool,
    /// The host and boot of the entry before.
    latest: Option<(String, String)>,
    damaged: u64,
}

impl<R: BufRead> JsonLines<R> {
    pub fn new(reader: R) -> Self {
        JsonLines { reader, translator: Translator::default() }
    }
}

impl<R: BufRead> Read for JsonLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let translator = &mut self.translator;
        while translator.out.is_empty() {
            let bytes = self.reader.fill_buf()?;
            let length = bytes.len();
            bytes.iter().for_each(|&byte| translator.take(byte));
            self.reader.consume(length);
            if length == 0 && translator.entry.is_empty() {
                return match translator.damaged {
                    0 => Ok(0),
                    1 => Err(io::Error::other("1 JSON entry is cut short, malformed or over 1 MiB")),
                    count => {
                        Err(io::Error::other(format!("{count} JSON entries are cut short, malformed or over 1 MiB")))
                    }
                };
            } else if length == 0 {
                translator.end_entry();
            }
        }
        translator.out.read(buffer)
    }
}

impl Translator {
    fn take(&mut self, byte: u8) {
        if byte == b'{' && !self.in_string {
            self.end_entry();
        } else if self.entry.is_empty() {
            return self.out.push_back(byte);
        }
        self.entry.push(byte);
        let escaped = std::mem::take(&mut self.escaped);
        match byte {
            b'\n' if self.in_string => self.end_entry(),
            b'}' if !self.in_string => self.end_entry(),
            _ if self.entry.len() > LONGEST_ENTRY => self.end_entry(),
            b'"' if !escaped => self.in_string = !self.in_string,
            b'\\' => self.escaped = self.in_string && !escaped,
            _ => {}
        }
    }

    fn end_entry(&mut self) {
        let mut bytes = std::mem::take(&mut self.entry);
        let parsed = serde_json::from_str::<Entry>(&String::from_utf8_lossy(&bytes));
        let key = MESSAGE_KEYS.iter().find_map(|key| memmem::find(&bytes, key));
        let (above, below) = bytes.split_at(key.unwrap_or(0));
        let newlines = |part| memchr::memchr_iter(b'\n', part).map(|_| b'\n');
        self.out.extend(newlines(above));
        match parsed {
            Ok(entry) if key.is_some() => {
                let lines = self.spell(&entry);
                self.out.extend(lines.as_bytes());
                self.out.extend(newlines(below));
            }
            _ => {
                let is_entry = key.is_some() || memmem::find(&bytes, b"\"__CURSOR\"").is_some();
                self.damaged += u64::from(parsed.is_err() && is_entry);
                if is_entry { self.out.extend(newlines(below)) } else { self.out.extend(below) }
            }
        }
        bytes.clear();
        (self.entry, self.in_string, self.escaped) = (bytes, false, false);
    }

    fn spell(&mut self, entry: &Entry) -> String {
        let mut lines = String::from("\r");
        let now = (text(&entry.host), text(&entry.boot));
        if self.latest.as_ref().is_some_and(|before| before.0 == now.0 && before.1 != now.1) {
            lines += "-- Reboot --\r";
        }
        let prefix = entry.prefix(&now.0);
        self.latest = Some(now);
        for line in text(&entry.message).lines() {
            let _ = write!(lines, "{prefix}{line}\r");
        }
        lines
    }
}

impl Entry {
    fn prefix(&self, host: &str) -> String {
        let Some(wall) = number(&self.realtime).and_then(DateTime::from_timestamp_micros) else {
            return match &self.time {
                Value::Number(seconds) => format!("[{:12.6}] ", seconds.as_f64().unwrap_or_default()),
                Value::String(time) => format!("[{time}] "),
                _ => String::new(),
            };
        };
        let program =
            text(&self.program).replace(|sign: char| !sign.is_ascii_alphanumeric() && !"._-".contains(sign), "");
        let tag = match (program.as_str(), number(&self.uptime)) {
            ("kernel" | "", Some(uptime)) => format!("kernel: [{:12.6}]", uptime as f64 / 1e6),
            ("kernel" | "", None) => "kernel:".to_owned(),
            _ => format!("{program}[{}]:", number(&self.process).unwrap_or(0)),
        };
        format!("{} {host}{}{tag} ", wall.format("%Y-%m-%dT%H:%M:%S%.6f+00:00"), if host.is_empty() { "" } else { " " })
    }
}

fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_u64) => {
            let bytes: Vec<u8> = items.iter().filter_map(Value::as_u64).map(|byte| byte as u8).collect();
            String::from_utf8_lossy(&bytes).into_owned()
        }
        Value::Array(values) => values.first().map(text).unwrap_or_default(),
        _ => String::new(),
    }
}

//! Times hcadiag beside ripgrep, and measures its memory through a pipe. docs/performance.md has the method.

mod logs;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;
use logs::{Planted, Writer};

const HCADIAG: &str = env!("CARGO_BIN_EXE_hcadiag");
const WORDS: &str = "ehca|EHCA|eHCA|hcall|ibmv|ERR [0-9A-F]{4}|ibwarn|Madeye";
const MIB: usize = 1 << 20;
/// Seconds between failures that give about one in each MiB.
const SPARSE: i64 = 90;
const ARCHIVE_FILES: u64 = 32;

fn main() -> io::Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    println!("{:<18}{:>12}{:>12}{:>8}", "input", "hcadiag", "ripgrep", "ratio");
    let mail = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/ehca/composed-mail.txt");
    let both_once = Planted::from([("ehca/mr-no-resources", 1), ("ehca/qp-modify-port-down", 1)]);
    compare("one mail", &mail, &both_once, 301)?;

    let log = folder.path().join("messages");
    compare("sparse, 1 GiB", &log, &write_log(&log, 1024 * MIB, 1, SPARSE)?, 9)?;
    compare("dense, 128 MiB", &log, &write_log(&log, 128 * MIB, 64, 1)?, 9)?;
    let archive = folder.path().join("archive");
    compare("archive, 512 MiB", &archive, &write_archive(&archive, 512 * MIB)?, 5)?;

    println!("\n{:<18}{:>12}{:>12}", "through a pipe", "time", "peak memory");
    for mib in [32, 320] {
        let planted = write_log(&log, mib * MIB, 64, 1)?;
        let (seconds, kib) = through_pipe(&log, &planted)?;
        println!("{:<18}{:>9.0} ms{:>8.1} MiB", format!("dense, {mib} MiB"), seconds * 1e3, kib as f64 / 1024.0);
    }
    Ok(())
}

fn write_log(path: &Path, bytes: usize, hosts: u64, spacing: i64) -> io::Result<Planted> {
    let (mut writer, mut out) = (Writer::new(), BufWriter::new(File::create(path)?));
    writer.write(&mut out, bytes, 0..hosts, spacing)?;
    out.into_inner()?.sync_all()?;
    Ok(writer.planted)
}

fn write_archive(folder: &Path, bytes: usize) -> io::Result<Planted> {
    let mut writer = Writer::new();
    for host in 0..ARCHIVE_FILES {
        let folder = folder.join(format!("node{host:02}"));
        fs::create_dir_all(&folder)?;
        let mut out = GzEncoder::new(File::create(folder.join("messages.1.gz"))?, Compression::new(6));
        writer.write(&mut out, bytes / ARCHIVE_FILES as usize, host..host + 1, SPARSE)?;
        out.finish()?.sync_all()?;
    }
    Ok(writer.planted)
}

/// The two programs take turns, so that a busy moment slows both.
fn compare(name: &str, input: &Path, planted: &Planted, runs: usize) -> io::Result<()> {
    check(&Command::new(HCADIAG).args(["--format", "json"]).arg(input).output()?.stdout, planted);
    let search = if input.is_dir() { "-zn" } else { "-n" };
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..runs {
        ours.push(time(Command::new(HCADIAG).arg(input))?);
        theirs.push(time(Command::new("rg").args([search, WORDS]).arg(input))?);
    }
    let (ours, theirs) = (median(ours), median(theirs));
    println!("{name:<18}{:>9.1} ms{:>9.1} ms{:>8.2}", ours * 1e3, theirs * 1e3, ours / theirs);
    Ok(())
}

fn time(command: &mut Command) -> io::Result<f64> {
    let start = Instant::now();
    let status =
        command.stdout(Stdio::null()).status().map_err(|error| io::Error::other(format!("{command:?}: {error}")))?;
    assert!(status.success(), "{command:?} gave {status}");
    Ok(start.elapsed().as_secs_f64())
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Seconds, and the peak resident size in KiB as GNU time reports it.
fn through_pipe(log: &Path, planted: &Planted) -> io::Result<(f64, u64)> {
    let start = Instant::now();
    let mut command = Command::new("time");
    command.args(["-f", "%M", HCADIAG, "--format", "json"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut pipe) = child.stdin.take() {
        io::copy(&mut File::open(log)?, &mut pipe)?;
        pipe.flush()?;
    }
    let output = child.wait_with_output()?;
    let seconds = start.elapsed().as_secs_f64();
    check(&output.stdout, planted);
    Ok((seconds, String::from_utf8_lossy(&output.stderr).trim().parse().map_err(io::Error::other)?))
}

fn check(report: &[u8], planted: &Planted) {
    let report: serde_json::Value = serde_json::from_slice(report).expect("a JSON report");
    for (rule, &expected) in planted {
        let diagnoses =
            report["diagnoses"].as_array().into_iter().flatten().filter(|diagnosis| diagnosis["rule"] == *rule);
        assert_eq!(diagnoses.filter_map(|diagnosis| diagnosis["count"].as_u64()).sum::<u64>(), expected, "{rule}");
    }
}

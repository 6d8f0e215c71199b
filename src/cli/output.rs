//! Where results go: standard output, or a file that is replaced whole or not at all.

use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::{fs, path};

use super::Outcome;
use crate::input::{STANDARD_INPUT, Source, identity};
use crate::report::redact::Redactor;
use crate::report::wording::input_name;

pub fn print(text: &str) -> Outcome<()> {
    written(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// A closed pipe means that the reader has seen enough.
pub fn written(result: io::Result<()>) -> Outcome<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// Refuses an `-o` that is one of the inputs, and keeps a scanned folder from yielding the redirected output.
pub fn spare_inputs(file: Option<&Path>, sources: &mut Vec<Source>) -> Outcome<()> {
    let of_file =
        |found: io::Result<fs::Metadata>| found.ok().filter(fs::Metadata::is_file).map(|found| identity(&found));
    let of_stream =
        |stream: BorrowedFd| of_file(stream.try_clone_to_owned().and_then(|own| fs::File::from(own).metadata()));
    if let Some(redirected) = of_stream(io::stdout().as_fd()) {
        sources.retain(|source| source.named || source.identity != Some(redirected));
    }
    let Some(file) = file.filter(|&file| file != Path::new("-")) else { return Ok(()) };
    let Some(target) = of_file(fs::metadata(file)) else { return Ok(()) };
    let is_target = |source: &&Source| {
        Some(target) == if source.name == STANDARD_INPUT { of_stream(io::stdin().as_fd()) } else { source.identity }
    };
    sources.iter().find(is_target).map_or(Ok(()), |source| {
        let (file, input) = (file.display(), input_name(&source.name));
        Err(format!("-o {file} would overwrite the input {input}; write the report somewhere else"))
    })
}

/// For an error that may name the output file.
pub fn redacted(redactor: Option<Redactor>) -> impl FnOnce(String) -> String {
    |error| redactor.map(|mut redactor| redactor.message(&error)).unwrap_or(error)
}

pub fn deliver(text: &str, file: Option<&Path>) -> Outcome<()> {
    match file.filter(|&file| file != Path::new("-")) {
        Some(file) => {
            let plain = anstream::adapter::strip_str(text).to_string();
            replace(file, plain.as_bytes()).map_err(|error| format!("cannot write {}: {error}", file.display()))
        }
        None => print(text),
    }
}

fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::metadata(file).ok();
    // A device or a pipe, such as /dev/null, must not be renamed over.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(file, content);
    }
    let target = fs::canonicalize(file).or_else(|_| path::absolute(file))?;
    let folder = target.parent().unwrap_or(&target);
    let create = |path: &Path| fs::File::create_new(path);
    let mut fresh =
        tempfile::Builder::new().prefix(".hcadiag").make_in(folder, create).map_err(|error| error.kind())?;
    fresh.write_all(content)?;
    old.map_or(Ok(()), |old| fresh.as_file().set_permissions(old.permissions()))?;
    fresh.persist(&target).map(drop).map_err(|error| error.error)
}
